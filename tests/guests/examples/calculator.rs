//! Adds the tool `divide`.

use serde_json::{Value, json};
use sluice_guest::{Result, Tool};

fn list() -> Vec<Tool> {
    let schema = json!({
        "type": "object",
        "properties": { "dividend": { "type": "integer" }, "divisor": { "type": "integer" } },
        "required": ["dividend", "divisor"],
    });
    vec![Tool { name: "divide".into(), description: "Divides two integers.".into(), input_schema: schema.to_string() }]
}

fn call(_name: &str, arguments: &str) -> Result<String> {
    let arguments: Value = serde_json::from_str(arguments)?;
    let integer = |name| arguments[name].as_i64().expect("the host checks the schema");
    let quotient = integer("dividend").checked_div(integer("divisor"));
    Ok(quotient.ok_or("cannot divide by zero")?.to_string())
}

sluice_guest::tools!(list, call);
