//! The gold by link: how often each is used, and where.

use std::sync::Arc;

use goldlens_model::{LabelId, Link};
use rustc_hash::FxHashMap;

use super::{EntityId, Entry, Index, Labels, Mark, NO_ENTITY};
use crate::search::fixes::HitId;

pub(crate) struct LinkUse {
    /// As `Link::resolved` spells it.
    pub id: String,
    /// As the gold spells it somewhere.
    pub link: Link,
    /// In the order of the corpus. Never empty.
    pub mentions: Vec<LinkedMention>,
}

#[derive(Clone, Hash)]
pub(crate) struct LinkedMention {
    pub hit: HitId,
    /// In one spelling for all that differ only in case or accents.
    pub words: Arc<str>,
    /// Today's, after any merge.
    pub label: LabelId,
}

impl Index {
    /// Each resolved link that is not a NIL, with its number of mentions.
    pub(crate) fn link_counts(&self) -> Vec<(String, u64)> {
        let mut counts = vec![0; self.entities.len() + 1];
        self.each_link(|_, _, entity| counts[entity as usize] += 1);
        let used = self.entity_ids.iter().map(|(id, entity)| (id, counts[*entity as usize]));
        used.filter(|(id, count)| *count > 0 && !is_nil(id))
            .map(|(id, count)| (id.to_string(), count))
            .collect()
    }

    /// In the order of their ids.
    pub(crate) fn link_uses(&self, labels: &Labels, is_wanted: impl Fn(&str) -> bool) -> Vec<LinkUse> {
        let mut wanted = Vec::from_iter(self.entity_ids.iter().filter(|(id, _)| is_wanted(id)));
        wanted.sort_unstable();
        let mut places = vec![None; self.entities.len() + 1];
        (0u32..).zip(&wanted).for_each(|(place, (_, entity))| places[**entity as usize] = Some(place));
        let (mut mentions, mut names) =
            (vec![Vec::new(); wanted.len()], FxHashMap::<u32, Arc<str>>::default());
        self.each_link(|entry, mark, entity| {
            let Some(place) = places[entity as usize] else { return };
            let words = names
                .entry(mark.name)
                .or_insert_with(|| Arc::from(&*self.names()[mark.name as usize].surface));
            let decision = entry.decision.unwrap_or_default();
            let hit = HitId { unit: entry.unit, decision, range: mark.range, span: Some(mark.position) };
            mentions[place as usize].push(LinkedMention {
                hit,
                words: words.clone(),
                label: labels.today(mark.label),
            });
        });
        let used = wanted.into_iter().zip(mentions).filter(|(_, mentions)| !mentions.is_empty());
        let uses = used.filter_map(|((id, entity), mut mentions)| {
            mentions.sort_by_key(|mention| mention.hit);
            mentions.dedup_by_key(|mention| mention.hit);
            Some(LinkUse { id: id.to_string(), link: self.link(*entity)?, mentions })
        });
        uses.collect()
    }

    /// A mention's link and the further ones that it accepts. One that is in a NIL cluster is not also plain NIL.
    fn each_link(&self, mut found: impl FnMut(&Entry, &Mark, EntityId)) {
        let nil = self.entity_id(&Link::nil());
        let is_cluster = |entity| self.link(entity).is_some_and(|link| link.nil_cluster().is_some());
        for entry in &self.entries {
            for mark in entry.marks.iter().filter(|mark| mark.entity != NO_ENTITY) {
                let own = &entry.aliases
                    [entry.aliases.partition_point(|(position, _)| *position < mark.position)..];
                let own = own.iter().take_while(|(position, _)| *position == mark.position);
                let further = own.map(|(_, entity)| *entity).filter(|entity| *entity != mark.entity);
                if Some(mark.entity) != nil || !further.clone().any(is_cluster) {
                    found(entry, mark, mark.entity);
                }
                further.for_each(|entity| found(entry, mark, entity));
            }
        }
    }
}

/// Of a resolved link.
pub(crate) fn is_nil(id: &str) -> bool {
    id == "NIL" || id.starts_with("NIL:")
}
