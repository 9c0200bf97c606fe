//! Against the Web API of `emulate`, which others wrote. It has no Socket Mode, so the mock brings the events.

use std::process::Command;

use super::*;
use crate::support::mock::Answer;

const ADMIN_TOKEN: &str = "a-token-for-the-emulators-admin";
const ADMIN: &str = "U000000001";
const GENERAL: &str = "C000000001";

/// The scopes that the manual's app manifest asks for. The emulator refuses a call that needs another.
fn documented_scopes() -> String {
    let manual = std::fs::read_to_string(checkout("docs/slack.md")).unwrap();
    manual.split_once("bot: [").unwrap().1.split_once(']').unwrap().0.into()
}

#[test]
#[ignore = "needs Node.js and the npm registry"]
fn the_emulator_takes_every_call() {
    let (slack, spare) = (Slack::start(), Home::unmade());
    let folder = npm_install("tests/emulators/slack");
    let seed = json!({
        "strict_scopes": true,
        "users": [{ "name": "sluice" }],
        "tokens": [
            { "token": slack.tokens()[1], "user": "sluice", "scopes": documented_scopes() },
            { "token": ADMIN_TOKEN, "user": ADMIN },
        ],
    });
    let words = ["serve.js", &spare.address.port().to_string(), &slack.server.url(), &seed.to_string()];
    let emulator = Process::piped(Command::new("node").args(words).current_dir(&folder));
    emulator.stdout.wait_for("ready");

    let address = spare.address;
    let forward = move |method: &str, target: &str, headers: &[(&str, &str)], body: Vec<u8>| {
        let request = http::Request::builder().method(method).uri(format!("http://{address}{target}"));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let client = ureq::Agent::new_with_config(ureq::config::Config::builder().proxy(None).build());
        client.run(request.body(body).unwrap()).unwrap().body_mut().read_to_vec().unwrap()
    };
    let as_admin = |method: &str, arguments: Value| {
        let headers = [("authorization", &*format!("Bearer {ADMIN_TOKEN}")), ("content-type", "application/json")];
        let answer = forward("POST", &format!("/api/{method}"), &headers, arguments.to_string().into());
        serde_json::from_slice::<Value>(&answer).unwrap()
    };
    slack.inject(move |request| {
        let headers = ["authorization", "content-type"].map(|name| Some((name, request.header(name)?)));
        let headers: Vec<_> = headers.into_iter().flatten().collect();
        let is_emulated = !["/api/apps.connections.open", "/link/"].contains(&request.path());
        is_emulated.then(|| Answer::new(200, forward(&request.method, &request.target, &headers, request.body.clone())))
    });
    let mut scene = Scene::on(slack, |home| {
        home.edit(ADA, ADMIN);
        home.edit(&format!("{CHANNEL}]\nmention = true"), &format!("{GENERAL}]\nmention = false"));
    });
    let say = |arguments: Value| {
        let arguments = merged(arguments, json!({ "channel": GENERAL }));
        merged(as_admin("chat.postMessage", arguments)["message"].take(), json!({ "channel": GENERAL }))
    };

    let root = say(json!({ "text": "ping" }));
    let in_top = scene.hear(root.clone());
    assert_eq!(in_top.get("user_name"), Some("admin"));
    let in_thread = scene.hear(say(json!({ "text": "here", "thread_ts": root["ts"] })));
    assert_eq!(in_thread.get("quoted_text"), Some("ping"));

    scene.call("reply", &in_thread, json!({ "text": "**pong**", "files": [scene.file("a.bin")] })).unwrap();
    let thread =
        || as_admin("conversations.replies", json!({ "channel": GENERAL, "ts": root["ts"] }))["messages"].take();
    assert_eq!(thread()[2]["text"], "*pong*");
    let pong = json!({ "message_id": thread()[2]["ts"] });
    scene.call("edit_message", &in_thread, merged(pong.clone(), json!({ "text": "done" }))).unwrap();
    scene.call("react", &in_thread, merged(pong, json!({ "emoji": "👀" }))).unwrap();
    assert_eq!(thread()[2]["reactions"][0]["name"], "eyes");
    assert_eq!(scene.history(&in_top, 20), ["ping"]);
    assert_eq!(scene.history(&in_thread, 20), ["ping", "here", "[edited] done"]);

    let shared = scene.hear(merged(thread()[3].take(), json!({ "channel": GENERAL, "user": ADMIN })));
    assert_eq!((shared.get("file_name"), scene.download(&shared)), (Some("a.bin"), Ok(every_byte())));

    scene.agent.ask("abcde", "cargo test");
    let prompt = within(PATIENCE, "the prompt is in a direct chat", || {
        let direct = as_admin("conversations.list", json!({ "types": "im" }))["channels"].get(0)?["id"].clone();
        as_admin("conversations.history", json!({ "channel": direct }))["messages"].get(0).cloned()
    });
    assert_mentions(&prompt["blocks"], &["cargo test", "Allow", "Deny"]);
}
