//! Sluice: a channel host for coding agents. docs/architecture.md is the map.

mod authoring;
mod capped;
mod changes;
mod cli;
mod clock;
mod config;
mod console;
mod dialect;
mod event;
mod gate;
mod guest_tool;
mod home;
mod hub;
mod ingress;
mod instructions;
mod ledger;
mod link;
mod manifest;
mod message;
mod pipeline;
mod process;
mod relay;
mod router;
mod sandbox;
mod schema;
mod store;
mod text;
mod tools;
mod wire;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
/// Freed blocks of this size go back to the system at once. Otherwise an idle hub would keep them.
const LARGE_BLOCK_KIB: std::ffi::c_long = 1024;

fn main() {
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_immediate_size, LARGE_BLOCK_KIB);
    let code = cli::run().unwrap_or_else(|error| {
        text::warn(&format!("{error:#}"));
        1
    });
    // At once: a thread may be blocked on stdin or stdout for good.
    std::process::exit(code)
}

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
