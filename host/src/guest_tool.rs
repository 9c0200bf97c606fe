//! The MCP tools that guests add.

use anyhow::{Context, Result, anyhow, ensure};

use crate::tools::BUILT_IN;
use crate::wire::{JsonObject, ToolInfo};
use crate::{instructions, schema, text};

/// Every tool costs the agent context, in every session.
const TOOLS_PER_GUEST: usize = 32;
const SCHEMA_BYTES: usize = 16 * 1024;
const NAME_BYTES: usize = 48;

pub struct GuestTool {
    pub info: ToolInfo,
    validator: jsonschema::Validator,
}

impl GuestTool {
    /// Takes each tool's name, description and schema.
    pub fn vet(listed: impl ExactSizeIterator<Item = (String, String, String)>) -> Result<Vec<Self>> {
        ensure!(listed.len() <= TOOLS_PER_GUEST, "it lists more than {TOOLS_PER_GUEST} tools");
        let (mut tools, mut compiler) = (Vec::<Self>::new(), schema::Compiler::default());
        for (name, description, schema) in listed {
            let context = format!("its tool {:?}", text::cut(&name, NAME_BYTES));
            ensure!(tools.iter().all(|other| other.info.name != name), "{context} is listed twice");
            tools.push(Self::new(name, &description, &schema, &mut compiler).context(context)?);
        }
        Ok(tools)
    }

    fn new(name: String, description: &str, schema: &str, compiler: &mut schema::Compiler) -> Result<Self> {
        ensure!(
            name.len() <= NAME_BYTES && text::is_identifier(&name.replace('-', "_")),
            "a name may have letters, digits, - and _, up to {NAME_BYTES}"
        );
        ensure!(!BUILT_IN.contains(&name.to_lowercase().as_str()), "it would shadow a built-in tool: rename it");
        ensure!(schema.len() <= SCHEMA_BYTES, "its schema is over {SCHEMA_BYTES} bytes");
        let schema: JsonObject = serde_json::from_str(schema).context("its schema is not a JSON object")?;
        ensure!(schema.get("type").is_some_and(|kind| kind == "object"), "its schema needs \"type\": \"object\"");
        let validator = compiler.compile(&schema.clone().into()).context("its schema is refused")?;
        let description = text::cut(&text::inert(description), instructions::LIMIT).into();
        Ok(Self { info: ToolInfo { name, description, schema }, validator })
    }

    pub fn check(&self, arguments: &serde_json::Value) -> Result<()> {
        self.validator.validate(arguments).map_err(|error| anyhow!("bad arguments{}: {error}", error.instance_path()))
    }
}
