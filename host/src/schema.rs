//! JSON Schemas from guests. The host checks arguments against them on its own threads, where nothing
//! can interrupt it, so it takes only schemas whose cost it can bound beforehand.

use anyhow::{Context, Result, anyhow, bail, ensure};
use jsonschema::{PatternOptions, Validator};
use serde_json::Value;

/// Values in all of one guest's schemas with every `$ref` written out, and how deep they may nest.
const VALUES: usize = 50_000;
const DEPTH: usize = 64;
/// Regular expressions in all of one guest's schemas, and the bytes of host memory for each.
const PATTERNS: usize = 64;
const PATTERN_BYTES: usize = 512 * 1024;

/// Compiles the schemas of one guest, which share its limits.
#[derive(Default)]
pub struct Compiler {
    values: usize,
    patterns: usize,
}

impl Compiler {
    pub fn compile(&mut self, schema: &Value) -> Result<Validator> {
        self.count(schema, schema, 0)?;
        // Only this engine takes linear time.
        let patterns = PatternOptions::regex().size_limit(PATTERN_BYTES).dfa_size_limit(PATTERN_BYTES);
        jsonschema::options().with_pattern_options(patterns).build(schema).map_err(|error| anyhow!("{error}"))
    }

    fn count(&mut self, root: &Value, value: &Value, depth: usize) -> Result<()> {
        self.values += 1;
        ensure!(depth <= DEPTH, "it refers to itself, or nests more than {DEPTH} deep");
        ensure!(self.values <= VALUES, "it has more than {VALUES} values, with each $ref written out");
        for (keyword, argument) in value.as_object().into_iter().flatten() {
            match (keyword.as_str(), argument) {
                ("$ref", Value::String(reference)) => self.count(root, target(root, reference)?, depth + 1)?,
                ("pattern", Value::String(_)) => self.patterns += 1,
                ("patternProperties", Value::Object(patterns)) => self.patterns += patterns.len(),
                // These change where a reference leads. Draft 4 does that with a plain "id".
                ("$id", Value::String(_)) if depth > 0 => bail!("$id is supported only at the top"),
                ("$schema", Value::String(draft)) if draft.contains("draft-04") => bail!("draft 4 is not supported"),
                // The last two check everything beside them again, which doubles the work at each level.
                ("$dynamicRef" | "$recursiveRef" | "unevaluatedItems" | "unevaluatedProperties", _) => {
                    bail!("{keyword} is not supported")
                }
                _ => {}
            }
            self.count(root, argument, depth + 1)?;
        }
        ensure!(self.patterns <= PATTERNS, "it has more than {PATTERNS} patterns");
        value.as_array().into_iter().flatten().try_for_each(|item| self.count(root, item, depth + 1))
    }
}

fn target<'a>(root: &'a Value, reference: &str) -> Result<&'a Value> {
    let pointer = reference.strip_prefix('#').filter(|pointer| !pointer.contains('%'));
    pointer.and_then(|pointer| root.pointer(pointer)).context("a $ref must point into it, like \"#/$defs/name\"")
}
