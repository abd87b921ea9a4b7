//! Turns what has happened into messages. A release or an import queues its own, in the transaction that makes it
//! visible. Decisions are followed by their rising ids.

use serde_json::{Value, json};
use url::Url;

use super::{WebhookEvent, WebhookMessage};
use crate::access::Seat;
use crate::db::{self, Json, Tx, from_columns, query};
use crate::{DecisionKind, Result, Timestamp, Workbench};

const DECISIONS_AT_ONCE: i64 = 1000;

struct Subscriber {
    id: i64,
    project: i64,
    followed: i64,
    events: Vec<WebhookEvent>,
}

/// A message for one webhook, with its place among the others.
struct Queued {
    webhook: i64,
    message: WebhookMessage,
    after_decision: i64,
    batch: Option<i64>,
}

impl Subscriber {
    async fn all(tx: &mut Tx) -> Result<Vec<Subscriber>> {
        let all = query!("SELECT id, project, followed, events FROM webhook WHERE state <> 'removed'");
        let subscriber = |(id, project, followed, Json(events))| Subscriber { id, project, followed, events };
        Ok(all.all(tx).await?.into_iter().map(subscriber).collect())
    }

    fn wants(&self, project: i64, event: WebhookEvent) -> bool {
        self.project == project && self.events.contains(&event)
    }
}

struct Decided {
    id: i64,
    kind: DecisionKind,
    at: Timestamp,
    project: i64,
    /// The project's.
    name: String,
    layer: String,
    document: String,
    unit: i64,
}
from_columns!(Decided { id, kind, at, project, name, layer, document, unit });

impl Workbench {
    pub(crate) async fn announce_release(&self, tx: &mut Tx, seat: &Seat, name: &str) -> Result<()> {
        let project = &seat.project_name;
        let data =
            json!({ "project": project, "release": name, "path": api_path(project, &["releases", name]) });
        self.announce(tx, seat.project, WebhookEvent::ReleaseMade, &data, None).await
    }

    pub(crate) async fn announce_import(
        &self,
        tx: &mut Tx,
        seat: &Seat,
        batch: i64,
        units: u64,
    ) -> Result<()> {
        let project = &seat.project_name;
        let data = json!({ "project": project, "batch": batch, "units": units, "path": api_path(project, &["export"]) });
        self.announce(tx, seat.project, WebhookEvent::GoldImported, &data, Some(batch)).await
    }

    async fn announce(
        &self,
        tx: &mut Tx,
        project: i64,
        event: WebhookEvent,
        data: &Value,
        batch: Option<i64>,
    ) -> Result<()> {
        let (subscribers, after_decision) = (Subscriber::all(tx).await?, last_decision(tx).await?);
        let queued = subscribers.iter().filter(|one| one.wants(project, event)).map(|one| {
            let message = WebhookMessage::new(event.name(), self.clock.now(), data);
            Queued { webhook: one.id, message, after_decision, batch }
        });
        let queued = queued.collect();
        queue(tx, queued).await
    }

    /// Whether there may be more. It reads under the write lock, so that no decision is deleted meanwhile.
    pub(super) async fn follow_some_decisions(&self) -> Result<bool> {
        let mut tx = self.db.write().await?;
        let pace = self.pace(&mut tx).await?;
        let (subscribers, last) = (Subscriber::all(&mut tx).await?, last_decision(&mut tx).await?);
        let from = subscribers.iter().map(|one| one.followed).min().unwrap_or(last);
        let to = last.min(from + DECISIONS_AT_ONCE);
        // Only imported decisions can be in a batch that is not released. A message about a hidden test unit
        // would tell its readers which it is.
        let decisions = query!(
            "SELECT d.id, d.kind, d.created_at, p.id, p.name, l.name, x.name, u.id
             FROM decision d JOIN unit u ON u.id = d.unit + 0 JOIN document x ON x.id = u.document + 0
                JOIN layer l ON l.id = u.layer + 0 JOIN project p ON p.id = l.project + 0
             WHERE d.id > $1 AND d.id <= $2 AND d.kind <> 'imported' AND u.test = 0 ORDER BY d.id",
            from,
            to
        );
        let decisions: Vec<Decided> = decisions.all(&mut tx).await?;
        let (event, mut queued) = (WebhookEvent::UnitGold, Vec::new());
        for Decided { id, kind, at, project, name, layer, document, unit } in decisions {
            for one in subscribers.iter().filter(|one| one.followed < id && one.wants(project, event)) {
                let path = api_path(&name, &["layers", &layer, "units", &unit.to_string()]);
                let data = json!({
                    "project": name, "layer": layer, "document": document, "unit": unit, "decision": kind, "path": path,
                });
                let message = WebhookMessage::new(event.name(), at, &data);
                queued.push(Queued { webhook: one.id, message, after_decision: id - 1, batch: None });
            }
        }
        queue(&mut tx, queued).await?;
        tx.stage(query!("UPDATE webhook SET followed = $1 WHERE followed < $1 AND state <> 'removed'", to));
        pace.commit(tx).await.map(|()| to < last)
    }
}

/// For after decisions have been deleted, since the last of their ids will be given out again.
pub(crate) async fn rewind_webhooks(tx: &mut Tx) -> Result<()> {
    let last = last_decision(tx).await?;
    tx.stage(query!("UPDATE webhook SET followed = $1 WHERE followed > $1", last));
    tx.stage(query!(
        "UPDATE webhook_message SET after_decision = $1
         WHERE webhook IN (SELECT id FROM webhook) AND state = 'waiting' AND after_decision > $1",
        last
    ));
    Ok(())
}

async fn last_decision(tx: &mut Tx) -> Result<i64> {
    query!("SELECT COALESCE(MAX(id), 0) FROM decision").one(tx).await
}

async fn queue(tx: &mut Tx, queued: Vec<Queued>) -> Result<()> {
    let first: i64 = query!("SELECT COALESCE(MAX(id), 0) + 1 FROM webhook_message").one(tx).await?;
    let row = |(id, Queued { webhook, message, after_decision, batch }): (i64, Queued)| -> [db::Value; 8] {
        let WebhookMessage { id: name, event, body, created_at: at, .. } = message;
        [
            id.into(),
            webhook.into(),
            name.into(),
            event.into(),
            body.into(),
            after_decision.into(),
            batch.into(),
            at.into(),
        ]
    };
    let rows = (first..).zip(queued).map(row).collect();
    let into =
        "INSERT INTO webhook_message (id, webhook, name, event, body, after_decision, batch, created_at)";
    tx.insert(into, rows, "").await
}

/// Without a host, which the receiver knows better than a server behind a proxy does.
fn api_path(project: &str, rest: &[&str]) -> String {
    let mut url = Url::parse("http://localhost/api/v1/projects").expect("it is an address");
    url.path_segments_mut().expect("it has a path").push(project).extend(rest);
    url.path().into()
}
