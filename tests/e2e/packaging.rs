//! What ships beside the binary: the schema, completions and the plugin.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::*;

const SCHEMA: &str = "docs/sluice.schema.json";

fn read_json(path: PathBuf) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn schema_errors(settings: &str) -> Vec<String> {
    let schema = serde_json::from_str(&Home::unmade().run(&["schema"]).success()).unwrap();
    let settings = toml::from_str(settings).unwrap();
    jsonschema::validator_for(&schema).unwrap().iter_errors(&settings).map(|error| error.to_string()).collect()
}

/// The blocks of TOML in the manual that have a table of sluice.toml.
fn documented_settings() -> Vec<String> {
    let pages = fs::read_dir(checkout("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|page| page.extension().is_some_and(|extension| extension == "md"));
    let manual: String = pages.chain([checkout("README.md")]).map(|page| fs::read_to_string(page).unwrap()).collect();
    let blocks = manual.split("```toml\n").skip(1).map(|block| block.split_once("```").unwrap().0);
    let is_settings = |block: &&str| ["[sources.", "[guests.", "[nats"].iter().any(|table| block.contains(table));
    blocks.filter(is_settings).map(String::from).collect()
}

#[test]
fn the_committed_schema_is_that_of_the_config_types() {
    let printed = Home::unmade().run(&["schema"]).success();

    assert!(printed == fs::read_to_string(checkout(SCHEMA)).unwrap(), "run `cargo run -- schema > {SCHEMA}`");
}

#[test]
fn the_schema_takes_short_forms_and_marks_mistakes() {
    let short = "sources.a = { auth = 'svix', secret = 'A', replies_to = 'b:1' }\nguests.a.hosts = ['https://a.test']";
    assert_eq!(schema_errors(short), [""; 0]);

    for mistake in ["lisen = ''", "sources.a.auth = 'tokn'", "guests.a.hosts = [{}]", "delivery.confirm = 1"] {
        assert_eq!(schema_errors(mistake).len(), 1, "{mistake}");
    }
}

#[test]
fn every_example_in_the_manual_suits_the_schema_and_loads() {
    let (home, examples) = (Home::new(), documented_settings());
    assert!(examples.len() >= 10, "{examples:#?}");

    for example in examples {
        assert_eq!(schema_errors(&example), [""; 0], "{example}");
        // This one adds a line to a source that `sluice add` wrote.
        if !example.contains("replies_to") {
            home.write("sluice.toml", &example);
            let loaded = home.run(&["access", "list"]);
            let is_for_a_link = loaded.stderr.contains("hub is on another machine");
            assert!(loaded.status.success() || is_for_a_link, "{}{example}", loaded.stderr);
        }
    }
}

#[test]
#[ignore = "needs bash"]
fn bash_completes_public_commands_and_their_options() {
    let home = Home::unmade();
    let script = home.run(&["completions", "bash"]).success();
    let offers = |words: &str| {
        let ask = r#"COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _sluice "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}""#;
        let mut bash = home.program("bash");
        Process::piped(bash.args(["-c", &format!("{script}\n{ask}"), "bash"]).args(words.split(' '))).finish().success()
    };

    assert_eq!(offers("sluice comp"), "completions\n");
    assert_eq!(offers("sluice guest new x --lang p"), "python\n");
}

#[test]
fn the_plugin_has_the_version_of_the_binary() {
    let plugin = read_json(checkout("packaging/plugin/.claude-plugin/plugin.json"));

    assert_eq!(plugin["version"], env!("CARGO_PKG_VERSION"));
}

/// A user whose agent has the plugin, from a marketplace of their team.
fn plugin_user() -> Home {
    let home = Home::new();
    fs::create_dir(home.user_path(".claude")).unwrap();
    let settings = json!({ "enabledPlugins": { "sluice-extras@team": true, "sluice@team": true } });
    fs::write(home.user_path(".claude/settings.json"), settings.to_string()).unwrap();
    home
}

/// The findings about the agent, as `doctor` prints them with only this on PATH.
fn agent_findings(home: &Home, path: &Path) -> String {
    let report = Process::piped(home.command(&["doctor"]).env("PATH", path)).finish().stdout;
    let lines = report.lines().filter(|line| line.contains("registration") || line.contains("permissions"));
    lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
}

fn binary_folder() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_sluice")).parent().unwrap()
}

#[test]
fn with_the_plugin_init_registers_nothing_and_allows_the_plugins_tools() {
    let home = plugin_user();
    assert_mentions(agent_findings(&home, binary_folder()), &["warn permissions mcp__plugin_sluice_sluice__ack"]);

    let printed = home.run(&["init", "--yes"]).success();

    assert_mentions(printed, &["claude --dangerously-load-development-channels plugin:sluice@team"]);
    assert!(!home.user_path(".claude.json").exists());
    let allowed = ["ack", "inbox", "reply"].map(|tool| format!("mcp__plugin_sluice_sluice__{tool}"));
    assert_eq!(read_json(home.user_path(".claude/settings.json"))["permissions"]["allow"], json!(allowed));
    let findings = agent_findings(&home, binary_folder());
    assert_mentions(findings, &["ok registration in the plugin sluice@team", "ok permissions"]);
}

#[test]
fn a_plugin_that_the_project_disables_does_not_count() {
    let home = plugin_user();
    fs::create_dir(home.user_path("project/.claude")).unwrap();
    let settings = json!({ "enabledPlugins": { "sluice@team": false } });
    fs::write(home.user_path("project/.claude/settings.local.json"), settings.to_string()).unwrap();

    assert_mentions(home.run(&["init", "--yes"]).success(), &["Registered", "server:sluice"]);
}

#[test]
fn doctor_finds_a_plugin_without_its_binary_and_a_second_registration() {
    let home = plugin_user();
    assert_mentions(agent_findings(&home, &home.user_path("project")), &["fail registration", "not on PATH"]);

    fs::copy(checkout("packaging/plugin/.mcp.json"), home.user_path("project/.mcp.json")).unwrap();

    assert_mentions(agent_findings(&home, binary_folder()), &["warn registration the plugin sluice@team also"]);
}
