//! The two protocols of JSON lines: MCP from the agent, and the wire from links and commands.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::os::unix::net::UnixStream;

use serde_json::{Value, json};

use super::*;

fn tool_calls() -> [Value; 5] {
    [
        json!({ "name": "reply", "arguments": { "chat_id": "c1", "text": "done", "reply_to": "1" } }),
        json!({ "name": "ack", "arguments": { "event_ids": ["1", "2"] } }),
        json!({ "name": "inbox", "arguments": { "event_id": "2", "offset": 1 } }),
        json!({ "name": "inbox", "arguments": {} }),
        json!({ "name": "fetch_messages", "arguments": { "chat_id": "c1", "limit": 5 } }),
    ]
}

fn prompt() -> Value {
    json!({ "request_id": "abcde", "tool_name": "Bash", "description": "Run", "input_preview": "ls" })
}

/// A session with two events, which the calls above name.
fn scene() -> (Home, Agent) {
    let home = Home::with(UNLIMITED);
    let mut agent = home.agent();
    home.dev().send("žluťoučký kůň");
    agent.event();
    (home, agent)
}

#[test]
fn a_session_outlives_any_line_from_its_agent() {
    let (home, mut agent) = scene();
    let request = |method, params| json!({ "jsonrpc": "2.0", "id": "spoiled", "method": method, "params": params });
    let notice = |method, params| json!({ "jsonrpc": "2.0", "method": method, "params": params });
    let client = json!({ "name": "agent", "version": "1" });
    let mut good = vec![
        request("initialize", json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client })),
        request("server/discover", json!({ "_meta": { "io.modelcontextprotocol/protocolVersion": "2026-07-28" } })),
        request("tools/list", json!({ "cursor": "1" })),
        notice("notifications/cancelled", json!({ "requestId": "spoiled" })),
        notice("notifications/claude/channel/permission_request", prompt()),
        json!({ "jsonrpc": "2.0", "id": "spoiled", "result": {} }),
    ];
    good.extend(tool_calls().map(|call| request("tools/call", call)));

    let mut spoiler = Spoiler::new();
    for _ in 0..cases() / 16 {
        // A session of its own, so that no spoiled id is taken for that of a later request.
        let mut spoiled = home.session().connected();
        for _ in 0..64 {
            let line = spoiler.pick(&good);
            spoiled.write(&spoiler.line(line));
        }
        spoiled.write(r#"{"jsonrpc":"2.0","id":"last","method":"tools/call","params":{"name":"inbox"}}"#);
        spoiled.finish_call(&json!("last")).unwrap();
        assert_omits(spoiled.process.stderr.text(), &["panicked"]);
        spoiled.quit();
    }
    assert_unharmed(&home, &mut agent);
}

#[test]
fn a_tool_says_what_is_wrong_with_any_arguments() {
    let (home, mut agent) = scene();
    let (good, mut spoiler) = (tool_calls(), Spoiler::new());

    let succeeded = (0..2 * cases()).filter_map(|_| {
        let call = spoiler.pick(&good);
        let arguments = Some(spoiler.json(&call["arguments"])).filter(Value::is_object)?;
        let result = agent.call(call["name"].as_str().unwrap(), arguments.clone());
        if let Err(why) = &result {
            assert!(!why.is_empty() && !why.contains("its store"), "{arguments}: {why}");
        }
        Some(result.is_ok())
    });

    assert_reached(succeeded, &[true, false]);
    assert_unharmed(&home, &mut agent);
}

pub fn session() -> Value {
    json!({
        "id": 99, "name": "other", "project": "/work", "pid": 1, "topics": ["repo:a/b@*"],
        "topics_only": false, "listening": true, "pool": true,
    })
}

/// What a link may say once it has attached.
pub fn wire_messages() -> Vec<Value> {
    let mut messages = vec![
        json!({ "Written": [1, 2] }),
        json!({ "Prompt": [1, prompt()] }),
        json!({ "Ask": [2, { "Retry": [2] }] }),
        json!({ "Ask": [3, { "Status": { "settled": true } }] }),
    ];
    messages.extend(tool_calls().map(|mut call| {
        call["files"] = if call["name"] == "reply" { json!([{ "name": "a", "base64": "YQ==" }]) } else { json!([]) };
        json!({ "Ask": [4, { "Tool": call }] })
    }));
    messages
}

/// Sends `frames` and then a question. Returns whether the hub answers that, rather than hanging up.
fn is_answered(home: &Home, frames: &[String]) -> bool {
    let mut socket = UnixStream::connect(home.path("state/hub.sock")).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    let mut lines = BufReader::new(socket.try_clone().unwrap()).lines();
    let hello = lines.next().unwrap().unwrap();
    let last = json!({ "Ask": [777, { "Status": { "settled": false } }] });
    let _ = socket.write_all(format!("{hello}\n{}\n{last}\n", frames.join("\n")).as_bytes());
    let unless_hung_up = |line: std::io::Result<String>| {
        line.inspect_err(|error| assert_ne!(error.kind(), ErrorKind::WouldBlock, "no answer after {frames:?}")).ok()
    };
    let answer = lines.map_while(unless_hung_up).find(|line| line.starts_with(r#"{"Answer":[777,"#));
    answer.inspect(|answer| assert!(answer.contains(r#"{"Ok":"#), "{answer} after {frames:?}")).is_some()
}

#[test]
fn the_hub_answers_or_hangs_up_on_any_frame() {
    let (home, mut agent) = scene();
    let (session, good) = (session(), wire_messages());
    let attach = json!({ "Attach": session });
    assert!(good.iter().all(|frame| is_answered(&home, &[attach.to_string(), frame.to_string()])));

    for too_large in
        [json!({ "Attach": merged(session, json!({ "id": u64::MAX })) }), json!({ "Prompt": [u64::MAX, prompt()] })]
    {
        assert!(!is_answered(&home, &[too_large.to_string()]));
    }

    let mut spoiler = Spoiler::new();
    let answered = (0..2 * cases()).map(|case| {
        let frame = spoiler.pick(&good);
        match case % 4 {
            0 => is_answered(&home, &[spoiler.line(&attach), frame.to_string()]),
            _ => is_answered(&home, &[attach.to_string(), spoiler.line(frame)]),
        }
    });

    assert_reached(answered, &[true, false]);
    assert_unharmed(&home, &mut agent);
}
