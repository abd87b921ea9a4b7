//! What changed between two releases, or between one and the gold as it is now. Both sides come in the order of
//! their documents, so neither is held in memory.

mod definitions;
mod kept;
mod mentions;

use std::collections::{BTreeMap, VecDeque};

use goldlens_model::{LayerKind, Quotation, Span};
use serde::Serialize;
use utoipa::ToSchema;

pub use self::kept::RecentReleaseChanges;
use self::mentions::Comparison;
use super::storage::{ChunkReader, FrozenLayer, StoredRelease};
use crate::access::Seat;
use crate::export::{GoldDocument, GoldOrigin};
use crate::kept_results::Meter;
use crate::threads::off_thread;
use crate::{Actor, Error, Result, Workbench};

const NAMED_DOCUMENTS: usize = 10;

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct ReleaseChanges {
    pub from: String,
    /// Null for the gold as it is now.
    pub to: Option<String>,
    pub added: ChangedDocuments,
    pub removed: ChangedDocuments,
    /// Their gold differs, or covers other units.
    pub changed: ChangedDocuments,
    /// Their gold is the same, and MAX or OMAX splits it differently.
    pub split_differently: ChangedDocuments,
    /// They are in other sets, or another partition.
    pub regrouped: ChangedDocuments,
    pub layers: Vec<ReleaseLayerChanges>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct ChangedDocuments {
    pub count: u64,
    /// The ids of the first ten.
    pub first: Vec<String>,
}

/// Labels have their newer names, so a rename or a merge changes no mention.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct ReleaseLayerChanges {
    pub layer: String,
    pub kind: LayerKind,
    pub kinds: BTreeMap<MentionChange, u64>,
    /// A change to an arc counts under the arc's label.
    pub labels: BTreeMap<String, ChangeCounts>,
    /// The first few of each kind.
    pub examples: Vec<ChangeExample>,
    /// Changes to the schema and to the manager's lenses, as sentences.
    pub definitions: Vec<String>,
    /// The guideline's lines that were taken out, after `-`, or put in, after `+`.
    pub guideline: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum MentionChange {
    Added,
    Removed,
    Boundary,
    Label,
    Link,
    Feature,
    Arc,
    Chain,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct ChangeCounts {
    pub added: u64,
    pub removed: u64,
    pub changed: u64,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ChangeExample {
    pub kind: MentionChange,
    pub document: String,
    pub quotation: Quotation,
    /// Offsets count from the start of the quotation's `before`.
    pub before: Vec<Span>,
    pub after: Vec<Span>,
    /// The features, arcs and chains in question, in words: before, and after.
    pub details: [Vec<String>; 2],
}

impl MentionChange {
    pub fn title(self) -> &'static str {
        match self {
            MentionChange::Added => "Added",
            MentionChange::Removed => "Removed",
            MentionChange::Boundary => "Other boundaries",
            MentionChange::Label => "Another label",
            MentionChange::Link => "Another link",
            MentionChange::Feature => "Other features",
            MentionChange::Arc => "Other arcs",
            MentionChange::Chain => "Other chains",
        }
    }
}

impl ChangedDocuments {
    fn note(&mut self, gold: &GoldDocument) {
        self.count += 1;
        if self.first.len() < NAMED_DOCUMENTS {
            self.first.push(gold.document.id.clone());
        }
    }
}

impl ReleaseChanges {
    /// Each group of documents, under words that follow "documents".
    pub fn documents(&self) -> [(&'static str, &ChangedDocuments); 5] {
        [
            ("added", &self.added),
            ("removed", &self.removed),
            ("changed", &self.changed),
            ("split differently by MAX or OMAX", &self.split_differently),
            ("in other sets or partitions", &self.regrouped),
        ]
    }

    pub fn is_empty(&self) -> bool {
        self.documents().iter().all(|(_, documents)| documents.count == 0)
            && self.layers.iter().all(|layer| layer.definitions.is_empty() && layer.guideline.is_empty())
    }
}

impl Workbench {
    /// Without `to`, up to the gold as it is now.
    pub async fn release_changes(
        &self,
        actor: &Actor,
        project: &str,
        from: &str,
        to: Option<&str>,
    ) -> Result<ReleaseChanges> {
        let seats = Seat::managing_project(&mut self.db.read().await?, actor, project).await?;
        self.compare_releases((actor, &seats), from, to, Meter::default()).await
    }

    async fn compare_releases(
        &self,
        (actor, seats): (&Actor, &[Seat]),
        from: &str,
        to: Option<&str>,
        meter: Meter,
    ) -> Result<ReleaseChanges> {
        let _turns = self.exporters.acquire_many(2).await.map_err(Error::storage)?;
        let (old_layers, old) = self.open_release(seats[0].project, from).await?;
        let (new_layers, new) = match to {
            Some(to) => self.open_release(seats[0].project, to).await?,
            None => self.gold_now(actor, seats).await.map(|(layers, now)| (layers, GoldOrigin::Now(now)))?,
        };
        for seat in seats {
            self.note_gold_seen(seat).await?;
        }

        let mut layers: Vec<Comparison> = Vec::new();
        for seat in seats {
            let sides =
                [&old_layers, &new_layers].map(|layers| layers.iter().find(|layer| layer.id == seat.layer));
            layers.extend(Comparison::new(sides));
        }
        let changes = ReleaseChanges { from: from.into(), to: to.map(String::from), ..Default::default() };
        meter.send_modify(|progress| {
            progress.units = new_layers.iter().map(|layer| layer.summary.units).sum()
        });
        let (mut origins, mut walk) = ([old, new], Walk { changes, layers, sides: Default::default() });
        while walk.sides.iter().any(|side| !side.has_ended) {
            for (origin, side) in
                origins.iter_mut().zip(&mut walk.sides).filter(|(_, side)| side.is_waiting())
            {
                let documents = origin.next().await?;
                side.has_ended = documents.is_none();
                side.read = documents.unwrap_or_default().into();
                side.units += side.read.iter().flat_map(|gold| gold.units.values()).sum::<u64>();
            }
            walk = off_thread(move || walk.advance()).await?;
            meter.send_modify(|progress| progress.units_done = walk.sides[1].units);
        }
        Ok(ReleaseChanges {
            layers: walk.layers.into_iter().map(Comparison::finish).collect(),
            ..walk.changes
        })
    }

    async fn open_release(&self, project: i64, name: &str) -> Result<(Vec<FrozenLayer>, GoldOrigin)> {
        let mut snapshot = self.db.snapshot().await?;
        let release = StoredRelease::named(&mut snapshot, project, name).await?;
        Ok((release.manifest.layers, GoldOrigin::Release(ChunkReader::new(snapshot, release.id))))
    }
}

/// A comparison under way.
struct Walk {
    changes: ReleaseChanges,
    layers: Vec<Comparison>,
    /// The older first.
    sides: [Side; 2],
}

#[derive(Default)]
struct Side {
    read: VecDeque<GoldDocument>,
    has_ended: bool,
    units: u64,
}

impl Side {
    fn is_waiting(&self) -> bool {
        self.read.is_empty() && !self.has_ended
    }
}

impl Walk {
    /// Until a side has to be read further.
    fn advance(mut self) -> Walk {
        while !self.sides.iter().any(Side::is_waiting)
            && let Some(number) = self.sides.iter().filter_map(|side| Some(side.read.front()?.number)).min()
        {
            let pair = self.sides.each_mut().map(|side| side.read.pop_front_if(|gold| gold.number == number));
            self.compare(pair.each_ref().map(Option::as_ref));
        }
        self
    }

    fn compare(&mut self, [was, is]: [Option<&GoldDocument>; 2]) {
        let differing = self.layers.iter_mut().map(|layer| layer.compare([was, is]));
        let (gold_differs, split_differs) =
            differing.fold((false, false), |all, one| (all.0 | one.0, all.1 | one.1));
        let changes = &mut self.changes;
        match (was, is) {
            (Some(was), Some(is)) => {
                if gold_differs {
                    changes.changed.note(is);
                } else if split_differs {
                    changes.split_differently.note(is);
                }
                if (&was.document.sets, &was.document.partition)
                    != (&is.document.sets, &is.document.partition)
                {
                    changes.regrouped.note(is);
                }
            }
            (Some(was), None) => changes.removed.note(was),
            (None, is) => is.into_iter().for_each(|is| changes.added.note(is)),
        }
    }
}
