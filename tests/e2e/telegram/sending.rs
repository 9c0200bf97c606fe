//! Replies, edits and reactions.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::mock::{refusal, too_many_requests};
use super::*;
use crate::support::mock::Answer;

/// Makes three messages.
fn long_code() -> String {
    ["if a < b && c { println!(\"👨‍👩‍👧‍👦 <b>\") }"; 220].join("\n")
}

/// Has the `nth` `sendMessage` from now on fail.
fn fail_message(bot: &Bot, nth: usize, answer: fn() -> Answer) {
    let count = AtomicUsize::new(1);
    bot.inject(move |method, _| (method == "sendMessage" && count.fetch_add(1, Ordering::SeqCst) == nth).then(answer));
}

#[test]
fn a_long_reply_stays_in_its_topic_and_waits_out_a_429() {
    let mut scene = Scene::new();
    let event = scene.hear(in_topic(33, "show me"));
    assert_eq!((event.content.as_str(), event.get("group")), ("show me", Some(GROUP.to_string().as_str())));
    assert_eq!(scene.bot.call_when("sendChatAction", |_| true)["message_thread_id"], 33);
    let notes = scene.home.user_path("project/notes.txt");
    std::fs::write(&notes, "milk").unwrap();
    fail_message(&scene.bot, 2, || too_many_requests(1));

    let began = Instant::now();
    let text = format!("```rust\n{}\n```", long_code());
    scene
        .call("reply", &event, json!({ "text": text, "reply_to": event.meta["message_id"], "files": [notes] }))
        .unwrap();

    assert!(began.elapsed() >= Duration::from_secs(1));
    let parts = scene.bot.calls("sendMessage");
    assert_eq!(parts.iter().map(|part| part["shown"].as_str().unwrap()).collect::<Vec<_>>().join("\n"), long_code());
    let all = [parts, scene.bot.calls("sendDocument")].concat();
    assert!(all.iter().all(|sent| sent["chat_id"] == GROUP && sent["message_thread_id"] == 33), "{all:?}");
    let quoted: Value = all.iter().map(|sent| sent["reply_parameters"]["message_id"].clone()).collect();
    assert_eq!(quoted, json!([1, null, null, null]));

    assert_ne!(scene.hear(in_topic(34, "and here")).meta["chat_id"], event.meta["chat_id"]);
}

#[test]
fn a_send_that_fails_midway_says_how_much_went_out() {
    let mut scene = Scene::new();
    let event = scene.hear(direct("show me"));
    let faults = [
        ((|| Answer::HangUp) as fn() -> Answer, "request to 127.0.0.1"),
        (|| too_many_requests(300), "try again in 300 s"),
        (|| refusal(403, "Forbidden: bot was blocked by the user"), "blocked by the user"),
    ];
    for (round, (fault, why)) in (1..).zip(faults) {
        fail_message(&scene.bot, 3, fault);

        assert_mentions(scene.agent.reply(&event, &long_code()).unwrap_err(), &["2 parts", why]);

        assert_eq!(scene.bot.calls("sendMessage").len(), 2 * round, "nothing is sent twice");
    }
}

#[test]
fn refused_markup_is_sent_once_as_plain_text() {
    let mut scene = Scene::new();
    let event = scene.hear(direct("hi"));
    fail_message(&scene.bot, 1, || refusal(400, "Bad Request: can't parse entities"));

    scene.agent.reply(&event, "**1 < 2**, see [this](https://example.com)").unwrap();

    let [sent] = &scene.bot.calls("sendMessage")[..] else { panic!("expected one message") };
    assert_eq!((&sent["text"], &sent["parse_mode"]), (&json!("1 < 2, see this (https://example.com)"), &Value::Null));
    assert_eq!(sent["link_preview_options"]["is_disabled"], true);
}

#[test]
fn the_agent_edits_and_reacts() {
    let mut scene = Scene::new();
    let event = scene.hear(direct("hi"));
    scene.agent.reply(&event, "working").unwrap();
    let mine = scene.bot.calls("sendMessage")[0]["message_id"].to_string();
    let mut edit = |text: &str| scene.call("edit_message", &event, json!({ "message_id": mine, "text": text }));

    edit("*done*").unwrap();
    edit("*done*").unwrap();
    assert_mentions(edit(&long_code()).unwrap_err(), &["one message"]);

    let mut react = |emoji| scene.call("react", &event, json!({ "message_id": "1", "emoji": emoji }));
    react("❤️").unwrap();
    assert_mentions(react("✅").unwrap_err(), &["👍"]);

    let edits: Value = scene.bot.calls("editMessageText").iter().map(|edit| edit["text"].clone()).collect();
    assert_eq!(edits, json!(["<i>done</i>"]));
    assert_eq!(scene.bot.calls("setMessageReaction")[0]["message_id"], 1);
    assert_omits(Value::from(scene.agent.tools()), &["fetch_messages"]);
}

#[test]
fn a_long_report_full_of_markup_arrives_whole() {
    let mut scene = Scene::new();
    let event = scene.hear(direct("report"));

    scene.agent.reply(&event, &"- **item**: `a < b`, see [why](https://example.com)\n".repeat(1000)).unwrap();

    let parts = scene.bot.calls("sendMessage");
    let lines: Vec<_> = parts.iter().flat_map(|part| part["shown"].as_str().unwrap().lines()).collect();
    assert_eq!(lines, ["• item: a < b, see why"; 1000]);
}
