//! Takes handles from the host, and returns none.

use sluice_guest::{Decision, Message, Result};

fn clutch(_: Message) -> Result<Decision> {
    loop {
        std::mem::forget(wasip2::clocks::monotonic_clock::subscribe_duration(0));
    }
}

sluice_guest::filter!(clutch);
