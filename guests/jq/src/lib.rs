//! Selects and reshapes messages with jq programs, and sets their topic, urgency and meta.

mod debug;
mod program;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use jaq_core::ValT;
use jaq_json::Val;
use serde::Deserialize;
use serde_json::Value;
use sluice_guest::{Decision, Message, Result};

use crate::program::{Input, Program, text};

sluice_guest::filter!(on_message);
sluice_guest::setup!(programs);
sluice_guest::manifest!(describe);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Config {
    program: Option<Value>,
    topic: Option<Value>,
    urgent: Option<Value>,
    #[serde(default)]
    meta: BTreeMap<String, Value>,
}

struct Programs {
    content: Option<Program>,
    topic: Option<Program>,
    urgent: Option<Program>,
    meta: Vec<(String, Program)>,
}

fn on_message(mut message: Message) -> Result<Decision> {
    let programs = programs()?;
    let input = Input::of(&message);
    if let Some(program) = &programs.content {
        match program.outputs(&input)?.as_slice() {
            [] => return Ok(Decision::Drop("the program selected nothing".into())),
            [Val::Bool(false)] => return Ok(Decision::Drop("the program gave false".into())),
            [Val::Bool(true)] => {}
            // Most often a misspelt field, which should not lose every message.
            [Val::Null] => {
                return Err("`program` gave null: is a field missing? To drop such messages, add `// empty`".into());
            }
            outputs => message.content = outputs.iter().map(text).collect::<Vec<_>>().join("\n"),
        }
    }
    let value_of = |program: &Option<Program>| program.as_ref().map_or(Ok(None), |program| program.value(&input));
    if let Some(topic) = value_of(&programs.topic)? {
        message.topic = Some(text(&topic));
    }
    if let Some(urgent) = value_of(&programs.urgent)? {
        message.urgent = urgent.as_bool();
    }
    for (key, program) in &programs.meta {
        if let Some(value) = program.value(&input)? {
            message.set_meta(key, text(&value));
        }
    }
    Ok(Decision::Replace(message))
}

/// Compiled once, since the host reuses this guest's instance.
fn programs() -> Result<&'static Programs> {
    static PROGRAMS: LazyLock<Result<Programs>> = LazyLock::new(from_config);
    PROGRAMS.as_ref().map_err(|error| error.to_string().into())
}

fn from_config() -> Result<Programs> {
    debug::print_to_log();
    let Config { program, topic, urgent, meta } = sluice_guest::config()?;
    if program.is_none() && topic.is_none() && urgent.is_none() && meta.is_empty() {
        return Err("config: it needs a `program`, such as '.message', or else `topic`, `urgent` or `meta`".into());
    }
    let compile = |name: &str, code: Option<Value>| code.map(|code| Program::compile(name, code)).transpose();
    let compile_meta = |(key, code): (String, Value)| {
        let program = Program::compile(&format!("meta.{key}"), code)?;
        Ok((key, program))
    };
    Ok(Programs {
        content: compile("program", program)?,
        topic: compile("topic", topic)?,
        urgent: compile("urgent", urgent)?,
        meta: meta.into_iter().map(compile_meta).collect::<Result<_>>()?,
    })
}

fn describe(_name: &str) -> Result<String> {
    Ok("about = 'Selects and reshapes JSON with a jq program, and sets topic, urgency and meta.'".into())
}
