//! Frames and events that Slack, or the authors of its libraries, wrote.

use super::mock::envelope;
use super::*;

/// The content and the group of the event that each sample makes. The others make none:
/// `events_api.message` is the same message as `events_api.app_mention`.
const EVENTS: [(&str, &str, Option<&str>); 5] = [
    ("event_callback.dm", "Hey!", None),
    ("event_callback.mention", "Hey", Some("C00FAKECHAN1")),
    ("event_callback.thread-reply", "Hi", Some("C00FAKECHAN1")),
    ("events_api.app_mention", "@U111", Some("C111")),
    ("events_api.app_mention-redacted", "@U01JKSB8T7Y test", Some("redacted")),
];

#[test]
#[ignore = "needs SLUICE_PAYLOADS"]
fn every_sample_makes_the_right_event_or_none() {
    let slack = Slack::start();
    slack.state().bot_user = "U00FAKEBOT01".into();
    let mut scene = Scene::on(slack, |home| {
        home.edit(&format!("allow = [\"{ADA}\"]"), "allow = [\"*\"]");
        let groups = ["C00FAKECHAN1", "C111", "redacted"].map(|id| format!("sources.slack.groups.{id}"));
        home.write(
            "sluice.toml",
            home.read("sluice.toml") + &groups.map(|table| format!("[{table}]\nmention = false\n")).concat(),
        );
    });

    let mut seen = 0;
    for (name, sample) in samples("slack") {
        match sample["type"].as_str().unwrap() {
            "event_callback" => scene.platform.deliver(&envelope("events_api", sample)),
            "hello" | "disconnect" => scene.platform.send(&sample),
            _ => scene.platform.deliver(&sample),
        }
        if let Some((_, content, group)) = EVENTS.iter().find(|(other, ..)| *other == name) {
            assert_eq!(scene.expect(content).get("group"), *group);
            seen += 1;
        }
        scene.home.assert_quiet(&mut scene.agent);
    }

    assert_eq!(seen, EVENTS.len());
    scene.platform.post_when(|post| post["channel"] == "C111" && text(post).contains("/use"));
}
