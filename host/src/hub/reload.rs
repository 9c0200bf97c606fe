//! Keeps the setup in step with sluice.toml, secrets.env and guests/.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::sync::Arc;

use anyhow::Result;
use tokio::task::{self, AbortHandle, JoinSet};

use super::folder::{self, Origin, Wanted};
use super::last_good::LastGood;
use super::setup::{Setup, Slot};
use super::{Alarm, Hub};
use crate::changes::Changes;
use crate::config::{Config, GuestConfig, Secrets};
use crate::home::{self, Home};
use crate::sandbox::{BoundSecrets, Guest, Sandbox};

struct Reloader {
    hub: Arc<Hub>,
    changes: Changes,
    sandbox: Sandbox,
    config: Option<Config>,
    secrets: Secrets,
    problems: Vec<String>,
    slots: BTreeMap<String, Slot>,
    loads: JoinSet<Loaded>,
    loading: HashMap<String, AbortHandle>,
}

struct Loaded {
    /// The wanted version, or else the last good one.
    guest: Option<Guest>,
    problem: Option<String>,
}

/// Publishes the first setup, and follows the files from then on.
pub fn start(hub: &Arc<Hub>) -> Result<()> {
    let mut reloader = Reloader {
        hub: hub.clone(),
        changes: Changes::new(|path| path.file_name().is_none_or(|name| name != "state"))?,
        sandbox: Sandbox::new(&hub.home),
        config: None,
        secrets: Secrets::default(),
        problems: Vec::new(),
        slots: BTreeMap::new(),
        loads: JoinSet::new(),
        loading: HashMap::new(),
    };
    reloader.read_files(false);
    reloader.publish(reloader.setup());
    tokio::spawn(reloader.run());
    Ok(())
}

impl Reloader {
    async fn run(mut self) {
        loop {
            tokio::select! {
                () = self.changes.next() => self.read_files(false),
                () = self.hub.reload_failed.notified() => self.read_files(true),
                Some(joined) = self.loads.join_next_with_id() => match joined {
                    Ok((task, loaded)) => self.finish_load(task, loaded),
                    Err(error) => self.finish_load(error.id(), Loaded { guest: None, problem: Some(error.to_string()) }),
                },
            }
            let setup = self.setup();
            self.hub.prepare_release(&setup).await;
            self.publish(setup);
            self.hub.release_soon();
        }
    }

    fn read_files(&mut self, retry_failed: bool) {
        let home = self.hub.home.clone();
        self.problems = self.watch(&home);
        let loaded = Config::load(&home);
        match (loaded.config, loaded.problem) {
            (Some(config), None) => {
                self.problems.extend(config.remember(&home).err().map(|error| format!("{error:#}")));
                self.config = Some(config);
            }
            (last_good, problem) => {
                self.config = self.config.take().or(last_good);
                let meanwhile = if self.config.is_some() { " (the last good settings still apply)" } else { "" };
                self.problems.extend(problem.map(|problem| problem + meanwhile));
            }
        }
        self.secrets = Secrets::load(&home);
        self.problems.extend(self.secrets.problems.iter().cloned());

        match self.config.as_ref().map_or(Ok(BTreeMap::new()), |config| folder::wanted(config, &home.guests())) {
            Ok(wanted) => self.load_changed(wanted, retry_failed),
            Err(error) => {
                self.problems.push(format!("{error:#}"));
                // Without the folder there is no knowing which filters a message must pass.
                self.config = self.config.take().filter(|_| !self.hub.current().sources.is_empty());
            }
        }
        self.hub.set_alarm(Alarm::NoConfig, self.config.is_none().then(|| self.problems.join("; ")));
    }

    /// Also watches where links lead, as they do in a folder of dotfiles or a guest's build folder.
    fn watch(&mut self, home: &Home) -> Vec<String> {
        let _ = home::private_dir(&home.guests());
        let guests = fs::read_dir(home.guests()).into_iter().flatten().flatten().map(|entry| entry.path());
        let links = [home.config(), home.secrets()].into_iter().chain(guests).filter(|path| path.is_symlink());
        let targets = links.filter_map(|link| Some(link.canonicalize().ok()?.parent()?.to_owned()));
        let dirs = [home.root().to_owned(), home.guests()].into_iter().chain(targets);
        dirs.filter_map(|dir| self.changes.watch(&dir).err()).map(|error| format!("{error:#}")).collect()
    }

    fn load_changed(&mut self, wanted: BTreeMap<String, Wanted>, retry_failed: bool) {
        let mut old = std::mem::take(&mut self.slots);
        for (name, wanted) in wanted {
            let secrets = BoundSecrets::find(&wanted.settings, &self.secrets).map_err(|missing| missing.to_string());
            let slot = match old.remove(&name) {
                Some(slot)
                    if (&slot.wanted, &slot.secrets) == (&wanted, &secrets)
                        && !(retry_failed && slot.problem.is_some()) =>
                {
                    slot
                }
                old => {
                    let mut slot = Slot {
                        wanted,
                        secrets,
                        running: old.and_then(|slot| slot.running),
                        loading: true,
                        problem: None,
                    };
                    if matches!(slot.wanted.origin, Origin::Missing(_)) {
                        LastGood::of(&self.hub.home, &name).remove();
                        slot.running = None;
                    }
                    let load = load(self.sandbox.clone(), self.hub.home.clone(), name.clone(), slot.clone());
                    self.loading.insert(name.clone(), self.loads.spawn(load)).inspect(|outdated| outdated.abort());
                    slot
                }
            };
            self.slots.insert(name, slot);
        }
        for name in old.keys() {
            LastGood::of(&self.hub.home, name).remove();
            self.loading.remove(name).inspect(|load| load.abort());
        }
    }

    fn finish_load(&mut self, task: task::Id, loaded: Loaded) {
        let name = self.loading.extract_if(|_, load| load.id() == task).next();
        if let Some(slot) = name.and_then(|(name, _)| self.slots.get_mut(&name)) {
            slot.running = loaded.guest.map(Arc::new);
            (slot.loading, slot.problem) = (false, loaded.problem);
        }
    }

    fn setup(&self) -> Setup {
        Setup::new(self.config.clone(), &self.secrets, self.problems.clone(), self.slots.clone(), &self.hub.current())
    }

    fn publish(&self, setup: Setup) {
        let known = self.hub.current().all_problems();
        for problem in setup.all_problems().iter().filter(|problem| !known.contains(problem)) {
            self.hub.report(problem);
        }
        if let Some(&Config { delivery, retention, .. }) = setup.config.as_ref() {
            self.hub.ledger.tell(move |books| {
                books.router.set_limits(delivery);
                books.set_retention(retention);
            });
        }
        let setup = Arc::new(setup);
        self.hub.turn_away(setup.clone());
        self.hub.setup.send_replace(setup);
    }
}

async fn load(sandbox: Sandbox, home: Home, name: String, Slot { wanted, secrets, .. }: Slot) -> Loaded {
    let copy = LastGood::of(&home, &name);
    let attempt = async |origin: Origin, settings: &GuestConfig| {
        let secrets = secrets.clone().map_err(anyhow::Error::msg)?;
        let wasm = task::spawn_blocking(move || origin.read()).await??;
        anyhow::Ok((sandbox.load(&name, &wasm, settings, secrets).await?, wasm))
    };
    match attempt(wanted.origin.clone(), &wanted.settings).await {
        Ok((guest, wasm)) => {
            if let Ok(Err(error)) = task::spawn_blocking(move || copy.keep(&wasm, &wanted)).await {
                crate::text::warn(&format!("{error:#}"));
            }
            Loaded { guest: Some(guest), problem: None }
        }
        Err(error) => {
            let mut guest = None;
            if let Some((origin, settings)) = copy.find(&wanted) {
                guest = attempt(origin, &settings).await.ok().map(|(guest, _)| guest);
            }
            Loaded { guest, problem: Some(format!("{error:#}")) }
        }
    }
}
