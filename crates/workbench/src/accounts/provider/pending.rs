//! A sign-in that is under way. Only its browser keeps it, so any server can finish it and a visitor stores nothing.
//!
//! The state, the nonce and the PKCE verifier are hashes of all that the browser keeps. So they fit no other
//! browser, and a change to what is kept spoils them.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Timestamp;
use crate::accounts::secrets::{digest, new_secret};

pub const PENDING_SIGN_IN_LIFETIME: Duration = Duration::from_secs(15 * 60);

/// Why someone goes to the provider.
#[derive(Clone, Serialize, Deserialize)]
pub enum SignInErrand {
    /// `next` is the page that they wanted.
    SignIn { next: String },
    /// To accept the invitation that has this secret.
    Join { secret: String },
    /// To connect the account that is signed in.
    Connect,
}

#[derive(Serialize, Deserialize)]
pub struct PendingSignIn {
    errand: SignInErrand,
    seed: String,
    started_at: i64,
}

pub(super) struct Proofs {
    pub state: String,
    pub nonce: String,
    pub verifier: String,
}

impl PendingSignIn {
    pub(super) fn new(errand: SignInErrand, now: Timestamp) -> PendingSignIn {
        PendingSignIn { errand, seed: new_secret(), started_at: now.0 }
    }

    pub fn from_cookie(value: &str) -> Option<PendingSignIn> {
        serde_json::from_slice(&URL_SAFE_NO_PAD.decode(value).ok()?).ok()
    }

    pub fn to_cookie(&self) -> String {
        URL_SAFE_NO_PAD.encode(crate::db::json(self))
    }

    pub fn errand(&self) -> &SignInErrand {
        &self.errand
    }

    pub(super) fn is_answered_by(&self, state: &str, session: Option<&str>, now: Timestamp) -> bool {
        now < Timestamp(self.started_at) + PENDING_SIGN_IN_LIFETIME && self.proofs(session).state == state
    }

    /// Connecting is tied to the session too, so that a planted cookie connects nobody to its account.
    pub(super) fn proofs(&self, session: Option<&str>) -> Proofs {
        let session = session.filter(|_| matches!(self.errand, SignInErrand::Connect)).unwrap_or_default();
        let kept = self.to_cookie();
        let proof = |kind: &str| digest(&format!("{kind} {kept} {session}"));
        Proofs { state: proof("state"), nonce: proof("nonce"), verifier: proof("verifier") }
    }
}

impl Proofs {
    pub fn challenge(&self) -> String {
        URL_SAFE_NO_PAD.encode(Sha256::digest(&self.verifier))
    }
}
