//! A stored message through today's guests, with no network, and with nothing kept or sent.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::messages::{self, Which};
use super::way::Way;
use super::{failed, not_found, read};
use crate::hub::{Hub, Setup, Slot, Source};
use crate::ingress::Refusal;
use crate::pipeline;
use crate::sandbox::{Sandbox, Scope};
use crate::store::Passage;

/// An adapter can make a thousand messages of one request.
const WAYS_SHOWN: usize = 10;

pub async fn run(hub: &Arc<Hub>, which: Which) -> Result<Vec<Way>, Refusal> {
    let id = which.id()?;
    let original = read(hub, move |store| store.original(id)).await?.ok_or_else(|| messages::missing(id))?;
    let setup = hub.settled(&original.source).await;
    let source = setup.sources.get(&original.source);
    let source = source.ok_or_else(|| not_found(&format!("source {} in sluice.toml any more", original.source)))?;

    let dry = dry_setup(hub, &setup, source).await.map_err(failed)?;
    let was_request = original.arrival.envelope.headers.is_some();
    let scope = if was_request { hub.adapters_scope(&source.name) } else { Scope::default() };
    let records = pipeline::inbound(&dry, source, original.arrival, scope).await.records;

    let adapter = source.config.adapter.clone();
    let ways = tokio::task::spawn_blocking(move || {
        let passages = records.into_iter().take(WAYS_SHOWN).map(|record| Passage::of(record, was_request));
        passages.map(|passage| Ok(Way::new(passage?, adapter.as_deref()))).collect::<Result<_>>()
    });
    ways.await.map_err(Refusal::unavailable)?.map_err(failed)
}

/// The guests that a source's messages meet, each started afresh without its hosts and secrets.
async fn dry_setup(hub: &Hub, setup: &Setup, source: &Source) -> Result<Setup> {
    // Apart from the hub's, so that a dry run never holds a live guest's store.
    let sandbox = Sandbox::new(&hub.home);
    let met = source.chain.iter().map(|stage| &stage.guest).chain(&source.config.adapter);
    let mut guests = BTreeMap::new();
    for (name, slot) in met.filter_map(|name| setup.guests.get_key_value(name)) {
        let copy = dry_copy(&sandbox, name, slot.clone()).await;
        guests.insert(name.clone(), copy.with_context(|| format!("cannot try the guest {name}"))?);
    }
    Ok(Setup { guests, ..Setup::default() })
}

async fn dry_copy(sandbox: &Sandbox, name: &str, mut slot: Slot) -> Result<Slot> {
    let Some(live) = &slot.running else { return Ok(slot) };
    let origin = slot.wanted.origin.clone();
    let wasm = tokio::task::spawn_blocking(move || origin.read()).await??;
    let guest = sandbox.start(name, &wasm, &slot.wanted.settings, None).await?;
    ensure!(guest.stamp == live.stamp, "an older version of it is still running; Overview says why");
    slot.running = Some(Arc::new(guest));
    Ok(slot)
}
