//! One layer's gold in memory: each unit's terms and mentions as numbers, and the units that hold each word.
//! It keeps label ids as they were stored, so a rename or a merge changes nothing here. No I/O.
//!
//! In a linguistic layer a mark is a `Choice`, and its entity is the number of that choice's value.

mod hits;
mod lexicon;
pub mod link_uses;
mod multiword;
mod names;

use std::collections::HashMap;
use std::sync::Arc;

use goldlens_model::{IndexedText, LabelId, LayerKind, Link, Offset, Range, Span};
use rustc_hash::FxHashMap;

pub use hits::{Hit, Labels, Way};
use lexicon::{Lexicon, Word};
pub use lexicon::{Phrase, literally, unquoted};
pub use names::Name;
use names::Names;

use super::choices::further_keys;
use super::gold::GoldUnit;
use super::terms::{self, Case};
use crate::Timestamp;
use crate::linking::SharedGoldNames;

pub type EntityId = u32;
pub const NO_ENTITY: EntityId = 0;

#[derive(Default)]
pub struct Index {
    pub kind: LayerKind,
    entries: Vec<Entry>,
    slots: FxHashMap<i64, u32>,
    lexicon: Lexicon,
    names: Names,
    entity_ids: HashMap<String, EntityId>,
    /// For each entity from 1, the first spelling that was met and a hash of its resolved form.
    entities: Vec<(Link, i64)>,
    value_ids: FxHashMap<Arc<str>, EntityId>,
    /// The distinct values of choices, from 1.
    values: Vec<Arc<str>>,
    /// When the latest gold in it was decided.
    pub newest: Option<Timestamp>,
    /// Without the hidden tests.
    pub gold_names: SharedGoldNames,
}

/// A unit. It is empty while the unit has no gold.
#[derive(Default)]
pub struct Entry {
    pub unit: i64,
    pub decision: Option<i64>,
    document: i64,
    is_test: bool,
    terms: Box<[Term]>,
    split: multiword::SplitTerms,
    /// In reading order.
    marks: Box<[Mark]>,
    /// What else a link search finds a span by, with its position: further links, and its NIL cluster.
    /// Likewise a sense's lemma, and the other senses that it accepts.
    aliases: Box<[(u32, EntityId)]>,
    /// Latest first.
    notes: Box<[(Range, Timestamp)]>,
}

/// Terms are most of the index, so start, length and case share four bytes.
#[derive(Clone, Copy)]
struct Term {
    word: Word,
    packed: u32,
}

const _: () = assert!(goldlens_model::limits::UNIT_CHARS < 1 << 20 && terms::LONGEST_TERM < 1 << 10);

impl Term {
    fn new(word: Word, range: Range, case: Case) -> Term {
        Term { word, packed: range.start.0.unsigned_abs() << 12 | (range.len() as u32) << 2 | case as u32 }
    }

    fn range(self) -> Range {
        let start = (self.packed >> 12) as i32;
        Range::new(start, start + (self.packed >> 2 & 0x3ff) as i32)
    }

    fn case(self) -> Case {
        [Case::None, Case::Lower, Case::Capital][(self.packed & 3) as usize]
    }
}

fn is_lowercase(terms: &[Term]) -> bool {
    terms.iter().map(|term| term.case()).max() == Some(Case::Lower)
}

/// A gold span, or a choice.
#[derive(Clone, Copy)]
pub struct Mark {
    /// Without white space at its ends.
    pub range: Range,
    /// Among the spans or the choices of the decision.
    pub position: u32,
    /// The furthest end of this mark and those before it.
    reach: Offset,
    name: u32,
    label: LabelId,
    entity: EntityId,
    is_lowercase: bool,
    /// It starts or ends inside a word, so its terms are not the text's.
    cuts_word: bool,
}

// Some layers have a mark on every word.
const _: () = assert!(size_of::<Mark>() <= 32);

impl Index {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Whether it has the unit as it is now.
    pub fn holds(&self, unit: i64, decision: Option<i64>, is_test: bool) -> bool {
        let entry = self.slots.get(&unit).map(|slot| &self.entries[*slot as usize]);
        entry.and_then(|it| Some((it.decision?, it.is_test))) == decision.map(|decision| (decision, is_test))
    }

    /// Replaces what the index holds of a unit.
    pub fn set(&mut self, unit: i64, gold: Option<&GoldUnit>) {
        let slot = *self.slots.entry(unit).or_insert_with(|| {
            self.entries.push(Entry::default());
            self.entries.len() as u32 - 1
        });
        let old = std::mem::take(&mut self.entries[slot as usize]);
        self.names.count(&old, -1);
        let new = gold.map(|gold| self.entry(slot, gold, !old.terms.is_empty())).unwrap_or_default();
        self.names.count(&new, 1);
        match gold.filter(|gold| !gold.is_test && gold.gold.spans.iter().any(|span| span.link.is_some())) {
            Some(GoldUnit { document_id, text, gold, language, .. }) => {
                self.gold_names.set(
                    (*document_id, unit),
                    Some((&IndexedText::new(text), gold)),
                    language.as_deref(),
                );
            }
            None if old.decision.is_some() => self.gold_names.set((old.document, unit), None, None),
            None => {}
        }
        self.entries[slot as usize] = Entry { unit, ..new };
    }

    fn entry(&mut self, slot: u32, unit: &GoldUnit, is_listed: bool) -> Entry {
        self.newest = self.newest.max(unit.decided_at);
        let terms = self.terms(&unit.text, Offset::ZERO);
        if !is_listed {
            terms.iter().for_each(|term| self.lexicon.list(term.word, slot));
        }
        let text = IndexedText::new(&unit.text);
        let (mut marks, mut aliases) = (Vec::new(), Vec::new());
        for (position, choice) in (0..).zip(unit.choices(self.kind)) {
            let (label, entity) = (choice.label.parse().unwrap_or_default(), self.value_id(&choice.value));
            marks.push(Mark { position, label, entity, ..self.mark(slot, &text, &terms, choice.range) });
            if self.kind == LayerKind::Senses {
                aliases.extend(
                    further_keys(&unit.gold.spans[choice.span]).map(|key| (position, self.value_id(&key))),
                );
            }
        }
        let mentions = if self.kind == LayerKind::Entities { &unit.gold.spans[..] } else { &[] };
        for (position, span) in (0..).zip(mentions) {
            let (label, entity) = (span.label.parse().unwrap_or_default(), self.entity_of(span));
            marks.push(Mark { position, label, entity, ..self.mark(slot, &text, &terms, span.range()) });
            for link in
                span.other_links.iter().chain(span.link.iter().filter(|link| link.nil_cluster().is_some()))
            {
                aliases.push((position, self.entity(link, link.resolved())));
            }
        }
        marks.sort_by_key(|mark| mark.range.reading_order());
        let mut reach = Offset(i32::MIN);
        for mark in &mut marks {
            reach = reach.max(mark.range.end);
            mark.reach = reach;
        }
        Entry {
            unit: 0,
            decision: Some(unit.decision),
            document: unit.document_id,
            is_test: unit.is_test,
            terms: terms.as_slice().into(),
            split: self.split_terms(slot, unit, &terms),
            marks: marks.as_slice().into(),
            aliases: aliases.into(),
            notes: unit.notes.iter().map(|(range, at, _)| (*range, *at)).collect(),
        }
    }

    /// A mark that has its place, and nothing else yet.
    fn mark(&mut self, slot: u32, text: &IndexedText, around: &[Term], whole: Range) -> Mark {
        let surface = text.slice(whole).unwrap_or_default();
        let own = self.terms(surface, whole.start);
        let range =
            own.first().zip(own.last()).map_or(whole, |(first, last)| first.range().union(last.range()));
        let first = around.partition_point(|term| term.range().start < range.start);
        let place = |term: &Term| (term.word, term.range());
        let cuts_word = !around[first..].iter().take(own.len()).map(place).eq(own.iter().map(place));
        if cuts_word {
            own.iter().for_each(|term| self.lexicon.list(term.word, slot));
        }
        // Names are for the audit, and for finding words that the text's terms do not give.
        let is_named = cuts_word || crate::search::is_audited(self.kind);
        let words: Vec<Word> = own.iter().filter(|_| is_named).map(|term| term.word).collect();
        Mark {
            range,
            position: 0,
            reach: range.end,
            name: self.names.intern(&words, surface, &self.lexicon),
            label: 0,
            entity: NO_ENTITY,
            is_lowercase: is_lowercase(&own),
            cuts_word,
        }
    }

    /// By the link itself, which is the same whatever a knowledge base said of it at the time.
    fn entity_of(&mut self, span: &Span) -> EntityId {
        match &span.link {
            Some(link) if link.is_nil() => self.entity(&Link::nil(), Link::nil().resolved()),
            Some(link) => self.entity(link, link.resolved()),
            None => NO_ENTITY,
        }
    }

    fn value_id(&mut self, value: &str) -> EntityId {
        self.known_value(value).unwrap_or_else(|| {
            let (value, id) = (Arc::<str>::from(value), self.values.len() as EntityId + 1);
            self.values.push(value.clone());
            self.value_ids.insert(value, id);
            id
        })
    }

    pub fn known_value(&self, value: &str) -> Option<EntityId> {
        self.value_ids.get(value).copied()
    }

    pub fn value(&self, id: EntityId) -> &str {
        id.checked_sub(1).and_then(|place| self.values.get(place as usize)).map_or("", |value| value)
    }

    fn terms(&mut self, text: &str, start: Offset) -> Vec<Term> {
        let mut found = Vec::new();
        terms::cut(text, |word, range, case| {
            found.push(Term::new(self.lexicon.intern(word), range.shifted(start), case));
        });
        found
    }

    fn entity(&mut self, link: &Link, resolved: String) -> EntityId {
        *self.entity_ids.entry(resolved).or_insert_with_key(|resolved| {
            self.entities.push((link.clone(), super::digest([resolved.as_str()])));
            self.entities.len() as EntityId
        })
    }

    /// `None` where the gold has never linked to it.
    pub fn entity_id(&self, link: &Link) -> Option<EntityId> {
        self.entity_ids.get(&link.resolved()).copied()
    }

    pub fn link(&self, entity: EntityId) -> Option<Link> {
        Some(self.entities.get(entity.checked_sub(1)? as usize)?.0.clone())
    }

    /// Unlike the id, it is the same in every process.
    pub fn entity_digest(&self, entity: EntityId) -> i64 {
        match self.kind {
            LayerKind::Entities => entity.checked_sub(1).map_or(0, |place| self.entities[place as usize].1),
            _ => super::digest([self.value(entity)]),
        }
    }

    /// The distinct words of mentions. Their counts are whole after `count_new_names`.
    pub fn names(&self) -> &[Name] {
        self.names.all()
    }

    /// Reads the whole gold once, if there are any. Only among mentions does it matter what is unmarked.
    pub fn count_new_names(&mut self) {
        if self.new_names() > 0 {
            self.names.count_new(&self.entries);
        }
    }

    pub fn new_names(&self) -> usize {
        if self.kind == LayerKind::Entities { self.names.uncounted() } else { 0 }
    }
}
