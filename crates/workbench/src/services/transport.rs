//! One HTTP exchange. It goes to the address that it is given, and nowhere else.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use flate2::read::MultiGzDecoder;
use serde_json::Value;
use ureq::http::{HeaderMap, Method, Request, Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};
use url::Url;

use super::fault::{CallFault, Outlook, quoted, without};
use super::{ServiceCredentials, address};

const REPLY_BYTES: u64 = 32 << 20;
/// A refusal is read only to be quoted.
const REFUSAL_BYTES: u64 = 1 << 20;
const JSON: &str = "application/json";

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub method: Method,
    pub url: Url,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

impl Call {
    pub fn post(url: Url, content_type: &'static str, accept: &'static str, body: String) -> Call {
        Call {
            method: Method::POST,
            url,
            headers: vec![("content-type", content_type.into()), ("accept", accept.into())],
            body,
        }
    }

    /// For JSON, with the fields added to the address's own query.
    pub fn get(mut url: Url, fields: &[(&str, &str)]) -> Call {
        if !fields.is_empty() {
            url.query_pairs_mut().extend_pairs(fields);
        }
        Call { method: Method::GET, url, headers: vec![("accept", JSON.into())], body: String::new() }
    }

    /// For JSON.
    pub fn form(url: Url, fields: &[(&str, &str)]) -> Call {
        let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        Call::post(url, "application/x-www-form-urlencoded", JSON, body)
    }
}

pub(crate) struct Reply {
    pub body: String,
    pub retry_after: Option<Duration>,
}

pub(crate) struct Transport {
    direct: Agent,
    /// By the proxy that the environment names, if it does.
    outward: Agent,
    timeout: Duration,
    credentials: Option<ServiceCredentials>,
}

impl Transport {
    pub fn new(timeout: Duration, at_once: usize, credentials: Option<ServiceCredentials>) -> Transport {
        let agent = |proxy| {
            #[allow(
                deprecated,
                reason = "the database has this provider too, and the other needs a long C build"
            )]
            let provider = Arc::new(rustls::crypto::ring::default_provider());
            let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
            Agent::config_builder()
                .tls_config(tls.unversioned_rustls_crypto_provider(provider).build())
                .proxy(proxy)
                .max_redirects(0)
                .http_status_as_error(false)
                .timeout_global(Some(timeout))
                .max_idle_connections(at_once)
                .max_idle_connections_per_host(at_once)
                .user_agent(concat!("Goldlens/", env!("CARGO_PKG_VERSION")))
                .build()
                .new_agent()
        };
        Transport { direct: agent(None), outward: agent(Proxy::try_from_env()), timeout, credentials }
    }

    /// Blocks until there is a reply of status 2xx.
    pub fn exchange(&self, call: &Call) -> Result<Reply, CallFault> {
        let (head, body) = self.accepted(call)?.into_parts();
        let bytes = content(&head.headers, body, REPLY_BYTES).map_err(|error| self.broken(error))?;
        let body = String::from_utf8(bytes)
            .map_err(|_| CallFault::new(Outlook::Final, "The reply is not text in UTF-8."))?;
        Ok(Reply { body, retry_after: asked_wait(&head.headers) })
    }

    /// For a call of which only the status matters. The reply is read so that the connection can be used again.
    pub fn notify(&self, call: &Call) -> Result<u16, CallFault> {
        let mut reply = self.accepted(call)?;
        reply.body_mut().with_config().limit(REFUSAL_BYTES).read_to_vec().ok();
        Ok(reply.status().as_u16())
    }

    fn accepted(&self, call: &Call) -> Result<Response<Body>, CallFault> {
        let mut request = Request::builder().method(call.method.clone()).uri(call.url.as_str());
        for (name, value) in &call.headers {
            request = request.header(*name, value);
        }
        if let Some((name, value)) = self.credentials.as_ref().map(ServiceCredentials::as_header) {
            request = request.header(name, value);
        }
        let agent = if address::is_loopback(&call.url) { &self.direct } else { &self.outward };
        let reply = match call.method {
            Method::GET => request.body(()).map(|request| agent.run(request)),
            _ => request.body(call.body.as_bytes()).map(|request| agent.run(request)),
        };
        let reply = reply.map_err(ureq::Error::from).and_then(|reply| reply);
        let (head, body) = reply.map_err(|error| self.broken(error))?.into_parts();
        if !head.status.is_success() {
            let said = content(&head.headers, body, REFUSAL_BYTES).unwrap_or_default();
            return Err(self.refusal(&call.url, head.status, &head.headers, &String::from_utf8_lossy(&said)));
        }
        Ok(Response::from_parts(head, body))
    }

    pub fn without_secrets(&self, text: &str) -> String {
        without(text, &self.credentials.iter().flat_map(ServiceCredentials::spellings).collect::<Vec<_>>())
    }

    /// A service's words, as a manager may read them.
    pub fn for_managers(&self, url: &Url, text: &str) -> String {
        without(&self.without_secrets(text), &address::parts(url))
    }

    /// The client's own message may name the host, so it is only the detail.
    fn broken(&self, error: ureq::Error) -> CallFault {
        use std::io::ErrorKind::{ConnectionRefused, InvalidData};
        use ureq::Error::*;
        let (outlook, reason) = match &error {
            Timeout(_) => {
                (Outlook::Doubtful, format!("The service did not answer within {} s.", self.timeout.as_secs()))
            }
            BodyExceedsLimit(_) => (Outlook::Oversized, format!("The reply is larger than {} MiB.", REPLY_BYTES >> 20)),
            HostNotFound => (Outlook::Passing, "The service's host was not found.".into()),
            Io(cause) if cause.kind() == ConnectionRefused => {
                (Outlook::Passing, "Nothing listens at the service's address.".into())
            }
            Io(cause) if cause.kind() != InvalidData => {
                (Outlook::Passing, "The connection to the service failed.".into())
            }
            Io(_) | Tls(_) | Rustls(_) => (
                Outlook::Final,
                "No secure connection could be made: the service has no TLS, or its certificate is not trusted.".into(),
            ),
            Other(_) => (Outlook::Doubtful, "The reply cannot be decompressed.".into()),
            Protocol(_) | LargeResponseHeader(..) => (Outlook::Doubtful, "The reply is not HTTP.".into()),
            Http(_) | BadUri(_) => (Outlook::Final, "The service's address cannot be used.".into()),
            _ => (Outlook::Passing, "The service could not be reached.".into()),
        };
        CallFault { reason, detail: Some(self.without_secrets(&error.to_string())), outlook }
    }

    fn refusal(&self, url: &Url, status: StatusCode, headers: &HeaderMap, body: &str) -> CallFault {
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
        let wait = asked_wait(headers);
        let said = || {
            let words = gist(body).map(|words| quoted(&self.for_managers(url, &words)));
            words.map_or(".".into(), |words| format!(": {words}."))
        };
        let (outlook, meaning) = match status.as_u16() {
            300..=399 => (Outlook::Final, ", a redirect, which Goldlens does not follow.".into()),
            401 | 403 => (Outlook::Final, ": it wants other credentials.".into()),
            404 | 405 => (Outlook::Final, ": its address may be wrong.".into()),
            413 | 414 => (Outlook::Oversized, said()),
            429 => (Outlook::Busy(wait), ".".into()),
            503 if wait.is_some() => (Outlook::Busy(wait), ".".into()),
            408 | 502..=504 => (Outlook::Passing, said()),
            500 => (Outlook::Doubtful, said()),
            _ => (Outlook::Final, said()),
        };
        let moved = header("location").map(|place| format!("Location: {place}\n")).unwrap_or_default();
        let detail = Some(self.without_secrets(&(moved + body))).filter(|detail| !detail.trim().is_empty());
        CallFault { reason: format!("The service answered {status}{meaning}"), detail, outlook }
    }
}

/// The limit holds both for what is sent and for what that unpacks to.
fn content(headers: &HeaderMap, mut body: Body, limit: u64) -> Result<Vec<u8>, ureq::Error> {
    let sent = body.with_config().limit(limit).read_to_vec()?;
    if !headers.get("content-encoding").is_some_and(|name| name.as_bytes().eq_ignore_ascii_case(b"gzip")) {
        return Ok(sent);
    }
    let mut unpacked = Vec::new();
    match MultiGzDecoder::new(sent.as_slice()).take(limit + 1).read_to_end(&mut unpacked) {
        Ok(length) if length as u64 > limit => Err(ureq::Error::BodyExceedsLimit(limit)),
        Ok(_) => Ok(unpacked),
        Err(error) => Err(ureq::Error::Other(error.into())),
    }
}

fn asked_wait(headers: &HeaderMap) -> Option<Duration> {
    retry_after(headers.get("retry-after")?.to_str().ok()?, jiff::Timestamp::now())
}

/// The line of a refusal that says most. A page of HTML has none.
fn gist(body: &str) -> Option<String> {
    let line = match serde_json::from_str::<Value>(body) {
        Ok(json) => {
            let traceback =
                json["result"]["traceback"].as_str().and_then(|lines| lines.trim().lines().last());
            traceback
                .or_else(|| ["detail", "message", "error"].iter().find_map(|key| json[key].as_str()))?
                .into()
        }
        Err(_) if body.trim_start().starts_with('<') => return None,
        Err(_) => body.trim().lines().next()?.to_owned(),
    };
    Some(line)
}

/// Seconds, or a date.
fn retry_after(value: &str, now: jiff::Timestamp) -> Option<Duration> {
    value.trim().parse().map(Duration::from_secs).ok().or_else(|| {
        let then = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value.trim()).ok()?;
        Some(then.duration_since(now).try_into().unwrap_or_default())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = "2027-01-02T08:00:00Z".parse().unwrap();
        let values = ["7", "Sat, 02 Jan 2027 08:01:30 GMT", "Sat, 02 Jan 2027 07:00:00 GMT", "soon", "-1"];
        let seconds = values.map(|value| retry_after(value, now).map(|wait| wait.as_secs()));
        assert_eq!(seconds, [Some(7), Some(90), Some(0), None, None]);
    }
}
