//! GitHub Actions: one message for a failed run, to the session on its branch.

use serde_json::json;

use super::fixtures::*;
use super::{Forge, TOKEN, with};
use crate::support::*;

#[test]
fn of_four_sessions_a_failed_matrix_wakes_one_once_and_its_reply_is_one_comment() {
    let github = Forge::new("github", &["--set", "replies=true"]);
    let home = &github.home;
    for command in [
        "init --initial-branch main",
        "commit --allow-empty --message start",
        "remote add origin git@github.test:acme/app.git",
        "worktree add -b fix/login ../worktree",
        "init --initial-branch fix/login ../site",
        "-C ../site remote add origin git@github.test:acme/site.git",
    ] {
        home.git(command);
    }
    let session_in = |folder| home.session().env("CLAUDE_PROJECT_DIR", home.user_path(folder)).confirmed();
    let mut agents = ["worktree", "project", "site", "."].map(session_in);

    // GitHub's own redelivery keeps the id; a second webhook's does not.
    for ids in ["first", "first", "second"] {
        for (number, (kind, payload)) in failed_matrix("bob").into_iter().enumerate() {
            let body = payload.to_string();
            github.hook(kind, &format!("{ids}-{number}"), &body).post(&body).expect(200);
        }
    }

    let event = agents[0].event();
    assert_eq!(
        event.content,
        "Workflow CI failed in acme/app#12 (branch fix/login) at 0123456\n\
         Job test (0) and 11 more failed at step: cargo test\n\
         https://github.test/acme/app/actions/runs/90"
    );
    assert_eq!(event.get("user"), Some("github"));
    assert_mentions(agents[0].reply(&event, "Fixed the test.").unwrap(), &["acme/app#12", "new-comment"]);
    let [comment] = &github.api.requests()[..] else { panic!("{:?}", github.api.requests()) };
    assert_eq!((&*comment.method, comment.path()), ("POST", "/repos/acme/app/issues/12/comments"));
    assert_eq!(comment.header("authorization"), Some(&*format!("Bearer {TOKEN}")));

    let echo = commented("alice", comment.json()["body"].as_str().unwrap());
    assert_mentions(github.dropped("issue_comment", &echo), &["own reply"]);
    agents.iter_mut().for_each(|agent| home.assert_quiet(agent));
}

#[test]
fn only_a_later_green_run_of_the_same_workflow_and_branch_withdraws_a_failure() {
    let github = Forge::new("github", &[]);
    let _hub = github.home.serve();
    let failure = github.expect("accepted", "workflow_run", &run_ended(run(90, 1, "failure")));

    for difference in [
        json!({ "id": 89 }),
        json!({ "workflow_id": 6 }),
        json!({ "head_branch": "main" }),
        json!({ "head_repository": fork() }),
        json!({ "conclusion": "cancelled" }),
    ] {
        github.expect("dropped", "workflow_run", &run_ended(with(run(91, 1, "success"), difference)));
    }
    github.home.message_when(&failure, "waiting");

    let again = github.expect("accepted", "workflow_run", &run_ended(run(90, 2, "failure")));
    github.home.message_when(&failure, "replaced");
    github.expect("dropped", "workflow_run", &run_ended(run(90, 3, "success")));
    github.home.message_when(&again, "replaced");
    assert_mentions(github.dropped("workflow_run", &run_ended(run(88, 1, "failure"))), &["later run"]);
}

#[test]
fn a_forks_run_needs_an_allowed_sender_and_picks_no_branch() {
    let github = Forge::new("github", &[]);
    let mut agent = github.agent();
    let forks = |id| with(run(id, 1, "failure"), json!({ "head_repository": fork(), "head_branch": STRANGERS_WORDS }));

    assert_mentions(github.dropped("workflow_run", &run_ended(forks(90))), &["bob"]);

    github.dropped("workflow_job", &delivery("alice", "completed", json!({ "workflow_job": failed_job(91, 0) })));
    let rerun = delivery("alice", "completed", json!({ "workflow_run": forks(91) }));
    let event = github.told(&mut agent, "workflow_run", &rerun);
    assert_mentions(&event.content, &["[untrusted: \"CI\"]", "for a fork", "[untrusted: \"cargo test\"]"]);
    assert_omits(format!("{event:?}"), &[STRANGERS_WORDS]);
    assert_eq!(github.topic_of(&event), "repo:acme/app");
}
