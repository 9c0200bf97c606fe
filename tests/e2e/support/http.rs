//! Somebody who calls a source over HTTP.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Lines};
use std::net::SocketAddr;
use std::sync::Arc;

use http::{HeaderMap, Request};
use parking_lot::Mutex;
use serde_json::Value;
use ureq::{AsSendBody, Body, BodyReader};

use super::PATIENCE;

#[derive(Clone)]
pub struct Caller {
    client: Arc<Mutex<ureq::Agent>>,
    address: SocketAddr,
    path: String,
    query: Vec<(String, String)>,
    headers: Vec<(String, String)>,
}

fn new_client() -> ureq::Agent {
    let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
    config.timeout_recv_response(Some(PATIENCE)).timeout_recv_body(Some(PATIENCE)).build().into()
}

impl Caller {
    pub fn new(address: SocketAddr) -> Self {
        let client = Arc::new(Mutex::new(new_client()));
        Self { client, address, path: "/".into(), query: Vec::new(), headers: Vec::new() }
    }

    pub fn at(mut self, path: &str) -> Self {
        self.path = path.into();
        self
    }

    pub fn query(mut self, name: &str, value: &str) -> Self {
        self.query.push((name.into(), value.into()));
        self
    }

    pub fn topic(self, topic: &str) -> Self {
        self.query("topic", topic)
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    pub fn bearer(self, token: &str) -> Self {
        self.header("Authorization", &format!("Bearer {token}"))
    }

    /// Posts a message that must be accepted, and returns its id.
    #[track_caller]
    pub fn send(&self, text: &str) -> String {
        self.post(text).id_if("accepted")
    }

    #[track_caller]
    pub fn post(&self, body: impl AsSendBody) -> Response {
        self.request("POST", body).unwrap()
    }

    #[track_caller]
    pub fn get(&self) -> Response {
        self.request("GET", ()).unwrap()
    }

    pub fn request(&self, method: &str, body: impl AsSendBody) -> Result<Response, ureq::Error> {
        let (head, mut body) = self.open(method, &self.path, body)?.into_parts();
        let body = body.read_to_string()?;
        if !head.status.is_success() {
            // The hub closes a connection whose body it refused unread, so it must not be used again.
            *self.client.lock() = new_client();
        }
        Ok(Response { status: head.status.as_u16(), headers: head.headers, body })
    }

    /// Opens the source's stream of replies and prompts.
    #[track_caller]
    pub fn listen(&self) -> Stream {
        let path = format!("{}/events", self.path.trim_end_matches('/'));
        let response = self.open("GET", &path, ()).unwrap();
        assert_eq!(response.status(), 200);
        assert_eq!(response.body().mime_type(), Some("text/event-stream"));
        Stream(BufReader::new(response.into_body().into_reader()).lines())
    }

    fn open(&self, method: &str, path: &str, body: impl AsSendBody) -> Result<http::Response<Body>, ureq::Error> {
        let mut url = url::Url::parse(&format!("http://{}{path}", self.address)).unwrap();
        for (name, value) in &self.query {
            url.query_pairs_mut().append_pair(name, value);
        }
        let mut request = Request::builder().method(method).uri(url.as_str());
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        let client = self.client.lock().clone();
        client.run(request.body(body)?)
    }
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Response {
    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        let value = self.headers.get(name).unwrap_or_else(|| panic!("no {name} in {self:?}"));
        value.to_str().unwrap()
    }

    /// The body of a response that must have `status`.
    #[track_caller]
    pub fn expect(&self, status: u16) -> &str {
        assert_eq!(self.status, status, "{self:?}");
        self.body.trim_end()
    }

    /// The id of a message that must have been stored with `outcome`.
    #[track_caller]
    pub fn id_if(&self, outcome: &str) -> String {
        assert_eq!(self.expect(200), "ok");
        assert_eq!(self.header("Sluice-Outcome"), outcome);
        self.header("Sluice-Event").into()
    }
}

/// Server-sent events.
pub struct Stream(Lines<BufReader<BodyReader<'static>>>);

#[derive(Debug)]
pub struct Frame {
    pub kind: String,
    pub id: Option<String>,
    pub data: Value,
}

impl Stream {
    /// The next frame, or nothing if the hub ends the stream.
    #[track_caller]
    pub fn next_if_open(&mut self) -> Option<Frame> {
        let mut fields = HashMap::new();
        loop {
            let line = self.0.next()?.expect("a frame in time");
            if let Some((name, value)) = line.split_once(':') {
                fields.insert(name.to_owned(), value.trim_start().to_owned());
            } else if let Some(data) = fields.get("data") {
                let data = serde_json::from_str(data).unwrap();
                return Some(Frame { kind: fields["event"].clone(), id: fields.remove("id"), data });
            }
        }
    }

    /// The next frame, which must be of this `kind`.
    #[track_caller]
    pub fn next(&mut self, kind: &str) -> Frame {
        let frame = self.next_if_open().expect("an open stream");
        assert_eq!(frame.kind, kind, "{frame:?}");
        frame
    }

    /// The text of the next frame, which must be a reply.
    #[track_caller]
    pub fn reply(&mut self) -> String {
        self.next("reply").data["text"].as_str().unwrap().into()
    }

    /// The code to type for the next frame, which must be a prompt.
    #[track_caller]
    pub fn prompt(&mut self) -> String {
        self.next("prompt").data["id"].as_str().unwrap().into()
    }
}
