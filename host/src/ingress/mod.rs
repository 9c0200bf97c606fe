//! HTTP: messages in, replies and prompts out.

mod auth;
mod body;
mod events;
mod listen;
mod post;
mod refusal;
mod signature;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use http::{Method, StatusCode, header};

pub use self::auth::Credentials;
pub use self::body::new_intake;
pub use self::listen::listen;
use self::refusal::Refusal;
use crate::hub::Hub;

fn router(hub: Arc<Hub>) -> Router {
    // Sources' paths change while the hub runs, so they cannot be routes.
    Router::new().fallback(serve).with_state(hub)
}

async fn serve(State(hub): State<Arc<Hub>>, request: Request) -> Response {
    let answer = match (request.method(), request.uri().path()) {
        (&Method::POST | &Method::PUT, _) => post::receive(&hub, request).await,
        (&Method::GET | &Method::HEAD, "/healthz") => Ok("ok".into_response()),
        (&Method::GET, "/metrics") => metrics(&hub, request).await,
        (&Method::GET, path) if path.ends_with(events::SUFFIX) => events::stream(&hub, request).await,
        _ => Err(Refusal::new(
            StatusCode::METHOD_NOT_ALLOWED,
            "POST a message to a source's path, or GET <path>/events for replies",
        )),
    };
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
