//! The way back: `reply`, the event stream and `?wait=`.

use std::thread;

use serde_json::json;

use crate::support::*;

#[test]
fn a_reply_reaches_the_stream_of_its_sender_alone() {
    let home = Home::new();
    let mut agent = home.agent();
    let (mut dev, mut ci) = (home.dev().listen(), home.ci().listen());

    let id = home.dev().send("question");
    let text = "two lines\n\nevent: prompt\ndata: {}";
    let reply = json!({ "chat_id": agent.event().meta["chat_id"], "text": text, "reply_to": id });
    agent.call("reply", reply.clone()).unwrap();
    assert_eq!(dev.next("reply").data, reply);

    agent.answer(&home.ci(), "for ci").unwrap();
    assert_eq!(ci.reply(), "for ci");
}

#[test]
fn a_reply_sent_while_nobody_listened_arrives_on_connecting_even_after_a_crash() {
    let home = Home::new();
    let mut agent = home.agent();
    agent.answer(&home.ci(), "kept for you").unwrap();

    agent.process.kill();
    let _hub = home.serve();

    assert_eq!(home.ci().listen().reply(), "kept for you");
}

#[test]
fn the_stream_resumes_after_the_last_event_id() {
    let home = Home::new();
    let mut agent = home.agent();
    let mut stream = home.dev().listen();
    for text in ["one", "two", "three"] {
        agent.answer(&home.dev(), text).unwrap();
    }
    let first = stream.next("reply").id.unwrap();
    drop(stream);

    let mut resumed = home.dev().header("Last-Event-ID", &first).listen();
    assert_eq!([resumed.reply(), resumed.reply()], ["two", "three"]);
}

#[test]
fn each_waiting_post_gets_its_own_reply_as_the_body() {
    let home = Home::new();
    let mut agent = home.agent();
    let waiting = home.dev().query("wait", "25");

    thread::scope(|scope| {
        let posts = ["tea", "coffee"].map(|drink| (drink, waiting.clone()));
        for (drink, caller) in posts {
            scope.spawn(move || assert_eq!(caller.post(drink).expect(200), format!("{drink}: yes")));
        }
        let (first, second) = (agent.event(), agent.event());
        for event in [second, first] {
            agent.reply(&event, &format!("{}: yes", event.content)).unwrap();
        }
    });
}

#[test]
fn a_wait_that_runs_out_answers_202_and_the_late_reply_is_kept() {
    let home = Home::new();
    let mut agent = home.agent();

    let answer = home.dev().query("wait", "1").post("slow question");
    answer.expect(202);

    let event = agent.event();
    assert_eq!(event.id(), answer.header("Sluice-Event"));
    agent.reply(&event, "late answer").unwrap();
    assert_eq!(home.dev().listen().reply(), "late answer");
}

#[test]
fn nobody_waits_for_a_message_that_was_dropped_or_held() {
    let home = Home::new().with_guests(&["quiet", "trap"]);
    let _hub = home.serve();
    let waiting = home.dev().query("wait", "120");

    waiting.post("heartbeat").id_if("dropped");
    waiting.post("boom").expect(202);
    assert_mentions(home.dev().query("wait", "soon").post("hello").expect(400), &["wait"]);
}

#[test]
fn a_conversation_is_continued_only_by_its_own_sender() {
    let home = Home::new();
    let mut agent = home.agent();
    let mut chat_of = |caller: Caller| {
        caller.send("hello");
        agent.event().meta["chat_id"].clone()
    };

    let named = chat_of(home.dev().query("chat", "release"));
    assert_eq!(chat_of(home.dev().query("chat", "release")), named);
    assert_eq!(chat_of(home.dev().query("chat", &named)), named);

    assert_ne!(chat_of(home.dev()), named);
    assert_ne!(chat_of(home.ci().query("chat", "release")), named);
    assert_ne!(chat_of(home.ci().query("chat", &named)), named);
}

#[test]
fn a_reply_needs_a_conversation_on_a_two_way_source() {
    let home = Home::with("[sources.alerts]\npath = '/alerts'\nauth = 'none'\nreplies = false");
    let mut agent = home.agent();

    let unknown = agent.call("reply", json!({ "chat_id": "c999", "text": "hello?" }));
    assert_mentions(unknown.unwrap_err(), &["c999"]);

    let one_way = agent.answer(&home.anonymous().at("/alerts"), "noted");
    assert_mentions(one_way.unwrap_err(), &["alerts"]);
}

#[test]
fn the_send_command_posts_text_or_stdin_and_can_wait() {
    let home = Home::new();
    let mut agent = home.agent();

    home.run(&["send", "--source", "local", "--sender", "ci", "from an argument"]).success();
    let event = agent.event();
    assert_eq!((event.content.as_str(), event.get("user")), ("from an argument", Some("ci")));

    let mut send = home.spawn(&["send", "--sender", "dev", "--topic", &agent.name, "--wait", "25"]);
    send.type_in("from stdin");
    let output = thread::spawn(|| send.finish());
    let event = agent.event();
    assert_eq!(event.content, "from stdin");
    agent.reply(&event, "heard you").unwrap();
    assert_mentions(output.join().unwrap().success(), &["heard you"]);

    assert_mentions(home.run(&["send", "--source", "nope", "hi"]).failure(), &["no such source", "local"]);
}
