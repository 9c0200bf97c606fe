//! From an authenticated message to its fate.

use std::fmt::Write;

use super::step;
use crate::hub::{Setup, Source, Stage};
use crate::message::{Class, Decided, Envelope, Fate, Hold, Passed, Step};
use crate::sandbox::{Decision, Draft, Guest, Message, Role, Scope};
use crate::store::Record;
use crate::{event, gate};

/// Bytes in a sender's name, a topic, a key or a conversation's name.
const LABEL_BYTES: usize = 512;

/// Also returns what its guests wrote, to be stored with it.
pub async fn inbound(setup: &Setup, source: &Source, envelope: Envelope, text: &str) -> (Record, Vec<Draft>) {
    let (mut steps, mut scope) = (Vec::new(), Scope::default());
    let fate = filter(setup, source, &envelope, text, &mut steps, &mut scope)
        .await
        .map_or_else(|stopped| stopped, Fate::Passed);
    // A held message will run again, and must find the stores as they were.
    let drafts = if matches!(fate, Fate::Held(_)) { Vec::new() } else { scope.drafts };
    (Record::new(envelope, text, fate, steps), drafts)
}

async fn filter(
    setup: &Setup,
    source: &Source,
    envelope: &Envelope,
    text: &str,
    steps: &mut Vec<Step>,
    scope: &mut Scope,
) -> Result<Passed, Fate> {
    if !source.gate.admits(&envelope.sender) {
        return Err(Fate::Dropped(gate::denial(&source.name, &source.config, &envelope.sender)));
    }
    let mut message = Message {
        source: source.name.clone(),
        sender: envelope.sender.clone(),
        content: text.into(),
        meta: Vec::new(),
        topic: envelope.topic.clone().or_else(|| source.config.topic.clone()),
        urgent: false,
    };
    for stage in &source.chain {
        run_stage(setup, stage, &mut message, steps, scope).await?;
    }
    let class = match message.urgent {
        _ if source.gate.approves(&envelope.sender) => Class::Exempt,
        true => Class::Urgent,
        false => Class::Ordinary,
    };
    let meta = message.meta.into_iter().chain(envelope.host_meta.clone()).collect();
    Ok(Passed { content: message.content, meta, topic: message.topic, class })
}

async fn run_stage(
    setup: &Setup,
    stage: &Stage,
    message: &mut Message,
    steps: &mut Vec<Step>,
    scope: &mut Scope,
) -> Result<(), Fate> {
    let name = &stage.guest;
    let guest = setup.guest(name).map_err(Fate::Held)?;
    let held =
        |reason: &str| Fate::Held(Hold { guest: name.clone(), stamp: guest.stamp.clone(), reason: reason.into() });
    if !guest.has(Role::Filter) {
        let is_mistake = stage.listed && !guest.has(Role::ReplyFilter);
        return if is_mistake { Err(held("it is listed in `filters`, but is not a filter")) } else { Ok(()) };
    }

    let step = steps.push_mut(filter_message(name, guest, stage.listed, message, scope).await);
    match step.decision {
        Decided::Pass | Decided::Replace => Ok(()),
        Decided::Drop => Err(Fate::Dropped(format!("{name}: {}", step.reason))),
        Decided::Failed => Err(held(&step.reason)),
    }
}

/// Runs one filter, and makes the changes that it is allowed.
pub async fn filter_message(name: &str, guest: &Guest, listed: bool, message: &mut Message, scope: &mut Scope) -> Step {
    let mut call = guest.on_message(message, scope).await;
    let (decided, reason) = match std::mem::replace(&mut call.result, Ok(Decision::Pass)) {
        Ok(Decision::Pass) => (Decided::Pass, String::new()),
        Ok(Decision::Drop(reason)) => (Decided::Drop, reason),
        Ok(Decision::Replace(new)) => match replace(message, new, listed, &mut call.log) {
            Ok(()) => (Decided::Replace, String::new()),
            Err(junk) => (Decided::Failed, junk),
        },
        Err(why) => (Decided::Failed, why),
    };
    step(name, &call, decided, &reason)
}

/// Takes from a filter's message what a filter may change, and logs the rest.
fn replace(message: &mut Message, mut new: Message, listed: bool, log: &mut String) -> Result<(), String> {
    if new.content.trim().is_empty() {
        return Err("it returned empty content: to discard a message, drop it".into());
    }
    let mut refused = event::vet_meta(&mut new.meta);
    if (&new.source, &new.sender) != (&message.source, &message.sender) {
        refused.push("refused a change of sender or source".into());
    }
    if listed {
        new.topic.as_deref().map_or(Ok(()), |topic| check_label("its topic", topic))?;
        (message.topic, message.urgent) = (new.topic, new.urgent);
    } else if (&new.topic, new.urgent) != (&message.topic, message.urgent) {
        refused.push("refused a change of topic or urgency: list this guest in `filters` to allow it".into());
    }
    (message.content, message.meta) = (new.content, new.meta);
    for refusal in refused {
        let _ = writeln!(log, "[sluice] {refusal}");
    }
    Ok(())
}

/// Checks a name that is routed on, stored or shown.
pub fn check_label(what: &str, label: &str) -> Result<(), String> {
    if label.is_empty() || label.len() > LABEL_BYTES || label.contains(char::is_control) {
        return Err(format!("{what} must be 1 to {LABEL_BYTES} bytes of text, without control characters"));
    }
    Ok(())
}
