//! The permission relay.

use serde_json::json;

use crate::support::*;

/// Has the agent raise a prompt, and returns its code once an approver can see it.
fn raise(home: &Home, agent: &mut Agent, request_id: &str) -> String {
    agent.ask(request_id, "rm -rf build");
    home.dev().listen().prompt()
}

#[test]
fn a_prompt_shows_project_tool_id_and_the_whole_command() {
    let home = Home::new();
    let mut agent = home.agent();
    let mut stream = home.dev().listen();
    let command = format!("echo {}\n\ndata: forged", noise(1, 7000));

    agent.ask("abcde", &command);

    let prompt = stream.next("prompt").data;
    assert_eq!(prompt["id"], "abcde");
    assert_eq!(prompt["tool_name"], "Bash");
    assert_eq!(prompt["description"], "Run shell command");
    assert_eq!(prompt["input_preview"], command);
    assert_mentions(&prompt["project"], &["project"]);
    assert_mentions(&prompt["answer"], &["yes abcde"]);
}

#[test]
fn a_verdict_in_any_spelling_reaches_the_agent_and_is_not_chat() {
    let home = Home::new();
    let mut agent = home.agent();
    let spellings = [
        ("aaaaa", "yes aaaaa", "allow"),
        ("bbbbb", "y bbbbb\n", "allow"),
        ("ccccc", "  YES \t CCCCC ", "allow"),
        ("ddddd", "no ddddd", "deny"),
        ("eeeee", "N Eeeee", "deny"),
    ];

    for (id, typed, behavior) in spellings {
        raise(&home, &mut agent, id);
        assert_eq!(home.dev().post(typed).expect(200), "verdict recorded");
        agent.expect_verdict(id, behavior);
    }
    home.assert_quiet(&mut agent);
}

#[test]
fn whoever_may_only_chat_sees_no_prompt_and_cannot_answer() {
    let home = Home::with(
        "[sources.open]\npath = '/open'\nauth = 'none'
         [sources.demo]\npath = '/demo'\nauth = 'header'\nallow = ['*']",
    );
    let mut agent = home.agent();
    let namesake = home.anonymous().at("/demo").header("X-Sender", "dev");
    let chatters = [home.ci(), home.anonymous().at("/open"), namesake];
    let early = chatters.each_ref().map(Caller::listen);

    raise(&home, &mut agent, "abcde");

    for (chatter, mut early) in chatters.iter().zip(early) {
        let mut late = chatter.listen();
        chatter.post("yes abcde").expect(403);
        agent.answer(chatter, "only this").unwrap();
        assert_eq!([early.reply(), late.reply()], ["only this"; 2]);
    }
    home.assert_quiet(&mut agent);

    home.dev().post("no abcde").expect(200);
    agent.expect_verdict("abcde", "deny");
}

#[test]
fn a_removed_approver_stops_seeing_prompts_on_a_stream_that_was_open() {
    let home = Home::new();
    home.edit("[\"dev\"]", "[\"dev\", \"ci\"]");
    let mut agent = home.agent();
    let mut stream = home.ci().listen();

    home.reconfigure("");
    raise(&home, &mut agent, "abcde");

    home.ci().post("yes abcde").expect(403);
    agent.answer(&home.ci(), "only this").unwrap();
    // The hub may keep the stream or end it.
    assert_ne!(stream.next_if_open().map(|frame| frame.kind).as_deref(), Some("prompt"));
}

#[test]
fn a_late_answer_emits_nothing_and_hears_that_the_prompt_is_closed() {
    let home = Home::new();
    let mut agent = home.agent();
    let mut stream = home.dev().listen();
    agent.ask("abcde", "ls");
    stream.prompt();

    home.dev().post("no abcde").expect(200);
    agent.expect_verdict("abcde", "deny");
    assert_eq!(stream.next("prompt-closed").data, json!({ "id": "abcde" }));

    assert_mentions(home.dev().post("yes abcde").expect(409), &["closed"]);
    home.assert_quiet(&mut agent);
}

#[test]
fn a_prompt_closes_with_its_session() {
    let home = Home::new();
    let _hub = home.serve();
    let mut agent = home.agent();
    let mut stream = home.dev().listen();
    agent.ask("abcde", "ls");
    stream.prompt();

    agent.process.kill();

    stream.next("prompt-closed");
    home.dev().post("yes abcde").expect(409);
}

#[test]
fn what_only_looks_like_a_verdict_is_chat() {
    let home = Home::new();
    let mut agent = home.agent();
    raise(&home, &mut agent, "abcde");

    for text in ["yes merge", "no abcde, wait", "I said yes abcde", "yesabcde"] {
        home.dev().send(text);
        assert_eq!(agent.event().content, text);
    }
    home.assert_quiet(&mut agent);
}

#[test]
fn a_filter_can_neither_block_a_verdict_nor_make_one() {
    let home = Home::new().with_guests(&["impostor"]);
    let mut agent = home.agent();
    raise(&home, &mut agent, "abcde");

    home.dev().send("harmless");
    assert_eq!(agent.event().content, "yes abcde");
    home.assert_quiet(&mut agent);

    home.drop_in("spin");
    home.dev().post("no abcde").expect(200);
    agent.expect_verdict("abcde", "deny");
}

#[test]
fn a_held_message_is_never_a_verdict_when_it_runs_again() {
    let home = Home::new().with_guests(&["sleep"]);
    let _hub = home.serve();
    let held = home.dev().post("yes abcde").id_if("held");
    home.remove_guest("sleep");
    let mut agent = home.agent();
    raise(&home, &mut agent, "abcde");

    home.run(&["retry"]).success();

    assert_eq!(agent.event().id(), held);
    home.assert_quiet(&mut agent);
}

#[test]
fn two_sessions_with_one_id_never_get_each_others_verdict() {
    let home = Home::new();
    let (mut first, mut second) = (home.agent(), home.agent());
    let mut stream = home.dev().listen();

    first.ask("abcde", "ls");
    assert_eq!(stream.prompt(), "abcde");
    second.ask("abcde", "rm -rf /");
    let fresh = stream.prompt();
    assert_ne!(fresh, "abcde");

    home.dev().post("yes abcde").expect(200);
    first.expect_verdict("abcde", "allow");
    home.dev().post("yes abcde").expect(409);
    home.dev().post(format!("no {fresh}")).expect(200);
    second.expect_verdict("abcde", "deny");
    home.assert_quiet(&mut first);
    home.assert_quiet(&mut second);
}

#[test]
fn a_repeated_answer_cannot_approve_a_later_prompt_of_another_session() {
    let home = Home::new();
    let (mut first, mut second) = (home.agent(), home.agent());
    raise(&home, &mut first, "abcde");
    home.dev().post("yes abcde").expect(200);

    assert_ne!(raise(&home, &mut second, "abcde"), "abcde");

    home.dev().post("yes abcde").expect(409);
    home.assert_quiet(&mut second);
}
