//! Never returns.

use sluice_guest::{Decision, Message, Result};

fn spin(_: Message) -> Result<Decision> {
    loop {
        std::hint::spin_loop();
    }
}

sluice_guest::filter!(spin);
