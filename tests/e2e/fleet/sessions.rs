//! A remote session works as a local one does.

use super::*;

#[test]
#[ignore = "needs nats-server"]
fn events_are_routed_confirmed_and_answered() {
    let fleet = Fleet::new();
    let (home, mut local) = (fleet.home_of("alice"), fleet.hub.agent());
    let id = fleet.hub.ci().topic("deploy/eu").send("it failed");

    let mut agent = home.session().topic("deploy/*").connected();
    let event = agent.event();
    assert_eq!((event.id(), event.content.as_str(), event.get("confirm")), (id.as_str(), "it failed", Some("true")));
    agent.reply(&event, "fixed").unwrap();

    assert_eq!(fleet.hub.ci().listen().reply(), "fixed");
    assert_eq!(fleet.tell(&mut agent, "next").get("confirm"), None);
    fleet.hub.message_when(&id, "delivered");
    fleet.hub.assert_quiet(&mut local);
    assert!(!home.path("state/sluice.db").exists());
}

#[test]
#[ignore = "needs nats-server"]
fn messages_may_be_far_larger_than_the_servers_limit() {
    let cluster = Cluster::configured(1, &format!("max_payload: 1024\n{}", cluster::PERMISSIONS));
    let fleet = Fleet::of(cluster, Home::new(), "");
    let Laptop { mut agent, home: _home } = fleet.laptop("alice");
    let (question, answer) = (noise(1, 50_000), noise(2, 50_000));

    let event = fleet.tell(&mut agent, &question);
    let rest = agent.call("inbox", json!({ "event_id": event.id(), "offset": 32_768 })).unwrap();
    agent.reply(&event, &answer).unwrap();

    assert!(event.content.starts_with(&question[..32_768]) && rest.contains(&question[32_768..]));
    assert_eq!(fleet.hub.dev().listen().reply(), answer);
}

#[test]
#[ignore = "needs nats-server"]
fn a_prompt_names_its_user_and_gets_its_verdict() {
    let fleet = Fleet::new();
    let home = fleet.home_of("alice");
    let mut agent = home.session().spawned();
    assert_mentions(&agent.handshake()["capabilities"], &["claude/channel/permission"]);

    agent.ask("abcde", "rm -rf build");

    let prompt = fleet.hub.dev().listen().next("prompt").data;
    assert!(prompt["project"].as_str().unwrap().starts_with("alice:/"), "{prompt}");
    fleet.hub.dev().post("no abcde").expect(200);
    agent.expect_verdict("abcde", "deny");
}

#[test]
#[ignore = "needs nats-server"]
fn the_hubs_guest_tools_are_listed_and_run() {
    let hub = Home::with("[guests.calculator]\ntools = true").with_guests(&["calculator"]);
    let fleet = Fleet::of(Cluster::start(1), hub, "");
    let Laptop { mut agent, home: _home } = fleet.laptop("alice");

    assert_mentions(Value::from(agent.tools()), &["divide"]);
    assert_eq!(agent.call("divide", json!({ "dividend": 42, "divisor": 6 })).unwrap(), "7");
}

#[test]
#[ignore = "needs nats-server"]
fn the_status_of_a_remote_home_shows_its_users_sessions() {
    let fleet = Fleet::new();
    let (alice, bob) = (fleet.laptop("alice"), fleet.laptop("bob"));

    let shown = alice.home.run(&["status"]).success();

    assert_mentions(&shown, &["over NATS", "at alice", "confirmed"]);
    assert_omits(shown, &["at bob"]);
    assert_eq!(fleet.hub.session_when(&bob.agent, |_| true)["user"], "bob");
}

#[test]
#[ignore = "needs nats-server"]
fn a_session_that_quits_ends_at_once_and_its_successor_may_answer_for_it() {
    let fleet = Fleet::with("timeout_seconds = 3600");
    let Laptop { mut agent, home } = fleet.laptop("alice");
    let event = fleet.tell(&mut agent, "question");
    fleet.hub.message_when(event.id(), "delivered");
    agent.ask("abcde", "ls");
    fleet.hub.dev().listen().prompt();

    agent.quit();

    eventually("its prompt closes", || fleet.hub.log("prompt")[0]["outcome"] == "its session ended");
    let mut resumed = home.session().connected();
    assert_mentions(resumed.call("inbox", json!({ "event_id": event.id() })).unwrap(), &["question"]);
    resumed.reply(&event, "late").unwrap();
}
