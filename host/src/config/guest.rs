//! `[guests.NAME]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A guest's settings, limits and grants.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct GuestConfig {
    /// A bundled guest, or a file in guests/. By default, this guest's own name.
    #[serde(rename = "use")]
    pub uses: Option<String>,
    /// Handed to the guest, as JSON.
    pub config: serde_json::Map<String, serde_json::Value>,
    /// Lets it add MCP tools.
    pub tools: bool,
    /// Keeps instances between calls. By default only bundled guests do.
    pub reuse: Option<bool>,
    /// Wall-clock time for one call.
    pub timeout_ms: u32,
    /// Memory for one instance, in MiB.
    pub memory_mb: u32,
}

impl Default for GuestConfig {
    fn default() -> Self {
        Self { uses: None, config: serde_json::Map::new(), tools: false, reuse: None, timeout_ms: 1000, memory_mb: 128 }
    }
}
