//! The `config` of an alert adapter.

use std::collections::BTreeMap;

use serde::Deserialize;
use sluice_guest::Result;

use crate::Alert;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    urgent: Matcher,
    ignore: Matcher,
    /// Labels that are copied to the message's meta.
    pub(crate) meta: Vec<String>,
    /// If false, a resolved alert only withdraws its waiting message.
    pub(crate) resolved: bool,
    /// An alert that fires again within this time is flapping.
    pub(crate) flap_minutes: u32,
    /// A repeat is news again after this time; 0 for never.
    remind_hours: u32,
    /// Kinds of event that pass although they are not alerts.
    pub(crate) also: Vec<String>,
}

/// Labels, each with the values that match in any case.
#[derive(Deserialize)]
struct Matcher(BTreeMap<String, Vec<String>>);

impl Default for Settings {
    fn default() -> Self {
        Self {
            urgent: Matcher::new(&[
                ("severity", "critical fatal emergency page"),
                ("level", "fatal"),
                ("urgency", "high"),
                ("priority", "P1"),
            ]),
            // The usual Prometheus rules make these fire for ever, by design.
            ignore: Matcher::new(&[("alertname", "Watchdog InfoInhibitor")]),
            meta: list("alertname severity level urgency priority service project environment team cluster namespace"),
            resolved: true,
            flap_minutes: 30,
            remind_hours: 24,
            also: Vec::new(),
        }
    }
}

impl Settings {
    pub fn read() -> Result<Self> {
        sluice_guest::config()
    }

    /// How many of its labels make it urgent.
    pub(crate) fn urgency(&self, alert: &Alert) -> usize {
        if alert.firing { self.urgent.matches(alert) } else { 0 }
    }

    pub(crate) fn ignores(&self, alert: &Alert) -> bool {
        self.ignore.matches(alert) > 0
    }

    pub(crate) fn reminds_after(&self, seconds: u64) -> bool {
        self.remind_hours > 0 && seconds >= u64::from(self.remind_hours) * 3600
    }
}

impl Matcher {
    fn new(labels: &[(&str, &str)]) -> Self {
        Self(labels.iter().map(|(name, values)| (name.to_string(), list(values))).collect())
    }

    fn matches(&self, alert: &Alert) -> usize {
        let has = |name: &str, value: &str| alert.labels.get(name).is_some_and(|own| own.eq_ignore_ascii_case(value));
        self.0.iter().filter(|(name, values)| values.iter().any(|value| has(name, value))).count()
    }
}

fn list(words: &str) -> Vec<String> {
    words.split(' ').map(String::from).collect()
}
