//! Secrets and signatures by the Standard Webhooks scheme, for which receivers have ready libraries.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::{Error, Result};

const PREFIX: &str = "whsec_";

pub(super) fn new_secret() -> String {
    format!("{PREFIX}{}", STANDARD.encode(rand::random::<[u8; 32]>()))
}

/// `sent_at` is in seconds since 1970.
pub(super) fn signature(secret: &str, id: &str, sent_at: i64, body: &str) -> Result<String> {
    let key = STANDARD.decode(secret.trim_start_matches(PREFIX)).map_err(Error::storage)?;
    let mut mac = Hmac::<Sha256>::new_from_slice(&key).map_err(Error::storage)?;
    mac.update(format!("{id}.{sent_at}.{body}").as_bytes());
    Ok(format!("v1,{}", STANDARD.encode(mac.finalize().into_bytes())))
}
