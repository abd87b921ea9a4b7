//! `links`.

use std::io::Write;
use std::time::Duration;

use anyhow::{Result, bail};
use goldlens_workbench::{
    Actor, BulkFix, JobResult, LayerName, LinkAudit, LinkCounts, LinkReplacement, MentionTally, NilChange,
    RedirectMend, Workbench, counted,
};

use super::output::progress;
use super::service::Place;

#[derive(clap::Subcommand)]
pub enum LinksCommand {
    /// List the gold's links that are redirected, ambiguous, or in no knowledge base
    Audit {
        #[command(flatten)]
        place: Place,
        /// Ask the remote bases first [default: use only their cached answers]
        #[arg(long)]
        ask_remote: bool,
        #[arg(long)]
        json: bool,
        #[arg(long, conflicts_with = "json")]
        csv: bool,
    },
    /// Link the mentions of redirects to their targets
    Mend {
        #[command(flatten)]
        place: Place,
        #[arg(required_unless_present = "all")]
        links: Vec<String>,
        /// Every redirect
        #[arg(long, conflicts_with = "links")]
        all: bool,
    },
    /// Put one link in another's place throughout the gold. Either may be a NIL cluster
    Replace {
        #[command(flatten)]
        place: Place,
        link: String,
        with: String,
    },
    /// List the gold's NIL clusters
    Clusters {
        #[command(flatten)]
        place: Place,
        #[arg(long)]
        json: bool,
    },
    /// Merge NIL clusters
    Merge {
        #[command(flatten)]
        place: Place,
        #[arg(required = true)]
        clusters: Vec<String>,
        /// Any cluster, or a new name [default: the largest of them]
        #[arg(long, value_name = "CLUSTER")]
        into: Option<String>,
    },
    /// Take the mentions with these spellings out of a NIL cluster
    Split {
        #[command(flatten)]
        place: Place,
        cluster: String,
        #[arg(required = true)]
        spellings: Vec<String>,
        /// Any cluster, a new name, or NIL [default: a new one, named after them]
        #[arg(long, value_name = "CLUSTER")]
        into: Option<String>,
    },
}

impl LinksCommand {
    pub async fn run(self, workbench: &Workbench) -> Result<()> {
        let (actor, mut out) = (&Actor::command_line(), std::io::stdout());
        let layer = async |place: Place| place.find(workbench, actor).await;
        let fixes = match self {
            LinksCommand::Audit { place, ask_remote, json, csv } => {
                let layer = layer(place).await?;
                if ask_remote {
                    ask(workbench, actor, &layer).await?;
                }
                let audit = workbench.whole_link_audit(actor, &layer).await?;
                match (json, csv) {
                    (true, _) => writeln!(out, "{}", serde_json::to_string_pretty(&audit)?)?,
                    (_, true) => write!(out, "{}", audit.csv().content)?,
                    _ => list(&audit)?,
                }
                return Ok(());
            }
            LinksCommand::Clusters { place, json } => {
                let clusters = workbench.all_nil_clusters(actor, &layer(place).await?).await?;
                if json {
                    return Ok(writeln!(out, "{}", serde_json::to_string_pretty(&clusters)?)?);
                }
                for cluster in &clusters {
                    let (labels, spellings) = (names(&cluster.labels), names(&cluster.spellings));
                    writeln!(
                        out,
                        "{}\t{}\t{}\t{labels}\t{spellings}",
                        cluster.link, cluster.mentions, cluster.documents
                    )?;
                }
                return Ok(());
            }
            LinksCommand::Mend { place, links, all } => {
                workbench.mend_redirects(actor, &layer(place).await?, &RedirectMend { links, all }).await?
            }
            LinksCommand::Replace { place, link, with } => {
                workbench.replace_link(actor, &layer(place).await?, &LinkReplacement { link, with }).await?
            }
            LinksCommand::Merge { place, clusters, into } => {
                workbench
                    .change_nil_clusters(actor, &layer(place).await?, &NilChange::Merge { clusters, into })
                    .await?
            }
            LinksCommand::Split { place, cluster, spellings, into } => {
                let change = NilChange::Split { cluster, mentions: Vec::new(), spellings, into };
                workbench.change_nil_clusters(actor, &layer(place).await?, &change).await?
            }
        };
        fixes.iter().for_each(tell);
        Ok(())
    }
}

async fn ask(workbench: &Workbench, actor: &Actor, layer: &LayerName) -> Result<()> {
    let (mut job, bar) = (workbench.check_links(actor, layer).await?, progress("links", Some(0)));
    while job.is_under_way() {
        job = workbench.attend_job(actor, job.id, Duration::from_millis(300)).await?;
        bar.set_length(job.total);
        bar.set_position(job.done);
    }
    drop(bar);
    let Some(JobResult::LinkCheck(report)) = &job.result else {
        bail!("{}\nWhat was answered is kept.", job.message.as_deref().unwrap_or("Cancelled."));
    };
    report.failures.iter().for_each(|failure| eprintln!("{failure}"));
    Ok(())
}

fn list(audit: &LinkAudit) -> Result<()> {
    for row in &audit.rows {
        let target = row.target.as_ref().map_or("", |target| target.link.as_str());
        writeln!(
            std::io::stdout(),
            "{}\t{}\t{}\t{}\t{target}",
            row.state.key(),
            row.link,
            row.mentions,
            row.finding
        )?;
    }
    let LinkCounts { redirected, ambiguous, dead, unjudged, fine } = audit.counts;
    eprintln!(
        "{}: {fine} fine, {redirected} redirected, {ambiguous} ambiguous, {dead} not found, {unjudged} not judged.",
        counted(audit.counts.total(), "distinct link")
    );
    if audit.local_bases.is_empty() && audit.remote_bases.is_empty() {
        eprintln!("The project has no knowledge base. Add one with goldlens kb add.");
    }
    Ok(())
}

/// On one line, whatever the texts hold.
fn names(tallies: &[MentionTally]) -> String {
    Vec::from_iter(tallies.iter().map(|tally| tally.name.replace(char::is_control, " "))).join(" | ")
}

fn tell(fix: &BulkFix) {
    let reach = format!("{} in {}", counted(fix.changed_hits, "mention"), counted(fix.changed_units, "unit"));
    eprintln!("{} Fix {} changed {reach}, and can be undone under Search, Fixes.", fix.note, fix.id);
    for (unit, reason) in fix.units.iter().filter_map(|unit| Some((unit.unit, unit.reason.as_ref()?))) {
        eprintln!("Unit {unit} was left alone. {reason}");
    }
}
