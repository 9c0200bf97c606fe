//! Guests on the way out: reply filters, repliers and tools.

use serde_json::json;

use crate::support::*;

const COURIER_SOURCE: &str = "[sources.corp]\npath = '/corp'\nauth = 'none'\nreplier = 'courier'";

fn offers(agent: &mut Agent, name: &str) -> bool {
    agent.tools().iter().any(|tool| tool["name"] == name)
}

#[test]
fn a_dropped_in_reply_filter_rewrites_refuses_and_fails_closed() {
    let home = Home::new();
    let mut agent = home.agent();
    let mut stream = home.dev().listen();
    home.drop_in("censor");

    assert_mentions(agent.answer(&home.dev(), "gossip").unwrap_err(), &["not for outsiders"]);
    assert_mentions(agent.answer(&home.dev(), "boom").unwrap_err(), &["censor"]);
    agent.answer(&home.dev(), "all green").unwrap();

    assert_eq!(stream.reply(), "all green (checked)");
}

#[test]
fn a_replier_handles_the_filtered_replies_of_its_source_alone() {
    let home = Home::with(COURIER_SOURCE).with_guests(&["censor", "courier"]);
    let mut agent = home.agent();
    let corp = home.anonymous().at("/corp").query("chat", "lobby");

    let receipt = agent.answer(&corp, "done").unwrap();
    assert_mentions(receipt, &["carried 'done (checked)' to corp in lobby"]);

    agent.answer(&home.dev(), "done").unwrap();
    assert_eq!(home.dev().listen().reply(), "done (checked)");
}

#[test]
fn the_agent_reads_a_repliers_error() {
    let home = Home::with(COURIER_SOURCE).with_guests(&["courier"]);

    let bounced = home.agent().answer(&home.anonymous().at("/corp"), "bounce");

    assert_mentions(bounced.unwrap_err(), &["nobody at this address"]);
}

#[test]
fn a_role_that_is_not_granted_is_ignored_and_the_status_gives_the_line() {
    let home = Home::new().with_guests(&["calculator", "courier"]);
    let mut agent = home.agent();

    assert!(!offers(&mut agent, "divide"));
    assert_omits(agent.answer(&home.dev(), "direct").unwrap(), &["carried"]);
    assert_eq!(home.dev().listen().reply(), "direct");

    let ignored = |name| home.guest_when(name, |_| true)["ignored"][0].as_str().unwrap().to_owned();
    assert_mentions(ignored("calculator"), &["tools = true"]);
    assert_mentions(ignored("courier"), &["replier = \"courier\""]);
}

#[test]
fn granted_tools_come_and_go_while_the_session_runs() {
    let home = Home::new().with_guests(&["calculator"]);
    let mut agent = home.agent();

    home.configure("[guests.calculator]\ntools = true");
    agent.notification("notifications/tools/list_changed");
    eventually("the tool is listed", || offers(&mut agent, "divide"));

    let mut divide = |divisor| agent.call("divide", json!({ "dividend": 42, "divisor": divisor }));
    assert_eq!(divide(json!(6)).unwrap(), "7");
    assert_mentions(divide(json!(0)).unwrap_err(), &["cannot divide by zero"]);
    assert_mentions(divide(json!("six")).unwrap_err(), &["integer"]);

    home.configure("");
    eventually("the tool is gone", || !offers(&mut agent, "divide"));
}
