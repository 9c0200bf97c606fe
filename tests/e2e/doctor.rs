//! `sluice doctor`.

use std::fs;
use std::net::TcpListener;
use std::process::Command;

use serde_json::Value;

use crate::support::*;

/// The details of the findings at one level, a line each.
fn findings(mut doctor: Command, level: &str) -> String {
    let output = Process::piped(&mut doctor).finish();
    let checks: Vec<Value> = serde_json::from_str(&output.stdout).unwrap();
    let failed = checks.iter().any(|check| check["level"] == "fail");
    assert_eq!(output.status.code(), Some(failed.into()), "{output:?}");
    assert_omits(output.stdout + &output.stderr, &[DEV_TOKEN, CI_TOKEN]);

    let chosen = checks.iter().filter(|check| check["level"] == level);
    chosen.map(|check| format!("{}: {}\n", check["check"], check["detail"])).collect()
}

fn doctor(home: &Home) -> Command {
    home.command(&["doctor", "--json"])
}

fn registered_home() -> Home {
    let home = Home::new();
    home.run(&["init", "--yes"]).success();
    home
}

#[test]
fn a_sound_set_up_passes_and_the_round_trip_bothers_no_agent() {
    let home = registered_home();
    let mut agent = home.agent();

    assert_eq!(findings(doctor(&home), "fail") + &findings(doctor(&home), "warn"), "");
    assert_mentions(findings(doctor(&home), "ok"), &["round trip"]);
    home.assert_quiet(&mut agent);
}

#[test]
fn it_says_where_each_secret_comes_from_without_printing_it() {
    let home = registered_home();
    home.write("secrets.env", format!("DEV_TOKEN={DEV_TOKEN}\n"));
    let with_variable = || {
        let mut command = doctor(&home);
        command.env("CI_TOKEN", CI_TOKEN);
        command
    };

    assert_mentions(findings(with_variable(), "ok"), &["DEV_TOKEN", "secrets.env"]);
    assert_mentions(findings(with_variable(), "warn"), &["CI_TOKEN", "environment"]);
    assert_mentions(findings(doctor(&home), "fail"), &["CI_TOKEN", "secrets.env"]);
}

#[test]
fn it_finds_a_typo_a_broken_guest_and_a_taken_port() {
    let home = registered_home();
    let hub = home.serve();
    home.write("guests/mangled.wasm", "broken");
    home.guest_problem("mangled");
    home.configure("filtres = []");
    assert_mentions(findings(doctor(&home), "fail"), &["mangled", "filtres"]);

    drop(hub);
    home.configure("");
    let _squatter = TcpListener::bind(home.address).unwrap();
    assert_mentions(findings(doctor(&home), "fail"), &[&home.address.to_string()]);
}

#[test]
fn it_finds_a_missing_registration_and_missing_tool_permissions() {
    let complaints = |home| findings(doctor(home), "fail") + &findings(doctor(home), "warn");
    let (unregistered, unpermitted) = (Home::new(), registered_home());
    fs::write(unpermitted.user_path(".claude/settings.json"), "{}").unwrap();

    assert_mentions(complaints(&unregistered), &["sluice init"]);
    assert_mentions(complaints(&unpermitted), &["mcp__sluice__ack"]);
}

#[test]
fn it_explains_an_unconfirmed_session() {
    let home = registered_home();
    let deaf = home.session().unconfirmed();
    home.message_when(&home.dev().send("anyone?"), "offered");

    let flag = "--dangerously-load-development-channels";
    assert_mentions(findings(doctor(&home), "warn"), &[&deaf.name, flag]);
}
