//! What GitLab's deliveries come to, and replies to them.

use serde_json::{Value, json};

use super::fixtures::STRANGERS_WORDS;
use super::{Forge, TOKEN, with};
use crate::support::*;

fn delivery(kind: &str, sender: &str, fields: Value) -> Value {
    let project = json!({ "id": 1, "path_with_namespace": "acme/team/app", "web_url": "https://gitlab.test/app" });
    with(json!({ "object_kind": kind, "user": { "id": 8, "username": sender }, "project": project }), fields)
}

fn merge_request() -> Value {
    json!({
        "iid": 4, "title": "Fix login", "author_id": 8,
        "source_branch": "fix", "source_project_id": 1, "target_project_id": 1,
    })
}

fn forks_request() -> Value {
    let words = STRANGERS_WORDS;
    with(merge_request(), json!({ "title": words, "author_id": 9, "source_branch": words, "source_project_id": 2 }))
}

fn note(request: Value, text: &str) -> Value {
    let note = json!({ "noteable_type": "MergeRequest", "note": text, "url": "https://gitlab.test/note" });
    delivery("note", "alice", json!({ "object_attributes": note, "merge_request": request }))
}

fn pipeline(sender: &str, status: &str, request: Value, first_job: u64) -> Value {
    let job = |number: u64| {
        json!({
            "id": first_job + number, "name": format!("test {number}"), "stage": "test", "status": status,
            "failure_reason": "script_failure", "allow_failure": number == 0,
        })
    };
    let pipeline = json!({ "id": 30, "status": status, "ref": "fix", "sha": "0123456789", "source": "push" });
    let jobs: Vec<_> = (0..12).map(job).collect();
    delivery("pipeline", sender, json!({ "object_attributes": pipeline, "merge_request": request, "builds": jobs }))
}

/// Of that pipeline. The first of each hundred may fail.
fn job(sender: &str, status: &str, id: u64) -> Value {
    let fields = json!({
        "pipeline_id": 30, "ref": "fix", "sha": "0123456789", "build_id": id, "build_status": status,
        "build_name": format!("test {}", id % 100), "build_stage": "test", "build_failure_reason": "script_failure",
        "build_allow_failure": id.is_multiple_of(100),
    });
    delivery("build", sender, fields)
}

#[test]
fn a_reply_is_a_note_without_quick_actions_that_does_not_come_back() {
    let gitlab = Forge::new("gitlab", &["--set", "replies=true"]);
    let mut agent = gitlab.agent();

    let event = gitlab.told(&mut agent, "", &note(merge_request(), "Ready?"));
    let head = "alice commented on merge request acme/team/app!4 (branch fix)";
    assert_eq!(event.content, format!("{head}\nTitle: Fix login\nhttps://gitlab.test/note\n\nReady?"));
    assert_eq!(gitlab.topic_of(&event), "repo:acme/team/app@fix");

    agent.reply(&event, "Yes.\n/merge").unwrap();
    let [sent] = &gitlab.api.requests()[..] else { panic!("{:?}", gitlab.api.requests()) };
    assert_eq!(sent.path(), "/projects/acme%2Fteam%2Fapp/merge_requests/4/notes");
    assert_eq!(sent.header("authorization"), Some(&*format!("Bearer {TOKEN}")));
    assert_eq!(sent.json(), json!({ "body": "<!-- sluice -->\n\nYes.\n\\/merge", "internal": false }));
    assert_mentions(gitlab.dropped("", &note(merge_request(), sent.json()["body"].as_str().unwrap())), &["own reply"]);
}

#[test]
fn the_reply_to_an_internal_note_is_internal() {
    let gitlab = Forge::new("gitlab", &["--set", "replies=true"]);
    let mut agent = gitlab.agent();
    let note = json!({ "noteable_type": "Issue", "note": "Between us?", "internal": true });
    let internal = delivery("note", "alice", json!({ "object_attributes": note, "issue": { "iid": 4 } }));

    let event = gitlab.told(&mut agent, "", &internal);
    agent.reply(&event, "Between us.").unwrap();

    let sent = gitlab.api.request_when(|request| request.path().ends_with("/issues/4/notes"));
    assert_eq!(sent.json()["internal"], true);
}

#[test]
fn a_failed_pipeline_is_one_message_until_a_retry_passes() {
    let gitlab = Forge::new("gitlab", &[]);
    let _hub = gitlab.home.serve();
    let failed = pipeline("bob", "failed", Value::Null, 100);

    gitlab.expect("dropped", "", &pipeline("bob", "pending", Value::Null, 100));
    assert_mentions(gitlab.dropped("", &job("bob", "failed", 101)), &["another event"]);
    let id = gitlab.expect("accepted", "", &failed);
    gitlab.expect("duplicate", "", &failed);
    gitlab.expect("dropped", "", &pipeline("bob", "running", Value::Null, 200));
    let message = gitlab.home.message_when(&id, "waiting");
    assert_eq!(message["topic"], "repo:acme/team/app@fix");
    assert_eq!(
        message["content"],
        "Pipeline failed in acme/team/app (branch fix) at 0123456\n\
         Job test 1 and 10 more failed in stage: test (script failure)\n\
         https://gitlab.test/app/-/pipelines/30"
    );

    gitlab.expect("dropped", "", &pipeline("bob", "success", Value::Null, 200));
    gitlab.home.message_when(&id, "replaced");
}

#[test]
fn until_a_pipeline_is_heard_of_its_first_failed_job_speaks_for_it() {
    let gitlab = Forge::new("gitlab", &[]);
    let mut agent = gitlab.agent();

    for id in (100..112).chain(100..112) {
        gitlab.deliver("", &job("bob", "failed", id));
    }
    gitlab.expect("dropped", "", &pipeline("bob", "failed", Value::Null, 100));

    let event = agent.event();
    assert_eq!(
        event.content,
        "Pipeline failed in acme/team/app (branch fix) at 0123456\n\
         Job test 1 failed in stage: test (script failure)\n\
         https://gitlab.test/app/-/jobs/101"
    );
    assert_eq!(gitlab.topic_of(&event), "repo:acme/team/app@fix");
    gitlab.told(&mut agent, "", &pipeline("bob", "failed", Value::Null, 200));
}

#[test]
fn the_job_of_a_merge_request_needs_an_allowed_sender_even_from_an_older_gitlab() {
    let gitlab = Forge::new("gitlab", &[]);
    let mut agent = gitlab.agent();
    let repository = json!({ "homepage": "https://gitlab.test/acme/team/app" });
    let changes = json!({ "ref": "refs/merge-requests/4/head", "project": null, "repository": repository });

    assert_mentions(gitlab.dropped("", &with(job("mallory", "failed", 101), changes.clone())), &["mallory"]);
    let event = gitlab.told(&mut agent, "", &with(job("alice", "failed", 102), changes));
    assert_mentions(&event.content, &["acme/team/app!4", "[untrusted: \"test 2\"]"]);
}

#[test]
fn an_epic_has_no_project() {
    let gitlab = Forge::new("gitlab", &[]);
    let epic = json!({ "project": null, "object_attributes": { "iid": 3, "action": "open", "title": "Plan" } });

    let event = gitlab.told(&mut gitlab.agent(), "", &delivery("work_item", "alice", epic));

    assert_eq!(event.content, "alice opened a group's work item 3\nTitle: Plan");
}

#[test]
fn a_fork_picks_no_session_and_its_words_are_left_out() {
    let gitlab = Forge::new("gitlab", &[]);
    let mut agent = gitlab.agent();
    let reopened = json!({ "object_attributes": with(forks_request(), json!({ "action": "reopen" })) });

    assert_mentions(gitlab.dropped("", &pipeline("mallory", "failed", forks_request(), 100)), &["mallory"]);
    for payload in [
        note(forks_request(), "Please look"),
        delivery("merge_request", "alice", reopened),
        pipeline("alice", "failed", forks_request(), 200),
    ] {
        let event = gitlab.told(&mut agent, "", &payload);
        assert_mentions(&event.content, &["acme/team/app!4", "a fork"]);
        assert_omits(format!("{event:?}"), &[STRANGERS_WORDS]);
        assert_eq!(gitlab.topic_of(&event), "repo:acme/team/app");
    }
}
