//! The calls to the provider. Each blocks, and a failure is its cause in a sentence or two.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;
use url::form_urlencoded::byte_serialize;

use super::id_token::{self, Expected};
use super::pending::Proofs;
use super::{Person, SignInProvider, SignUpRule};
use crate::services::address;
use crate::services::fault::{CallFault, quoted};
use crate::services::transport::Call;

#[derive(Deserialize)]
struct Discovery {
    issuer: String,
    authorization_endpoint: String,
    token_endpoint: String,
    jwks_uri: String,
    userinfo_endpoint: Option<String>,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Tokens {
    id_token: String,
    #[serde(default)]
    access_token: String,
}

/// Keys are read one by one, since a set may hold kinds that are of no use here.
#[derive(Deserialize)]
struct KeySet {
    keys: Vec<Value>,
}

impl SignInProvider {
    pub(super) fn sign_in_address(&self, proofs: &Proofs, return_address: &str) -> Result<String, String> {
        let mut address = self.endpoint(&self.discover()?.authorization_endpoint)?;
        let scopes = self.settings.scopes.iter().map(String::as_str).filter(|scope| *scope != "openid");
        let scopes: Vec<&str> = ["openid"].into_iter().chain(scopes).collect();
        address
            .query_pairs_mut()
            .append_pair("response_type", "code")
            .append_pair("client_id", &self.settings.client_id)
            .append_pair("redirect_uri", return_address)
            .append_pair("scope", &scopes.join(" "))
            .append_pair("state", &proofs.state)
            .append_pair("nonce", &proofs.nonce)
            .append_pair("code_challenge", &proofs.challenge())
            .append_pair("code_challenge_method", "S256");
        Ok(address.into())
    }

    /// Whom the provider gave this code to.
    pub(super) fn identify(
        &self,
        code: &str,
        proofs: &Proofs,
        return_address: &str,
    ) -> Result<Person, String> {
        let discovery = self.discover()?;
        let redeeming = self.redeeming(&discovery, code, proofs, return_address)?;
        let tokens: Tokens = self.fetch("token endpoint", &redeeming)?;
        let KeySet { keys } = self.fetch("key set", &Call::get(self.endpoint(&discovery.jwks_uri)?, &[]))?;
        let expected =
            Expected { issuer: &discovery.issuer, client_id: &self.settings.client_id, nonce: &proofs.nonce };
        let mut person = id_token::verify(&tokens.id_token, &keys, &expected)?;

        // Some providers keep addresses and groups out of the ID token.
        let lacks = |rule: &SignUpRule| !person.has_claim_for(rule, &self.settings.groups_claim);
        let is_needed = self.settings.sign_up.iter().any(lacks);
        if let Some(endpoint) = discovery.userinfo_endpoint.filter(|_| is_needed || !person.is_named()) {
            let mut call = Call::get(self.endpoint(&endpoint)?, &[]);
            call.headers.push(("authorization", format!("Bearer {}", tokens.access_token)));
            // The ID token alone lets in whoever has an account, and a claim that is missing meets no rule.
            match self.fetch("userinfo endpoint", &call) {
                Ok(claims) => person.add(claims)?,
                Err(cause) => tracing::warn!("the provider gave no details of a person: {cause}"),
            }
        }
        Ok(person)
    }

    fn discover(&self) -> Result<Discovery, String> {
        let address = self.endpoint(&format!("{}/.well-known/openid-configuration", self.issuer()))?;
        let discovery: Discovery = self.fetch("discovery document", &Call::get(address, &[]))?;
        if discovery.issuer.trim_end_matches('/') != self.issuer() {
            return Err(format!(
                "It calls itself {}, and --oidc-issuer must say the same.",
                quoted(&discovery.issuer)
            ));
        }
        Ok(discovery)
    }

    fn redeeming(
        &self,
        discovery: &Discovery,
        code: &str,
        proofs: &Proofs,
        return_address: &str,
    ) -> Result<Call, String> {
        let client_id = self.settings.client_id.as_str();
        let offers = |method: &str| {
            discovery.token_endpoint_auth_methods_supported.iter().flatten().any(|offered| offered == method)
        };
        let posts =
            self.settings.posts_secret || (offers("client_secret_post") && !offers("client_secret_basic"));
        let mut fields = vec![
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", return_address),
            ("code_verifier", proofs.verifier.as_str()),
        ];
        let mut authorization = None;
        match self.settings.client_secret.as_deref() {
            None => fields.push(("client_id", client_id)),
            Some(secret) if posts => fields.extend([("client_id", client_id), ("client_secret", secret)]),
            Some(secret) => {
                authorization = Some(("authorization", format!("Basic {}", basic(client_id, secret))))
            }
        }
        let mut call = Call::form(self.endpoint(&discovery.token_endpoint)?, &fields);
        call.headers.extend(authorization);
        Ok(call)
    }

    fn endpoint(&self, address: &str) -> Result<Url, String> {
        let is_safe = |url: &Url| url.scheme() == "https" || (self.is_local && address::is_loopback(url));
        let url = address::parse(address, "").ok().filter(is_safe);
        url.ok_or_else(|| format!("It names the address {}, which is not HTTPS.", quoted(address)))
    }

    fn fetch<T: DeserializeOwned>(&self, what: &str, call: &Call) -> Result<T, String> {
        let reply = self.transport.exchange(call).map_err(|fault| explain(what, call, &fault))?;
        serde_json::from_str(&reply.body).map_err(|error| {
            // Any other message may quote the reply, which holds tokens.
            let cause = Some(error.to_string()).filter(|cause| cause.starts_with("missing field"));
            format!(
                "Its {what} gave a reply that cannot be used: {}.",
                cause.as_deref().unwrap_or("not the JSON expected")
            )
        })
    }
}

fn basic(client_id: &str, secret: &str) -> String {
    let escaped = |text: &str| byte_serialize(text.as_bytes()).collect::<String>();
    STANDARD.encode(format!("{}:{}", escaped(client_id), escaped(secret)))
}

/// A refusal may repeat what it was sent. So where that held a secret, only a standard error code is passed on.
fn explain(what: &str, call: &Call, fault: &CallFault) -> String {
    let refusal: Value =
        fault.detail.as_deref().and_then(|body| serde_json::from_str(body).ok()).unwrap_or_default();
    let held_secret = !call.body.is_empty() || call.headers.iter().any(|(name, _)| *name == "authorization");
    match refusal["error"].as_str() {
        Some("invalid_client" | "unauthorized_client") => {
            "It does not accept this site's client id and secret. An administrator must correct them.".into()
        }
        Some("invalid_grant") => "It does not accept the code, which may have expired or been used.".into(),
        Some(code @ ("invalid_request" | "invalid_scope" | "unsupported_grant_type")) => {
            format!("Its {what} answered {code}.")
        }
        _ => {
            let reason = fault.reason.split_once(": \"").filter(|_| held_secret);
            let reason = reason.map_or(fault.reason.clone(), |(status, _)| format!("{status}."));
            format!("Its {what} could not be read. {reason}")
        }
    }
}
