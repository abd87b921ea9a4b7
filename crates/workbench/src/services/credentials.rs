//! What a service wants as proof of who calls.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use ureq::http::HeaderName;
use utoipa::ToSchema;

use crate::{Error, Result};

const SECRET_BYTES: usize = 8192;
/// Headers that say where a request goes, or what it holds.
const RESERVED: [&str; 6] =
    ["host", "accept", "connection", "content-length", "content-type", "transfer-encoding"];

/// With `user`, HTTP Basic. With `header`, that header's value. With neither, a bearer token.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ServiceCredentials {
    pub user: Option<String>,
    pub header: Option<String>,
    pub secret: String,
}

impl fmt::Debug for ServiceCredentials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ServiceCredentials")
    }
}

impl ServiceCredentials {
    pub(crate) fn check(&self) -> Result<()> {
        let is_header =
            |name: &str| HeaderName::try_from(name).is_ok_and(|name| !RESERVED.contains(&name.as_str()));
        let is_user = |user: &str| {
            (1..=256).contains(&user.len()) && !user.contains(|c: char| c == ':' || c.is_control())
        };
        Err(Error::invalid(match (&self.user, &self.header) {
            _ if self.secret.trim().is_empty() => "The credentials need a password, token or key.",
            _ if self.secret.len() > SECRET_BYTES || self.secret.contains(char::is_control) => {
                "A password, token or key is one line of up to 8,192 bytes."
            }
            (Some(_), Some(_)) => "The credentials take a user's name or a header's, not both.",
            (Some(user), _) if !is_user(user) => "The credentials need a user's name, without a colon.",
            (_, Some(name)) if !is_header(name) => "The credentials need a header's name, such as X-Api-Key.",
            (None, _) if !self.secret.is_ascii() => "A token or key can hold only ASCII characters.",
            _ => return Ok(()),
        }))
    }

    /// Stored credentials outlast a change of settings only if it adds no host or port.
    pub(crate) fn carried_over(stored: Option<Self>, stay_home: bool) -> Result<Option<Self>> {
        match stored {
            Some(_) if !stay_home => Err(Error::invalid(
                "The stored credentials are not sent to another host or port. Give them again, or remove them.",
            )),
            stored => Ok(stored),
        }
    }

    /// The header's name and value.
    pub(super) fn as_header(&self) -> (String, String) {
        match (&self.user, &self.header) {
            (Some(_), _) => ("authorization".into(), format!("Basic {}", self.sent())),
            (_, Some(name)) => (name.clone(), self.sent()),
            _ => ("authorization".into(), format!("Bearer {}", self.sent())),
        }
    }

    fn sent(&self) -> String {
        match &self.user {
            Some(user) => STANDARD.encode(format!("{user}:{}", self.secret)),
            None => self.secret.trim().into(),
        }
    }

    /// The forms in which a service may repeat the secret.
    pub(super) fn spellings(&self) -> Vec<String> {
        let forms = [self.sent(), self.secret.trim().into()];
        let in_json = forms.iter().flat_map(|form| {
            let json = crate::db::json(form);
            let json = &json[1..json.len() - 1];
            [json.to_owned(), json.replace('/', "\\/")]
        });
        in_json.chain(forms.clone()).collect()
    }
}
