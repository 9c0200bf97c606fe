//! Write Sluice guests in Rust.
//!
//! A guest is a `cdylib` built for `wasm32-wasip2`. Each role is a plain function, handed to that
//! role's macro; one guest may use several. The functions run natively too, so `cargo test` works.
//!
//! ```
//! use sluice_guest::{Decision, Message, Result};
//!
//! fn quiet(message: Message) -> Result<Decision> {
//!     if message.content.contains("heartbeat") {
//!         return Ok(Decision::Drop("routine".into()));
//!     }
//!     Ok(Decision::Pass)
//! }
//!
//! sluice_guest::filter!(quiet);
//!
//! # fn main() {
//! assert_eq!(quiet(Message::new("disk full")).unwrap(), Decision::Pass);
//! # }
//! ```
//!
//! Whatever a guest prints goes to its log, which `sluice log ID` shows.
//!
//! With grants in sluice.toml, a guest can also use [`store`], [`http`] and [`websocket`].
//! A guest that speaks a platform uses [`adapter`], [`source`] and [`json`], and a chat bot [`chat`].

pub mod adapter;
#[doc(hidden)]
pub mod bindings;
pub mod chat;
mod config;
pub mod http;
pub mod json;
pub mod manifest;
#[cfg(feature = "markdown")]
pub mod markdown;
mod message;
pub mod multipart;
pub mod rate_limit;
mod roles;
pub mod source;
pub mod store;
pub mod text;
pub mod websocket;

pub use bindings::filter::exports::sluice::channel::filter::Decision;
pub use bindings::reply_filter::exports::sluice::channel::reply_filter::ReplyDecision;
pub use bindings::sluice::channel::types::{Message, Reply};
pub use bindings::tools::exports::sluice::channel::tools::Tool;
pub use config::config;
#[cfg(not(target_family = "wasm"))]
pub use config::set_config;

/// What a role returns. `?` takes any error, and `Err("why".into())` makes one.
pub type Result<T, E = Box<dyn std::error::Error + Send + Sync>> = std::result::Result<T, E>;
