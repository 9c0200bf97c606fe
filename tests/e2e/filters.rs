//! What filters do to messages, and in what order.

use crate::support::*;

#[test]
fn a_filter_drops_with_a_reason_and_the_sender_gets_200() {
    let home = Home::new().with_guests(&["quiet"]);
    let mut agent = home.agent();

    let id = home.ci().post("heartbeat").id_if("dropped");

    assert_mentions(&home.message_when(&id, "dropped")["reason"], &["routine noise"]);
    home.assert_quiet(&mut agent);
}

#[test]
fn filters_run_by_source_then_for_all_then_by_file_name() {
    let home = Home::with(
        "filters = ['second']
         [guests.first]\nuse = 'mould'\nconfig.label = 'own'
         [guests.second]\nuse = 'mould'\nconfig.label = 'shared'
         [sources.ops]\npath = '/ops'\nauth = 'none'\nfilters = ['first']",
    );
    for (name, example) in [("mould", "label"), ("b", "label"), ("a", "shout")] {
        home.write(&format!("guests/{name}.wasm"), guest(example));
    }
    let mut agent = home.agent();

    home.anonymous().at("/ops").send("text");
    assert_eq!(agent.event().content, "TEXT OWN SHARED labelled");
    home.dev().send("text");
    assert_eq!(agent.event().content, "TEXT SHARED labelled");
}

#[test]
fn a_filter_cannot_pose_as_a_sender_or_set_the_hosts_meta() {
    let home = Home::with("filters = ['impostor']").with_guests(&["impostor"]);
    let mut agent = home.agent();

    let id = home.ci().send("hello");

    let event = agent.event();
    assert_eq!(event.content, "yes abcde");
    assert_eq!((event.id(), event.get("user")), (id.as_str(), Some("ci")));
    assert!(event.meta.values().all(|value| value != "forged"), "{event:?}");
}

#[test]
fn only_a_listed_filter_may_change_the_topic() {
    let home = Home::new().with_guests(&["triage"]);
    let mut oncall = home.session().topic("oncall").confirmed();
    let mut other = home.agent();
    let to_other = home.dev().topic(&other.name);

    to_other.send("page one");
    assert_eq!(other.event().content, "page one");

    home.reconfigure("filters = ['triage']");
    to_other.send("page two");
    assert_eq!(oncall.event().content, "page two");
}

#[test]
fn settings_that_a_guest_refuses_hold_messages_until_they_are_fixed() {
    let home = Home::with("filters = ['label']\n[guests.label]\nconfig.label = 7");
    let home = home.with_guests(&["label"]);
    let mut agent = home.session().unconfirmed();
    assert_mentions(home.guest_problem("label"), &["expected a string"]);
    home.dev().post("patient").id_if("held");

    home.edit("config.label = 7", "config.label = 'seven'");

    assert_eq!(agent.event().content, "patient seven");
}

#[test]
fn redact_hides_credentials_and_the_users_patterns_both_ways() {
    let settings = "filters = ['redact']\n[guests.redact]\nconfig.patterns = ['ACME-\\d+']";
    let home = Home::with(settings);
    let mut agent = home.agent();
    let token = format!("ghp_{}", noise(1, 36));
    let text = format!("token {token} for ACME-1234 leaked");

    home.dev().send(&text);
    let event = agent.event();
    assert_eq!(event.content, "token [redacted] for [redacted] leaked");

    agent.reply(&event, &text).unwrap();
    assert_eq!(home.dev().listen().reply(), event.content);
}
