//! Attachments, both ways.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::time::SystemTime;

use serde_json::json;

use super::platform::{PEOPLE, Platform, logged};
use crate::support::{assert_mentions, eventually};

#[test]
fn received_files_get_safe_names_in_a_private_folder_and_are_pruned() {
    let (platform, home) = Platform::with_home(PEOPLE);
    let mut agent = home.agent();
    let id = platform.update(json!({ "sender": "ann", "text": "", "files": ["../../$(x) y.png", "second.txt"] }));
    let event = agent.event();
    assert_eq!(event.content, "(attachment)");
    assert_eq!((event.get("file_name"), event.get("file_count")), (Some("__x__y.png"), Some("2")));

    let paths =
        agent.call("download_attachment", json!({ "chat_id": event.get("chat_id"), "message_id": id })).unwrap();
    let [first, second] = paths.lines().collect::<Vec<_>>()[..] else { panic!("{paths}") };
    assert!(event.get("file_path").is_none_or(|path| path == first));
    assert_eq!(Path::new(first).parent().unwrap(), home.path("state/files"));
    assert_eq!(fs::read_to_string(second).unwrap(), "bytes of second.txt");

    fs::File::open(second).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    platform.update(json!({ "sender": "ann", "text": "another", "files": ["third.txt"] }));
    eventually("the old file is pruned", || !Path::new(second).exists());
    assert!(Path::new(first).exists());
}

#[test]
fn a_quick_file_is_there_with_its_event() {
    let (platform, home) = Platform::with_home(PEOPLE);
    let mut agent = home.agent();
    eventually("a file comes in time", || {
        platform.update(json!({ "sender": "ann", "text": "see", "files": ["photo.png"] }));
        agent.event().get("file_path").is_some_and(|path| fs::read_to_string(path).unwrap() == "bytes of photo.png")
    });
}

#[test]
fn a_stalled_download_delays_nothing_and_a_strangers_file_is_not_fetched() {
    let (platform, home) = Platform::with_home(&format!("{PEOPLE}\ndirect = 'allowlist'"));
    let mut agent = home.agent();
    platform.update(json!({ "sender": "eve", "text": "open this", "files": ["trap.sh"] }));
    let id = platform.update(json!({ "sender": "ann", "text": "listen", "files": ["stalled"] }));
    let event = agent.event();
    assert_eq!(event.get("file_path"), None);
    let later = platform.reaches(&mut agent, "ann", "and this");
    agent.reply(&later, "meanwhile").unwrap();

    platform.says("ann", "unstall");
    let path = agent.call("download_attachment", json!({ "chat_id": event.get("chat_id"), "message_id": id })).unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), "bytes of stalled");
    assert!(platform.calls("download").iter().all(|id| id == "stalled"));
}

#[test]
fn only_plain_files_of_the_project_or_the_temporary_folder_are_sent() {
    let (platform, home) = Platform::with_home(PEOPLE);
    let mut agent = home.agent();
    let event = platform.reaches(&mut agent, "ann", "send it");
    let project = home.user_path("project");
    fs::create_dir(project.join(".git")).unwrap();
    for name in ["report.txt", "refused.txt", ".env", ".git/config"] {
        fs::write(project.join(name), "contents").unwrap();
    }
    symlink(home.path("secrets.env"), project.join("secrets.txt")).unwrap();
    symlink("/etc/passwd", project.join("users.txt")).unwrap();
    fs::File::create(project.join("huge.bin")).unwrap().set_len(25 << 20).unwrap();
    let mut send = |files: &[&str]| {
        agent.call("reply", json!({ "chat_id": event.get("chat_id"), "text": "here", "files": files }))
    };

    let refusals = [
        (".env", "hidden"),
        (".git/config", "hidden"),
        ("secrets.txt", "Sluice's own"),
        ("../.sluice/sluice.toml", "Sluice's own"),
        ("users.txt", "only files in the project"),
        (".", "not a regular file"),
        ("missing.txt", "missing.txt"),
        ("huge.bin", "24 MiB"),
    ];
    for (file, cause) in refusals {
        assert_mentions(send(&["report.txt", file]).unwrap_err(), &["not sent", cause]);
    }
    assert!(platform.calls("post").is_empty());

    assert_eq!(send(&["report.txt"]).unwrap(), "sent as message_id p0, p1");
    assert_eq!(platform.next("file"), json!({ "chat": "ann", "name": "report.txt", "text": "contents" }));
    assert_mentions(
        send(&["report.txt", "refused.txt"]).unwrap_err(),
        &["only 2 parts went out", "no such files here"],
    );

    let id = home.dev().send("over HTTP");
    let over_http =
        agent.call("reply", json!({ "chat_id": format!("c{id}"), "text": "here", "files": ["report.txt"] }));
    assert_mentions(over_http.unwrap_err(), &["cannot carry files"]);
}

#[test]
fn a_file_can_be_downloaded_exactly_when_the_filters_have_passed_its_message() {
    let (platform, home) = Platform::with_home(PEOPLE);
    let home = home.with_guests(&["trap", "quiet"]);
    let mut agent = home.agent();
    for text in ["boom", "heartbeat", "heartbeat"] {
        platform.update(json!({ "sender": "ann", "id": text, "text": text, "files": ["notes.txt"] }));
    }
    let event = platform.reaches(&mut agent, "ann", "hello");
    let of = |id| json!({ "chat_id": event.get("chat_id"), "message_id": id });
    for id in ["boom", "heartbeat"] {
        assert_mentions(agent.call("download_attachment", of(id)).unwrap_err(), &["no message that you were shown"]);
    }

    home.remove_guest("quiet");
    home.run(&["retry", &logged(&home, "routine noise")]).success();
    assert_eq!(agent.event().content, "heartbeat");
    agent.call("download_attachment", of("heartbeat")).unwrap();
}

#[test]
fn a_text_file_is_sent_unchanged_or_not_at_all() {
    let (platform, home) = Platform::with_home(&format!("{PEOPLE}\nfilters = ['redact']"));
    home.drop_in("censor");
    let mut agent = home.agent();
    let event = platform.reaches(&mut agent, "ann", "send it");
    let mut send = |bytes: &[u8]| {
        fs::write(home.user_path("project/build.log"), bytes).unwrap();
        agent.call("reply", json!({ "chat_id": event.get("chat_id"), "text": "here", "files": ["build.log"] }))
    };
    let key = format!(" ghp_{}\n", "a1B2".repeat(9));
    let across_two_pieces = "a ".repeat((64 << 10) - 8) + &key;
    for text in [key.as_bytes(), &[b"caf\xe9", key.as_bytes()].concat(), across_two_pieces.as_bytes()] {
        assert_mentions(send(text).unwrap_err(), &["build.log", "not sent", "redact"]);
    }
    assert_mentions(send(b"gossip").unwrap_err(), &["build.log", "not for outsiders"]);
    assert!(platform.calls("post").is_empty());

    // The censor signs whatever it sees, which takes nothing out.
    for text in ["all is well\n", "", "\0gossip"] {
        send(text.as_bytes()).unwrap();
        assert_eq!(platform.next("file")["text"], text);
    }
}
