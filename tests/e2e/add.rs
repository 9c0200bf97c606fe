//! `sluice add` and `sluice secret set`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::*;

/// Puts a test guest into the folder where commands run.
fn download(home: &Home, example: &str, file: &str) {
    fs::write(home.user_path("project").join(file), guest(example)).unwrap();
}

fn settings(home: &Home) -> Value {
    toml::from_str(&home.read("sluice.toml")).unwrap()
}

#[test]
fn a_bundled_filter_applies_to_a_running_hub() {
    let home = Home::new();
    let mut agent = home.agent();

    home.run(&["add", "jq", "--as", "summary", "--source", "local", "--set", "program=.error", "--yes"]).success();

    let settings = settings(&home);
    assert_eq!(settings["guests"], json!({ "summary": { "use": "jq", "config": { "program": ".error" } } }));
    assert_eq!(settings["sources"]["local"]["filters"], json!(["summary"]));
    home.guest_when("summary", |guest| guest["state"] == "ready");
    home.ci().send(r#"{"error": "disk full"}"#);
    assert_eq!(agent.event().content, "disk full");
}

#[test]
fn requests_are_shown_and_nothing_is_granted_without_consent() {
    let home = Home::new();
    download(&home, "wishful", "lookup.wasm");
    let before = home.read("sluice.toml");
    let requests = ["Looks things up.", "store", "https://api.example.com", "LOOKUP_KEY", "X-Api-Key"];

    let output = home.run(&["add", "lookup.wasm"]);

    assert_mentions(&output.stdout, &requests);
    assert_mentions(output.failure(), &["nothing was added", "--yes"]);
    assert_mentions(home.run(&["guest", "inspect", "lookup.wasm"]).success(), &requests);
    assert_eq!(home.read("sluice.toml"), before);
    assert!(!home.path("guests/lookup.wasm").exists());
}

#[test]
fn consent_installs_the_file_with_its_grants_and_its_secret() {
    let home = Home::new();
    download(&home, "wishful", "lookup.wasm");

    let printed = home.run_typing(&["add", "lookup.wasm", "--yes"], "key-51c8e0a7\n").success();

    assert_mentions(&printed, &["Now send it a word."]);
    assert_omits(printed, &["key-51c8e0a7"]);
    let secrets = json!({ "LOOKUP_KEY": { "host": "api.example.com", "header": "X-Api-Key" } });
    let grants = json!({ "store": true, "hosts": ["https://api.example.com"], "secrets": secrets });
    assert_eq!(settings(&home)["guests"]["lookup"], grants);
    assert_mentions(home.read("secrets.env"), &["LOOKUP_KEY=key-51c8e0a7\n", DEV_TOKEN]);
    let _hub = home.serve();
    home.guest_when("lookup", |guest| guest["state"] == "ready");
}

#[test]
fn new_code_does_not_inherit_grants() {
    let home = Home::new();
    download(&home, "wishful", "lookup.wasm");
    assert_mentions(home.run(&["add", "lookup.wasm", "--yes"]).success(), &["sluice secret set LOOKUP_KEY"]);

    download(&home, "shout", "lookup.wasm");
    home.run(&["add", "lookup.wasm", "--yes"]).success();

    assert_eq!(settings(&home)["guests"]["lookup"], json!({}));
    assert_eq!(settings(&home)["filters"], json!(["lookup"]));
}

#[test]
fn a_guest_cannot_ask_to_choose_senders() {
    let home = Home::new();
    download(&home, "wishful", "lookup.wasm");

    let output = home.run(&["add", "lookup.wasm", "--yes", "--set", "asks=source.approvers = ['mallory']"]);

    assert_mentions(output.failure(), &["cannot ask for `approvers`"]);
    assert_omits(home.read("sluice.toml"), &["mallory"]);
}

#[test]
fn comments_layout_and_line_endings_are_kept() {
    for ending in ["\n", "\r\n"] {
        let home = Home::with("# Mine.\nfilters = []   # for all\n\n# Slow down.\n[delivery]\nevents_per_minute  =  5");
        let before = home.read("sluice.toml") + "\n# The end.\n";
        home.write("sluice.toml", before.replace('\n', ending));

        home.run(&["add", "redact", "--yes"]).success();

        let after = home.read("sluice.toml");
        let mut lines = after.split(ending);
        for line in before.replace("filters = []", r#"filters = ["redact"]"#).lines() {
            assert!(lines.any(|kept| kept == line), "lost {line:?} from {after:?}");
        }
        assert_omits(after.replace(ending, ""), &["\r", "\n"]);
    }
}

#[test]
fn a_pinned_guest_runs_only_as_that_very_file() {
    let home = Home::new();
    download(&home, "shout", "shout-1.2.wasm");

    home.run(&["add", "shout-1.2.wasm", "--as", "loud", "--pin", "--yes"]).success();

    assert_eq!(settings(&home)["guests"]["loud"]["sha256"], hex::encode(Sha256::digest(guest("shout"))));
    let test = || home.run(&["guest", "test", "loud", "--text", "hi"]);
    assert_mentions(test().success(), &["+HI"]);
    home.write("guests/loud.wasm", guest("quiet"));
    assert_mentions(test().failure(), &["not the `sha256`"]);
}

#[test]
fn what_cannot_be_added_changes_nothing() {
    let home = Home::new();
    download(&home, "shout", "redact.wasm");
    download(&home, "courier", "courier.wasm");
    let before = home.read("sluice.toml");

    for (arguments, complaint) in [
        (&["redact.wasm"][..], "--as"),
        (&["redact.wasm", "--as", "../up"], "cannot name a guest"),
        (&["redact", "--source", "nowhere"], "no source nowhere"),
        (&["courier.wasm"], "--source"),
        (&["jq"], "--set"),
        (&["jqq"], "jq, "),
    ] {
        assert_mentions(home.run(&[&["add", "--yes"], arguments].concat()).failure(), &[complaint]);
    }

    assert_eq!(home.read("sluice.toml"), before);
    assert_eq!(home.path("guests").read_dir().unwrap().count(), 0);
}

#[test]
fn a_secret_from_standard_input_replaces_the_old_one_at_once() {
    const TOKEN: &str = "new-$HOME#6b1f0c9d2e7a";
    let home = Home::new();
    home.write("secrets.env", format!("# Mine.\n{}", home.read("secrets.env")));
    let _hub = home.serve();

    let printed = home.run_typing(&["secret", "set", "CI_TOKEN"], &format!("{TOKEN}\r\n")).success();

    assert_omits(printed, &[TOKEN]);
    eventually("the new token works", || home.anonymous().bearer(TOKEN).post("hello").status == 200);
    home.ci().post("hello").expect(401);
    assert_mentions(home.read("secrets.env"), &["# Mine.", DEV_TOKEN]);
}

#[test]
fn a_first_secret_is_private_to_the_user() {
    let home = Home::unmade();

    home.run_typing(&["secret", "set", "API_KEY"], "key-51c8e0a7").success();

    assert_eq!(home.read("secrets.env"), "API_KEY=key-51c8e0a7\n");
    assert_eq!(home.path("secrets.env").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_secret_must_be_one_line_and_is_never_an_argument() {
    let home = Home::new();
    let before = home.read("secrets.env");

    for (input, complaint) in [("\n", "nothing was entered"), ("one\nDEV_TOKEN=two\n", "one line")] {
        assert_mentions(home.run_typing(&["secret", "set", "API_KEY"], input).failure(), &[complaint]);
    }
    assert_omits(home.run(&["secret", "set", "API_KEY=key-51c8e0a7"]).failure(), &["key-51c8e0a7"]);

    assert_eq!(home.read("secrets.env"), before);
}
