//! `webhook`.

use std::io::Write;

use anyhow::{Result, ensure};
use goldlens_workbench::{Actor, NewWebhook, WebhookChange, WebhookEvent, WebhookMessageState, Workbench};

use super::by_name;

#[derive(clap::Subcommand)]
pub enum WebhookCommand {
    /// Add a webhook, and print its secret and nothing else. A server sends its messages
    Add {
        project: String,
        url: String,
        /// Of unit.gold, gold.imported and release.made [default: all]
        #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = by_name::<WebhookEvent>)]
        events: Option<Vec<WebhookEvent>>,
    },
    /// List the webhooks: id, project, address, events, state, and messages that wait
    List,
    /// Change a webhook, and have what waits tried at once
    Set {
        id: i64,
        #[arg(long)]
        url: Option<String>,
        #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = by_name::<WebhookEvent>)]
        events: Option<Vec<WebhookEvent>>,
    },
    /// Keep its messages, and send none
    Pause { id: i64 },
    /// Send again, at once
    Resume { id: i64 },
    /// Send a test message. Exits with 1 unless the receiver accepts it
    Test { id: i64 },
    /// List the first messages that wait and the latest others: id, time, event, state, attempts and outcome
    Messages { id: i64 },
    /// Give up the first message that waits, so that those behind it can go
    Skip { id: i64, message: String },
    /// Replace the secret, and print the new one
    Secret { id: i64 },
    /// Remove a webhook, with the messages that wait
    Remove { id: i64 },
}

impl WebhookCommand {
    pub async fn run(self, workbench: &Workbench) -> Result<()> {
        let (actor, mut out) = (&Actor::command_line(), std::io::stdout());
        let change = |id, url, events, paused| async move {
            workbench.change_webhook(actor, id, WebhookChange { url, events, paused }).await.map(drop)
        };
        match self {
            Self::Add { project, url, events } => {
                let added = workbench.add_webhook(actor, NewWebhook { project, url, events }).await?;
                eprintln!("Added webhook {}. Its secret is not shown again.", added.webhook.id);
                writeln!(out, "{}", added.secret)?;
            }
            Self::List => {
                for one in workbench.webhooks(actor).await? {
                    let events: Vec<_> = one.events.iter().map(|event| event.name()).collect();
                    let (events, state) = (events.join(","), one.condition());
                    writeln!(
                        out,
                        "{}\t{}\t{}\t{events}\t{state}\t{}",
                        one.id, one.project, one.url, one.waiting
                    )?;
                }
            }
            Self::Set { id, url, events } => change(id, url, events, None).await?,
            Self::Pause { id } => change(id, None, None, Some(true)).await?,
            Self::Resume { id } => change(id, None, None, Some(false)).await?,
            Self::Test { id } => {
                let test = workbench.test_webhook(actor, id).await?;
                let outcome = test.outcome.unwrap_or_default();
                ensure!(test.state == WebhookMessageState::Delivered, "{outcome}");
                eprintln!("{outcome}");
            }
            Self::Messages { id } => {
                for one in workbench.webhook_messages(actor, id).await? {
                    let (state, outcome) = (one.state.name(), one.outcome.unwrap_or_default());
                    let (id, at, event, attempts) = (one.id, one.created_at, one.event, one.attempts);
                    writeln!(out, "{id}\t{at}\t{event}\t{state}\t{attempts}\t{outcome}")?;
                }
            }
            Self::Skip { id, message } => workbench.skip_webhook_message(actor, id, &message).await?,
            Self::Secret { id } => {
                let renewed = workbench.renew_webhook_secret(actor, id).await?;
                writeln!(out, "{}", renewed.secret)?;
            }
            Self::Remove { id } => workbench.remove_webhook(actor, id).await?,
        }
        Ok(())
    }
}
