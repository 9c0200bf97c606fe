//! GitHub as a source: by webhook or by polling, with replies as comments.

mod alerts;
mod api;
mod attempt;
mod checks;
mod jobs;
mod parts;
mod poll;
mod runs;
mod suites;
mod threads;
mod webhook;

use std::sync::LazyLock;

use forge::{Service, Settings, reply};
use serde_json::json;
use sluice_guest::adapter::{Handled, Request, Stop};
use sluice_guest::{Reply, Result};

sluice_guest::webhook!(on_request);
sluice_guest::listener!(listen);
sluice_guest::replier!(send);
sluice_guest::setup!(settings);
sluice_guest::manifest!(describe);

const GITHUB: Service = Service {
    title: "GitHub",
    auth: "github",
    api: "https://api.github.com",
    can_poll: true,
    news: &[
        "issues.opened",
        "issues.reopened",
        "issue_comment.created",
        "pull_request.opened",
        "pull_request.reopened",
        "pull_request.ready_for_review",
        "pull_request.review_requested",
        "pull_request_review.submitted",
        "pull_request_review_comment.created",
        "commit_comment.created",
        "discussion.created",
        "discussion_comment.created",
        "workflow_run.failed",
        "workflow_job.failed",
        "check_run.failed",
        "check_suite.failed",
        "status.failed",
        "deployment_status.failed",
        "page_build.failed",
        "dependabot_alert.created",
        "dependabot_alert.reintroduced",
        "code_scanning_alert.created",
        "code_scanning_alert.reopened",
        "secret_scanning_alert.created",
    ],
    hook_help: "On GitHub that is Settings > Webhooks. Choose these events: Workflow runs, Workflow jobs, Issues,\n\
                Issue comments, Pull requests, Pull request reviews, Pull request review comments.",
};

fn on_request(request: Request) -> Result<Handled> {
    Ok(settings()?.decide(webhook::read(&request)?))
}

fn listen() -> Result<Stop> {
    poll::run(settings()?)
}

fn send(reply: Reply) -> Result<String> {
    let settings = settings()?;
    reply::send(settings, &attempt::resolve_chat(reply.chat)?, |place, thread| {
        let url = format!("{}/repos/{}/issues/{}/comments", settings.api, place.repo, thread.number());
        api::request("POST", url).json(&json!({ "body": reply::marked(&reply.text) }))
    })
}

fn describe(name: &str) -> Result<String> {
    Ok(settings()?.manifest(name))
}

/// Read once, since the host reuses this guest's instance.
fn settings() -> Result<&'static Settings> {
    static SETTINGS: LazyLock<Result<Settings>> = LazyLock::new(|| Settings::read(&GITHUB));
    SETTINGS.as_ref().map_err(|error| error.to_string().into())
}
