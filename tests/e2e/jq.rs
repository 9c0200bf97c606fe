//! The bundled `jq`.

use serde_json::json;

use crate::support::*;

#[test]
fn jq_passes_its_cases() {
    let cases = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/e2e/fixtures/jq-cases.toml");

    assert_mentions(Home::new().run(&["guest", "test", "jq", "--cases", cases]).success(), &["15 of 15"]);
}

#[test]
fn jq_selects_reshapes_and_routes_on_the_way_to_the_agent() {
    let home = Home::with(
        r#"filters = ['summary']
           [guests.summary]
           use = 'jq'
           config.program = 'select(.error) | "\(.service): \(.error)"'
           config.topic = '"team/\(.team)"'
           config.meta.service = '.service'"#,
    );
    let mut agent = home.session().topic("team/db").unconfirmed();

    home.ci().post(json!({ "service": "api", "team": "db" }).to_string()).id_if("dropped");
    home.ci().send(&json!({ "service": "api", "team": "db", "error": "disk full" }).to_string());

    let event = agent.event();
    assert_eq!((event.content.as_str(), event.get("service")), ("api: disk full", Some("api")));
}

#[test]
fn a_message_that_the_program_fails_on_is_held_until_the_program_is_fixed() {
    let home = Home::with("filters = ['jq']\n[guests.jq]\nconfig.program = '.mesage'");
    let mut agent = home.session().unconfirmed();
    home.ci().post(r#"{"message": "disk full"}"#).id_if("held");

    home.edit(".mesage", ".message");

    assert_eq!(agent.event().content, "disk full");
}

#[test]
fn a_bad_setting_is_refused_at_load_with_its_place() {
    let home = Home::new();
    let refusal = |setting| home.run(&["guest", "test", "jq", "--text", "{}", "--config", setting]).failure();

    assert_mentions(refusal("program=.a |\n  (.b"), &["`program`", "line 2, column 6", "expected"]);
    assert_mentions(refusal("topic=oncall"), &["`topic`", "undefined", r#""oncall""#]);
    assert_mentions(refusal("programme=.a"), &["programme", "`program`"]);
    assert_mentions(refusal("meta={}"), &["needs a `program`"]);
}

#[test]
fn debug_prints_to_the_log() {
    let arguments = ["guest", "test", "jq", "--text", "[41]", "--config", "program=.[0] | debug | . + 1", "--json"];

    let outcome: serde_json::Value = serde_json::from_str(&Home::new().run(&arguments).success()).unwrap();

    assert_eq!(outcome["content"], "42");
    assert_mentions(&outcome["log"], &["41"]);
}
