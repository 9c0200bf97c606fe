//! Polling goes on, whatever happens, and loses and doubles nothing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::mock::{conflict, refusal, too_many_requests};
use super::*;
use crate::support::mock::Answer;

#[track_caller]
fn recovers_from(mut scene: Scene, state: &str, fault: impl Fn() -> Answer + Send + Sync + 'static) {
    scene.bot.inject(move |method, _| (method == "getUpdates").then(&fault));
    scene.home.state_when(state);
    scene.bot.deliver(direct("meanwhile"));
    scene.bot.heal();

    assert_eq!(scene.agent.event().content, "meanwhile");
    scene.home.state_when("connected as @sluice_bot");
}

#[test]
fn polling_recovers_from_another_poller() {
    recovers_from(Scene::new(), "another program is polling", conflict);
}

#[test]
fn polling_recovers_from_dropped_connections() {
    recovers_from(Scene::new(), "retrying", || Answer::HangUp);
}

#[test]
fn polling_recovers_from_a_gateway_that_fails() {
    recovers_from(Scene::new(), "Telegram answered 502", || Answer::new(502, "<html>Bad Gateway</html>"));
}

#[test]
fn polling_recovers_from_a_half_open_connection() {
    let silence = Arc::new(Mutex::new(()));
    let _kept = silence.lock();
    let silence = Arc::clone(&silence);
    recovers_from(Scene::with(", poll_seconds = 1"), "no answer in time", move || {
        drop(silence.lock());
        Answer::HangUp
    });
}

#[test]
fn polling_waits_as_long_as_a_429_asks() {
    let times = Arc::new(Mutex::new(Vec::new()));
    let refused = Arc::clone(&times);
    let scene = Scene::new();
    scene.bot.inject(move |method, _| {
        (method == "getUpdates").then(|| refused.lock().push(Instant::now())).map(|()| too_many_requests(2))
    });
    eventually("it asks again", || times.lock().len() >= 2);
    let times = times.lock().clone();
    assert!(times[1] - times[0] >= Duration::from_secs(2));

    recovers_from(scene, "rate limited", || too_many_requests(1));
}

#[test]
fn a_webhook_is_deleted_and_its_updates_are_kept() {
    let telegram = Telegram::start();
    let bot = telegram.bot("sluice_bot");
    bot.state().has_webhook = true;
    bot.deliver(direct("from before"));
    let home = home_with(&telegram.url(), &bot.token, "");

    let hub = home.serve();

    home.reported(&hub, "had a webhook");
    assert_eq!(home.session().unconfirmed().event().content, "from before");
}

#[test]
fn a_revoked_token_stops_the_bot_until_it_is_retried() {
    let mut scene = Scene::new();
    scene.bot.inject(|_, _| Some(refusal(401, "Unauthorized")));
    scene.home.state_when("stopped: the bot's token was refused");

    scene.bot.heal();
    scene.home.run(&["retry"]).success();

    assert_eq!(scene.hear(direct("back")).content, "back");
}

#[test]
fn an_update_is_confirmed_only_once_it_is_stored() {
    let mut scene = Scene::new();
    let database = scene.home.database();
    database
        .execute_batch("CREATE TRIGGER full BEFORE INSERT ON event BEGIN SELECT RAISE(FAIL, 'disk full'); END")
        .unwrap();

    scene.bot.deliver(direct("keep me"));
    scene.home.state_when("retrying");
    assert_eq!(scene.bot.state().updates.len(), 1);
    database.execute_batch("DROP TRIGGER full").unwrap();

    assert_eq!(scene.agent.event().content, "keep me");
    eventually("it is confirmed", || scene.bot.state().updates.is_empty());
}

#[test]
fn updates_whose_confirmation_is_lost_count_once() {
    let mut scene = Scene::new();
    eventually("a poll is held", || scene.bot.state().held_poll.is_some());
    let (lost, bot) = (AtomicBool::new(false), scene.bot.clone());
    scene.bot.inject(move |_, poll| {
        let confirms_both = poll["offset"] == bot.state().next_update_id;
        (confirms_both && !lost.swap(true, Ordering::SeqCst)).then_some(Answer::HangUp)
    });

    // Both at once, so that they share a poll.
    let update =
        |id: i64, text| json!({ "update_id": id, "message": merged(direct(text), json!({ "message_id": id })) });
    scene.bot.state().updates.push(update(4999, "/status"));
    scene.bot.push(update(5000, "once"));

    assert_eq!(scene.agent.event().content, "once");
    eventually("they come again, and are confirmed", || scene.bot.state().updates.is_empty());
    assert_eq!(scene.bot.calls("getUpdates").iter().filter(|poll| poll["timeout"] == 0).count(), 2);
    scene.bot.call_when("sendMessage", |_| true);
    let next = scene.hear(direct("next"));
    assert_eq!(next.content, "next");
    scene.agent.reply(&next, "done").unwrap();
    assert_eq!(scene.bot.calls("sendMessage").len(), 2, "one status and one reply");
}

#[test]
fn neither_a_malformed_update_nor_a_lower_id_holds_up_the_next() {
    let mut scene = Scene::with(", poll_seconds = 1");
    scene.bot.push(json!({ "message": { "chat": "odd" } }));
    assert_eq!(scene.hear(direct("after it")).content, "after it");
    scene.home.state_when("skipped update 5000");

    // As after an idle week.
    eventually("a poll comes back empty", || {
        scene.bot.calls("getUpdates").iter().skip_while(|poll| poll["offset"] != 5002).count() > 1
    });
    scene.bot.state().next_update_id = 17;
    assert_eq!(scene.hear(direct("a week later")).content, "a week later");
}

#[test]
fn three_sessions_share_one_poll_and_a_survivor_takes_it_over() {
    let mut scene = Scene::new();
    let (_second, mut third) = (scene.home.agent(), scene.home.agent());
    let exchange = |bot: &Bot, third: &mut Agent, text: &str| {
        bot.deliver(direct(text));
        let event = third.event();
        assert_eq!(event.content, text);
        third.reply(&event, text).unwrap();
        eventually("the next poll is held", || bot.state().updates.is_empty() && bot.state().held_poll.is_some());
    };
    exchange(&scene.bot, &mut third, "before");
    assert_eq!(scene.bot.state().displaced, 0);

    assert_eq!(scene.home.ready_hub(), scene.agent.process.id());
    let last_poll = scene.bot.state().held_poll;
    scene.agent.process.kill();
    eventually("another hub polls", || scene.bot.state().held_poll > last_poll);
    scene.home.joined(&third);

    for text in ["after", "and again"] {
        exchange(&scene.bot, &mut third, text);
    }
    assert!(scene.bot.state().displaced <= 1, "only the dead hub's poll was ended");
}
