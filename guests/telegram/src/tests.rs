//! How updates are read. tests/e2e/telegram has the rest.

use serde_json::{Value, json};
use sluice_guest::chat::{ChatMessage, take_received};

use crate::types::User;
use crate::updates::Updates;

const ME: i64 = 900;

fn updates() -> Updates {
    Updates::new(User { id: ME, is_bot: true, username: Some("sluice_bot".into()), ..User::default() })
}

/// A message from user 7 in a group, with these fields added or replaced.
fn message(fields: Value) -> Value {
    let mut message = json!({ "message_id": 5, "from": { "id": 7 }, "chat": { "id": -100, "type": "supergroup" } });
    message.as_object_mut().expect("an object").extend(fields.as_object().expect("an object").clone());
    message
}

fn heard(fields: Value) -> Option<ChatMessage> {
    updates().handle(&json!({ "update_id": 1, "message": message(fields) })).expect("it is handled");
    take_received().pop()
}

/// The content, and whether it mentions the bot.
fn read(text: &str, entities: &[(&str, usize, usize)]) -> Option<(String, bool)> {
    let entity = |&(kind, offset, length): &(&str, usize, usize)| json!({ "type": kind, "offset": offset, "length": length, "url": "https://example.com" });
    let heard = heard(json!({ "text": text, "entities": entities.iter().map(entity).collect::<Value>() }))?;
    Some((heard.content, heard.mentioned))
}

#[test]
fn only_this_bots_name_is_removed() {
    assert_eq!(read("😀 @Sluice_Bot go", &[("mention", 3, 11)]), Some(("😀 go".into(), true)));
    assert_eq!(read("@sluice_bot", &[("mention", 0, 11)]), Some(("@sluice_bot".into(), true)));
    assert_eq!(read("@sluice_bot2 go", &[("mention", 0, 12)]), Some(("@sluice_bot2 go".into(), false)));
    assert_eq!(read("@sluice_bot go", &[("code", 0, 11)]), Some(("@sluice_bot go".into(), false)));
    assert_eq!(read("/use@sluice_bot api", &[("bot_command", 0, 15)]), Some(("/use api".into(), true)));
    assert_eq!(read("/use@other_bot api", &[("bot_command", 0, 14)]), None);
}

#[test]
fn markup_that_changes_the_meaning_survives() {
    let content = |text, entities| read(text, entities).expect("a message").0;
    assert_eq!(content("👍 old", &[("strikethrough", 3, 3), ("text_link", 3, 3)]), "👍 ~~[old](https://example.com)~~");
    assert_eq!(content("ab", &[("strikethrough", 0, 1), ("text_link", 1, 1)]), "~~a~~[b](https://example.com)");
    assert_eq!(content("a\nb\nc", &[("blockquote", 0, 3)]), "> a\n> b\nc");
    assert_eq!(content("a\nb", &[("pre", 0, 3)]), "```\na\nb\n```");
    assert_eq!(content("yes abcde", &[("pre", 0, 9)]), "yes abcde");
}

#[test]
fn no_entities_lose_any_words() {
    const KINDS: [&str; 6] = ["mention", "bot_command", "text_link", "strikethrough", "pre", "blockquote"];
    for seed in 0..500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let entity = |_| (KINDS[random.usize(..KINDS.len())], random.usize(..24), random.usize(..24));
        let entities: Vec<_> = (0..6).map(entity).collect();
        let (content, _) = read("1 @sluice_bot 2\n😀3", &entities).unwrap_or(("123".into(), false));
        assert_eq!(content.matches(char::is_numeric).collect::<String>(), "123", "seed {seed}");
    }
}

#[test]
fn stand_ins_and_bots_are_nobody() {
    assert!(heard(json!({ "text": "hi" })).is_some());
    for from in [json!({ "id": 1087968824 }), json!({ "id": 777000 }), json!({ "id": 8, "is_bot": true }), json!(null)]
    {
        assert_eq!(heard(json!({ "text": "hi", "from": from })), None);
    }
    assert_eq!(heard(json!({ "text": "hi", "sender_chat": { "id": -100 } })), None);
}

#[test]
fn words_that_were_passed_on_are_marked() {
    for (field, value, author) in [
        ("forward_origin", json!({ "sender_user_name": "Hidden" }), "Hidden"),
        ("forward_origin", json!({ "sender_chat": { "title": "News" } }), "News"),
        ("via_bot", json!({ "username": "inline_bot" }), "inline_bot"),
    ] {
        let heard = heard(json!({ "text": "yes abcde", field: value })).expect("a message");
        assert_eq!(heard.content, "[forwarded] yes abcde");
        assert_eq!(heard.meta, [("forwarded_from".into(), author.into())]);
    }
}

#[test]
fn a_quote_names_its_author() {
    let answer = |earlier| {
        let heard = heard(json!({ "text": "why?", "reply_to_message": message(earlier) })).expect("a message");
        (heard.quoted.map(|quote| quote.sender), heard.mentioned)
    };
    assert_eq!(answer(json!({ "from": { "id": ME, "is_bot": true } })), (Some(None), true));
    assert_eq!(answer(json!({})), (Some(Some("7".into())), false));
    assert_eq!(answer(json!({ "from": { "id": 777000 } })), (Some(Some("unknown".into())), false));
    assert_eq!(answer(json!({ "from": { "id": ME }, "forum_topic_created": {} })), (None, false));
}

#[test]
fn a_picked_quote_survives_from_any_chat() {
    let (picked, earlier) = (json!({ "text": "this bit" }), message(json!({ "text": "not all, this bit" })));
    let here = heard(json!({ "text": "why?", "quote": picked, "reply_to_message": earlier })).expect("a message");
    assert_eq!(here.quoted.expect("a quote").text, "this bit");
    assert_eq!(heard(json!({ "text": "why?", "quote": picked })).expect("a message").content, "why?\n\n> this bit");
}

#[test]
fn only_an_edit_that_changes_something_is_news() {
    let mut updates = updates();
    for (id, text) in ["one", "one", "two", "two", "one"].into_iter().enumerate() {
        let kind = if id == 0 { "message" } else { "edited_message" };
        updates.handle(&json!({ "update_id": id, kind: message(json!({ "text": text })) })).expect("it is handled");
    }
    let heard: Vec<_> = take_received().into_iter().map(|heard| format!("{} {}", heard.id, heard.content)).collect();
    assert_eq!(heard, ["900/-100/5 one", "900/-100/5/2 [edited] two", "900/-100/5/4 [edited] one"]);
}

#[test]
fn messages_without_text_are_described() {
    let content = |fields| heard(fields).map(|heard| heard.content);
    let location = json!({ "location": { "latitude": 1.5, "longitude": -2.0 } });
    assert_eq!(content(location).as_deref(), Some("[location] 1.5, -2"));
    assert_eq!(content(json!({ "sticker": { "file_id": "s", "emoji": "👍" } })).as_deref(), Some("[sticker] 👍"));
    assert_eq!(content(json!({ "new_chat_title": "Ops" })), None);
}
