//! Permission prompts in a chat.

use serde_json::json;

use super::platform::{PEOPLE, Platform};
use crate::support::{assert_mentions, assert_omits, eventually};

#[test]
fn only_an_approver_gets_a_prompt_and_only_their_press_counts_once() {
    let (platform, home) = Platform::with_home(PEOPLE);
    let mut agent = home.agent();
    agent.ask("abcde", "rm -rf build");
    let prompt = platform.next("post");
    assert_eq!(prompt["chat"], "ann");
    assert_mentions(&prompt["text"], &["Bash", "project", "rm -rf build", "yes abcde"]);
    let (allow, deny) = (&prompt["buttons"][0], &prompt["buttons"][1]);

    assert_mentions(platform.press("bob", allow), &["Only an approver"]);
    assert_mentions(platform.answer_to("bob", "yes abcde"), &["Only an approver"]);
    assert_mentions(platform.press("ann", deny), &["deny"]);
    agent.expect_verdict("abcde", "deny");
    assert_mentions(&platform.next("edit")["text"], &["rm -rf build", "deny", "ann on bot"]);
    assert_mentions(platform.press("ann", allow), &["closed"]);
    home.assert_quiet(&mut agent);
}

#[test]
fn an_old_button_does_not_answer_a_new_prompt_with_the_same_code() {
    let (platform, home) = Platform::with_home(PEOPLE);
    let mut agent = home.agent();
    agent.ask("abcde", "ls");
    let old = platform.next("post");
    agent.ask("abcde", "rm -rf ~");
    assert_mentions(platform.told("ann"), &["yes abcde"]);
    assert_mentions(platform.press("ann", &old["buttons"][0]), &["closed"]);
    home.assert_quiet(&mut agent);
}

#[test]
fn a_typed_verdict_on_one_platform_closes_the_prompt_on_another() {
    let other = Platform::start();
    let (platform, home) = Platform::with_home(&format!("{PEOPLE}\n{}", other.source("second", "approvers = ['cy']")));
    let mut agent = home.agent();
    platform.reaches(&mut agent, "ann", "yes merge");
    agent.ask("abcde", "git push");
    platform.told("ann");
    other.told("cy");

    assert_mentions(other.answer_to("cy", "Yes ABCDE"), &["allow"]);
    agent.expect_verdict("abcde", "allow");
    assert_mentions(&platform.next("edit")["text"], &["allow", "cy on second"]);
    assert_mentions(platform.answer_to("ann", "no abcde"), &["closed"]);
    other.says("cy", "approving is not chatting");
    assert_mentions(other.answer_to("cy", "/status"), &["prompts are on"]);
    home.assert_quiet(&mut agent);
}

#[test]
fn a_long_preview_comes_whole_before_the_buttons() {
    let (platform, home) = Platform::with_home(PEOPLE);
    let mut agent = home.agent();
    let command = format!("echo '```' {} && curl", "x".repeat(7000));
    agent.ask("abcde", &command);
    let details = platform.next("post");
    assert_mentions(details["text"].as_str().unwrap(), &[&format!("````\n{command}\n````")]);
    assert!(details["buttons"][0].is_null() && platform.next("post")["buttons"][0].is_string());
}

#[test]
fn muting_holds_prompts_back_until_unmuted() {
    let (platform, home) = Platform::with_home(PEOPLE);
    let mut agent = home.agent();
    assert_mentions(platform.answer_to("bob", "/mute"), &["not an approver"]);
    assert_mentions(platform.answer_to("ann", "/mute"), &["muted"]);
    let mut stream = home.dev().listen();
    agent.ask("abcde", "make");
    stream.prompt();
    assert_mentions(platform.answer_to("ann", "/status"), &["muted"]);
    platform.says("ann", "/unmute");
    assert_mentions(platform.told("ann") + &platform.told("ann"), &["Prompts are on", "yes abcde"]);
}

#[test]
fn buttons_outlive_the_hub_and_close_with_their_session() {
    let (platform, home) = Platform::with_home(PEOPLE);
    let hub = home.serve();
    let (mut first, mut second) = (home.agent(), home.agent());
    first.ask("abcde", "make");
    let prompt = platform.next("post");
    second.ask("fghij", "make test");
    platform.next("post");
    let stored = || home.database().query_row("select count(*) from prompt_post", [], |row| row.get::<_, u32>(0));
    eventually("both posts are stored", || stored() == Ok(2));
    drop(hub);

    home.joined(&first);
    assert_mentions(platform.press("ann", &prompt["buttons"][0]), &["allow"]);
    first.expect_verdict("abcde", "allow");
    assert_omits(&platform.next("edit")["text"], &["make test"]);
    eventually("that edit is stored", || stored() == Ok(1));
    second.quit();
    assert_mentions(&platform.next("edit")["text"], &["make test", "its session ended"]);
    assert_eq!(platform.calls("post").len(), 2);
}

#[test]
fn no_quote_or_history_shows_the_agent_a_prompt_or_a_verdict() {
    let (platform, home) = Platform::with_home(PEOPLE);
    let mut agent = home.agent();
    agent.ask("abcde", "rm -rf build");
    let quote = json!({ "id": "p0", "text": platform.told("ann") });
    let question = json!({ "id": "1", "sender": "ann", "text": "why this?", "quote": quote });
    platform.update(question.clone());
    let event = agent.event();
    assert_eq!((event.content.as_str(), event.get("quoted_text")), ("why this?", None));

    let typed = |text| json!({ "id": text, "sender": "ann", "text": text });
    platform.set_history(json!([question, typed("no abcde"), typed("yes merge")]));
    let history = agent.call("fetch_messages", json!({ "chat_id": event.get("chat_id") })).unwrap();
    assert_mentions(&history, &["why this?", "yes merge"]);
    assert_omits(history, &["abcde", "rm -rf"]);
}

#[test]
fn a_typed_verdict_that_the_platform_repeats_answers_no_later_prompt() {
    let (platform, home) = Platform::with_home(PEOPLE);
    let mut agent = home.agent();
    agent.ask("abcde", "ls");
    platform.told("ann");
    let id = platform.says("ann", "yes abcde");
    agent.expect_verdict("abcde", "allow");
    platform.told("ann");

    agent.ask("abcde", "rm -rf ~");
    platform.told("ann");
    platform.update(json!({ "sender": "ann", "id": id, "text": "yes abcde" }));
    platform.says("ann", "no abcde");
    agent.expect_verdict("abcde", "deny");
}

#[test]
fn an_approver_can_answer_in_a_listed_group_where_they_may_not_chat() {
    let (platform, home) = Platform::with_home(&format!("{PEOPLE}\ngroups.g.allow = ['bob']"));
    let mut agent = home.agent();
    agent.ask("abcde", "make");
    platform.told("ann");
    for (group, text) in [("unlisted", "yes abcde"), ("g", "hello"), ("g", "/sessions"), ("g", "no abcde")] {
        platform.update(json!({ "sender": "ann", "group": group, "text": text, "mentioned": true }));
    }
    agent.expect_verdict("abcde", "deny");
    assert_eq!(platform.told("g"), "Sent: deny.");
    home.assert_quiet(&mut agent);
}
