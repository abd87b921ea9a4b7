//! The mentions of a link, for the fixes that start from links and not from words.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use goldlens_model::{Document, IndexedText, LayerKind, Quotation, Schema, Span};
use serde::Serialize;
use utoipa::ToSchema;

use super::HitId;
use crate::access::Seat;
use crate::search::gold::{GoldUnit, quote};
use crate::search::index::link_uses::{LinkUse, LinkedMention};
use crate::search::index::{Index, Labels};
use crate::{Actor, Error, LayerName, Result, Workbench};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct MentionLine {
    /// Names the mention for as long as its unit's gold stays as it is.
    pub id: String,
    pub unit: i64,
    pub document: String,
    pub language: Option<String>,
    pub quotation: Quotation,
    pub label: String,
}

/// A spelling or a label, and how many mentions have it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct MentionTally {
    pub name: String,
    pub count: u64,
}

/// A judge or a manager in a layer that has links.
#[derive(Clone)]
pub(crate) struct LinkSeat {
    pub seat: Seat,
    pub schema: Arc<Schema>,
}

/// The units of some mentions.
pub(crate) struct MentionUnits {
    units: BTreeMap<i64, GoldUnit>,
    schema: Arc<Schema>,
}

impl MentionTally {
    /// The commonest first, and then the longest.
    pub(crate) fn of<'a>(names: impl Iterator<Item = &'a str>) -> Vec<MentionTally> {
        let mut counts = HashMap::<&str, u64>::new();
        names.for_each(|name| *counts.entry(name).or_default() += 1);
        let mut counts = Vec::from_iter(counts);
        counts.sort_unstable_by_key(|(name, count)| (std::cmp::Reverse((*count, name.len())), *name));
        counts.into_iter().map(|(name, count)| MentionTally { name: name.into(), count }).collect()
    }
}

impl MentionUnits {
    pub fn lines<'a>(&self, mentions: impl IntoIterator<Item = &'a LinkedMention>) -> Vec<MentionLine> {
        let line = |LinkedMention { hit, label, .. }: &LinkedMention| {
            let unit = self.unit_of(hit)?;
            Some(MentionLine {
                id: hit.to_string(),
                unit: hit.unit,
                document: unit.document.clone(),
                language: unit.language.clone(),
                quotation: quote(&IndexedText::new(&unit.text), hit.range),
                label: self.schema.label(*label)?.name.clone(),
            })
        };
        mentions.into_iter().filter_map(line).collect()
    }

    /// What a linker needs: the unit as a document, its mentions, and which of them this is.
    pub fn setting(&self, hit: &HitId) -> Option<(Document, Vec<Span>, usize)> {
        let unit = self.unit_of(hit)?;
        let mut gold = unit.gold.clone();
        self.schema.decode_labels(&mut gold);
        let document =
            Document { text: unit.text.clone(), language: unit.language.clone(), ..Document::default() };
        Some((document, gold.spans, hit.span? as usize))
    }

    /// An index that is behind must not show gold that has gone.
    fn unit_of(&self, hit: &HitId) -> Option<&GoldUnit> {
        self.units.get(&hit.unit).filter(|unit| unit.decision == hit.decision)
    }
}

impl Workbench {
    pub(crate) async fn link_seat(&self, actor: &Actor, layer: &LayerName) -> Result<LinkSeat> {
        let (seat, schema) = self.searcher(actor, layer).await?;
        match schema.kind == LayerKind::Entities && schema.links {
            true => Ok(LinkSeat { seat, schema }),
            false => Err(Error::not_found("This layer has no links.")),
        }
    }

    /// The same, once the index has taken in all the gold: for a change or a list that must miss nothing.
    pub(crate) async fn link_seat_with_whole_gold(
        &self,
        actor: &Actor,
        layer: &LayerName,
    ) -> Result<LinkSeat> {
        let place = self.link_seat(actor, layer).await?;
        self.all_gold_names(place.seat.layer).await?;
        Ok(place)
    }

    /// With the number of units that could not be read yet.
    pub(crate) async fn count_links(&self, place: &LinkSeat) -> Result<(Vec<(String, u64)>, u64)> {
        self.read_links(&place.seat, |index| index.link_counts()).await
    }

    /// With the number of units that could not be read yet.
    pub(crate) async fn uses_of_links(
        &self,
        place: &LinkSeat,
        is_wanted: impl Fn(&str) -> bool + Send + 'static,
    ) -> Result<(Vec<LinkUse>, u64)> {
        let schema = place.schema.clone();
        self.read_links(&place.seat, move |index| index.link_uses(&Labels::new(&schema), is_wanted)).await
    }

    pub(crate) async fn mention_units(&self, place: &LinkSeat, mut units: Vec<i64>) -> Result<MentionUnits> {
        units.sort_unstable();
        units.dedup();
        let units = GoldUnit::read(&mut self.db.read().await?, units).await?;
        Ok(MentionUnits { units, schema: place.schema.clone() })
    }

    async fn read_links<T: Send + 'static>(
        &self,
        seat: &Seat,
        read: impl FnOnce(&Index) -> Vec<T> + Send + 'static,
    ) -> Result<(Vec<T>, u64)> {
        let index = self.current_index(seat.layer).await?;
        let behind = index.behind;
        let (found, newest) = index.read(move |index| (read(index), index.newest)).await?;
        self.note_gold_seen_up_to(seat, newest.filter(|_| !found.is_empty())).await?;
        Ok((found, behind))
    }
}
