//! A scripted agent. Like the real client it talks to `sluice mcp` over sockets.
//!
//! It reads only while a test asks it for something, and holds every line to the channel contract.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Caller, PATIENCE, Process, items};

const MAX_CONTENT_BYTES: usize = 64 * 1024;
const MAX_META_ENTRIES: usize = 32;
const MAX_META_VALUE_BYTES: usize = 1024;

/// The text of a tool's result; an `Err` if it is marked as an error.
pub type ToolResult = Result<String, String>;

pub struct Agent {
    pub name: String,
    pub process: Process,
    dialect: &'static str,
    input: UnixStream,
    output: BufReader<UnixStream>,
    partial_line: Vec<u8>,
    unread: Vec<Value>,
    requests: u64,
}

impl Agent {
    pub fn spawn(command: Command, name: &str, dialect: &'static str) -> Self {
        Self::spawn_with_stderr(command, name, dialect, Stdio::piped())
    }

    pub fn spawn_with_stderr(mut command: Command, name: &str, dialect: &'static str, stderr: Stdio) -> Self {
        let (input, stdin) = UnixStream::pair().unwrap();
        let (output, stdout) = UnixStream::pair().unwrap();
        command.stdin(OwnedFd::from(stdin)).stdout(OwnedFd::from(stdout)).stderr(stderr);
        Self {
            name: name.into(),
            process: Process::spawn(&mut command),
            dialect,
            input,
            output: BufReader::new(output),
            partial_line: Vec::new(),
            unread: Vec::new(),
            requests: 0,
        }
    }

    /// Opens as the real client does, and returns the result of `initialize`.
    #[track_caller]
    pub fn handshake(&mut self) -> Value {
        let newest = json!({ "_meta": { "io.modelcontextprotocol/protocolVersion": "2026-07-28" } });
        let probe = self.begin(json!("server-discover-probe-1"), "server/discover", newest);
        assert_eq!(self.response(&probe)["error"]["code"], -32601);

        let client = json!({ "name": "scripted-agent", "version": "1.0.0" });
        let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
        let server = self.request("initialize", hello);
        self.write(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }).to_string());
        server
    }

    /// Sends a request that must succeed, and returns its result.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.next_id();
        self.begin(id.clone(), method, params);
        self.result(&id)
    }

    #[track_caller]
    pub fn tools(&mut self) -> Vec<Value> {
        items(&self.request("tools/list", json!({}))["tools"]).to_vec()
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> ToolResult {
        let call = self.begin_call(tool, arguments);
        self.finish_call(&call)
    }

    /// Calls a tool without waiting, and returns the id for [`Self::finish_call`].
    pub fn begin_call(&mut self, tool: &str, arguments: Value) -> Value {
        let id = self.next_id();
        self.begin(id, "tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    #[track_caller]
    pub fn finish_call(&mut self, id: &Value) -> ToolResult {
        let result = self.result(id);
        let text = items(&result["content"]).iter().map(|part| part["text"].as_str().unwrap());
        if result["isError"] == true { Err(text.collect()) } else { Ok(text.collect()) }
    }

    #[track_caller]
    pub fn reply(&mut self, event: &Event, text: &str) -> ToolResult {
        self.call("reply", json!({ "chat_id": event.meta["chat_id"], "text": text }))
    }

    /// Has `caller` open a conversation, and replies to it with `text`.
    #[track_caller]
    pub fn answer(&mut self, caller: &Caller, text: &str) -> ToolResult {
        let id = caller.send("question");
        let event = self.event();
        assert_eq!(event.id(), id);
        self.reply(&event, text)
    }

    #[track_caller]
    pub fn ack(&mut self, event_id: &str) -> ToolResult {
        self.call("ack", json!({ "event_ids": [event_id] }))
    }

    #[track_caller]
    pub fn inbox(&mut self) -> String {
        self.call("inbox", json!({})).unwrap()
    }

    /// Raises a permission prompt for a shell command.
    pub fn ask(&mut self, request_id: &str, command: &str) {
        let params = json!({
            "request_id": request_id,
            "tool_name": "Bash",
            "description": "Run shell command",
            "input_preview": command,
        });
        let method = self.channel("/permission_request");
        self.write(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// Asserts that the next verdict is this one.
    #[track_caller]
    pub fn expect_verdict(&mut self, request_id: &str, behavior: &str) {
        let verdict = self.notification(&self.channel("/permission"));
        assert_eq!(verdict, json!({ "request_id": request_id, "behavior": behavior }));
    }

    #[track_caller]
    pub fn event(&mut self) -> Event {
        self.event_within(PATIENCE).expect("an event")
    }

    /// The next event, or nothing after this much silence or at the end of the stream.
    #[track_caller]
    pub fn event_within(&mut self, silence: Duration) -> Option<Event> {
        let method = self.channel("");
        let mut message = self.take(silence, |message| message["method"] == method)?;
        Some(Event::checked(message["params"].take()))
    }

    /// The params of the next notification with this method.
    #[track_caller]
    pub fn notification(&mut self, method: &str) -> Value {
        self.take(PATIENCE, |message| message["method"] == method).expect(method)["params"].take()
    }

    /// Events and verdicts that arrived while the test waited for something else.
    pub fn unread(&self) -> Vec<Value> {
        let channel = self.channel("");
        let on_channel = |method: &str| method.starts_with(&channel);
        let unread = self.unread.iter();
        unread.filter(|message| message["method"].as_str().is_some_and(on_channel)).cloned().collect()
    }

    /// Writes one raw line. A server that is gone shows at the next read.
    pub fn write(&mut self, line: &str) {
        let _ = self.input.write_all(format!("{line}\n").as_bytes());
    }

    pub fn close_stdin(&self) {
        self.input.shutdown(Shutdown::Write).unwrap();
    }

    /// Ends the session in good order.
    #[track_caller]
    pub fn quit(mut self) {
        self.close_stdin();
        assert!(self.process.exit_status().success());
    }

    fn channel(&self, suffix: &str) -> String {
        format!("notifications/{}/channel{suffix}", self.dialect)
    }

    fn next_id(&mut self) -> Value {
        self.requests += 1;
        self.requests.into()
    }

    fn begin(&mut self, id: Value, method: &str, params: Value) -> Value {
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        self.write(&request.to_string());
        id
    }

    #[track_caller]
    fn response(&mut self, id: &Value) -> Value {
        self.take(PATIENCE, |message| message["id"] == *id).expect("a response")
    }

    #[track_caller]
    fn result(&mut self, id: &Value) -> Value {
        let mut response = self.response(id);
        assert!(response["error"].is_null(), "{response}");
        response["result"].take()
    }

    fn take(&mut self, silence: Duration, wanted: impl Fn(&Value) -> bool) -> Option<Value> {
        if let Some(position) = self.unread.iter().position(&wanted) {
            return Some(self.unread.remove(position));
        }
        loop {
            let message = self.read(silence)?;
            if wanted(&message) {
                return Some(message);
            }
            self.unread.push(message);
        }
    }

    fn read(&mut self, silence: Duration) -> Option<Value> {
        // Some systems refuse this once the peer has closed, and then no read blocks anyway.
        let _ = self.output.get_ref().set_read_timeout(Some(silence));
        match self.output.read_until(b'\n', &mut self.partial_line) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => return None,
            outcome => outcome.unwrap(),
        };
        // A killed server may leave half a line.
        self.partial_line.pop_if(|byte| *byte == b'\n')?;
        let line = String::from_utf8(std::mem::take(&mut self.partial_line)).unwrap();
        let message: Value = serde_json::from_str(&line).unwrap_or_default();
        assert_eq!(message["jsonrpc"], "2.0", "stdout holds something else: {line}");
        Some(message)
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Event {
    pub content: String,
    pub meta: BTreeMap<String, String>,
}

impl Event {
    #[track_caller]
    pub fn id(&self) -> &str {
        self.get("event_id").unwrap_or_else(|| panic!("no event_id in {self:?}"))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.meta.get(key).map(String::as_str)
    }

    /// The content of what must be a notice from Sluice itself.
    #[track_caller]
    pub fn notice(&self) -> &str {
        assert_eq!((self.get("via"), self.get("event_id")), (Some("sluice"), None), "{self:?}");
        &self.content
    }

    /// Parses an event, which must be one that every known client accepts.
    #[track_caller]
    fn checked(params: Value) -> Self {
        let event: Self = serde_json::from_value(params).expect("content and string meta only");
        assert!((1..=MAX_CONTENT_BYTES).contains(&event.content.len()), "{event:?}");
        assert!(event.meta.len() <= MAX_META_ENTRIES, "{event:?}");
        for (key, value) in &event.meta {
            let identifier = key.starts_with(|first: char| !first.is_ascii_digit())
                && key.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
            assert!(identifier && key != "source", "bad meta key {key:?}");
            assert!(value.len() <= MAX_META_VALUE_BYTES, "meta {key} is too long");
        }
        event
    }
}
