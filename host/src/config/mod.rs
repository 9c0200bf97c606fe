//! sluice.toml and secrets.env.

mod chat;
mod check;
pub mod edit;
mod guest;
mod nats;
mod network;
mod one_or_many;
pub mod scheme;
mod secrets;
mod source;

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub use self::chat::{Direct, Group, Person};
pub use self::guest::GuestConfig;
pub use self::nats::{Nats, NatsRole};
pub use self::network::{HostGrant, Origin, PLACEHOLDER, SecretGrant};
pub use self::scheme::Scheme;
pub use self::secrets::{FoundIn, Secret, Secrets};
pub use self::source::{Auth, SourceConfig};
use crate::home::{self, Home};

pub const DEFAULT_LISTEN: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 8788);

/// The settings of Sluice.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The address and port for HTTP.
    pub listen: SocketAddr,
    /// Added to Sluice's own instructions, in new sessions.
    pub instructions: String,
    /// Guests that run on every source, after its own.
    pub filters: Vec<String>,
    pub delivery: Delivery,
    pub retention: Retention,
    pub sources: BTreeMap<String, SourceConfig>,
    pub guests: BTreeMap<String, GuestConfig>,
    /// For a hub and sessions that are on different machines.
    pub nats: Option<Nats>,
    #[serde(skip)]
    text: String,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            listen: DEFAULT_LISTEN,
            instructions: String::new(),
            filters: Vec::new(),
            delivery: Delivery::default(),
            retention: Retention::default(),
            sources: BTreeMap::new(),
            guests: BTreeMap::new(),
            nats: None,
            text: String::new(),
        }
    }
}

/// How much reaches each session. 0 lifts a limit.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Delivery {
    pub events_per_minute: u64,
    pub bytes_per_hour: u64,
    /// If false, written to the agent counts as delivered.
    pub confirm: bool,
}

impl Default for Delivery {
    fn default() -> Self {
        Self { events_per_minute: 20, bytes_per_hour: 512 * 1024, confirm: true }
    }
}

/// How long finished messages are kept. 0 lifts a limit.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Retention {
    pub days: u32,
    pub megabytes: u32,
}

impl Default for Retention {
    fn default() -> Self {
        Self { days: 30, megabytes: 1024 }
    }
}

/// The settings in force.
pub struct Loaded {
    /// `None` if no version of the file has ever loaded.
    pub config: Option<Config>,
    /// What is wrong with the file as it stands.
    pub problem: Option<String>,
}

impl Config {
    pub fn parse(text: &str) -> Result<Self> {
        // As it is in the middle of a save. Taken at its word, it would turn every sender away.
        ensure!(!text.trim().is_empty(), "the file is empty");
        let config: Self = parse_toml(text)?;
        config.check()?;
        Ok(Self { text: text.into(), ..config })
    }

    /// The file as it stands.
    pub fn read(home: &Home) -> Result<Self> {
        let path = home.config();
        let text =
            home::read_text(&path)?.with_context(|| format!("{} does not exist: run `sluice init`", path.display()))?;
        Self::parse(&text).with_context(|| path.display().to_string())
    }

    /// The file as it stands, or else as it last loaded.
    pub fn load(home: &Home) -> Loaded {
        match Self::read(home) {
            Ok(config) => Loaded { config: Some(config), problem: None },
            Err(error) => Loaded {
                config: last_good_text(home).and_then(|text| Self::parse(&text).ok()),
                problem: Some(format!("{error:#}")),
            },
        }
    }

    /// Keeps these settings for the next hub, in case the file is broken by then.
    pub fn remember(&self, home: &Home) -> Result<()> {
        if last_good_text(home).as_ref() == Some(&self.text) {
            return Ok(());
        }
        home::replace_file(&last_good_path(home), self.text.as_bytes())
    }

    pub fn secret_names(&self) -> impl Iterator<Item = &String> {
        let of_guests = self.guests.values().flat_map(|guest| guest.secrets.keys());
        let of_nats = self.nats.iter().flat_map(|nats| &nats.password);
        self.sources.values().flat_map(SourceConfig::secret_names).chain(of_guests).chain(of_nats)
    }

    /// Every guest that this file names.
    pub fn named_guests(&self) -> impl Iterator<Item = &String> {
        let by_sources = self.sources.values().flat_map(SourceConfig::guests);
        self.guests.keys().chain(&self.filters).chain(by_sources)
    }
}

fn last_good_path(home: &Home) -> PathBuf {
    home.last_good().join("sluice.toml")
}

fn last_good_text(home: &Home) -> Option<String> {
    home::read_text(&last_good_path(home)).ok().flatten()
}

/// Names the line of an error without quoting it: it may hold a secret pasted by mistake.
pub fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T> {
    // Otherwise a string of several lines would mean something else when saved on Windows.
    let text = &text.replace("\r\n", "\n");
    toml::from_str(text).map_err(|error| {
        let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        let lookalike =
            text.lines().nth(line - 1).and_then(|line| line.chars().find(|c| "\u{a0}\u{200b}“”‘’".contains(*c)));
        let hint =
            lookalike.map(|c| format!(" (the line has U+{:04X}, which is not a plain space or quote)", u32::from(c)));
        anyhow!("line {line}: {}{}", error.message(), hint.unwrap_or_default())
    })
}
