//! Files that people edit. They go only to commands that parse them, since a hub would act on their addresses.

use serde_json::json;

use super::*;

const SETTINGS: &str = r#"listen = "127.0.0.1:8788"
instructions = """
Be brief."""
delivery = { events_per_minute = 20, confirm = true }

[sources.local]  # a comment
path = "/"
auth = "token"
tokens = { dev = "DEV_TOKEN" }
approvers = ["dev"]

[sources.signed]
path = "/signed"
auth = "hmac"
secret = ["OLD", "NEW"]
hmac = { header = "X-Sig", separator = ",", signed = "{timestamp}.{body}", timestamp = "t=" }
replies_to = "bot:1"

[sources.bot]
adapter = "bot"
allow = ["1"]
groups."-1" = { mention = false }

[guests.bot]
config.depth = 1
hosts = ["https://*.example.test", { url = "ws://[::1]:9", private = true }]
secrets.KEY = { host = "a.example.test", path = "/bot{}/" }
"#;

/// Runs a command that edits sluice.toml, and returns whether it did. Either way, nothing may be lost.
#[track_caller]
fn edits(home: &Home, settings: &[u8], command: &[&str]) -> bool {
    home.write("sluice.toml", settings);
    // Waited for directly, since polling would take longer than the command.
    let output = home.command(command).output().unwrap();
    let context = format!("{output:?} for {}", settings.escape_ascii());
    match output.status.code() {
        Some(0) => assert!(home.command(&["access", "list"]).output().unwrap().status.success(), "{context}"),
        Some(1) => {
            assert!(!output.stderr.is_empty() && !output.stderr.contains(&0x1b), "{context}");
            assert_eq!(std::fs::read(home.path("sluice.toml")).unwrap(), settings);
        }
        _ => panic!("{context}"),
    }
    output.status.success()
}

#[test]
fn settings_are_edited_or_refused_untouched() {
    let (home, mut spoiler) = (Home::new(), Spoiler::new());
    let allow = ["access", "allow", "bot", "2"];
    let values = toml::from_str(SETTINGS).unwrap();
    assert!(edits(&home, SETTINGS.as_bytes(), &allow));

    let edited = (0..cases()).filter_map(|case| {
        let settings =
            if case % 2 == 0 { spoiler.bytes(SETTINGS) } else { toml::to_string(&spoiler.json(&values)).ok()?.into() };
        Some(edits(&home, &settings, &allow))
    });

    assert_reached(edited, &[true, false]);
}

#[test]
fn an_access_file_is_imported_or_refused_without_harm() {
    let (home, mut spoiler) = (Home::new(), Spoiler::new());
    let group = json!({ "requireMention": true, "allowFrom": ["7"] });
    let good = json!({ "dmPolicy": "allowlist", "allowFrom": ["7", 8], "groups": { "-100": group } });

    let imported = (0..cases() / 4).map(|_| {
        std::fs::write(home.user_path("project/access.json"), spoiler.line(&good)).unwrap();
        edits(&home, SETTINGS.as_bytes(), &["access", "import", "bot", "access.json"])
    });

    assert_reached(imported, &[true, false]);
}
