//! A chat whose bot runs on the hub, and whose agent does not.

use std::fs;
use std::path::Path;

use super::*;
use crate::telegram::limits::upload;
use crate::telegram::mock::{Bot, Telegram};
use crate::telegram::{direct, home_with};

fn with_bot(settings: &str) -> (Telegram, Bot, Fleet) {
    let telegram = Telegram::start();
    let bot = telegram.bot("sluice_bot");
    let fleet = Fleet::of(Cluster::start(1), home_with(&telegram.url(), &bot.token, ""), settings);
    (telegram, bot, fleet)
}

fn send_file(bot: &Bot, id: &str, bytes: &[u8]) {
    bot.state().files.insert(id.into(), bytes.into());
    bot.deliver(merged(direct(""), json!({ "document": { "file_id": id, "file_name": "report.bin" } })));
}

/// The bytes of a file that must be in this home.
#[track_caller]
fn read_in(home: &Home, path: &str) -> Vec<u8> {
    assert_eq!(Path::new(path).parent().unwrap(), home.path("state/files"));
    fs::read(path).unwrap()
}

#[test]
#[ignore = "needs nats-server"]
fn a_small_file_comes_with_its_event_and_has_a_path_on_the_sessions_machine() {
    let (_telegram, bot, fleet) = with_bot("");
    let Laptop { mut agent, home } = fleet.laptop("alice");

    let event = within(PATIENCE, "a file comes in time", || {
        send_file(&bot, "small", b"\0\xff bytes");
        Some(agent.event()).filter(|event| event.get("file_path").is_some())
    });

    let path = event.get("file_path").unwrap();
    assert_eq!(read_in(&home, path), b"\0\xff bytes");
    fs::remove_file(path).unwrap();
    assert_mentions(
        agent.call("inbox", json!({ "event_id": event.id() })).unwrap(),
        &[&format!("file_path=\"{path}\"")],
    );
    assert_eq!(read_in(&home, path), b"\0\xff bytes");
}

#[test]
#[ignore = "needs nats-server"]
fn a_file_of_many_times_the_servers_limit_goes_both_ways() {
    let (_telegram, bot, fleet) = with_bot("");
    let Laptop { mut agent, home } = fleet.laptop("alice");
    let bytes = noise(1, 5 << 20).into_bytes();
    send_file(&bot, "large", &bytes);
    let event = agent.event();
    assert_eq!(event.get("file_path"), None);

    let (chat_id, message_id) = (event.get("chat_id"), event.get("message_id"));
    let path = agent.call("download_attachment", json!({ "chat_id": chat_id, "message_id": message_id })).unwrap();
    fs::write(home.user_path("project/copy.bin"), read_in(&home, &path)).unwrap();
    agent.call("reply", json!({ "chat_id": chat_id, "text": "back", "files": ["copy.bin"] })).unwrap();

    assert_eq!(bot.calls("sendDocument")[0]["document"], upload("copy.bin", &bytes));
}

#[test]
#[ignore = "needs nats-server"]
fn a_conversation_that_was_moved_to_a_session_waits_for_its_user() {
    let (_telegram, bot, fleet) = with_bot("");
    let (alices_home, bobs_home) = (fleet.home_of("alice"), fleet.home_of("bob"));
    let mut alice = alices_home.session_named("web").connected();
    fleet.confirm(&mut alice);
    let mut bob = bobs_home.session_named("web").topic("*").connected();
    fleet.confirm(&mut bob);
    bot.deliver(direct(&format!("/use {}", alice.name)));
    bot.deliver(direct("hello"));
    fleet.hub.message_when(alice.event().id(), "delivered");
    alice.quit();
    fleet.hub.status_when("alice's session has gone", |now| items(&now["sessions"]).len() == 1);

    bot.deliver(direct("private"));

    fleet.hub.status_when("it waits", |now| now["queue"]["unmatched"][0]["topic"] == "user:alice/web");
    fleet.hub.assert_quiet(&mut bob);
    assert_eq!(alices_home.session_named("web").connected().event().content, "private");
}

#[test]
#[ignore = "needs nats-server"]
fn a_user_reads_no_more_of_a_conversation_once_it_is_anothers() {
    let (_telegram, bot, fleet) = with_bot("");
    let mut alice = fleet.laptop("alice");
    bot.deliver(direct("hello"));
    let chat_id = alice.agent.event().get("chat_id").unwrap().to_owned();
    let mut bob = fleet.laptop("bob");
    bot.deliver(direct(&format!("/use {}", bob.agent.name)));
    send_file(&bot, "private", b"for bob");
    let file = json!({ "chat_id": chat_id, "message_id": bob.agent.event().get("message_id") });

    for (tool, arguments) in [("download_attachment", file.clone()), ("fetch_messages", json!({ "chat_id": chat_id }))]
    {
        assert_mentions(alice.agent.call(tool, arguments).unwrap_err(), &["with another user's session"]);
    }
    bob.agent.call("download_attachment", file).unwrap();
}

#[test]
#[ignore = "needs nats-server"]
fn in_a_conversation_that_has_moved_each_user_edits_only_its_own_words() {
    let (_telegram, bot, fleet) = with_bot("");
    let mut alice = fleet.laptop("alice");
    bot.deliver(direct("hello"));
    let event = alice.agent.event();
    let sent = alice.agent.reply(&event, "working").unwrap();
    let mut bob = fleet.laptop("bob");
    bot.deliver(direct(&format!("/use {}", bob.agent.name)));
    bot.deliver(direct("your turn"));
    assert_eq!(bob.agent.event().get("chat_id"), event.get("chat_id"));

    let edit = json!({ "chat_id": event.get("chat_id"), "message_id": sent.split(' ').next_back(), "text": "done" });

    assert_mentions(bob.agent.call("edit_message", edit.clone()).unwrap_err(), &["only a message that you sent"]);
    alice.agent.call("edit_message", edit).unwrap();
}
