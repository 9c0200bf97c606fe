//! `[guests.NAME]`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Secrets;
use super::network::{HostGrant, SecretGrant};
use super::one_or_many::{OneOrMany, TextOr};

/// A guest's settings, limits and grants.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct GuestConfig {
    /// A bundled guest, or a file in guests/. By default, this guest's own name.
    #[serde(rename = "use")]
    pub uses: Option<String>,
    /// Handed to the guest, as JSON.
    pub config: serde_json::Map<String, serde_json::Value>,
    /// Refuses any file but the one with this SHA-256.
    pub sha256: Option<String>,
    /// Keeps instances between calls. By default only bundled guests do.
    pub reuse: Option<bool>,
    /// Wall-clock time for one call.
    pub timeout_ms: u32,
    /// Memory for one instance, in MiB.
    pub memory_mb: u32,
    /// Lets it add MCP tools.
    pub tools: bool,
    /// Gives it a key-value store of its own. By default only bundled guests have one.
    pub store: Option<bool>,
    /// The store's quota, in KiB.
    pub store_kb: u32,
    /// Where it may send HTTP requests and open WebSockets.
    pub hosts: Vec<TextOr<HostGrant>>,
    /// Secrets, by name, that the host adds to its requests.
    pub secrets: BTreeMap<String, OneOrMany<SecretGrant>>,
}

impl Default for GuestConfig {
    fn default() -> Self {
        Self {
            uses: None,
            config: serde_json::Map::new(),
            sha256: None,
            reuse: None,
            timeout_ms: 1000,
            memory_mb: 128,
            tools: false,
            store: None,
            store_kb: 1024,
            hosts: Vec::new(),
            secrets: BTreeMap::new(),
        }
    }
}

impl GuestConfig {
    pub fn host_grants(&self) -> impl Iterator<Item = &HostGrant> {
        self.hosts.iter().map(|TextOr(grant)| grant)
    }

    pub fn check(&self) -> Result<()> {
        ensure!(self.timeout_ms > 0, "`timeout_ms` must be at least 1");
        ensure!((1..=4096).contains(&self.memory_mb), "`memory_mb` must be from 1 to 4096");
        ensure!(
            self.sha256.as_ref().is_none_or(|pin| hex::decode(pin).is_ok_and(|bytes| bytes.len() == 32)),
            "`sha256` must be 64 hex digits, as `sluice guest inspect` shows them"
        );
        let hosts: Vec<_> = self.host_grants().collect();
        for (name, OneOrMany(places)) in &self.secrets {
            Secrets::check_name(name)?;
            places.iter().try_for_each(|place| place.check(&hosts)).with_context(|| format!("secrets.{name}"))?;
        }
        self.uses.as_deref().map_or(Ok(()), check_name)
    }
}

pub fn check_name(name: &str) -> Result<()> {
    ensure!(
        !name.is_empty() && !name.starts_with('.') && !name.contains('/'),
        "`{name}` cannot name a guest: use a bundled name, or a file's name in guests/"
    );
    Ok(())
}
