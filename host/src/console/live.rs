//! What every view of the page follows: that something has changed, and the few things always in sight.

use std::convert::Infallible;
use std::time::Duration;

use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use serde::Serialize;

use super::approvals::Approvals;
use super::{OPERATOR, read};
use crate::hub::{Hub, Source};
use crate::ingress::Refusal;
use crate::store::ConsoleChat;
use crate::wire::status::SessionStatus;

/// Changes that come sooner than this share one signal.
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Serialize)]
pub struct Summary {
    sessions: Vec<SessionStatus>,
    chats: Vec<ConsoleChat>,
    #[serde(flatten)]
    approvals: Approvals,
}

/// One signal at once, and one after each change. It says nothing else, so it need not end on a sign-out.
pub fn changes(hub: &Hub) -> Response {
    let (mut store, setup) = (hub.ledger.changes(), hub.setup.subscribe());
    store.mark_changed();
    let signals = stream::unfold((store, setup), async |(mut store, mut setup)| {
        tokio::time::sleep(PAUSE).await;
        tokio::select! {
            changed = store.changed() => changed.ok()?,
            changed = setup.changed() => changed.ok()?,
        }
        Some((Ok::<_, Infallible>(Event::default().event("changed").data("{}")), (store, setup)))
    });
    Sse::new(signals).into_response()
}

pub async fn summary(hub: &Hub, source: &Source) -> Result<Summary, Refusal> {
    let sessions = hub.ledger.ask(|books| Ok(books.session_statuses())).await?;
    let may_approve = source.gate.approves(OPERATOR);
    let (chats, approvals) =
        read(hub, move |store| Ok((store.console_chats()?, Approvals::read(store, may_approve)?))).await?;
    Ok(Summary { sessions, chats, approvals })
}
