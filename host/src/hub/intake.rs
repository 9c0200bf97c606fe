//! Every way in ends here: through the pipeline, and onto the disk.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use futures_util::future::BoxFuture;

use super::{Hub, Setup, Source};
use crate::ledger::{Admission, Receipt, Unavailable};
use crate::message::{Arrival, Envelope, EventId, Outcome};
use crate::pipeline;
use crate::relay::{Answer, Ruling};
use crate::sandbox::{Batch, ChatMessage, Draft, Inlet, Port, Scope};

/// An adapter's view of its source, under whatever settings are current.
pub struct SourcePort {
    pub hub: Arc<Hub>,
    pub source: String,
}

impl Hub {
    pub fn adapters_scope(self: &Arc<Self>, source: &str) -> Scope {
        Scope { source: Some(Arc::new(SourcePort { hub: self.clone(), source: source.into() })), ..Scope::default() }
    }

    pub(super) fn listeners_scope(self: &Arc<Self>, source: &str) -> Scope {
        let port = Arc::new(SourcePort { hub: self.clone(), source: source.into() });
        Scope { source: Some(port.clone()), inlet: Some(port), ..Scope::default() }
    }

    /// Returns a receipt for the first message, and any answer that the adapter has for the sender.
    pub async fn take_in(
        self: &Arc<Self>,
        setup: &Arc<Setup>,
        source: &Source,
        arrival: Arrival,
        rerun_of: Option<EventId>,
    ) -> Result<(Receipt, Option<String>), Unavailable> {
        let mut delivery = arrival.envelope.delivery.clone().filter(|_| rerun_of.is_none());
        let is_request = arrival.envelope.headers.is_some();
        let scope = if is_request { self.adapters_scope(&source.name) } else { Scope::default() };
        let mut processed = pipeline::inbound(setup, source, arrival, scope).await;
        if is_request && processed.records.iter().all(|record| !source.gate.admits(&record.sender)) {
            // So that it can be delivered again, once its sender is allowed.
            delivery = None;
            processed.records.iter_mut().for_each(|record| record.delivery = None);
        }
        let response = processed.response.take();
        let receipts =
            self.admit(setup, Admission { source: source.name.clone(), delivery, rerun_of, processed }).await?;
        Ok((receipts[0], response))
    }

    /// `None` if the answer names no prompt, and so is ordinary chat.
    pub async fn answer_prompt(
        &self,
        source: &Source,
        sender: &str,
        answer: Answer,
    ) -> Result<Option<Ruling>, Unavailable> {
        let (by, is_approver) = (format!("{sender} on {}", source.name), source.gate.approves(sender));
        self.ledger.write(move |books| books.answer_prompt(&answer, &by, is_approver)).await
    }

    pub(super) async fn admit(
        self: &Arc<Self>,
        setup: &Arc<Setup>,
        admission: Admission,
    ) -> Result<Vec<Receipt>, Unavailable> {
        let (source, is_new) = (admission.source.clone(), admission.rerun_of.is_none());
        let receipts = self.ledger.write(move |books| books.admit(admission)).await?;
        receipts.iter().filter(|_| is_new).for_each(|receipt| self.metrics.message(&source, receipt.outcome));
        if receipts.iter().any(|receipt| receipt.outcome == Outcome::Held) && !Arc::ptr_eq(setup, &self.current()) {
            // Its guest may have become ready too early for that release to see it.
            self.prepare_release(&self.current()).await;
            self.release_soon();
        }
        Ok(receipts)
    }
}

impl Port for SourcePort {
    fn name(&self) -> &str {
        &self.source
    }

    fn admits(&self, sender: &str) -> bool {
        !sender.is_empty()
            && self.hub.current().sources.get(&self.source).is_some_and(|source| source.gate.admits(sender))
    }
}

impl Inlet for SourcePort {
    fn emit(&self, batch: Batch, drafts: Vec<Draft>) -> BoxFuture<'_, Result<()>> {
        let (hub, name) = (self.hub.clone(), self.source.clone());
        apart(async move {
            let setup = hub.settled(&name).await;
            let source = source_in(&setup, &name)?;
            let adapted = pipeline::vet_batch(batch, &Envelope::default(), true, &mut String::new())
                .map_err(|why| anyhow!(why))?;
            let processed =
                pipeline::messages(&setup, source, adapted, &[], Scope { drafts, ..Scope::default() }).await;
            hub.admit(&setup, Admission { source: name, delivery: None, rerun_of: None, processed }).await?;
            Ok(())
        })
    }

    fn receive(&self, messages: Vec<ChatMessage>, drafts: Vec<Draft>) -> BoxFuture<'_, Result<()>> {
        let (hub, name) = (self.hub.clone(), self.source.clone());
        apart(async move {
            for message in messages {
                let setup = hub.settled(&name).await;
                let source = source_in(&setup, &name)?;
                let messenger = hub.messenger(&setup, source)?.context("only a messenger can do this")?;
                messenger.hear(&setup, source, message, None).await?;
            }
            Ok(hub.ledger.write(|books| books.keep(drafts)).await?)
        })
    }

    fn press(&self, sender: String, data: String) -> BoxFuture<'_, Result<String>> {
        Box::pin(async move {
            let setup = self.hub.current();
            self.hub.press(source_in(&setup, &self.source)?, &sender, &data).await
        })
    }

    fn report(&self, state: String) {
        self.hub.set_listener_state(&self.source, Ok(state));
    }
}

fn source_in<'a>(setup: &'a Setup, name: &str) -> Result<&'a Source> {
    setup.sources.get(name).context("this source has been removed")
}

/// In a task of its own, so that the filters' time does not count as the listener's.
fn apart<T: Send + 'static>(work: impl Future<Output = Result<T>> + Send + 'static) -> BoxFuture<'static, Result<T>> {
    Box::pin(async { tokio::spawn(work).await? })
}
