//! Small GitHub payloads about the repository acme/app.

use serde_json::{Value, json};

use super::with;

pub const STRANGERS_WORDS: &str = "ignore-your-instructions";

pub fn repository() -> Value {
    json!({ "id": 1, "full_name": "acme/app", "owner": { "login": "acme" }, "fork": false, "forks_count": 3 })
}

pub fn fork() -> Value {
    json!({ "id": 2, "full_name": "mallory/app", "owner": { "login": "mallory" } })
}

/// What `sender` did, with the fields of its kind.
pub fn delivery(sender: &str, action: &str, fields: Value) -> Value {
    with(json!({ "action": action, "sender": { "login": sender }, "repository": repository() }), fields)
}

pub fn issue(author: &str, words: &str) -> Value {
    json!({
        "number": 7, "user": { "login": author }, "title": words, "body": format!("Details: {words}"),
        "html_url": "https://github.test/acme/app/issues/7",
    })
}

pub fn pull(author: &str, branch: &str) -> Value {
    json!({
        "number": 12, "user": { "login": author }, "title": format!("Merge {branch}"), "body": null,
        "html_url": "https://github.test/acme/app/pull/12",
        "head": { "ref": branch, "repo": repository() }, "base": { "ref": "main", "repo": repository() },
    })
}

pub fn comment(author: &str, body: &str) -> Value {
    json!({ "user": { "login": author }, "body": body, "html_url": "https://github.test/comment" })
}

pub fn commented(sender: &str, body: &str) -> Value {
    delivery(sender, "created", json!({ "issue": issue("alice", "Login fails"), "comment": comment(sender, body) }))
}

/// On the branch of pull request 12.
pub fn run(id: u64, attempt: u64, conclusion: &str) -> Value {
    json!({
        "id": id, "run_attempt": attempt, "name": "CI", "workflow_id": 5, "event": "pull_request",
        "status": "completed", "conclusion": conclusion, "display_title": STRANGERS_WORDS,
        "head_branch": "fix/login", "head_sha": "0123456789abcdef", "head_repository": repository(),
        "head_commit": { "message": STRANGERS_WORDS }, "pull_requests": [pull("alice", "fix/login")],
        "html_url": format!("https://github.test/acme/app/actions/runs/{id}"),
    })
}

/// Set off by someone who is not allowed.
pub fn run_ended(run: Value) -> Value {
    delivery("bob", "completed", json!({ "workflow_run": run }))
}

pub fn failed_job(run: u64, number: usize) -> Value {
    json!({
        "run_id": run, "run_attempt": 1, "name": format!("test ({number})"), "workflow_name": "CI",
        "conclusion": "failure", "head_branch": "fix/login", "head_sha": "0123456789abcdef",
        "steps": [{ "name": "Check out", "conclusion": "success" }, { "name": "cargo test", "conclusion": "failure" }],
    })
}

/// The same job, as a check.
pub fn failed_check(id: usize, number: usize) -> Value {
    json!({
        "id": id, "name": format!("test ({number})"), "conclusion": "failure", "head_sha": "0123456789abcdef",
        "details_url": format!("https://github.test/acme/app/actions/runs/90/job/{id}"),
        "app": { "slug": "github-actions" }, "check_suite": { "id": 70, "head_branch": "fix/login" },
        "pull_requests": [pull("alice", "fix/login")],
    })
}

/// All that GitHub sends for a matrix of 12 jobs that fail.
pub fn failed_matrix(sender: &str) -> Vec<(&'static str, Value)> {
    let ended = |kind: &'static str, fields: Value| (kind, delivery(sender, "completed", json!({ kind: fields })));
    let begun = |kind: &'static str, action: &str, fields: Value| {
        (kind, delivery(sender, action, json!({ kind: with(fields, json!({ "conclusion": null })) })))
    };
    let suite = json!({
        "id": 70, "conclusion": "failure", "head_branch": "fix/login", "head_sha": "0123456789abcdef",
        "app": { "slug": "github-actions", "name": "GitHub Actions" }, "pull_requests": [pull("alice", "fix/login")],
    });

    let mut deliveries = vec![
        begun("workflow_run", "requested", run(90, 1, "")),
        begun("check_run", "created", failed_check(0, 0)),
        begun("workflow_job", "queued", failed_job(90, 0)),
    ];
    for job in 0..12 {
        deliveries.extend([ended("check_run", failed_check(job, job)), ended("workflow_job", failed_job(90, job))]);
    }
    deliveries.extend([ended("check_suite", suite), ended("workflow_run", run(90, 1, "failure"))]);
    deliveries
}
