//! The page's files, as they are in `page/`. They hold no data, and so need no sign-in.

use axum::response::{IntoResponse, Response};
use http::header::CONTENT_TYPE;

macro_rules! embed {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = embed![
    "index.html",
    "icon.svg",
    "base.css",
    "chat.css",
    "messages.css",
    "overview.css",
    "api.js",
    "app.js",
    "approvals.js",
    "chat.js",
    "composer.js",
    "detail.js",
    "dom.js",
    "format.js",
    "live.js",
    "messages.js",
    "overview.js",
    "plot.js",
    "post.js",
    "way.js",
];

pub fn serve(path: &str) -> Option<Response> {
    let wanted = path.strip_prefix('/').filter(|name| !name.is_empty()).unwrap_or("index.html");
    let (name, text) = FILES.iter().find(|(name, _)| *name == wanted)?;
    let media_type = match name.rsplit('.').next()? {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some(([(CONTENT_TYPE, media_type)], *text).into_response())
}
