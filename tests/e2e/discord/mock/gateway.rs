//! The gateway: sessions, and what a resumed one has missed.

use super::*;
use crate::support::mock::Socket;

const FRAME_BYTES: usize = 4096;
const NEEDED_INTENTS: u64 = 1 | 1 << 9 | 1 << 12 | 1 << 15;

pub struct Gateway {
    /// The latest connection. Nothing reads it unless the test does.
    pub socket: Option<Socket>,
    /// Sessions started so far. The number is also the id of the last.
    pub sessions: u32,
    pub sessions_left: u32,
    /// The path and the sequence number of each resume.
    pub resumes: Vec<(String, u64)>,
    /// Every event of the session. Empty once it has expired.
    pub events: Vec<Value>,
    pub heartbeat_ms: u64,
    pub has_content_intent: bool,
    pub bot: Value,
}

impl Gateway {
    pub fn new() -> Self {
        Self {
            socket: None,
            sessions: 0,
            sessions_left: 1000,
            resumes: Vec::new(),
            events: Vec::new(),
            heartbeat_ms: 3_600_000,
            has_content_intent: true,
            bot: user(BOT),
        }
    }

    pub fn dispatch(&mut self, name: &str, event: Value) {
        let frame = json!({ "op": 0, "s": self.events.len() + 1, "t": name, "d": event });
        self.send(&frame);
        self.events.push(frame);
    }

    pub fn send(&mut self, frame: &Value) {
        self.socket.iter_mut().for_each(|socket| socket.send(frame));
    }

    fn identify(&mut self, request: &Request) {
        (self.sessions, self.sessions_left, self.events) = (self.sessions + 1, self.sessions_left - 1, Vec::new());
        let resume_at = format!("ws://{}/resume", request.header("host").unwrap());
        let ready =
            json!({ "user": self.bot, "session_id": self.sessions.to_string(), "resume_gateway_url": resume_at });
        self.dispatch("READY", ready);
    }

    fn resume(&mut self, request: &Request, resume: &Value) {
        if self.events.is_empty() || resume["session_id"].as_str() != Some(&self.sessions.to_string()) {
            return self.send(&json!({ "op": 9, "d": false }));
        }
        let sequence = resume["seq"].as_u64().unwrap();
        self.resumes.push((request.path().into(), sequence));
        self.events.clone()[sequence as usize..].iter().for_each(|missed| self.send(missed));
        self.dispatch("RESUMED", Value::Null);
    }
}

pub fn greet(state: &Mutex<State>, request: &Request, mut socket: Socket) {
    if !request.target.ends_with("/?v=10&encoding=json") {
        return socket.close(4012, "Invalid API version");
    }
    socket.send(json!({ "op": 10, "d": { "heartbeat_interval": state.lock().gateway.heartbeat_ms }, "s": null }));
    let Some(frame) = socket.receive() else { return };
    let opening: Value = serde_json::from_str(&frame).unwrap();
    let (is_resume, data, mut state) = (opening["op"] == 6, &opening["d"], state.lock());
    let is_identify = opening["op"] == 2 && data["properties"]["os"].is_string();
    let faults = [
        (frame.len() > FRAME_BYTES, 4002),
        (!is_resume && !is_identify, 4003),
        (data["token"] != state.token, 4004),
        (is_identify && data["intents"] != NEEDED_INTENTS, 4013),
        (!state.gateway.has_content_intent, 4014),
    ];
    if let Some((_, code)) = faults.into_iter().find(|(applies, _)| *applies) {
        drop(state);
        return socket.close(code, "");
    }
    state.gateway.socket = Some(socket);
    if is_resume { state.gateway.resume(request, data) } else { state.gateway.identify(request) }
}
