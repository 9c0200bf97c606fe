//! What the bot sends.

use std::time::{Duration, Instant};

use super::mock::{arguments, refusal};
use super::*;
use crate::support::mock::Answer;

#[test]
fn every_part_and_file_goes_in_the_thread() {
    let mut scene = Scene::new();
    let root = scene.platform.write(mention("show me"));
    let (in_top, in_thread) = (scene.agent.event(), scene.hear(under(&root, mention("again"))));
    let ((markdown, lines), file) = (long_code(), scene.file("a.bin"));

    for event in [in_top, in_thread] {
        let earlier = scene.platform.posts().len();
        let arguments = json!({ "text": markdown, "files": [file], "reply_to": event.meta["message_id"] });
        scene.call("reply", &event, arguments).unwrap();

        let posts = scene.platform.posts().split_off(earlier);
        let (upload, parts) = posts.split_last().unwrap();
        assert_eq!(code_in(parts.iter().map(text)), lines);
        assert_eq!(upload["upload"], json!({ "name": "a.bin", "bytes": every_byte() }));
        assert!(posts.iter().all(|post| post["channel"] == CHANNEL && post["thread_ts"] == root["ts"]));
    }
}

#[test]
fn a_rate_limit_is_waited_out_or_reported_with_what_was_sent() {
    let mut scene = Scene::new();
    let event = scene.hear(direct("go"));
    let mut waits = [Some(1), None, None, None, Some(600)].into_iter();
    scene.platform.inject(move |_| Some(Answer::new(429, "").header("Retry-After", waits.next()??)));

    let began = Instant::now();
    scene.agent.reply(&event, "soon").unwrap();
    assert!(began.elapsed() >= Duration::from_secs(1));

    let error = scene.agent.reply(&event, &long_code().0).unwrap_err();
    let posts = scene.platform.posts();
    assert_eq!(posts.len(), 3);
    assert_mentions(error, &["2 part", "try again in 600 s", posts[2]["ts"].as_str().unwrap()]);
}

#[test]
fn a_prompt_whose_markup_is_refused_goes_out_plain() {
    let mut scene = Scene::new();
    scene.platform.inject(|request| {
        (arguments(request)["blocks"][0]["text"]["type"] == "mrkdwn").then(|| refusal("invalid_blocks"))
    });
    scene.agent.ask("abcde", "cargo test");

    let prompt = scene.platform.post_when(|post| post["blocks"].is_array());
    assert_mentions(&prompt["blocks"][0]["text"], &["plain_text", "cargo test"]);
    assert_eq!(items(&prompt["blocks"][1]["elements"]).len(), 2);
}

#[test]
fn a_missing_scope_is_named_and_stops_nothing_else() {
    let mut scene = Scene::new();
    let event = scene.hear(direct("go"));
    let missing = json!({ "ok": false, "error": "missing_scope", "needed": "im:write" });
    scene.platform.inject(move |_| Some(Answer::json(200, &missing)));
    assert_mentions(scene.agent.reply(&event, "hello").unwrap_err(), &["needs the scope im:write"]);

    assert!(scene.platform.offer(&command(DIRECT, "status")));
    assert_eq!(scene.hear(direct("still there?")).content, "still there?");
}

#[test]
fn it_edits_and_reacts() {
    let mut scene = Scene::new();
    let event = scene.hear(direct("go"));
    scene.agent.reply(&event, "working").unwrap();
    let id = scene.platform.posts()[0]["ts"].clone();

    scene.call("edit_message", &event, json!({ "message_id": id, "text": "**done**" })).unwrap();
    let too_long = scene.call("edit_message", &event, json!({ "message_id": id, "text": long_code().0 }));
    assert_mentions(too_long.unwrap_err(), &["must fit one message"]);

    let mut react = |emoji| scene.call("react", &event, json!({ "message_id": id, "emoji": emoji }));
    for emoji in ["👍", "👍🏽", "✅", ":eyes:", "party-parrot"] {
        react(emoji).unwrap();
    }
    assert_mentions(react("≈").unwrap_err(), &["give its name"]);

    let post = &scene.platform.posts()[0];
    assert_eq!(text(post), "*done*");
    assert_eq!(post["reacted"], json!({ "+1": true, "white_check_mark": true, "eyes": true, "party-parrot": true }));
}
