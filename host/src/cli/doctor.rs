//! `sluice doctor`.

use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::client::{self, Client};
use super::poster::Poster;
use super::registration::{AgentFiles, Registration, SERVER, find_on_path};
use super::terminal::{print_json, table};
use super::{Format, round_trip};
use crate::config::{Config, FoundIn, NatsRole, Secrets};
use crate::dialect::Dialect;
use crate::home::Home;
use crate::link::remote;
use crate::message::name_of;
use crate::wire::nats;
use crate::wire::status::{SessionStatus, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The agent whose registration to check [default: whichever has one]
    #[arg(long, value_enum)]
    dialect: Option<Dialect>,
    #[command(flatten)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Ok,
    Warn,
    Fail,
}

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    level: Level,
    detail: String,
}

#[derive(Default)]
struct Report(Vec<Finding>);

/// Returns the exit code.
pub async fn run(home: &Home, args: &Args) -> Result<i32> {
    let mut report = Report::default();
    report.files(home);
    let agent = agent_files(args.dialect)?;
    if let Err(error) = report.registration(home, &agent) {
        report.add("registration", Level::Fail, format!("{error:#}"));
    }
    if let Err(error) = report.hub(home, &agent).await {
        report.add("hub", Level::Fail, format!("{error:#}"));
    }

    if args.format.json {
        print_json(&report.0)?;
    } else {
        table(report.0.iter().map(|found| [name_of(found.level), found.check.into(), found.detail.clone()]));
    }
    Ok(report.0.iter().any(|found| found.level == Level::Fail).into())
}

fn agent_files(dialect: Option<Dialect>) -> Result<AgentFiles> {
    let has_sluice = |dialect: &Dialect| {
        AgentFiles::of(*dialect).and_then(|agent| agent.registered()).is_ok_and(|found| found.is_some())
    };
    AgentFiles::of(
        dialect.or_else(|| [Dialect::Claude, Dialect::Fuxi].into_iter().find(has_sluice)).unwrap_or_default(),
    )
}

/// Whether `starter`, by running `command`, starts Sluice in this home.
fn launch(home: &Home, starter: &str, command: &str, its_home: Option<&str>) -> Result<(Level, String)> {
    let its_home = its_home.map_or_else(Home::usual, |path| Home::at(Path::new(path)))?;
    Ok(if find_on_path(command).is_none() && !Path::new(command).is_file() {
        (Level::Fail, format!("{starter} starts {command:?}, which does not exist or is not on PATH"))
    } else if its_home.root() != home.root() {
        (Level::Warn, format!("{starter} starts Sluice in {}, unless SLUICE_HOME is set", its_home.root().display()))
    } else {
        (Level::Ok, format!("in {starter}"))
    })
}

impl Report {
    fn add(&mut self, check: &'static str, level: Level, detail: impl Into<String>) {
        self.0.push(Finding { check, level, detail: detail.into() });
    }

    fn files(&mut self, home: &Home) {
        let loaded = Config::load(home);
        match loaded.problem {
            Some(problem) => self.add("config", Level::Fail, problem),
            None => self.add("config", Level::Ok, home.config().display().to_string()),
        }
        let secrets = Secrets::load(home);
        secrets.problems.iter().for_each(|problem| self.add("secrets", Level::Fail, problem));
        if home.secrets().metadata().is_ok_and(|file| file.permissions().mode() & 0o077 != 0) {
            self.add(
                "secrets",
                Level::Warn,
                format!("others may read it: run `chmod 600 {}`", home.secrets().display()),
            );
        }
        for name in loaded.config.iter().flat_map(Config::secret_names).collect::<BTreeSet<_>>() {
            let (level, detail) = match secrets.find(name) {
                Ok((_, FoundIn::File)) => (Level::Ok, format!("{name} is from secrets.env")),
                Ok((_, FoundIn::Environment)) => (
                    Level::Warn,
                    format!(
                        "{name} is only in this environment, which the next hub may not have: put it in secrets.env"
                    ),
                ),
                Err(missing) => (Level::Fail, missing.to_string()),
            };
            self.add("secrets", level, detail);
        }
    }

    fn registration(&mut self, home: &Home, agent: &AgentFiles) -> Result<()> {
        let (level, detail) = match agent.registered()? {
            None => (Level::Warn, format!("Sluice is not in {}: run `sluice init`", agent.servers.display())),
            Some(Registration::Plugin { id }) => launch(home, &format!("the plugin {id}"), SERVER, None)?,
            Some(Registration::Server { entry, file }) => {
                let file = file.display().to_string();
                if let Some(id) = agent.plugin()? {
                    let twice = format!("the plugin {id} also starts Sluice: remove \"{SERVER}\" from {file}");
                    self.add("registration", Level::Warn, twice);
                }
                launch(
                    home,
                    &file,
                    entry["command"].as_str().unwrap_or_default(),
                    entry["env"]["SLUICE_HOME"].as_str(),
                )?
            }
        };
        self.add("registration", level, detail);
        match agent.missing_permissions()?.join(", ").as_str() {
            "" => self.add("permissions", Level::Ok, "ack, inbox and reply raise no prompts"),
            missing => self.add("permissions", Level::Warn, format!("{missing} will raise prompts: run `sluice init`")),
        }
        Ok(())
    }

    async fn hub(&mut self, home: &Home, agent: &AgentFiles) -> Result<()> {
        let mut client = Client::connect(home).await?;
        let status = client.status(true).await?;
        match &status.hub {
            Some(hub) => self.add("hub", Level::Ok, format!("version {}, pid {}", hub.version, hub.pid)),
            None => self.add(
                "hub",
                Level::Warn,
                "none is running, so nothing is received: start a session, or `sluice serve`",
            ),
        }
        self.guests(&status);
        status.sessions.iter().for_each(|session| self.session(session, agent));

        if client::is_remote(home) {
            return self.confinement(home).await;
        }
        if let Err(error) = self.nats(home).await {
            self.add("nats", Level::Fail, format!("{error:#}"));
        }
        if client.is_listening(&status) {
            self.add("port", Level::Ok, status.listen.to_string());
            match Poster::choose(home, None, None) {
                Err(error) => self.add("round trip", Level::Warn, format!("not made: {error:#}")),
                Ok(poster) => match round_trip::run(&mut client, &poster).await {
                    Ok(detail) => self.add("round trip", Level::Ok, detail),
                    Err(error) => self.add("round trip", Level::Fail, format!("{error:#}")),
                },
            }
        } else {
            self.add("port", Level::Fail, status.problems.first().cloned().unwrap_or_default());
        }
        client.close().await;
        Ok(())
    }

    async fn nats(&mut self, home: &Home) -> Result<()> {
        if let Some(settings) = Config::load(home).config.as_ref().and_then(|config| config.nats_as(NatsRole::Hub)) {
            nats::Listener::connect(&nats::Access::load(home, settings)?).await?;
            self.add("nats", Level::Ok, format!("the server admits {}", settings.user));
        }
        Ok(())
    }

    async fn confinement(&mut self, home: &Home) -> Result<()> {
        if nats::is_confined(&remote::access(home)?).await? {
            self.add("nats", Level::Ok, "the server keeps this user from listening as the hub");
        } else {
            self.add(
                "nats",
                Level::Fail,
                "this user can read other sessions: give it the permissions in docs/fleet.md",
            );
        }
        Ok(())
    }

    fn guests(&mut self, status: &Status) {
        for source in &status.sources {
            source
                .problem
                .iter()
                .for_each(|problem| self.add("sources", Level::Fail, format!("{}: {problem}", source.name)));
        }
        for guest in &status.guests {
            match &guest.problem {
                Some(problem) => self.add("guests", Level::Fail, format!("{} cannot load: {problem}", guest.name)),
                None => self.add("guests", Level::Ok, format!("{} is ready", guest.name)),
            }
        }
        for held in &status.held {
            self.add("messages", Level::Warn, format!("{} held by {}: {}", held.count, held.guest, held.reason));
        }
    }

    fn session(&mut self, session: &SessionStatus, agent: &AgentFiles) {
        let (level, state) = match session {
            SessionStatus { stalled: true, .. } => (Level::Warn, "has stopped reading: resume or end its agent".into()),
            SessionStatus { confirmed: true, .. } => (Level::Ok, "is confirmed".into()),
            SessionStatus { offered, .. } => (
                if *offered == 0 { Level::Ok } else { Level::Warn },
                format!(
                    "is unconfirmed, with {offered} events offered. Its first ack or reply confirms it. If none comes, \
                     it was not started as a channel (use `{}`), your organisation blocks channels, \
                     or its `ack` waits for permission",
                    agent.launch_command()
                ),
            ),
        };
        self.add("sessions", level, format!("{} (pid {}) {state}", session.name, session.pid));
    }
}
