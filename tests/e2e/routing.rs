//! Which session gets an event.

use serde_json::json;

use crate::support::*;

fn home_with_repository(remote: &str) -> Home {
    let home = Home::new();
    home.git("init --initial-branch main");
    home.git("commit --allow-empty --message start");
    home.git(&format!("remote add origin {remote}"));
    home
}

#[track_caller]
fn assert_routed(home: &Home, topic: &str, agent: &mut Agent) {
    let id = home.dev().topic(topic).send(topic);
    assert_eq!(agent.event().id(), id);
}

#[test]
fn three_sessions_on_one_port_each_see_only_their_topic() {
    let home = Home::new();
    let topics = ["api", "web", "docs"];
    let mut agents = topics.map(|topic| home.session().topic(topic).confirmed());

    for topic in topics {
        home.dev().topic(topic).send(topic);
    }

    for (agent, topic) in agents.iter_mut().zip(topics) {
        assert_eq!(agent.event().content, topic);
        home.assert_quiet(agent);
    }
    assert_eq!(home.status()["problems"], json!([]));
}

#[test]
fn the_closest_subscriber_wins_and_a_star_matches_slashes() {
    let home = Home::new();
    let mut exact = home.session().topic("alerts/db/disk").confirmed();
    let mut broad = home.session().topic("alerts/*").confirmed();

    assert_routed(&home, "alerts/db/disk", &mut exact);
    assert_routed(&home, "alerts/db/load", &mut broad);
}

#[test]
fn an_event_waits_for_a_subscriber_who_may_come_from_the_environment() {
    let home = Home::with("[sources.ops]\npath = '/ops'\nauth = 'none'\ntopic = 'ops'");
    let mut bystander = home.agent();
    let id = home.anonymous().at("/ops").send("for operations");
    home.assert_quiet(&mut bystander);
    assert_eq!(home.status()["queue"]["unmatched"], json!([{ "topic": "ops", "count": 1 }]));

    let mut command = home.command(&["mcp"]);
    command.env("SLUICE_NAME", "night-shift").env("SLUICE_TOPICS", "billing,ops");
    let mut subscriber = Agent::spawn(command, "night-shift", "claude");
    subscriber.handshake();

    assert_eq!(subscriber.event().id(), id);
    assert_routed(&home, "night-shift", &mut subscriber);
}

#[test]
fn among_equals_the_last_to_start_or_call_a_tool_wins() {
    let home = Home::new();
    let (mut older, mut newer) = (home.agent(), home.agent());

    let id = home.dev().send("one");
    assert_eq!(newer.event().id(), id);

    older.inbox();
    let id = home.dev().send("two");
    assert_eq!(older.event().id(), id);
}

#[test]
fn a_conversation_stays_with_its_session_until_that_ends() {
    let home = Home::new();
    let _hub = home.serve();
    let chat = home.dev().query("chat", "release");
    let mut first = home.agent();
    chat.send("one");
    first.event();

    let mut second = home.agent();
    let id = chat.send("two");
    assert_eq!(first.event().content, "two");
    home.message_when(&id, "delivered");

    first.quit();
    chat.send("three");
    assert_eq!(second.event().content, "three");
}

#[test]
fn every_remote_is_a_topic_over_ssh_or_https() {
    let home = home_with_repository("git@example.com:me/widgets.git");
    home.git("remote add upstream https://example.com/acme/widgets");
    home.git("remote add mirror ssh://git@example.com:2222/backup/widgets.git");
    let mut agent = home.agent();

    for owner in ["me", "acme", "backup"] {
        assert_routed(&home, &format!("repo:{owner}/widgets@main"), &mut agent);
    }
    home.dev().topic("repo:acme/gadgets@main").send("another repository");
    home.assert_quiet(&mut agent);
}

#[test]
fn each_worktree_gets_its_branch_and_another_branch_is_a_weaker_match() {
    let home = home_with_repository("https://example.com/acme/widgets.git");
    home.git("worktree add -b fix/login ../worktree");
    let mut main = home.agent();
    assert_routed(&home, "repo:acme/widgets@fix/login", &mut main);

    let worktree = home.user_path("worktree");
    let mut fix = home.session().env("CLAUDE_PROJECT_DIR", worktree).confirmed();

    assert_routed(&home, "repo:acme/widgets@main", &mut main);
    main.inbox();
    assert_routed(&home, "repo:acme/widgets@fix/login", &mut fix);
}

#[test]
fn the_topic_follows_a_branch_that_is_switched_while_running() {
    let home = home_with_repository("https://example.com/acme/widgets.git");
    let mut agent = home.agent();
    let _catch_all = home.session().topic("repo:*").env("CLAUDE_PROJECT_DIR", "/").confirmed();

    for branch in ["one", "two"] {
        home.git(&format!("switch --create {branch}"));
        let topic = format!("repo:acme/widgets@{branch}");
        home.session_when(&agent, |session| items(&session["topics"]).contains(&json!(topic)));
        assert_routed(&home, &topic, &mut agent);
    }
}
