//! One HTTP exchange. It goes to the address that it is given, and nowhere else.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use ureq::http::{HeaderMap, Method, Request, StatusCode};
use ureq::tls::TlsConfig;
use ureq::{Agent, Proxy};
use url::Url;

use super::fault::{CallFault, Outlook, quoted, without};
use super::{ServiceCredentials, address};

const REPLY_BYTES: u64 = 32 << 20;
/// A refusal is read only to be quoted.
const REFUSAL_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug)]
pub(super) struct Call {
    pub method: Method,
    pub url: Url,
    pub headers: Vec<(&'static str, &'static str)>,
    pub body: String,
}

impl Call {
    pub fn post(url: Url, content_type: &'static str, accept: &'static str, body: String) -> Call {
        Call {
            method: Method::POST,
            url,
            headers: vec![("content-type", content_type), ("accept", accept)],
            body,
        }
    }
}

pub(super) struct Transport {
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
            Agent::config_builder()
                .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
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

    /// Blocks until there is a reply of status 2xx, and gives its body.
    pub fn exchange(&self, call: &Call) -> Result<String, CallFault> {
        let mut request = Request::builder().method(call.method.clone()).uri(call.url.as_str());
        for (name, value) in &call.headers {
            request = request.header(*name, *value);
        }
        if let Some((name, value)) = self.credentials.as_ref().map(ServiceCredentials::as_header) {
            request = request.header(name, value);
        }
        let request = request.body(call.body.as_bytes()).map_err(|error| self.broken(error.into()))?;
        let agent = if address::is_loopback(&call.url) { &self.direct } else { &self.outward };
        let (head, mut body) = agent.run(request).map_err(|error| self.broken(error))?.into_parts();
        if !head.status.is_success() {
            let said = body.with_config().limit(REFUSAL_BYTES).read_to_vec().unwrap_or_default();
            return Err(self.refusal(&call.url, head.status, &head.headers, &String::from_utf8_lossy(&said)));
        }
        let bytes =
            body.with_config().limit(REPLY_BYTES).read_to_vec().map_err(|error| self.broken(error))?;
        String::from_utf8(bytes)
            .map_err(|_| CallFault::new(Outlook::Final, "The reply is not text in UTF-8."))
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
            BodyExceedsLimit(_) => (Outlook::Final, format!("The reply is larger than {} MiB.", REPLY_BYTES >> 20)),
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
            Protocol(_) | LargeResponseHeader(..) => (Outlook::Doubtful, "The reply is not HTTP.".into()),
            Http(_) | BadUri(_) => (Outlook::Final, "The service's address cannot be used.".into()),
            _ => (Outlook::Passing, "The service could not be reached.".into()),
        };
        CallFault { reason, detail: Some(self.without_secrets(&error.to_string())), outlook }
    }

    fn refusal(&self, url: &Url, status: StatusCode, headers: &HeaderMap, body: &str) -> CallFault {
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
        let wait = header("retry-after").and_then(|value| retry_after(value, jiff::Timestamp::now()));
        let said = || {
            let words = gist(body).map(|words| quoted(&self.for_managers(url, &words)));
            words.map_or(".".into(), |words| format!(": {words}."))
        };
        let (outlook, meaning) = match status.as_u16() {
            300..=399 => (Outlook::Final, ", a redirect, which Goldlens does not follow.".into()),
            401 | 403 => (Outlook::Final, ": it wants other credentials.".into()),
            404 | 405 => (Outlook::Final, ": its address may be wrong.".into()),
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
