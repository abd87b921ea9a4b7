//! The job that asks the remote bases about every link of a layer's gold. Their answers land in their cache.

use std::sync::Arc;

use goldlens_linker::Unavailable;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::engine::{Product, Run};
use super::{Job, JobDetails, JobResult, Request};
use crate::db::{json, query};
use crate::threads::off_thread;
use crate::{Actor, Error, LayerName, Patience, Result, Workbench, counted};

/// Progress is reported, and a cancellation heeded, after so many.
const LINKS_AT_ONCE: usize = 50;
/// A base that fails so often in a row is asked no further.
const MOST_FAILURES: usize = 3;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct LinkCheckReport {
    pub layer: String,
    pub links: u64,
    /// A line for each base that left links unanswered.
    pub failures: Vec<String>,
}

impl Workbench {
    /// Asking again gives the job that is under way. A new one asks only what is not cached.
    pub async fn check_links(&self, actor: &Actor, layer: &LayerName) -> Result<Job> {
        let seat = self.link_seat(actor, layer).await?.seat;
        if self.remote_sources(seat.project, Patience::None).await?.is_empty() {
            return Err(Error::conflict("The project uses no remote base."));
        }
        let (request, mut tx) = (Request::LinkCheck(layer.layer.clone()), self.db.write().await?);
        let begun = query!(
            "SELECT id FROM job WHERE project = $1 AND account = $2 AND request = $3 AND state IN ('queued', 'running') AND stop = 0",
            seat.project,
            actor.id,
            json(&request)
        );
        if let Some(id) = begun.optional(&mut tx).await? {
            drop(tx);
            return self.job(actor, id).await;
        }
        let id = self.add_job(&mut tx, actor, &layer.project, &layer.layer, &request).await?;
        self.enqueue(tx, id).await?;
        self.job(actor, id).await
    }

    pub(super) async fn run_link_check(&self, run: &Run, layer: &str) -> Result<Product> {
        let place = self.link_seat_with_whole_gold(&run.actor, &LayerName::new(&run.project, layer)).await?;
        let mut links = self.count_links(&place).await?.0;
        // If it is stopped, the most used have been checked.
        links.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        let bases = self.remote_sources(place.seat.project, Patience::Long).await?;
        let (total, mut failures) = ((links.len() * bases.len()) as u64, Vec::new());
        for (turn, base) in bases.iter().enumerate() {
            let (mut unanswered, mut in_a_row, mut cause) = (0, 0, String::new());
            for (step, some) in links.chunks(LINKS_AT_ONCE).enumerate() {
                run.check_wanted()?;
                run.report((turn * links.len() + step * LINKS_AT_ONCE) as u64, total);
                if in_a_row < MOST_FAILURES {
                    let (base, some) = (Arc::clone(base), some.to_vec());
                    let asking = move || {
                        base.look_up_all(&Vec::from_iter(some.iter().map(|(id, _)| id.as_str())), None)
                    };
                    match off_thread(asking).await? {
                        Ok(_) => in_a_row = 0,
                        Err(Unavailable::Failed(why)) => (in_a_row, cause) = (in_a_row + 1, why),
                        Err(Unavailable::NotAsked) => in_a_row += 1,
                    }
                }
                unanswered += if in_a_row > 0 { some.len() as u64 } else { 0 };
            }
            if unanswered > 0 {
                let line =
                    format!("{} left up to {} unanswered. {cause}", base.name(), counted(unanswered, "link"));
                failures.push(line.trim_end().into());
            }
        }
        // This also writes the last answers, which other servers must find once the job has ended.
        self.tidy_remote_replies().await?;
        let report = LinkCheckReport { layer: layer.into(), links: links.len() as u64, failures };
        Ok((JobResult::LinkCheck(report), JobDetails::default()))
    }
}
