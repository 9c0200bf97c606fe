//! One guest on a source of its own, beside a healthy source and an agent.

use serde_json::Value;

use crate::support::*;

/// What a guest may add to the hub's peak memory: its own default 128 MiB, and half as much again.
const MEMORY_BOUND: usize = 192 << 20;

pub struct Bench {
    pub agent: Agent,
    pub home: Home,
    /// Posts to the source that the guest filters.
    pub risky: Caller,
    name: String,
}

impl Bench {
    /// Runs the test guest `name`, with `settings` in its table.
    pub fn new(name: &str, settings: &str) -> Self {
        Self::of(name, &guest(name), settings)
    }

    pub fn of(name: &str, file: &[u8], settings: &str) -> Self {
        Self::start(name, settings, |home| home.write(&format!("guests/{name}.wasm"), file))
    }

    /// `prepare` puts the guest's file into the home.
    pub fn start(name: &str, settings: &str, prepare: impl FnOnce(&Home)) -> Self {
        let home = Home::with(&config(name, settings));
        prepare(&home);
        Self { agent: agent(&home), risky: home.anonymous().at("/risky"), home, name: name.into() }
    }

    /// Replaces the guest's table, and waits until that applies.
    pub fn grant(&self, settings: &str) {
        self.home.reconfigure(&config(&self.name, settings));
    }

    /// Ends the hub without warning, and starts another.
    pub fn restart(&mut self) {
        self.agent.process.kill();
        self.agent = self.home.session().unconfirmed();
    }

    /// What the agent gets for a message that the guest must pass.
    #[track_caller]
    pub fn passes(&mut self, text: &str) -> String {
        let response = self.risky.post(text);
        let id = response.header("Sluice-Event");
        if response.header("Sluice-Outcome") == "held" {
            panic!("held: {}", self.home.message_when(id, "held"));
        }
        std::iter::repeat_with(|| self.agent.event()).find(|event| event.id() == id).unwrap().content
    }

    /// Shows that a message is held whole, that the log gives `why`, and that the host is unharmed.
    /// Returns the log's record of it.
    #[track_caller]
    pub fn holds(&mut self, text: &str, why: &[&str]) -> Value {
        let id = self.unharmed(|bench| bench.risky.post(text)).id_if("held");
        let message = self.home.message_when(&id, "held");
        assert_eq!(message["original"], text);
        assert_mentions(format!("{} {}", message["reason"], message["steps"][0]["log"]), why);
        message
    }

    /// Shows that the status gives `why` the guest cannot load, and that its messages are held.
    #[track_caller]
    pub fn cannot_load(&mut self, why: &[&str]) {
        assert_mentions(self.home.guest_problem(&self.name), why);
        self.holds("hello", why);
        assert!(self.peak_memory() < MEMORY_BOUND, "the hub took {} MiB", self.peak_memory() >> 20);
    }

    /// The guest's log for a message that it must pass.
    #[track_caller]
    pub fn log_of(&mut self, text: &str) -> String {
        let id = self.unharmed(|bench| {
            bench.risky.send(text);
            bench.agent.event().id().to_owned()
        });
        self.home.message_when(&id, "delivered")["steps"][0]["log"].as_str().unwrap_or_default().into()
    }

    /// Shows that over `work` the hub's memory stays bounded, and that the healthy source still flows.
    #[track_caller]
    fn unharmed<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.peak_memory();
        let outcome = work(self);
        let growth = self.peak_memory().saturating_sub(before);
        assert!(growth < MEMORY_BOUND, "the hub grew by {} MiB", growth >> 20);
        self.home.assert_quiet(&mut self.agent);
        outcome
    }

    /// The most that the hub has had resident. Only Linux tells, so only there is the bound checked.
    fn peak_memory(&self) -> usize {
        if !cfg!(target_os = "linux") {
            return 0;
        }
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.agent.process.id())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).expect("the hub runs");
        peak.trim_end_matches("kB").trim().parse::<usize>().unwrap() << 10
    }
}

/// The line that grants loopback addresses.
pub fn private_hosts(urls: &[&str]) -> String {
    let grants: Vec<String> = urls.iter().map(|url| format!("{{ url = '{url}', private = true }}")).collect();
    format!("hosts = [{}]\n", grants.join(", "))
}

fn config(name: &str, settings: &str) -> String {
    let source = format!("[sources.risky]\npath = '/risky'\nauth = 'none'\nfilters = ['{name}']");
    format!("{UNLIMITED}{source}\n[guests.{name}]\n{settings}")
}

/// If the home has a `trusted.pem`, its hub trusts that certificate.
fn agent(home: &Home) -> Agent {
    let trusted = home.path("trusted.pem");
    if trusted.exists() { home.session().env("SSL_CERT_FILE", trusted).confirmed() } else { home.agent() }
}
