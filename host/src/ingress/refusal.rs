//! An answer other than 2xx, with its cause and its fix.

use std::borrow::Cow;
use std::fmt::Display;

use axum::response::{IntoResponse, Response};
use http::{HeaderValue, StatusCode, header};

use crate::ledger::Unavailable;

pub struct Refusal {
    pub status: StatusCode,
    why: Cow<'static, str>,
}

impl Refusal {
    pub fn new(status: StatusCode, why: impl Into<Cow<'static, str>>) -> Self {
        Self { status, why: why.into() }
    }

    pub fn bad_request(why: impl Into<Cow<'static, str>>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, why)
    }

    pub fn unauthorized(why: impl Into<Cow<'static, str>>) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, why)
    }

    pub fn forbidden(why: impl Into<Cow<'static, str>>) -> Self {
        Self::new(StatusCode::FORBIDDEN, why)
    }

    /// Nothing was kept, and the sender should try again.
    pub fn unavailable(why: impl Display) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, why.to_string())
    }

    pub fn needs_token() -> Self {
        Self::unauthorized(
            "missing or wrong token: send `Authorization: Bearer <token>`, with a token from secrets.env",
        )
    }

    pub fn no_source() -> Self {
        Self::new(StatusCode::NOT_FOUND, "no source has this path: `sluice status` lists them")
    }
}

impl From<Unavailable> for Refusal {
    fn from(error: Unavailable) -> Self {
        Self::unavailable(error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut response = (self.status, self.why).into_response();
        let (name, value) = match self.status {
            StatusCode::UNAUTHORIZED => (header::WWW_AUTHENTICATE, "Bearer realm=\"sluice\""),
            StatusCode::SERVICE_UNAVAILABLE => (header::RETRY_AFTER, "5"),
            StatusCode::METHOD_NOT_ALLOWED => (header::ALLOW, "POST, PUT"),
            _ => (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        };
        response.headers_mut().insert(name, HeaderValue::from_static(value));
        response
    }
}
