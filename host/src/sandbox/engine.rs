//! Each guest has an engine of its own, so that all its memory goes when it does.

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use wasmtime::component::{HasSelf, Linker};
use wasmtime::{Config, Enabled, Engine, EngineWeak, PoolingAllocationConfig};

use super::state::State;
use super::{bindings, egress, limits};

/// Bytes of an ended instance that are wiped for the next, instead of being given back.
const KEEP_RESIDENT: usize = 1 << 20;

static ENGINES: Mutex<Vec<EngineWeak>> = Mutex::new(Vec::new());

/// What compiled code depends on.
pub fn config() -> Config {
    let mut config = Config::new();
    config.epoch_interruption(true).max_wasm_stack(limits::STACK_BYTES);
    config
}

pub fn for_one_guest() -> Result<Engine> {
    let mut engines = ENGINES.lock();
    engines.retain(|engine| engine.upgrade().is_some());
    ensure!(engines.len() < limits::GUESTS, "a hub has room for {} guests: remove some", limits::GUESTS);
    let engine = Engine::new(config().allocation_strategy(pool()))?;
    engines.push(engine.weak());
    Ok(engine)
}

/// Makes every running guest give other work a turn.
pub fn interrupt_all() {
    ENGINES.lock().iter().filter_map(EngineWeak::upgrade).for_each(|engine| engine.increment_epoch());
}

/// Everything that a guest may import.
pub fn linker(engine: &Engine) -> Result<Linker<State>> {
    let mut linker = Linker::new(engine);
    // Language runtimes import all of WASI. What a guest can reach through it is set in `State`.
    wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
    egress::add_to_linker(&mut linker)?;
    bindings::Everything::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
    Ok(linker)
}

/// Reserves addresses only. Reusing them is what makes a fresh instance cheap.
fn pool() -> PoolingAllocationConfig {
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(limits::LIVE_INSTANCES)
        .total_stacks(limits::LIVE_INSTANCES)
        .total_memories(limits::LIVE_INSTANCES)
        .total_tables(limits::LIVE_INSTANCES * limits::TABLES / 2)
        .total_core_instances(limits::LIVE_INSTANCES * limits::CORE_INSTANCES)
        .max_core_instances_per_component(limits::CORE_INSTANCES)
        .max_memories_per_component(limits::MEMORIES)
        .max_memories_per_module(limits::MEMORIES)
        .max_tables_per_component(limits::TABLES)
        .max_tables_per_module(limits::TABLES)
        .table_elements(limits::TABLE_ELEMENTS)
        .linear_memory_keep_resident(KEEP_RESIDENT)
        .table_keep_resident(KEEP_RESIDENT)
        .pagemap_scan(Enabled::Auto);
    pool
}
