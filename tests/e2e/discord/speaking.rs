//! What the bot sends.

use std::time::{Duration, Instant};

use super::mock::refusal;
use super::*;
use crate::support::mock::{Answer, Request};

fn is_post(request: &Request) -> bool {
    request.method == "POST" && request.path().ends_with("/messages")
}

#[test]
fn every_part_and_file_stays_in_the_thread_and_inside_the_bucket() {
    let mut scene = Scene::new();
    let event = scene.hear(in_thread("show me"));
    let ((markdown, lines), files) = (long_code(), ["a.bin", "b.bin"].map(|name| scene.file(name)));

    let arguments = json!({ "text": markdown, "files": files, "reply_to": event.meta["message_id"] });
    scene.call("reply", &event, arguments).unwrap();

    let posts = scene.platform.posts();
    let (parts, uploads) = posts.split_at(5);
    assert_eq!(code_in(parts.iter().map(content)), lines);
    let expected = ["a.bin", "b.bin"].map(|name| json!({ "name": name, "bytes": every_byte() }));
    assert!(uploads.iter().map(|post| &post["upload"]).eq(&expected));
    assert!(posts.iter().all(|post| post["channel_id"] == THREAD));
    assert_eq!(posts[0]["message_reference"]["message_id"], event.meta["message_id"]);
    assert_eq!(scene.platform.state().rest.limited, 0);
}

#[test]
fn a_rate_limit_is_waited_out_or_reported_with_what_was_sent() {
    let mut scene = Scene::new();
    let event = scene.hear(direct("go"));
    let mut waits = [Some(0.4), None, None, None, Some(600.0)].into_iter();
    scene.platform.inject(move |request| {
        let seconds = is_post(request).then(|| waits.next())???;
        Some(Answer::json(429, &json!({ "retry_after": seconds })))
    });

    let began = Instant::now();
    scene.agent.reply(&event, "soon").unwrap();
    assert!(began.elapsed() >= Duration::from_millis(400));

    let error = scene.agent.reply(&event, &long_code().0).unwrap_err();
    let posts = scene.platform.posts();
    assert_eq!(posts.len(), 3);
    assert_mentions(error, &["2 part", "try again in 600 s", posts[2]["id"].as_str().unwrap()]);
}

#[test]
fn a_post_that_got_no_answer_is_repeated_under_the_same_nonce() {
    let mut scene = Scene::new();
    let event = scene.hear(direct("go"));
    let mut is_first = true;
    scene.platform.inject(move |request| (is_post(request) && std::mem::take(&mut is_first)).then_some(Answer::HangUp));
    scene.agent.reply(&event, "once").unwrap();
    scene.platform.inject(|request| is_post(request).then(|| refusal(403, "Missing Permissions")));
    assert_mentions(scene.agent.reply(&event, "never").unwrap_err(), &["403: Missing Permissions"]);

    let posts: Vec<_> = scene.platform.server.requests().into_iter().filter(is_post).map(|post| post.json()).collect();
    assert_eq!(posts.iter().map(content).collect::<Vec<_>>(), ["once", "once", "never"]);
    assert_eq!((&posts[0]["nonce"], &posts[0]["enforce_nonce"]), (&posts[1]["nonce"], &json!(true)));
    assert_ne!(posts[0]["nonce"], posts[2]["nonce"]);
}

#[test]
fn it_edits_and_reacts() {
    let mut scene = Scene::new();
    let event = scene.hear(direct("go"));
    scene.agent.reply(&event, "working").unwrap();
    let id = scene.platform.posts()[0]["id"].clone();

    scene.call("edit_message", &event, json!({ "message_id": id, "text": "**done**" })).unwrap();
    let too_long = scene.call("edit_message", &event, json!({ "message_id": id, "text": long_code().0 }));
    assert_mentions(too_long.unwrap_err(), &["must fit one message"]);
    assert_eq!(content(&scene.platform.posts()[0]), "**done**");

    for (emoji, encoded) in [("👍", "%F0%9F%91%8D"), ("#️⃣", "%23%EF%B8%8F%E2%83%A3"), ("<a:party:77>", "party%3A77")]
    {
        scene.call("react", &event, json!({ "message_id": id, "emoji": emoji })).unwrap();
        scene.platform.server.request_when(|request| request.target.ends_with(&format!("/reactions/{encoded}/@me")));
    }
    let elsewhere = scene.call("react", &event, json!({ "message_id": "../../200/messages/1", "emoji": "👍" }));
    assert_mentions(elsewhere.unwrap_err(), &["not a Discord id"]);
}
