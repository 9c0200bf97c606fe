//! The adapter, the gate and the filters that a message or a reply passes.

mod adapt;
mod filters;
mod inbound;
mod outbound;

use std::fmt::Write;

pub use self::adapt::{adapt_request, vet_batch};
pub use self::filters::{filter_message, run as gate_and_filter};
pub use self::inbound::{Processed, inbound, messages};
pub use self::outbound::{filter_reply, outbound, replier};
use crate::message::{Arrival, Decided, Step};
use crate::sandbox::Call;
use crate::text;

const REASON_BYTES: usize = 1024;
/// Bytes in a sender's name, a topic, a key or a conversation's name.
const LABEL_BYTES: usize = 512;

/// Checks a name that is routed on, stored or shown.
pub fn check_label(what: &str, label: &str) -> Result<(), String> {
    if label.is_empty() || label.len() > LABEL_BYTES || label.contains(char::is_control) {
        return Err(format!("{what} must be 1 to {LABEL_BYTES} bytes of text, without control characters"));
    }
    Ok(())
}

/// No label can hold a line break, so two senders' names never meet.
pub fn private_to(sender: &str, name: &str) -> String {
    format!("{sender}\n{name}")
}

/// The log's record of a call.
fn step<T>(guest: &str, call: &Call<T>, decision: Decided, reason: &str) -> Step {
    Step {
        guest: guest.into(),
        decision,
        reason: text::cut(reason, REASON_BYTES).into(),
        micros: call.took.as_micros() as u64,
        memory: call.memory,
        log: call.log.clone(),
        output: None,
    }
}

fn log_refusals(log: &mut String, refusals: Vec<String>) {
    for refusal in refusals {
        if !log.contains(&refusal) && log.len() < 32 * REASON_BYTES {
            let _ = writeln!(log, "[sluice] {refusal}");
        }
    }
}
