//! A small HTTP client that keeps its connection open.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::Value;
use ureq::http::{HeaderMap, Request};

#[derive(Clone)]
pub struct Client {
    agent: ureq::Agent,
    base: String,
    headers: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Client {
    /// It follows no redirect and uses no proxy, so it only ever talks to `base`.
    pub fn new(base: &str) -> Client {
        Client::giving_up_after(base, None)
    }

    pub(crate) fn giving_up_after(base: &str, timeout: Option<Duration>) -> Client {
        let config = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        Client {
            agent: config.timeout_recv_response(timeout).build().into(),
            base: base.into(),
            headers: Vec::new(),
        }
    }

    /// The same client for another server, with the connections that it has.
    pub(crate) fn at(&self, base: &str) -> Client {
        Client { base: base.into(), ..self.clone() }
    }

    /// A client that also sends this header.
    pub fn with(&self, name: &str, value: &str) -> Client {
        let mut client = self.clone();
        client.headers.retain(|(other, _)| other != name);
        client.headers.push((name.into(), value.into()));
        client
    }

    pub fn with_token(base: &str, token: &str) -> Client {
        Client::new(base).with("authorization", &format!("Bearer {token}"))
    }

    pub fn send(&self, method: &str, path: &str, body: &[u8]) -> Result<Reply> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.base));
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        let (head, mut body) = self.agent.run(request.body(body)?)?.into_parts();
        Ok(Reply {
            status: head.status.as_u16(),
            headers: head.headers,
            body: body.with_config().read_to_vec()?,
        })
    }

    pub fn get(&self, path: &str) -> Result<Reply> {
        self.send("GET", path, b"")
    }

    pub fn post(&self, path: &str, body: &Value) -> Result<Reply> {
        self.send("POST", path, &serde_json::to_vec(body)?)
    }
}

impl Reply {
    /// The reply, unless it is a refusal.
    pub fn ok(self) -> Result<Reply> {
        ensure!(self.status < 400, "{}: {}", self.status, self.text());
        Ok(self)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// Null when the body is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// Empty when there is none.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }
}
