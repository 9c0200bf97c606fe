//! Socket Mode: acknowledging, reconnecting, and when to stop.

use super::mock::{event, refusal};
use super::*;

fn disconnect(reason: &str) -> Value {
    json!({ "type": "disconnect", "reason": reason })
}

#[test]
fn an_envelope_is_acknowledged_only_once_it_is_stored() {
    let mut scene = Scene::new();
    let envelope = event(&scene.platform.state().keep(direct("keep me")));
    scene.with_full_disk(|| assert!(!scene.platform.offer(&envelope)));

    scene.platform.deliver(&envelope);
    scene.expect("keep me");
}

#[test]
fn one_mention_is_one_event_whatever_brings_it() {
    let mut scene = Scene::new();
    let message = scene.platform.write(merged(mention("deploy"), json!({ "channel_type": "channel" })));
    scene.platform.deliver(&event(&merged(mention("deploy"), json!({ "type": "app_mention", "ts": message["ts"] }))));
    drop(scene.platform.take_socket());
    scene.platform.deliver(&merged(event(&message), json!({ "retry_attempt": 1 })));

    scene.expect("deploy");
    scene.home.assert_quiet(&mut scene.agent);
}

#[test]
fn a_refresh_opens_the_next_socket_and_still_hears_the_old() {
    let mut scene = Scene::new();
    for reason in ["warning", "refresh_requested"] {
        let (mut old, late) = (scene.platform.take_socket(), event(&scene.platform.state().keep(direct("late"))));
        old.send(disconnect(reason));
        old.send(&late);

        let mut old = Some(old);
        assert_eq!(next_frame(&mut old).unwrap()["envelope_id"], late["envelope_id"]);
        assert_eq!(next_frame(&mut old), None);
        scene.expect("late");
        assert_eq!(scene.hear(direct(reason)).content, reason);
    }
    assert_omits(Value::from(scene.home.log("notice")), &["retrying"]);
}

#[test]
fn a_half_open_socket_is_replaced() {
    let mut scene = Scene::on(Slack::start(), |home| home.edit("api = ", "silence_seconds = 2\napi = "));
    assert_eq!(next_frame(&mut Some(scene.platform.take_socket())), None);

    scene.home.reported(&scene.agent.process, "Slack was silent for 2 s");
    assert_eq!(scene.hear(direct("back")).content, "back");
}

#[test]
fn it_retries_what_may_pass_and_stops_at_what_will_not() {
    let scene = Scene::new();
    scene.platform.inject(|_| Some(refusal("service_unavailable")));
    drop(scene.platform.take_socket());
    scene.home.state_when("retrying: Slack refused apps.connections.open: service_unavailable");

    scene.platform.inject(|_| Some(refusal("token_revoked")));
    scene.home.run(&["retry"]).success();
    scene.home.state_when("stopped: Slack refused the app-level token (xapp-…): token_revoked");

    scene.platform.inject(|_| None);
    scene.home.run(&["retry"]).success();
    scene.home.state_when("connected as");
    scene.platform.send(&disconnect("link_disabled"));
    scene.home.state_when("stopped: Socket Mode is turned off");
}
