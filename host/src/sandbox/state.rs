//! Everything that one instance can reach.

use std::sync::Arc;

use wasmtime::component::ResourceTable;
use wasmtime::{Engine, Store, UpdateDeadline};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};
use wasmtime_wasi_http::{WasiHttpCtx, WasiHttpCtxView, WasiHttpView};

use super::bindings::sluice::channel::{config, types};
use super::deadline::Deadline;
use super::egress::{Egress, Http};
use super::limits::{self, Memory};
use super::log::Log;
use super::port::{Inlet, Port};
use super::values::{Draft, Values};

/// What sluice.toml gives a guest.
pub struct Grants {
    pub name: String,
    pub config_json: String,
    pub memory_mb: u32,
    /// Its quota, if it has a store.
    pub store_bytes: Option<usize>,
    pub values: Arc<Values>,
    /// `None` in a dry run.
    pub egress: Option<Arc<Egress>>,
}

/// What the calls for one message or reply share.
#[derive(Default)]
pub struct Scope {
    /// Dropping them discards the writes.
    pub drafts: Vec<Draft>,
    /// Set for adapters and repliers.
    pub source: Option<Arc<dyn Port>>,
    /// Set for listeners.
    pub inlet: Option<Arc<dyn Inlet>>,
}

pub struct State {
    pub grants: Arc<Grants>,
    /// Lent for each call.
    pub scope: Scope,
    pub table: ResourceTable,
    pub network: Http,
    pub deadline: Deadline,
    pub memory: Memory,
    pub log: Log,
    wasi: WasiCtx,
    wasi_http: WasiHttpCtx,
}

pub fn new_store(engine: &Engine, grants: Arc<Grants>) -> Store<State> {
    let (log, deadline) = (Log::default(), Deadline::default());
    // No files, environment or arguments are added, so the guest has none.
    let wasi = WasiCtx::builder()
        .stdout(log.clone())
        .stderr(log.clone())
        .allow_tcp(false)
        .allow_udp(false)
        .allow_ip_name_lookup(false)
        .max_random_size(limits::RANDOM_BYTES)
        .build();
    let mut wasi_http = WasiHttpCtx::new();
    wasi_http.set_field_size_limit(limits::HEADER_BYTES);
    let mut table = ResourceTable::new();
    table.set_max_capacity(limits::HANDLES);

    let network = Http::new(grants.egress.clone(), deadline.clone(), log.clone());
    let memory = Memory::new(grants.memory_mb);
    let state = State { grants, scope: Scope::default(), table, network, deadline, memory, log, wasi, wasi_http };
    let mut store = Store::new(engine, state);
    store.limiter(|state| &mut state.memory);
    store.set_hostcall_fuel(limits::output_bytes(0));
    store.set_max_component_handles(limits::HANDLES);
    store.epoch_deadline_callback(|store| {
        Ok(UpdateDeadline::YieldCustom(1, Box::pin(store.data().deadline.clone().give_way())))
    });
    store
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

impl WasiHttpView for State {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        WasiHttpCtxView { hooks: &mut self.network, table: &mut self.table, ctx: &mut self.wasi_http }
    }
}

impl types::Host for State {}

impl config::Host for State {
    async fn get(&mut self) -> wasmtime::Result<String> {
        Ok(self.grants.config_json.clone())
    }
}
