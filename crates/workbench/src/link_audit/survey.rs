//! Every link of a layer's gold with its verdict. Verdicts are kept, so a page looks up only the links that are new.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use goldlens_linker::Source;

use super::verdicts::{Verdict, judge};
use crate::db::query;
use crate::search::LinkSeat;
use crate::threads::{locked, off_thread};
use crate::{LayerSources, Patience, Result, Timestamp, Workbench};

/// The remote cache also fills by other ways than the audit's job, and its answers expire.
const REMOTE_VERDICTS_LAST: Duration = Duration::from_secs(600);

/// Something for each layer that can be made again from the database. Whoever is making it holds its lock.
pub(crate) struct PerLayer<T>(Arc<Mutex<HashMap<i64, Arc<Mutex<T>>>>>);

#[derive(Default)]
pub(crate) struct KeptVerdicts {
    basis: Basis,
    since: Option<Timestamp>,
    verdicts: HashMap<String, Arc<Verdict>>,
}

/// The knowledge's revision, the bases' names, and when the remote ones were last asked.
type Basis = (i64, Vec<String>, Option<Timestamp>);

pub(super) struct LinkSurvey {
    pub sources: LayerSources,
    pub bases: Vec<Arc<dyn Source>>,
    pub links: Vec<JudgedLink>,
    pub behind: u64,
}

pub(super) struct JudgedLink {
    pub id: String,
    pub mentions: u64,
    pub verdict: Arc<Verdict>,
}

impl<T> Clone for PerLayer<T> {
    fn clone(&self) -> Self {
        PerLayer(self.0.clone())
    }
}

impl<T> Default for PerLayer<T> {
    fn default() -> Self {
        PerLayer(Arc::default())
    }
}

impl<T: Default + Send + 'static> PerLayer<T> {
    /// Runs off the threads that serve requests.
    pub async fn with<R: Send + 'static>(
        &self,
        layer: i64,
        work: impl FnOnce(&mut T) -> R + Send + 'static,
    ) -> Result<R> {
        let own = locked(&self.0).entry(layer).or_default().clone();
        let working = move || work(&mut locked(&own));
        off_thread(working).await
    }
}

impl Workbench {
    /// Nothing leaves the machine: of remote bases it takes what is cached.
    pub(super) async fn survey_links(&self, place: &LinkSeat) -> Result<LinkSurvey> {
        let seat = &place.seat;
        let standing = query!(
            "SELECT (SELECT COUNT(*) FROM knowledge_base WHERE project = $1 AND state = 'ready'),
                (SELECT MAX(expires_at) FROM job WHERE project = $1 AND kind = 'link_check')",
            seat.project
        );
        let (expected, checked): (u64, _) = standing.one(&mut self.db.read().await?).await?;
        let mut knowledge = self.knowledge(seat.project, seat.layer).await?;
        // A base that is still being fetched must be waited for, or its links would look dead.
        if (knowledge.bases.len() as u64) < expected {
            knowledge = self.all_knowledge(seat.project, seat.layer).await?;
        }
        let sources = self.layer_sources(seat, Patience::None).await?;
        let (bases, (counts, behind)) = (sources.bases(), self.count_links(place).await?);
        let basis: Basis =
            (knowledge.revision, bases.iter().map(|base| base.name().to_owned()).collect(), checked);
        let now = self.clock.now();
        let surveying = move |kept: &mut KeptVerdicts| {
            let is_old =
                bases.iter().any(|base| base.is_remote()) && kept.since < Some(now - REMOTE_VERDICTS_LAST);
            if kept.basis != basis || is_old {
                *kept = KeptVerdicts { basis, since: Some(now), verdicts: HashMap::new() };
            }
            let (mut links, mut new) = (Vec::with_capacity(counts.len()), Vec::new());
            for (id, mentions) in counts {
                match kept.verdicts.get(&id) {
                    Some(verdict) => links.push(JudgedLink { id, mentions, verdict: verdict.clone() }),
                    None => new.push((id, mentions)),
                }
            }
            // Ids in order lie near each other in a base.
            new.sort_unstable();
            let verdicts = judge(&bases, &Vec::from_iter(new.iter().map(|(id, _)| id.as_str())));
            for ((id, mentions), verdict) in new.into_iter().zip(verdicts.into_iter().map(Arc::new)) {
                kept.verdicts.insert(id.clone(), verdict.clone());
                links.push(JudgedLink { id, mentions, verdict });
            }
            LinkSurvey { sources, bases, links, behind }
        };
        self.link_verdicts.with(seat.layer, surveying).await
    }
}
