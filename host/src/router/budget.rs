//! How much one session may be sent, over sliding windows.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::clock::{HOUR, MINUTE, Millis};
use crate::config::Delivery;
use crate::message::Class;

/// One part in this many is kept for urgent events.
const RESERVE: u64 = 5;
/// Spending is recorded this finely, so that a window stays small however high its limit.
const SLICES: u64 = 60;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Budget {
    events: Window<MINUTE>,
    bytes: Window<HOUR>,
}

impl Budget {
    /// Spends one event, if there is room for it.
    pub fn spend(&mut self, limits: &Delivery, class: Class, bytes: u64, now: Millis) -> bool {
        let share = |limit: u64| if class == Class::Urgent { limit } else { limit - limit / RESERVE };
        let (event_limit, byte_limit) = (share(limits.events_per_minute), share(limits.bytes_per_hour));
        if class == Class::Exempt {
            return true;
        }
        let fits = self.events.fits(1, event_limit, now) && self.bytes.fits(bytes, byte_limit, now);
        if fits && event_limit > 0 {
            self.events.add(1, now);
        }
        if fits && byte_limit > 0 {
            self.bytes.add(bytes, now);
        }
        fits
    }
}

/// Amounts, each dated by the last spending in its slice: never forgotten too early.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
struct Window<const SPAN: Millis>(VecDeque<(Millis, u64)>);

impl<const SPAN: Millis> Window<SPAN> {
    fn fits(&mut self, amount: u64, limit: u64, now: Millis) -> bool {
        self.0.retain(|&(at, _)| at + SPAN > now);
        limit == 0 || self.0.iter().map(|(_, spent)| spent).sum::<u64>() + amount <= limit
    }

    fn add(&mut self, amount: u64, now: Millis) {
        let slice = |at: Millis| at / (SPAN / SLICES);
        match self.0.back_mut() {
            Some((at, spent)) if slice(*at) == slice(now) => (*at, *spent) = (now, *spent + amount),
            _ => self.0.push_back((now, amount)),
        }
    }
}
