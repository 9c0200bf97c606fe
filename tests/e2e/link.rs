//! `sluice mcp` as a process and as an MCP server.

use std::process::Command;
use std::time::{Duration, Instant};

use rustix::process::Signal;
use serde_json::json;

use crate::support::*;

/// The client sends SIGKILL this long after it first asks the server to stop.
const EXIT_LIMIT: Duration = Duration::from_millis(500);
const MAX_DESCRIPTION_CHARS: usize = 2048;

#[test]
fn the_handshake_declares_a_channel_in_one_dialect() {
    let home = Home::with("instructions = 'Fix failing builds without asking.'");
    for dialect in DIALECTS {
        let server = home.session().dialect(dialect).spawned().handshake();

        assert_eq!(server["protocolVersion"], "2025-11-25");
        assert_eq!(
            server["capabilities"]["experimental"],
            json!({ format!("{dialect}/channel"): {}, format!("{dialect}/channel/permission"): {} })
        );
        let instructions = server["instructions"].as_str().unwrap();
        assert_mentions(instructions, &["reply", "chat_id", "ack", "Fix failing builds"]);
        assert!(instructions.chars().count() <= MAX_DESCRIPTION_CHARS);
    }
}

#[test]
fn the_relay_is_declared_only_if_some_source_authenticates() {
    let home = Home::new();
    let anonymous = "[sources.open]\npath = '/'\nauth = 'none'";
    home.write("sluice.toml", format!("listen = '{}'\n{anonymous}", home.address));

    let server = home.session().spawned().handshake();
    assert_eq!(server["capabilities"]["experimental"], json!({ "claude/channel": {} }));
}

#[test]
fn tools_are_always_loaded() {
    let home = Home::new();
    let tools = home.session().connected().tools();

    let mut names: Vec<_> = tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect();
    names.sort_unstable();
    assert_eq!(names, ["ack", "inbox", "reply"]);
    for tool in &tools {
        assert_eq!(tool["_meta"]["anthropic/alwaysLoad"], true, "{tool}");
        assert!(tool["description"].as_str().unwrap().chars().count() <= MAX_DESCRIPTION_CHARS);
    }
}

#[test]
fn wrong_tool_arguments_are_named() {
    let home = Home::new();
    let mut agent = home.agent();
    let cases = [
        ("reply", json!({ "chat_id": "c1", "text": "hi", "colour": "red" }), "colour"),
        ("reply", json!({ "chat_id": "c1" }), "text"),
        ("ack", json!({ "event_id": "1" }), "event_ids"),
        ("inbox", json!({ "page": 2 }), "page"),
    ];
    for (tool, arguments, culprit) in cases {
        assert_mentions(agent.call(tool, arguments).unwrap_err(), &[culprit]);
    }
}

#[test]
fn malformed_lines_do_not_end_the_session() {
    let home = Home::new();
    let mut agent = home.agent();

    agent.write("this is not JSON");
    agent.write(r#"{"jsonrpc":"2.0","method":"notifications/unheard_of"}"#);
    agent.write(r#"{"jsonrpc":"2.0","method":"notifications/claude/channel/permission_request"}"#);

    agent.request("ping", json!({}));
    home.assert_quiet(&mut agent);
}

#[test]
fn stdout_holds_only_json_rpc_even_with_no_path_and_a_talkative_guest() {
    let home = Home::new().with_guests(&["shout"]);
    let mut agent = home.session().env("PATH", "").confirmed();

    home.dev().send("anyone there?");
    assert_eq!(agent.event().content, "ANYONE THERE?");

    agent.close_stdin();
    assert!(agent.event_within(PATIENCE).is_none());
}

#[test]
fn events_wait_until_the_client_has_settled() {
    let home = Home::new();
    let _hub = home.serve();
    home.dev().send("early");

    let started = Instant::now();
    let mut agent = home.session().connected();
    assert_eq!(agent.event().content, "early");
    assert!(started.elapsed() >= Duration::from_millis(250));
}

/// Stops an agent's server, and returns how long its stdout stayed open.
fn time_to_exit(agent: &mut Agent, stop: impl Fn(&mut Agent)) -> Duration {
    let asked = Instant::now();
    stop(agent);
    assert!(agent.event_within(PATIENCE).is_none());
    asked.elapsed()
}

#[test]
fn a_signal_or_the_end_of_stdin_ends_it_quickly_and_cleanly() {
    let home = Home::new();
    for signal in [Some(Signal::INT), Some(Signal::TERM), Some(Signal::HUP), None] {
        promptly(EXIT_LIMIT, || {
            let mut agent = home.agent();
            let _open_connection = home.dev().listen();
            let took = time_to_exit(&mut agent, |agent| match signal {
                Some(signal) => agent.process.signal(signal),
                None => agent.close_stdin(),
            });
            assert!(agent.process.exit_status().success(), "after {signal:?}");
            took
        });
    }
}

#[test]
fn a_killed_client_leaves_no_orphan_behind_a_shell_wrapper() {
    let home = Home::new();
    promptly(EXIT_LIMIT, || {
        let mut wrapper = home.program("sh");
        wrapper.args(["-c", "\"$0\" mcp --name wrapped; true", env!("CARGO_BIN_EXE_sluice")]);
        let mut agent = Agent::spawn(wrapper, "wrapped", "claude");
        agent.handshake();
        home.joined(&agent);

        time_to_exit(&mut agent, |agent| {
            agent.process.kill();
            agent.close_stdin();
        })
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_closed_stderr_causes_no_crash_and_no_spin() {
    let home = Home::new().with_guests(&["shout"]);
    let (_, stderr) = std::io::pipe().unwrap();
    let command = home.command(&["mcp", "--name", "mute"]);
    let mut agent = Agent::spawn_with_stderr(command, "mute", "claude", stderr.into());
    agent.handshake();
    home.joined(&agent);

    home.configure("worth_a_complaint = true");
    home.status_when("the typo is noticed", |status| status["problems"] != json!([]));
    home.assert_quiet(&mut agent);

    let before = agent.process.cpu_ticks();
    assert!(agent.event_within(Duration::from_secs(1)).is_none());
    let hundredths = agent.process.cpu_ticks() - before;
    assert!(hundredths < 10, "idle, yet used {hundredths}% of a core");
}

#[test]
#[ignore = "needs Node.js and the npm registry"]
fn the_official_typescript_sdk_holds_a_conversation() {
    let client = npm_install("tests/mcp-sdk");
    Process::piped(Command::new("npm").args(["run", "build"]).current_dir(&client)).finish().success();

    let home = Home::new();
    let mut node = home.program("node");
    node.arg(client.join("dist/client.js")).arg(env!("CARGO_BIN_EXE_sluice"));
    let client = Process::piped(&mut node);
    home.ready_hub();
    let mut stream = home.dev().listen();

    home.dev().send("ping");
    assert_eq!(stream.reply(), "dev said ping");
    home.dev().post(format!("yes {}", stream.prompt())).expect(200);

    assert_eq!(client.finish().success(), "abcde: allow\n");
}
