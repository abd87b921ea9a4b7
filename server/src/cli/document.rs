//! `document`.

use std::io::Write;

use anyhow::Result;
use goldlens_workbench::{Actor, Standing, Workbench};

#[derive(clap::Subcommand)]
pub enum DocumentCommand {
    /// Take documents out of the work, the counts and the exports. All work on them is kept
    Withdraw(Documents),
    /// Bring withdrawn documents back, as they were
    Restore(Documents),
    /// Delete documents and all work on them, for good. It needs a reason, which stays on the record
    Purge(Documents),
    /// List the documents that were withdrawn or purged
    Removed { project: String },
}

#[derive(clap::Args)]
pub struct Documents {
    project: String,
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
    #[arg(long, default_value = "", hide_default_value = true)]
    reason: String,
}

impl DocumentCommand {
    pub async fn run(self, workbench: &Workbench) -> Result<()> {
        let (standing, done, Documents { project, ids, reason }) = match self {
            DocumentCommand::Withdraw(documents) => (Standing::Withdrawn, "Withdrew", documents),
            DocumentCommand::Restore(documents) => (Standing::Present, "Restored", documents),
            DocumentCommand::Purge(documents) => (Standing::Purged, "Purged", documents),
            DocumentCommand::Removed { project } => return list_removed(workbench, &project).await,
        };
        for id in ids {
            workbench.set_standing(&Actor::command_line(), &project, &id, standing, &reason).await?;
            eprintln!("{done} {id}.");
        }
        Ok(())
    }
}

async fn list_removed(workbench: &Workbench, project: &str) -> Result<()> {
    let mut after = None;
    loop {
        let page = workbench.removed_documents(&Actor::command_line(), project, after).await?;
        let Some(last) = page.last() else { return Ok(()) };
        after = Some(last.number);
        for removed in page {
            let standing = if removed.standing == Standing::Purged { "purged" } else { "withdrawn" };
            writeln!(
                std::io::stdout(),
                "{}\t{standing}\t{}\t{}\t{}",
                removed.id,
                removed.at,
                removed.by,
                removed.reason
            )?;
        }
    }
}
