//! From what an adapter says to messages that the host can vouch for.

use super::{Arrival, check_label, step};
use crate::event;
use crate::gate::THE_SOURCE;
use crate::message::{ChatName, Decided, Envelope, Step};
use crate::sandbox::{Batch, Guest, Incoming, Request, Scope};

/// Messages or keys from one request, or in one batch.
const BATCH_ITEMS: usize = 1000;

#[derive(Default)]
pub struct Adapted {
    pub messages: Vec<Arrival>,
    pub withdraw: Vec<String>,
    pub response: Option<String>,
}

/// Runs a webhook adapter. `names_senders` is false if the credential has already done that.
pub async fn adapt_request(
    name: &str,
    guest: &Guest,
    request: &Arrival,
    names_senders: bool,
    scope: &mut Scope,
) -> (Step, Adapted) {
    let Envelope { headers, host_meta, .. } = &request.envelope;
    let of_host = |key: &str| host_meta.get(key).map(ToString::to_string).unwrap_or_default();
    let (method, path, headers) = (of_host("method"), of_host("path"), headers.clone().unwrap_or_default());
    let mut call = guest.on_request(&Request { method, path, headers, body: request.text.clone() }, scope).await;

    let vetted = std::mem::replace(&mut call.result, Err(String::new())).and_then(|handled| {
        let adapted = vet_batch(handled.batch, &request.envelope, names_senders, &mut call.log)?;
        Ok((Adapted { response: handled.response, ..adapted }, handled.reason))
    });
    match vetted {
        Ok((adapted, reason)) if adapted.messages.is_empty() => (step(name, &call, Decided::Drop, &reason), adapted),
        Ok((adapted, _)) => (step(name, &call, Decided::Replace, ""), adapted),
        Err(why) => (step(name, &call, Decided::Failed, &why), Adapted::default()),
    }
}

/// `outer` is what came with the request, and fills in what the adapter leaves out.
pub fn vet_batch(batch: Batch, outer: &Envelope, names_senders: bool, log: &mut String) -> Result<Adapted, String> {
    if batch.messages.len().max(batch.withdraw.len()) > BATCH_ITEMS {
        return Err(format!("it gave more than {BATCH_ITEMS} messages or keys at once"));
    }
    // Where each sender has a credential, none may touch another's keys or conversations.
    let owner = if names_senders { THE_SOURCE } else { &outer.sender };
    let private = |what, name: String| check_label(what, &name).map(|()| super::private_to(owner, &name));
    let withdraw = batch.withdraw.into_iter().map(|key| private("a key", key)).collect::<Result<_, _>>()?;

    let mut messages = Vec::new();
    for Incoming { sender, content, mut meta, topic, urgent, chat, key, id } in batch.messages {
        if content.trim().is_empty() {
            return Err("it gave a message with no content".into());
        }
        for (what, label) in [("a sender", &sender), ("a topic", &topic), ("a chat", &chat)] {
            label.as_deref().map_or(Ok(()), |label| check_label(what, label))?;
        }
        super::log_refusals(log, event::vet_meta(&mut meta));
        let envelope = Envelope {
            sender: sender.filter(|_| names_senders).unwrap_or_else(|| owner.into()),
            topic: outer.topic.clone().or(topic),
            chat: chat.map(|name| ChatName { owner: owner.into(), name, group: None }).or_else(|| outer.chat.clone()),
            key: key.map(|key| private("a key", key)).transpose()?.or_else(|| outer.key.clone()),
            delivery: id.map(|id| private("an id", id)).transpose()?,
            urgent,
            meta,
            host_meta: outer.host_meta.clone(),
            ..Envelope::default()
        };
        messages.push(Arrival { envelope, text: content });
    }
    Ok(Adapted { messages, withdraw, response: None })
}
