//! A Discord bot. It hears through the gateway, and speaks through the REST API.
#![expect(clippy::print_stderr, reason = "a guest's stderr is its log")]

mod channel;
mod content;
mod events;
mod gateway;
mod heartbeat;
mod history;
mod message;
mod messenger;
mod rest;
mod session;
mod settings;
#[cfg(test)]
mod tests;

use std::hash::{BuildHasher, RandomState};

sluice_guest::listener!(gateway::listen);
sluice_guest::messenger!(messenger::Discord);
sluice_guest::history!(history::fetch);
sluice_guest::setup!(settings::api);
sluice_guest::manifest!(settings::describe);

fn random() -> u64 {
    RandomState::new().hash_one(())
}
