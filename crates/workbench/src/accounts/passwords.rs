//! Signing in with a password, hashed with Argon2id.

use argon2::password_hash::phc::PasswordHash;
use argon2::{Argon2, PasswordHasher, PasswordVerifier};

use super::{end_sign_ins, folded};
use crate::db::query;
use crate::threads::off_thread;
use crate::{Actor, Error, Result, Workbench};

pub const MIN_PASSWORD_CHARS: usize = 8;
const MAX_PASSWORD_CHARS: usize = 1024;

impl Workbench {
    /// `address` is where the attempt came from, for throttling.
    pub async fn sign_in(&self, name: &str, password: &str, address: &str) -> Result<Actor> {
        let name = folded(name);
        self.count_attempt(&name, address).await?;
        let account = query!(
            "SELECT id, name, admin, password_hash FROM account WHERE folded_name = $1 AND disabled = 0",
            &name
        );
        let (actor, hash) =
            account.optional::<(Actor, Option<String>)>(&mut self.db.read().await?).await?.unzip();
        let password = password.to_owned();
        let is_right =
            self.while_hashing(move || match hash.flatten().and_then(|hash| PasswordHash::new(&hash).ok()) {
                Some(hash) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
                // The same work as for a real account, so that timing does not tell which names exist.
                None => std::hint::black_box(Argon2::default().hash_password(password.as_bytes()))
                    .is_ok_and(|_| false),
            });
        match (is_right.await?, actor) {
            (true, Some(actor)) => self.forgive_attempts(&name, address).await.map(|()| actor),
            _ => Err(Error::Unauthenticated("That name and password do not match.".into())),
        }
    }

    /// Ends all of the account's sessions.
    pub async fn change_password(
        &self,
        actor: &Actor,
        current: &str,
        new: &str,
        address: &str,
    ) -> Result<()> {
        self.sign_in(&actor.name, current, address).await.map_err(|error| match error {
            Error::Unauthenticated(_) => Error::invalid("That is not your current password."),
            other => other,
        })?;
        let hash = self.hash_password(new).await?;
        let mut tx = self.db.write().await?;
        tx.stage(query!("UPDATE account SET password_hash = $2 WHERE id = $1", actor.id, hash));
        end_sign_ins(&mut tx, actor.id);
        tx.commit().await
    }

    pub(super) async fn hash_password(&self, password: &str) -> Result<String> {
        if !(MIN_PASSWORD_CHARS..=MAX_PASSWORD_CHARS).contains(&password.chars().count()) {
            return Err(Error::invalid(format!(
                "A password needs {MIN_PASSWORD_CHARS} to {MAX_PASSWORD_CHARS} characters."
            )));
        }
        let password = password.to_owned();
        let hash = self.while_hashing(move || Argon2::default().hash_password(password.as_bytes())).await?;
        Ok(hash.map_err(Error::storage)?.to_string())
    }

    async fn while_hashing<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let permit = self.hashers.clone().acquire_owned().await.map_err(Error::storage)?;
        let hashing = off_thread(move || {
            let _permit = permit;
            work()
        });
        hashing.await
    }
}
