//! A loopback HTTP server that records each request and answers it by a closure.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;

use http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use parking_lot::Mutex;
use serde_json::Value;
use tokio_rustls::rustls::{ServerConfig, ServerConnection, StreamOwned};
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::Role;
use tokio_tungstenite::tungstenite::{Message, WebSocket};

use super::{PATIENCE, within};

const MAX_HEADERS: usize = 128;

/// Each connection has its own thread and carries one request, so an answer may block.
pub struct Mock {
    pub address: SocketAddr,
    shared: Arc<Shared>,
}

struct Shared {
    answer: Box<dyn Fn(&Request) -> Answer + Send + Sync>,
    tls: Option<Arc<ServerConfig>>,
    requests: Mutex<Vec<Request>>,
    connections: AtomicUsize,
    stopped: AtomicBool,
}

impl Mock {
    pub fn start(answer: impl Fn(&Request) -> Answer + Send + Sync + 'static) -> Self {
        Self::listen(None, answer)
    }

    pub fn start_tls(tls: ServerConfig, answer: impl Fn(&Request) -> Answer + Send + Sync + 'static) -> Self {
        Self::listen(Some(Arc::new(tls)), answer)
    }

    fn listen(tls: Option<Arc<ServerConfig>>, answer: impl Fn(&Request) -> Answer + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let shared = Arc::new(Shared {
            answer: Box::new(answer),
            tls,
            requests: Mutex::default(),
            connections: AtomicUsize::new(0),
            stopped: AtomicBool::new(false),
        });
        let mock = Self { address: listener.local_addr().unwrap(), shared: Arc::clone(&shared) };
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !shared.stopped.load(Ordering::SeqCst)) {
                shared.connections.fetch_add(1, Ordering::SeqCst);
                let shared = Arc::clone(&shared);
                // A client that leaves early is no fault of the server's.
                thread::spawn(move || shared.serve(stream).ok());
            }
        });
        mock
    }

    /// `http://127.0.0.1:PORT`, or `https` if it was started so.
    pub fn url(&self) -> String {
        format!("{}://{}", if self.shared.tls.is_some() { "https" } else { "http" }, self.address)
    }

    /// `ws://127.0.0.1:PORT`, or `wss` if it was started with TLS.
    pub fn socket_url(&self) -> String {
        self.url().replacen("http", "ws", 1)
    }

    /// Every request so far, oldest first. One is recorded before it is answered.
    pub fn requests(&self) -> Vec<Request> {
        self.shared.requests.lock().clone()
    }

    /// Waits for the first request that meets `condition`.
    #[track_caller]
    pub fn request_when(&self, condition: impl Fn(&Request) -> bool) -> Request {
        within(PATIENCE, "the mock gets the expected request", || self.requests().into_iter().find(&condition))
    }

    /// How many times it was dialled, with or without a request.
    pub fn connections(&self) -> usize {
        self.shared.connections.load(Ordering::SeqCst)
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.shared.stopped.store(true, Ordering::SeqCst);
        // Wakes the accepting thread.
        let _ = TcpStream::connect(self.address);
    }
}

trait Stream: Read + Write + Send {}

impl<T: Read + Write + Send> Stream for T {}

impl Shared {
    fn serve(&self, stream: TcpStream) -> anyhow::Result<()> {
        stream.set_nodelay(true)?;
        let stream: Box<dyn Stream> = match &self.tls {
            Some(tls) => Box::new(StreamOwned::new(ServerConnection::new(Arc::clone(tls))?, stream)),
            None => Box::new(stream),
        };
        let mut reader = BufReader::new(stream);
        let request = Request::read(&mut reader)?;
        self.requests.lock().push(request.clone());
        Ok((self.answer)(&request).write(&request, reader.into_inner())?)
    }
}

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// The path and the query, as sent.
    pub target: String,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Request {
    pub fn path(&self) -> &str {
        self.target.split_once('?').map_or(&self.target, |(path, _)| path)
    }

    pub fn query(&self, name: &str) -> Option<String> {
        let (_, query) = self.target.split_once('?')?;
        form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value.into())
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    fn read(reader: &mut impl BufRead) -> anyhow::Result<Self> {
        let mut head = Vec::new();
        while !head.ends_with(b"\r\n\r\n") {
            anyhow::ensure!(reader.read_until(b'\n', &mut head)? > 0, "the request ended early");
        }
        let mut fields = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut parsed = httparse::Request::new(&mut fields);
        parsed.parse(&head)?;
        let mut headers = HeaderMap::new();
        for field in parsed.headers {
            headers.append(field.name.parse::<HeaderName>()?, HeaderValue::from_bytes(field.value)?);
        }
        let mut body = Vec::new();
        if let Some(length) = headers.get("content-length") {
            reader.take(length.to_str()?.parse()?).read_to_end(&mut body)?;
        } else if headers.contains_key("transfer-encoding") {
            read_chunks(reader, &mut body)?;
        }
        Ok(Self { method: parsed.method.unwrap().into(), target: parsed.path.unwrap().into(), headers, body })
    }
}

fn read_chunks(reader: &mut impl BufRead, body: &mut Vec<u8>) -> anyhow::Result<()> {
    loop {
        let mut line = String::new();
        reader.read_line(&mut line)?;
        let length = u64::from_str_radix(line.trim_end(), 16)?;
        reader.take(length).read_to_end(body)?;
        reader.read_line(&mut line)?;
        if length == 0 {
            return Ok(());
        }
    }
}

pub enum Answer {
    Response {
        status: u16,
        headers: Vec<(String, String)>,
        body: Vec<u8>,
    },
    /// Closes the connection without a word.
    HangUp,
    Upgrade(Box<dyn FnOnce(Socket)>),
}

impl Answer {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self::Response { status, headers: Vec::new(), body: body.into() }
    }

    pub fn json(status: u16, body: &Value) -> Self {
        Self::new(status, body.to_string()).header("Content-Type", "application/json")
    }

    /// Upgrades to a WebSocket, which is dropped when `talk` returns.
    pub fn socket(talk: impl FnOnce(Socket) + 'static) -> Self {
        Self::Upgrade(Box::new(talk))
    }

    pub fn header(mut self, name: &str, value: impl ToString) -> Self {
        let Self::Response { headers, .. } = &mut self else { panic!("only a response has headers") };
        headers.push((name.into(), value.to_string()));
        self
    }

    fn write(self, request: &Request, mut stream: Box<dyn Stream>) -> io::Result<()> {
        match self {
            Self::Response { status, headers, body } => {
                let status = StatusCode::from_u16(status).unwrap();
                let fields: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
                write!(stream, "HTTP/1.1 {status}\r\n{fields}Content-Length: {}\r\n", body.len())?;
                stream.write_all(&[b"Connection: close\r\n\r\n", &body[..]].concat())?;
                stream.flush()?;
            }
            Self::HangUp => {}
            Self::Upgrade(talk) => {
                let accept = derive_accept_key(request.headers["sec-websocket-key"].as_bytes());
                write!(stream, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n")?;
                write!(stream, "Sec-WebSocket-Accept: {accept}\r\n\r\n")?;
                stream.flush()?;
                talk(Socket(WebSocket::from_raw_socket(stream, Role::Server, None)));
            }
        }
        Ok(())
    }
}

/// The server's end of a WebSocket.
pub struct Socket(WebSocket<Box<dyn Stream>>);

impl Socket {
    /// Sends a text frame. A client that is gone shows at the next `receive`.
    pub fn send(&mut self, text: impl ToString) {
        let _ = self.0.send(Message::text(text.to_string()));
    }

    /// The next text frame, or nothing once the client is gone.
    pub fn receive(&mut self) -> Option<String> {
        loop {
            if let Message::Text(text) = self.0.read().ok()? {
                return Some(text.as_str().into());
            }
        }
    }

    /// Closes in good order, and waits until the client has too.
    pub fn close(mut self, code: u16, reason: &str) {
        let frame = tokio_tungstenite::tungstenite::protocol::CloseFrame { code: code.into(), reason: reason.into() };
        let _ = self.0.close(Some(frame));
        while self.receive().is_some() {}
    }
}
