//! The chat bots, each on its mock: what the platform sends, and the Markdown that the agent answers with.

use serde_json::{Value, json};

use super::*;
use crate::bots::{Platform, Scene};
use crate::discord::mock::Discord;
use crate::slack::mock::{Slack, envelope};
use crate::telegram::mock::Telegram;

const MARKDOWN: &str = "# T\n> *a* __b__ ~~c~~ `d` [e](f) <g>\n\n1. x\n   - y\n\n```rs\nz\n```\n\n|h|i|\n|-|-|\n|1|2|";
const LAST: &str = "the last message";

/// Sends spoiled events, which `good` makes from their ids, then a sound one. None may hold up what follows it.
#[track_caller]
fn fuzz<const N: usize>(
    (home, agent): (&Home, &mut Agent),
    good: impl Fn(u32) -> [Value; N],
    send: impl Fn(usize, Value),
    say: impl Fn(&str),
) {
    let mut spoiler = Spoiler::new();
    for (id, kind) in (1_000_000..).zip((0..N).cycle()).take(cases() as usize) {
        send(kind, spoiler.json(&good(id)[kind]));
    }
    say(LAST);
    let heard: Vec<_> = std::iter::repeat_with(|| agent.event()).take_while(|event| event.content != LAST).collect();
    assert_reached((0..cases() as usize).map(|case| case < heard.len()), &[true, false]);
    say("and now?");
    let question = agent.event();

    // The mocks refuse whatever markup their platforms would.
    for _ in 0..cases() / 4 {
        let markdown = spoiler.text(MARKDOWN);
        agent.reply(&question, &markdown).unwrap_or_else(|why| panic!("{why}: {markdown:?}"));
    }
    assert_omits(home.run(&["log", "--limit", "1000000"]).success(), &["wasm trap", "panicked"]);
    assert_unharmed(home, agent);
}

#[test]
fn telegram_takes_any_update() {
    let telegram = Telegram::start();
    let bot = telegram.bot("sluice_bot");
    let home = crate::telegram::home_with(&telegram.url(), &bot.token, "");
    let mut agent = home.agent();
    let ada = json!({ "id": crate::telegram::ADA, "first_name": "Ada" });
    let direct = json!({ "from": ada, "chat": { "id": ada["id"], "type": "private" } });
    let good = |id: u32| {
        let entities = json!([
            { "type": "mention", "offset": 0, "length": 11 },
            { "type": "pre", "offset": 12, "length": 2 },
            { "type": "text_link", "offset": 12, "length": 4, "url": "x" },
        ]);
        let message = |fields| merged(merged(direct.clone(), json!({ "message_id": id })), fields);
        let written = message(json!({ "text": "@sluice_bot 🦀 é", "entities": entities }));
        let file = json!({ "file_id": "f", "file_name": "a.txt", "file_size": 1 });
        [
            json!({ "message": written }),
            json!({ "edited_message": written }),
            json!({ "message": message(json!({ "text": "/status", "reply_to_message": written })) }),
            json!({ "message": message(json!({ "document": file, "forward_origin": { "sender_user": ada } })) }),
            json!({ "callback_query": { "id": id.to_string(), "from": ada, "data": "1 yes abcde" } }),
        ]
    };

    fuzz(
        (&home, &mut agent),
        good,
        |_, update| bot.push(if update.is_object() { update } else { json!({ "message": update }) }),
        |text| bot.deliver(merged(direct.clone(), json!({ "text": text, "message_id": 500 + text.len() }))),
    );
}

#[test]
fn slack_takes_any_envelope() {
    let Scene { mut agent, home, platform } = Scene::<Slack>::new();
    let direct = json!({ "type": "message", "channel": "DADA", "user": Slack::ADA });
    let good = |id: u32| {
        let text = "<@UBOT> <#C1|general> <x|a link> &lt; <!here> *é*";
        let written = merged(direct.clone(), json!({ "ts": format!("{id}.1"), "text": text, "thread_ts": "1.1" }));
        let edited = merged(written.clone(), json!({ "edited": { "ts": "2.2" }, "files": [{ "id": "F", "size": 1 }] }));
        let who = json!({ "user_id": Slack::ADA, "user_name": "ada", "channel_id": "DADA" });
        let (user, actions) = (json!({ "id": Slack::ADA }), json!([{ "value": "1 yes abcde" }]));
        [
            json!({ "event": merged(written.clone(), json!({ "channel": Slack::GROUP })) }),
            json!({ "event": merged(written, json!({ "attachments": [{ "is_share": true, "text": text }] })) }),
            json!({ "event": merged(direct.clone(), json!({ "subtype": "message_changed", "message": edited })) }),
            merged(who, json!({ "trigger_id": id.to_string(), "text": "status" })),
            json!({ "type": "block_actions", "user": user, "channel": { "id": "DADA" }, "actions": actions }),
        ]
    };
    let kinds = ["events_api", "events_api", "events_api", "slash_commands", "interactive"];

    fuzz(
        (&home, &mut agent),
        good,
        |kind, payload| assert!(platform.offer(&envelope(kinds[kind], payload.clone())), "it hung up on {payload}"),
        |text| drop(platform.write(merged(direct.clone(), json!({ "text": text })))),
    );
}

#[test]
fn discord_takes_any_event() {
    let Scene { mut agent, home, platform } = Scene::<Discord>::new();
    let ada = json!({ "id": Discord::ADA, "username": "ada" });
    let direct = json!({ "type": 0, "channel_id": "100", "channel_type": 1, "author": ada });
    let good = |id: u32| {
        let (content, mentions) = ("<@900> <@&5> <#1> <:crab:2> é", json!([{ "id": "900", "username": "sluice" }]));
        let written = merged(direct.clone(), json!({ "id": id.to_string(), "content": content, "mentions": mentions }));
        let message = |fields| merged(written.clone(), fields);
        [
            message(json!({ "channel_id": Discord::GROUP, "channel_type": null, "guild_id": "1" })),
            message(json!({ "referenced_message": written, "message_snapshots": [{ "message": written }] })),
            message(json!({ "edited_timestamp": "2027", "embeds": [{ "fields": [{ "name": "a", "value": "b" }] }] })),
            json!({ "type": 3, "id": id.to_string(), "token": "t", "user": ada, "data": { "custom_id": "1 no abcde" } }),
            json!({ "roles": [{ "id": "5", "tags": { "bot_id": "900" } }] }),
        ]
    };
    let kinds = ["MESSAGE_CREATE", "MESSAGE_CREATE", "MESSAGE_UPDATE", "INTERACTION_CREATE", "GUILD_CREATE"];

    fuzz(
        (&home, &mut agent),
        good,
        |kind, event| platform.dispatch(kinds[kind], event),
        |text| drop(platform.write(merged(direct.clone(), json!({ "content": text })))),
    );
}
