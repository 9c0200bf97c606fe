//! GitLab as a source: by webhook, with replies as comments.

mod comment;
mod jobs;
mod parts;
mod pipelines;
mod threads;

use std::sync::LazyLock;

use forge::{News, Place, Reading, Service, Settings, reply};
use sluice_guest::adapter::{Handled, Request};
use sluice_guest::{Reply, Result};

use crate::parts::Payload;

sluice_guest::webhook!(on_request);
sluice_guest::replier!(send);
sluice_guest::setup!(settings);
sluice_guest::manifest!(describe);

const GITLAB: Service = Service {
    title: "GitLab",
    auth: "gitlab",
    api: "https://gitlab.com/api/v4",
    can_poll: false,
    news: &[
        "issue.open",
        "issue.reopen",
        "merge_request.open",
        "merge_request.reopen",
        "merge_request.approval",
        "merge_request.approved",
        "note.create",
        "pipeline.failed",
        "build.failed",
        "deployment.failed",
    ],
    hook_help: "On GitLab that is Settings > Webhooks, with the secret as its secret token. Choose these triggers:\n\
                Comments, Issue events, Merge request events, Pipeline events.",
};

fn on_request(request: Request) -> Result<Handled> {
    let reading = match serde_json::from_str(&request.body) {
        Ok(payload) => read(&payload)?,
        Err(error) => Reading::Nothing(format!("it is not a GitLab payload: {error}")),
    };
    Ok(settings()?.decide(reading))
}

fn read(payload: &Payload) -> Result<Reading> {
    let (kind, place, sender) = (payload.object_kind.or(&payload.event_name), payload.place(), payload.sender());
    Ok(match kind {
        "" => Reading::Nothing("it has no `object_kind`".into()),
        "issue" | "work_item" | "merge_request" => threads::change(payload).into(),
        "note" => threads::note(payload),
        "pipeline" => pipelines::pipeline(payload)?,
        "build" => jobs::job(payload)?,
        "deployment" => pipelines::deployment(payload).into(),
        "push" | "tag_push" => {
            let deed = format!("pushed {} in {place}", payload.r#ref);
            let place = Place { branch: payload.r#ref.strip_prefix("refs/heads/"), ..place };
            News::of_user(kind, "", place, sender, &deed).into()
        }
        "release" => {
            // GitLab does not say who made it.
            let headline = format!("Release {} in {place}: {}", payload.tag, payload.action);
            News::of_source(kind, &payload.action, place, &headline).line(&payload.url).into()
        }
        _ => News::generic(kind, &payload.object_attributes.action, place, sender).into(),
    })
}

fn send(reply: Reply) -> Result<String> {
    let settings = settings()?;
    reply::send(settings, &reply.chat, |place, thread| comment::request(&settings.api, place, thread, &reply.text))
}

fn describe(name: &str) -> Result<String> {
    Ok(settings()?.manifest(name))
}

/// Read once, since the host reuses this guest's instance.
fn settings() -> Result<&'static Settings> {
    static SETTINGS: LazyLock<Result<Settings>> = LazyLock::new(|| Settings::read(&GITLAB));
    SETTINGS.as_ref().map_err(|error| error.to_string().into())
}
