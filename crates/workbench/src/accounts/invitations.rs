//! One-time links that set a password: for the first administrator, for a new account, and for a reset.

use std::time::Duration;

use super::secrets::{digest, new_secret};
use super::{end_sign_ins, find_account};
use crate::db::{Source, Tx, query};
use crate::routing::AccountId;
use crate::{Actor, Error, Result, Workbench};

const LINK_LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);

/// What a link is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Invitation {
    FirstAdministrator,
    Welcome { name: String },
    Reset { name: String },
}

impl Workbench {
    /// The secret of a link that creates the first administrator, while there is none.
    pub async fn setup_secret(&self) -> Result<Option<String>> {
        if has_administrator(&mut self.db.read().await?).await? {
            return Ok(None);
        }
        let mut tx = self.db.write().await?;
        let secret = self.issue_link(&mut tx, None);
        tx.commit().await.map(|()| Some(secret))
    }

    pub async fn needs_setup(&self) -> Result<bool> {
        Ok(!has_administrator(&mut self.db.read().await?).await?)
    }

    /// The secret of a link with which someone chooses their password. It replaces any earlier link.
    pub async fn password_link(&self, actor: &Actor, name: &str) -> Result<String> {
        actor.require_admin()?;
        let mut tx = self.db.write().await?;
        let account = find_account(&mut tx, name).await?;
        let secret = self.issue_link(&mut tx, Some(account.id));
        tx.commit().await.map(|()| secret)
    }

    pub async fn invitation(&self, secret: &str) -> Result<Invitation> {
        Ok(match self.invited(&mut self.db.read().await?, secret).await? {
            None => Invitation::FirstAdministrator,
            Some((account, false)) => Invitation::Welcome { name: account.name },
            Some((account, true)) => Invitation::Reset { name: account.name },
        })
    }

    /// Uses the link up. Only the first administrator chooses a `name`.
    pub async fn accept_invitation(&self, secret: &str, name: &str, password: &str) -> Result<Actor> {
        self.invitation(secret).await?;
        let hash = self.hash_password(password).await?;
        let mut tx = self.db.write().await?;
        let actor = match self.invited(&mut tx, secret).await? {
            Some((account, _)) => {
                tx.stage(query!("UPDATE account SET password_hash = $2 WHERE id = $1", account.id, hash));
                end_sign_ins(&mut tx, account.id);
                account
            }
            None => self.insert_account(&mut tx, name, true, Some(hash)).await?,
        };
        tx.stage(query!("DELETE FROM invitation WHERE expires_at <= $1", self.clock.now()));
        tx.commit().await.map(|()| actor)
    }

    pub(crate) fn issue_link(&self, tx: &mut Tx, account: Option<AccountId>) -> String {
        let secret = new_secret();
        tx.stage(query!("DELETE FROM invitation WHERE account = $1", account));
        tx.stage(query!(
            "INSERT INTO invitation VALUES ($1, $2, $3)",
            digest(&secret),
            account,
            self.clock.now() + LINK_LIFETIME
        ));
        secret
    }

    /// The link's account and whether it has been joined; `None` for the first administrator's link.
    pub(super) async fn invited(
        &self,
        source: &mut impl Source,
        secret: &str,
    ) -> Result<Option<(Actor, bool)>> {
        let link = query!(
            "SELECT account FROM invitation WHERE hash = $1 AND expires_at > $2",
            digest(secret),
            self.clock.now()
        );
        match link.optional::<Option<AccountId>>(source).await? {
            Some(Some(id)) => {
                query!(
                    "SELECT id, name, admin, password_hash IS NOT NULL OR id IN (SELECT account FROM provider_identity)
                     FROM account WHERE id = $1", id)
                    .optional(source)
                    .await
            }
            Some(None) if !has_administrator(source).await? => Ok(None),
            _ => Err(Error::not_found(
                "This link has been used or has expired. Ask an administrator for a new one.",
            )),
        }
    }
}

/// An old setup link in a log must not come back to life if the last administrator goes.
pub(super) fn end_setup(tx: &mut Tx) {
    tx.stage(query!("DELETE FROM invitation WHERE account IS NULL"));
}

async fn has_administrator(source: &mut impl Source) -> Result<bool> {
    query!("SELECT COUNT(*) FROM account WHERE admin = 1 AND disabled = 0").one(source).await
}
