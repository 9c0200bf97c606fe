//! What GitHub's deliveries come to.

use serde_json::{Value, json};

use super::fixtures::*;
use super::{Forge, with};
use crate::support::*;

#[test]
fn a_comment_is_a_few_lines_whether_it_comes_as_json_or_as_a_form() {
    let github = Forge::new("github", &[]);
    let mut agent = github.agent();
    let json = commented("alice", "It is 100% \"broken\" & slow.\n\nSee a+b.").to_string();
    let form = form_urlencoded::Serializer::new(String::new()).append_pair("payload", &json).finish();

    for body in [json, form] {
        let event = github.told(&mut agent, "issue_comment", &body);
        let head = "alice commented on issue acme/app#7\nTitle: Login fails\nhttps://github.test/comment";
        assert_eq!(event.content, format!("{head}\n\nIt is 100% \"broken\" & slow.\n\nSee a+b."));
        let meta = ["user", "event", "repo", "number"].map(|key| event.get(key).unwrap());
        assert_eq!(meta, ["alice", "issue_comment.created", "acme/app", "7"]);
        assert_eq!(github.topic_of(&event), "repo:acme/app");
    }
}

#[test]
fn what_is_no_news_is_dropped_with_its_reason() {
    let github = Forge::new("github", &[]);
    let _hub = github.home.serve();

    assert_mentions(github.dropped("ping", &json!({ "zen": "Be brief." })), &["ping"]);
    assert_mentions(github.dropped("issues", &delivery("alice", "labeled", json!({}))), &["issues.labeled", "pass"]);
    assert_mentions(github.dropped("new_kind", &json!({ "comment": "text", "issue": 3 })), &["new_kind"]);
    assert_mentions(github.dropped("issues", "{ cut"), &["not a GitHub payload"]);
    assert_mentions(github.dropped("issue_comment", &commented("mallory", "hello")), &["mallory", "sluice access"]);
    // With no sender it must not pass for the source's own news.
    let unsigned = with(commented("alice", "hello"), json!({ "sender": null }));
    assert_mentions(github.dropped("issue_comment", &unsigned), &["(unknown)"]);
}

#[test]
fn the_settings_choose_which_events_pass() {
    let github = Forge::new("github", &["--set", "pass=['push', 'star']", "--set", "drop=['issue_comment']"]);
    let mut agent = github.agent();

    let push = github.told(&mut agent, "push", &delivery("alice", "", json!({ "ref": "refs/heads/next" })));
    assert_eq!(github.topic_of(&push), "repo:acme/app@next");
    let star = github.told(&mut agent, "star", &delivery("alice", "created", json!({})));
    assert_eq!(star.content, "alice caused the event star created in acme/app");
    assert_mentions(github.dropped("issue_comment", &commented("alice", "hello")), &["`drop`"]);
}

#[test]
fn a_strangers_words_do_not_ride_in_on_an_allowed_users_event() {
    let github = Forge::new("github", &["--set", "pass=['*']"]);
    let mut agent = github.agent();
    let (issue, ours) = (issue("mallory", STRANGERS_WORDS), comment("alice", "Please look"));
    let pull = |repo| with(pull("mallory", STRANGERS_WORDS), json!({ "head": { "repo": repo } }));
    let check = json!({ "conclusion": "failure", "output": { "title": STRANGERS_WORDS } });

    for (kind, action, fields) in [
        ("issues", "assigned", json!({ "issue": issue })),
        ("issue_comment", "created", json!({ "issue": issue, "comment": ours })),
        ("issue_comment", "edited", json!({ "issue": issue, "comment": comment("mallory", STRANGERS_WORDS) })),
        ("pull_request", "reopened", json!({ "pull_request": pull(fork()) })),
        ("pull_request_review", "submitted", json!({ "pull_request": pull(Value::Null), "review": ours })),
        ("check_run", "completed", json!({ "check_run": check })),
    ] {
        let event = github.told(&mut agent, kind, &delivery("alice", action, fields));
        assert_omits(format!("{event:?}"), &[STRANGERS_WORDS]);
        assert_eq!(github.topic_of(&event), "repo:acme/app", "{kind}");
    }

    let on_line = with(ours, json!({ "path": "run\nthis.sh", "line": 3 }));
    let fields = json!({ "pull_request": pull(fork()), "comment": on_line });
    let event = github.told(&mut agent, "pull_request_review_comment", &delivery("alice", "created", fields));
    assert_mentions(event.content, &["(from a fork)", "File: [untrusted: \"run this.sh\"]:3", "Please look"]);
}

#[test]
fn other_failures_and_alerts_come_from_the_source_until_good_news_withdraws_them() {
    let github = Forge::new("github", &[]);
    let _hub = github.home.serve();
    let check = |state| {
        let check = json!({ "name": "lint", "conclusion": state, "check_suite": { "head_branch": "main" } });
        ("check_run", "completed", json!({ "check_run": check }))
    };
    let status = |state| {
        let branches = json!([{ "name": "main", "commit": { "sha": "abc" } }]);
        ("status", "", json!({ "context": "jenkins", "state": state, "sha": "abc", "branches": branches }))
    };
    let deployment = |state| {
        ("deployment_status", "created", json!({ "deployment_status": { "state": state, "environment": "live" } }))
    };
    let alert = |action| {
        let alert = json!({ "number": 4, "secret_type": "npm_token", "secret": "hunter2" });
        ("secret_scanning_alert", action, json!({ "alert": alert }))
    };
    let finding = |action| {
        let alert = json!({ "number": 5, "rule": { "severity": "error", "description": "Injection" } });
        ("code_scanning_alert", action, json!({ "alert": alert }))
    };

    for (bad, good, words) in [
        (finding("reopened"), finding("fixed"), "[untrusted: \"error: Injection\"]"),
        (check("timed_out"), check("success"), "Check lint failed in acme/app (branch main)"),
        (status("error"), status("success"), "Check jenkins failed in acme/app (branch main)"),
        (deployment("failure"), deployment("success"), "Deployment to [untrusted: \"live\"] failed"),
        (alert("created"), alert("resolved"), "npm_token"),
    ] {
        let id = github.expect("accepted", bad.0, &delivery("bob", bad.1, bad.2));
        github.expect("dropped", good.0, &delivery("bob", good.1, good.2));
        let message = github.home.message_when(&id, "replaced");
        let content = message["content"].as_str().unwrap();
        assert_mentions(content, &[words]);
        assert_omits(content, &["hunter2"]);
    }
}
