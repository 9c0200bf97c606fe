//! Whether a report of one alert is news.
//!
//! A guest has no timer, so it cannot hold a report back to see what follows. What it can do safely is
//! leave the agent believing that an alert fires. So a flap loses its "resolved", and never its "firing".

use serde::{Deserialize, Serialize};

use crate::{Alert, Settings, fingerprint};

/// In the order in which a message lists them.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum News {
    Firing,
    /// It fires again, soon after it was resolved.
    Flapping,
    StillFiring,
    Resolved,
}

/// Why a report is not news.
pub type Reason = &'static str;

const FLAP: Reason = "it is flapping, and the agent knows that it fired";

/// Times are in Unix seconds.
#[derive(Default, Deserialize, Serialize)]
pub struct History {
    firing: bool,
    flapping: bool,
    changed: u64,
    episode: Option<u64>,
    latest: Option<String>,
    /// Set while the last that the agent was told is that it fires.
    told: Option<Told>,
    /// The key of the message with the last news of it.
    pub message: Option<u64>,
}

#[derive(Deserialize, Serialize)]
struct Told {
    at: u64,
    weight: Weight,
}

/// How urgent a report is, and whether it is detailed.
type Weight = (usize, bool);

/// Characters of a report's time that are kept. The store's size depends on it.
const TIME_CHARS: usize = 32;

impl History {
    pub fn observe(&mut self, alert: &Alert, settings: &Settings, now: u64) -> Result<News, Reason> {
        if let Some(at) = alert.at.map(|at| at.chars().take(TIME_CHARS).collect()) {
            if self.latest.as_ref().is_some_and(|latest| at < *latest) {
                return Err("a later report of it has already arrived");
            }
            self.latest = Some(at);
        }

        let episode = alert.episode.filter(|_| alert.firing).map(fingerprint).or(self.episode);
        let has_changed = alert.firing != self.firing || episode != self.episode;
        let was_steady = now.saturating_sub(self.changed) >= u64::from(settings.flap_minutes) * 60;
        let has_settled = was_steady && self.flapping;
        self.flapping = !was_steady && (self.flapping || alert.firing && !self.firing);
        (self.firing, self.episode) = (alert.firing, episode);
        if has_changed {
            self.changed = now;
        }

        if !alert.firing {
            return match self.told {
                None => Err("it is resolved, and the agent does not think that it fires"),
                Some(_) if self.flapping => Err(FLAP),
                Some(_) => {
                    self.told = None;
                    Ok(News::Resolved)
                }
            };
        }
        let weight = (settings.urgency(alert), alert.is_detailed);
        let news = match &self.told {
            None if self.flapping => News::Flapping,
            None => News::Firing,
            Some(told) if weight > told.weight || has_changed && was_steady => News::Firing,
            Some(told) if has_settled || settings.reminds_after(now.saturating_sub(told.at)) => News::StillFiring,
            Some(_) if has_changed => return Err(FLAP),
            Some(_) => return Err("it is a repeat: the agent knows that it fires"),
        };
        self.told = Some(Told { at: now, weight });
        Ok(news)
    }

    /// Greater for a history that is more worth keeping.
    pub fn worth(&self) -> (Option<u64>, u64) {
        (self.told.as_ref().map(|told| told.at), self.changed)
    }
}
