//! Waiting on conditions.

use std::thread::sleep;
use std::time::{Duration, Instant};

/// How long anything may take before a test gives up. Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(30);

const POLL: Duration = Duration::from_millis(20);
const TIMED_ATTEMPTS: usize = 3;

/// Polls until `condition` holds.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    within(PATIENCE, what, || condition().then_some(()));
}

/// Polls until `probe` finds something.
#[track_caller]
pub fn within<T>(limit: Duration, what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + limit;
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(Instant::now() < deadline, "waited {limit:?} in vain until {what}");
        sleep(POLL);
    }
}

/// Checks a promised deadline. A busy machine may spoil one attempt; a slow host spoils them all.
#[track_caller]
pub fn promptly(limit: Duration, mut attempt: impl FnMut() -> Duration) {
    let misses: Vec<_> = (0..TIMED_ATTEMPTS).map(|_| attempt()).take_while(|took| *took > limit).collect();
    assert!(misses.len() < TIMED_ATTEMPTS, "allowed {limit:?}, took {misses:?}");
}
