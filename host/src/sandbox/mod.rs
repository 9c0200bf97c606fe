//! Runs guests. No other module knows wasmtime.

mod bindings;
mod bundled;
pub mod compile;
mod deadline;
mod egress;
mod guest;
mod interruptible;
mod limits;
mod log;
mod port;
mod roles;
mod state;
mod ticker;
mod values;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use wasmtime::component::{HasSelf, Linker};
use wasmtime::{Config, Enabled, Engine, PoolingAllocationConfig};

pub use self::bindings::{
    Attachment, Batch, Button, ChatMessage, Decision, File, Incoming, Message, Outgoing, Posted, Quote, Reply,
    ReplyDecision, Request, Stop,
};
pub use self::bundled::Bundled;
pub use self::compile::Wasm;
pub use self::egress::BoundSecrets;
pub use self::guest::{Call, Guest};
pub use self::port::{Inlet, Port};
pub use self::roles::Role;
pub use self::state::Scope;
use self::state::State;
use self::ticker::Ticker;
pub use self::values::Draft;
use self::values::Values;
use crate::home::Home;

pub struct Sandbox {
    engine: Engine,
    linker: Linker<State>,
    ticker: Ticker,
    /// Private to the user: the code in it runs unchecked.
    cache: PathBuf,
    values: Arc<Values>,
}

impl Sandbox {
    pub fn new(home: &Home) -> Result<Self> {
        let engine = Engine::new(engine_config().allocation_strategy(pool()))?;
        let mut linker = Linker::new(&engine);
        // Language runtimes import all of WASI. What a guest can reach through it is set in `State`.
        wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        egress::add_to_linker(&mut linker)?;
        bindings::Everything::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        let values = Arc::new(Values::new(home.database()));
        Ok(Self { ticker: Ticker::start(&engine)?, engine, linker, cache: home.cache(), values })
    }
}

/// What compiled code depends on.
fn engine_config() -> Config {
    let mut config = Config::new();
    config.epoch_interruption(true).max_wasm_stack(limits::STACK_BYTES);
    config
}

/// Reserves addresses only. Reusing them is what makes a fresh instance cheap.
fn pool() -> PoolingAllocationConfig {
    const KEEP_RESIDENT: usize = 1 << 20;
    // Each keeps that much, and a guest that was replaced leaves its own behind until they are taken over.
    const WARM_SLOTS: u32 = 40;
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(limits::LIVE_INSTANCES)
        .total_stacks(limits::LIVE_INSTANCES)
        .total_memories(limits::LIVE_INSTANCES * 2)
        .total_tables(limits::LIVE_INSTANCES * limits::TABLES / 2)
        .total_core_instances(limits::LIVE_INSTANCES * limits::CORE_INSTANCES)
        .max_core_instances_per_component(limits::CORE_INSTANCES)
        .max_memories_per_component(limits::MEMORIES)
        .max_memories_per_module(limits::MEMORIES)
        .max_tables_per_component(limits::TABLES)
        .max_tables_per_module(limits::TABLES)
        .table_elements(limits::TABLE_ELEMENTS)
        .max_unused_warm_slots(WARM_SLOTS)
        .linear_memory_keep_resident(KEEP_RESIDENT)
        .table_keep_resident(KEEP_RESIDENT)
        .pagemap_scan(Enabled::Auto);
    pool
}
