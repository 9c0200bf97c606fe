//! Raw requests.

use std::io::{ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;

const SOURCES: &str = "
[sources.open]
path = '/open'
auth = 'header'
allow = ['dev']

[sources.signed]
path = '/signed'
auth = 'stripe'
secret = 'CI_TOKEN'
";

/// A request with no answer by then may lack its end, so the hub is told that no more is coming.
const UNFINISHED_AFTER: Duration = Duration::from_millis(50);

/// The status of the first response, or nothing if the hub hung up on an unfinished request.
fn exchange(home: &Home, request: &[u8]) -> Option<u16> {
    let mut socket = TcpStream::connect(home.address).unwrap();
    socket.set_read_timeout(Some(UNFINISHED_AFTER)).unwrap();
    // The hub may refuse and hang up at any point, which fails these.
    let _ = socket.write_all(request).and_then(|()| socket.peek(&mut [0]));
    let _ = socket.shutdown(Shutdown::Write).and_then(|()| socket.set_read_timeout(Some(PATIENCE)));
    let mut start = [0; "HTTP/1.1 200".len()];
    match socket.read_exact(&mut start) {
        Ok(()) => Some(str::from_utf8(&start[start.len() - 3..]).unwrap().parse().unwrap()),
        Err(error) if error.kind() == ErrorKind::WouldBlock => panic!("no answer to {}", request.escape_ascii()),
        Err(_) => None,
    }
}

#[test]
fn requests_are_answered_without_a_server_error() {
    let home = Home::with(&format!("{UNLIMITED}{SOURCES}"));
    let mut agent = home.agent();
    let host = format!("HTTP/1.1\r\nHost: {}", home.address);
    let bearer = format!("{host}\r\nAuthorization: Bearer {DEV_TOKEN}");
    let basic = format!("{host}\r\nAuthorization: Basic {}", BASE64_STANDARD.encode(format!("ci:{CI_TOKEN}")));
    let body = "Content-Length: 9\r\n\r\nyes abcde";
    let good = [
        format!("POST /?topic={}&chat=a+b&key=%41&wait=0 {bearer}\r\n{body}", agent.name),
        format!("POST /a/b {bearer}\r\nIdempotency-Key: 7\r\nContent-Type: text/plain; charset=utf-8\r\n{body}"),
        format!("PUT / {basic}\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n"),
        format!("POST /open {host}\r\nX-Sender: dev\r\nOrigin: http://{}\r\n{body}", home.address),
        format!("POST /signed {host}\r\nStripe-Signature: t=1800000000,v1={}\r\n{body}", "0".repeat(64)),
        format!("GET /events {bearer}\r\nLast-Event-ID: 1\r\n\r\n"),
        format!("GET /metrics {bearer}\r\n\r\n"),
        format!("GET /console/api/log?before=1 {host}\r\nCookie: a=b\r\n\r\n"),
    ];

    let mut spoiler = Spoiler::new();
    let statuses = (0..4 * cases()).map(|_| {
        let request = spoiler.pick(&good);
        let request = spoiler.bytes(request);
        let status = exchange(&home, &request);
        assert!(status.is_none_or(|status| status < 500), "{status:?} for {}", request.escape_ascii());
        status
    });

    assert_reached(statuses, &[200, 400, 401].map(Some));
    assert_unharmed(&home, &mut agent);
    let forged = "select count(*) from event where source = 'signed'";
    assert_eq!(home.database().query_row(forged, [], |row| row.get(0)), Ok(0));
}
