//! Pairing, groups, and taking access away.

use serde_json::{Value, json};

use super::platform::{PEOPLE, Platform, logged};
use crate::support::{assert_mentions, assert_omits, items, pairing_code};

#[test]
fn a_stranger_gets_a_code_and_reaches_the_agent_only_once_paired() {
    let (platform, home) = Platform::with_home("");
    let mut agent = home.agent();
    platform.update(json!({ "sender": "eve", "name": "Eve\u{1b}[2J", "text": "let me in" }));
    let answer = platform.told("eve");
    home.assert_quiet(&mut agent);

    assert_mentions(home.run(&["access", "pair", "zzzzzz"]).failure(), &["nobody has that code"]);
    let said = home.run(&["access", "pair", &pairing_code(&answer).to_uppercase()]).success();
    assert_mentions(&said, &["eve", "Eve"]);
    assert_omits(said, &["\u{1b}", "approve"]);
    assert_mentions(platform.told("eve"), &["Paired"]);
    platform.reaches(&mut agent, "eve", "hello");
    assert_mentions(home.run(&["access", "pair", pairing_code(&answer)]).failure(), &["nobody has that code"]);
}

#[test]
fn strangers_get_few_codes_and_few_answers() {
    let (platform, home) = Platform::with_home(PEOPLE);
    let mut agent = home.agent();
    let first = platform.answer_to("s1", "/sessions");
    assert_eq!(platform.answer_to("s1", "again"), first);
    platform.says("s1", "and again");
    for sender in ["s2", "s3"] {
        assert_ne!(platform.answer_to(sender, "hi"), first);
    }
    platform.says("s4", "hi");
    platform.reaches(&mut agent, "ann", "still here");
    assert_mentions(platform.answer_to("ann", "/help"), &["/sessions"]);

    let listed: Value = serde_json::from_str(&home.run(&["access", "list", "--json"]).success()).unwrap();
    assert_eq!(items(&listed["pending"]).len(), 3);
    home.database().execute("update pairing set expires = 1", []).unwrap();
    assert_mentions(home.run(&["access", "pair", pairing_code(&first)]).failure(), &["15 minutes"]);
    assert_mentions(platform.answer_to("s4", "now?"), &["sluice access pair"]);
}

#[test]
fn direct_messages_can_go_unanswered_or_be_turned_off() {
    let (platform, home) = Platform::with_home(&format!("{PEOPLE}\ndirect = 'allowlist'"));
    let mut agent = home.agent();
    platform.says("eve", "hi");
    platform.reaches(&mut agent, "bob", "hi");
    home.edit("'allowlist'", "'disabled'");
    home.catch_up();
    platform.says("bob", "hi again");
    assert_mentions(platform.answer_to("ann", "/status"), &["Open sessions: 1"]);
    home.assert_quiet(&mut agent);
}

#[test]
fn a_group_needs_listing_a_mention_and_an_allowed_sender() {
    let (platform, home) = Platform::with_home(PEOPLE);
    let mut agent = home.agent();
    let in_group = |sender, text, mentioned| {
        platform.update(json!({ "sender": sender, "group": "-7", "text": text, "mentioned": mentioned }))
    };
    in_group("ann", "private chatter", false);
    in_group("ann", "not listed yet", true);
    platform.reaches(&mut agent, "ann", "marker");
    let log = Value::from(home.log("message"));
    assert_mentions(&log, &["sluice access group bot -7"]);
    assert_omits(log, &["private chatter"]);

    home.run(&["access", "group", "bot", "-7"]).success();
    home.catch_up();
    in_group("ann", "no mention", false);
    in_group("eve", "a stranger", true);
    in_group("bob", "for the bot", true);
    let event = agent.event();
    assert_eq!((event.content.as_str(), event.get("group")), ("for the bot", Some("-7")));
    agent.reply(&event, "done").unwrap();
    assert_eq!(platform.told("-7"), "done");

    home.run(&["access", "group", "bot", "-7", "--remove"]).success();
    home.catch_up();
    assert_mentions(agent.reply(&event, "more").unwrap_err(), &["closed"]);
}

#[test]
fn removing_a_sender_closes_their_conversation_and_their_prompts() {
    let (platform, home) = Platform::with_home(PEOPLE);
    let mut agent = home.agent();
    let event = platform.reaches(&mut agent, "ann", "hello");
    agent.ask("abcde", "make deploy");
    let prompt = platform.next("post");

    home.run(&["access", "remove", "bot", "ann"]).success();
    assert_mentions(&platform.next("edit")["text"], &["Closed"]);
    assert_mentions(platform.press("ann", &prompt["buttons"][0]), &["Only an approver"]);
    assert_mentions(agent.reply(&event, "hi").unwrap_err(), &["no longer allowed"]);
    home.assert_quiet(&mut agent);
}

#[test]
fn an_official_access_file_is_imported_without_making_approvers() {
    let (platform, home) = Platform::with_home("# mine");
    let groups = json!({ "-1": { "requireMention": false, "allowFrom": ["cy"] }, "-2": { "allowFrom": [] } });
    let access = json!({ "dmPolicy": "allowlist", "allowFrom": ["ann", 42], "groups": groups, "pending": {} });
    std::fs::write(home.user_path("project/access.json"), format!("\u{feff}{access:#}").replace('\n', "\r\n")).unwrap();
    assert_mentions(
        home.run(&["access", "import", "bot", "access.json"]).success(),
        &["senders 2, groups 2", "group -2"],
    );
    assert_mentions(home.read("sluice.toml"), &["# mine", "direct = \"allowlist\""]);

    let mut agent = home.agent();
    agent.ask("abcde", "ls");
    platform.update(json!({ "sender": "ann", "group": "-1", "text": "not on this group's list" }));
    platform.update(json!({ "sender": "eve", "group": "-2", "text": "a member", "mentioned": true }));
    platform.says("cy", "allowed only in the group");
    platform.update(json!({ "sender": "cy", "group": "-1", "text": "heard" }));
    assert_eq!(agent.event().content, "heard");
    platform.reaches(&mut agent, "42", "hello");
    assert_mentions(platform.answer_to("ann", "yes abcde"), &["Only an approver"]);
}

#[test]
fn a_file_that_is_no_access_file_changes_nothing() {
    let (_platform, home) = Platform::with_home("");
    let before = home.read("sluice.toml");
    for (text, cause) in
        [("{}", "no dmPolicy"), (r#"{"allowFrom": ["*"]}"#, "a user's id"), (r#"{"dmPolicy": "open"}"#, "open")]
    {
        std::fs::write(home.user_path("project/access.json"), text).unwrap();
        assert_mentions(home.run(&["access", "import", "bot", "access.json"]).failure(), &[cause]);
    }
    assert_eq!(home.read("sluice.toml"), before);
}

#[test]
fn a_groups_conversation_closes_only_with_the_last_of_those_who_spoke() {
    let (platform, home) = Platform::with_home(&format!("{PEOPLE}\ngroups.g.mention = false"));
    let mut agent = home.agent();
    platform.update(json!({ "sender": "ann", "group": "g", "text": "a question" }));
    platform.update(json!({ "sender": "bob", "group": "g", "text": "the last word" }));
    let (asked, _) = (agent.event(), agent.event());

    home.run(&["access", "remove", "bot", "bob"]).success();
    home.catch_up();
    agent.reply(&asked, "an answer").unwrap();
    home.run(&["access", "remove", "bot", "ann"]).success();
    home.catch_up();
    assert_mentions(agent.reply(&asked, "more").unwrap_err(), &["closed"]);
}

#[test]
fn turning_direct_messages_off_closes_their_conversations_and_no_retry_gets_past_it() {
    let (platform, home) = Platform::with_home(&format!("{PEOPLE}\ndirect = 'allowlist'"));
    let mut agent = home.agent();
    let event = platform.reaches(&mut agent, "bob", "hi");
    home.edit("'allowlist'", "'disabled'");
    home.catch_up();
    assert_mentions(agent.call("fetch_messages", json!({ "chat_id": event.get("chat_id") })).unwrap_err(), &["closed"]);

    platform.says("bob", "hi again");
    platform.answer_to("ann", "/status");
    assert_mentions(home.run(&["retry", &logged(&home, "disabled")]).success(), &["dropped"]);
    home.assert_quiet(&mut agent);
}

#[test]
fn what_a_removed_sender_left_waiting_reaches_no_session() {
    for hub_runs in [true, false] {
        let (platform, home) = Platform::with_home(PEOPLE);
        let hub = home.serve();
        platform.answer_to("bob", "parting words");
        platform.answer_to("ann", "still here");
        let _hub = hub_runs.then_some(hub);
        home.run(&["access", "remove", "bot", "bob"]).success();
        if hub_runs {
            home.catch_up();
        }
        assert_eq!(home.session().unconfirmed().event().content, "still here");
        home.message_when(&logged(&home, "sluice access allow bot bob"), "dropped");
    }
}
