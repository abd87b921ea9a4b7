//! Whether an ID token is the provider's word, to this site, about this sign-in.

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Validation};
use serde::Deserialize;
use serde_json::Value;

use super::Person;

const OTHER_CLIENT: &str = "is meant for another client";
const UNKNOWN_KEY: &str = "is not signed with any of the provider's keys";

pub(super) struct Expected<'a> {
    pub issuer: &'a str,
    pub client_id: &'a str,
    pub nonce: &'a str,
}

pub(super) fn verify(token: &str, keys: &[Value], expected: &Expected) -> Result<Person, String> {
    let refusal = |fault: &str| format!("Its ID token {fault}.");
    let claims = signed_claims(token, keys, expected).map_err(|fault| refusal(&fault))?;
    let is_shared = claims["aud"].as_array().is_some_and(|audiences| audiences.len() > 1);
    if (is_shared || !claims["azp"].is_null()) && claims["azp"] != expected.client_id {
        return Err(refusal(OTHER_CLIENT));
    } else if claims["nonce"] != expected.nonce {
        return Err(refusal("belongs to another sign-in"));
    }
    Person::new(claims).ok_or_else(|| refusal("names nobody"))
}

fn signed_claims(token: &str, keys: &[Value], expected: &Expected) -> Result<Value, String> {
    let header = jsonwebtoken::decode_header(token).ok();
    let header = header.filter(|header| header.alg.family() != AlgorithmFamily::Hmac).ok_or(
        "is not signed with a public key (RS256, PS256, ES256, their longer kin, or EdDSA), or is encrypted",
    )?;
    let mut validation = Validation::new(header.alg);
    validation.set_issuer(&[expected.issuer]);
    validation.set_audience(&[expected.client_id]);
    validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
    validation.validate_nbf = true;

    let named = keys
        .iter()
        .filter(|key| key["use"] != "enc" && header.kid.as_ref().is_none_or(|id| key["kid"] == *id));
    let usable = named.filter_map(|key| DecodingKey::from_jwk(&Jwk::deserialize(key).ok()?).ok());
    for key in usable.filter(|key| key.family() == header.alg.family()) {
        let error = match jsonwebtoken::decode::<Value>(token, &key, &validation) {
            Ok(token) => return Ok(token.claims),
            Err(error) => error,
        };
        return Err(match error.kind() {
            ErrorKind::InvalidSignature | ErrorKind::InvalidEcdsaKey => continue,
            ErrorKind::ExpiredSignature => "has expired, or this server's clock is ahead".into(),
            ErrorKind::ImmatureSignature => "is not valid yet, or this server's clock is behind".into(),
            ErrorKind::InvalidIssuer => "comes from another issuer".into(),
            ErrorKind::InvalidAudience => OTHER_CLIENT.into(),
            ErrorKind::MissingRequiredClaim(claim) => format!("lacks the claim {claim}"),
            _ => "cannot be read".into(),
        });
    }
    Err(UNKNOWN_KEY.into())
}
