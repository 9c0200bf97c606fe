//! The web console: a page, and the JSON that it reads and posts.

mod approvals;
mod assets;
mod chat;
mod diff;
mod dry_run;
mod files;
mod live;
mod login;
mod markdown;
mod messages;
mod overview;
mod traffic;
mod voice;
mod way;

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::{Query, Request};
use axum::response::{IntoResponse, Response};
use http::request::Parts;
use http::{HeaderValue, StatusCode};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::login::{Key, LINK_LIFETIME};
pub use self::voice::Voice;
use crate::hub::{Hub, Setup, Source};
use crate::ingress::{self, Refusal};
use crate::store::{self, Store};

pub const PATH: &str = "/console";
/// The sender of all that is typed or pressed on the page.
pub const OPERATOR: &str = "operator";

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
                      img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
                      require-trusted-types-for 'script'";
const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", POLICY),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

/// What the console keeps between requests.
#[derive(Default)]
pub struct Console {
    traffic: Arc<traffic::Traffic>,
}

type Answer = Result<Response, Refusal>;

/// Whether a path is the console's, and so never a source's.
pub fn claims(path: &str) -> bool {
    path.strip_prefix(PATH).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// `is_near` says that the connection is from loopback.
pub async fn serve(hub: &Arc<Hub>, request: Request, is_near: bool) -> Response {
    let (head, body) = request.into_parts();
    let mut response = route(hub, &head, body, is_near).await.into_response();
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

async fn route(hub: &Arc<Hub>, head: &Parts, body: Body, is_near: bool) -> Answer {
    let (method, path) = (head.method.as_str(), &head.uri.path()[PATH.len()..]);
    let mut headers = head.headers.clone();
    // A browser comes from the file that `sluice console` writes, which is another site. The page holds no data.
    if path.is_empty() && headers.get("sec-fetch-dest").is_some_and(|wanted| wanted == "document") {
        headers.remove("sec-fetch-site");
    }
    if !is_near || ingress::require_local(&headers).is_err() {
        return Err(Refusal::forbidden("the console opens only on its own machine: run `sluice console` there"));
    }
    let Some(endpoint) = path.strip_prefix("/api/") else {
        return assets::serve(path).filter(|_| method == "GET").ok_or_else(|| not_found("such page"));
    };

    let setup = hub.current();
    let (source, key) = (source(&setup)?, Key::read(&hub.home).ok_or_else(login::signed_out)?);
    if (method, endpoint) == ("POST", "sign-in") {
        return login::sign_in(hub, &key, head, parse(source, body).await?).await;
    }
    key.check_visitor(&head.headers)?;
    match (method, endpoint) {
        ("GET", "events") => Ok(live::changes(hub)),
        ("GET", "summary") => json(live::summary(hub, source).await?),
        ("GET", "chat") => json(chat::history(hub, source, query(head)?).await?),
        ("POST", "chat") => json(chat::send(hub, source, parse(source, body).await?).await?),
        ("GET", "file") => files::download(hub, source, query(head)?).await,
        ("POST", "file") => json(files::upload(hub, source, query(head)?, body).await?),
        ("POST", "verdict") => json(approvals::answer(hub, source, parse(source, body).await?).await?),
        ("GET", "messages") => json(messages::list(hub, query(head)?).await?),
        ("GET", "message") => json(messages::show(hub, query(head)?).await?),
        ("POST", "retry") => json(messages::retry(hub, query(head)?).await?),
        ("POST", "dry-run") => json(dry_run::run(hub, query(head)?).await?),
        ("GET", "overview") => json(overview::describe(hub).await?),
        ("GET", "traffic") => json(traffic::last_day(hub).await?),
        _ => Err(not_found("such endpoint")),
    }
}

/// Without its source, the console is off.
fn source(setup: &Setup) -> Result<&Source, Refusal> {
    setup.sources.values().find(|source| source.config.is_console()).ok_or_else(login::signed_out)
}

/// Reads on a connection and a thread of its own, so that no page holds up a message.
async fn read<T: Send + 'static>(
    hub: &Hub,
    work: impl FnOnce(&Store) -> store::Result<T> + Send + 'static,
) -> Result<T, Refusal> {
    let database = hub.home.database();
    let reader = tokio::task::spawn_blocking(move || {
        let store = Store::read_only(&database).map_err(failed)?;
        work(&store.ok_or_else(|| Refusal::unavailable("the store is gone"))?).map_err(Refusal::unavailable)
    });
    reader.await.map_err(Refusal::unavailable)?
}

fn query<T: DeserializeOwned>(head: &Parts) -> Result<T, Refusal> {
    Query::try_from_uri(&head.uri).map(|Query(value)| value).map_err(|error| Refusal::bad_request(error.body_text()))
}

async fn parse<T: DeserializeOwned>(source: &Source, body: Body) -> Result<T, Refusal> {
    let body = ingress::read_body(body, &source.intake).await?;
    serde_json::from_slice(&body.bytes).map_err(|error| Refusal::bad_request(error.to_string()))
}

fn json(value: impl Serialize) -> Answer {
    Ok(Json(value).into_response())
}

fn not_found(what: &str) -> Refusal {
    Refusal::new(StatusCode::NOT_FOUND, format!("there is no {what}"))
}

fn failed(error: anyhow::Error) -> Refusal {
    Refusal::unavailable(format!("{error:#}"))
}
