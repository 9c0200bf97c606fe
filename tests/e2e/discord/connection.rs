//! The gateway: heartbeats, resuming, and when to stop.

use super::*;
use crate::support::mock::Answer;

impl Scene {
    fn close(&self, code: u16) {
        let socket = self.platform.state().gateway.socket.take().unwrap();
        socket.close(code, "");
    }

    fn sessions(&self) -> u32 {
        self.platform.state().gateway.sessions
    }

    /// Has the listener start again without its pause.
    fn retry(&self) {
        self.home.run(&["retry"]).success();
    }
}

#[test]
fn whatever_ends_a_connection_the_session_resumes_with_nothing_lost() {
    let mut scene = Scene::new();
    let send = |scene: &Scene, frame: Value| {
        let mut socket = scene.platform.state().gateway.socket.take();
        socket.as_mut().unwrap().send(frame);
        while next_frame(&mut socket).is_some() {}
    };
    let ends: [&dyn Fn(&Scene); 4] = [
        &|scene| send(scene, json!({ "op": 7, "d": null })),
        &|scene| send(scene, json!({ "op": 9, "d": true })),
        &|scene| scene.close(4000),
        &|scene| scene.platform.state().gateway.socket = None,
    ];
    for (number, end) in ends.into_iter().enumerate() {
        end(&scene);
        scene.platform.write(direct(&format!("missed {number}")));
        scene.retry();
        scene.expect(&format!("missed {number}"));
    }

    scene.home.assert_quiet(&mut scene.agent);
    assert_eq!(scene.sessions(), 1);
    assert!(scene.platform.state().gateway.resumes.iter().all(|(path, _)| path == "/resume/"));
}

#[test]
fn the_next_hub_resumes_from_the_last_stored_message() {
    let mut scene = Scene::new();
    let mut heir = scene.home.agent();
    scene.platform.write(direct("before"));
    let stored = scene.platform.state().gateway.events.len() as u64;
    let before = heir.event();
    heir.reply(&before, "seen").unwrap();

    let _unheard = scene.platform.state().gateway.socket.take();
    scene.platform.write(direct("between"));
    scene.agent.process.kill();

    assert_eq!(heir.event().content, "between");
    heir.reply(&before, "still here").unwrap();
    // Discord would swallow it if a new instance repeated the old one's nonces.
    assert_eq!(scene.platform.posts().iter().map(content).collect::<Vec<_>>(), ["seen", "still here"]);
    let gateway = &scene.platform.state().gateway;
    assert_eq!(gateway.sessions, 1);
    assert!(gateway.resumes.last().unwrap().1 >= stored, "{:?}", gateway.resumes);
}

#[test]
fn a_message_that_could_not_be_stored_comes_again() {
    let mut scene = Scene::new();
    scene.with_full_disk(|| {
        scene.platform.write(direct("keep me"));
        scene.home.state_when("retrying");
    });
    scene.expect("keep me");
}

#[test]
fn it_beats_with_the_last_sequence_and_leaves_a_gateway_that_is_silent() {
    let mut scene = Scene::new();
    let take_socket = |scene: &Scene| within(PATIENCE, "it connects", || scene.platform.state().gateway.socket.take());
    let beat = |scene: &Scene| Some(json!({ "op": 1, "d": scene.platform.state().gateway.events.len() }));
    let mut socket = Some(take_socket(&scene));
    socket.as_mut().unwrap().send(json!({ "op": 1, "d": null }));
    assert_eq!(next_frame(&mut socket), beat(&scene));

    scene.platform.state().gateway.heartbeat_ms = 1500;
    socket.as_mut().unwrap().send(json!({ "op": 7, "d": null }));
    socket = Some(take_socket(&scene));
    scene.platform.state().gateway.heartbeat_ms = 3_600_000;
    assert_eq!(next_frame(&mut socket).unwrap()["op"], 1);
    socket.as_mut().unwrap().send(json!({ "op": 11 }));
    assert_eq!(next_frame(&mut socket), beat(&scene));

    // Half open: the second beat gets no answer.
    scene.platform.write(direct("missed"));
    assert_eq!(next_frame(&mut socket), None);
    scene.expect("missed");
    scene.home.reported(&scene.agent.process, "the gateway stopped answering");
    assert_eq!(scene.sessions(), 1);
}

#[test]
fn an_expired_session_is_replaced() {
    let mut scene = Scene::new();
    scene.close(4009);
    eventually("it identifies", || scene.sessions() == 2);

    scene.platform.state().gateway.events.clear();
    scene.platform.state().gateway.send(&json!({ "op": 7, "d": null }));
    eventually("it identifies after a resume that failed", || scene.sessions() == 3);
    assert_eq!(scene.hear(direct("hello")).content, "hello");
}

#[test]
fn a_resume_address_that_is_gone_does_not_strand_the_session() {
    let mut scene = Scene::new();
    scene.platform.inject(|request| (request.path() == "/resume/").then_some(Answer::HangUp));
    scene.close(4000);

    assert_eq!(scene.hear(direct("missed")).content, "missed");
    assert_eq!(scene.platform.state().gateway.resumes.last().unwrap().0, "/");
}

#[test]
fn it_never_starts_the_sessions_that_would_cost_it_its_token() {
    let scene = Scene::new();
    scene.platform.state().gateway.sessions_left = 100;
    scene.close(4007);
    scene.home.state_when("only 100 more sessions before Discord resets its token: waiting 90 min");
    assert_eq!(scene.sessions(), 1);

    scene.platform.state().gateway.sessions_left = 1000;
    scene.retry();
    scene.home.state_when("connected as");
}

#[test]
fn a_close_that_no_retry_would_mend_stops_it() {
    let scene = Scene::new();
    for (code, why) in
        [(4004, "Discord refused the bot's token"), (4011, "the bot is in too many"), (4013, "Discord does")]
    {
        scene.close(code);
        scene.home.state_when(&format!("stopped: {why}"));
        scene.retry();
        scene.home.state_when("connected as");
    }
}
