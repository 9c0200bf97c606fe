//! One jq program: compiling it, and running it on a message.

use jaq_core::compile::Undefined;
use jaq_core::data::JustLut;
use jaq_core::load::{self, Arena, File, Loader};
use jaq_core::{Compiler, Ctx, Exn, Filter, Vars};
use jaq_json::Val;
use serde::de::IgnoredAny;
use serde_json::Value;
use sluice_guest::{Message, Result};

const VARIABLES: [&str; 4] = ["$sender", "$source", "$meta", "$topic"];
/// Bytes kept from each end of a long error: jaq quotes whole values, and gives the cause last.
const ERROR_END_BYTES: usize = 120;

pub struct Program {
    /// The setting that it came from.
    name: String,
    filter: Filter<JustLut<Val>>,
}

/// A message, as programs see it.
pub struct Input {
    content: Val,
    variables: [Val; VARIABLES.len()],
}

/// The part of the code that is wrong, and why.
type Mistake<'a> = (&'a str, String);

impl Program {
    pub fn compile(name: &str, setting: Value) -> Result<Self> {
        let code = match setting {
            Value::String(code) => code,
            Value::Bool(_) | Value::Number(_) => setting.to_string(),
            _ => return Err(format!("config: `{name}` must be a jq program, in a string").into()),
        };
        let filter = compile(&code, &Arena::default()).map_err(|mistakes| {
            let told: Vec<_> = mistakes.iter().map(|(part, why)| format!("{}: {why}", position(&code, part))).collect();
            format!("config: `{name}`, {}", told.join("; "))
        })?;
        Ok(Self { name: name.into(), filter })
    }

    pub fn outputs(&self, input: &Input) -> Result<Vec<Val>> {
        let context = Ctx::<JustLut<Val>>::new(&self.filter.lut, Vars::new(input.variables.clone()));
        let mut outputs = Vec::new();
        for output in self.filter.id.run((context, input.content.clone())) {
            match output.map_err(Exn::get_err) {
                Ok(value) => outputs.push(value),
                Err(Ok(error)) => return Err(self.failure(&text(&error.into_val()))),
                Err(Err(halt)) => match halt.get_halt() {
                    Ok(0) => break,
                    _ => return Err(self.failure("it halted with an error")),
                },
            }
        }
        Ok(outputs)
    }

    /// Its one output, unless that is null or there is none.
    pub fn value(&self, input: &Input) -> Result<Option<Val>> {
        match self.outputs(input)?.as_slice() {
            [] | [Val::Null] => Ok(None),
            [value] => Ok(Some(value.clone())),
            several => {
                Err(self.failure(&format!("it gave {} values: choose one, as with `first(...)`", several.len())))
            }
        }
    }

    fn failure(&self, why: &str) -> Box<dyn std::error::Error + Send + Sync> {
        let head = why.ceil_char_boundary(ERROR_END_BYTES);
        let tail = why.floor_char_boundary(why.len().saturating_sub(ERROR_END_BYTES));
        let why = if head < tail { &format!("{} ... {}", &why[..head], &why[tail..]) } else { why };
        format!("`{}` failed: {why}", self.name).into()
    }
}

impl Input {
    pub fn of(message: &Message) -> Self {
        let string = |text: &String| Val::from(text.clone());
        // jaq's reader alone would take more than JSON: "+4420" or "007" would become a number.
        let is_json = serde_json::from_str::<IgnoredAny>(&message.content).is_ok();
        let parsed = is_json.then(|| jaq_json::read::parse_single(message.content.as_bytes()).ok()).flatten();
        let meta = Val::obj(message.meta.iter().map(|(key, value)| (string(key), string(value))).collect());
        let topic = message.topic.as_ref().map_or(Val::Null, string);
        Self {
            content: parsed.unwrap_or_else(|| string(&message.content)),
            variables: [string(&message.sender), string(&message.source), meta, topic],
        }
    }
}

/// As `jq --raw-output --compact-output` prints it.
pub fn text(value: &Val) -> String {
    match value {
        Val::TStr(bytes) => String::from_utf8_lossy(bytes).into_owned(),
        other => other.to_string(),
    }
}

fn compile<'a>(code: &'a str, arena: &'a Arena) -> Result<Filter<JustLut<Val>>, Vec<Mistake<'a>>> {
    let prelude = load::parse(include_str!("prelude.jq"), |parser| parser.defs()).expect("the prelude is valid");
    let definitions = jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs()).chain(prelude);
    let modules = Loader::new(definitions)
        .load(arena, File { code, path: () })
        .map_err(|files| files.into_iter().flat_map(|(_, error)| syntax_mistakes(error)).collect::<Vec<_>>())?;
    let natives = jaq_core::funs().chain(jaq_std::funs()).chain(jaq_json::funs());
    Compiler::default().with_funs(natives).with_global_vars(VARIABLES).compile(modules).map_err(|files| {
        let undefined = files.into_iter().flat_map(|(_, undefined)| undefined);
        let explain = |(name, kind): (&'a str, Undefined)| {
            // Such as `topic = "oncall"`, which was meant as text.
            let hint = if name == code { format!(" (for that text, write '\"{name}\"')") } else { String::new() };
            (name, format!("undefined {} `{name}`{hint}", kind.as_str()))
        };
        undefined.map(explain).collect()
    })
}

fn syntax_mistakes(error: load::Error<&str>) -> Vec<Mistake<'_>> {
    let expected = |part, what: &str| (part, format!("expected {what}"));
    match error {
        load::Error::Io(imports) => imports.into_iter().map(|(path, _)| (path, "no module can load".into())).collect(),
        load::Error::Lex(errors) => errors.iter().map(|(what, part)| expected(*part, what.as_str())).collect(),
        load::Error::Parse(errors) => errors.iter().map(|(what, part)| expected(*part, what.as_str())).collect(),
    }
}

/// Where `part`, a slice of `code`, starts.
fn position(code: &str, part: &str) -> String {
    let before = &code[..load::span(code, part).start];
    let column = before.chars().rev().take_while(|&character| character != '\n').count() + 1;
    format!("line {}, column {column}", before.matches('\n').count() + 1)
}
