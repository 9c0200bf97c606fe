//! The agent's own config files. Every entry but Sluice's is kept byte for byte.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indexmap::IndexMap;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::terminal::quoted;
use crate::dialect::Dialect;
use crate::home::{self, Home};
use crate::tools;

pub const SERVER: &str = "sluice";
/// Without these, every event would raise a prompt of its own.
pub const PRE_ALLOWED: [&str; 3] = [tools::ACK, tools::INBOX, tools::REPLY];

/// A plugin's id is its name, then the marketplace that it came from.
const PLUGIN: &str = "sluice@";

type Object = IndexMap<String, Box<RawValue>>;

pub struct AgentFiles {
    dialect: Dialect,
    pub servers: PathBuf,
    pub settings: PathBuf,
}

/// What makes the agent start Sluice.
pub enum Registration {
    Server { entry: Value, file: PathBuf },
    Plugin { id: String },
}

impl AgentFiles {
    pub fn of(dialect: Dialect) -> Result<Self> {
        let moved = std::env::var_os("CLAUDE_CONFIG_DIR").filter(|dir| dialect == Dialect::Claude && !dir.is_empty());
        let (servers_dir, settings_dir) = match moved.map(PathBuf::from) {
            Some(dir) => (dir.clone(), dir),
            None => (home::user_dir()?, home::user_dir()?.join(format!(".{dialect}"))),
        };
        Ok(Self {
            dialect,
            servers: servers_dir.join(format!(".{dialect}.json")),
            settings: settings_dir.join("settings.json"),
        })
    }

    /// How the agent should start Sluice for this home.
    pub fn entry(&self, home: &Home) -> Result<Value> {
        let mut entry = json!({ "command": command()?, "args": ["mcp"] });
        if self.dialect != Dialect::Claude {
            entry["args"] = json!(["mcp", "--dialect", self.dialect.to_string()]);
        }
        if home.root() != Home::usual()?.root() {
            entry["env"] = json!({ "SLUICE_HOME": home.root() });
        }
        Ok(entry)
    }

    /// What applies in the current folder. The agent skips a plugin's server that repeats one of its own.
    pub fn registered(&self) -> Result<Option<Registration>> {
        Ok(self.server()?.or(self.plugin()?.map(|id| Registration::Plugin { id })))
    }

    /// The id of Sluice's plugin, if it is enabled in the current folder.
    pub fn plugin(&self) -> Result<Option<String>> {
        let mut enabled = serde_json::Map::new();
        for settings in self.all_settings()? {
            enabled.extend(settings["enabledPlugins"].as_object().cloned().unwrap_or_default());
        }
        Ok(enabled.into_iter().find(|(id, is_on)| id.starts_with(PLUGIN) && *is_on == true).map(|(id, _)| id))
    }

    /// The user's settings, then the project's, which override them.
    fn all_settings(&self) -> Result<Vec<Value>> {
        let project = PathBuf::from(format!(".{}", self.dialect));
        let files = [self.settings.clone(), project.join("settings.json"), project.join("settings.local.json")];
        files.iter().map(|file| read(file)).collect()
    }

    fn server(&self) -> Result<Option<Registration>> {
        let (user, here) = (read(&self.servers)?, std::env::current_dir()?);
        let shared = here.join(".mcp.json");
        let places = [
            (&user["projects"][&*here.to_string_lossy()], &self.servers),
            (&read(&shared)?, &shared),
            (&user, &self.servers),
        ];
        Ok(places.into_iter().find_map(|(scope, file)| {
            Some(Registration::Server { entry: scope["mcpServers"].get(SERVER)?.clone(), file: file.clone() })
        }))
    }

    pub fn register(&self, home: &Home) -> Result<()> {
        let entry = self.entry(home)?;
        edit(&self.servers, "mcpServers", |servers| {
            servers.insert(SERVER.into(), nested(&entry, 2)?);
            Ok(())
        })
    }

    /// The permissions that no settings file has yet.
    pub fn missing_permissions(&self) -> Result<Vec<String>> {
        let mut allowed = Vec::new();
        for settings in self.all_settings()? {
            allowed.extend(settings["permissions"]["allow"].as_array().cloned().unwrap_or_default());
        }
        let server = match self.registered()? {
            Some(Registration::Plugin { .. }) => format!("mcp__plugin_{SERVER}_{SERVER}"),
            _ => format!("mcp__{SERVER}"),
        };
        let is_allowed =
            |rule: &String| [rule, &server, &format!("{server}__*")].iter().any(|rule| allowed.contains(&json!(rule)));
        Ok(PRE_ALLOWED.iter().map(|tool| format!("{server}__{tool}")).filter(|rule| !is_allowed(rule)).collect())
    }

    pub fn allow(&self, rules: &[String]) -> Result<()> {
        edit(&self.settings, "permissions", |permissions| {
            let mut allowed: Vec<Value> =
                permissions.get("allow").map_or(Ok(Vec::new()), |raw| serde_json::from_str(raw.get()))?;
            allowed.extend(rules.iter().map(|rule| json!(rule)));
            permissions.insert("allow".into(), nested(&allowed, 2)?);
            Ok(())
        })
    }

    pub fn launch_command(&self) -> String {
        let channel = match self.registered() {
            Ok(Some(Registration::Plugin { id })) => format!("plugin:{}", quoted(&id)),
            _ => format!("server:{SERVER}"),
        };
        format!("{} --dangerously-load-development-channels {channel}", self.dialect)
    }
}

/// The bare name if that finds this very program, since it survives upgrades.
fn command() -> Result<String> {
    let this = std::env::current_exe()?.canonicalize()?;
    let found = find_on_path(SERVER).and_then(|path| path.canonicalize().ok());
    Ok(if found.as_ref() == Some(&this) { SERVER.into() } else { this.display().to_string() })
}

/// Also takes a path.
pub fn find_on_path(program: &str) -> Option<PathBuf> {
    let dirs = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&dirs).map(|dir| dir.join(program)).find(|path| path.is_file())
}

fn read_as<T: serde::de::DeserializeOwned + Default>(path: &Path) -> Result<T> {
    let text = home::read_text(path)?.filter(|text| !text.trim().is_empty());
    let parsed = text.map_or(Ok(T::default()), |text| serde_json::from_str(&text));
    parsed.with_context(|| format!("{} is not valid JSON, so it was left alone", path.display()))
}

fn read(path: &Path) -> Result<Value> {
    read_as(path)
}

/// Changes the object under one top-level key.
fn edit(path: &Path, key: &str, change: impl FnOnce(&mut Object) -> serde_json::Result<()>) -> Result<()> {
    let mut top: Object = read_as(path)?;
    let changed =
        top.get(key).map_or(Ok(Object::new()), |raw| serde_json::from_str(raw.get())).and_then(|mut inner| {
            change(&mut inner)?;
            RawValue::from_string(render(&inner, 1)?)
        });
    top.insert(key.into(), changed.with_context(|| format!("`{key}` in {} has an unexpected form", path.display()))?);
    home::replace_file(path, (render(&top, 0)? + "\n").as_bytes())
}

/// Raw values keep their own indentation, so only the object's lines are indented.
fn render(object: &Object, depth: usize) -> serde_json::Result<String> {
    let indent = "  ".repeat(depth);
    let lines = object.iter().map(|(key, value)| Ok(format!("{indent}  {}: {value}", serde_json::to_string(key)?)));
    Ok(format!("{{\n{}\n{indent}}}", lines.collect::<serde_json::Result<Vec<_>>>()?.join(",\n")))
}

fn nested(value: &impl serde::Serialize, depth: usize) -> serde_json::Result<Box<RawValue>> {
    RawValue::from_string(serde_json::to_string_pretty(value)?.replace('\n', &format!("\n{}", "  ".repeat(depth))))
}
