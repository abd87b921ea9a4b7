//! Finding words in the index, and how each occurrence stands to the mentions.

use goldlens_model::{LabelId, Range, Schema};

use super::{EntityId, Entry, Index, Mark, NO_ENTITY, Phrase, Term, is_lowercase};
use crate::search::choices::wording;
use crate::{HitStanding, Timestamp, TreatmentCount};

#[derive(Clone, Copy)]
pub struct Hit<'a> {
    pub entry: &'a Entry,
    pub range: Range,
    pub standing: HitStanding,
    /// The mention that the words are, or the shortest that they lie within.
    pub mark: Option<&'a Mark>,
}

/// A treatment, as numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Way {
    pub standing: HitStanding,
    /// Today's, after any merge.
    pub label: Option<LabelId>,
    pub entity: EntityId,
}

/// Reads stored label ids under today's schema.
pub struct Labels<'a> {
    schema: &'a Schema,
    today: Vec<LabelId>,
}

impl<'a> Labels<'a> {
    pub fn new(schema: &'a Schema) -> Labels<'a> {
        let last = schema.labels.iter().chain(&schema.arc_labels).map(|label| label.id).max().unwrap_or(0);
        Labels { schema, today: (0..=last).map(|id| schema.label(id).map_or(id, |label| label.id)).collect() }
    }

    pub fn today(&self, stored: LabelId) -> LabelId {
        self.today.get(stored as usize).copied().unwrap_or(stored)
    }

    pub fn name(&self, label: Option<LabelId>) -> Option<String> {
        Some(self.schema.label(label?)?.name.clone())
    }
}

impl Way {
    pub fn bare(standing: HitStanding) -> Way {
        Way { standing, label: None, entity: NO_ENTITY }
    }

    /// Its label or, in a linguistic layer, what was chosen.
    pub fn name(self, index: &Index, labels: &Labels) -> Option<String> {
        Some(wording(index.kind, &labels.name(self.label)?, index.value(self.entity)))
    }

    pub fn counted(self, index: &Index, labels: &Labels, count: u64) -> TreatmentCount {
        TreatmentCount {
            standing: self.standing,
            label: self.name(index, labels),
            link: index.link(self.entity),
            count,
        }
    }
}

impl Hit<'_> {
    pub fn way(&self, labels: &Labels) -> Way {
        let label = self.mark.map(|mark| labels.today(mark.label));
        Way { standing: self.standing, label, entity: self.mark.map_or(NO_ENTITY, |mark| mark.entity) }
    }

    pub fn links_to(&self, entity: EntityId) -> bool {
        self.mark.is_some_and(|mark| {
            mark.entity == entity || self.entry.aliases.contains(&(mark.position, entity))
        })
    }

    /// When a reviewer last wrote a note on these words.
    pub fn noted_at(&self) -> Option<Timestamp> {
        self.entry.notes.iter().find(|(range, _)| range.overlaps(self.range)).map(|(_, at)| *at)
    }
}

impl Index {
    /// Every occurrence of the phrase or, if it is empty, every mention, in the order of the corpus.
    pub fn each_hit<'a>(&'a self, phrase: &Phrase, mut found: impl FnMut(Hit<'a>)) {
        let pattern = self.lexicon.pattern(phrase);
        let slots = match phrase.is_empty() {
            true => (0..self.entries.len() as u32).collect(),
            false => self.lexicon.candidates(&pattern, self.entries.len()),
        };
        let mut entries: Vec<&Entry> = slots.into_iter().map(|slot| &self.entries[slot as usize]).collect();
        entries.sort_by_key(|entry| entry.unit);
        let mut hits = Vec::new();
        for entry in entries {
            if phrase.is_empty() {
                entry.marks.iter().for_each(|mark| found(entry.mention(mark)));
                continue;
            }
            for terms in entry.terms.windows(pattern.len()) {
                if pattern.fits(terms.iter().map(|term| term.word)) {
                    entry.hits_at(terms, phrase.widens, |hit| hits.push(hit));
                }
            }
            entry.hits_in_split(&pattern, phrase.widens, |hit| hits.push(hit));
            for mark in entry.marks.iter().filter(|mark| mark.cuts_word) {
                let words = &self.names.all()[mark.name as usize].words;
                if words.len() == pattern.len() && pattern.fits(words.iter().copied()) {
                    hits.push(entry.mention(mark));
                }
            }
            hits.sort_by_key(|hit| (hit.range.reading_order(), hit.mark.map(|mark| mark.position)));
            hits.dedup_by_key(|hit| (hit.range, hit.mark.map(|mark| mark.position)));
            hits.drain(..).for_each(&mut found);
        }
    }
}

impl Entry {
    fn mention<'a>(&'a self, mark: &'a Mark) -> Hit<'a> {
        Hit { entry: self, range: mark.range, standing: HitStanding::Marked, mark: Some(mark) }
    }

    /// One hit for these terms, or one for each mention that is stacked on them.
    pub(super) fn hits_at<'a>(&'a self, terms: &[Term], widens: bool, mut found: impl FnMut(Hit<'a>)) {
        let range = terms[0].range().union(terms[terms.len() - 1].range());
        let before_end = &self.marks[..self.marks.partition_point(|mark| mark.range.start < range.end)];
        let near = before_end.iter().rev().take_while(|mark| mark.reach > range.start);
        let (mut is_marked, mut is_touched, mut longer) = (false, false, None);
        for mark in near.filter(|mark| mark.range.overlaps(range)) {
            if mark.range == range || widens && mark.range.contains(range) {
                is_marked = true;
                found(self.mention(mark));
            } else if mark.range.contains(range) {
                longer = Some(mark);
                break;
            }
            is_touched = true;
        }
        let standing = match longer {
            _ if is_marked => return,
            Some(_) => HitStanding::WithinLonger,
            None if is_touched => HitStanding::PartlyMarked,
            None if is_lowercase(terms) => HitStanding::Lowercase,
            None => HitStanding::Unmarked,
        };
        found(Hit { entry: self, range, standing, mark: longer });
    }
}
