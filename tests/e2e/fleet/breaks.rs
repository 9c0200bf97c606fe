//! Lost frames, silence, and restarts.

use rustix::process::Signal;

use super::line::Line;
use super::*;

fn behind_a_line(fleet: &Fleet) -> (Line, Laptop) {
    let line = Line::to(fleet.cluster.nodes[0].address);
    let laptop = fleet.laptop_at(remote_home("alice", std::slice::from_ref(&line.url)));
    (line, laptop)
}

#[test]
#[ignore = "needs nats-server"]
fn a_brief_break_keeps_confirmation_conversations_and_prompts() {
    let fleet = Fleet::with("timeout_seconds = 600");
    let ((line, mut alice), mut bob) = (behind_a_line(&fleet), fleet.laptop("bob"));
    let chat = fleet.hub.dev().query("chat", "review");
    chat.clone().topic(&alice.agent.name).send("first");
    alice.agent.event();
    alice.agent.ask("abcde", "ls");
    fleet.hub.dev().listen().prompt();

    let lost = line.swallow("on its way", || chat.send("on its way"));
    line.cut();
    let meanwhile = chat.send("meanwhile");
    assert_eq!(fleet.hub.dev().post("yes abcde").expect(200), "verdict recorded");
    line.mend();

    let (first, second) = (alice.agent.event(), alice.agent.event());
    assert_eq!([first.id(), second.id()], [lost, meanwhile]);
    assert_eq!((first.get("redelivered"), first.get("confirm")), (Some("true"), None));
    alice.agent.expect_verdict("abcde", "allow");
    fleet.hub.assert_quiet(&mut alice.agent);
    fleet.hub.assert_quiet(&mut bob.agent);
}

#[test]
#[ignore = "needs nats-server"]
fn a_reply_whose_answer_is_lost_is_not_sent_twice() {
    let fleet = Fleet::new();
    let (line, Laptop { mut agent, home: _home }) = behind_a_line(&fleet);
    let event = fleet.tell(&mut agent, "question");

    let arguments = json!({ "chat_id": event.get("chat_id"), "text": "once" });
    let call = line.swallow("Answer", || agent.begin_call("reply", arguments));
    line.cut();
    line.mend();

    assert_mentions(agent.finish_call(&call).unwrap_err(), &["unknown"]);
    agent.reply(&event, "and then").unwrap();
    let mut replies = fleet.hub.dev().listen();
    assert_eq!([replies.reply(), replies.reply()], ["once", "and then"]);
}

#[test]
#[ignore = "needs nats-server"]
fn a_silent_session_is_ended_and_carries_on_when_it_wakes() {
    let fleet = Fleet::with("timeout_seconds = 6");
    let Laptop { mut agent, home: _home } = fleet.laptop("alice");
    agent.ask("abcde", "ls");
    fleet.hub.dev().listen().prompt();

    agent.process.signal(Signal::STOP);
    let for_anyone = fleet.hub.dev().send("for anyone");
    let for_it = fleet.hub.dev().topic(&agent.name).send("for it");
    let mut other = fleet.hub.session().connected();
    assert_eq!(other.event().id(), for_anyone);
    other.ack(&for_anyone).unwrap();
    eventually("its prompt closes", || fleet.hub.log("prompt")[0]["outcome"] == "its session ended");
    let backlog = fleet.hub.dev().topic(&agent.name).send("while it was away");
    agent.process.signal(Signal::CONT);

    // What had reached its machine before it slept may come first.
    let heard = std::iter::repeat_with(|| agent.event().id().to_owned());
    let mut heard = heard.skip_while(|id| *id == for_anyone);
    assert_eq!([heard.next().unwrap(), heard.next().unwrap()], [for_it.clone(), backlog.clone()]);
    agent.ack(&backlog).unwrap();
    fleet.hub.message_when(&for_it, "delivered");
    assert_eq!(fleet.hub.dev().listen().prompt(), "abcde");
    fleet.hub.dev().post("yes abcde").expect(200);
    agent.expect_verdict("abcde", "allow");
}

#[test]
#[ignore = "needs nats-server"]
fn a_session_outlives_the_hub_and_the_only_server() {
    let mut fleet = Fleet::new();
    let Laptop { mut agent, home: _home } = fleet.laptop("alice");
    agent.ask("abcde", "ls");
    fleet.hub.dev().listen().prompt();

    fleet.restart_hub();
    assert_eq!(fleet.tell(&mut agent, "after the hub").get("confirm"), None);

    fleet.cluster.nodes[0].kill();
    fleet.hub.status_when("the hub says so", |now| now["problems"].to_string().contains("cut off"));
    fleet.cluster.nodes[0].restart();
    assert_eq!(fleet.tell(&mut agent, "after the server").get("confirm"), None);

    fleet.hub.dev().post("yes abcde").expect(200);
    agent.expect_verdict("abcde", "allow");
    assert_eq!(fleet.hub.status()["problems"], json!([]));
}
