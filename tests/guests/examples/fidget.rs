//! Asks without end whether a timer has run out, which uses up its task's share of the host's scheduler.

use sluice_guest::{Decision, Message, Result};

fn fidget(_: Message) -> Result<Decision> {
    let timers: Vec<_> = (0..200).map(|_| wasip2::clocks::monotonic_clock::subscribe_duration(1_000_000)).collect();
    let timers: Vec<_> = timers.iter().collect();
    loop {
        wasip2::io::poll::poll(&timers);
    }
}

sluice_guest::filter!(fidget);
