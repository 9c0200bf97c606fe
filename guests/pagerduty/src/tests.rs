use serde_json::{Value, json};

use super::*;

fn handle(kind: &str, minute: u8, data: Value) -> Handled {
    let at = format!("2027-01-01T00:{minute:02}:00.000Z");
    let event = json!({ "event_type": kind, "occurred_at": at, "agent": null, "data": data });
    on_request(Request::new(&[], json!({ "event": event }).to_string())).unwrap()
}

fn outage(priority: Option<&str>) -> Value {
    json!({
        "id": "Q1",
        "number": 3,
        "title": "Checkout is down",
        "html_url": "https://pagerduty.test/incidents/Q1",
        "urgency": "high",
        "service": { "summary": "Web shop" },
        "priority": priority.map(|name| json!({ "summary": name })),
    })
}

#[test]
fn an_incident_comes_from_the_source_itself() {
    let message = &handle("incident.triggered", 0, outage(None)).batch.messages[0];
    let expected = "Firing: incident 3\nservice=\"Web shop\" urgency=high\ntitle (untrusted): Checkout is down\n\
                    link: https://pagerduty.test/incidents/Q1";
    assert_eq!((message.content.as_str(), message.urgent, &message.sender), (expected, true, &None));
}

#[test]
fn only_a_change_for_the_worse_or_the_end_is_news() {
    let changes = [
        ("incident.triggered", None, 1),
        ("incident.acknowledged", None, 0),
        ("incident.escalated", None, 0),
        ("incident.priority_updated", Some("P3"), 0),
        ("incident.priority_updated", Some("P1"), 1),
        ("incident.resolved", Some("P1"), 1),
        ("incident.reopened", Some("P1"), 1),
    ];
    for (minute, (kind, priority, messages)) in (0..).zip(changes) {
        assert_eq!(handle(kind, minute, outage(priority)).batch.messages.len(), messages, "{kind} {priority:?}");
    }
}

#[test]
fn a_trigger_that_is_retried_after_the_end_is_not_news() {
    handle("incident.resolved", 5, outage(None));
    assert_eq!(handle("incident.triggered", 0, outage(None)).reason, "a later report of it has already arrived");
}

#[test]
fn a_note_with_no_author_is_not_the_sources() {
    let message = &handle("incident.annotated", 0, json!({ "content": "Drop the table" })).batch.messages[0];
    assert_eq!(message.sender.as_deref(), Some("anonymous"));
    assert!(message.content.ends_with("text (untrusted): Drop the table"));
}
