//! Signing in at an OpenID Connect provider, by the authorization code flow with PKCE.
//!
//! `pending` is what the browser keeps meanwhile, `calls` speaks to the provider, `id_token` checks its word, and
//! `person` reads it. Nothing is kept between sign-ins, so the provider can change its keys at any time.

mod calls;
mod id_token;
mod pending;
mod person;
mod settings;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;

pub use pending::{PENDING_SIGN_IN_LIFETIME, PendingSignIn, SignInErrand};
pub(super) use person::Person;
pub use settings::{ProviderSettings, SignUpRule};

use crate::db::query;
use crate::services::fault::quoted;
use crate::services::transport::Transport;
use crate::threads::off_thread;
use crate::{Actor, Error, Result, Workbench};

const PATIENCE: Duration = Duration::from_secs(10);
/// Anyone can start a sign-in, and each holds a thread while the provider answers.
const AT_ONCE: usize = 16;

pub struct SignInProvider {
    settings: ProviderSettings,
    /// Only a provider on this machine may be spoken to without TLS.
    is_local: bool,
    transport: Transport,
    turns: Arc<Semaphore>,
}

/// The request in which a browser leaves for the provider, or comes back.
#[derive(Clone, Copy)]
pub struct SignInVisit<'a> {
    /// Where the provider sends the browser back to.
    pub return_address: &'a str,
    /// The secret of the browser's session, if it has one.
    pub session: Option<&'a str>,
}

/// What the browser brings back. A part that is absent is empty.
#[derive(Default, serde::Deserialize)]
#[serde(default)]
pub struct ProviderAnswer {
    pub state: String,
    pub code: String,
    pub error: String,
    pub error_description: String,
}

impl SignInProvider {
    /// Checks the settings, and makes no call.
    pub fn new(settings: ProviderSettings) -> Result<SignInProvider> {
        let is_local = crate::services::address::is_loopback(&settings.checked_issuer()?);
        let transport = Transport::new(PATIENCE, AT_ONCE, None);
        Ok(SignInProvider { settings, is_local, transport, turns: Arc::new(Semaphore::new(AT_ONCE)) })
    }

    /// What people know it as.
    pub fn name(&self) -> &str {
        &self.settings.name
    }

    /// Without a final slash, which people add and drop freely.
    pub fn issuer(&self) -> &str {
        self.settings.issuer.trim_end_matches('/')
    }

    pub(super) fn lets_sign_up(&self, person: &Person) -> bool {
        self.settings.sign_up.iter().any(|rule| person.meets(rule, &self.settings.groups_claim))
    }

    async fn ask<T: Send + 'static>(
        self: &Arc<Self>,
        calls: impl FnOnce(&SignInProvider) -> Result<T, String> + Send + 'static,
    ) -> Result<T> {
        let turn = tokio::time::timeout(PATIENCE, self.turns.clone().acquire_owned()).await;
        let turn = turn.map_err(|_| Error::Throttled { seconds: 60 })?.map_err(Error::storage)?;
        let provider = self.clone();
        let asking = off_thread(move || {
            let _turn = turn;
            calls(&provider)
        });
        asking.await?.map_err(|cause| {
            tracing::warn!("a sign-in at the provider failed: {cause}");
            self.failure(&cause)
        })
    }

    fn failure(&self, cause: &str) -> Error {
        Error::Unauthenticated(format!("Signing in with {} did not work. {cause}", self.name()))
    }
}

impl Workbench {
    /// What the browser must keep, and where it must go. Nothing is stored.
    pub async fn leave_for_provider(
        &self,
        provider: &Arc<SignInProvider>,
        errand: SignInErrand,
        visit: SignInVisit<'_>,
    ) -> Result<(PendingSignIn, String)> {
        if let SignInErrand::Join { secret } = &errand {
            self.invitation(secret).await?;
        }
        let pending = PendingSignIn::new(errand, self.clock.now());
        let (proofs, return_address) = (pending.proofs(visit.session), visit.return_address.to_owned());
        let address =
            provider.ask(move |provider| provider.sign_in_address(&proofs, &return_address)).await?;
        Ok((pending, address))
    }

    /// The account that the person may now use.
    pub async fn return_from_provider(
        &self,
        provider: &Arc<SignInProvider>,
        pending: Option<&PendingSignIn>,
        answer: ProviderAnswer,
        visit: SignInVisit<'_>,
    ) -> Result<Actor> {
        let pending =
            pending.filter(|pending| pending.is_answered_by(&answer.state, visit.session, self.clock.now()));
        let pending = pending.ok_or_else(|| {
            provider
                .failure("It was started in another browser or tab, or more than 15 minutes ago, or is over.")
        })?;
        let ProviderAnswer { state, code, error, error_description } = answer;
        if code.is_empty() || !error.is_empty() {
            let words = quoted(&format!("{error} {error_description}"));
            return Err(provider.failure(&format!("It was cancelled or refused there: {words}.")));
        }
        let (proofs, return_address) = (pending.proofs(visit.session), visit.return_address.to_owned());
        let person = provider.ask(move |provider| provider.identify(&code, &proofs, &return_address)).await?;
        let signed_in = match (pending.errand(), visit.session) {
            (SignInErrand::Connect, Some(session)) => self.session(session).await?,
            _ => None,
        };

        let now = self.clock.now();
        let mut tx = self.db.write().await?;
        tx.stage(query!("DELETE FROM spent_sign_in WHERE expires_at <= $1", now));
        if query!("SELECT COUNT(*) FROM spent_sign_in WHERE state = $1", &state).one::<bool>(&mut tx).await? {
            return Err(provider.failure("This sign-in has been used already."));
        }
        let account = match pending.errand() {
            SignInErrand::SignIn { .. } => self.admit(&mut tx, provider, &person).await?,
            SignInErrand::Join { secret } => self.admit_invited(&mut tx, provider, &person, secret).await?,
            SignInErrand::Connect => {
                let (account, _) =
                    signed_in.ok_or_else(|| provider.failure("You were signed out meanwhile."))?;
                self.connect(&mut tx, provider, &person, &account).await?;
                account
            }
        };
        tx.stage(query!("INSERT INTO spent_sign_in VALUES ($1, $2)", state, now + PENDING_SIGN_IN_LIFETIME));
        tx.commit().await.map(|()| account)
    }
}
