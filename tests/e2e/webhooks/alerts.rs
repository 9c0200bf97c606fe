//! The bundled alert adapters. What each makes of a payload is tested beside it.

use serde_json::json;

use super::signing::Delivery;
use super::{SECRET, home, source};
use crate::support::*;

fn alertmanager(name: &str) -> String {
    format!(
        "[sources.{name}]\npath = '/{name}'\nauth = 'token'\ntokens = {{ ci = 'CI_TOKEN' }}\nadapter = 'alertmanager'\n"
    )
}

fn notification(host: &str, status: &str) -> String {
    let labels = json!({ "alertname": "DiskFull", "host": host, "severity": "critical" });
    json!({ "status": status, "alerts": [{ "labels": labels }] }).to_string()
}

#[test]
fn an_alert_is_told_once_for_each_source_even_across_a_crash() {
    let home = Home::with(&["staging", "production"].map(alertmanager).concat());
    let mut hub = home.serve();
    let firing = notification("db1", "firing");
    let id = home.ci().at("/staging").send(&firing);

    hub.kill();
    let _hub = home.serve();

    let repeat = home.ci().at("/staging").post(&firing).id_if("dropped");
    assert_mentions(&home.message_when(&repeat, "dropped")["reason"], &["repeat"]);
    home.ci().at("/production").send(&firing);
    let message = home.message_when(&id, "waiting");
    assert!(message["topic"].is_null());
    assert_eq!((&message["meta"]["status"], &message["meta"]["severity"]), (&json!("firing"), &json!("critical")));
}

#[test]
fn after_a_flap_with_no_session_only_its_firing_waits() {
    let home = Home::with(&alertmanager("alerts"));
    let _hub = home.serve();
    let alerts = home.ci().at("/alerts");
    alerts.send(&notification("db2", "firing"));
    for status in ["firing", "resolved"].repeat(5).into_iter().chain(["firing"]) {
        alerts.post(notification("db1", status)).expect(200);
    }

    let mut agent = home.session().unconfirmed();

    assert_mentions(agent.event().content, &["Firing: DiskFull", "db2"]);
    assert_mentions(agent.event().content, &["Firing again, flapping: DiskFull", "db1"]);
    home.assert_quiet(&mut agent);
}

#[test]
fn a_critical_alert_gets_through_a_spent_budget() {
    let home = Home::with(&format!("[delivery]\nevents_per_minute = 5\n{}", alertmanager("alerts")));
    let mut agent = home.agent();
    for _ in 0..5 {
        home.ci().send("noise");
    }
    let alerts = home.ci().at("/alerts");
    alerts.send(&notification("db1", "firing").replace("critical", "warning"));
    alerts.send(&notification("db2", "firing"));

    let first = std::iter::repeat_with(|| agent.event()).find(|event| event.get("via") == Some("alerts")).unwrap();

    assert_eq!(first.get("severity"), Some("critical"));
}

#[test]
fn a_full_store_costs_repeats_and_never_an_alert() {
    let home = Home::with(&format!("{}[guests.alertmanager]\nstore_kb = 1", alertmanager("alerts")));
    let _hub = home.serve();

    for host in 0..20 {
        home.ci().at("/alerts").send(&notification(&format!("db{host}"), "firing"));
    }
}

#[test]
fn what_an_adapter_does_not_know_is_dropped_with_a_reason() {
    let names = ["alertmanager", "sentry", "pagerduty"];
    let source = |name| alertmanager(name).replace("adapter = 'alertmanager'", &format!("adapter = '{name}'"));
    let home = Home::with(&names.map(source).concat());
    let _hub = home.serve();
    let nested = format!(r#"{{"alerts":{0},"data":{0},"event":{0}}}"#, "[".repeat(5000) + &"]".repeat(5000));
    let new_kind = r#"{"action":"new","data":{"thing":{}},"event_type":7,"alerts":[{}]}"#;

    for name in names {
        for body in ["text", "null", "{}", r#"{"cut":"short"#, new_kind, &nested] {
            let id = home.ci().at(&format!("/{name}")).post(body).id_if("dropped");
            let reason = home.message_when(&id, "dropped")["reason"].to_string();
            assert!(["is not", "has no"].iter().any(|why| reason.contains(why)), "{reason}");
        }
    }
}

#[test]
fn an_incident_is_the_sources_and_a_note_is_its_authors() {
    let home = home(&format!("{}adapter = 'pagerduty'\nallow = ['PANN']", source("pagerduty")));
    let mut agent = home.agent();
    let event = |kind: &str, user: &str| {
        let (by, data) =
            (json!({ "id": user, "type": "user_reference" }), json!({ "id": "Q1", "content": "Reboot it" }));
        Delivery::to("pagerduty").of(json!({ "event": { "event_type": kind, "agent": by, "data": data } }))
    };

    event("incident.triggered", "PEVE").expect(&home, "accepted");
    let dropped = event("incident.annotated", "PEVE").expect(&home, "dropped");
    event("incident.annotated", "PANN").expect(&home, "accepted");

    assert_eq!([agent.event().get("user"), agent.event().get("user")], [Some("pagerduty"), Some("PANN")]);
    assert_mentions(&home.message_when(&dropped, "dropped")["reason"], &["sluice access allow pagerduty PEVE"]);
}

#[test]
fn add_and_one_secret_make_a_working_source() {
    let home = Home::new();
    for arguments in [&["alertmanager"][..], &["alertmanager", "--as", "grafana"], &["sentry"], &["pagerduty"]] {
        home.run_typing(&[&["add", "--yes"], arguments].concat(), &format!("{SECRET}\n")).success();
    }
    let _hub = home.serve();

    let firing = notification("db1", "firing");
    home.anonymous().bearer(SECRET).at("/alertmanager").send(&firing);
    let issue = json!({ "action": "created", "data": { "issue": { "id": "1" } } });
    let incident = json!({ "event": { "event_type": "incident.triggered" } });
    for (preset, body) in [("grafana", firing), ("sentry", issue.to_string()), ("pagerduty", incident.to_string())] {
        let id = Delivery::to(preset).of(body).expect(&home, "accepted");
        assert_mentions(&home.message_when(&id, "waiting")["content"], &["Firing"]);
    }
}

#[test]
fn an_alert_that_a_filter_dropped_is_no_repeat_when_it_is_retried() {
    let home = Home::with(&alertmanager("alerts")).with_guests(&["quiet"]);
    let mut agent = home.agent();
    let id = home.ci().at("/alerts").post(notification("heartbeat", "firing")).id_if("dropped");

    home.remove_guest("quiet");

    assert_mentions(home.run(&["retry", &id]).success(), &["accepted"]);
    assert_mentions(agent.event().content, &["Firing: DiskFull", "heartbeat"]);
    home.ci().at("/alerts").post(notification("heartbeat", "firing")).id_if("dropped");
}
