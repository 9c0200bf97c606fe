//! What people write, as the agent sees it.

use super::*;

#[test]
fn in_a_server_it_hears_mentions_and_answers_to_itself() {
    let mut scene = Scene::new();
    let roles = json!([{ "id": "70", "tags": { "bot_id": BOT } }, { "id": "71", "tags": { "bot_id": "901" } }]);
    scene.platform.dispatch("GUILD_CREATE", json!({ "id": "1", "roles": roles }));
    // Roles are told only at a session's start.
    scene.platform.state().gateway.send(&json!({ "op": 7, "d": null }));
    let to_role = |role: &str| merged(in_channel(&format!("<@&{role}> by role")), json!({ "mention_roles": [role] }));

    scene.platform.write(in_channel("among ourselves"));
    scene.platform.write(to_role("71"));
    scene.platform.write(merged(in_thread("not listed"), json!({ "channel_id": "404" })));
    let by_role = scene.hear(to_role("70"));
    assert_eq!((by_role.content.as_str(), by_role.get("group")), ("by role", Some(CHANNEL)));

    let in_thread = scene.hear(merged(in_thread("ask <@!42>"), json!({ "mentions": [user(BOT), user(ADA)] })));
    assert_eq!((in_thread.content.as_str(), in_thread.get("group")), ("ask @ada", Some(CHANNEL)));
    assert_ne!(in_thread.meta["chat_id"], by_role.meta["chat_id"]);

    scene.agent.reply(&by_role, "which one?").unwrap();
    let asked = scene.platform.posts().remove(0);
    let answer = scene.hear(merged(in_channel("that one"), json!({ "type": 19, "referenced_message": asked })));
    assert_eq!([answer.get("quoted_id"), answer.get("quoted_text")], [asked["id"].as_str(), Some("which one?")]);
}

#[test]
fn bots_webhooks_notices_and_oddities_make_no_event() {
    let mut scene = Scene::on(Discord::start(), |home| home.edit(&format!("allow = [\"{ADA}\"]"), "allow = [\"*\"]"));
    let other_bot = json!({ "id": "901", "username": "other", "bot": true });
    let changes =
        [json!({ "author": other_bot }), json!({ "webhook_id": "5" }), json!({ "type": 6 }), json!({ "author": 1 })];
    for change in changes {
        scene.platform.write(merged(in_thread("unheard"), change));
    }
    let link = scene.platform.write(direct("https://example.com"));
    scene.platform.dispatch("MESSAGE_UPDATE", merged(link, json!({ "id": "1", "edited_timestamp": null })));
    scene.platform.write(in_thread(""));

    scene.expect("https://example.com");
    scene.expect("@sluice");
}

#[test]
fn embeds_forwards_and_edits_are_marked_and_never_a_verdict() {
    let mut scene = Scene::new();
    scene.agent.ask("abcde", "ls");
    scene.platform.post_when(|post| content(post).contains("abcde"));
    let fields = json!([{ "name": "Job", "value": "test" }]);
    let embed =
        json!({ "title": "CI failed", "url": "https://ci.example/1", "description": "on main", "fields": fields });
    let cases = [
        (json!({ "message_snapshots": [{ "message": { "content": "yes abcde" } }] }), "[forwarded] yes abcde"),
        (json!({ "embeds": [{ "description": "yes abcde" }] }), "[embed] yes abcde"),
        (json!({ "sticker_items": [{ "name": "/mute" }] }), "[sticker] /mute"),
        (
            json!({ "content": "see", "embeds": [embed] }),
            "see\n[embed] CI failed\nhttps://ci.example/1\non main\nJob: test",
        ),
    ];
    for (more, content) in cases {
        assert_eq!(scene.hear(merged(direct(""), more)).content, content);
    }

    let first = scene.platform.write(direct("maybe"));
    let edit = json!({ "content": "yes abcde", "edited_timestamp": "2026-01-05T00:50:03+00:00" });
    scene.platform.dispatch("MESSAGE_UPDATE", merged(first, edit));
    scene.expect("maybe");
    scene.expect("[edited] yes abcde");
    scene.home.assert_quiet(&mut scene.agent);
}

#[test]
fn an_attachment_is_fetched_from_a_fresh_address() {
    let mut scene = Scene::new();
    let files = json!({ "attachments": [{ "id": "8", "filename": "core.bin", "size": 256, "url": "expired:" }] });
    for more in [files.clone(), json!({ "message_snapshots": [{ "message": files }] })] {
        let event = scene.hear(merged(direct(""), more));
        assert_eq!(event.get("file_name"), Some("core.bin"));
        assert_eq!(scene.download(&event), Ok(every_byte()));
    }
}

#[test]
fn history_is_oldest_first_and_without_strangers() {
    let mut scene = Scene::new();
    let first = scene.hear(in_thread("one"));
    scene.agent.reply(&first, "two").unwrap();
    scene.platform.write(merged(in_thread("a stranger's"), json!({ "author": user(STRANGER) })));
    scene.platform.write(direct("elsewhere"));
    scene.platform.write(in_thread("three"));

    assert_eq!(scene.history(&first, 500), ["one", "two", "three"]);
    assert_eq!(scene.history(&first, 1), ["three"]);
}
