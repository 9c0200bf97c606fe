//! From a delivery to the reader for its kind.

use std::borrow::Cow;

use forge::{Place, Reading};
use sluice_guest::adapter::Request;
use sluice_guest::json::{Loose, Text};
use sluice_guest::{Result, payload};

use crate::alerts::Alert;
use crate::checks::{Deployment, PageBuild, Status};
use crate::jobs::Job;
use crate::parts::{Event, Issue, Repository, User};
use crate::runs::{self, Run, Workflow};
use crate::suites::{CheckRun, CheckSuite};
use crate::threads::{self, Comment};

payload! {
    struct Payload<'a> {
        action: Text<'a>,
        sender: Loose<User<'a>>,
        repository: Loose<Repository<'a>>,
        issue: Loose<Issue<'a>>,
        pull_request: Loose<Issue<'a>>,
        discussion: Loose<Issue<'a>>,
        comment: Loose<Comment<'a>>,
        review: Loose<Comment<'a>>,
        requested_reviewer: Loose<User<'a>>,
        assignee: Loose<User<'a>>,
        workflow: Loose<Workflow<'a>>,
        workflow_run: Loose<Run<'a>>,
        workflow_job: Loose<Job<'a>>,
        check_run: Loose<CheckRun<'a>>,
        check_suite: Loose<CheckSuite<'a>>,
        deployment: Loose<Deployment<'a>>,
        deployment_status: Loose<Deployment<'a>>,
        build: Loose<PageBuild<'a>>,
        alert: Loose<Alert<'a>>,
        release: Loose<Release<'a>>,
        r#ref: Text<'a>,
        compare: Text<'a>,
        deleted: Text<'a>,
    }

    struct Release<'a> {
        tag_name: Text<'a>,
        html_url: Text<'a>,
    }
}

pub fn read(request: &Request) -> Result<Reading> {
    let Some(kind) = request.header("x-github-event").filter(|kind| !kind.is_empty()) else {
        return Ok(Reading::Nothing("it has no X-GitHub-Event header".into()));
    };
    let json = json_in(&request.body);
    match serde_json::from_str(&json) {
        Ok(payload) => read_payload(kind, &payload, &json),
        Err(error) => Ok(Reading::Nothing(format!("it is not a GitHub payload: {error}"))),
    }
}

/// GitHub's default is a form, with the JSON in one field.
fn json_in(body: &str) -> Cow<'_, str> {
    let form = body.starts_with("payload=").then(|| form_urlencoded::parse(body.as_bytes()));
    form.and_then(|mut fields| fields.next()).map_or(body.into(), |(_, json)| json)
}

fn read_payload(kind: &str, payload: &Payload, json: &str) -> Result<Reading> {
    let Payload { action, sender, repository, issue, pull_request, discussion, comment, .. } = payload;
    let event = Event { kind, action, repo: &repository.full_name, sender: &sender.login };
    let whom = payload.requested_reviewer.login.or(&payload.assignee.login);
    Ok(match kind {
        "ping" => Reading::Nothing("it is GitHub's ping: the webhook works".into()),
        "issues" => threads::change(event, issue, whom).into(),
        "pull_request" => threads::change(event, pull_request, whom).into(),
        "discussion" => threads::change(event, discussion, whom).into(),
        "issue_comment" | "commit_comment" => threads::comment(event, issue, comment),
        "pull_request_review_comment" => threads::comment(event, pull_request, comment),
        "pull_request_review" => threads::comment(event, pull_request, &payload.review),
        "discussion_comment" => threads::comment(event, discussion, comment),
        "workflow_run" => runs::delivered_run(event, &payload.workflow_run, &payload.workflow)?,
        "workflow_job" => payload.workflow_job.read(event, repository)?,
        "check_run" => payload.check_run.read(event, repository)?,
        "check_suite" => payload.check_suite.read(event, repository)?,
        "status" => serde_json::from_str::<Status>(json).unwrap_or_default().read(event).into(),
        "deployment_status" => payload.deployment_status.read(event, &payload.deployment).into(),
        "page_build" => payload.build.read(event).into(),
        "dependabot_alert" | "code_scanning_alert" | "secret_scanning_alert" => payload.alert.read(event).into(),
        "push" => {
            let place = Place { branch: payload.r#ref.strip_prefix("refs/heads/"), ..Place::repo(event.repo) };
            let verb = if payload.deleted.is_true() { "deleted" } else { "pushed" };
            event.deed(place, &format!("{verb} {} in {}", payload.r#ref, event.repo)).line(&payload.compare).into()
        }
        "release" => {
            let Release { tag_name, html_url } = &*payload.release;
            let deed = format!("{action} release {tag_name} in {}", event.repo);
            event.deed(Place::repo(event.repo), &deed).line(html_url).into()
        }
        _ => event.generic().into(),
    })
}
