//! The hub's account of itself.

use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;

use super::listeners::ListenerState;
use super::setup::Slot;
use super::{Alarm, Hub, Setup, Source};
use crate::config::DEFAULT_LISTEN;
use crate::message::{State, name_of};
use crate::sandbox::Role;
use crate::store::Store;
use crate::wire::status::{GuestState, GuestStatus, HubStatus, QueueStatus, SourceStatus, Status, TopicCount};

impl Hub {
    pub async fn status(&self, settled: bool) -> Result<Status> {
        let setup = self.setup.subscribe().wait_for(|setup| !(settled && setup.is_loading())).await?.clone();
        if settled {
            self.port_settled().await;
        }
        let of_router = self.ledger.ask(|books| {
            let unmatched =
                books.router.unmatched_by_topic().into_iter().map(|(topic, count)| TopicCount { topic, count });
            let (waiting, offered) = (books.router.waiting(), books.router.offers());
            Ok((
                books.session_statuses(),
                QueueStatus { waiting, offered, unmatched: unmatched.collect(), ..QueueStatus::default() },
            ))
        });
        let (sessions, mut queue) = of_router.await?;

        // On a connection of its own, so that counting never holds up ingress.
        let database = self.home.database();
        let of_store = tokio::task::spawn_blocking(move || match Store::read_only(&database)? {
            Some(store) => anyhow::Ok((store.held_by_guest()?, store.count(State::Expired)?)),
            None => Ok(Default::default()),
        });
        let (held, expired) = of_store.await??;
        (queue.held, queue.expired) = (held.iter().map(|held| held.count).sum(), expired);

        let listeners = self.listeners.lock().clone();
        let stopped =
            listeners.iter().filter_map(|(source, state)| Some(format!("source {source}: {}", state.as_ref().err()?)));
        let port = self.alarms.borrow().get(&Alarm::Port).cloned();
        let nats = self.nats_problem.lock().clone();
        Ok(Status {
            hub: Some(HubStatus {
                pid: std::process::id(),
                version: crate::VERSION.into(),
                listening: *self.listening.borrow(),
            }),
            listen: setup.config.as_ref().map_or(DEFAULT_LISTEN, |config| config.listen),
            problems: port.into_iter().chain(setup.all_problems()).chain(stopped).chain(nats).collect(),
            sessions,
            sources: setup
                .sources
                .values()
                .map(|source| source_status(source, listeners.get(&source.name).cloned()))
                .collect(),
            guests: setup.guests.iter().map(|(name, slot)| guest_status(&setup, name, slot)).collect(),
            queue,
            held,
        })
    }

    /// Waits until the port is bound, or there is an alarm to say why it is not.
    async fn port_settled(&self) {
        let (mut listening, mut alarms) = (self.listening.subscribe(), self.alarms.subscribe());
        tokio::select! {
            _ = listening.wait_for(|&bound| bound) => {}
            _ = alarms.wait_for(|alarms| !alarms.is_empty()) => {}
        }
    }
}

fn source_status(source: &Source, listener: Option<ListenerState>) -> SourceStatus {
    SourceStatus {
        name: source.name.clone(),
        path: source.config.path.clone(),
        auth: source.config.auth.map(name_of),
        adapter: source.config.adapter.clone(),
        state: listener.clone().and_then(Result::ok),
        filters: source.chain.iter().map(|stage| stage.guest.clone()).collect(),
        problem: source.credentials.problem.clone().or(listener.and_then(Result::err)),
    }
}

fn guest_status(setup: &Setup, name: &str, slot: &Slot) -> GuestStatus {
    let guest = slot.running.as_deref();
    let roles = || guest.into_iter().flat_map(|guest| guest.roles());
    let contested =
        setup.offered_tools().filter(|(owner, _, tool)| *owner == name && setup.tool(&tool.info.name).is_none());
    let contested = contested.map(|(.., tool)| format!("tool {}: another guest has one of that name", tool.info.name));
    GuestStatus {
        name: name.into(),
        state: match slot {
            Slot { running: Some(_), .. } => GuestState::Ready,
            Slot { loading: true, .. } => GuestState::Compiling,
            _ => GuestState::Failed,
        },
        digest: guest.map(|guest| guest.digest.clone()),
        problem: slot.problem.clone(),
        roles: roles().map(name_of).collect(),
        ignored: roles().filter_map(|role| ungranted(setup, name, slot, role)).chain(contested).collect(),
        calls: guest.map_or(0, |guest| guest.calls.load(Relaxed)),
        failures: guest.map_or(0, |guest| guest.failures.load(Relaxed)),
    }
}

/// If nothing lets the guest use this role, the line that would.
fn ungranted(setup: &Setup, name: &str, slot: &Slot, role: Role) -> Option<String> {
    let mut sources = setup.sources.values();
    let quoted = toml::Value::from(name);
    let (granted, line) = match role {
        Role::Filter | Role::ReplyFilter => (
            slot.wanted.dropped_in || sources.any(|source| source.chain.iter().any(|stage| stage.guest == name)),
            format!("filters = [{quoted}] to a source"),
        ),
        Role::Replier => (
            sources.any(|source| {
                source.config.replier.as_ref().or(source.config.adapter.as_ref()).is_some_and(|replier| replier == name)
            }),
            format!("replier = {quoted} to a source"),
        ),
        Role::Webhook | Role::Listener | Role::Messenger | Role::History => (
            sources.any(|source| source.config.adapter.as_deref() == Some(name)),
            format!("adapter = {quoted} to a source"),
        ),
        Role::Tools => (slot.wanted.settings.tools, format!("tools = true to [guests.{name}]")),
        Role::Setup | Role::Manifest => return None,
    };
    (!granted).then(|| format!("{}: add {line}", name_of(role)))
}
