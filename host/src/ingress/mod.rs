//! HTTP: messages in, replies and prompts out.

mod auth;
mod body;
mod connections;
mod events;
mod listen;
mod post;
mod refusal;
mod signature;

use std::sync::Arc;

use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use http::{Method, StatusCode, header};

pub use self::auth::{Credentials, require_local};
pub use self::body::{Intake, read as read_body};
use self::connections::Peer;
pub use self::listen::listen;
pub use self::refusal::Refusal;
use crate::console;
use crate::hub::Hub;

/// Sources' paths change while the hub runs, so there is no table of routes.
async fn answer(hub: &Arc<Hub>, peer: &Peer, request: Request) -> Response {
    let answer = match (request.method(), request.uri().path()) {
        (_, path) if console::claims(path) => Ok(Box::pin(console::serve(hub, request, peer.is_loopback)).await),
        (&Method::POST | &Method::PUT, _) => {
            let (head, body) = request.into_parts();
            post::receive(hub, peer, &head, body).await
        }
        (&Method::GET | &Method::HEAD, "/healthz") => Ok("ok".into_response()),
        (&Method::GET, "/metrics") => Box::pin(metrics(hub, request)).await,
        (&Method::GET, path) if path.ends_with(events::SUFFIX) => Box::pin(events::stream(hub, request)).await,
        _ => Err(Refusal::new(
            StatusCode::METHOD_NOT_ALLOWED,
            "POST a message to a source's path, or GET <path>/events for replies",
        )),
    };
    let is_stream = |response: &Response| {
        response.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind == "text/event-stream")
    };
    if answer.as_ref().is_ok_and(is_stream) {
        peer.has_authenticated();
    }
    answer.unwrap_or_else(|refusal| {
        hub.metrics.refusal(refusal.status.as_u16());
        refusal.into_response()
    })
}

async fn metrics(hub: &Hub, request: Request) -> Result<Response, Refusal> {
    let setup = hub.current();
    if !setup.sources.values().any(|source| source.credentials.token_holder(request.headers()).is_some()) {
        return Err(Refusal::needs_token());
    }
    drop(request);
    let status = hub.status(false).await.map_err(Refusal::unavailable)?;
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], hub.metrics.render(&status)).into_response())
}
