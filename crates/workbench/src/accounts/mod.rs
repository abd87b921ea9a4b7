//! Accounts, and the ways to prove that one holds one.

mod browsers;
mod identities;
mod invitations;
mod passwords;
mod provider;
mod secrets;
mod sessions;
mod throttle;
mod tokens;
mod uses;

use serde::Serialize;
use utoipa::ToSchema;

pub use identities::ProviderIdentity;
pub use invitations::Invitation;
pub use passwords::MIN_PASSWORD_CHARS;
pub use provider::{
    PENDING_SIGN_IN_LIFETIME, PendingSignIn, ProviderAnswer, ProviderSettings, SignInErrand, SignInProvider,
    SignInVisit, SignUpRule,
};
pub use sessions::{BrowserSession, SESSION_LIFETIME};
pub use tokens::ApiToken;
pub(crate) use uses::CredentialUses;

use crate::db::{Source, Tx, from_columns, query};
use crate::routing::AccountId;
use crate::{Actor, Error, Result, Timestamp, Workbench};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Account {
    pub name: String,
    pub admin: bool,
    pub disabled: bool,
    pub has_password: bool,
    /// Whether it is connected to someone at an OpenID Connect provider.
    pub has_provider: bool,
    pub created_at: Timestamp,
}
from_columns!(Account { name, admin, disabled, has_password, has_provider, created_at });

const ACCOUNTS: &str = "SELECT name, admin, disabled, password_hash IS NOT NULL,
    EXISTS (SELECT 1 FROM provider_identity i WHERE i.account = a.id), created_at FROM account a";

impl Account {
    /// Whether it still waits for its invitation to be accepted.
    pub fn is_invited(&self) -> bool {
        !self.has_password && !self.has_provider
    }
}

impl Workbench {
    /// Without a password, the account waits for an invitation link to be used.
    pub async fn add_account(
        &self,
        actor: &Actor,
        name: &str,
        admin: bool,
        password: Option<&str>,
    ) -> Result<()> {
        actor.require_admin()?;
        let hash = match password {
            Some(password) => Some(self.hash_password(password).await?),
            None => None,
        };
        let mut tx = self.db.write().await?;
        self.insert_account(&mut tx, name, admin, hash).await?;
        tx.commit().await
    }

    pub async fn accounts(&self, actor: &Actor) -> Result<Vec<Account>> {
        actor.require_admin()?;
        query!(format!("{ACCOUNTS} WHERE id > 0 AND name NOT LIKE '.%' ORDER BY folded_name"))
            .all(&mut self.db.read().await?)
            .await
    }

    pub async fn account(&self, actor: &Actor, name: &str) -> Result<Account> {
        let mut reader = self.db.read().await?;
        let account = own_or_administered(&mut reader, actor, name).await?;
        query!(format!("{ACCOUNTS} WHERE id = $1"), account.id).one(&mut reader).await
    }

    /// Lets a command act as one of the users.
    pub async fn act_as(&self, actor: &Actor, name: &str) -> Result<Actor> {
        if *actor != Actor::command_line() {
            return Err(Error::forbidden("Only a command can act for someone else."));
        }
        find_account(&mut self.db.read().await?, name).await
    }

    pub async fn set_admin(&self, actor: &Actor, name: &str, admin: bool) -> Result<()> {
        let (mut tx, account) = self.change_other_account(actor, name).await?;
        tx.stage(query!("UPDATE account SET admin = $2 WHERE id = $1", account.id, admin));
        if admin {
            invitations::end_setup(&mut tx);
        }
        tx.commit().await
    }

    /// A disabled account loses its sessions, tokens, links and roles. Its work stays.
    pub async fn set_disabled(&self, actor: &Actor, name: &str, disabled: bool) -> Result<()> {
        let (mut tx, account) = self.change_other_account(actor, name).await?;
        let was_disabled: bool =
            query!("SELECT disabled FROM account WHERE id = $1", account.id).one(&mut tx).await?;
        tx.stage(query!("UPDATE account SET disabled = $2 WHERE id = $1", account.id, disabled));
        // On enabling too, since a request that was under way may have made one just after the disabling.
        if disabled || was_disabled {
            end_sign_ins(&mut tx, account.id);
            tokens::revoke_all(&mut tx, account.id);
        }
        if disabled {
            self.leave_every_layer(&mut tx, actor, &account).await?;
        }
        tx.commit().await
    }

    async fn change_other_account(&self, actor: &Actor, name: &str) -> Result<(Tx, Actor)> {
        actor.require_admin()?;
        let mut tx = self.db.write().await?;
        let (account, _) = account_named(&mut tx, name).await?.ok_or_else(|| no_account(name))?;
        if account.id == actor.id {
            return Err(Error::conflict("You cannot lock yourself out; ask another administrator."));
        }
        Ok((tx, account))
    }

    pub(crate) async fn insert_account(
        &self,
        tx: &mut Tx,
        name: &str,
        admin: bool,
        password_hash: Option<String>,
    ) -> Result<Actor> {
        let name = crate::short_text("A user name", name, 64)?;
        if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_name_character) {
            return Err(Error::invalid(format!(
                "\"{name}\" cannot be a user name: start with a letter or a digit, and use only those and . _ - @ +"
            )));
        }
        if account_named(tx, name).await?.is_some() {
            return Err(Error::conflict(format!("There is already an account named \"{name}\".")));
        }
        let id: i64 = query!("SELECT MAX(id) + 1 FROM account").one(tx).await?;
        tx.stage(query!(
            "INSERT INTO account VALUES ($1, $2, $3, $4, $5, 0, $6)",
            id,
            name,
            folded(name),
            password_hash,
            admin,
            self.clock.now()
        ));
        if admin {
            invitations::end_setup(tx);
        }
        Ok(Actor { id, name: name.into(), admin })
    }
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || "._-@+".contains(c)
}

fn folded(name: &str) -> String {
    name.trim().to_lowercase()
}

/// The account, and whether it is disabled.
pub(crate) async fn account_named(source: &mut impl Source, name: &str) -> Result<Option<(Actor, bool)>> {
    let found = query!(
        "SELECT id, name, admin, disabled FROM account WHERE folded_name = $1 AND id > 0",
        folded(name)
    );
    found.optional(source).await
}

/// An account that is in use.
pub(crate) async fn find_account(source: &mut impl Source, name: &str) -> Result<Actor> {
    match account_named(source, name).await? {
        Some((account, false)) => Ok(account),
        Some(_) => Err(Error::conflict(format!("The account \"{name}\" is disabled."))),
        None => Err(no_account(name)),
    }
}

/// The account, if it is the actor's own or the actor is an administrator. Nobody else learns whether it exists.
async fn own_or_administered(source: &mut impl Source, actor: &Actor, name: &str) -> Result<Actor> {
    if folded(name) != folded(&actor.name) {
        actor.require_admin()?;
    }
    account_named(source, name).await?.map(|(account, _)| account).ok_or_else(|| no_account(name))
}

fn no_account(name: &str) -> Error {
    Error::not_found(format!("There is no account named \"{name}\"."))
}

fn end_sign_ins(tx: &mut Tx, account: AccountId) {
    tx.stage(query!("DELETE FROM session WHERE account = $1", account));
    tx.stage(query!("DELETE FROM invitation WHERE account = $1", account));
}
