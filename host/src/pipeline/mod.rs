//! The gate and the guests that a message or a reply passes.

mod inbound;
mod outbound;

pub use self::inbound::{check_label, filter_message, inbound};
pub use self::outbound::{filter_reply, outbound, replier};
use crate::message::{Decided, Step};
use crate::sandbox::Call;
use crate::text;

const REASON_BYTES: usize = 1024;

/// The log's record of a call.
fn step<T>(guest: &str, call: &Call<T>, decision: Decided, reason: &str) -> Step {
    Step {
        guest: guest.into(),
        decision,
        reason: text::cut(reason, REASON_BYTES).into(),
        micros: call.took.as_micros() as u64,
        memory: call.memory,
        log: call.log.clone(),
    }
}
