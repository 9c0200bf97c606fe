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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::Value;

    use super::*;

    const KEY: &str = "a|\\$ref|\\$defs|properties|patternProperties|items|not|if|then|allOf|oneOf|enum|required\
                       |dependentSchemas|additionalProperties|pattern|multipleOf|maxLength|format|type";
    const TEXT: &str = r"#(/a|/\$defs|/not|/allOf/0|/properties){0,2}|string|object|regex|\(a\*\)\*|.{0,2}";

    /// Made of keywords, so that many are schemas and the rest nearly so.
    fn object() -> impl Strategy<Value = Value> {
        let of = |values| prop::collection::vec((KEY, values), 0..3).prop_map(Value::from_iter);
        let scalar = prop_oneof![
            TEXT.prop_map(Value::from),
            any::<bool>().prop_map(Value::from),
            any::<f64>().prop_map(Value::from),
            (0..3).prop_map(Value::from),
        ];
        let value = scalar.prop_recursive(4, 24, 3, move |inner| {
            prop_oneof![3 => of(inner.clone()), 1 => prop::collection::vec(inner, 0..3).prop_map(Value::from)]
        });
        of(value.boxed())
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_schema_is_refused_or_can_check_anything(mut schema in object(), arguments in object()) {
            schema["type"] = "object".into();
            match GuestTool::vet([("tool".into(), String::new(), schema.to_string())].into_iter()) {
                Ok(tools) => {
                    if let Err(refusal) = tools[0].check(&arguments) {
                        prop_assert!(refusal.to_string().starts_with("bad arguments"));
                    }
                    prop_assert!(tools[0].check(&"not an object".into()).is_err(), "{}", schema);
                }
                Err(refusal) => prop_assert_eq!(refusal.to_string(), "its tool \"tool\""),
            }
        }
    }
}
