//! `sluice guest test`, `inspect` and `list`.

use std::fs;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::*;

/// Puts a file into the folder where commands run.
fn put(home: &Home, name: &str, contents: impl AsRef<[u8]>) {
    let path = home.user_path("project").join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

#[track_caller]
fn report(home: &Home, arguments: &[&str]) -> Value {
    serde_json::from_str(&home.run(&[&["guest"], arguments, &["--json"]].concat()).success()).unwrap()
}

/// What a run printed, which must have ended in 1.
#[track_caller]
fn failed(output: Output) -> String {
    assert_eq!(output.status.code(), Some(1), "{output:#?}");
    output.stdout
}

#[test]
fn test_shows_the_decision_a_diff_meta_the_log_time_and_memory() {
    let home = Home::new();
    put(&home, "shout.wasm", guest("shout"));

    let printed = home.run(&["guest", "test", "shout.wasm", "--text", "SAME\ncafé"]).success();

    assert_mentions(&printed, &["replace", " ms", " MiB", "-café", "+CAFÉ", "volume", "loud", "shouting 10 bytes"]);
    assert_omits(printed, &["-SAME"]);
}

#[test]
fn test_measures_the_memory_that_the_guest_took() {
    let home = Home::new().with_guests(&["hoard"]);

    let outcome = report(&home, &["test", "hoard", "--text", "20"]);

    assert!((20..24).contains(&(outcome["memory_bytes"].as_u64().unwrap() >> 20)), "{outcome}");
    assert!(outcome["micros"].as_u64().unwrap() > 0);
}

#[test]
fn test_reads_a_file_or_standard_input() {
    let home = Home::new().with_guests(&["shout"]);
    put(&home, "note.txt", "from a file\r\n");
    put(&home, "latin-1.txt", b"caf\xe9");

    assert_eq!(report(&home, &["test", "shout", "--file", "note.txt"])["content"], "FROM A FILE\r\n");

    let mut piped = home.spawn(&["guest", "test", "shout", "--file", "-"]);
    piped.type_in("from a pipe");
    assert_mentions(piped.finish().success(), &["+FROM A PIPE"]);

    assert_mentions(home.run(&["guest", "test", "shout", "--file", "latin-1.txt"]).failure(), &["UTF-8"]);
    assert_mentions(home.run(&["guest", "test", "shout", "--file", "gone.txt"]).failure(), &["no gone.txt"]);
}

#[test]
fn test_runs_a_logged_message_as_it_arrived() {
    let home = Home::new().with_guests(&["shout"]);
    let _hub = home.serve();
    let id = home.ci().topic("deploys").send("quietly");

    let program = r#"program=[., $sender, $source, $topic] | join(" ")"#;
    let outcome = report(&home, &["test", "jq", "--event", &id, "--config", program]);

    assert_eq!(outcome["content"], "quietly ci local deploys");
}

#[test]
fn test_takes_a_sender_and_meta() {
    let program = r#"program=$sender + " " + $meta.query"#;
    let arguments = ["test", "jq", "--text", "hi", "--sender", "ana", "--meta", "query=a=1", "--config", program];

    assert_eq!(report(&Home::new(), &arguments)["content"], "ana a=1");
}

#[test]
fn test_uses_the_guests_settings_unless_others_are_given() {
    let home = Home::with("[guests.label]\nconfig.label = 'stored'").with_guests(&["label"]);
    let test = ["test", "label", "--text", "it is"];

    assert_eq!(report(&home, &test)["content"], "it is stored");
    assert_eq!(report(&home, &[&test[..], &["--config", "label=given"]].concat())["content"], "it is given");
    let refused = home.run(&["guest", "test", "label", "--text", "x", "--config", "label=7"]);
    assert_mentions(refused.failure(), &["refuses its settings", "expected a string"]);
}

#[test]
fn test_runs_a_reply_filter_on_request() {
    let home = Home::new().with_guests(&["censor"]);

    assert_mentions(home.run(&["guest", "test", "censor", "--text", "hi"]).failure(), &["--reply"]);
    assert_eq!(report(&home, &["test", "censor", "--text", "hi", "--reply"])["content"], "hi (checked)");
}

#[test]
fn a_trap_shows_the_panic_and_a_readable_backtrace() {
    let home = Home::new().with_guests(&["trap"]);

    let printed = failed(home.run(&["guest", "test", "trap", "--text", "boom"]));

    assert_mentions(&printed, &["failed", "the fuse was lit", "trap.rs:", "backtrace:", "at core::panicking::"]);
    assert_omits(printed, &["_ZN", "at _R"]);
}

#[test]
fn cases_report_each_unmet_expectation() {
    let home = Home::new().with_guests(&["shout"]);
    put(&home, "checks/input.txt", "from beside");
    put(
        &home,
        "checks/all.toml",
        "[[case]]\nname = 'right'\nfile = 'input.txt'\nexpect = { content = 'FROM BESIDE', meta.volume = 'loud' }
         [[case]]\nname = 'wrong'\ncontent = 'a'\nexpect = { decision = 'drop', contains = 'b', meta.volume = 'low' }",
    );

    let printed = failed(home.run(&["guest", "test", "shout", "--cases", "checks/all.toml"]));

    assert_mentions(&printed, &["ok      right", "FAILED  wrong", "1 of 2 cases passed"]);
    assert_mentions(printed, &[r#""drop", got "replace""#, r#""b", got "A""#, r#""low", got "loud""#]);
}

#[test]
fn a_case_passes_on_a_failure_only_if_it_expects_one() {
    let home = Home::new().with_guests(&["trap"]);
    put(&home, "cases.toml", "[[case]]\ncontent = 'boom'\nexpect.content = 'boom'");
    assert_mentions(failed(home.run(&["guest", "test", "trap"])), &["0 of 1"]);

    put(&home, "cases.toml", "[[case]]\ncontent = 'boom'\nexpect.decision = 'failed'");
    assert_mentions(home.run(&["guest", "test", "trap"]).success(), &["1 of 1"]);
}

#[test]
fn a_file_of_cases_that_would_check_nothing_is_refused() {
    let home = Home::new().with_guests(&["quiet"]);
    for (cases, complaint) in [
        ("[[case]]\ncontent = 'a'", "expects nothing"),
        ("[[case]]\ncontent = 'a'\nexpect.contnet = 'a'", "line 3"),
        ("# to do", "case"),
    ] {
        put(&home, "cases.toml", cases);
        assert_mentions(home.run(&["guest", "test", "quiet"]).failure(), &[complaint]);
    }
}

#[test]
fn a_file_of_cases_may_come_from_windows() {
    let home = Home::new().with_guests(&["shout"]);
    put(&home, "cases.toml", "\u{feff}[[case]]\r\ncontent = '''\r\né\r\nb'''\r\nexpect.content = \"É\\nB\"\r\n");

    assert_mentions(home.run(&["guest", "test", "shout"]).success(), &["1 of 1"]);
}

#[test]
fn inspect_shows_roles_imports_and_the_digest() {
    let home = Home::new();
    put(&home, "label.wasm", guest("label"));
    put(&home, "notes.wasm", "not a component");
    let digest = hex::encode(Sha256::digest(guest("label")));

    let found = report(&home, &["inspect", "label.wasm"]);

    assert_eq!((&found["roles"], &found["requests"]), (&json!(["filter", "setup"]), &json!([])));
    assert_eq!(found["digest"], digest);
    assert_mentions(&found["imports"], &["sluice:channel/config"]);
    assert_mentions(home.run(&["guest", "inspect", "label.wasm"]).success(), &[&digest, "filter", "no grants"]);
    assert_mentions(home.run(&["guest", "inspect", "notes.wasm"]).failure(), &["not WebAssembly"]);
}

#[test]
fn list_tells_dropped_in_named_and_unused_guests_apart() {
    let home = Home::with("[guests.summary]\nuse = 'jq'").with_guests(&["shout"]);

    let listed = report(&home, &["list"]);

    let row = |name: &str| items(&listed).iter().find(|row| row["name"] == name).unwrap();
    assert_mentions(row("shout"), &["shout.wasm", "every source"]);
    assert_mentions(row("summary"), &["bundled jq", "named in sluice.toml"]);
    assert_mentions(row("redact"), &["sluice add redact"]);
}

#[test]
fn an_adapter_is_tested_as_if_everyone_were_allowed_or_only_the_sender() {
    let home = Home::new();
    let body = include_str!("fixtures/issue-opened.json")
        .replace(r#""number": 7"#, r#""user": { "login": "ada" }, "number": 7"#);
    let test = ["guest", "test", "github", "--header", "X-GitHub-Event=issues", "--text", &body];
    assert_mentions(home.run(&test).success(), &["acme/widgets", "Only on Tuesdays"]);
    assert_omits(home.run(&[&test[..], &["--sender", "bob"]].concat()).success(), &["Only on Tuesdays"]);
}
