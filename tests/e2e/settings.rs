//! sluice.toml and secrets.env.

use std::fs;

use serde_json::json;

use crate::support::*;

#[test]
fn a_bad_key_is_named_with_its_line_and_the_last_good_settings_stay() {
    let home = Home::new();
    let mut agent = home.agent();

    home.edit("approvers", "aprovers");

    let line = home.read("sluice.toml").lines().position(|line| line.contains("aprovers")).unwrap();
    let status = home.status_when("the typo is noticed", |status| status["problems"] != json!([]));
    assert_mentions(&status["problems"], &["aprovers", "approvers", &format!("line {}", line + 1)]);
    home.reported(&agent.process, "aprovers");
    home.assert_quiet(&mut agent);

    home.edit("aprovers", "approvers");
    home.status_when("the problem is gone", |status| status["problems"] == json!([]));
}

#[test]
fn unsafe_or_senseless_settings_are_refused_with_the_cause() {
    let source = |lines| format!("[sources.new]\npath = '/new'\n{lines}");
    let cases = [
        (source(""), "auth"),
        (source("auth = 'none'\napprovers = ['new']"), "approve"),
        (source("auth = 'header'\nallow = ['*']\napprovers = ['*']"), "*"),
        ("[sources.twin]\npath = '/'\nauth = 'none'".into(), "twin"),
    ];
    let home = Home::new();
    let _hub = home.serve();

    for (settings, cause) in cases {
        home.configure(&settings);
        let status = home.status_when("it is refused", |status| status["problems"] != json!([]));
        assert_mentions(&status["problems"], &[cause]);
        assert_eq!(items(&status["sources"]).len(), 1);

        home.configure("");
        home.status_when("the problem is gone", |status| status["problems"] == json!([]));
    }
}

#[test]
fn a_source_for_local_use_needs_a_loopback_listener() {
    let home = Home::with("[sources.open]\npath = '/open'\nauth = 'none'");
    home.edit("127.0.0.1", "0.0.0.0");

    assert_mentions(home.session().connected().event().notice(), &["open", "127.0.0.1"]);
}

#[test]
fn a_listed_filter_that_does_not_exist_holds_messages() {
    let home = Home::with("filters = ['absent']");
    let _hub = home.serve();

    let id = home.dev().post("unfiltered").id_if("held");

    assert_mentions(&home.message_when(&id, "held")["reason"], &["absent"]);
}

#[test]
fn with_no_usable_settings_the_agent_is_told_and_a_fix_applies_live() {
    let home = Home::with("lisen = 'typo'");
    let mut agent = home.session().connected();
    assert_mentions(agent.event().notice(), &["sluice.toml", "lisen"]);

    home.configure("");

    home.joined(&agent);
    home.assert_quiet(&mut agent);
}

#[test]
fn files_with_windows_line_ends_load() {
    let home = Home::new();
    for name in ["sluice.toml", "secrets.env"] {
        home.write(name, home.read(name).replace('\n', "\r\n"));
    }
    let _hub = home.serve();

    home.dev().send("hello");
    home.ci().send("hello");
}

#[test]
fn the_secrets_file_wins_over_the_environment_which_fills_its_gaps() {
    let home = Home::new();
    home.write("secrets.env", format!("DEV_TOKEN={DEV_TOKEN}\n"));
    let stale = "stale-0123456789abcdef";
    let _agent = home.session().env("DEV_TOKEN", stale).env("CI_TOKEN", CI_TOKEN).confirmed();

    home.anonymous().bearer(stale).post("hello").expect(401);
    home.dev().send("hello");
    home.ci().send("hello");
}

#[test]
fn the_home_can_be_moved_and_nothing_is_loaded_from_the_project() {
    let home = Home::new();
    let project = home.user_path("project");
    fs::create_dir(project.join("guests")).unwrap();
    fs::write(project.join("guests/shout.wasm"), guest("shout")).unwrap();
    fs::write(project.join("sluice.toml"), "broken").unwrap();

    let session = home.session().env("HOME", &project).env("SLUICE_HOME", home.path(""));
    let mut agent = session.confirmed();

    home.dev().send("hello");
    assert_eq!(agent.event().content, "hello");
}
