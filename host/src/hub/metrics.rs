//! Counters since this hub started, in the Prometheus text format.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};

use compact_str::CompactString;
use parking_lot::Mutex;

use crate::message::{Outcome, name_of};
use crate::wire::status::{GuestState, Status};

#[derive(Default)]
pub struct Metrics {
    messages: Mutex<BTreeMap<(CompactString, Outcome), u64>>,
    refusals: Mutex<BTreeMap<u16, u64>>,
}

impl Metrics {
    pub fn message(&self, source: &str, outcome: Outcome) {
        *self.messages.lock().entry((source.into(), outcome)).or_default() += 1;
    }

    pub fn refusal(&self, status: u16) {
        *self.refusals.lock().entry(status).or_default() += 1;
    }

    /// Counts by status.
    pub fn refusals(&self) -> BTreeMap<u16, u64> {
        self.refusals.lock().clone()
    }

    pub fn render(&self, status: &Status) -> String {
        let mut page = Page::default();
        page.family("messages_total", "counter", "Messages stored, by source and outcome.");
        for ((source, outcome), count) in self.messages.lock().iter() {
            page.sample(&[("source", source), ("outcome", &name_of(outcome))], count);
        }
        page.family("refusals_total", "counter", "HTTP requests refused, by status.");
        for (code, count) in self.refusals() {
            page.sample(&[("status", &code.to_string())], count);
        }
        page.family("queue", "gauge", "Messages that are not finished, by state.");
        let queue = &status.queue;
        for (state, count) in
            [("waiting", queue.waiting), ("offered", queue.offered), ("held", queue.held), ("expired", queue.expired)]
        {
            page.sample(&[("state", state)], count);
        }
        page.family("sessions", "gauge", "Sessions that can receive.");
        for confirmed in [true, false] {
            let count = status.sessions.iter().filter(|session| session.confirmed == confirmed).count();
            page.sample(&[("confirmed", &confirmed.to_string())], count);
        }
        page.family("guest_ready", "gauge", "Whether a guest can run.");
        for guest in &status.guests {
            page.sample(&[("guest", &guest.name)], u8::from(guest.state == GuestState::Ready));
        }
        page.family("guest_calls_total", "counter", "Calls since the guest loaded.");
        status.guests.iter().for_each(|guest| page.sample(&[("guest", &guest.name)], guest.calls));
        page.family("guest_failures_total", "counter", "Calls that trapped or broke a limit.");
        status.guests.iter().for_each(|guest| page.sample(&[("guest", &guest.name)], guest.failures));
        page.text
    }
}

#[derive(Default)]
struct Page {
    text: String,
    family: &'static str,
}

impl Page {
    fn family(&mut self, name: &'static str, kind: &str, help: &str) {
        self.family = name;
        let _ = writeln!(self.text, "# HELP sluice_{name} {help}\n# TYPE sluice_{name} {kind}");
    }

    fn sample(&mut self, labels: &[(&str, &str)], value: impl Display) {
        let escape = |text: &str| text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
        let labels: Vec<_> = labels.iter().map(|(name, text)| format!("{name}=\"{}\"", escape(text))).collect();
        let _ = writeln!(self.text, "sluice_{}{{{}}} {value}", self.family, labels.join(","));
    }
}
