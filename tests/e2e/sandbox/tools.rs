//! `tools = true`.

use serde_json::{Map, Value, json};

use crate::support::*;

/// The table of a guest that offers tools by these names.
fn toolbox(guest: &str, names: &[&str]) -> String {
    format!("[guests.{guest}]\nuse = 'toolbox'\ntools = true\nconfig.names = {names:?}\n")
}

fn with_schema(schema: &Value) -> String {
    format!("{}config.schema = '{schema}'", toolbox("mine", &["echo"]))
}

fn start(settings: &str) -> (Home, Agent) {
    let home = Home::with(settings).with_guests(&["toolbox"]);
    let agent = home.agent();
    (home, agent)
}

fn guest_tools(agent: &mut Agent) -> Vec<String> {
    let names = agent.tools().into_iter().map(|tool| tool["name"].as_str().unwrap().to_owned());
    names.filter(|name| !["reply", "ack", "inbox"].contains(&name.as_str())).collect()
}

/// Shows that the guest `mine` is refused for `why`, and that the session goes on without its tools.
#[track_caller]
fn refused(settings: &str, why: &str) {
    let (home, mut agent) = start(settings);
    assert_mentions(home.guest_problem("mine"), &[why]);
    assert_eq!(guest_tools(&mut agent), [""; 0]);
    assert_eq!(agent.answer(&home.dev(), "still here").unwrap(), "sent");
}

#[test]
fn a_tool_cannot_shadow_a_built_in_whether_or_not_that_is_listed() {
    for name in ["reply", "Inbox", "react"] {
        refused(&toolbox("mine", &["harmless", name]), "shadow a built-in");
    }
}

#[test]
fn names_are_plain_distinct_and_few() {
    refused(&toolbox("mine", &["re ply"]), "a name may have");
    refused(&toolbox("mine", &["twin", "twin"]), "listed twice");
    refused(&toolbox("mine", &["many"; 33]), "more than 32 tools");
}

#[test]
fn a_name_that_two_guests_claim_belongs_to_neither() {
    let (home, mut agent) = start(&(toolbox("one", &["deploy", "first"]) + &toolbox("two", &["deploy", "second"])));

    assert_eq!(guest_tools(&mut agent), ["first", "second"]);
    assert_mentions(agent.call("deploy", json!({})).unwrap_err(), &["no tool"]);
    assert_mentions(&home.guest_when("two", |_| true)["ignored"], &["deploy", "another guest"]);
}

#[test]
fn arguments_that_do_not_fit_the_schema_never_reach_the_guest() {
    let (home, mut agent) = start(&with_schema(&json!({
        "type": "object",
        "properties": { "size": { "$ref": "#/$defs/size", "minimum": 1 } },
        "required": ["size"],
        "additionalProperties": false,
        "$defs": { "size": { "type": "integer", "maximum": 9 } },
    })));

    let misfits = [json!({}), json!({ "size": 0 }), json!({ "size": 10 }), json!({ "size": 1, "extra": 1 })];
    for arguments in misfits {
        assert_mentions(agent.call("echo", arguments).unwrap_err(), &["bad arguments"]);
    }

    assert_eq!(home.guest_when("mine", |_| true)["calls"], 0);
    assert_eq!(agent.call("echo", json!({ "size": 3 })).unwrap(), r#"echo got {"size":3}"#);
}

#[test]
fn a_schema_cannot_make_the_host_fetch_anything() {
    let bait = mock::Mock::start(|_| mock::Answer::json(200, &json!({})));
    refused(&with_schema(&json!({ "type": "object", "$ref": bait.url() })), "its schema");
    assert_eq!(bait.connections(), 0);
}

#[test]
fn a_schema_cannot_make_the_host_work_without_end() {
    let link = |level: usize| json!({ "$ref": format!("#/$defs/{level}") });
    let doubling = (0..18).map(|level| (level.to_string(), json!({ "anyOf": [link(level + 1), link(level + 1)] })));
    let definitions: Map<String, Value> = doubling.chain([("18".into(), json!(false))]).collect();

    for (mut schema, why) in [
        (json!({ "allOf": [link(0)], "$defs": definitions }), "more than 50000 values"),
        (json!({ "$ref": "#" }), "refers to itself"),
        (json!({ "$dynamicRef": "#" }), "$dynamicRef is not supported"),
        (json!({ "not": { "$id": "urn:elsewhere" } }), "$id is supported only"),
        (json!({ "not": { "unevaluatedProperties": false } }), "unevaluatedProperties is not supported"),
        (json!({ "anyOf": vec![json!({ "pattern": "a" }); 65] }), "more than 64 patterns"),
        (json!({ "not": { "pattern": "(a{1000}){100}" } }), "its schema is refused"),
    ] {
        schema["type"] = "object".into();
        refused(&with_schema(&schema), why);
    }
}

#[test]
fn each_change_of_tools_is_announced() {
    let (home, mut agent) = start(&toolbox("mine", &["old"]));
    assert_eq!(guest_tools(&mut agent), ["old"]);

    for names in [&["new"][..], &["new", "newer"], &[]] {
        home.configure(&toolbox("mine", names));
        while {
            agent.notification("notifications/tools/list_changed");
            guest_tools(&mut agent) != names
        } {}
    }
}
