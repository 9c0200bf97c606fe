//! Runs guests. No other module knows wasmtime.

mod bindings;
mod bundled;
pub mod compile;
mod deadline;
mod egress;
mod engine;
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
pub use self::values::Draft;
use self::values::Values;
use crate::home::Home;

#[derive(Clone)]
pub struct Sandbox {
    /// Private to the user: the code in it runs unchecked.
    cache: PathBuf,
    values: Arc<Values>,
}

impl Sandbox {
    pub fn new(home: &Home) -> Self {
        Self { cache: home.cache(), values: Arc::new(Values::new(home.database())) }
    }
}
