//! `sluice:channel/source`: what an adapter can do with its own source.

use std::sync::Arc;

use anyhow::{Context, Result};
use futures_util::future::BoxFuture;

use super::bindings::sluice::channel::{adapter, source};
use super::state::State;
use super::{Batch, Draft};

/// The host's side of one source.
pub trait Port: Send + Sync {
    fn name(&self) -> &str;
    fn admits(&self, sender: &str) -> bool;
    /// Returns once the messages and the drafts are on disk together.
    fn emit(&self, batch: Batch, drafts: Vec<Draft>) -> BoxFuture<'_, Result<()>>;
    fn report(&self, state: String);
}

impl State {
    /// The source, for a listener. Each use starts its log afresh, since its one call never ends.
    pub(super) fn listeners_port(&self) -> Result<Arc<dyn Port>> {
        let port =
            self.scope.source.clone().filter(|_| self.scope.is_listener).context("only a listener can do this")?;
        self.log.take();
        Ok(port)
    }
}

impl adapter::Host for State {}

impl source::Host for State {
    async fn name(&mut self) -> wasmtime::Result<String> {
        Ok(self.scope.source.as_ref().map_or("", |port| port.name()).into())
    }

    async fn admits(&mut self, sender: String) -> wasmtime::Result<bool> {
        Ok(self.scope.source.as_ref().is_some_and(|port| port.admits(&sender)))
    }

    async fn emit(&mut self, batch: Batch) -> wasmtime::Result<Result<(), String>> {
        let emitted = match self.listeners_port() {
            Ok(port) => port.emit(batch, std::mem::take(&mut self.scope.drafts)).await,
            Err(error) => Err(error),
        };
        Ok(emitted.map_err(|error| format!("{error:#}")).inspect_err(|why| self.log.remark(why)))
    }

    async fn report(&mut self, state: String) -> wasmtime::Result<()> {
        self.listeners_port().into_iter().for_each(|port| port.report(state.clone()));
        Ok(())
    }
}
