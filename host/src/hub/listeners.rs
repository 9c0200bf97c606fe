//! Keeps one listener running for each source that has no path.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};

use super::{Hub, Setup};
use crate::sandbox::{Guest, Role, Stop};
use crate::text;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
/// A listener that ran for this long was healthy, and its pauses start afresh.
const HEALTHY_RUN: Duration = Duration::from_secs(60);
/// A listener's state until it says more.
pub const STARTING: &str = "starting";
/// How the problem of a listener that will not try again begins.
pub const GAVE_UP: &str = "stopped";
const STATE_BYTES: usize = 300;

/// What a listener last said of itself, or why it is not running.
pub type ListenerState = Result<String, String>;

impl Hub {
    pub(super) async fn run_listeners(self: Arc<Self>) {
        let mut setups = self.setup.subscribe();
        let mut running = BTreeMap::<String, (Arc<Guest>, JoinHandle<_>)>::new();
        loop {
            let mut wanted = wanted(&setups.borrow_and_update());
            let is_outdated = |source: &String, (guest, _): &mut (Arc<Guest>, _)| {
                wanted.get(source).is_none_or(|wanted| !Arc::ptr_eq(wanted, guest))
            };
            for (source, (_, task)) in running.extract_if(.., is_outdated).collect::<Vec<_>>() {
                // Awaited, so that a platform never sees two of them at once.
                task.abort();
                let _ = task.await;
                self.listeners.lock().remove(&source);
            }
            wanted.retain(|source, _| !running.contains_key(source));
            for (source, guest) in wanted {
                let (hub, name) = (self.clone(), source.clone());
                let both = future::join(hub.clone().keep_listening(name.clone(), guest.clone()), hub.run_courier(name));
                running.insert(source, (guest, tokio::spawn(both)));
            }
            if setups.changed().await.is_err() {
                return;
            }
        }
    }

    async fn keep_listening(self: Arc<Self>, source: String, guest: Arc<Guest>) {
        if !guest.has(Role::Listener) {
            return self
                .set_listener_state(&source, Err("its adapter is not a listener: give it a `path` and `auth`".into()));
        }
        let mut pause = FIRST_PAUSE;
        self.set_listener_state(&source, Ok(STARTING.into()));
        loop {
            let began = Instant::now();
            let call = guest.listen(&mut self.listeners_scope(&source)).await;
            if began.elapsed() > HEALTHY_RUN {
                pause = FIRST_PAUSE;
            }
            let (problem, again) = match call.result {
                Ok((Stop::GiveUp(why),)) => (format!("{GAVE_UP}: {why}"), false),
                Ok((Stop::Retry(why),)) | Err(why) => (format!("retrying: {why}"), true),
            };
            if self.listeners.lock().get(&source) != Some(&Err(problem.clone())) {
                self.report(format!("source {source}: {problem}\n{}", call.log).trim_end());
            }
            self.set_listener_state(&source, Err(problem));
            tokio::select! {
                () = sleep(pause.mul_f64(0.75 + fastrand::f64() / 2.0)), if again => pause = LONGEST_PAUSE.min(pause * 2),
                () = self.wake_listeners.notified() => pause = FIRST_PAUSE,
            }
        }
    }

    pub(super) fn set_listener_state(&self, source: &str, state: ListenerState) {
        let short = |text: String| text::excerpt(&text, STATE_BYTES);
        self.listeners.lock().insert(source.into(), state.map(short).map_err(short));
    }
}

fn wanted(setup: &Setup) -> BTreeMap<String, Arc<Guest>> {
    let listening = setup.sources.values().filter(|source| source.config.path.is_none());
    listening
        .filter_map(|source| Some((source.name.clone(), setup.guest(source.config.adapter.as_ref()?).ok()?.clone())))
        .collect()
}
