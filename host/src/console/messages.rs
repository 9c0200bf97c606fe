//! The list of messages, and one message's story.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::way::Way;
use super::{failed, not_found, read};
use crate::hub::{Hub, Setup};
use crate::ingress::Refusal;
use crate::message::{EventId, State, parse_id};
use crate::router::Router;
use crate::store::{Found, MessageEntry, Moment, Search};

#[derive(Deserialize)]
pub struct Which {
    id: String,
}

#[derive(Serialize)]
pub struct Story {
    summary: MessageEntry,
    way: Way,
    history: Vec<Moment>,
    waits_for: Option<Wait>,
}

/// Why a message that has passed is not with an agent yet.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Wait {
    /// No open session subscribes to it.
    Session,
    Budget,
    Turn,
}

impl Which {
    pub fn id(&self) -> Result<EventId, Refusal> {
        parse_id(&self.id).ok_or_else(|| Refusal::bad_request("id must be a message's number"))
    }
}

pub async fn list(hub: &Hub, search: Search) -> Result<Found, Refusal> {
    read(hub, move |store| store.search(&search)).await
}

pub async fn show(hub: &Hub, which: Which) -> Result<Story, Refusal> {
    let (id, setup) = (which.id()?, hub.current());
    let found = read(hub, move |store| {
        Ok(store.trail(id)?.map(|(summary, passage, history)| {
            let way = Way::new(passage, adapter_of(&setup, &summary.source));
            Story { summary, way, history, waits_for: None }
        }))
    });
    let mut story = found.await?.ok_or_else(|| missing(id))?;
    if story.summary.state == State::Waiting {
        story.waits_for = Some(hub.ledger.ask(move |books| Ok(wait(&books.router, id))).await?);
    }
    Ok(story)
}

/// Says what became of it.
pub async fn retry(hub: &Arc<Hub>, which: Which) -> Result<String, Refusal> {
    let id = which.id()?;
    read(hub, move |store| store.whereabouts(id)).await?.ok_or_else(|| missing(id))?;
    Ok(hub.retry(vec![id]).await.map_err(failed)?.into_iter().map(|(_, result)| result).collect())
}

fn wait(router: &Router, id: EventId) -> Wait {
    if router.is_unmatched(id) {
        Wait::Session
    } else if router.sessions().values().any(|session| session.set_aside.contains_key(&id)) {
        Wait::Budget
    } else {
        Wait::Turn
    }
}

fn adapter_of<'a>(setup: &'a Setup, source: &str) -> Option<&'a str> {
    setup.sources.get(source)?.config.adapter.as_deref()
}

pub fn missing(id: EventId) -> Refusal {
    not_found(&format!("message {id}: it may have been pruned"))
}
