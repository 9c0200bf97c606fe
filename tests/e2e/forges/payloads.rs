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
