//! What an administrator says about the provider.

use std::str::FromStr;

use url::Url;

use crate::services::address;
use crate::{Error, Result};

/// It has no `Debug`, for the secret's sake.
#[derive(Clone, Default)]
pub struct ProviderSettings {
    pub issuer: String,
    pub name: String,
    pub client_id: String,
    /// None for a public client.
    pub client_secret: Option<String>,
    /// Use `client_secret_post` although the provider also offers `client_secret_basic`.
    pub posts_secret: bool,
    /// Asked for beside `openid`.
    pub scopes: Vec<String>,
    /// Whoever meets one of these gets an account without an invitation.
    pub sign_up: Vec<SignUpRule>,
    pub groups_claim: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SignUpRule {
    Anyone,
    /// Of an e-mail address that the provider has verified.
    Domain(String),
    Group(String),
}

impl FromStr for SignUpRule {
    type Err = Error;

    fn from_str(rule: &str) -> Result<SignUpRule> {
        let parts = rule.split_once(':').map(|(kind, value)| (kind.trim(), value.trim()));
        match parts.filter(|(_, value)| !value.is_empty()) {
            None if rule.trim() == "anyone" => Ok(SignUpRule::Anyone),
            Some(("domain", domain)) => Ok(SignUpRule::Domain(domain.trim_start_matches('@').into())),
            Some(("group", group)) => Ok(SignUpRule::Group(group.into())),
            _ => Err(Error::invalid(format!(
                "\"{rule}\" does not say who may sign up: give anyone, domain:DOMAIN or group:GROUP."
            ))),
        }
    }
}

impl ProviderSettings {
    pub(super) fn checked_issuer(&self) -> Result<Url> {
        let issuer = address::parse(&self.issuer, "")?;
        Err(Error::invalid(if issuer.scheme() != "https" && !address::is_loopback(&issuer) {
            "The issuer's address must start with https://, unless the provider is on this machine."
        } else if issuer.query().is_some() || issuer.path().contains("/.well-known/") {
            "Give the issuer's own address, without /.well-known/openid-configuration or a query."
        } else if self.client_id.is_empty() {
            "The provider needs a client id."
        } else {
            return Ok(issuer);
        }))
    }
}
