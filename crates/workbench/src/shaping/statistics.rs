//! A corpus's statistics: of the whole, each partition and each set, under each lens. The gold is read as a
//! release reads it, so the two cannot differ.

use std::collections::BTreeMap;
use std::sync::Arc;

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
use crate::export::{self, GoldReader, LayerView};
use crate::gold_stamp::GoldStamp;
use crate::kept_results::patience_with;
use crate::lenses::LensChoice;
use crate::releases::StoredLens;
use crate::threads::off_thread;
use crate::{Actor, Error, ExportOptions, LayerName, Result, Timestamp, Workbench};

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
    gold_units: u64,
    text_basis: String,
    basis: String,
}

impl Workbench {
    /// The figures as they were last counted. If they are stale, a new count starts in the background.
    pub async fn corpus(&self, actor: &Actor, layer: &LayerName) -> Result<CorpusReport> {
        let count = self.plan_count(actor, layer).await?;
        let (project, subject, units) = (count.seat.project, count.subject(), count.gold_units);
        let mut kept = self.kept(project, &subject).await?;
        if kept.as_ref().is_none_or(|kept| kept.basis != count.basis) {
            let (workbench, count) = (self.clone(), count.clone());
            let counting = async move { workbench.count_corpus(&count).await.map(drop) };
            if let Some(chore) = self.start_chore(subject.clone(), counting).await?
                && tokio::time::timeout(patience_with(units), chore).await.is_ok()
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
        let mended = query!(
            "SELECT MAX((SELECT MAX(e.id) FROM event e WHERE e.layer = l.id AND e.kind = 'mended')) FROM layer l WHERE l.project = $1",
            seat.project
        );
        let mended: Option<i64> = mended.one(&mut reader).await?;
        let text_basis = digest(&(documents_basis(&mut reader, seat.project).await?, mended));
        let stamp = GoldStamp::read(&mut reader, &seat).await?;
        let kind = self.schema_of(&mut reader, &seat).await?.kind;
        drop(reader);
        let own = self.custom_lenses(actor, layer).await?;
        let basis = digest(&(&text_basis, stamp, seat.schema_version, &own));
        let built_in = Lens::ALL.into_iter().map(|lens| lens.name().to_owned());
        let lenses = match kind {
            LayerKind::Entities => built_in.chain(own.into_iter().map(|lens| lens.name)).collect(),
            _ => vec![AS_DECIDED.into()],
        };
        Ok(Count { seat, kind, lenses, gold_units: stamp.gold_units, text_basis, basis })
    }

    async fn count_corpus(&self, count: &Count) -> Result<Kept<CorpusFigures>> {
        let project = count.seat.project;
        let counting = async {
            let census = self.take_census(project);
            let census = self.kept_or_counted((project, "texts"), count.text_basis.clone(), census).await?;
            self.count_gold(count, CorpusFigures::without_gold(census.figures, &count.lenses)).await
        };
        self.kept_or_counted((project, &count.subject()), count.basis.clone(), counting).await
    }

    /// One pass gives every lens.
    async fn count_gold(&self, count: &Count, mut figures: CorpusFigures) -> Result<CorpusFigures> {
        let (Seat { project, layer, account, .. }, kind) = (&count.seat, count.kind);
        let _turn = self.exporters.acquire().await.map_err(Error::storage)?;
        self.refresh_lenses(*layer).await?;
        let bases = self.local_links(*project, *layer).await?;
        let mut snapshot = self.db.snapshot().await?;
        let seat = Seat::of(&mut snapshot, *account, *layer).await?;
        let schema = self.schema_of(&mut snapshot, &seat).await?;
        let mut own = StoredLens::load(&mut snapshot, *layer, None).await?;
        let view = |name: &String| {
            let custom = own.extract_if(.., |lens| lens.name == *name).next();
            let lens = custom.as_ref().map_or(name.parse().ok(), |custom| custom.rule.base);
            let choice = LensChoice { lens, verified_only: false };
            (name.clone(), LayerView::new(&seat.layer_name, &schema, choice, custom).with_bases(&bases))
        };
        let views: Arc<[_]> = count.lenses.iter().map(view).collect();
        let mut reader = GoldReader::new(snapshot, vec![(seat, schema, export::AS_DECIDED)], None);
        reader.splits = true;
        while let Some(documents) = reader.next().await? {
            let views = views.clone();
            let adding = off_thread(move || {
                for mut gold in documents {
                    let layers = Vec::from_iter(views.iter().map(|(_, view)| view.copy_of(&gold)));
                    for ((lens, view), layer) in views.iter().zip(layers) {
                        gold.document.layers.extend(layer.map(|layer| (view.layer.clone(), layer)));
                        figures.add(&gold.document, (&view.layer, kind), lens);
                    }
                }
                figures
            });
            figures = adding.await?;
        }
        Ok(figures)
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
            let adding = off_thread(move || {
                documents.iter().for_each(|document| add(&mut sum, document));
                sum
            });
            sum = adding.await?;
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
