//! Signed messages to a receiver that an administrator has set up, about a project's gold and releases.
//!
//! `queueing` turns what has happened into messages, `sending` delivers them in order, and `signing` follows the
//! Standard Webhooks scheme. A submission does none of this: decisions are followed from the background.

mod messages;
mod queueing;
mod sending;
mod signing;

use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

pub use self::messages::{WebhookMessage, WebhookMessageState};
pub(crate) use self::queueing::rewind_webhooks;
use crate::access::Seat;
use crate::db::{Columns, FromRow, Json, Source, Tx, json, query};
use crate::services::address;
use crate::{Actor, Error, Result, Timestamp, Workbench};

const MOST_IN_A_PROJECT: i64 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub enum WebhookEvent {
    /// A unit has turned gold, or its gold has changed.
    #[serde(rename = "unit.gold")]
    UnitGold,
    /// One for a whole import, in place of one for each of its units.
    #[serde(rename = "gold.imported")]
    GoldImported,
    #[serde(rename = "release.made")]
    ReleaseMade,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
pub struct NewWebhook {
    pub project: String,
    pub url: String,
    /// By default, all of them.
    pub events: Option<Vec<WebhookEvent>>,
}

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
pub struct WebhookChange {
    pub url: Option<String>,
    pub events: Option<Vec<WebhookEvent>>,
    pub paused: Option<bool>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Webhook {
    pub id: i64,
    pub project: String,
    pub url: String,
    pub events: Vec<WebhookEvent>,
    /// Its messages are kept, and not sent.
    pub paused: bool,
    /// Messages that have yet to be delivered.
    pub waiting: u64,
    /// Attempts in a row that have failed.
    pub failures: u32,
    /// When the next attempt is due, after a failure.
    pub retry_at: Option<Timestamp>,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct WebhookWithSecret {
    #[serde(flatten)]
    pub webhook: Webhook,
    /// What messages are signed with. It is not shown again.
    pub secret: String,
}

macro_rules! select_webhook {
    ($rest:literal) => {
        concat!(
            "SELECT w.id, p.name, w.url, w.events, w.state = 'paused',
                (SELECT COUNT(*) FROM webhook_message WHERE webhook = w.id AND state = 'waiting'), w.failures,
                CASE WHEN w.failures > 0 AND w.state = 'active' THEN w.due_at END, w.created_at
             FROM webhook w JOIN project p ON p.id = w.project WHERE w.state <> 'removed' ",
            $rest
        )
    };
}

impl FromRow for Webhook {
    fn from_row(columns: &mut Columns) -> Result<Webhook> {
        Ok(Webhook {
            id: columns.take()?,
            project: columns.take()?,
            url: columns.take()?,
            events: columns.take::<Json<_>>()?.0,
            paused: columns.take()?,
            waiting: columns.take()?,
            failures: columns.take()?,
            retry_at: columns.take()?,
            created_at: columns.take()?,
        })
    }
}

impl Webhook {
    pub fn condition(&self) -> &'static str {
        match self.failures {
            _ if self.paused => "paused",
            0 => "active",
            _ => "failing",
        }
    }
}

impl WebhookEvent {
    pub const ALL: [WebhookEvent; 3] = [Self::UnitGold, Self::GoldImported, Self::ReleaseMade];

    pub fn name(self) -> &'static str {
        match self {
            Self::UnitGold => "unit.gold",
            Self::GoldImported => "gold.imported",
            Self::ReleaseMade => "release.made",
        }
    }
}

impl Workbench {
    pub async fn webhooks(&self, actor: &Actor) -> Result<Vec<Webhook>> {
        actor.require_admin()?;
        all_webhooks(&mut self.db.read().await?).await
    }

    pub async fn webhook(&self, actor: &Actor, id: i64) -> Result<Webhook> {
        actor.require_admin()?;
        let found = query!(select_webhook!("AND w.id = $1"), id);
        found.optional(&mut self.db.read().await?).await?.ok_or_else(|| missing(id))
    }

    /// It hears of what happens from now on.
    pub async fn add_webhook(&self, actor: &Actor, new: NewWebhook) -> Result<WebhookWithSecret> {
        actor.require_admin()?;
        let url = receiver_address(&new.url)?.to_string();
        let events = stored_events(new.events.as_deref().unwrap_or(&WebhookEvent::ALL))?;
        let mut tx = self.db.write().await?;
        let project = Seat::in_project(&mut tx, actor, &new.project, None).await?[0].project;
        let others =
            query!("SELECT COUNT(*) FROM webhook WHERE project = $1 AND state <> 'removed'", project);
        if others.one::<i64>(&mut tx).await? >= MOST_IN_A_PROJECT {
            return Err(Error::conflict(format!("A project can have {MOST_IN_A_PROJECT} webhooks.")));
        }
        let id: i64 = query!("SELECT COALESCE(MAX(id), 0) + 1 FROM webhook").one(&mut tx).await?;
        require_unused(&mut tx, id, project, &url).await?;
        let secret = signing::new_secret();
        tx.stage(query!(
            "INSERT INTO webhook (id, project, url, secret, events, state, followed, created_at)
             VALUES ($1, $2, $3, $4, $5, 'active', (SELECT COALESCE(MAX(id), 0) FROM decision), $6)",
            id,
            project,
            url,
            &secret,
            events,
            self.clock.now()
        ));
        tx.commit().await?;
        Ok(WebhookWithSecret { webhook: self.webhook(actor, id).await?, secret })
    }

    /// After any change, even an empty one, what waits is tried at once.
    pub async fn change_webhook(&self, actor: &Actor, id: i64, change: WebhookChange) -> Result<Webhook> {
        let (mut tx, project) = self.write_webhook(actor, id).await?;
        let url = change.url.as_deref().map(receiver_address).transpose()?.map(String::from);
        if let Some(url) = &url {
            require_unused(&mut tx, id, project, url).await?;
        }
        let events = change.events.as_deref().map(stored_events).transpose()?;
        let state = change.paused.map(|paused| if paused { "paused" } else { "active" });
        tx.stage(query!(
            "UPDATE webhook SET url = COALESCE($2, url), events = COALESCE($3, events), state = COALESCE($4, state),
                failures = 0, due_at = 0 WHERE id = $1",
            id, url, events, state
        ));
        tx.commit().await?;
        self.webhook(actor, id).await
    }

    /// Messages that wait are signed with the new secret too.
    pub async fn renew_webhook_secret(&self, actor: &Actor, id: i64) -> Result<WebhookWithSecret> {
        let ((mut tx, _), secret) = (self.write_webhook(actor, id).await?, signing::new_secret());
        tx.stage(query!("UPDATE webhook SET secret = $2 WHERE id = $1", id, &secret));
        tx.commit().await?;
        Ok(WebhookWithSecret { webhook: self.webhook(actor, id).await?, secret })
    }

    /// With its messages, sent or not.
    pub async fn remove_webhook(&self, actor: &Actor, id: i64) -> Result<()> {
        let (mut tx, _) = self.write_webhook(actor, id).await?;
        tx.stage(query!(
            "UPDATE webhook SET state = 'removed', url = '', secret = '', holder = 0 WHERE id = $1",
            id
        ));
        tx.stage(query!("DELETE FROM webhook_message WHERE webhook = $1 AND state <> 'waiting'", id));
        loop {
            let pace = self.pace(&mut tx).await?;
            let some = query!(
                "SELECT id FROM webhook_message WHERE webhook = $1 AND state = 'waiting' LIMIT 2000",
                id
            );
            let some: Vec<i64> = some.all(&mut tx).await?;
            if some.is_empty() {
                return tx.commit().await;
            }
            tx.stage(query!("DELETE FROM webhook_message WHERE id = ANY($1)", some));
            pace.commit(tx).await?;
            tx = self.db.write().await?;
        }
    }

    /// A transaction in which the actor may change the webhook, and the webhook's project.
    async fn write_webhook(&self, actor: &Actor, id: i64) -> Result<(Tx, i64)> {
        actor.require_admin()?;
        let mut tx = self.db.write().await?;
        let project = query!("SELECT project FROM webhook WHERE id = $1 AND state <> 'removed'", id);
        let project = project.optional(&mut tx).await?.ok_or_else(|| missing(id))?;
        Ok((tx, project))
    }
}

pub(crate) async fn all_webhooks(source: &mut impl Source) -> Result<Vec<Webhook>> {
    query!(select_webhook!("ORDER BY p.name, w.id")).all(source).await
}

fn missing(id: i64) -> Error {
    Error::not_found(format!("There is no webhook {id}."))
}

/// A form that is sent twice must not double every message.
async fn require_unused(tx: &mut Tx, id: i64, project: i64, url: &str) -> Result<()> {
    let other =
        query!("SELECT id FROM webhook WHERE project = $1 AND url = $2 AND id <> $3", project, url, id);
    match other.optional::<i64>(tx).await? {
        Some(other) => {
            Err(Error::conflict(format!("The project's webhook {other} already has this address.")))
        }
        None => Ok(()),
    }
}

/// A service's rules, without its placeholder and its credentials.
fn receiver_address(url: &str) -> Result<Url> {
    let has_user = Url::parse(url).is_ok_and(|url| !url.username().is_empty() || url.password().is_some());
    if has_user || url.contains(['{', '}']) {
        return Err(Error::invalid("A webhook's address cannot hold a user, a password or braces."));
    }
    address::parse(url, "")
}

fn stored_events(chosen: &[WebhookEvent]) -> Result<String> {
    let events: Vec<_> = WebhookEvent::ALL.into_iter().filter(|event| chosen.contains(event)).collect();
    if events.is_empty() { Err(Error::invalid("Choose at least one event.")) } else { Ok(json(&events)) }
}
