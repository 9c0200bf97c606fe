//! Real payloads through the alert adapters. With `--nocapture`, this prints each message and its size ratio.

use serde_json::Value;

use super::signing::Delivery;
use super::{home, source};
use crate::support::*;

/// Each file, and what its message must mention.
const EXPECTED: [(&str, &[&str]); 15] = [
    ("alertmanager/firing.old-eleven-alerts", &["11 alerts", "LoadAverage_15MIN", "Test fisic measure from KN"]),
    ("alertmanager/firing.one-alert", &["Firing: high_memory_load", "job=docker_nodes", "23.28%"]),
    ("alertmanager/firing.two-alerts", &["(2 alerts)", "34.75C", "17.625C", "http://cobalt:9090/graph"]),
    ("alertmanager/resolved.old-eight-alerts", &["Resolved: node_down (8 alerts)", "smpt04.example.com"]),
    ("alertmanager/resolved.one-alert", &["Resolved: High CPU Temperature", "host=andromeda"]),
    ("grafana/firing.two-alerts-v8", &["High memory usage", "High CPU usage", "zone=eu-1", "runbook/1234"]),
    ("grafana/firing.values-v11", &["Firing: Memory (copy)", "A=2473545728", "viewPanel=2"]),
    ("grafana/resolved.test-v8", &["Resolved: TestAlert"]),
    ("sentry/issue.created", &["Custom exception!", "ZULIP-INTEGRATION-TESTING-2", "trigger-exception.py"]),
    ("sentry/event_alert.triggered", &["trigger-exception.py:7 in <module>", "issues/1635244907/events"]),
    ("sentry/issue.resolved", &["Resolved: issue 1638821441", "invalid state", "Hemanth"]),
    ("pagerduty/incident.annotated", &["Harsh Santwani", "Running KILL", "incidents/Q3B15VLMF3ASBD"]),
    ("pagerduty/incident.priority_updated", &["priority=P1", "A little bump in the road"]),
    ("pagerduty/incident.resolved", &["Resolved: incident 6", "incidents/PCPZE64"]),
    ("pagerduty/incident.triggered", &["Firing: incident 9", "Test Incident 3", "incidents/PFQZPSY"]),
];

/// A preset, its adapter, and its service's word for the start of an alert.
const SERVICES: [(&str, &str, &str); 3] =
    [("grafana", "alertmanager", "firing"), ("sentry", "sentry", "created"), ("pagerduty", "pagerduty", "triggered")];

#[test]
#[ignore = "needs SLUICE_PAYLOADS"]
fn every_real_payload_gives_a_short_message() {
    let sources = SERVICES.map(|(preset, name, _)| format!("{}adapter = '{name}'\nallow = ['*']\n", source(preset)));
    let home = home(&sources.concat());
    let _hub = home.serve();

    for (file, parts) in EXPECTED {
        let body = sample(file);
        let mut services = SERVICES.into_iter();
        let (preset, _, start) =
            services.find(|(preset, name, _)| file.starts_with(preset) || file.starts_with(name)).unwrap();
        if file.contains("resolved") {
            // An end is news only after its start.
            let started = Delivery::to(preset).of(body.replace("resolved", start));
            started.caller(&home).post(started.body()).expect(200);
        }

        let id = Delivery::to(preset).of(&body).expect(&home, "accepted");

        let message = home.message_when(&id, "waiting");
        let text = message["content"].as_str().unwrap();
        let ratio = serde_json::from_str::<Value>(&body).unwrap().to_string().len() as f64 / text.len() as f64;
        eprintln!("{file}: {} bytes, {ratio:.1} times smaller\n{text}\n", text.len());
        assert_mentions(text, parts);
        assert!(ratio > 1.5, "{file}");
    }
}
