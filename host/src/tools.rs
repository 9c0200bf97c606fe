//! The MCP tools: Sluice's own, and those that guests add.

use anyhow::{Context, Result, anyhow, ensure};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;

use crate::wire::{JsonObject, ToolInfo};
use crate::{instructions, text};

pub const REPLY: &str = "reply";
pub const ACK: &str = "ack";
pub const INBOX: &str = "inbox";
/// No guest may use these names, whether or not they are listed at the moment.
const BUILT_IN: [&str; 7] = [REPLY, ACK, INBOX, "edit_message", "react", "download_attachment", "fetch_messages"];

/// Every tool costs the agent context, in every session.
const TOOLS_PER_GUEST: usize = 32;
const SCHEMA_BYTES: usize = 16 * 1024;
const NAME_BYTES: usize = 48;

/// Sends text to the sender of an event. Nothing else that you write reaches them.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reply {
    /// The chat_id of the event.
    pub chat_id: String,
    pub text: String,
    /// The event_id that this answers, if not the latest.
    pub reply_to: Option<String>,
}

/// Confirms that events reached you. Call it first for any event with confirm="true".
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ack {
    pub event_ids: Vec<String>,
}

/// With no arguments, takes the events that wait for this session. With event_id, reads that event.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Inbox {
    pub event_id: Option<String>,
    /// The byte to start from, as the end of the last page gives it.
    pub offset: Option<usize>,
}

pub fn always_listed() -> Vec<ToolInfo> {
    vec![describe::<Reply>(REPLY), describe::<Ack>(ACK), describe::<Inbox>(INBOX)]
}

/// Whether calling it twice does no more than calling it once.
pub fn is_repeatable(name: &str) -> bool {
    [ACK, INBOX].contains(&name)
}

/// The doc comments of the arguments' type are what the model reads.
fn describe<Arguments: JsonSchema>(name: &str) -> ToolInfo {
    let settings = SchemaSettings::default().with(|settings| settings.meta_schema = None);
    let mut schema = std::mem::take(settings.into_generator().into_root_schema_for::<Arguments>().ensure_object());
    schema.remove("title");
    let description = schema.remove("description").and_then(|text| text.as_str().map(String::from));
    ToolInfo { name: name.into(), description: description.unwrap_or_default(), schema }
}

pub struct GuestTool {
    pub info: ToolInfo,
    validator: jsonschema::Validator,
}

impl GuestTool {
    /// Takes each tool's name, description and schema.
    pub fn vet(listed: impl ExactSizeIterator<Item = (String, String, String)>) -> Result<Vec<Self>> {
        ensure!(listed.len() <= TOOLS_PER_GUEST, "it lists more than {TOOLS_PER_GUEST} tools");
        let mut tools = Vec::<Self>::new();
        for (name, description, schema) in listed {
            let context = format!("its tool {:?}", text::cut(&name, NAME_BYTES));
            ensure!(tools.iter().all(|other| other.info.name != name), "{context} is listed twice");
            tools.push(Self::new(name, &description, &schema).context(context)?);
        }
        Ok(tools)
    }

    fn new(name: String, description: &str, schema: &str) -> Result<Self> {
        ensure!(
            name.len() <= NAME_BYTES && text::is_identifier(&name.replace('-', "_")),
            "a name may have letters, digits, - and _, up to {NAME_BYTES}"
        );
        ensure!(!BUILT_IN.contains(&name.to_lowercase().as_str()), "it would shadow a built-in tool: rename it");
        ensure!(schema.len() <= SCHEMA_BYTES, "its schema is over {SCHEMA_BYTES} bytes");
        let schema: JsonObject = serde_json::from_str(schema).context("its schema is not a JSON object")?;
        ensure!(schema.get("type").is_some_and(|kind| kind == "object"), "its schema needs \"type\": \"object\"");
        // These patterns run in the host, so only the engine that takes linear time will do.
        let options = jsonschema::options().with_pattern_options(jsonschema::PatternOptions::regex());
        let validator =
            options.build(&schema.clone().into()).map_err(|error| anyhow!("its schema is invalid: {error}"))?;
        let description = text::cut(&text::inert(description), instructions::LIMIT).into();
        Ok(Self { info: ToolInfo { name, description, schema }, validator })
    }

    pub fn check(&self, arguments: &serde_json::Value) -> Result<()> {
        self.validator.validate(arguments).map_err(|error| anyhow!("bad arguments{}: {error}", error.instance_path()))
    }
}
