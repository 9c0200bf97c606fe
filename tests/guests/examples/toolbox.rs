//! Lists the tools that its settings name, all with its `schema`. Each returns its arguments.

use serde_json::{Value, json};
use sluice_guest::{Result, Tool};

fn list() -> Vec<Tool> {
    let settings: Value = sluice_guest::config().expect("any table will do");
    let schema = settings["schema"].as_str().map_or(json!({ "type": "object" }).to_string(), String::from);
    let names = settings["names"].as_array().into_iter().flatten().filter_map(Value::as_str);
    names.map(|name| Tool { name: name.into(), description: "Echoes.".into(), input_schema: schema.clone() }).collect()
}

fn call(name: &str, arguments: &str) -> Result<String> {
    Ok(format!("{name} got {arguments}"))
}

sluice_guest::tools!(list, call);
