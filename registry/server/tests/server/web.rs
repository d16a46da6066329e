//! Requests to a registry.

use std::fs;
use std::path::Path;

use reqwest::blocking::{Client, RequestBuilder, Response};
use serde_json::Value;

use crate::shop::TOKEN;

/// A server, or the nginx in front of some.
pub struct Web {
    pub url: String,
    client: Client,
}

impl Web {
    pub fn new(url: String, authority: Option<&Path>) -> Self {
        #[expect(deprecated, reason = "it is the provider that hookpack itself uses")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let roots =
            authority.map(|path| reqwest::Certificate::from_pem(&fs::read(path).unwrap()).unwrap());
        let client = Client::builder()
            .no_proxy()
            .tls_certs_only(roots)
            .build()
            .unwrap();
        Self { url, client }
    }

    pub fn request(&self, path: &str, key: &str) -> RequestBuilder {
        let request = self.client.get(format!("{}{path}", self.url));
        if key.is_empty() {
            request
        } else {
            request.bearer_auth(key)
        }
    }

    pub fn get(&self, path: &str, key: &str) -> Response {
        self.request(path, key).send().unwrap()
    }

    pub fn head(&self, path: &str) -> Response {
        self.client
            .head(format!("{}{path}", self.url))
            .send()
            .unwrap()
    }

    pub fn status(&self, path: &str, key: &str) -> u16 {
        self.get(path, key).status().as_u16()
    }

    pub fn json(&self, path: &str, key: &str) -> Value {
        serde_json::from_slice(&self.get(path, key).bytes().unwrap()).unwrap()
    }

    pub fn try_admin(
        &self,
        path: &str,
        order: &str,
        body: &Value,
    ) -> reqwest::Result<(u16, Value)> {
        let post = self
            .client
            .post(format!("{}/v1/admin/licenses{path}", self.url));
        let post = post.bearer_auth(TOKEN).header("idempotency-key", order);
        let response = post
            .header("content-type", "application/json")
            .body(body.to_string())
            .send()?;
        Ok((
            response.status().as_u16(),
            serde_json::from_slice(&response.bytes()?).unwrap(),
        ))
    }

    pub fn admin(&self, path: &str, order: &str, body: &Value) -> (u16, Value) {
        self.try_admin(path, order, body).unwrap()
    }
}

#[track_caller]
pub fn header<'a>(response: &'a Response, name: &str) -> &'a str {
    response.headers()[name].to_str().unwrap()
}
