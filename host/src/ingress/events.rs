//! `GET <path>/events`: replies, and prompts for approvers, as server-sent events.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::Request;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::stream::{self, StreamExt};
use http::HeaderMap;
use serde::Serialize;
use serde_json::json;
use tokio::sync::{broadcast, watch};

use super::{Refusal, auth};
use crate::clock::{self, Millis};
use crate::hub::{Hub, Setup};
use crate::ledger::News;
use crate::message::parse_id;
use crate::store::{Prompt, PromptId, ReplyId};

pub const SUFFIX: &str = "/events";

struct Listener {
    hub: Arc<Hub>,
    /// Checked again at every step, so that a revoked token hears no more.
    headers: HeaderMap,
    source: String,
    sender: String,
    news: broadcast::Receiver<News>,
    setup: watch::Receiver<Arc<Setup>>,
    /// The last reply sent.
    cursor: ReplyId,
    /// Replies up to this one are sent only if nobody has seen them.
    known: ReplyId,
    /// Sent, and to be marked as seen once the connection has taken them.
    unmarked: Vec<ReplyId>,
    shown: BTreeMap<PromptId, (String, Millis)>,
}

pub async fn stream(hub: &Arc<Hub>, request: Request) -> Result<Response, Refusal> {
    let (head, _) = request.into_parts();
    let setup = hub.current();
    let source =
        head.uri.path().strip_suffix(SUFFIX).and_then(|path| setup.source_at(path)).ok_or_else(Refusal::no_source)?;
    if !source.config.has_stream() {
        return Err(Refusal::forbidden("this source only takes signed requests, and has no stream of replies"));
    }
    let sender = auth::authenticate(source, &head.headers)?.to_owned();
    let resume = auth::text_header(&head.headers, "last-event-id")?
        .map(|id| parse_id(id).ok_or_else(|| Refusal::bad_request("Last-Event-ID must be the id of a reply")))
        .transpose()?;

    let news = hub.ledger.news();
    let newest = hub.ledger.ask(|books| books.store.newest_reply()).await?;
    let resume = resume.map(|id| id.min(newest));
    let listener = Listener {
        hub: hub.clone(),
        headers: head.headers,
        source: source.name.clone(),
        sender,
        news,
        setup: hub.setup.subscribe(),
        cursor: resume.unwrap_or(0),
        known: resume.unwrap_or(newest),
        unmarked: Vec::new(),
        shown: BTreeMap::new(),
    };
    let events = stream::unfold(listener, async |mut listener| Some((stream::iter(listener.next().await?), listener)));
    let events = stream::iter([Event::default().comment("connected")]).chain(events.flatten());
    Ok(Sse::new(events.map(Ok::<_, Infallible>)).keep_alive(KeepAlive::default()).into_response())
}

impl Listener {
    /// `None` ends the stream.
    async fn next(&mut self) -> Option<Vec<Event>> {
        let sent = std::mem::take(&mut self.unmarked);
        drop(self.hub.ledger.write(move |books| sent.into_iter().try_for_each(|id| books.store.mark_seen(id))));
        loop {
            let events = self.read().await?;
            if !events.is_empty() {
                return Some(events);
            }
            self.wait().await;
        }
    }

    async fn read(&mut self) -> Option<Vec<Event>> {
        let setup = self.setup.borrow_and_update().clone();
        let source = setup.sources.get(&self.source).filter(|source| source.config.has_stream())?;
        auth::authenticate(source, &self.headers).ok().filter(|sender| *sender == self.sender)?;
        let approves = source.gate.approves(&self.sender);

        let (name, sender, cursor, known) = (self.source.clone(), self.sender.clone(), self.cursor, self.known);
        let read = self.hub.ledger.ask(move |books| {
            let prompts = if approves { books.store.open_prompts(books.now)? } else { Vec::new() };
            Ok((books.store.next_replies(&name, &sender, cursor, known)?, prompts))
        });
        let (replies, prompts) = read.await.ok()?;

        let mut events = Vec::new();
        for reply in replies {
            self.cursor = reply.id;
            self.unmarked.push(reply.id);
            events.push(event("reply", &reply)?.id(reply.id.to_string()));
        }
        for (_, (code, _)) in self.shown.extract_if(.., |id, _| prompts.iter().all(|open| open.id != *id)) {
            events.push(event("prompt-closed", &json!({ "id": code }))?);
        }
        for prompt in prompts {
            if self.shown.insert(prompt.id, (prompt.code.clone(), prompt.closes)).is_none() {
                events.push(event("prompt", &describe(&prompt))?);
            }
        }
        Some(events)
    }

    async fn wait(&mut self) {
        let ours = News::Reply { source: self.source.clone(), recipient: self.sender.clone() };
        let closes = self.shown.values().map(|(_, closes)| closes.saturating_sub(clock::now())).min();
        tokio::select! {
            () = async { while self.news.recv().await.is_ok_and(|news| news != ours && news != News::Prompts) {} } => {}
            _ = self.setup.changed() => {}
            () = tokio::time::sleep(Duration::from_millis(closes.unwrap_or_default())), if closes.is_some() => {}
        }
    }
}

fn describe(prompt: &Prompt) -> impl Serialize {
    let Prompt { code, project, request, .. } = prompt;
    json!({
        "id": code,
        "project": project,
        "tool_name": request.tool_name,
        "description": request.description,
        "input_preview": request.input_preview,
        "answer": format!("Send 'yes {code}' or 'no {code}'"),
    })
}

fn event(kind: &str, data: &impl Serialize) -> Option<Event> {
    Some(Event::default().event(kind).data(crate::text::printable_json(data).ok()?))
}
