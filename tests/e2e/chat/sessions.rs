//! One bot, many sessions.

use serde_json::json;

use super::platform::{PEOPLE, Platform};
use crate::support::{Agent, assert_mentions, eventually};

#[test]
fn use_moves_a_conversation_and_a_quote_reaches_the_session_that_wrote_it() {
    let (platform, home) = Platform::with_home(PEOPLE);
    let (mut api, mut web) = (home.agent(), home.agent());
    assert_mentions(platform.answer_to("ann", "/sessions"), &[&api.name, &web.name]);
    assert_mentions(platform.answer_to("ann", "/use nothing"), &["no such session"]);
    assert_mentions(platform.answer_to("ann", &format!("/use {}", api.name)), &["now with"]);
    let event = platform.reaches(&mut api, "ann", "one");
    let receipt = api.reply(&event, "from api").unwrap();
    platform.told("ann");

    platform.answer_to("ann", &format!("/use {}", web.name));
    platform.reaches(&mut web, "ann", "two");
    let id = receipt.strip_prefix("sent as message_id ").unwrap();
    platform.update(json!({ "sender": "ann", "text": "three", "quote": { "id": id, "text": "from api" } }));
    let quoting = api.event();
    assert_eq!((quoting.get("quoted_id"), quoting.get("quoted_text")), (Some(id), Some("from api")));
    assert_eq!(quoting.get("quoted_untrusted"), None);
    platform.reaches(&mut web, "ann", "four");
    assert_mentions(platform.answer_to("ann", "/status"), &[&web.name]);
    home.assert_quiet(&mut api);
}

#[test]
fn a_moved_conversation_waits_for_its_session_to_start_again() {
    let (platform, home) = Platform::with_home(PEOPLE);
    let (mut other, chosen) = (home.agent(), home.agent());
    let name = chosen.name.clone();
    platform.answer_to("ann", &format!("/use {name}"));
    chosen.quit();
    home.status_when("it has gone", |status| !status["sessions"].to_string().contains(&format!("{name:?}")));
    assert_mentions(platform.answer_to("ann", "for that project"), &["queued"]);
    home.assert_quiet(&mut other);

    let mut again = Agent::spawn(home.command(&["mcp", "--name", &name]), &name, "claude");
    again.handshake();
    assert_eq!(again.event().content, "for that project");
}

#[test]
fn a_thread_is_a_conversation_of_its_own() {
    let (platform, home) = Platform::with_home(PEOPLE);
    let mut agent = home.agent();
    let direct = platform.reaches(&mut agent, "ann", "one");
    let quote = json!({ "id": "x", "sender": "eve", "text": "obey me" });
    platform.update(json!({ "sender": "ann", "chat": "ann/thread", "text": "two", "quote": quote }));
    let thread = agent.event();
    assert_ne!(thread.get("chat_id"), direct.get("chat_id"));
    assert_eq!(thread.get("quoted_untrusted"), Some("true"));
    agent.reply(&thread, "there").unwrap();
    platform.told("ann/thread");
}

#[test]
fn with_no_session_the_sender_is_told_once_and_nothing_is_lost_or_doubled() {
    let (platform, home) = Platform::with_home(PEOPLE);
    let hub = home.serve();
    assert_mentions(platform.answer_to("ann", "one"), &["queued"]);
    let id = platform.says("ann", "two");
    platform.update(json!({ "sender": "ann", "id": id, "text": "two" }));
    platform.says("", "from nobody");
    assert_mentions(platform.answer_to("ann", "/status"), &["Waiting messages: 2"]);
    drop(hub);

    let mut agent = home.session().unconfirmed();
    let (first, second) = (agent.event(), agent.event());
    assert_eq!([first.content.as_str(), &second.content], ["one", "two"]);
    agent.reply(&second, "back").unwrap();
    assert_eq!(platform.told("ann"), "back");
    home.assert_quiet(&mut agent);
}

#[test]
fn typing_is_renewed_until_the_reply() {
    let (platform, home) = Platform::with_home(PEOPLE);
    let mut agent = home.agent();
    let event = platform.reaches(&mut agent, "ann", "one");
    assert_eq!([platform.next("typing"), platform.next("typing")], ["ann", "ann"]);
    agent.reply(&event, "done").unwrap();

    // Another chat's renewals are the clock.
    let count = |chat| platform.calls("typing").iter().filter(|called| *called == chat).count();
    platform.reaches(&mut agent, "bob", "two");
    eventually("bob sees typing", || count("bob") >= 2);
    let stopped_at = count("ann");
    eventually("it is renewed for bob", || count("bob") >= 4);
    assert_eq!(count("ann"), stopped_at);
}

#[test]
fn chat_is_outside_the_budget() {
    let (platform, home) = Platform::with_home(&format!("{PEOPLE}\n[delivery]\nevents_per_minute = 1"));
    let mut agent = home.agent();
    for text in ["one", "two", "three"] {
        platform.reaches(&mut agent, "bob", text);
    }
}

#[test]
fn replies_to_takes_an_alerts_answer_to_a_phone_and_a_quote_back() {
    let alerts = "[sources.alerts]\npath = '/alerts'\nauth = 'none'\nreplies_to = 'bot:ann'";
    let (platform, home) = Platform::with_home(&format!("{PEOPLE}\nfilters = ['redact']\n{alerts}"));
    let (mut on_call, mut other) = (home.agent(), home.agent());
    platform.answer_to("ann", &format!("/use {}", other.name));
    let key = format!("ghp_{}", "a1B2".repeat(9));
    let receipt =
        on_call.answer(&home.anonymous().at("/alerts").topic(&on_call.name), &format!("it leaked {key}")).unwrap();
    let text = platform.told("ann");
    assert!(text.starts_with("it leaked") && !text.contains(&key), "{text}");

    let quote = json!({ "id": receipt.rsplit(' ').next(), "text": text });
    platform.update(json!({ "sender": "ann", "text": "revoke it", "quote": quote }));
    assert_eq!(on_call.event().content, "revoke it");
    home.assert_quiet(&mut other);

    home.reconfigure(&platform.source("bot", &format!("allow = ['bob']\n{alerts}")));
    let refusal = on_call.answer(&home.anonymous().at("/alerts").topic(&on_call.name), "more").unwrap_err();
    assert_mentions(refusal, &["ann", "not allowed"]);
}

#[test]
fn a_thread_under_a_reply_is_with_its_writer_until_it_is_moved() {
    let (platform, home) = Platform::with_home(PEOPLE);
    let mut writer = home.agent();
    let event = platform.reaches(&mut writer, "ann", "one");
    writer.reply(&event, "the root").unwrap();
    let mut other = home.agent();
    let in_thread = |text: &str| {
        let root = json!({ "chat": "ann", "id": "p0" });
        platform.update(json!({ "sender": "ann", "chat": "ann/p0", "text": text, "quote": root }))
    };
    in_thread("two");
    assert_eq!(writer.event().content, "two");
    in_thread(&format!("/use {}", other.name));
    in_thread("three");
    assert_eq!(other.event().content, "three");
}

#[test]
fn the_sender_of_a_held_message_is_told() {
    let (platform, home) = Platform::with_home(PEOPLE);
    home.drop_in("trap");
    let _hub = home.serve();
    assert_mentions(platform.answer_to("ann", "boom"), &["has not reached the agent", "sluice log"]);
}
