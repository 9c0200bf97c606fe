//! The settings and guests in force at one moment.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::folder::Wanted;
use crate::config::{Config, Secrets, SourceConfig};
use crate::gate::Gate;
use crate::guest_tool::GuestTool;
use crate::ingress::{Credentials, Intake};
use crate::message::Hold;
use crate::sandbox::{BoundSecrets, Guest, Role};
use crate::tools;
use crate::wire::ToolInfo;

#[derive(Default)]
pub struct Setup {
    /// `None` if no version of sluice.toml has ever loaded.
    pub config: Option<Config>,
    /// What is wrong with the files. Sources and guests have their own.
    pub problems: Vec<String>,
    pub sources: BTreeMap<String, Source>,
    pub guests: BTreeMap<String, Slot>,
}

pub struct Source {
    pub name: String,
    pub config: SourceConfig,
    pub gate: Gate,
    pub credentials: Credentials,
    /// The filters for its messages and replies, in order.
    pub chain: Vec<Stage>,
    /// Memory for requests in progress. Each source has its own, so a stuck one starves no other.
    pub intake: Intake,
}

pub struct Stage {
    pub guest: String,
    /// Named in sluice.toml, and so trusted with topic and urgency.
    pub listed: bool,
}

#[derive(Clone)]
pub struct Slot {
    pub wanted: Wanted,
    /// A new value loads the guest again, too.
    pub secrets: Result<BoundSecrets, String>,
    /// May be an older version, while the wanted one loads or if it cannot.
    pub running: Option<Arc<Guest>>,
    pub loading: bool,
    pub problem: Option<String>,
}

impl Setup {
    pub fn new(
        config: Option<Config>,
        secrets: &Secrets,
        problems: Vec<String>,
        guests: BTreeMap<String, Slot>,
        old: &Self,
    ) -> Self {
        let mut dropped_in: Vec<_> = guests.iter().filter(|(_, slot)| slot.wanted.dropped_in).collect();
        dropped_in.sort_by_key(|(_, slot)| slot.wanted.origin.path());
        let mut sources = BTreeMap::new();
        for (name, source) in config.iter().flat_map(|config| &config.sources) {
            let listed = source.filters.iter().chain(config.iter().flat_map(|config| &config.filters));
            let stages = listed.map(|guest| (guest, true)).chain(dropped_in.iter().map(|&(guest, _)| (guest, false)));
            let source = Source {
                name: name.clone(),
                config: source.clone(),
                gate: Gate::new(source),
                credentials: Credentials::new(source, secrets),
                chain: stages.map(|(guest, listed)| Stage { guest: guest.clone(), listed }).collect(),
                intake: old.sources.get(name).map(|old| old.intake.clone()).unwrap_or_default(),
            };
            sources.insert(name.clone(), source);
        }
        Self { config, problems, sources, guests }
    }

    /// The source with the longest path that `path` is in.
    pub fn source_at(&self, path: &str) -> Option<&Source> {
        let holding = self.sources.values().filter_map(|source| {
            let rest = path.strip_prefix(source.config.prefix()?)?;
            (rest.is_empty() || rest.starts_with('/')).then_some((rest.len(), source))
        });
        holding.min_by_key(|&(rest, _)| rest).map(|(_, source)| source)
    }

    /// The guest, or why messages that need it are held.
    pub fn guest(&self, name: &str) -> Result<&Arc<Guest>, Hold> {
        let slot = self.guests.get(name);
        slot.and_then(|slot| slot.running.as_ref()).ok_or_else(|| {
            let problem = slot.filter(|slot| !slot.loading).and_then(|slot| slot.problem.as_ref());
            let reason = problem.map_or("it is still compiling".into(), |problem| format!("it cannot load: {problem}"));
            Hold::new(name, "", &reason)
        })
    }

    /// Whether a message or reply of this source would meet a guest that is on its way.
    pub fn awaits_guests(&self, source: &str) -> bool {
        let Some(source) = self.sources.get(source) else { return false };
        let mut needed = source.chain.iter().map(|stage| &stage.guest).chain(source.config.guests());
        needed.any(|name| self.guests.get(name).is_some_and(Slot::is_awaited))
    }

    pub fn is_loading(&self) -> bool {
        self.guests.values().any(|slot| slot.loading)
    }

    pub fn tools_are_loading(&self) -> bool {
        let mut awaited = self.guests.iter().filter(|(_, slot)| slot.is_awaited());
        awaited.any(|(name, slot)| slot.wanted.settings.tools || self.bots().any(|bot| bot == name))
    }

    /// Every tool that guests offer, with the guest's name.
    pub fn offered_tools(&self) -> impl Iterator<Item = (&str, &Arc<Guest>, &GuestTool)> {
        let granted = self.guests.iter().filter(|(_, slot)| slot.wanted.settings.tools);
        let running = granted.filter_map(|(name, slot)| Some((name.as_str(), slot.running.as_ref()?)));
        running.flat_map(|(name, guest)| guest.tools.iter().map(move |tool| (name, guest, tool)))
    }

    /// A name that two guests claim belongs to neither.
    pub fn tool(&self, name: &str) -> Option<(&str, &Arc<Guest>, &GuestTool)> {
        let mut claims = self.offered_tools().filter(|(.., tool)| tool.info.name == name);
        claims.next().filter(|_| claims.next().is_none())
    }

    pub fn listed_tools(&self) -> Vec<ToolInfo> {
        let usable = self.offered_tools().filter(|(.., tool)| self.tool(&tool.info.name).is_some());
        let can = |role| self.bots().filter_map(|name| self.guest(name).ok()).any(|bot| bot.has(role));
        let has_console = self.sources.values().any(|source| source.config.is_console());
        let for_chat = tools::for_chat(has_console || can(Role::Messenger), can(Role::History));
        for_chat.into_iter().chain(usable.map(|(.., tool)| tool.info.clone())).collect()
    }

    /// The adapters of the sources that may be chats.
    fn bots(&self) -> impl Iterator<Item = &String> {
        let listening = self.sources.values().map(|source| &source.config).filter(|source| source.path.is_none());
        listening.filter_map(|source| source.adapter.as_ref())
    }

    /// Everything that the operator should fix.
    pub fn all_problems(&self) -> Vec<String> {
        let of_sources = self
            .sources
            .values()
            .filter_map(|source| Some(format!("source {}: {}", source.name, source.credentials.problem.as_ref()?)));
        let of_guests = self.guests.iter().filter_map(|(name, slot)| {
            let meanwhile = if slot.running.is_some() { "its last good version runs" } else { "its messages are held" };
            Some(format!("guest {name} cannot load, so {meanwhile}: {}", slot.problem.as_ref()?))
        });
        self.problems.iter().cloned().chain(of_sources).chain(of_guests).collect()
    }
}

impl Slot {
    fn is_awaited(&self) -> bool {
        self.loading && self.running.is_none()
    }
}
