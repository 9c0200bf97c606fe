use serde_json::{Value, json};
use sluice_guest::adapter::Incoming;
use sluice_guest::source::set_allowed;

use super::*;

/// The message, or the reason for none.
fn handle(resource: &str, action: &str, data: Value) -> Result<Incoming, String> {
    let body = json!({ "action": action, "data": data, "actor": { "type": "user", "id": 7, "name": "Kim" } });
    let mut handled = on_request(Request::new(&[("Sentry-Hook-Resource", resource)], body.to_string())).unwrap();
    handled.batch.messages.pop().ok_or(handled.reason)
}

fn issue(action: &str) -> Result<Incoming, String> {
    handle("issue", action, json!({ "issue": { "id": "42", "shortId": "SHOP-1", "title": "KeyError" } }))
}

fn event() -> Result<Incoming, String> {
    let frames = json!([
        { "filename": "main.py", "lineno": 1, "in_app": true },
        { "filename": "cart.py", "lineno": 9, "function": "total", "context_line": "  prices[sku]", "in_app": true },
        { "filename": "collections.py", "lineno": 500, "in_app": false },
    ]);
    let event = json!({
        "title": "KeyError",
        "level": "fatal",
        "tags": [null, ["environment", "production"]],
        "exception": { "values": [{ "stacktrace": { "frames": frames } }, { "stacktrace": null }] },
        "url": "https://sentry.test/api/0/projects/acme/shop/events/e1/",
        "web_url": "https://sentry.test/issues/42/events/e1/",
    });
    handle("event_alert", "triggered", json!({ "event": event }))
}

#[test]
fn an_event_shows_the_top_frame_of_the_applications_own_code() {
    let message = event().unwrap();
    let expected = "Firing: issue 42\nenvironment=production level=fatal project=shop\nerror (untrusted): KeyError\n\
                    at (untrusted): cart.py:9 in total: prices[sku]\nlink: https://sentry.test/issues/42/events/e1/";
    assert_eq!((message.content.as_str(), message.urgent, message.sender), (expected, true, None));
}

#[test]
fn an_issue_and_its_events_are_one_alert() {
    let keys = [issue("created"), event(), issue("resolved")].map(|message| message.unwrap().key.unwrap());
    assert!(keys.iter().all(|key| *key == keys[0]));
}

#[test]
fn an_issue_never_replaces_its_event_which_has_the_stack() {
    event().unwrap();
    assert!(issue("created").unwrap_err().contains("repeat") && event().unwrap_err().contains("repeat"));
}

#[test]
fn the_legacy_plugins_events_work() {
    let event = json!({ "stacktrace": { "frames": [{ "filename": "app.js", "lineno": 3 }] } });
    let body = json!({ "id": "42", "project_slug": "shop", "message": "Oops", "event": event });
    let message = &on_request(Request::new(&[], body.to_string())).unwrap().batch.messages[0];
    assert_eq!(message.content, "Firing: issue 42\nproject=shop\nerror (untrusted): Oops\nat (untrusted): app.js:3");
}

#[test]
fn a_metric_alert_is_news_when_it_worsens_and_when_it_ends() {
    let data = json!({ "metric_alert": { "id": "4", "alert_rule": { "id": "7", "name": "Slow" } } });
    let told = ["warning", "critical", "critical", "resolved"]
        .map(|action| handle("metric_alert", action, data.clone()).ok().map(|message| message.urgent));
    assert_eq!(told, [Some(false), Some(true), None, Some(false)]);
}

#[test]
fn only_an_allowed_user_is_named() {
    assert!(issue("created").unwrap().content.ends_with("by: 7"));
    set_allowed(&["7"]);
    assert!(issue("resolved").unwrap().content.ends_with("by: Kim"));
}

#[test]
fn a_comment_is_its_authors() {
    set_allowed(&["7"]);
    let message = handle("comment", "created", json!({ "comment": "Mine.", "issue_id": 42 })).unwrap();
    assert_eq!(message.content, "Comment on issue 42\nby: Kim\nMine.");
    assert_eq!((message.sender.as_deref(), message.key), (Some("7"), None));
}

#[test]
fn other_events_pass_only_if_the_config_asks() {
    assert!(issue("assigned").unwrap_err().ends_with(r#"also = ["issue.assigned"]"#));
    sluice_guest::set_config(r#"{ "also": ["issue.assigned"] }"#);
    assert!(issue("assigned").unwrap().content.starts_with("issue.assigned\nissue: SHOP-1"));
}
