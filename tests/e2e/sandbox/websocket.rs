//! `hosts`, over WebSocket.

use std::time::Duration;

use super::bench::{Bench, private_hosts};
use crate::support::mock::{Answer, Mock, Socket};
use crate::support::*;

/// A server that runs `talk` on each connection, and the guest `name` with a grant for it.
fn connected(name: &str, talk: fn(Socket)) -> (Mock, Bench) {
    let server = Mock::start(move |_| Answer::socket(talk));
    let bench = Bench::new(name, &private_hosts(&[&server.socket_url()]));
    (server, bench)
}

fn echo(mut socket: Socket) {
    while let Some(text) = socket.receive() {
        socket.send(text);
    }
}

#[test]
fn a_guest_talks_for_longer_than_a_second_and_learns_the_close_code() {
    let (server, mut bench) = connected("dial", |mut socket| {
        let name = socket.receive().unwrap();
        std::thread::sleep(Duration::from_secs(2));
        socket.send(format!("hello {name}"));
        socket.receive();
        socket.close(4004, "enough");
    });

    let heard = bench.passes(&format!("{}\nZoë\nagain", server.socket_url()));

    assert_mentions(heard, &["Text(\"hello Zoë\")", "Closed(4004)"]);
}

#[test]
fn scheme_and_port_must_match_and_loopback_needs_private() {
    let [server, other] = [(); 2].map(|()| Mock::start(|_| Answer::socket(echo)));
    let url = server.socket_url();
    let mut bench = Bench::new("dial", &format!("hosts = ['{url}']"));

    bench.holds(&url, &["private = true"]);
    for ungranted in [url.replace("ws", "wss"), other.socket_url()] {
        bench.holds(&ungranted, &["is not granted"]);
    }
    Bench::new("dial", &private_hosts(&[&server.url()])).holds(&url, &["is not granted"]);

    assert_eq!((server.connections(), other.connections()), (0, 0));
}

#[test]
fn a_redirect_is_not_followed() {
    let server = Mock::start(|_| Answer::new(302, "").header("Location", "/elsewhere"));
    Bench::new("dial", &private_hosts(&[&server.socket_url()])).holds(&server.socket_url(), &["302"]);
    assert_eq!(server.connections(), 1);
}

#[test]
fn a_frame_is_capped_both_ways() {
    let (server, mut bench) = connected("dial", |mut socket| {
        socket.receive();
        socket.send("x".repeat(9 << 20));
    });
    bench.holds(&format!("{}\nspeak", server.socket_url()), &["too long"]);
    bench.holds(&format!("{}\n{}", server.socket_url(), "x".repeat(9 << 20)), &["a frame may have 8 MiB"]);
}

#[test]
fn connections_are_counted() {
    let (server, mut bench) = connected("swarm", echo);
    bench.holds(&server.socket_url(), &["4 connections open"]);
    assert_eq!(server.connections(), 4);
}
