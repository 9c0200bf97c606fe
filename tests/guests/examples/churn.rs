//! A listener that computes instead of waiting.

use sluice_guest::Result;
use sluice_guest::adapter::Stop;

fn churn() -> Result<Stop> {
    loop {
        std::hint::spin_loop();
    }
}

sluice_guest::listener!(churn);
