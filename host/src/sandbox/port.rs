//! `sluice:channel/source` and `chat`: what an adapter can do with its own source.

use std::sync::Arc;

use anyhow::{Context, Result};
use futures_util::future::BoxFuture;

use super::bindings::sluice::channel::{adapter, chat, source};
use super::state::State;
use super::{Batch, ChatMessage, Draft};

/// The host's side of one source.
pub trait Port: Send + Sync {
    fn name(&self) -> &str;
    fn admits(&self, sender: &str) -> bool;
}

/// What only that source's listener can do.
pub trait Inlet: Send + Sync {
    /// Returns once the messages and the drafts are on disk together.
    fn emit(&self, batch: Batch, drafts: Vec<Draft>) -> BoxFuture<'_, Result<()>>;
    /// Returns once the messages, and then the drafts, are on disk.
    fn receive(&self, messages: Vec<ChatMessage>, drafts: Vec<Draft>) -> BoxFuture<'_, Result<()>>;
    /// Returns what to show to whoever pressed the button.
    fn press(&self, sender: String, data: String) -> BoxFuture<'_, Result<String>>;
    fn report(&self, state: String);
}

impl State {
    /// The source, for a listener. Each use starts its log afresh, since its one call never ends.
    pub(super) fn listeners_port(&self) -> Result<Arc<dyn Inlet>> {
        let port = self.scope.inlet.clone().context("only a listener can do this")?;
        self.log.take();
        Ok(port)
    }

    /// Hands the listener's writes over with whatever it has heard.
    async fn hand_over<F>(&mut self, work: impl FnOnce(Arc<dyn Inlet>, Vec<Draft>) -> F) -> Result<(), String>
    where
        F: Future<Output = Result<()>>,
    {
        let stored = async { work(self.listeners_port()?, std::mem::take(&mut self.scope.drafts)).await }.await;
        stored.map_err(|error| format!("{error:#}")).inspect_err(|why| self.log.remark(why))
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
        Ok(self.hand_over(async |port, drafts| port.emit(batch, drafts).await).await)
    }

    async fn report(&mut self, state: String) -> wasmtime::Result<()> {
        self.listeners_port().into_iter().for_each(|port| port.report(state.clone()));
        Ok(())
    }
}

impl chat::Host for State {
    async fn receive(&mut self, messages: Vec<ChatMessage>) -> wasmtime::Result<Result<(), String>> {
        Ok(self.hand_over(async |port, drafts| port.receive(messages, drafts).await).await)
    }

    async fn press(&mut self, sender: String, data: String) -> wasmtime::Result<Result<String, String>> {
        let port = self.listeners_port();
        Ok(async { port?.press(sender, data).await }.await.map_err(|error| format!("{error:#}")))
    }
}
