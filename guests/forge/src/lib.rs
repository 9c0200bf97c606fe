//! What the GitHub and GitLab adapters share.
//!
//! An adapter reads a payload into [`News`]. The [`Settings`] decide whether that becomes a message,
//! and its [`Place`] which session gets it and where a reply goes.

pub mod ci;
mod manifest;
mod news;
mod place;
mod recent;
pub mod reply;
mod settings;
pub mod stand_in;
pub mod trust;

pub use news::{News, Reading};
pub use place::{Place, Thread};
pub use recent::Recent;
pub use settings::{Service, Settings};
