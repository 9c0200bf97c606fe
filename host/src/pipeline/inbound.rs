//! From an authenticated arrival to what is stored.

use super::adapt::{Adapted, adapt_request};
use super::{Arrival, filters};
use crate::hub::{Setup, Source};
use crate::message::{Decided, Fate, Hold, Step};
use crate::sandbox::{Draft, Role, Scope};
use crate::store::Record;

/// What one arrival came to. It is stored whole or not at all.
#[derive(Default)]
pub struct Processed {
    pub records: Vec<Record>,
    /// Keys whose waiting messages are stale.
    pub withdraw: Vec<String>,
    pub drafts: Vec<Draft>,
    /// The body that the adapter wants the request answered with.
    pub response: Option<String>,
}

/// A request or a message, from the start.
pub async fn inbound(setup: &Setup, source: &Source, arrival: Arrival, mut scope: Scope) -> Processed {
    if arrival.envelope.headers.is_none() {
        return messages(setup, source, Adapted { messages: vec![arrival], ..Adapted::default() }, &[], scope).await;
    }
    let (mut steps, mut adapted) = (Vec::new(), Adapted::default());
    let record = match adapt(setup, source, &arrival, &mut steps, &mut adapted, &mut scope).await {
        Err(fate) => Record::new(&arrival, &arrival.envelope, fate, &steps),
        // Each is stored as the adapter gave it, since running the request again would repeat the others.
        Ok(()) if adapted.messages.len() > 1 => return messages(setup, source, adapted, &steps, scope).await,
        Ok(()) => {
            let message = adapted.messages.remove(0);
            let adapter_remembers = scope.drafts.iter().any(|draft| !draft.writes.is_empty());
            let fate = filters::run(setup, source, &message, &mut steps, &mut scope).await;
            // Given the request again, such an adapter would take it for a repeat.
            let to_retry = if adapter_remembers && matches!(fate, Fate::Dropped(_)) { &message } else { &arrival };
            Record::new(to_retry, &message.envelope, fate, &steps)
        }
    };
    // A held request will run again, and must find everything as it was.
    let is_held = matches!(record.fate, Fate::Held(_));
    let (withdraw, drafts) = if is_held { Default::default() } else { (adapted.withdraw, scope.drafts) };
    Processed { records: vec![record], withdraw, drafts, response: adapted.response }
}

/// Messages that need no adapter, or have been through it.
pub async fn messages(
    setup: &Setup,
    source: &Source,
    adapted: Adapted,
    so_far: &[Step],
    mut scope: Scope,
) -> Processed {
    let mut records = Vec::new();
    for message in &adapted.messages {
        let (mut steps, before) = (so_far.to_vec(), scope.checkpoint());
        let fate = filters::run(setup, source, message, &mut steps, &mut scope).await;
        if matches!(fate, Fate::Held(_)) {
            scope.restore(before);
        }
        records.push(Record::new(message, &message.envelope, fate, &steps));
    }
    Processed { records, withdraw: adapted.withdraw, drafts: scope.drafts, response: adapted.response }
}

/// Succeeds if there is at least one message.
async fn adapt(
    setup: &Setup,
    source: &Source,
    request: &Arrival,
    steps: &mut Vec<Step>,
    adapted: &mut Adapted,
    scope: &mut Scope,
) -> Result<(), Fate> {
    // Passed on raw, it would skip the gate on whoever the adapter would have named.
    let name =
        source.config.adapter.as_ref().ok_or_else(|| Fate::Dropped("its source no longer has an adapter".into()))?;
    let guest = setup.guest(name).map_err(Fate::Held)?;
    if !guest.has(Role::Webhook) {
        return Err(Fate::Held(Hold::new(name, &guest.stamp, "it is this source's `adapter`, but takes no webhooks")));
    }
    let step;
    (step, *adapted) = adapt_request(name, guest, request, !source.config.knows_senders(), scope).await;
    // The filters that follow are no part of the source.
    scope.source = None;
    let step = steps.push_mut(step);
    match step.decision {
        Decided::Pass | Decided::Replace => Ok(()),
        Decided::Drop | Decided::Failed => Err(filters::stopped_by(step, guest)),
    }
}
