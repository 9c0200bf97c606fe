//! wasi:http, over [`Egress`]. Bodies are read whole, so that they can be capped and scrubbed.

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Method, Request, Response, header};
use http_body_util::{BodyExt, Full};
use hyper::client::conn::http1;
use hyper_util::rt::TokioIo;
use tokio::sync::Semaphore;
use tokio_util::task::AbortOnDropHandle;
use url::{Position, Url};
use wasmtime_wasi_http::{Error, RequestOptions, WasiBody, WasiHttpHooks};

use super::{Egress, Permit};
use crate::capped::{Allowance, Refused};
use crate::config::Origin;
use crate::sandbox::deadline::Deadline;
use crate::sandbox::limits;
use crate::sandbox::log::Log;

type Pending<T> = Box<dyn Future<Output = Result<T, Error>> + Send>;

/// One instance's use of the network.
#[derive(Clone)]
pub struct Http {
    /// `None` in a dry run.
    pub egress: Option<Arc<Egress>>,
    pub connections: Arc<Semaphore>,
    bodies: Allowance,
    deadline: Deadline,
    log: Log,
}

impl Http {
    pub fn new(egress: Option<Arc<Egress>>, deadline: Deadline, log: Log) -> Self {
        let connections = Arc::new(Semaphore::new(limits::CONNECTIONS));
        Self { egress, connections, bodies: Allowance::new(limits::BODIES_BYTES, 0), deadline, log }
    }

    /// Checks an address, and gives the call the time that the network needs.
    pub fn permit(&self, address: &str) -> Result<(Arc<Egress>, Url, Permit)> {
        let egress = self.egress.clone().context("a dry run has no network")?;
        ensure!(address.len() <= limits::AUTHORITY_BYTES + limits::PATH_BYTES, "the address is too long");
        let url = Url::parse(address).context("not a valid address")?;
        let permit = egress.permit(Origin::of(&url)?)?;
        self.deadline.allow_network();
        Ok((egress, url, permit))
    }

    /// Logs a failure, and returns what the guest may know of it.
    pub fn failed(&self, error: &anyhow::Error) -> String {
        let told = format!("{error:#}");
        let told = self.egress.as_ref().map_or(told.clone(), |egress| egress.secrets.scrub_text(&told));
        self.log.remark(&told);
        told
    }

    async fn exchange(
        &self,
        egress: &Egress,
        url: &Url,
        permit: &Permit,
        request: Request<WasiBody>,
    ) -> Result<Response<WasiBody>> {
        let _connection = self.connections.acquire().await?;
        let (mut head, body) = request.into_parts();
        ensure!(![Method::CONNECT, Method::TRACE].contains(&head.method), "{} is not allowed", head.method);
        let body = self.read("request", body).await?;

        let mut path = url[Position::BeforePath..Position::AfterQuery].to_owned();
        head.headers.insert(header::HOST, url[Position::BeforeHost..Position::AfterPort].try_into()?);
        if !egress.secrets.is_empty() {
            // A secret could not be found in a response that is compressed, or fetched in pieces.
            head.headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
            head.headers.remove(header::TE);
            head.headers.remove(header::RANGE);
            egress.secrets.add_to_request(&permit.target, &mut path, &mut head.headers)?;
        }
        head.uri = path.try_into()?;

        let stream = TokioIo::new(egress.dial(permit).await?);
        let (mut sender, connection) =
            http1::Builder::new().max_buf_size(limits::RESPONSE_HEAD_BYTES).handshake(stream).await?;
        let _driver = AbortOnDropHandle::new(tokio::spawn(connection));
        let (mut head, body) = sender.send_request(Request::from_parts(head, Full::new(body))).await?.into_parts();
        ensure!(
            egress.secrets.is_empty() || is_plain(&head.headers),
            "the response is compressed, so it cannot be checked for secrets"
        );

        let mut body = self.read("response", body).await?;
        if let Cow::Owned(clean) = egress.secrets.scrub(&body) {
            head.headers.insert(header::CONTENT_LENGTH, clean.len().into());
            body = self.read("response", Full::new(Bytes::from(clean))).await?;
        }
        head.headers = egress.secrets.scrub_headers(&head.headers)?;
        Ok(Response::from_parts(head, Full::new(body).map_err(|never| match never {}).boxed_unsync()))
    }

    async fn read(&self, what: &str, body: impl hyper::body::Body<Data = Bytes>) -> Result<Bytes> {
        self.bodies.read(body, limits::BODY_BYTES).await.map(Bytes::from_owner).map_err(|refused| match refused {
            Refused::TooLarge => anyhow!("the {what}'s body is over {} MiB", limits::BODY_BYTES >> 20),
            Refused::NoRoom => anyhow!("it holds over {} MiB of bodies at once", limits::BODIES_BYTES >> 20),
            Refused::BrokeOff => anyhow!("the {what}'s body broke off"),
        })
    }
}

fn is_plain(headers: &HeaderMap) -> bool {
    let mut encodings =
        headers.get_all(header::CONTENT_ENCODING).iter().chain(headers.get_all(header::TRANSFER_ENCODING));
    encodings.all(|encoding| {
        ["identity", "chunked"].iter().any(|plain| encoding.as_bytes().eq_ignore_ascii_case(plain.as_bytes()))
    })
}

impl WasiHttpHooks for Http {
    fn p2_outgoing_body_chunk_size(&mut self) -> usize {
        limits::BODY_CHUNK_BYTES
    }

    fn send_request(
        &mut self,
        request: Request<WasiBody>,
        options: Option<RequestOptions>,
        _: Pending<()>,
    ) -> Pending<(Response<WasiBody>, Pending<()>)> {
        let (this, permitted) = (self.clone(), self.permit(&request.uri().to_string()));
        let asked = options.and_then(|options| options.first_byte_timeout);
        let time = asked.unwrap_or(limits::NETWORK_TIME).min(limits::LONGEST_REQUEST);
        Box::new(async move {
            let (egress, url, permit) = permitted.map_err(|error| {
                this.failed(&error);
                Error::HttpRequestDenied
            })?;
            let exchange = tokio::time::timeout(time, this.exchange(&egress, &url, &permit, request));
            let response = exchange.await.map_err(|_| {
                this.log.remark(&format!("{} did not answer within {} ms", permit.target, time.as_millis()));
                Error::HttpResponseTimeout
            })?;
            let response = response.map_err(|error| Error::InternalError(Some(this.failed(&error))))?;
            Ok((response, Box::new(async { Ok(()) }) as Pending<()>))
        })
    }
}
