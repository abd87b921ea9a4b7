//! API tokens. A token is shown once, when it is made.

use serde::Serialize;
use utoipa::ToSchema;

use super::own_or_administered;
use super::secrets::{digest, new_secret};
use crate::db::{Tx, from_columns, query};
use crate::routing::AccountId;
use crate::{Actor, Error, Result, Timestamp, Workbench};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ApiToken {
    /// Never given to another token.
    pub id: i64,
    pub name: String,
    pub created_at: Timestamp,
    /// To within an hour.
    pub used_at: Option<Timestamp>,
}
from_columns!(ApiToken { id, name, created_at, used_at });

impl Workbench {
    pub async fn create_token(&self, actor: &Actor, name: &str) -> Result<String> {
        let name = crate::short_text("A token's name", name, 100)?;
        let token = format!("gl_{}", new_secret());
        let insert = query!(
            "INSERT INTO api_token (id, hash, account, name, created_at)
             VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM api_token), $1, $2, $3, $4)",
            digest(&token),
            actor.id,
            name,
            self.clock.now()
        );
        self.db.execute(insert).await.map(|()| token)
    }

    pub async fn token_holder(&self, token: &str) -> Result<Actor> {
        let (holder, used_at) = query!(
            "SELECT a.id, a.name, a.admin, t.used_at FROM api_token t JOIN account a ON a.id = t.account
             WHERE t.hash = $1 AND t.revoked = 0 AND a.disabled = 0",
            digest(token)
        )
        .optional::<(Actor, Option<Timestamp>)>(&mut self.db.read().await?)
        .await?
        .ok_or_else(|| Error::Unauthenticated("This API token is unknown or was revoked.".into()))?;
        self.note_use(token, used_at);
        Ok(holder)
    }

    pub async fn tokens(&self, actor: &Actor, name: &str) -> Result<Vec<ApiToken>> {
        let mut reader = self.db.read().await?;
        let account = own_or_administered(&mut reader, actor, name).await?;
        query!(
            "SELECT id, name, created_at, used_at FROM api_token WHERE account = $1 AND revoked = 0 ORDER BY id",
            account.id
        )
        .all(&mut reader)
        .await
    }

    pub async fn revoke_token(&self, actor: &Actor, name: &str, id: i64) -> Result<()> {
        let mut tx = self.db.write().await?;
        let account = own_or_administered(&mut tx, actor, name).await?;
        let is_theirs =
            query!("SELECT COUNT(*) FROM api_token WHERE id = $1 AND account = $2", id, account.id);
        if !is_theirs.one::<bool>(&mut tx).await? {
            return Err(Error::not_found(format!("{} has no token {id}.", account.name)));
        }
        tx.stage(query!("UPDATE api_token SET revoked = 1 WHERE id = $1", id));
        tx.commit().await
    }

    pub async fn revoke_tokens(&self, actor: &Actor, name: &str) -> Result<()> {
        let mut tx = self.db.write().await?;
        let account = own_or_administered(&mut tx, actor, name).await?;
        revoke_all(&mut tx, account.id);
        tx.commit().await
    }
}

pub(super) fn revoke_all(tx: &mut Tx, account: AccountId) {
    tx.stage(query!("UPDATE api_token SET revoked = 1 WHERE account = $1", account));
}
