//! Updates that Telegram, or the authors of its libraries, wrote.

use super::*;

/// Words in the event that each file makes, in its content or as `key=value` meta. The other files make none.
const EVENTS: [(&str, &[&str]); 17] = [
    ("edited_message.default", &["[edited] Editing this message", "quoted_id=23758", "quoted_text=This message"]),
    ("message.command", &["/test\n"]),
    ("message.command_tag_valid", &["/test\n"]),
    ("message.default", &["Ciao\n", "user=456", "user_name=Bros", "message_id=123"]),
    ("message.different_topic", &["aaaa\n", "group=-1001234567489"]),
    ("message.different_topic_reply", &["bbbb\n", "quoted_id=70", "quoted_text=aaaa"]),
    ("message.document", &["document.pdf"]),
    ("message.entities", &["test bold underline 😆👍 [look here](http://google.it/)\n"]),
    ("message.forward_origin", &["[forwarded] Ciao\n", "user=456", "forwarded_from=Stickers"]),
    ("message.general_topic", &["foo\n"]),
    ("message.general_topic_reply", &["bbbb\n", "quoted_id=66"]),
    ("message.photo", &["asdasdasdasdasdasd", "photo.jpg"]),
    ("message.recorded-follow-up", &["how are you\n"]),
    ("message.recorded-mention", &["@vercelchatsdkbot hi\n"]),
    ("message.text", &["aaaaaaaaaa\n"]),
    ("message.topic", &["lòklò\n"]),
    ("message.voice", &["voice.ogg"]),
];

#[test]
#[ignore = "needs SLUICE_PAYLOADS"]
fn every_sample_makes_the_right_event_or_none() {
    let telegram = Telegram::start();
    let bot = telegram.bot("foo_bot");
    bot.state().files.insert("SAAS".into(), b"the largest size".into());
    let home = home_with(&telegram.url(), &bot.token, "");
    home.edit(&format!("allow = [\"{ADA}\"]"), "allow = [\"*\"]");
    home.edit("groups = {", "groups = { \"-1001234567489\" = { mention = false },");
    let mut agent = home.agent();

    let mut events = std::collections::BTreeMap::new();
    for (number, (name, mut update)) in (0..).zip(samples("telegram")) {
        // Several samples share a message id, and would be duplicates.
        if let Some(id) = update.pointer_mut("/message/message_id").filter(|_| name != "message.default") {
            *id = (1_000_000 + number).into();
        }
        bot.push(update);
        if let Some((known, words)) = EVENTS.iter().find(|(other, _)| *other == name) {
            let event = agent.event();
            let meta: String = event.meta.iter().map(|(key, value)| format!("{key}={value}\n")).collect();
            assert_mentions(format!("{}\n{meta}", event.content), words);
            agent.ack(event.id()).unwrap();
            events.insert(known.trim_start_matches("message."), event);
        }
        bot.deliver(direct(&name));
        let marker = agent.event();
        assert_eq!(marker.content, name);
        agent.ack(marker.id()).unwrap();
    }

    assert_eq!(events.len(), EVENTS.len());
    assert_eq!(bot.calls("answerCallbackQuery").len(), 3);
    assert_eq!(bot.call_when("getFile", |_| true)["file_id"], "SAAS");
    let chat = |name| &events[name].meta["chat_id"];
    assert_eq!(chat("general_topic"), chat("general_topic_reply"));
    assert_eq!(chat("topic"), chat("different_topic_reply"));
    assert_ne!(chat("topic"), chat("general_topic"));
    assert_eq!(events["topic"].get("quoted_id"), None);
    home.state_when("group 12345 is now 123456789");
}
