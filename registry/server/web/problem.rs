//! Every way that a request is turned down.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use hookpack_registry::Refusal;
use serde::Serialize;

use crate::licenses::Unavailable;

pub(super) enum Problem {
    NotFound,
    BadRequest(String),
    Conflict(String),
    Refused(Refusal),
    NotAdmin,
    TooManyFailures,
    Unavailable,
}

impl From<Unavailable> for Problem {
    fn from(_: Unavailable) -> Self {
        Self::Unavailable
    }
}

/// The cause goes to the log, and not to the client.
impl From<anyhow::Error> for Problem {
    fn from(error: anyhow::Error) -> Self {
        tracing::error!("{error:#}");
        Self::Unavailable
    }
}

#[derive(Serialize)]
struct Body<'a> {
    error: &'a str,
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let (status, error) = match &self {
            Self::NotFound => (StatusCode::NOT_FOUND, "not found"),
            Self::BadRequest(why) => (StatusCode::BAD_REQUEST, why.as_str()),
            Self::Conflict(why) => (StatusCode::CONFLICT, why.as_str()),
            Self::Refused(Refusal::Missing) => {
                (StatusCode::UNAUTHORIZED, "a licence key is needed")
            }
            Self::Refused(Refusal::Expired) => (StatusCode::FORBIDDEN, "the licence has expired"),
            Self::Refused(Refusal::Revoked) => {
                (StatusCode::FORBIDDEN, "the licence has been revoked")
            }
            Self::Refused(_) => (StatusCode::UNAUTHORIZED, "the licence key is not valid"),
            Self::NotAdmin => (
                StatusCode::UNAUTHORIZED,
                "the admin token is missing or wrong",
            ),
            Self::TooManyFailures => (StatusCode::TOO_MANY_REQUESTS, "too many wrong keys"),
            Self::Unavailable => (StatusCode::SERVICE_UNAVAILABLE, "unavailable for now"),
        };
        let mut response = (status, Json(Body { error })).into_response();
        let headers = response.headers_mut();
        if status == StatusCode::UNAUTHORIZED {
            headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        match self {
            Self::Refused(why) => {
                headers.insert(Refusal::HEADER, HeaderValue::from_static(why.as_str()))
            }
            Self::TooManyFailures | Self::Unavailable => {
                headers.insert(header::RETRY_AFTER, 1.into())
            }
            _ => None,
        };
        response
    }
}
