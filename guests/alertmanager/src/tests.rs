use serde_json::{Value, json};

use super::*;

/// The message's text, or the reason for none.
fn said(body: Value) -> String {
    let mut handled = on_request(Request::new(&[], body.to_string())).unwrap();
    handled.batch.messages.pop().map_or(handled.reason, |message| message.content)
}

fn disk_full(host: &str, status: &str) -> Value {
    json!({
        "status": status,
        "labels": { "alertname": "DiskFull", "host": host, "severity": "critical", "__internal__": "x" },
        "annotations": { "advice": "Prune the logs", "summary": "Under 5% free" },
        "generatorURL": "https://prometheus.test/graph",
    })
}

#[test]
fn what_a_group_shares_is_said_once() {
    let expected = "Firing: DiskFull (2 alerts)\nseverity=critical\nsummary: Under 5% free\nadvice: Prune the logs\n\
                    link: https://prometheus.test/graph\n- host=a\n- host=b";
    assert_eq!(said(json!({ "alerts": [disk_full("a", "firing"), disk_full("b", "firing")] })), expected);
}

#[test]
fn each_alert_has_its_own_status() {
    said(json!({ "status": "firing", "alerts": [disk_full("a", "firing"), disk_full("b", "firing")] }));
    let later = json!({ "status": "firing", "alerts": [disk_full("a", "firing"), disk_full("b", "resolved")] });
    assert_eq!(said(later), "Resolved: DiskFull\nhost=b severity=critical");
}

#[test]
fn the_same_labels_from_another_alertmanager_are_another_alert() {
    for url in ["https://staging.test", "https://production.test"] {
        assert!(said(json!({ "externalURL": url, "alerts": [disk_full("a", "firing")] })).starts_with("Firing"));
    }
}

#[test]
fn alerts_that_the_sender_left_out_are_news() {
    said(json!({ "alerts": [disk_full("a", "firing")] }));
    let later = json!({ "alerts": [disk_full("a", "firing")], "truncatedAlerts": 3 });
    assert_eq!(said(later), "Firing: 3 more that the sender left out");
}

#[test]
fn grafanas_legacy_alerts_work() {
    let rule =
        |state| json!({ "ruleName": "Load", "state": state, "evalMatches": [{ "metric": "web", "value": 9.5 }] });
    assert!(said(rule("pending")).starts_with("pending is not an alert"));
    assert_eq!(said(rule("alerting")), "Firing: Load\nvalues: web=9.5");
    assert!(said(rule("ok")).starts_with("Resolved: Load"));
}

#[test]
fn an_odd_field_does_not_lose_the_alert() {
    let odd = json!({ "labels": { "alertname": "Up", "port": 80 }, "annotations": null, "values": [], "startsAt": {} });
    assert_eq!(said(json!({ "groupKey": 0, "truncatedAlerts": null, "alerts": [null, odd] })), "Firing: Up\nport=80");
}

#[test]
fn the_watchdog_is_ignored_unless_the_config_says_otherwise() {
    let watchdog = json!({ "alerts": [{ "labels": { "alertname": "Watchdog" } }] });
    assert_eq!(said(watchdog.clone()), "`ignore` matches its labels");
    sluice_guest::set_config(r#"{ "ignore": {} }"#);
    assert_eq!(said(watchdog), "Firing: Watchdog");
}
