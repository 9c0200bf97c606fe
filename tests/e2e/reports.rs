//! `status`, `log`, `retry` and `/metrics`.

use serde_json::json;

use crate::support::*;

#[test]
fn the_status_shows_sessions_sources_guests_and_the_queue() {
    let home = Home::new().with_guests(&["trap"]);
    let agent = home.session().topic("builds").confirmed();
    home.ci().topic("elsewhere").send("waits");
    home.ci().post("boom").id_if("held");

    let status = home.status();
    assert_eq!(status["listen"], home.address.to_string());
    assert_eq!(status["hub"]["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(status["sessions"][0]["pid"], agent.process.id());
    assert_eq!(status["sources"][0]["auth"], "token");
    assert_eq!(status["guests"][0]["roles"], json!(["filter"]));
    assert_eq!((&status["queue"]["waiting"], &status["queue"]["held"]), (&json!(1), &json!(1)));

    let text = home.run(&["status"]).success();
    assert_mentions(&text, &[&agent.name, "confirmed", "builds", "local", "trap", "elsewhere"]);
    assert_omits(format!("{text}{status}"), &[DEV_TOKEN, CI_TOKEN]);
}

#[test]
fn reports_work_with_no_hub_running() {
    let home = Home::new();
    let hub = home.serve();
    let id = home.ci().send("left behind");
    drop(hub);

    let status = home.status();
    assert!(status["hub"].is_null());
    assert_eq!(status["queue"]["waiting"], 1);
    assert_eq!(home.message_when(&id, "waiting")["text"], "left behind");
}

#[test]
fn the_log_tells_what_each_guest_did() {
    let home = Home::new().with_guests(&["quiet", "shout"]);
    let agent = home.agent();

    let id = home.ci().send("hello");

    let message = home.message_when(&id, "delivered");
    assert_eq!((&message["original"], &message["content"]), (&json!("hello"), &json!("HELLO")));
    let steps = items(&message["steps"]);
    let decisions: Vec<_> = steps.iter().map(|step| [&step["guest"], &step["decision"]]).collect();
    assert_eq!(json!(decisions), json!([["quiet", "pass"], ["shout", "replace"]]));
    assert!(steps.iter().all(|step| step["micros"].as_u64() > Some(0)));
    assert_mentions(&message["history"], &[&agent.name]);

    let text = home.run(&["log", &id]).success();
    assert_mentions(text, &["hello", "HELLO", "quiet", "shouting 5 bytes", &agent.name]);
    assert_mentions(home.run(&["log", "999"]).failure(), &["999"]);
}

#[test]
fn the_log_tells_who_answered_which_prompt() {
    let home = Home::new();
    let mut agent = home.agent();
    agent.ask("abcde", "ls");
    home.dev().post(format!("no {}", home.dev().listen().prompt())).expect(200);

    let prompt = home.log("prompt").pop().unwrap();

    assert_eq!((&prompt["code"], &prompt["session"]), (&json!("abcde"), &json!(agent.name)));
    assert_mentions(&prompt["by"], &["dev"]);
    assert_mentions(&prompt["outcome"], &["den"]);
}

#[test]
fn the_log_keeps_control_characters_from_the_terminal() {
    let home = Home::new();
    let _hub = home.serve();
    let id = home.ci().send("wipe\u{1b}[2J\r\u{9b}2J");

    for arguments in [&["log"][..], &["log", &id]] {
        assert_omits(home.run(arguments).success(), &["\u{1b}", "\r", "\u{9b}"]);
    }
}

#[test]
fn the_log_can_be_limited_and_followed_across_a_takeover() {
    let home = Home::new();
    let hub = home.serve();
    let agent = home.agent();
    home.ci().send("earlier");
    let last = home.run(&["log", "--json", "--limit", "1"]).success();
    assert_eq!(last.lines().count(), 1);
    assert_mentions(last, &["earlier"]);

    let follower = home.spawn(&["log", "--follow"]);
    follower.stdout.wait_for("earlier");
    home.ci().send("later");
    follower.stdout.wait_for("later");

    drop(hub);
    home.joined(&agent);
    home.ci().send("under a new hub");
    follower.stdout.wait_for("under a new hub");
}

#[test]
fn retry_resends_a_delivered_message_under_its_id() {
    let home = Home::new();
    let mut agent = home.agent();
    let id = home.dev().send("once more");
    agent.event();
    home.message_when(&id, "delivered");

    home.run(&["retry", &id]).success();

    let repeat = agent.event();
    assert_eq!((repeat.id(), repeat.get("redelivered")), (id.as_str(), Some("true")));
    assert_mentions(home.run(&["retry", "999"]).failure(), &["999"]);
}

#[test]
fn retry_reruns_a_dropped_message_through_todays_filters() {
    let home = Home::new().with_guests(&["quiet"]);
    let mut agent = home.agent();
    let id = home.dev().post("heartbeat").id_if("dropped");
    home.drop_in_as("shout", "quiet");
    home.run(&["retry"]).success();
    home.assert_quiet(&mut agent);

    home.run(&["retry", &id]).success();

    let event = agent.event();
    assert_eq!((event.id(), event.content.as_str()), (id.as_str(), "HEARTBEAT"));
}

#[test]
fn metrics_need_a_token_and_count_outcomes() {
    let home = Home::new().with_guests(&["quiet"]);
    let _hub = home.serve();
    for text in ["one", "two", "heartbeat"] {
        home.ci().post(text).expect(200);
    }

    home.anonymous().at("/metrics").get().expect(401);
    assert_mentions(
        home.ci().at("/metrics").get().expect(200),
        &[
            "sluice_messages_total{source=\"local\",outcome=\"accepted\"} 2",
            "sluice_messages_total{source=\"local\",outcome=\"dropped\"} 1",
        ],
    );
}
