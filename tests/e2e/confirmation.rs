//! A client never says whether it heard an event, so a session has to prove it.

use std::collections::BTreeSet;

use serde_json::json;

use crate::support::*;

#[test]
fn an_ack_or_a_reply_confirms_a_session() {
    let proofs: [fn(&mut Agent, &Event) -> _; 2] =
        [|agent, event| agent.ack(event.id()), |agent, event| agent.reply(event, "heard")];
    for prove in proofs {
        let home = Home::new();
        let mut agent = home.session().unconfirmed();
        let id = home.dev().send("first");
        let first = agent.event();
        assert_eq!(first.get("confirm"), Some("true"));
        home.message_when(&id, "offered");

        prove(&mut agent, &first).unwrap();

        home.session_when(&agent, |session| session["confirmed"] == true);
        home.message_when(&id, "delivered");
        let id = home.dev().send("second");
        assert_eq!(agent.event().get("confirm"), None);
        assert_eq!(home.message_when(&id, "delivered")["session"], agent.name);
    }
}

#[test]
fn the_first_ack_hands_over_earlier_events_that_it_does_not_name() {
    let home = Home::new();
    let mut agent = home.session().unconfirmed();
    let missed = home.dev().send("lost at start-up");
    let heard = home.dev().send("came through");
    agent.event();
    agent.event();

    let result = agent.ack(&heard).unwrap();

    assert_mentions(&result, &["lost at start-up"]);
    assert_omits(result, &["came through"]);
    home.message_when(&missed, "delivered");
}

#[test]
fn offered_events_show_in_the_status_and_the_inbox_returns_them() {
    let home = Home::new();
    let mut deaf = home.session().unconfirmed();
    let id = home.dev().send("anyone?");
    home.session_when(&deaf, |session| session["offered"] == 1);
    assert_eq!(home.status()["queue"]["offered"], 1);

    assert_mentions(deaf.inbox(), &[&format!("event_id=\"{id}\""), "anyone?"]);

    home.message_when(&id, "delivered");
    assert_omits(deaf.inbox(), &["anyone?"]);
}

#[test]
fn an_event_known_from_the_inbox_or_by_guessing_confirms_nothing() {
    let home = Home::new();
    let mut deaf = home.session().unconfirmed();
    let id = home.dev().send("anyone?");
    home.message_when(&id, "offered");
    deaf.inbox();

    let _either_answer = deaf.ack(&id);
    deaf.call("reply", json!({ "chat_id": format!("c{id}"), "text": "found it" })).unwrap();
    deaf.ack("999").unwrap_err();

    assert_eq!(home.session_when(&deaf, |_| true)["confirmed"], false);
}

#[test]
fn an_offer_returns_to_the_queue_when_its_session_ends() {
    let home = Home::new();
    let _hub = home.serve();
    let mut deaf = home.session().unconfirmed();
    let id = home.dev().send("do not lose me");
    assert_eq!(deaf.event().get("redelivered"), None);

    deaf.quit();
    home.message_when(&id, "waiting");

    let repeat = home.session().unconfirmed().event();
    assert_eq!((repeat.id(), repeat.get("redelivered")), (id.as_str(), Some("true")));
}

#[test]
fn beside_a_client_that_ignores_events_the_listening_one_gets_all_50() {
    let home = Home::new();
    let mut listener = home.session().unconfirmed();
    let mut deaf = home.session().unconfirmed();
    let dev = home.dev();

    let sent: BTreeSet<_> = (0..50).map(|n| dev.send(&format!("message {n}"))).collect();

    let mut heard = BTreeSet::new();
    for _ in &sent {
        let event = listener.event();
        listener.ack(event.id()).unwrap();
        heard.insert(event.id().to_owned());
    }
    assert_eq!(heard, sent);

    let taken = deaf.event();
    deaf.ack(taken.id()).unwrap_err();
    assert_eq!(home.message_when(taken.id(), "delivered")["session"], listener.name);
}

#[test]
fn a_confirmed_session_comes_before_a_newer_unconfirmed_one() {
    let home = Home::new();
    let mut listener = home.agent();
    let mut deaf = home.session().unconfirmed();

    let id = home.dev().send("hello");

    assert_eq!(listener.event().id(), id);
    home.assert_quiet(&mut deaf);
}

#[test]
fn with_confirmation_off_written_counts_as_delivered() {
    let home = Home::with("[delivery]\nconfirm = false");
    let mut agent = home.session().unconfirmed();

    let id = home.dev().send("hello");

    assert_eq!(agent.event().get("confirm"), None);
    home.message_when(&id, "delivered");
}
