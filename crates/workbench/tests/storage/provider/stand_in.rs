//! An OpenID Connect provider on loopback, which checks the client as a real one would and says what it is told to.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use goldlens_workbench::*;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::services::stand_in::{Heard, Said, StandIn, says};

pub const CLIENT: &str = "goldlens";
pub const SECRET: &str = "s3cret:+/";
pub const RETURN_ADDRESS: &str = "http://127.0.0.1/sign-in/provider";

pub struct Script {
    pub discovery: Value,
    pub userinfo: Value,
    /// The key that is published.
    pub key: u8,
    /// Makes the ID token from its claims, in place of a signature by the published key.
    pub forge: Option<fn(&Value) -> String>,
    /// By code: the PKCE challenge and the claims. A code can be used again, so that only Goldlens stops a replay.
    grants: HashMap<String, (String, Value)>,
}

pub struct Provider {
    pub server: StandIn,
    script: Arc<Mutex<Script>>,
}

/// An Ed25519 key, in PKCS #8.
fn key(number: u8) -> EncodingKey {
    EncodingKey::from_ed_der(
        &[hex::decode("302e020100300506032b657004220420").unwrap(), vec![number; 32]].concat(),
    )
}

pub fn signed(claims: &Value, number: u8) -> String {
    jsonwebtoken::encode(&Header::new(Algorithm::EdDSA), claims, &key(number)).unwrap()
}

fn fields(query: &str) -> HashMap<String, String> {
    url::form_urlencoded::parse(query.as_bytes()).into_owned().collect()
}

impl Provider {
    pub fn start() -> Provider {
        let script =
            Script { discovery: json!({}), userinfo: json!({}), key: 1, forge: None, grants: HashMap::new() };
        let script = Arc::new(Mutex::new(script));
        let shared = script.clone();
        let server = StandIn::start(move |heard| shared.lock().unwrap().answer(heard));
        let url = &server.url;
        script.lock().unwrap().discovery = json!({
            "issuer": url,
            "authorization_endpoint": format!("{url}/authorize"),
            "token_endpoint": format!("{url}/token"),
            "jwks_uri": format!("{url}/keys"),
        });
        Provider { server, script }
    }

    pub fn script(&self) -> MutexGuard<'_, Script> {
        self.script.lock().unwrap()
    }

    pub fn settings(&self, sign_up: &[&str]) -> ProviderSettings {
        ProviderSettings {
            issuer: format!("{}/", self.server.url),
            name: "Campus".into(),
            client_id: CLIENT.into(),
            client_secret: Some(SECRET.into()),
            sign_up: sign_up.iter().map(|rule| rule.parse().unwrap()).collect(),
            groups_claim: "groups".into(),
            ..ProviderSettings::default()
        }
    }

    /// Someone signs in at this address. `changes` replace the usual claims, and null removes one.
    pub fn approve(&self, address: &str, changes: &Value) -> ProviderAnswer {
        let asked = fields(address.split_once('?').unwrap().1);
        assert_eq!((&*asked["code_challenge_method"], &*asked["scope"]), ("S256", "openid"));
        let expiry = jsonwebtoken::get_current_timestamp() + 300;
        let mut claims = json!({ "iss": self.server.url, "aud": CLIENT, "sub": "1", "exp": expiry, "nonce": asked["nonce"] });
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        let mut script = self.script();
        let code = format!("code-{}", script.grants.len());
        script.grants.insert(code.clone(), (asked["code_challenge"].clone(), claims));
        ProviderAnswer { state: asked["state"].clone(), code, ..ProviderAnswer::default() }
    }
}

impl Script {
    fn answer(&self, heard: &Heard) -> Option<Said> {
        match heard.head.split(' ').nth(1)? {
            "/.well-known/openid-configuration" => says(200, &self.discovery),
            "/keys" => {
                let published = |number| Jwk::from_encoding_key(&key(number), Algorithm::EdDSA).unwrap();
                let shared = json!({ "kty": "oct", "k": URL_SAFE_NO_PAD.encode(SECRET) });
                says(
                    200,
                    json!({ "keys": [{ "kty": "unheard of" }, shared, published(0), published(self.key)] }),
                )
            }
            "/token" => self.redeem(heard),
            "/userinfo" if heard.head.contains("Bearer access") => says(200, &self.userinfo),
            _ => says(404, ""),
        }
    }

    fn redeem(&self, heard: &Heard) -> Option<Said> {
        let sent = fields(&heard.body);
        let is_client = match self.discovery["token_endpoint_auth_methods_supported"][0].as_str() {
            Some("client_secret_post") => sent.get("client_secret").is_some_and(|secret| secret == SECRET),
            _ => heard.head.contains(&format!("Basic {}", STANDARD.encode("goldlens:s3cret%3A%2B%2F"))),
        };
        if !is_client {
            return says(401, json!({ "error": "invalid_client", "error_description": heard.head }));
        }
        let proof = URL_SAFE_NO_PAD.encode(Sha256::digest(&sent["code_verifier"]));
        match self.grants.get(&sent["code"]) {
            Some((challenge, claims)) if *challenge == proof && sent["redirect_uri"] == RETURN_ADDRESS => {
                let token = self.forge.map_or_else(|| signed(claims, self.key), |forge| forge(claims));
                says(200, json!({ "id_token": token, "access_token": "access", "token_type": "Bearer" }))
            }
            _ => says(400, json!({ "error": "invalid_grant" })),
        }
    }
}
