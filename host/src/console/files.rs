//! Files both ways. An upload goes straight to where the agent will find it, so it is kept once.

use std::path::PathBuf;

use axum::body::Body;
use axum::response::IntoResponse;
use http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use http::{HeaderName, StatusCode};
use serde::Deserialize;

use super::{Answer, failed, not_found};
use crate::hub::chat::safe_name;
use crate::hub::{Hub, Source};
use crate::ingress::{self, Refusal};
use crate::store::{Address, PostedFile};

/// Whatever is in a file, no browser shows or runs it from here.
const INERT: [(HeaderName, &str); 3] = [
    (CONTENT_TYPE, "application/octet-stream"),
    (CONTENT_DISPOSITION, "attachment"),
    (CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox"),
];

#[derive(Deserialize)]
pub struct Named {
    chat: String,
    message_id: String,
    index: usize,
    name: String,
}

impl Named {
    fn path(self, hub: &Hub, source: &Source) -> PathBuf {
        let at = Address { source: source.name.clone(), chat: self.chat, message_id: self.message_id };
        path(hub, &at, self.index, &self.name)
    }
}

pub fn path(hub: &Hub, at: &Address, index: usize, name: &str) -> PathBuf {
    hub.files.path(at, &index.to_string(), &safe_name(name))
}

pub async fn upload(hub: &Hub, source: &Source, file: Named, body: Body) -> Result<(), Refusal> {
    let body = ingress::read_body(body, &source.intake).await?;
    hub.files.keep(file.path(hub, source), body.bytes).await.map_err(failed)
}

pub async fn download(hub: &Hub, source: &Source, file: Named) -> Answer {
    let bytes = tokio::fs::read(file.path(hub, source)).await.map_err(|_| not_found("such file any more"))?;
    Ok((INERT, bytes).into_response())
}

/// The files that a message names, all of which must have come before it.
pub fn uploaded(hub: &Hub, at: &Address, names: Vec<String>) -> Result<Vec<PostedFile>, Refusal> {
    let found = names.into_iter().enumerate().map(|(index, name)| match path(hub, at, index, &name).metadata() {
        Ok(facts) => Ok(PostedFile { name, size: facts.len() }),
        Err(_) => Err(Refusal::new(StatusCode::CONFLICT, format!("{name} has not been uploaded"))),
    });
    found.collect()
}
