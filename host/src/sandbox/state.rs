//! Everything that one instance can reach.

use std::sync::Arc;

use wasmtime::component::ResourceTable;
use wasmtime::{Engine, Store, UpdateDeadline};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use super::bindings::sluice::channel::{config, types};
use super::limits::{self, Memory};
use super::log::Log;

/// What sluice.toml gives a guest.
pub struct Grants {
    pub config_json: String,
    pub memory_mb: u32,
}

pub struct State {
    grants: Arc<Grants>,
    wasi: WasiCtx,
    table: ResourceTable,
    pub memory: Memory,
    pub log: Log,
}

pub fn new_store(engine: &Engine, grants: Arc<Grants>) -> Store<State> {
    let log = Log::default();
    // No files, environment or arguments are added, so the guest has none.
    let wasi = WasiCtx::builder()
        .stdout(log.clone())
        .stderr(log.clone())
        .allow_tcp(false)
        .allow_udp(false)
        .allow_ip_name_lookup(false)
        .max_random_size(limits::RANDOM_BYTES)
        .build();
    let mut table = ResourceTable::new();
    table.set_max_capacity(limits::HANDLES);

    let mut store = Store::new(engine, State { memory: Memory::new(grants.memory_mb), grants, wasi, table, log });
    store.limiter(|state| &mut state.memory);
    store.set_max_component_handles(limits::HANDLES);
    // Tokio's own yield also lets it poll for I/O, which a plain wake-up would put off.
    store.epoch_deadline_callback(|_| Ok(UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now()))));
    store
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

impl types::Host for State {}

impl config::Host for State {
    fn get(&mut self) -> wasmtime::Result<String> {
        Ok(self.grants.config_json.clone())
    }
}
