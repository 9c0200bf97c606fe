//! A Slack bot. It hears through Socket Mode, and speaks through the Web API.
#![expect(clippy::print_stderr, reason = "a guest's stderr is its log")]

mod api;
mod chat;
mod envelope;
mod history;
mod message;
mod messenger;
mod mrkdwn;
mod settings;
mod socket;
#[cfg(test)]
mod tests;
mod workspace;

use crate::settings::Settings;

sluice_guest::listener!(socket::listen);
sluice_guest::messenger!(messenger::Slack);
sluice_guest::history!(history::fetch);
sluice_guest::setup!(Settings::read);
sluice_guest::manifest!(settings::describe);
