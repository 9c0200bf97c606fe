//! When to beat, and when to take the connection for dead.

use std::time::{Duration, Instant};

pub struct Heartbeat {
    interval: Duration,
    due: Instant,
    answered: bool,
}

impl Heartbeat {
    /// The first beat falls anywhere in the interval, so that clients that reconnect together spread out.
    pub fn new(interval_ms: u64) -> Self {
        let first = Duration::from_millis(crate::random() % interval_ms.max(1));
        Self { interval: Duration::from_millis(interval_ms), due: Instant::now() + first, answered: true }
    }

    pub fn due_in_ms(&self) -> u32 {
        let left = self.due.saturating_duration_since(Instant::now());
        left.as_micros().div_ceil(1000).try_into().unwrap_or(u32::MAX)
    }

    /// Whether to beat now. If so, the beat counts as sent.
    pub fn take_turn(&mut self) -> bool {
        let now = Instant::now();
        let is_turn = self.answered && now >= self.due;
        if is_turn {
            (self.due, self.answered) = (now + self.interval, false);
        }
        is_turn
    }

    pub fn acknowledge(&mut self) {
        self.answered = true;
    }

    /// Ask only when no frame waits to be read: the answer may be behind others.
    pub fn is_missed(&self) -> bool {
        !self.answered && Instant::now() >= self.due
    }
}
