//! A link that is not Sluice's, and so may say anything that its credentials allow.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use super::*;

pub struct Raw {
    socket: BufReader<TcpStream>,
    up: String,
    sent: u64,
    received: u64,
    unread: Vec<u8>,
}

impl Raw {
    pub fn connect(fleet: &Fleet, user: &str) -> Self {
        let socket = TcpStream::connect(fleet.cluster.nodes[0].address).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut raw =
            Self { socket: BufReader::new(socket), up: String::new(), sent: 0, received: 0, unread: Vec::new() };
        raw.command(&format!("CONNECT {}", json!({ "user": user, "pass": password(user), "verbose": false })));
        raw
    }

    /// Opens a connection to the hub, which must be on NATS by now, and greets it.
    pub fn link(fleet: &Fleet, user: &str) -> Self {
        let (mut raw, id) = (Self::connect(fleet, user), fastrand::u32(..));
        raw.command(&format!("SUB sluice.down.{user}.{id} 1"));
        raw.up = format!("sluice.up.{user}.{id}");
        raw.frame(b"O");
        assert_eq!(raw.next_frame()[0], b'W');
        let greeting = raw.next().unwrap();
        raw.send(&greeting);
        raw
    }

    pub fn command(&mut self, line: &str) {
        self.socket.get_mut().write_all(format!("{line}\r\n").as_bytes()).unwrap();
    }

    pub fn frame(&mut self, bytes: &[u8]) {
        let head = format!("PUB {} {}\r\n", self.up, bytes.len());
        self.socket.get_mut().write_all(&[head.as_bytes(), bytes, b"\r\n"].concat()).unwrap();
    }

    pub fn piece(&mut self, bytes: &[u8]) {
        let frame = self.numbered(bytes);
        self.frame(&frame);
    }

    /// The frame for the next piece.
    pub fn numbered(&mut self, bytes: &[u8]) -> Vec<u8> {
        self.sent += 1;
        [&b"D"[..], &(self.sent - 1).to_be_bytes(), &self.received.to_be_bytes(), bytes].concat()
    }

    pub fn skip_a_piece(&mut self) {
        self.sent += 1;
    }

    pub fn send(&mut self, message: &Value) {
        self.piece(format!("{message}\n").as_bytes());
    }

    /// The hub's answer to a question.
    pub fn ask(&mut self, question: Value) -> Value {
        self.send(&json!({ "Ask": [1, question] }));
        std::iter::from_fn(|| self.next()).find_map(|message| Some(message.get("Answer")?[1].clone())).unwrap()
    }

    /// The next message from the hub, or nothing once it has closed the connection.
    pub fn next(&mut self) -> Option<Value> {
        loop {
            if let Some(end) = self.unread.iter().position(|&byte| byte == b'\n') {
                return Some(serde_json::from_slice(self.unread.drain(..=end).as_slice()).unwrap());
            }
            let piece = self.next_piece()?.1;
            self.unread.extend(piece);
        }
    }

    /// Waits until the hub has nearly all that was sent. False if it closes the connection instead.
    pub fn is_heard(&mut self) -> bool {
        let sent = self.sent;
        std::iter::from_fn(|| self.next_piece()).any(|(arrived, _)| arrived + 16 >= sent)
    }

    /// The server's next complaint.
    pub fn refusal(&mut self) -> String {
        self.line_with("-ERR")
    }

    /// How many pieces the hub has received, and its next one.
    fn next_piece(&mut self) -> Option<(u64, Vec<u8>)> {
        let frame = Some(self.next_frame()).filter(|frame| frame[0] == b'D')?;
        self.received += u64::from(frame.len() > 17);
        Some((u64::from_be_bytes(frame[9..17].try_into().unwrap()), frame[17..].into()))
    }

    fn next_frame(&mut self) -> Vec<u8> {
        let length = self.line_with("MSG").split_whitespace().last().unwrap().parse().unwrap();
        let mut frame = vec![0; length];
        self.socket.read_exact(&mut frame).unwrap();
        frame
    }

    fn line_with(&mut self, start: &str) -> String {
        (&mut self.socket).lines().map(Result::unwrap).find(|line| line.starts_with(start)).unwrap()
    }
}
