//! Delivers each webhook's messages in order, from one server at a time, and tries again after a failure.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use serde_json::json;
use url::Url;

use super::messages::forget_old_messages;
use super::{WebhookMessage, WebhookMessageState, signing};
use crate::db::{Tx, query};
use crate::services::fault::{CallFault, Outlook};
use crate::services::transport::{Call, Transport};
use crate::threads::off_thread;
use crate::{Actor, Error, Result, Timestamp, Workbench};

const TIMEOUT: Duration = Duration::from_secs(15);
/// Well over a round and a timeout.
const LEASE: Duration = Duration::from_secs(40);
/// What was delivered is recorded after this long or this many, so that messages share a commit.
const ROUND: Duration = Duration::from_secs(1);
const MESSAGES_AT_ONCE: usize = 200;
/// How long a server that is stopping waits for an answer.
const LAST_WAIT: Duration = Duration::from_secs(2);
/// Each time that a server tends.
const FOLLOWING_STEPS: usize = 20;
const FIRST_WAIT: Duration = Duration::from_secs(5);
const LONGEST_WAIT: Duration = Duration::from_secs(3600);
/// A little over seven days of them, after which the webhook is paused.
const MOST_FAILURES: u32 = 180;

/// The status that the receiver accepted a message with, or why it did not.
type Attempt = std::result::Result<u16, CallFault>;

struct Receiver {
    url: String,
    secret: String,
}

/// A message that waits: its row, its id and its body.
type Unsent = (i64, String, String);

impl Workbench {
    /// Queues messages, starts sending them, and returns.
    pub(crate) async fn tend_webhooks(&self) -> Result<()> {
        for id in self.due_webhooks().await? {
            let workbench = self.clone();
            tokio::spawn(async move {
                if let Err(error) = workbench.send_waiting(id).await {
                    tracing::warn!(webhook = id, "messages will be sent later: {error}");
                }
            });
        }
        Ok(())
    }

    /// Sends what is due, and waits for that. A server does this by itself.
    pub async fn send_due_webhooks(&self) -> Result<()> {
        let due = self.due_webhooks().await?;
        join_all(due.into_iter().map(|id| self.send_waiting(id))).await.into_iter().collect()
    }

    /// Sends one message of the type `test`, once and past any that wait.
    pub async fn test_webhook(&self, actor: &Actor, id: i64) -> Result<WebhookMessage> {
        let project = self.webhook(actor, id).await?.project;
        let receiver = query!("SELECT url, secret FROM webhook WHERE id = $1", id);
        let (url, secret) = receiver.one(&mut self.db.read().await?).await?;
        let mut message = WebhookMessage::new("test", self.clock.now(), &json!({ "project": project }));
        let attempt =
            self.attempt(&transport(), &Receiver { url, secret }, &message.id, &message.body).await?;
        message.state =
            if attempt.is_ok() { WebhookMessageState::Delivered } else { WebhookMessageState::Failed };
        (message.attempts, message.outcome, message.tried_at) =
            (1, Some(outcome(&attempt)), Some(self.clock.now()));

        let (mut tx, _) = self.write_webhook(actor, id).await?;
        tx.stage(query!(
            "INSERT INTO webhook_message
             VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM webhook_message), $1, $2, $3, $4, 0, NULL, $5, $6, 1, $7, $8)",
            id, &message.id, &message.event, &message.body, message.created_at, message.state, outcome(&attempt),
            message.tried_at
        ));
        forget_old_messages(&mut tx, id);
        tx.commit().await.map(|()| message)
    }

    /// Follows the decisions first. With no webhook, this is one query.
    async fn due_webhooks(&self) -> Result<Vec<i64>> {
        let behind = query!(
            "SELECT followed < (SELECT COALESCE(MAX(id), 0) FROM decision) FROM webhook WHERE state <> 'removed'"
        );
        let behind: Vec<bool> = behind.all(&mut self.db.read().await?).await?;
        if behind.is_empty() {
            return Ok(Vec::new());
        }
        let mut steps = if behind.contains(&true) { FOLLOWING_STEPS } else { 0 };
        while steps > 0 && self.follow_some_decisions().await? {
            steps -= 1;
        }
        let due = query!(
            "SELECT w.id FROM webhook w WHERE w.state = 'active' AND w.due_at <= $1 AND w.held_until <= $1
                AND EXISTS (SELECT 1 FROM webhook_message WHERE webhook = w.id AND state = 'waiting')",
            self.clock.now()
        );
        due.all(&mut self.db.read().await?).await
    }

    /// Round after round, until nothing is left, a message fails, or the server stops.
    async fn send_waiting(&self, id: i64) -> Result<()> {
        let (mut duty, holder, transport) = (self.duty(), rand::random_range(1..i64::MAX), transport());
        let mut tried = Vec::new();
        while let Some((receiver, unsent)) = self.next_round(id, holder, std::mem::take(&mut tried)).await? {
            let started = Instant::now();
            for (row, name, body) in unsent {
                let attempt = tokio::select! {
                    attempt = self.attempt(&transport, &receiver, &name, &body) => attempt?,
                    () = async { duty.called_off().await; tokio::time::sleep(LAST_WAIT).await } => break,
                };
                let has_failed = attempt.is_err();
                tried.push((row, self.clock.now(), attempt));
                if has_failed || started.elapsed() > ROUND || self.is_stopping() {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Records the last round. Then takes or renews the lease if there is more to send, and otherwise gives it up.
    async fn next_round(
        &self,
        id: i64,
        holder: i64,
        tried: Vec<(i64, Timestamp, Attempt)>,
    ) -> Result<Option<(Receiver, Vec<Unsent>)>> {
        let (mut tx, now) = (self.db.write().await?, self.clock.now());
        let ours = query!(
            "SELECT failures FROM webhook WHERE id = $1 AND state <> 'removed' AND (holder = $2 OR held_until <= $3)",
            id,
            holder,
            now
        );
        let Some(failures) = ours.optional::<u32>(&mut tx).await? else { return Ok(None) };
        record_round(&mut tx, id, failures, tried);

        let due = query!(
            "SELECT url, secret FROM webhook WHERE id = $1 AND state = 'active' AND due_at <= $2",
            id,
            now
        );
        let receiver = due.optional(&mut tx).await?.map(|(url, secret)| Receiver { url, secret });
        let mut round = None;
        if let Some(receiver) = receiver.filter(|_| !self.is_stopping()) {
            let unsent = ready_messages(&mut tx, id).await?;
            round = (!unsent.is_empty()).then_some((receiver, unsent));
        }
        let held_until = if round.is_some() { now + LEASE } else { Timestamp(0) };
        tx.stage(query!(
            "UPDATE webhook SET holder = $2, held_until = $3 WHERE id = $1",
            id,
            holder,
            held_until
        ));
        tx.commit().await.map(|()| round)
    }

    async fn attempt(
        &self,
        transport: &Arc<Transport>,
        to: &Receiver,
        id: &str,
        body: &str,
    ) -> Result<Attempt> {
        let (url, sent_at) = (Url::parse(&to.url).map_err(Error::storage)?, self.clock.now().0 / 1000);
        let mut call = Call::post(url, "application/json", "*/*", body.into());
        call.headers.extend([
            ("webhook-id", id.to_owned()),
            ("webhook-timestamp", sent_at.to_string()),
            ("webhook-signature", signing::signature(&to.secret, id, sent_at, body)?),
        ]);
        let transport = transport.clone();
        off_thread(move || transport.notify(&call)).await
    }
}

fn transport() -> Arc<Transport> {
    Arc::new(Transport::new(TIMEOUT, 1, None))
}

/// The first that wait, as far as nothing can still come before them.
async fn ready_messages(tx: &mut Tx, id: i64) -> Result<Vec<Unsent>> {
    let first = query!(
        "SELECT m.id, m.name, m.body, m.after_decision <= (SELECT followed FROM webhook WHERE id = $1)
            AND NOT EXISTS (SELECT 1 FROM arriving_gold WHERE batch = m.batch)
         FROM webhook_message m WHERE m.webhook = $1 AND m.state = 'waiting' ORDER BY m.after_decision, m.id LIMIT $2",
        id, MESSAGES_AT_ONCE
    );
    let first: Vec<(Unsent, bool)> = first.all(tx).await?;
    Ok(first.into_iter().map_while(|(unsent, is_ready)| is_ready.then_some(unsent)).collect())
}

/// `failures` are those in a row before the round.
fn record_round(tx: &mut Tx, id: i64, mut failures: u32, tried: Vec<(i64, Timestamp, Attempt)>) {
    if tried.is_empty() {
        return;
    }
    let mut due_at = Timestamp(0);
    for (row, at, attempt) in tried {
        let state =
            if attempt.is_ok() { WebhookMessageState::Delivered } else { WebhookMessageState::Waiting };
        tx.stage(query!(
            "UPDATE webhook_message SET state = $2, attempts = attempts + 1, outcome = $3, tried_at = $4
             WHERE id = $1 AND state = 'waiting'",
            row,
            state,
            outcome(&attempt),
            at
        ));
        match (&attempt, failures) {
            (Ok(_), 1..) => tracing::info!(webhook = id, failures, "webhook delivers again"),
            (Err(fault), 0) => tracing::warn!(webhook = id, reason = fault.reason, "webhook failed"),
            _ => {}
        }
        failures = if attempt.is_ok() { 0 } else { failures + 1 };
        if let Err(fault) = attempt {
            due_at = at + wait_after(failures, fault.outlook);
        }
    }
    tx.stage(query!("UPDATE webhook SET failures = $2, due_at = $3 WHERE id = $1", id, failures, due_at));
    if failures >= MOST_FAILURES {
        tracing::error!(webhook = id, failures, "webhook paused");
        tx.stage(query!("UPDATE webhook SET state = 'paused' WHERE id = $1", id));
    }
    forget_old_messages(tx, id);
}

fn outcome(attempt: &Attempt) -> String {
    match attempt {
        Ok(status) => format!("The service answered {status}."),
        Err(fault) => fault.reason.clone(),
    }
}

/// It doubles each time, and a receiver may ask for longer.
fn wait_after(failures: u32, outlook: Outlook) -> Duration {
    let usual = FIRST_WAIT.saturating_mul(2u32.saturating_pow(failures.saturating_sub(1)));
    let asked = if let Outlook::Busy(Some(asked)) = outlook { asked } else { Duration::ZERO };
    usual.max(asked).min(LONGEST_WAIT)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_double_up_to_an_hour_and_last_a_week() {
        let seconds = |failures| wait_after(failures, Outlook::Passing).as_secs();
        assert_eq!([1, 2, 3, 10, 11, MOST_FAILURES].map(seconds), [5, 10, 20, 2560, 3600, 3600]);
        assert_eq!((1..MOST_FAILURES).map(seconds).sum::<u64>() / 86_400, 7);
        let asking = |asked| wait_after(1, Outlook::Busy(Some(Duration::from_secs(asked)))).as_secs();
        assert_eq!([1, 90, u64::MAX].map(asking), [5, 90, 3600]);
    }
}
