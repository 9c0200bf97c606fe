//! Jobs. Where the webhook sends no pipelines, the first that fails speaks for its own.

use forge::ci::Failures;
use forge::stand_in::{Failing, Witness, told_elsewhere};
use forge::{News, Place, Reading, Thread, trust};
use sluice_guest::Result;

use crate::parts::Payload;
use crate::pipelines::{IN_STAGE, build_key, cause, outcome};

pub fn job(payload: &Payload) -> Result<Reading> {
    let (place, status, sender) = (place(payload), &*payload.build_status, payload.sender());
    if !Witness::Job.testify(place.repo)? {
        return Ok(told_elsewhere());
    }
    let (key, name) = (build_key(place, &payload.pipeline_id), &payload.build_name);
    match outcome(status) {
        Some("failed") if payload.build_allow_failure.is_true() => {
            return Ok(Reading::Nothing("it is a job that is allowed to fail".into()));
        }
        Some("failed") => {}
        Some(passed) if Failing::remove(&key, name)? => {
            return Ok(News::generic("build", passed, place, sender).withdraws(&key).into());
        }
        other => return Ok(News::generic("build", other.unwrap_or(status), place, sender).into()),
    }

    // The job of a merge request does not say whether its code is a fork's.
    let is_own = place.thread.is_none();
    // One that the gate will drop has not spoken.
    let is_admitted = is_own || trust::is_allowed(sender);
    if is_admitted && Failing::add(&key, name, payload.build_id.number().unwrap_or(0))?.is_none() {
        return Ok(told_elsewhere());
    }
    let mut failures = Failures::default();
    failures.add(name, &cause(&payload.build_stage, &payload.build_failure_reason));
    let headline = format!("Pipeline failed in {place} at {:.7}", &*payload.sha);
    let news = News::of_source("build", "failed", place, &headline).key(&key);
    let news = failures.describe(news, IN_STAGE, is_own || trust::allows_anyone());
    let news = news.line(&format!("{}/-/jobs/{}", payload.web_url(), payload.build_id));
    Ok(if is_own { news } else { news.sent_by(sender) }.into())
}

fn place<'a>(payload: &'a Payload) -> Place<'a> {
    match payload.r#ref.strip_prefix("refs/merge-requests/").and_then(|rest| rest.split('/').next()?.parse().ok()) {
        Some(request) => Place { thread: Some(Thread::MergeRequest(request)), ..payload.place() },
        None => Place { branch: payload.r#ref.some().filter(|_| !payload.tag.is_true()), ..payload.place() },
    }
}
