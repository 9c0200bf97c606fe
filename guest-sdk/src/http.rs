//! A blocking HTTP client, for the addresses in the guest's `hosts`.
//!
//! The host adds the guest's secrets and follows no redirect. In a unit test, `set_handler` answers
//! in place of the network.
//!
//! ```
//! use sluice_guest::http::{self, Request, Response};
//!
//! http::set_handler(|request| Response::new(201, request.body));
//!
//! let response = Request::post("https://api.example.com/notes").json(&["milk"]).send()?;
//! assert_eq!(response.status, 201);
//! assert_eq!(response.json::<Vec<String>>()?, ["milk"]);
//! # sluice_guest::Result::<()>::Ok(())
//! ```

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

#[cfg(not(target_family = "wasm"))]
pub use self::host::set_handler;
use crate::Result;

/// A request. Its fields are public for unit tests to look at.
#[derive(Clone, Debug, PartialEq)]
#[must_use = "a request does nothing until `send`"]
pub struct Request {
    pub method: String,
    pub url: String,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    pub timeout: Option<Duration>,
    /// Why `json` made no body, for `send` to report.
    mistake: Option<String>,
}

/// A whole response, whatever its status.
#[derive(Clone, Debug, PartialEq)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Request {
    /// `url` must be percent-encoded already.
    pub fn new(method: &str, url: impl Into<String>) -> Self {
        let (method, url) = (method.to_ascii_uppercase(), url.into());
        Self { method, url, headers: Vec::new(), body: Vec::new(), timeout: None, mistake: None }
    }

    pub fn get(url: impl Into<String>) -> Self {
        Self::new("GET", url)
    }

    pub fn post(url: impl Into<String>) -> Self {
        Self::new("POST", url)
    }

    /// Sets a header, replacing its value if it has one.
    pub fn header(mut self, name: &str, value: impl Into<String>) -> Self {
        self.headers.retain(|(other, _)| !other.eq_ignore_ascii_case(name));
        self.headers.push((name.to_ascii_lowercase(), value.into()));
        self
    }

    pub fn body(mut self, body: impl Into<Vec<u8>>) -> Self {
        self.body = body.into();
        self
    }

    /// Sets the body to `value` as JSON, with its `Content-Type`.
    pub fn json<T: Serialize + ?Sized>(mut self, value: &T) -> Self {
        match serde_json::to_vec(value) {
            Ok(json) => self.body = json,
            Err(error) => self.mistake = Some(format!("the request's body cannot be JSON: {error}")),
        }
        self.header("content-type", "application/json")
    }

    /// Limits the whole exchange. The host allows 30 s by default, and 120 s at most.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// Fails if no response came. A status such as 404 is a response.
    pub fn send(self) -> Result<Response> {
        match self.mistake {
            Some(mistake) => Err(mistake.into()),
            None => host::send(self),
        }
    }
}

impl Response {
    /// A response with no headers, for unit tests.
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: Vec::new(), body: body.into() }
    }

    /// Whether the status is from 200 to 299.
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// The first value of a header, whatever the case of its name.
    pub fn header(&self, name: &str) -> Option<&str> {
        let (_, value) = self.headers.iter().find(|(other, _)| other.eq_ignore_ascii_case(name))?;
        Some(value)
    }

    /// The body as UTF-8, with U+FFFD for any bytes that are not.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        let parsed = serde_json::from_slice(&self.body);
        Ok(parsed
            .map_err(|error| format!("the response (status {}) is not the expected JSON: {error}", self.status))?)
    }
}

#[cfg(target_family = "wasm")]
mod host {
    use std::io::{Read, Write};

    use wasip2::http::outgoing_handler;
    use wasip2::http::types::{
        ErrorCode, Fields, IncomingResponse, Method, OutgoingBody, OutgoingRequest, RequestOptions, Scheme,
    };

    use super::{Request, Response};
    use crate::Result;

    pub fn send(request: Request) -> Result<Response> {
        let (scheme, authority, path) = split(&request.url).ok_or("an address must start with http:// or https://")?;
        let head = OutgoingRequest::new(headers(&request)?);
        head.set_method(&Method::Other(request.method.clone())).map_err(|()| "the method is not valid")?;
        head.set_scheme(Some(&scheme))
            .and(head.set_authority(Some(authority)))
            .and(head.set_path_with_query(Some(&path)))
            .map_err(|()| format!("the address at {authority} is not valid: is it percent-encoded?"))?;
        let options = RequestOptions::new();
        let nanoseconds = request.timeout.map(|timeout| timeout.as_nanos().try_into().unwrap_or(u64::MAX));
        options.set_first_byte_timeout(nanoseconds).map_err(|()| "the host takes no time-out")?;

        let body = head.body().expect("taken once");
        let pending = outgoing_handler::handle(head, Some(options)).map_err(|code| explain(code, authority))?;
        // Writing fails when the host has given up on the request, and then its answer says why.
        let written = write(body, &request.body);
        pending.subscribe().block();
        let answer = pending.get().expect("it is ready").expect("taken once");
        let response = answer.map_err(|code| explain(code, authority))?;
        written?;
        read(&response)
    }

    /// The scheme, the host with its port, and the path with its query.
    fn split(url: &str) -> Option<(Scheme, &str, String)> {
        let (scheme, rest) = match url.split('#').next()?.split_once("://")? {
            ("http", rest) => (Scheme::Http, rest),
            ("https", rest) => (Scheme::Https, rest),
            _ => return None,
        };
        let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        Some((scheme, authority, format!("/{}", path.strip_prefix('/').unwrap_or(path))))
    }

    fn headers(request: &Request) -> Result<Fields> {
        // Some servers refuse even an empty POST that does not give its length.
        let has_length = !request.body.is_empty() || ["POST", "PUT", "PATCH"].contains(&request.method.as_str());
        let length = has_length.then(|| ("content-length".into(), request.body.len().to_string()));
        let fields = Fields::new();
        for (name, value) in request.headers.iter().cloned().chain(length) {
            let set = fields.set(&name, &[value.into_bytes()]);
            set.map_err(|why| format!("the header {name:?} cannot be sent: {why}"))?;
        }
        Ok(fields)
    }

    fn write(body: OutgoingBody, bytes: &[u8]) -> Result<()> {
        if !bytes.is_empty() {
            body.write().expect("taken once").write_all(bytes)?;
        }
        Ok(OutgoingBody::finish(body, None)?)
    }

    fn read(response: &IncomingResponse) -> Result<Response> {
        let headers = response.headers().entries().into_iter();
        let headers = headers.map(|(name, value)| (name, String::from_utf8_lossy(&value).into_owned())).collect();
        let incoming = response.consume().expect("taken once");
        let mut body = Vec::new();
        incoming.stream().expect("taken once").read_to_end(&mut body)?;
        Ok(Response { status: response.status(), headers, body })
    }

    fn explain(code: ErrorCode, authority: &str) -> String {
        let why = match code {
            ErrorCode::HttpRequestDenied => "denied: it is not in this guest's `hosts`, or this is a dry run".into(),
            ErrorCode::HttpResponseTimeout => "no answer in time".into(),
            ErrorCode::InternalError(Some(why)) => why,
            other => other.to_string(),
        };
        format!("request to {authority}: {why}")
    }
}

/// Stands in for the host in unit tests.
#[cfg(not(target_family = "wasm"))]
mod host {
    use std::cell::RefCell;

    use super::{Request, Response};
    use crate::Result;

    type Handler = Box<dyn FnMut(Request) -> Response>;

    thread_local! {
        static HANDLER: RefCell<Option<Handler>> = RefCell::default();
    }

    /// Answers every request of this unit test.
    pub fn set_handler(handler: impl FnMut(Request) -> Response + 'static) {
        HANDLER.set(Some(Box::new(handler)));
    }

    pub fn send(request: Request) -> Result<Response> {
        let response = HANDLER.with_borrow_mut(|handler| handler.as_mut().map(|handler| handler(request)));
        Ok(response.ok_or("a unit test has no network: call http::set_handler first")?)
    }
}
