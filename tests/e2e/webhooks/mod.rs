//! Signed requests, the webhook and listener roles, and the alert adapters.

mod adapters;
mod alerts;
mod listeners;
mod payloads;
mod presets;
mod signing;
mod vendors;

use crate::support::Home;

/// Of a form that every preset takes.
const SECRET: &str = "c2x1aWNlLXRlc3Qtc2lnbmluZy1rZXk=";
const NEXT_SECRET: &str = "dGhlLW5leHQtc2lnbmluZy1rZXktMDE=";

/// A home with the secrets `SECRET` and `NEXT_SECRET`.
fn home(settings: &str) -> Home {
    let home = Home::with(settings);
    home.add_secret("SECRET", SECRET);
    home.add_secret("NEXT_SECRET", NEXT_SECRET);
    home
}

/// A source that is named after its preset, as is its path. More of its keys may follow.
fn source(preset: &str) -> String {
    format!("[sources.{preset}]\npath = '/{preset}'\nauth = '{preset}'\nsecret = 'SECRET'\n")
}
