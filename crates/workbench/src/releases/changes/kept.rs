//! A comparison reads all the gold twice, so a page gets the latest one at once, or its progress.

use super::ReleaseChanges;
use crate::access::Seat;
use crate::db::{json, query};
use crate::gold_stamp::GoldStamp;
use crate::kept_results::{Basis, FEW_UNITS, Weighed, patience_with};
use crate::releases::{StoredLens, no_release};
use crate::shaping::kept::{digest, documents_basis};
use crate::{Actor, Result, Scored, Timestamp, Workbench};

const COMPARISON_BYTES: usize = 256 << 10;

#[derive(Clone, Debug)]
pub struct RecentReleaseChanges {
    pub changes: ReleaseChanges,
    pub compared_at: Timestamp,
    /// The gold may have changed since, and a new comparison is under way or due.
    pub is_stale: bool,
}

impl Weighed for RecentReleaseChanges {
    fn bytes(&self) -> usize {
        COMPARISON_BYTES
    }
}

impl Workbench {
    /// Without `to`, up to the gold as it is now. The work goes on if the caller leaves.
    pub async fn recent_release_changes(
        &self,
        actor: &Actor,
        project: &str,
        from: &str,
        to: Option<&str>,
    ) -> Result<Scored<RecentReleaseChanges>> {
        let mut reader = self.db.read().await?;
        let seats = Seat::managing_project(&mut reader, actor, project).await?;
        let (mut releases, mut definitions, mut stamps) = (Vec::new(), Vec::new(), Vec::new());
        for name in [from].into_iter().chain(to) {
            let frozen = query!(
                "SELECT id, revision FROM corpus_release WHERE project = $1 AND name = $2 AND state = 'frozen'",
                seats[0].project,
                name
            );
            releases.push(frozen.optional::<(i64, i64)>(&mut reader).await?.ok_or_else(|| no_release(name))?);
        }
        for seat in &seats {
            let lenses = StoredLens::outlines(&mut reader, seat.layer).await?;
            definitions.push((&seat.layer_name, seat.schema_version, seat.guideline_version, lenses));
            stamps.push(GoldStamp::read(&mut reader, seat).await?);
        }
        // Its examples quote documents, so it is not shown once one has been withdrawn or purged.
        let purges = Vec::from_iter(stamps.iter().map(|stamp| stamp.purges));
        let documents = documents_basis(&mut reader, seats[0].project).await?;
        drop(reader);
        let basis = Basis {
            shape: digest(&(&releases, to.is_none().then_some((definitions, documents, purges)))),
            state: json(&to.is_none().then_some(&stamps)),
        };

        let make = |_, meter| {
            let (workbench, actor, seats) = (self.clone(), actor.clone(), seats.clone());
            let (from, to, compared_at) = (from.to_owned(), to.map(String::from), self.clock.now());
            async move {
                let changes =
                    workbench.compare_releases((&actor, &seats), &from, to.as_deref(), meter).await?;
                Ok(RecentReleaseChanges { changes, compared_at, is_stale: false })
            }
        };
        let units: u64 = stamps.iter().map(|stamp| stamp.gold_units).sum();
        let patience = (units > FEW_UNITS).then(|| patience_with(units));
        let found = self.results.get((json(&("changes", &releases)), basis), patience, make).await?;
        for seat in &seats {
            self.note_gold_seen(seat).await?;
        }
        Ok(found.map(|found| RecentReleaseChanges { is_stale: found.is_stale, ..(*found.value).clone() }))
    }
}
