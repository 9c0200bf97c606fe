//! Issues, alerts and comments from a Sentry integration.
//!
//! Anyone who has a project's public key can send it an event, so whatever comes from one is marked as untrusted.

mod event;
mod payload;
#[cfg(test)]
mod tests;

use alerts::words::{field, link, plain, untrusted};
use alerts::{Alert, Settings, announce, fingerprint, other_event, parsed};
use sluice_guest::Result;
use sluice_guest::adapter::{Handled, Request};
use sluice_guest::json::first;

use crate::event::{Event, labels};
use crate::payload::{Issue, MetricAlert, Payload};

sluice_guest::webhook!(on_request);
sluice_guest::setup!(Settings::read);
sluice_guest::manifest!(describe);

fn describe(name: &str) -> Result<String> {
    let next = "In Sentry, create an internal integration with a webhook for {path}. {secret} is its client secret.";
    Ok(alerts::manifest(name, "sentry", "Issues, alerts and comments from Sentry, without repeats or flaps.", next))
}

/// Goes by the shape of the body, since the header that names the resource is not signed.
fn on_request(request: Request) -> Result<Handled> {
    parsed(&request.body, |payload: Payload| {
        let (data, action) = (&*payload.data, &*payload.action);
        let kind = format!("{}.{action}", request.header("sentry-hook-resource").unwrap_or("event"));
        let legacy = payload.id.some().and(payload.event.some());
        if let Some(event) = data.event.some().or(data.error.some()).or(legacy) {
            announce(&[occurrence(&payload, event)])
        } else if let Some(metric) = data.metric_alert.some() {
            announce(&[threshold(&payload, metric)])
        } else if let Some(issue) = data.issue.some() {
            let alert = change(&payload, issue);
            match action {
                "created" | "unresolved" | "resolved" | "archived" | "ignored" => announce(&[alert]),
                _ => other_event(&kind, &[vec![field("issue", &issue.short_id)], alert.lines].concat()),
            }
        } else if let Some(comment) = data.comment.some().filter(|_| action != "deleted") {
            let context = [format!("Comment on issue {}", plain(&data.issue_id)), field("project", &data.project_slug)];
            Ok(payload.actor.person().wrote(&format!("comment.{action}"), comment, &context))
        } else {
            other_event(kind.trim_end_matches('.'), &[])
        }
    })
}

/// One event of an issue. Unlike the issue itself, it has a stack.
fn occurrence<'a>(payload: &'a Payload, event: &'a Event) -> Alert<'a> {
    let issue = first(&[event.issue_id(), &payload.id]);
    let what = first(&[&event.title, &payload.message, &event.message]);
    Alert {
        id: fingerprint(first(&[issue, what])),
        firing: true,
        title: format!("issue {issue}"),
        labels: labels([
            ("project", first(&[event.project(), &payload.project_slug])),
            ("level", first(&[&event.level, event.tag("level")])),
            ("environment", first(&[&event.environment, event.tag("environment")])),
        ]),
        lines: vec![
            untrusted("error", what),
            untrusted("at", &event.top_frame().unwrap_or_else(|| event.culprit.to_string())),
            untrusted("release", &event.release),
            field("rule", &payload.data.triggered_rule),
            link("link", &[&event.web_url, &payload.url]),
        ],
        is_detailed: true,
        ..Alert::default()
    }
}

fn change<'a>(payload: &'a Payload, issue: &'a Issue) -> Alert<'a> {
    let action = &*payload.action;
    let state = match action {
        "unresolved" => first(&[&issue.substatus, action]),
        "archived" | "ignored" => "archived, not fixed",
        _ => "",
    };
    let place = [&*issue.metadata.filename, &issue.culprit].into_iter().filter(|part| !part.is_empty());
    Alert {
        id: fingerprint(first(&[&issue.id, &issue.title])),
        firing: ["created", "unresolved"].contains(&action),
        title: format!("issue {} {}", &*issue.id, &*issue.short_id),
        labels: labels([("project", &issue.project.slug), ("level", &issue.level)]),
        lines: vec![
            untrusted("error", &issue.title),
            untrusted("at", &place.collect::<Vec<_>>().join(", ")),
            field("state", state),
            if &*payload.actor.kind == "user" { payload.actor.person().credit() } else { String::new() },
            link("link", &[&issue.web_url, &issue.permalink]),
        ],
        episode: issue.last_seen.some().filter(|_| action == "unresolved"),
        ..Alert::default()
    }
}

fn threshold<'a>(payload: &'a Payload, metric: &'a MetricAlert) -> Alert<'a> {
    let (data, rule, firing) = (&*payload.data, &*metric.alert_rule, &*payload.action != "resolved");
    let title = first(&[&rule.name, &metric.title, &data.description_title]);
    let project = metric.projects.first().map_or("", |project| project);
    Alert {
        // The rule, since each flap opens a new incident.
        id: fingerprint((&*rule.id, title, project)),
        firing,
        title: title.into(),
        labels: labels([
            ("project", project),
            ("severity", if firing { &payload.action } else { "" }),
            ("environment", &rule.environment),
        ]),
        lines: vec![field("measured", &data.description_text), link("link", &[&data.web_url])],
        episode: metric.id.some(),
        ..Alert::default()
    }
}
