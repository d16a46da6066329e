//! What a browser gets for a wrong address. Programs get JSON.

use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};

pub(super) fn is_wanted(request: &HeaderMap) -> bool {
    let accepted = request
        .get(header::ACCEPT)
        .and_then(|types| types.to_str().ok());
    accepted.is_some_and(|types| types.contains("text/html"))
}

/// Its links are relative, since a proxy may serve the registry under a sub-path.
pub(super) fn at(path: &str) -> Response {
    let top = format!("./{}", "../".repeat(path.matches('/').skip(1).count()));
    let page = format!(
        r#"<!DOCTYPE html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Page not found</title><link rel="icon" href="data:,"><link rel="stylesheet" href="{top}catalogue/site.css">
<main><h1>Page not found</h1>
<p class="lead">Nothing is published at this address. <a href="{top}">Search the catalogue</a>.</p></main>"#
    );
    (StatusCode::NOT_FOUND, Html(page)).into_response()
}
