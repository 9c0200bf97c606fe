//! Incidents and notes from PagerDuty's V3 webhooks.

mod payload;
#[cfg(test)]
mod tests;

use alerts::words::{field, link, plain, untrusted};
use alerts::{Alert, Settings, announce, fingerprint, other_event, parsed};
use sluice_guest::Result;
use sluice_guest::adapter::{Handled, Request};
use sluice_guest::json::first;

use crate::payload::{Event, Payload};

sluice_guest::webhook!(on_request);
sluice_guest::setup!(Settings::read);
sluice_guest::manifest!(describe);

fn describe(name: &str) -> Result<String> {
    let next = "In PagerDuty, add a generic V3 webhook for {path}. {secret} is the secret that it then shows.";
    Ok(alerts::manifest(name, "pagerduty", "Incidents and notes from PagerDuty, without repeats or flaps.", next))
}

fn on_request(request: Request) -> Result<Handled> {
    parsed(&request.body, |Payload { event }| {
        let (kind, data) = (&*event.event_type, &*event.data);
        match kind.strip_prefix("incident.").unwrap_or(kind) {
            "" => Ok(Handled::dropped("it is not a V3 webhook: it has no event.event_type")),
            "triggered" | "reopened" | "resolved" | "escalated" | "unacknowledged" | "priority_updated" => {
                announce(&[incident(&event)])
            }
            "annotated" => Ok(note(&event, "Note", &data.content)),
            "status_update_published" => Ok(note(&event, "Status update", &data.message)),
            _ => other_event(kind, &subject(&event)),
        }
    })
}

fn incident<'a>(event: &'a Event) -> Alert<'a> {
    let (kind, incident) = (event.event_type.trim_start_matches("incident."), &*event.data);
    let mut lines = subject(event).to_vec();
    lines.push(field("change", if ["triggered", "resolved"].contains(&kind) { "" } else { kind }));
    lines.extend((&*event.agent.kind == "user_reference").then(|| event.agent.person().credit()));
    Alert {
        id: fingerprint(first(&[&incident.id, &incident.title])),
        firing: kind != "resolved" && &*incident.status != "resolved",
        title: format!("incident {}", first(&[&incident.number, &incident.id])),
        labels: [
            ("service", &*incident.service.summary),
            ("urgency", &incident.urgency),
            ("priority", &incident.priority.summary),
        ]
        .into(),
        lines,
        episode: event.occurred_at.some().filter(|_| kind == "reopened"),
        at: event.occurred_at.some(),
        ..Alert::default()
    }
}

fn note(event: &Event, what: &str, words: &str) -> Handled {
    let [title, link] = subject(event);
    let heading = format!("{what} on incident {}", plain(&event.data.incident.id));
    event.agent.person().wrote(&event.event_type, words, &[heading, title, link])
}

/// The title is untrusted: any user, or anyone who can email a service, may have written it.
fn subject(event: &Event) -> [String; 2] {
    let data = &*event.data;
    [
        untrusted("title", first(&[&data.title, &data.incident.summary, &data.summary])),
        link("link", &[&data.incident.html_url, &data.html_url]),
    ]
}
