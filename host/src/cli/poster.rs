//! Speaks to the hub's own port, as one of its senders.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use anyhow::{Context, Result, bail, ensure};
use http::{HeaderName, Method, Request, Response, StatusCode, header};
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;

use crate::config::{Auth, Config, Secrets, SourceConfig};
use crate::gate::EVERYONE;
use crate::home::Home;

#[derive(Clone)]
pub struct Poster {
    address: SocketAddr,
    path: String,
    pub name: String,
    pub source: SourceConfig,
    /// The name of its token.
    pub secret: Option<String>,
    credential: Option<(HeaderName, String)>,
}

pub struct Posted {
    pub status: StatusCode,
    /// The event's id and outcome. A verdict has neither.
    pub event: Option<(String, String)>,
    pub body: String,
}

impl Poster {
    /// By default, the plainest source there is, and a sender who may do most.
    pub fn choose(home: &Home, source: Option<&str>, sender: Option<&str>) -> Result<Self> {
        let loaded = Config::load(home);
        let config = loaded.config.with_context(|| loaded.problem.unwrap_or_default())?;
        let usable = || config.sources.iter().filter(|(_, source)| source.has_stream() && source.adapter.is_none());
        let chosen =
            usable().filter(|(name, _)| source.is_none_or(|wanted| wanted == *name)).min_by_key(|(_, source)| {
                (source.replier.is_some(), source.auth != Some(Auth::Token), source.prefix().map(str::len))
            });
        let Some((name, source)) = chosen else {
            let names: Vec<_> = usable().map(|(name, _)| name.as_str()).collect();
            ensure!(!names.is_empty(), "no source takes plain messages: add one with auth = \"token\"");
            bail!("there is no such source for plain messages: choose from {}", names.join(", "));
        };

        let mut known = source.approvers.iter().chain(source.tokens.keys()).chain(&source.allow).map(String::as_str);
        let sender = sender.or_else(|| known.find(|&sender| sender != EVERYONE)).unwrap_or("dev");
        let secret = source.tokens.get(sender).cloned();
        let credential = match (source.auth, &secret) {
            (Some(Auth::Token), None) => bail!("{sender} has no token in [sources.{name}]"),
            (Some(Auth::Token), Some(secret)) => {
                Some((header::AUTHORIZATION, format!("Bearer {}", Secrets::load(home).get(secret)?.expose())))
            }
            (Some(Auth::Header), _) => Some((HeaderName::from_static("x-sender"), sender.into())),
            _ => None,
        };
        Ok(Self {
            address: reachable(config.listen),
            path: source.path.clone().unwrap_or_default(),
            name: name.clone(),
            source: source.clone(),
            secret,
            credential,
        })
    }

    pub fn url(&self) -> String {
        format!("http://{}{}", self.address, self.path)
    }

    /// An answer other than 2xx is an error.
    pub async fn post(&self, query: &[(&str, &str)], text: &str) -> Result<Posted> {
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish();
        let (head, body) = self.request(Method::POST, format!("{}?{query}", self.path), text).await?.into_parts();
        let body = String::from_utf8_lossy(&body.collect().await?.to_bytes()).into_owned();
        ensure!(head.status.is_success(), "{}: {body}", head.status);
        let header = |name| Some(head.headers.get(name)?.to_str().ok()?.to_owned());
        Ok(Posted { status: head.status, event: header("sluice-event").zip(header("sluice-outcome")), body })
    }

    pub async fn events(&self) -> Result<Incoming> {
        let response = self.request(Method::GET, format!("{}/events", self.path.trim_end_matches('/')), "").await?;
        ensure!(response.status().is_success(), "cannot listen for replies: {}", response.status());
        Ok(response.into_body())
    }

    async fn request(&self, method: Method, target: String, body: &str) -> Result<Response<Incoming>> {
        let stream =
            TcpStream::connect(self.address).await.with_context(|| format!("cannot reach {}", self.address))?;
        let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
        tokio::spawn(connection);
        let mut request = Request::builder().method(method).uri(target).header(header::HOST, self.address.to_string());
        if let Some((name, value)) = &self.credential {
            request = request.header(name, value);
        }
        Ok(sender.send_request(request.body(Full::new(Bytes::from(body.to_owned())))?).await?)
    }
}

fn reachable(mut listen: SocketAddr) -> SocketAddr {
    if listen.ip().is_unspecified() {
        listen.set_ip(if listen.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    listen
}
