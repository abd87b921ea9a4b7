//! One person's connection and cookies. Every tool is driven through this.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use goldlens_bench::{Connection, Reply};
use serde::Serialize;

const BOUNDARY: &str = "a-boundary-that-no-text-holds";
const REFUSAL_SHOWN: usize = 160;

pub struct Session {
    url: String,
    connection: Connection,
    pub cookies: BTreeMap<String, String>,
    /// What goes with every request.
    headers: String,
}

/// A request's body, with its type.
pub struct Body(pub String, pub Vec<u8>);

impl Session {
    pub fn new(url: &str) -> Session {
        let (connection, headers) = (Connection::new(url), format!("origin: {url}\r\n"));
        Session { url: url.into(), connection, cookies: BTreeMap::new(), headers }
    }

    /// A refusal is an error.
    pub fn get(&mut self, path: &str) -> Result<Reply> {
        accepted(self.try_get(path)?, path)
    }

    /// A refusal is a reply like any other.
    pub fn try_get(&mut self, path: &str) -> Result<Reply> {
        let reply = self.connection.send("GET", path, &self.headers, b"")?;
        Ok(self.keeping_cookies(reply))
    }

    pub fn post(&mut self, path: &str, body: &Body) -> Result<Reply> {
        self.post_with(path, "", body)
    }

    pub fn post_with(&mut self, path: &str, extra_headers: &str, Body(kind, bytes): &Body) -> Result<Reply> {
        let headers = format!("{}{extra_headers}content-type: {kind}\r\n", self.headers);
        let reply = self.connection.send("POST", path, &headers, bytes)?;
        accepted(self.keeping_cookies(reply), path)
    }

    fn keeping_cookies(&mut self, reply: Reply) -> Reply {
        let lines = reply.headers.get_all("set-cookie").iter().filter_map(|line| line.to_str().ok());
        for (name, value) in lines.filter_map(|line| line.split(';').next()?.split_once('=')) {
            self.cookies.insert(name.into(), value.into());
            let pairs: Vec<_> = self.cookies.iter().map(|(name, value)| format!("{name}={value}")).collect();
            self.headers = format!("origin: {}\r\ncookie: {}\r\n", self.url, pairs.join("; "));
            // Django wants this cookie repeated.
            if let Some(token) = self.cookies.get("csrftoken") {
                self.headers += &format!("x-csrftoken: {token}\r\n");
            }
        }
        reply
    }
}

/// The error is the same for all units, so that errors can be counted by kind.
pub fn accepted(reply: Reply, path: &str) -> Result<Reply> {
    let cause = || match reply.text() {
        text if text.contains("database is locked") => "database is locked".into(),
        text => text
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .chars()
            .take(REFUSAL_SHOWN)
            .collect::<String>(),
    };
    let steps = path.split('/').map(|step| if step.parse::<u64>().is_ok() { "N" } else { step });
    ensure!(reply.status < 400, "{} from {}: {}", reply.status, steps.collect::<Vec<_>>().join("/"), cause());
    Ok(reply)
}

impl Body {
    pub fn json(value: impl Serialize) -> Body {
        Body::json_text(serde_json::to_string(&value).expect("the keys are strings"))
    }

    pub fn json_text(text: String) -> Body {
        Body("application/json".into(), text.into())
    }

    /// The values need no escaping.
    pub fn form(fields: &[(&str, &str)]) -> Body {
        let pairs: Vec<_> = fields.iter().map(|(name, value)| format!("{name}={value}")).collect();
        Body("application/x-www-form-urlencoded".into(), pairs.join("&").into())
    }

    pub fn jsonl_file(field: &str, lines: &str) -> Body {
        let disposition =
            format!("content-disposition: form-data; name=\"{field}\"; filename=\"units.jsonl\"");
        let text = format!("--{BOUNDARY}\r\n{disposition}\r\n\r\n{lines}\n\r\n--{BOUNDARY}--\r\n");
        Body(format!("multipart/form-data; boundary={BOUNDARY}"), text.into())
    }
}
