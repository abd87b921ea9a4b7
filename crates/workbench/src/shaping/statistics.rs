//! A corpus's statistics: of the whole, each partition and each set, under each lens. The gold is read as an
//! export reads it, so the two cannot differ.

use std::collections::BTreeMap;
use std::time::Duration;

use goldlens_formats::Format;
use goldlens_lenses::Lens;
use goldlens_metrics::CorpusStatistics;
use goldlens_model::{Document, LayerKind};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::census::{Census, TextCounts};
use super::kept::{Kept, digest, documents_basis};
use super::statistics_of;
use crate::access::Seat;
use crate::db::query;
use crate::progress::stage_counts;
use crate::{Actor, Error, ExportOptions, LayerName, Result, Timestamp, Workbench};

/// A count that ends this soon is waited for.
const PATIENCE: Duration = Duration::from_millis(500);
/// Stands for a lens in a layer that has none.
const AS_DECIDED: &str = "gold";

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct CorpusReport {
    /// Absent until the first count has ended.
    pub figures: Option<CorpusFigures>,
    pub counted_at: Option<Timestamp>,
    /// Something may have changed since, and a new count is under way or due.
    pub stale: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CorpusFigures {
    /// min, max, omax, and the manager's own. A layer of another kind than entities has only `gold`.
    pub lenses: Vec<String>,
    pub whole: CorpusPart,
    /// By name. Documents without a partition are under the empty name.
    pub partitions: BTreeMap<String, CorpusPart>,
    pub sets: BTreeMap<String, CorpusPart>,
}

/// Some documents, whether gold or not.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CorpusPart {
    pub documents: u64,
    pub sentences: u64,
    pub tokens: u64,
    /// In the gold.
    #[serde(default)]
    pub chains: u64,
    /// Those of them that have gold, under each lens. By the layer's kind, `mentions` are words (by tag or by relation),
    /// word senses, dropped words or arguments.
    pub gold: BTreeMap<String, CorpusStatistics>,
}

/// What must be known to count a layer.
#[derive(Clone)]
struct Count {
    seat: Seat,
    kind: LayerKind,
    lenses: Vec<String>,
    text_basis: String,
    basis: String,
}

impl Workbench {
    /// The figures as they were last counted. If they are stale, a new count starts in the background.
    pub async fn corpus(&self, actor: &Actor, layer: &LayerName) -> Result<CorpusReport> {
        let count = self.plan_count(actor, layer).await?;
        let (project, subject) = (count.seat.project, count.subject());
        let mut kept = self.kept(project, &subject).await?;
        if kept.as_ref().is_none_or(|kept| kept.basis != count.basis) {
            let (workbench, count) = (self.clone(), count.clone());
            let counting = async move { workbench.count_corpus(&count).await.map(drop) };
            if let Some(chore) = self.start_chore(subject.clone(), counting).await?
                && tokio::time::timeout(PATIENCE, chore).await.is_ok()
            {
                kept = self.kept(project, &subject).await?;
            }
        }
        Ok(count.report(kept))
    }

    /// The figures as they are now, however long that takes.
    pub async fn fresh_corpus(&self, actor: &Actor, layer: &LayerName) -> Result<CorpusReport> {
        let count = self.plan_count(actor, layer).await?;
        Ok(count.report(Some(self.count_corpus(&count).await?)))
    }

    async fn plan_count(&self, actor: &Actor, layer: &LayerName) -> Result<Count> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.managing()?;
        // A mended break adds units, new gold adds a decision, and a ruling on a lens adds an event.
        let newest = query!(
            "SELECT (SELECT MAX(id) FROM unit), (SELECT MAX(id) FROM decision), (SELECT MAX(id) FROM event)"
        );
        let (unit, decision, event): (Option<i64>, Option<i64>, Option<i64>) =
            newest.one(&mut reader).await?;
        let text_basis = digest(&(documents_basis(&mut reader, seat.project).await?, unit));
        let gold = stage_counts(&mut reader, seat.layer).await?.gold;
        let kind = self.schema_of(&mut reader, &seat).await?.kind;
        drop(reader);
        let own = self.custom_lenses(actor, layer).await?;
        let basis = digest(&(&text_basis, decision, event, gold, seat.schema_version, &own));
        let built_in = Lens::ALL.into_iter().map(|lens| lens.name().to_owned());
        let lenses = match kind {
            LayerKind::Entities => built_in.chain(own.into_iter().map(|lens| lens.name)).collect(),
            _ => vec![AS_DECIDED.into()],
        };
        Ok(Count { seat, kind, lenses, text_basis, basis })
    }

    async fn count_corpus(&self, count: &Count) -> Result<Kept<CorpusFigures>> {
        let project = count.seat.project;
        let counting = async {
            let census = self.take_census(project);
            let census = self.kept_or_counted((project, "texts"), count.text_basis.clone(), census).await?;
            let mut figures = CorpusFigures::without_gold(census.figures, &count.lenses);
            for lens in &count.lenses {
                let options = ExportOptions::new(Format::Jsonl, None)
                    .through((lens != AS_DECIDED).then(|| lens.clone()));
                let (layer, kind, lens) = (count.seat.layer_name.clone(), count.kind, lens.clone());
                let add = move |figures: &mut CorpusFigures, document: &Document| {
                    figures.add(document, (&layer, kind), &lens)
                };
                figures = self.fold_gold(&count.seat, options, figures, add).await?;
            }
            Ok(figures)
        };
        self.kept_or_counted((project, &count.subject()), count.basis.clone(), counting).await
    }

    /// Goes through a layer's gold for a caller who has checked permission. Only counts come of it, so nobody
    /// is recorded as having seen the gold.
    pub(super) async fn fold_gold<T: Send + 'static>(
        &self,
        seat: &Seat,
        options: ExportOptions,
        mut sum: T,
        add: impl Fn(&mut T, &Document) + Clone + Send + 'static,
    ) -> Result<T> {
        let options = ExportOptions { layer: Some(seat.layer_name.clone()), ..options };
        let mut export =
            self.export(&Actor::command_line(), &seat.project_name, options).await?.without_kept();
        while let Some(documents) = export.next_batch().await? {
            let add = add.clone();
            let adding = tokio::task::spawn_blocking(move || {
                documents.iter().for_each(|document| add(&mut sum, document));
                sum
            });
            sum = adding.await.map_err(Error::storage)?;
        }
        Ok(sum)
    }
}

impl Count {
    fn subject(&self) -> String {
        format!("layer {}", self.seat.layer)
    }

    fn report(&self, kept: Option<Kept<CorpusFigures>>) -> CorpusReport {
        CorpusReport {
            stale: kept.as_ref().is_none_or(|kept| kept.basis != self.basis),
            counted_at: kept.as_ref().map(|kept| kept.counted_at),
            figures: kept.map(|kept| kept.figures),
        }
    }
}

impl CorpusFigures {
    fn without_gold(census: Census, lenses: &[String]) -> CorpusFigures {
        let part = |TextCounts { documents, sentences, tokens }| {
            let gold = lenses.iter().map(|lens| (lens.clone(), CorpusStatistics::default())).collect();
            CorpusPart { documents, sentences, tokens, chains: 0, gold }
        };
        let parts =
            |counts: BTreeMap<_, _>| counts.into_iter().map(|(name, counts)| (name, part(counts))).collect();
        CorpusFigures {
            lenses: lenses.to_vec(),
            whole: part(census.whole),
            partitions: parts(census.partitions),
            sets: parts(census.sets),
        }
    }

    fn add(&mut self, document: &Document, (layer, kind): (&str, LayerKind), lens: &str) {
        let own = statistics_of(document, layer, kind);
        let counts_chains = self.lenses.first().is_some_and(|first| first == lens);
        let chains = document
            .layers
            .get(layer)
            .filter(|_| counts_chains)
            .map_or(0, |layer| layer.annotation.chains.len());
        let add_to = |part: Option<&mut CorpusPart>| {
            let Some(part) = part else { return };
            part.chains += chains as u64;
            part.gold.get_mut(lens).into_iter().for_each(|gold| gold.merge(&own));
        };
        add_to(Some(&mut self.whole));
        add_to(self.partitions.get_mut(document.partition.as_deref().unwrap_or_default()));
        document.sets.iter().for_each(|set| add_to(self.sets.get_mut(set)));
    }
}
