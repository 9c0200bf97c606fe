//! A Telegram bot, by long polling. The host puts the token into each request's path.

mod api;
mod bot;
mod content;
mod entities;
mod hear;
mod place;
mod poll;
mod settings;
#[cfg(test)]
mod tests;
mod types;
mod updates;

sluice_guest::listener!(poll::listen);
sluice_guest::messenger!(bot::Bot);
sluice_guest::manifest!(settings::manifest);
sluice_guest::setup!(settings::Settings::read);
