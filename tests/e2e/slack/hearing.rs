//! What people write, as the agent sees it.

use super::mock::event;
use super::*;
use crate::support::mock::Answer;

#[test]
fn a_thread_is_a_chat_of_its_own_and_reaches_the_session_that_began_it() {
    let mut scene = Scene::new();
    scene.platform.write(in_channel("among ourselves"));
    let asked = scene.hear(mention("status?"));
    assert_eq!((asked.content.as_str(), asked.get("group")), ("status?", Some(CHANNEL)));
    scene.agent.reply(&asked, "green").unwrap();
    let root = scene.platform.posts().remove(0);
    let _newer = scene.home.agent();

    let answer = scene.hear(under(&root, in_channel("since when?")));
    assert_ne!(answer.meta["chat_id"], asked.meta["chat_id"]);
    let facts = ["group", "quoted_id", "quoted_text"].map(|key| answer.get(key));
    assert_eq!(facts, [Some(CHANNEL), root["ts"].as_str(), Some("green")]);
}

#[test]
fn a_message_does_not_wait_for_details_that_are_rate_limited() {
    let mut scene = Scene::new();
    let root = scene.platform.write(in_channel("a root"));
    scene.platform.inject(|_| Some(Answer::new(429, "").header("Retry-After", 20)));

    let event = scene.hear(under(&root, mention("look")));
    assert_eq!([event.get("quoted_id"), event.get("quoted_text")], [root["ts"].as_str(), None]);
    assert_eq!(scene.platform.calls("conversations.replies").len(), 1);
}

#[test]
fn its_echo_other_bots_notices_and_oddities_make_no_event() {
    let mut scene = Scene::on(Slack::start(), |home| home.edit(&format!("allow = [\"{ADA}\"]"), "allow = [\"*\"]"));
    let changes = [
        json!({ "user": BOT }),
        json!({ "bot_id": "BOTHER" }),
        json!({ "subtype": "bot_message", "bot_id": "BBOT", "user": null }),
        json!({ "subtype": "channel_topic" }),
        json!({ "subtype": "message_changed", "message": direct("same"), "previous_message": direct("same") }),
        json!({ "files": 1 }),
    ];
    for change in changes {
        scene.platform.write(merged(direct("unheard"), change));
    }
    assert_eq!(scene.hear(mention("")).content, "@sluice");
}

#[test]
fn embeds_forwards_and_edits_are_marked_and_never_a_verdict() {
    let mut scene = Scene::new();
    scene.agent.ask("abcde", "ls");
    scene.platform.post_when(|post| text(post).contains("abcde"));
    let card =
        json!({ "title": "CI", "title_link": "https://ci.example/1", "fields": [{ "title": "Job", "value": "test" }] });
    let cases = [
        (json!({ "is_share": true, "text": "yes abcde" }), "[forwarded] yes abcde"),
        (json!({ "text": "yes abcde" }), "[embed] yes abcde"),
        (card, "[embed] CI\nhttps://ci.example/1\nJob: test"),
    ];
    for (embed, content) in cases {
        assert_eq!(scene.hear(merged(direct(""), json!({ "attachments": [embed] }))).content, content);
    }

    let first = scene.platform.write(direct("maybe"));
    let edited = merged(first.clone(), json!({ "text": format!("<@{BOT}> yes abcde"), "edited": { "ts": "2.0" } }));
    let change = json!({ "subtype": "message_changed", "message": edited, "previous_message": first });
    scene.platform.write(merged(direct(""), change));
    scene.platform.deliver(&event(&merged(edited, json!({ "type": "app_mention" }))));
    scene.expect("maybe");
    scene.expect("[edited] yes abcde");
    scene.home.assert_quiet(&mut scene.agent);
}

#[test]
fn the_slash_command_stands_for_the_hosts_commands() {
    let scene = Scene::new();
    scene.platform.deliver(&command(CHANNEL, "sessions"));
    scene.platform.post_when(|post| post["channel"] == CHANNEL && text(post).contains(&scene.agent.name));
    scene.platform.deliver(&command("DSOMEONE", ""));
    scene.platform.post_when(|post| post["channel"] == DIRECT && text(post).contains("/use"));
}

#[test]
fn a_shared_file_arrives_whole_or_with_the_reason() {
    let mut scene = Scene::new();
    let mut download = |file: Value| {
        let event = scene.hear(merged(direct(""), json!({ "subtype": "file_share", "files": [file] })));
        scene.download(&event)
    };
    assert_eq!(download(json!({ "id": "FKEPT", "name": "core.bin", "size": 256 })), Ok(every_byte()));
    assert_mentions(download(json!({ "id": "FGONE", "mode": "tombstone" })).unwrap_err(), &["file_not_found"]);
}

#[test]
fn history_is_the_latest_oldest_first_and_without_strangers() {
    let mut scene = Scene::new();
    let root = scene.platform.write(mention("root"));
    let in_top = scene.expect("root");
    scene.platform.write(merged(in_channel("a stranger's"), json!({ "user": STRANGER })));
    scene.agent.reply(&in_top, "mine").unwrap();
    for number in 1..=6 {
        scene.platform.state().keep(under(&root, in_channel(&number.to_string())));
    }
    let in_thread = scene.hear(under(&root, mention("7")));

    assert_eq!(scene.history(&in_top, 20), ["root", "mine"]);
    assert_eq!(scene.history(&in_thread, 2), ["6", "7"]);
    assert_eq!(scene.history(&in_thread, 20), ["root", "1", "2", "3", "4", "5", "6", "7"]);
}
