//! `POST` and `PUT`: a message, or a verdict.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use http::request::Parts;
use http::{HeaderName, StatusCode};

use super::{Peer, Refusal, auth, body};
use crate::hub::{Hub, Source};
use crate::ledger::{News, Receipt};
use crate::message::{Arrival, ChatId, ChatName, Envelope, EventId, Outcome, name_of};
use crate::pipeline::private_to;
use crate::relay::{Answer, Ruling};
use crate::{event, gate, pipeline};

const LONGEST_WAIT_SECONDS: f64 = 3600.0;
const EVENT: HeaderName = HeaderName::from_static("sluice-event");
const OUTCOME: HeaderName = HeaderName::from_static("sluice-outcome");

#[derive(Default)]
struct Options {
    topic: Option<String>,
    chat: Option<String>,
    key: Option<String>,
    wait: Option<Duration>,
}

pub async fn receive(hub: &Arc<Hub>, peer: &Peer, head: &Parts, body: Body) -> Result<Response, Refusal> {
    let setup = hub.current();
    let source = setup.source_at(head.uri.path()).ok_or_else(Refusal::no_source)?;
    let sender = auth::authenticate(source, &head.headers)?;
    if !source.config.is_signed() {
        peer.has_authenticated();
    }
    let options = Options::parse(head.uri.query().unwrap_or_default())?;
    if options.wait.is_some() && !(source.config.replies && source.config.has_stream()) {
        return Err(Refusal::bad_request("no reply comes back over HTTP on this source: leave out ?wait="));
    }
    let mut body = body::read(body, &source.intake).await?;
    let verified = source.credentials.verify(&head.headers, &body.bytes)?;
    peer.has_authenticated();
    if let Some(challenge) = verified.challenge {
        return Ok(challenge.into_response());
    }
    let text = body::into_text(std::mem::take(&mut body.bytes), &head.headers)?;
    if !source.config.is_signed()
        && let Some(answer) = Answer::parse(&text)
        && let Some(response) = verdict(hub, source, sender, answer).await?
    {
        return Ok(response);
    }
    if !source.gate.admits(sender) {
        return Err(Refusal::forbidden(gate::denial(&source.name, &source.config, sender)));
    }

    let wait = options.wait.map(|wait| (wait, News::Reply { source: source.name.clone(), recipient: sender.into() }));
    let delivery = verified.delivery.as_deref().or(auth::text_header(&head.headers, "idempotency-key")?);
    let envelope = Envelope {
        delivery: delivery.map(|id| private_to(sender, id)),
        headers: source.config.adapter.is_some().then(|| source.credentials.without_credentials(&head.headers)),
        ..options.into_envelope(sender, head)
    };
    let settled = hub.settled(&source.name).await;
    let source = settled.sources.get(&source.name).ok_or_else(Refusal::no_source)?;
    let (receipt, response) = hub.take_in(&settled, source, Arrival { envelope, text }, None).await?;
    drop((body, setup, settled));

    let answer = match (wait, receipt) {
        (None, _) | (_, Receipt { outcome: Outcome::Dropped, .. }) => Some(response.map_or("ok".into(), Cow::Owned)),
        (Some((wait, news)), Receipt { id, chat: Some(chat), .. }) => {
            tokio::time::timeout(wait, reply_to(hub, id, chat, news)).await.ok().transpose()?.map(Cow::Owned)
        }
        (Some(_), _) => None,
    };
    let headers = ([(EVENT, receipt.id)], [(OUTCOME, name_of(receipt.outcome))]);
    Ok(match answer {
        Some(text) => (headers, text).into_response(),
        None => (StatusCode::ACCEPTED, headers, "stored, with no reply yet: replies also arrive on <path>/events")
            .into_response(),
    })
}

/// `None` if the text is ordinary chat.
async fn verdict(hub: &Hub, source: &Source, sender: &str, answer: Answer) -> Result<Option<Response>, Refusal> {
    match hub.answer_prompt(source, sender, answer).await? {
        None => Ok(None),
        Some(Ruling::Recorded) => Ok(Some("verdict recorded".into_response())),
        Some(Ruling::Closed) => Err(Refusal::new(StatusCode::CONFLICT, "that prompt is closed")),
        Some(Ruling::NotAnApprover) => {
            Err(Refusal::forbidden(gate::not_an_approver(&source.name, &source.config, sender)))
        }
    }
}

async fn reply_to(hub: &Hub, event: EventId, chat: ChatId, awaited: News) -> Result<String, Refusal> {
    let mut news = hub.ledger.news();
    loop {
        let found = hub.ledger.write(move |books| {
            let reply = books.store.answer_to(event, chat)?;
            reply.map(|reply| books.store.mark_seen(reply.id).map(|()| reply.text)).transpose()
        });
        if let Some(text) = found.await? {
            return Ok(text);
        }
        while news.recv().await.is_ok_and(|news| news != awaited) {}
    }
}

impl Options {
    /// Other parameters are the sender's own business.
    fn parse(query: &str) -> Result<Self, Refusal> {
        let mut options = Self::default();
        for (name, value) in form_urlencoded::parse(query.as_bytes()) {
            let label = match &*name {
                "topic" => &mut options.topic,
                "chat" => &mut options.chat,
                "key" => &mut options.key,
                "wait" => {
                    let seconds = value.parse().ok().filter(|seconds| (0.0..=LONGEST_WAIT_SECONDS).contains(seconds));
                    let bad =
                        || Refusal::bad_request(format!("?wait= must be seconds, from 0 to {LONGEST_WAIT_SECONDS}"));
                    options.wait = Some(Duration::from_secs_f64(seconds.ok_or_else(bad)?));
                    continue;
                }
                _ => continue,
            };
            pipeline::check_label(&format!("?{name}="), &value).map_err(Refusal::bad_request)?;
            *label = Some(value.into());
        }
        Ok(options)
    }

    fn into_envelope(self, sender: &str, head: &Parts) -> Envelope {
        Envelope {
            topic: self.topic,
            chat: self.chat.map(|name| ChatName { owner: sender.into(), name, group: None }),
            key: self.key.map(|key| private_to(sender, &key)),
            host_meta: [
                ("path".into(), event::meta_value(head.uri.path())),
                ("method".into(), head.method.as_str().into()),
            ]
            .into(),
            sender: sender.into(),
            ..Envelope::default()
        }
    }
}
