//! The results of pipelines and deployments.

use forge::ci::{self, Failures};
use forge::stand_in::{Failing, Witness, told_elsewhere};
use forge::{News, Place, Reading, Thread, trust};
use sluice_guest::Result;

use crate::parts::{Job, Payload};

pub const IN_STAGE: &str = " in stage: ";

pub fn pipeline(payload: &Payload) -> Result<Reading> {
    let (pipeline, request) = (&payload.object_attributes, &payload.merge_request);
    Witness::Run.testify(payload.place().repo)?;
    let Some(outcome) = outcome(&pipeline.status) else {
        return Ok(News::generic("pipeline", &pipeline.status, payload.place(), payload.sender()).into());
    };
    // A job that is tried again gets a new id, and its pipeline does not.
    let attempt = payload.builds.iter().filter_map(|job| job.id.number()).max().unwrap_or(0);
    let key = key(payload);
    if let Some(stale) = ci::superseded(&key, pipeline.id.number().unwrap_or(0), attempt)? {
        return Ok(stale);
    }

    let build = build_key(payload.place(), &pipeline.id);
    if outcome == "failed" && Failing::covers(&build, failed_jobs(payload).filter_map(|job| job.id.number()))? {
        return Ok(told_elsewhere());
    }

    let own = own_place(payload);
    let (place, fork) = own.map_or((payload.place(), " for a fork"), |place| (place, ""));
    let thread = request.iid.number().map(Thread::MergeRequest).filter(|_| own.is_none()).or(place.thread);
    let place = Place { thread, ..place };
    let headline = format!("Pipeline {outcome} in {place}{fork} at {:.7}", &*pipeline.sha);
    let mut news = News::of_source("pipeline", outcome, place, &headline).state(&key, outcome == "passed");
    if outcome == "failed" {
        news = failures(payload).describe(news, IN_STAGE, own.is_some() || trust::allows_anyone());
        news = news.id(&format!("{build} {attempt}"));
    } else {
        news = news.withdraws(&build);
    }
    if own.is_none() {
        news = news.sent_by(payload.sender());
    }
    Ok(news.line(pipeline.url.or(&format!("{}/-/pipelines/{}", payload.web_url(), pipeline.id))).into())
}

/// Its `ref` may be a fork's branch, and the environment may be named after that.
pub fn deployment(payload: &Payload) -> News {
    let (place, environment) = (payload.place(), &payload.environment);
    let Some(outcome) = outcome(&payload.status) else {
        return News::generic("deployment", &payload.status, place, payload.sender());
    };
    let name = trust::name(environment, trust::allows_anyone());
    let headline = format!("Deployment to {name} {outcome} in {place} at {}", payload.short_sha);
    let news = News::of_source("deployment", outcome, place, &headline).line(&payload.deployable_url);
    news.state(&format!("deployment {place} {environment}"), outcome == "passed")
}

pub fn outcome(status: &str) -> Option<&'static str> {
    match status {
        "failed" => Some("failed"),
        "success" => Some("passed"),
        _ => None,
    }
}

/// `None` if the code is a fork's.
fn own_place<'a>(payload: &'a Payload) -> Option<Place<'a>> {
    let (pipeline, request, project) = (&payload.object_attributes, &payload.merge_request, payload.place());
    if let Some(branch) = request.own_branch() {
        Some(Place { branch: Some(branch), thread: request.iid.number().map(Thread::MergeRequest), ..project })
    } else if request.source_project_id.some().is_some_and(|source| payload.project.id == *source) {
        // This project is the fork, and the merge request is in another.
        Some(Place { branch: request.source_branch.some(), ..project })
    } else if request.iid.some().is_some() || pipeline.source == *"merge_request_event" {
        None
    } else {
        Some(Place { branch: pipeline.r#ref.some().filter(|_| !pipeline.tag.is_true()), ..project })
    }
}

/// Pipelines with one key run the same jobs, so that the later result stands for both.
fn key(payload: &Payload) -> String {
    let pipeline = &payload.object_attributes;
    let series = match &*pipeline.source {
        "push" | "web" => payload.merge_request.iid.or("branch"),
        "merge_request_event" => &payload.merge_request.iid,
        "parent_pipeline" => &pipeline.id,
        other => other,
    };
    format!("pipeline {} {series} {}", payload.place(), pipeline.r#ref)
}

/// The key of a job's message, since a job does not know its pipeline's series.
pub fn build_key(place: Place, pipeline: &str) -> String {
    format!("pipeline {} {pipeline}", place.repo)
}

fn failed_jobs<'a>(payload: &'a Payload) -> impl Iterator<Item = &'a Job<'a>> {
    payload.builds.iter().map(|job| &**job).filter(|job| job.status == *"failed" && !job.allow_failure.is_true())
}

fn failures(payload: &Payload) -> Failures {
    let mut failures = Failures::default();
    failed_jobs(payload).for_each(|job| failures.add(&job.name, &cause(&job.stage, &job.failure_reason)));
    failures
}

pub fn cause(stage: &str, reason: &str) -> String {
    if reason.is_empty() { stage.into() } else { format!("{stage} ({})", reason.replace('_', " ")) }
}
