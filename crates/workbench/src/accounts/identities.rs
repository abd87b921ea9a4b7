//! Which account belongs to whom at a provider. Only the issuer and the subject say so, never a name or an address.

use serde::Serialize;
use utoipa::ToSchema;

use super::provider::{Person, SignInProvider};
use super::{account_named, end_sign_ins, own_or_administered};
use crate::db::{Tx, from_columns, query};
use crate::{Actor, Error, Result, Timestamp, Workbench};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ProviderIdentity {
    pub issuer: String,
    pub subject: String,
    /// What the provider called the person when they connected.
    pub label: String,
    pub created_at: Timestamp,
}
from_columns!(ProviderIdentity { issuer, subject, label, created_at });

impl Workbench {
    pub async fn identities(&self, actor: &Actor, name: &str) -> Result<Vec<ProviderIdentity>> {
        let mut reader = self.db.read().await?;
        let account = own_or_administered(&mut reader, actor, name).await?;
        query!(
            "SELECT issuer, subject, label, created_at FROM provider_identity WHERE account = $1 ORDER BY issuer",
            account.id
        )
        .all(&mut reader)
        .await
    }

    /// No provider opens the account any longer.
    pub async fn disconnect_provider(&self, actor: &Actor, name: &str) -> Result<()> {
        let mut tx = self.db.write().await?;
        let account = own_or_administered(&mut tx, actor, name).await?;
        let lacks_password = query!("SELECT password_hash IS NULL FROM account WHERE id = $1", account.id);
        if account.id == actor.id && lacks_password.one::<bool>(&mut tx).await? {
            return Err(Error::conflict("You have no password, so this would lock you out."));
        }
        tx.stage(query!("DELETE FROM provider_identity WHERE account = $1", account.id));
        tx.commit().await
    }

    pub(super) async fn admit(
        &self,
        tx: &mut Tx,
        provider: &SignInProvider,
        person: &Person,
    ) -> Result<Actor> {
        match holder(tx, provider, person).await? {
            Some((account, false)) => Ok(account),
            Some((account, true)) => {
                Err(Error::forbidden(format!("The account \"{}\" is disabled.", account.name)))
            }
            None if provider.lets_sign_up(person) => {
                let account = self.account_for(tx, person, false).await?;
                self.connect(tx, provider, person, &account).await.map(|()| account)
            }
            None => Err(Error::forbidden(format!(
                "{} knows you as {}, but no account here is connected to that. If you have an account, sign in \
                 with its password and connect it on your Account page. Otherwise, ask for an invitation link.",
                provider.name(),
                person.label()
            ))),
        }
    }

    /// Uses the link up. The provider takes the place of any password, and of anyone connected before.
    pub(super) async fn admit_invited(
        &self,
        tx: &mut Tx,
        provider: &SignInProvider,
        person: &Person,
        secret: &str,
    ) -> Result<Actor> {
        let account = match self.invited(tx, secret).await? {
            Some((account, _)) => account,
            None => self.account_for(tx, person, true).await?,
        };
        end_sign_ins(tx, account.id);
        tx.stage(query!("UPDATE account SET password_hash = NULL WHERE id = $1", account.id));
        tx.stage(query!("DELETE FROM provider_identity WHERE account = $1", account.id));
        self.connect(tx, provider, person, &account).await.map(|()| account)
    }

    pub(super) async fn connect(
        &self,
        tx: &mut Tx,
        provider: &SignInProvider,
        person: &Person,
        account: &Actor,
    ) -> Result<()> {
        let (name, label) = (provider.name(), person.label());
        match holder(tx, provider, person).await? {
            Some((other, _)) if other.id == account.id => return Ok(()),
            Some((other, _)) => {
                return Err(Error::conflict(format!(
                    "{label} at {name} is already connected to the account \"{}\".",
                    other.name
                )));
            }
            None => {}
        }
        let has_another = query!(
            "SELECT COUNT(*) FROM provider_identity WHERE account = $1 AND issuer = $2",
            account.id,
            provider.issuer()
        );
        if has_another.one::<bool>(tx).await? {
            return Err(Error::conflict(format!("Someone else at {name} is connected to this account.")));
        }
        tx.stage(query!(
            "INSERT INTO provider_identity VALUES ($1, $2, $3, $4, $5)",
            provider.issuer(),
            person.subject(),
            account.id,
            label,
            self.clock.now()
        ));
        Ok(())
    }

    /// A new account. A name that is taken gets a number.
    async fn account_for(&self, tx: &mut Tx, person: &Person, admin: bool) -> Result<Actor> {
        let wanted = person.account_name();
        let mut number: i64 = query!("SELECT MAX(id) FROM account").one(tx).await?;
        let mut name = wanted.clone();
        while account_named(tx, &name).await?.is_some() {
            number += 1;
            name = format!("{wanted}-{number}");
        }
        self.insert_account(tx, &name, admin, None).await
    }
}

/// The account, and whether it is disabled.
async fn holder(tx: &mut Tx, provider: &SignInProvider, person: &Person) -> Result<Option<(Actor, bool)>> {
    query!(
        "SELECT a.id, a.name, a.admin, a.disabled FROM provider_identity i JOIN account a ON a.id = i.account
         WHERE i.issuer = $1 AND i.subject = $2",
        provider.issuer(),
        person.subject()
    )
    .optional(tx)
    .await
}
