//! Sources, guests, store and router, running once per home.

mod agent_tools;
pub mod chat;
mod connection;
mod conversation;
pub mod election;
pub mod folder;
mod intake;
mod last_good;
mod listeners;
mod metrics;
mod reload;
mod remote;
mod reply;
mod rerun;
mod setup;
mod status;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::{Mutex, Notify, watch};

pub use self::listeners::{GAVE_UP, STARTING};
pub use self::metrics::Metrics;
pub use self::setup::{Setup, Slot, Source, Stage};
use crate::console::Console;
use crate::home::Home;
use crate::ledger::{Books, Ledger};
use crate::store::Store;
use crate::{ingress, text};

/// Sessions are stopped for good about 400 ms after they are first asked.
const SHUTDOWN: Duration = Duration::from_millis(150);

pub struct Hub {
    pub home: Home,
    pub ledger: Ledger,
    pub metrics: Metrics,
    /// Replaced whole whenever a file changes or a guest finishes loading.
    pub setup: watch::Sender<Arc<Setup>>,
    /// What keeps messages from arriving at all. Every agent is told.
    alarms: watch::Sender<BTreeMap<Alarm, String>>,
    pub listening: watch::Sender<bool>,
    /// Sources whose held messages are running again, ahead of new ones.
    releasing: watch::Sender<BTreeSet<String>>,
    /// Held while anything runs again, so that nothing does so twice.
    rerunning: Mutex<()>,
    /// Asks for another try at guests that failed to load.
    reload_failed: Notify,
    listeners: parking_lot::Mutex<BTreeMap<String, listeners::ListenerState>>,
    /// Ends the pauses of listeners that have stopped.
    wake_listeners: Notify,
    last_report: parking_lot::Mutex<String>,
    /// Why sessions on other machines cannot reach this hub.
    nats_problem: parking_lot::Mutex<Option<String>>,
    typing: chat::Typing,
    pub files: chat::Files,
    pub console: Console,
}

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Alarm {
    NoConfig,
    Port,
}

impl Hub {
    /// The caller holds the home's lock.
    fn start(home: &Home) -> Result<Arc<Self>> {
        let hub = Arc::new(Self {
            home: home.clone(),
            ledger: Ledger::start(Store::open(&home.database())?)?,
            metrics: Metrics::default(),
            setup: watch::Sender::default(),
            alarms: watch::Sender::default(),
            listening: watch::Sender::default(),
            releasing: watch::Sender::default(),
            rerunning: Mutex::default(),
            reload_failed: Notify::new(),
            listeners: parking_lot::Mutex::default(),
            wake_listeners: Notify::new(),
            last_report: parking_lot::Mutex::default(),
            nats_problem: parking_lot::Mutex::default(),
            typing: chat::Typing::default(),
            files: chat::Files::new(home.files()),
            console: Console::default(),
        });
        reload::start(&hub)?;
        tokio::spawn(ingress::listen(hub.clone()));
        Ok(hub)
    }

    /// A command that runs the hub for a moment gives a `delay`, so that no platform is dialled for nothing.
    pub fn start_listeners(self: &Arc<Self>, delay: Duration) {
        let hub = self.clone();
        tokio::spawn(async move {
            tokio::time::sleep(delay).await;
            hub.files.prune_soon();
            tokio::spawn(hub.clone().serve_remote_links());
            hub.run_listeners().await;
        });
    }

    pub fn current(&self) -> Arc<Setup> {
        self.setup.borrow().clone()
    }

    /// Tells the operator, now and in `sluice log`, unless it was the last thing told.
    pub fn report(&self, problem: &str) {
        if std::mem::replace(&mut *self.last_report.lock(), problem.into()) == problem {
            return;
        }
        text::warn(problem);
        let problem = problem.to_owned();
        drop(self.ledger.write(move |books| books.store.put_notice(&problem, books.now)));
    }

    /// Raises an alarm, or clears it. Returns whether that is news.
    pub fn set_alarm(&self, alarm: Alarm, text: Option<String>) -> bool {
        self.alarms.send_if_modified(|alarms| {
            let old = match text.clone() {
                Some(text) => alarms.insert(alarm, text),
                None => alarms.remove(&alarm),
            };
            old != text
        })
    }

    /// Stores what was waiting to share a later write.
    pub async fn shut_down(&self) {
        let _ = tokio::time::timeout(SHUTDOWN, self.ledger.write(Books::save_sessions)).await;
    }
}
