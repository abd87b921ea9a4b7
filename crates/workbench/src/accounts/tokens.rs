//! API tokens. A token is shown once, when it is made.

use serde::Serialize;
use utoipa::ToSchema;

use super::secrets::{digest, new_secret};
use crate::db::{from_columns, query};
use crate::{Actor, Error, Result, Timestamp, Workbench};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ApiToken {
    pub id: i64,
    pub name: String,
    pub created_at: Timestamp,
}
from_columns!(ApiToken { id, name, created_at });

impl Workbench {
    pub async fn create_token(&self, actor: &Actor, name: &str) -> Result<String> {
        let name = crate::short_text("A token's name", name, 100)?;
        let token = format!("gl_{}", new_secret());
        self.db
            .execute(query!(
                "INSERT INTO api_token VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM api_token), $1, $2, $3, $4)",
                digest(&token), actor.id, name, self.clock.now()
            ))
            .await?;
        Ok(token)
    }

    pub async fn token_holder(&self, token: &str) -> Result<Actor> {
        query!(
            "SELECT a.id, a.name, a.admin FROM api_token t JOIN account a ON a.id = t.account
             WHERE t.hash = $1 AND a.disabled = 0",
            digest(token)
        )
        .optional(&mut self.db.read().await?)
        .await?
        .ok_or_else(|| Error::Unauthenticated("This API token is unknown or was revoked.".into()))
    }

    pub async fn tokens(&self, actor: &Actor) -> Result<Vec<ApiToken>> {
        let tokens =
            query!("SELECT id, name, created_at FROM api_token WHERE account = $1 ORDER BY id", actor.id);
        tokens.all(&mut self.db.read().await?).await
    }

    pub async fn revoke_token(&self, actor: &Actor, id: i64) -> Result<()> {
        self.db.execute(query!("DELETE FROM api_token WHERE id = $1 AND account = $2", id, actor.id)).await
    }
}
