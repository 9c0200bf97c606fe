//! Slow, idle and unauthenticated requests hit their limits, and real senders do not notice.

use std::io::{Read, Write};
use std::net::TcpStream;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use sha2::{Digest, Sha256};

use crate::support::*;

const SIGNED: &str = "[sources.signed]\npath = '/signed'\nauth = 'github'\nsecret = 'CI_TOKEN'";
const STRANGERS: usize = 1024;

fn send_signed(home: &Home, text: &str) -> String {
    home.anonymous().at("/signed").signed_like_github(CI_TOKEN, text).send(text)
}

/// A connection that has sent this, and then goes quiet.
fn stalled(home: &Home, sent: &[u8]) -> TcpStream {
    let mut stream = TcpStream::connect(home.address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    let _ = stream.write_all(sent);
    stream
}

fn forged_head(length: usize) -> String {
    format!("POST /signed HTTP/1.1\r\nHost: x\r\nX-Hub-Signature-256: sha256=00\r\nContent-Length: {length}\r\n\r\n")
}

#[test]
fn idle_and_slow_strangers_push_out_only_each_other() {
    let limit = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: Some(limit.maximum.unwrap_or(10_240).min(10_240)), ..limit })
        .unwrap();
    let home = Home::with(SIGNED);
    let mut agent = home.agent();
    let mut replies = home.dev().listen();

    let starts = [String::new(), "POST / HTTP/1.1\r\nHost".into(), forged_head(1000) + "{"];
    let mut strangers: Vec<_> =
        starts.iter().cycle().take(STRANGERS + 200).map(|start| stalled(&home, start.as_bytes())).collect();
    assert_eq!(send_signed(&home, "real"), agent.event().id());
    agent.answer(&home.dev(), "still connected").unwrap();
    assert_eq!(replies.reply(), "still connected");

    // The newest is still open, so it was not time that closed the oldest.
    for oldest in &mut strangers[..200] {
        assert_eq!(oldest.read(&mut [0]).unwrap_or_default(), 0);
    }
    let newest = strangers.last_mut().unwrap();
    newest.set_nonblocking(true).unwrap();
    assert_eq!(newest.read(&mut [0]).unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[test]
fn forged_large_bodies_hit_a_limit_and_leave_room_for_real_ones() {
    let home = Home::with(SIGNED);
    let mut agent = home.agent();
    let most_of_a_body = forged_head(25 << 20) + &"x".repeat(16 << 20);
    let mut strangers: Vec<_> = (0..9).map(|_| stalled(&home, most_of_a_body.as_bytes())).collect();
    strangers.iter().for_each(|stranger| stranger.set_nonblocking(true).unwrap());
    eventually("one is refused", || {
        let mut status = [0; 12];
        strangers.iter_mut().any(|stranger| stranger.read_exact(&mut status).is_ok() && status.ends_with(b"503"))
    });

    assert_eq!(send_signed(&home, "real"), agent.event().id());
    assert_eq!(home.dev().send(&noise(1, 1 << 20)), agent.event().id());
}

#[test]
fn refused_requests_write_nothing_to_disk_or_to_stderr() {
    let home = Home::with(SIGNED);
    let hub = home.serve();
    home.dev().send("first");
    let stored = || (Sha256::digest(std::fs::read(home.path("state/sluice.db-wal")).unwrap()), hub.stderr.text());
    let before = stored();

    let requests = [forged_head(2) + "{}", "POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 0\r\n\r\n".into()].concat();
    let mut stream = stalled(&home, requests.repeat(100).as_bytes());
    for _ in 0..9 {
        stream.write_all(requests.repeat(100).as_bytes()).unwrap();
    }
    stream.write_all(forged_head(26 << 20).as_bytes()).unwrap();
    let mut answers = String::new();
    stream.read_to_string(&mut answers).unwrap();
    assert_eq!((answers.matches("HTTP/1.1 401").count(), answers.matches("HTTP/1.1 413").count()), (2000, 1));
    assert_eq!(stored(), before);
}

#[test]
#[cfg(target_os = "linux")]
fn large_bodies_leave_no_memory_behind() {
    let home = Home::new();
    let hub = home.serve();
    let (body, before) = ("word ".repeat(4 << 20), hub.heap_bytes());

    for _ in 0..3 {
        home.ci().send(&body);
    }

    eventually("the hub has given it back", || hub.heap_bytes() < before + body.len() / 2);
}
