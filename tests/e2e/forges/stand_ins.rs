//! A GitHub webhook that sends no runs still tells of a failed one, once.

use serde_json::json;

use super::fixtures::*;
use super::{Forge, with};
use crate::support::*;

#[test]
fn whichever_kinds_a_webhook_sends_a_failed_matrix_is_one_message_on_its_branch() {
    let github = Forge::new("github", &[]);
    let mut agent = github.agent();
    let kinds = ["workflow_run", "workflow_job", "check_run", "check_suite"];

    for (choice, forks) in (1..16).flat_map(|choice| [(choice, 0), (choice, 3)]) {
        let sent: Vec<_> = (0..4).filter(|bit| choice >> bit & 1 == 1).map(|bit| kinds[bit]).collect();
        // Such a job cannot tell its branch from a fork's.
        if forks > 0 && sent[0] == "workflow_job" && !sent.contains(&"check_run") {
            continue;
        }
        let (repo, id) = (format!("acme/app-{choice}-{forks}"), 1000 + 10 * choice + forks);
        for (kind, payload) in failed_matrix("alice").into_iter().filter(|(kind, _)| sent.contains(kind)) {
            let body = with(payload, json!({ "repository": { "forks_count": forks } })).to_string();
            let body = body.replace("acme/app", &repo).replace("90", &id.to_string()).replace("70", &id.to_string());
            github.deliver(kind, &body);
        }

        let event = agent.event();
        assert_mentions(&event.content, &["failed in", "0123456"]);
        assert_eq!(github.topic_of(&event), format!("repo:{repo}@fix/login"), "{sent:?}");
        github.home.assert_quiet(&mut agent);
    }
}

#[test]
fn until_a_run_is_heard_of_its_first_failed_job_speaks_for_it() {
    let github = Forge::new("github", &["--set", "replies=true"]);
    let mut agent = github.agent();

    for (kind, payload) in failed_matrix("alice").into_iter().skip(1) {
        github.deliver(kind, &with(payload, json!({ "repository": { "forks_count": 0 } })));
    }

    let event = agent.event();
    assert_mentions(&event.content, &["Workflow CI failed", "Job test (0) failed at step: cargo test"]);
    assert_eq!(github.topic_of(&event), "repo:acme/app@fix/login");
    assert_mentions(agent.reply(&event, "On it.").unwrap(), &["acme/app#12"]);
    github.home.assert_quiet(&mut agent);
}

#[test]
fn a_job_that_may_be_a_forks_needs_an_allowed_sender_and_picks_no_branch() {
    let github = Forge::new("github", &[]);
    let mut agent = github.agent();
    let job = |sender, number| delivery(sender, "completed", json!({ "workflow_job": failed_job(90, number) }));

    assert_mentions(github.dropped("workflow_job", &job("mallory", 0)), &["mallory"]);
    let event = github.told(&mut agent, "workflow_job", &job("alice", 1));
    github.expect("duplicate", "workflow_job", &job("alice", 2));

    assert_mentions(&event.content, &["[untrusted: \"cargo test\"]", "0123456"]);
    assert_omits(format!("{event:?}"), &["fix/login"]);
    assert_eq!(github.topic_of(&event), "repo:acme/app");
}

#[test]
fn without_forks_anyones_job_is_heard_but_its_names_are_not_trusted() {
    let github = Forge::new("github", &[]);
    let fields = json!({ "workflow_job": failed_job(90, 0), "repository": { "forks_count": 0 } });

    let event = github.told(&mut github.agent(), "workflow_job", &delivery("bob", "completed", fields));

    assert_mentions(&event.content, &["[untrusted: \"cargo test\"]"]);
    assert_omits(format!("{event:?}"), &["fix/login"]);
}

#[test]
fn a_check_that_fails_again_is_news_and_the_last_to_pass_withdraws_it() {
    let github = Forge::new("github", &[]);
    let _hub = github.home.serve();
    let check = |id, number, conclusion| {
        let check = with(failed_check(id, number), json!({ "conclusion": conclusion }));
        delivery("bob", "completed", json!({ "check_run": check }))
    };

    let first = github.expect("accepted", "check_run", &check(1, 0, "failure"));
    let again = github.expect("accepted", "check_run", &check(2, 0, "failure"));
    github.home.message_when(&first, "replaced");
    github.expect("dropped", "check_run", &check(3, 1, "failure"));
    github.expect("dropped", "check_run", &check(4, 0, "success"));
    github.home.message_when(&again, "waiting");
    github.expect("dropped", "check_run", &check(5, 1, "success"));
    github.home.message_when(&again, "replaced");
}
