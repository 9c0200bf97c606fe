//! Files, both ways.

use std::fs;
use std::sync::mpsc;

use parking_lot::Mutex;

use super::limits::upload;
use super::mock::refusal;
use super::*;

fn every_byte() -> Vec<u8> {
    (0..=255).chain(*b"\r\n--sluice-boundary-0000000000--\r\n").collect()
}

fn with_file(kind: &str, id: &str) -> Value {
    merged(direct(""), json!({ kind: { "file_id": id, "file_name": "../report.bin" } }))
}

/// The bytes of the file that a result of `download_attachment` names.
fn downloaded(result: &str) -> Vec<u8> {
    fs::read(result.split_whitespace().find(|word| word.starts_with('/')).unwrap()).unwrap()
}

#[test]
fn a_received_file_arrives_whole_or_with_the_reason() {
    let mut scene = Scene::new();
    scene.bot.state().files.insert("report".into(), every_byte());
    let mut download = |id| {
        let event = scene.hear(with_file("document", id));
        scene.call("download_attachment", &event, json!({ "message_id": event.meta["message_id"] }))
    };

    assert_eq!(downloaded(&download("report").unwrap()), every_byte());
    assert_mentions(download("huge").unwrap_err(), &["file is too big"]);
}

#[test]
fn a_stalled_download_delays_nothing_else() {
    let mut scene = Scene::new();
    scene.bot.state().files.insert("note".into(), every_byte());
    let (release, stall) = mpsc::channel::<()>();
    let stall = Mutex::new(stall);
    scene.bot.inject(move |method, _| {
        if method == "file" {
            stall.lock().recv().unwrap_err();
        }
        None
    });
    let note = scene.hear(with_file("voice", "note"));
    let arguments = json!({ "chat_id": note.meta["chat_id"], "message_id": note.meta["message_id"] });
    let download = scene.agent.begin_call("download_attachment", arguments);
    scene.bot.call_when("getFile", |_| true);

    let next = scene.hear(direct("still there?"));
    scene.agent.reply(&next, "yes").unwrap();

    drop(release);
    assert_eq!(downloaded(&scene.agent.finish_call(&download).unwrap()), every_byte());
}

#[test]
fn pictures_go_out_as_photos_and_the_rest_as_documents() {
    let mut scene = Scene::new();
    let event = scene.hear(direct("send them"));
    let files = ["chart.PNG", "tall.png", "résumé.bin"].map(|name| scene.home.user_path("project").join(name));
    files.iter().for_each(|file| fs::write(file, every_byte()).unwrap());
    scene.bot.inject(|_, call| (call["photo"]["name"] == "tall.png").then(|| refusal(400, "PHOTO_INVALID_DIMENSIONS")));

    scene.call("reply", &event, json!({ "text": "here", "files": files })).unwrap();

    let sent = |method, field: &str| scene.bot.calls(method).iter().map(|call| call[field].clone()).collect::<Vec<_>>();
    let file = |name| upload(name, &every_byte());
    assert_eq!(sent("sendPhoto", "photo"), [file("chart.PNG")]);
    assert_eq!(sent("sendDocument", "document"), [file("tall.png"), file("résumé.bin")]);
}

#[test]
fn the_largest_file_that_a_bot_can_get_goes_both_ways() {
    let mut scene = Scene::new();
    let bytes = vec![7; 20 << 20];
    scene.bot.state().files.insert("large".into(), bytes.clone());
    let event = scene.hear(with_file("document", "large"));
    let result = scene.call("download_attachment", &event, json!({ "message_id": event.meta["message_id"] }));
    let copy = scene.home.user_path("project/large.png");
    fs::write(&copy, downloaded(&result.unwrap())).unwrap();

    scene.call("reply", &event, json!({ "text": "too large for a photo", "files": [copy] })).unwrap();

    assert_eq!(scene.bot.calls("sendDocument")[0]["document"], upload("large.png", &bytes));
}
