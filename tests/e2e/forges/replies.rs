//! Where a reply may go, and what the agent hears when it cannot.

use serde_json::json;

use super::fixtures::*;
use super::{Forge, with};
use crate::support::mock::{Answer, Mock};
use crate::support::*;

#[test]
fn one_secret_gives_a_source_that_is_one_way_and_says_so() {
    let github = Forge::new("github", &[]);
    assert_omits(github.home.read("sluice.toml"), &["hosts", "GITHUB_TOKEN"]);
    let mut agent = github.agent();

    let event = github.told(&mut agent, "issue_comment", &commented("alice", "Any news?"));

    assert_mentions(agent.reply(&event, "Soon.").unwrap_err(), &["one-way", "replies=true"]);
    assert_eq!(github.api.connections(), 0);
}

#[test]
fn what_is_on_no_issue_or_pull_request_takes_no_reply() {
    let github = Forge::new("github", &["--set", "replies=true"]);
    let mut agent = github.agent();
    let discussion = delivery("alice", "created", json!({ "discussion": issue("alice", "Ideas") }));
    let no_pull = run_ended(with(run(90, 1, "failure"), json!({ "pull_requests": [] })));
    let elsewhere = with(pull("alice", "fix/login"), json!({ "base": { "repo": fork() } }));
    let foreign_pull = run_ended(with(run(91, 1, "failure"), json!({ "pull_requests": [elsewhere] })));

    for (kind, payload) in [("discussion", discussion), ("workflow_run", no_pull), ("workflow_run", foreign_pull)] {
        let event = github.told(&mut agent, kind, &payload);
        assert_mentions(agent.reply(&event, "Noted.").unwrap_err(), &["nowhere to comment"]);
    }
    assert_eq!(github.api.connections(), 0);
}

#[test]
fn a_refusal_reaches_the_agent() {
    let api = Mock::start(|_| Answer::json(403, &json!({ "message": "Issue is locked" })));
    let github = Forge::with_api("github", api, &["--set", "replies=true"]);
    let mut agent = github.agent();

    let event = github.told(&mut agent, "issue_comment", &commented("alice", "Any news?"));

    assert_mentions(agent.reply(&event, "Soon.").unwrap_err(), &["403", "Issue is locked"]);
}

#[test]
fn a_comment_on_a_pull_request_does_not_take_its_builds_from_the_session_on_their_branch() {
    let github = Forge::new("github", &[]);
    let mut on_branch = github.home.session().topic("repo:acme/app@fix/login").confirmed();
    let mut on_main = github.home.session().topic("repo:acme/app@main").confirmed();
    let comment = with(commented("alice", "Why?"), json!({ "issue": { "number": 12, "pull_request": {} } }));

    assert_mentions(github.told(&mut on_main, "issue_comment", &comment).content, &["pull request acme/app#12"]);
    github.told(&mut on_branch, "workflow_run", &run_ended(run(90, 1, "failure")));
}
