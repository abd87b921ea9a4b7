//! What a message says, and the record of what became of it.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::db::{Tx, from_columns, query, stored_as_text};
use crate::{Actor, Error, Result, Timestamp, Workbench};

/// For each webhook, beside those that wait.
const MESSAGES_KEPT: usize = 50;
const WAITING_SHOWN: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WebhookMessageState {
    Waiting,
    Delivered,
    /// An administrator gave it up.
    Skipped,
    /// Only a test, which is tried once.
    Failed,
}
stored_as_text!(WebhookMessageState);

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct WebhookMessage {
    /// Its `webhook-id` header, the same in every attempt.
    pub id: String,
    pub event: String,
    /// Exactly as it is sent.
    pub body: String,
    pub state: WebhookMessageState,
    pub attempts: u32,
    /// What came of the last attempt.
    pub outcome: Option<String>,
    /// When its event happened.
    pub created_at: Timestamp,
    pub tried_at: Option<Timestamp>,
}
from_columns!(WebhookMessage { id, event, body, state, attempts, outcome, created_at, tried_at });

macro_rules! select_message {
    ($rest:literal) => {
        concat!(
            "SELECT name, event, body, state, attempts, outcome, created_at, tried_at FROM webhook_message
             WHERE webhook = $1 AND ",
            $rest
        )
    };
}

impl WebhookMessageState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Delivered => "delivered",
            Self::Skipped => "skipped",
            Self::Failed => "failed",
        }
    }
}

impl WebhookMessage {
    pub(super) fn new(event: &str, at: Timestamp, data: &Value) -> WebhookMessage {
        WebhookMessage {
            id: format!("msg_{:032x}", rand::random::<u128>()),
            event: event.into(),
            body: json!({ "type": event, "timestamp": at, "data": data }).to_string(),
            state: WebhookMessageState::Waiting,
            attempts: 0,
            outcome: None,
            created_at: at,
            tried_at: None,
        }
    }
}

impl Workbench {
    /// The first few that wait, in their order, and then the latest of the others, newest first.
    pub async fn webhook_messages(&self, actor: &Actor, id: i64) -> Result<Vec<WebhookMessage>> {
        self.webhook(actor, id).await?;
        let mut snapshot = self.db.snapshot().await?;
        let waiting = query!(
            select_message!("state = 'waiting' ORDER BY after_decision, id LIMIT $2"),
            id,
            WAITING_SHOWN
        );
        let mut messages: Vec<WebhookMessage> = waiting.all(&mut snapshot).await?;
        let past = query!(select_message!("state <> 'waiting' ORDER BY tried_at DESC, id DESC"), id);
        messages.extend(past.all::<WebhookMessage>(&mut snapshot).await?);
        Ok(messages)
    }

    /// Gives up the first message that waits, so that those behind it can go. `message` must be its id.
    pub async fn skip_webhook_message(&self, actor: &Actor, id: i64, message: &str) -> Result<()> {
        let (mut tx, _) = self.write_webhook(actor, id).await?;
        let first = query!(
            "SELECT id, name FROM webhook_message WHERE webhook = $1 AND state = 'waiting'
             ORDER BY after_decision, id LIMIT 1",
            id
        );
        let first = first.optional::<(i64, String)>(&mut tx).await?.filter(|(_, name)| name == message);
        let (row, _) =
            first.ok_or_else(|| Error::conflict("Only the first message that waits can be skipped."))?;
        let skipping = "UPDATE webhook_message SET state = 'skipped', tried_at = $2 WHERE id = $1";
        tx.stage(query!(skipping, row, self.clock.now()));
        tx.stage(query!("UPDATE webhook SET failures = 0, due_at = 0 WHERE id = $1", id));
        forget_old_messages(&mut tx, id);
        tx.commit().await
    }
}

pub(super) fn forget_old_messages(tx: &mut Tx, webhook: i64) {
    tx.stage(query!(
        "DELETE FROM webhook_message WHERE webhook = $1 AND state <> 'waiting' AND id NOT IN (
            SELECT id FROM webhook_message WHERE webhook = $1 AND state <> 'waiting'
            ORDER BY tried_at DESC, id DESC LIMIT $2)",
        webhook,
        MESSAGES_KEPT
    ));
}
