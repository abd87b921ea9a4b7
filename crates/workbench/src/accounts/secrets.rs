//! Tokens, links and session ids are random, so a fast hash is enough to keep them out of the database.

use sha2::{Digest, Sha256};

pub(super) fn new_secret() -> String {
    hex::encode(rand::random::<[u8; 24]>())
}

pub(super) fn digest(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}
