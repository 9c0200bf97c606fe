//! The webhook role.

use super::signing::Delivery;
use super::{home, source};
use crate::support::*;

fn settings(more: &str) -> String {
    format!("{}adapter = 'dispatch'\nallow = ['ann']\n{more}", source("github"))
}

fn home_with_adapter(more: &str) -> Home {
    home(&settings(more)).with_guests(&["dispatch"])
}

fn delivery(body: &str) -> Delivery {
    Delivery::to("github").of(body)
}

/// Runs the command that the log gives for a message that the gate dropped.
fn admit_as_the_log_says(home: &Home, id: &str) {
    let reason = home.message_when(id, "dropped")["reason"].take();
    let command = reason.as_str().unwrap().split('`').nth(1).unwrap();
    assert_mentions(home.run(&["log", id]).success(), &[command]);
    let words = shlex::split(command).unwrap();
    assert_eq!(words[0], "sluice");
    home.run(&Vec::from_iter(words[1..].iter().map(String::as_str))).success();
    let probe = delivery(&format!("{}: probe", words[words.len() - 1]));
    eventually("they are admitted", || {
        let probe = Delivery::to("github").of(probe.body());
        probe.caller(home).topic("nobody").post(probe.body()).header("Sluice-Outcome") == "accepted"
    });
}

#[test]
fn the_gate_sees_each_acting_user() {
    let home = home_with_adapter("");
    let mut agent = home.agent();

    delivery("ann: one\neve: two\ngithub: three\nfour").expect(&home, "accepted");

    for (user, content) in [("ann", "one"), ("github", "four")] {
        let event = agent.event();
        assert_eq!((event.get("user"), event.content.as_str()), (Some(user), content));
    }
    home.assert_quiet(&mut agent);
}

#[test]
fn the_logs_command_admits_a_sender_and_retry_brings_their_message() {
    let home = home_with_adapter("");
    let mut agent = home.agent();
    let id = delivery("o'neil[bot]: hello").expect(&home, "dropped");

    admit_as_the_log_says(&home, &id);
    home.run(&["retry", &id]).success();

    let event = agent.event();
    assert_eq!((event.id(), event.get("user")), (id.as_str(), Some("o'neil[bot]")));
}

#[test]
fn a_delivery_that_the_gate_dropped_can_be_sent_again() {
    let home = home_with_adapter("");
    let _hub = home.serve();
    let hello = delivery("eve: hello");

    admit_as_the_log_says(&home, &hello.expect(&home, "dropped"));

    assert_eq!(hello.expect(&home, "accepted"), hello.expect(&home, "duplicate"));
}

#[test]
fn a_request_is_held_until_its_adapter_works_and_then_meets_the_gate() {
    let home = home_with_adapter("[guests.dispatch]\nconfig = { broken = true }");
    let mut agent = home.agent();
    let hello = delivery("ann: hello");
    let (id, strangers) = (hello.expect(&home, "held"), delivery("eve: hello").expect(&home, "held"));

    assert_mentions(&home.message_when(&id, "held")["reason"], &["out of order"]);
    assert_mentions(home.run(&["retry", &id]).success(), &["held again"]);
    assert_eq!(hello.expect(&home, "duplicate"), id);

    home.reconfigure(&settings(""));
    let event = agent.event();
    assert_eq!((event.id(), event.content.as_str()), (id.as_str(), "hello"));
    home.message_when(&strangers, "dropped");
    home.assert_quiet(&mut agent);
}

#[test]
fn an_adapter_can_answer_and_never_sees_a_credential() {
    let home = home_with_adapter("");
    let _hub = home.serve();
    let question = delivery("headers?");

    let answer = question.caller(&home).bearer(DEV_TOKEN).header("Cookie", "a=b").post(question.body());

    assert_mentions(answer.expect(200), &["x-github-delivery", &question.id]);
    assert_omits(&answer.body, &["sha256=", DEV_TOKEN, "a=b"]);
    assert_mentions(&home.message_when(answer.header("Sluice-Event"), "dropped")["reason"], &["only a question"]);
}

#[test]
fn an_adapter_cannot_rename_a_tokens_holder() {
    let source = "[sources.hook]\npath = '/hook'\nauth = 'token'\ntokens = { ci = 'CI_TOKEN' }\nadapter = 'dispatch'";
    let home = Home::with(source).with_guests(&["dispatch"]);
    let mut agent = home.agent();

    home.ci().at("/hook").send("dev: hello");

    assert_eq!(agent.event().get("user"), Some("ci"));
}
