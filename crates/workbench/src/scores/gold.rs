//! The gold that runs are scored against, as it is now or as a release holds it, under each of its lenses.

use std::borrow::Cow;
use std::sync::Arc;

use goldlens_lenses::Lens;
use goldlens_metrics::scoring::Answer;
use goldlens_model::{DocumentLayer, LayerKind, Schema};

use crate::access::Seat;
use crate::db::Connection;
use crate::export::{AS_DECIDED, GoldDocument, GoldOrigin, GoldReader, LayerView, summarise};
use crate::lenses::LensChoice;
use crate::releases::{ChunkReader, StoredLens, StoredRelease};
use crate::runs::RunAnswer;
use crate::{Error, ExportSummary, Result, Workbench};

/// The table of the lens with this name says which links name one entity. It is no view of the gold.
pub const SAME_AS_LENS: &str = "same-as";
pub(super) const NO_LENS: &str = "gold";

pub(super) struct ScoredGold {
    seat: Seat,
    release: Option<i64>,
    pub schema: Arc<Schema>,
    pub summary: ExportSummary,
    /// Never empty.
    pub lenses: Vec<ScoredLens>,
}

pub(super) struct ScoredLens {
    pub name: String,
    view: LayerView,
    is_custom: bool,
}

pub fn scored_lens_title(name: &str) -> String {
    match name.parse::<Lens>() {
        Ok(_) => name.to_uppercase(),
        Err(_) if name == NO_LENS => "As decided".into(),
        Err(_) => name.into(),
    }
}

impl Workbench {
    pub(super) async fn scored_gold(
        &self,
        snapshot: &mut Connection,
        seat: &Seat,
        release: Option<i64>,
    ) -> Result<ScoredGold> {
        let seat = Seat::of(snapshot, seat.account, seat.layer).await?;
        let (name, schema, summary, own) = match release {
            None => (
                seat.layer_name.clone(),
                self.schema_of(snapshot, &seat).await?,
                summarise(snapshot, seat.layer, None).await?,
                StoredLens::load(snapshot, seat.layer, None).await?,
            ),
            Some(id) => {
                let mut layers =
                    StoredRelease::load(snapshot, id).await?.into_iter().flat_map(|it| it.manifest.layers);
                let lacking = || Error::not_found("The release does not hold this layer.");
                let frozen = layers.find(|frozen| frozen.id == seat.layer).ok_or_else(lacking)?;
                (frozen.name, Arc::new(frozen.schema), frozen.summary, frozen.lenses)
            }
        };
        let lens = |title: &str, lens: Option<Lens>, custom: Option<StoredLens>| ScoredLens {
            name: title.into(),
            is_custom: custom.is_some(),
            view: LayerView::new(&name, &schema, LensChoice { lens, verified_only: false }, custom),
        };
        let built_in = Lens::ALL.into_iter().filter(|_| schema.kind == LayerKind::Entities);
        let mut lenses: Vec<_> = built_in.map(|base| lens(base.name(), Some(base), None)).collect();
        lenses.push(lens(NO_LENS, None, None));
        for custom in own.into_iter().filter(|custom| custom.name != SAME_AS_LENS) {
            lenses.push(lens(&custom.name.clone(), custom.rule.base, Some(custom)));
        }
        Ok(ScoredGold { seat, release, schema, summary, lenses })
    }
}

impl ScoredGold {
    pub fn open(&self, snapshot: Connection) -> GoldOrigin {
        match self.release {
            Some(release) => GoldOrigin::Release(ChunkReader::new(snapshot, release)),
            None => {
                let layer = (self.seat.clone(), self.schema.clone(), AS_DECIDED);
                let mut reader = GoldReader::new(snapshot, vec![layer], None);
                reader.splits = true;
                GoldOrigin::Now(reader)
            }
        }
    }

    pub fn units_in(&self, documents: &[GoldDocument]) -> u64 {
        documents.iter().filter_map(|gold| gold.units.get(&self.lenses[0].view.layer)).sum()
    }
}

impl ScoredLens {
    /// `None` where a release has the document for the sake of other layers.
    pub fn gold(&self, gold: &GoldDocument) -> Option<DocumentLayer> {
        self.view.copy_of(gold)
    }

    /// A manager's lens filters and maps the run too, or all that it leaves out would count as spurious.
    pub fn answer<'a>(&self, answer: Option<&'a RunAnswer>) -> Option<Cow<'a, RunAnswer>> {
        Some(match answer? {
            Ok(layer) if self.is_custom => Cow::Owned(Ok(self.view.mapped(layer.clone(), &mut 0))),
            answer => Cow::Borrowed(answer),
        })
    }
}

pub(super) fn as_answer(answer: Option<&RunAnswer>) -> Answer<'_> {
    match answer {
        None => Answer::Missing,
        Some(Ok(layer)) => Answer::Given(layer),
        Some(Err(reason)) => Answer::Failed(reason),
    }
}

impl GoldOrigin {
    pub(super) fn snapshot(&mut self) -> &mut Connection {
        match self {
            GoldOrigin::Now(reader) => &mut reader.snapshot,
            GoldOrigin::Release(reader) => &mut reader.snapshot,
        }
    }

    /// Those of these documents, which are in order, that have gold.
    pub(super) async fn only(&mut self, numbers: &[i64]) -> Result<Vec<GoldDocument>> {
        let (mut found, mut reached) = (Vec::new(), 0);
        for &number in numbers {
            if number <= reached {
                continue;
            }
            match self {
                GoldOrigin::Now(reader) => (reader.last_document, reader.documents_at_once) = (number - 1, 1),
                GoldOrigin::Release(reader) => reader.last_document = number - 1,
            }
            let batch = self.next().await?.unwrap_or_default();
            reached = batch.last().map_or(number, |last| last.number);
            found.extend(batch.into_iter().filter(|gold| numbers.contains(&gold.number)));
        }
        Ok(found)
    }
}
