//! What one layer's gold links each name to, as numbers. The search index keeps it in step, unit by unit. It has a
//! lock of its own, which is held only for moments, so that neither a search nor a catch-up delays the picker.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::ops::Bound::{Included, Unbounded};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use goldlens_linker::{Matching, NameQuery, names};
use goldlens_model::{Annotation, IndexedText, LabelId, Link, Range};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::spellings::Spellings;

/// A longer mention is no name.
const NAME_CHARS: usize = 200;
/// An entity's company is read in so many documents, and so far on each side.
const PLACES: usize = 8;
const NEIGHBOURS: usize = 12;

/// A document, and a unit of it.
type Place = (i64, i64);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Use {
    pub name: u32,
    pub target: u32,
    pub label: LabelId,
}

/// Gold that must have no say.
#[derive(Clone, Copy)]
pub(super) enum LeftOut {
    Nothing,
    Document(i64),
    Unit(Place),
}

#[derive(Clone, Default)]
pub(crate) struct SharedGoldNames(Arc<RwLock<GoldNames>>);

/// Its maps are trees, since a hash table stops everyone while it grows.
#[derive(Default)]
pub(super) struct GoldNames {
    pub revision: u64,
    pub names: Vec<Name>,
    pub targets: Vec<Target>,
    units: BTreeMap<Place, Box<[Use]>>,
    by_fold: BTreeMap<Arc<str>, u32>,
    by_stem: BTreeSet<(u64, u32)>,
    by_id: BTreeMap<Arc<str>, u32>,
    spellings: Spellings,
}

pub(super) struct Name {
    pub folded: Arc<str>,
    /// As it was first met.
    pub surface: Box<str>,
    pub terms: Box<[u32]>,
    /// Sorted, each with its count.
    pub uses: Vec<(Use, u32)>,
    /// The key of the language in which it was last stemmed.
    stemmed_in: Option<u32>,
}

/// An entity, or a NIL cluster.
pub(super) struct Target {
    pub id: Arc<str>,
    /// As it was first spelt.
    pub link: Link,
    pub uses: Vec<(Use, u32)>,
    places: Vec<Place>,
}

impl SharedGoldNames {
    pub(super) fn read(&self) -> RwLockReadGuard<'_, GoldNames> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, GoldNames> {
        let mut table = self.0.write().unwrap_or_else(PoisonError::into_inner);
        table.revision += 1;
        table
    }

    pub fn clear(&self) {
        let mut table = self.write();
        let empty = GoldNames { revision: table.revision, ..GoldNames::default() };
        let old = std::mem::replace(&mut *table, empty);
        drop((table, old));
    }

    /// Replaces what it holds of a unit. Labels are ids.
    pub fn set(&self, place: Place, gold: Option<(&IndexedText, &Annotation)>, language: Option<&str>) {
        let mut mentions = Vec::new();
        for (text, span) in gold.iter().flat_map(|(text, gold)| gold.spans.iter().map(move |it| (text, it))) {
            let mut add = |range: Range, label: &str, link: Option<&Link>, id: Option<String>| {
                let surface = text.slice(range).filter(|_| range.len() <= NAME_CHARS)?.trim();
                let (link, id) = link.zip(id).filter(|(_, id)| id != "NIL")?;
                let folded = Some(names::fold(surface)).filter(|folded| !folded.is_empty())?;
                mentions.push((surface, folded, label.parse().ok()?, link.clone(), id));
                Some(())
            };
            if span.link.is_some() && span.fragments.is_empty() {
                add(span.range(), &span.label, span.link.as_ref(), span.entity());
            }
            for part in span.parts.iter().flatten() {
                let link = part.link.as_ref();
                add(part.range().shifted(span.start), &part.label, link, link.map(Link::resolved));
            }
        }
        if mentions.is_empty() && !self.read().units.contains_key(&place) {
            return;
        }
        let mut table = self.write();
        for old in table.units.remove(&place).unwrap_or_default() {
            table.count(old, place, -1);
        }
        let mut uses = Vec::with_capacity(mentions.len());
        for (surface, folded, label, link, id) in mentions {
            let new =
                Use { name: table.name(surface, &folded, language), target: table.target(link, &id), label };
            table.count(new, place, 1);
            uses.push(new);
        }
        if !uses.is_empty() {
            table.units.insert(place, uses.into());
        }
    }
}

impl GoldNames {
    fn name(&mut self, surface: &str, folded: &str, language: Option<&str>) -> u32 {
        let number = self.by_fold.get(folded).copied().unwrap_or_else(|| {
            let (number, folded) = (self.names.len() as u32, Arc::<str>::from(folded));
            self.by_fold.insert(folded.clone(), number);
            self.spellings.add(&folded, number);
            let terms = names::terms(surface, language).into();
            self.names.push(Name {
                folded,
                surface: surface.into(),
                terms,
                uses: Vec::new(),
                stemmed_in: None,
            });
            number
        });
        let key = names::key(language.unwrap_or_default());
        if self.names[number as usize].stemmed_in.replace(key) != Some(key) {
            self.by_stem.insert((stem_hash(surface, language), number));
        }
        number
    }

    fn target(&mut self, link: Link, id: &str) -> u32 {
        self.with_id(id).unwrap_or_else(|| {
            let (number, id) = (self.targets.len() as u32, Arc::<str>::from(id));
            self.by_id.insert(id.clone(), number);
            self.targets.push(Target { id, link, uses: Vec::new(), places: Vec::new() });
            number
        })
    }

    fn count(&mut self, one: Use, place: Place, by: i32) {
        let target = &mut self.targets[one.target as usize];
        if by < 0 {
            target.places.retain(|known| *known != place);
        } else if target.places.len() < PLACES && target.places.iter().all(|known| known.0 != place.0) {
            target.places.push(place);
        }
        for uses in [&mut target.uses, &mut self.names[one.name as usize].uses] {
            match uses.binary_search_by_key(&one, |(known, _)| *known) {
                Ok(at) if by < 0 && uses[at].1 == 1 => drop(uses.remove(at)),
                Ok(at) => uses[at].1 = uses[at].1.saturating_add_signed(by),
                Err(at) => {
                    // Most have only one.
                    uses.reserve_exact(usize::from(uses.is_empty()));
                    uses.insert(at, (one, 1));
                }
            }
        }
    }

    pub fn with_id(&self, id: &str) -> Option<u32> {
        self.by_id.get(id).copied()
    }

    /// Each with its likeness. Some may no longer be used.
    pub fn matching(&self, query: &NameQuery) -> Vec<(u32, f32)> {
        match query.matching {
            Matching::Exact => {
                Vec::from_iter(self.by_fold.get(&*names::fold(query.name)).map(|it| (*it, 1.0)))
            }
            Matching::Stemmed => {
                let stem = stem_hash(query.name, query.language);
                self.by_stem.range((stem, 0)..=(stem, u32::MAX)).map(|(_, name)| (*name, 1.0)).collect()
            }
            Matching::Search => {
                self.spellings.search(&names::fold(query.name), |name| &self.names[name as usize].folded)
            }
        }
    }

    pub fn starting<'a>(&'a self, folded: &'a str) -> impl Iterator<Item = &'a Name> {
        let from_there = self.by_fold.range::<str, _>((Included(folded), Unbounded));
        // A space sorts before any letter, and a script without spaces has a word in each character.
        let ends_word = |rest: &str| rest.chars().next().is_none_or(|next| next == ' ' || next >= '\u{3040}');
        let whole = from_there.take_while(move |(name, _)| name.strip_prefix(folded).is_some_and(ends_word));
        whole.map(|(_, name)| &self.names[*name as usize])
    }

    pub fn uses_in(&self, left_out: LeftOut) -> FxHashMap<Use, u32> {
        let mut counts = FxHashMap::default();
        let units = left_out.places().into_iter().flat_map(|places| self.units.range(places));
        units.flat_map(|(_, uses)| uses.iter()).for_each(|one| *counts.entry(*one).or_default() += 1);
        counts
    }

    /// The mentions that stand near some of the target's own.
    pub fn company(&self, target: u32, left_out: LeftOut) -> Vec<Use> {
        let counts = |place: &Place| left_out.places().is_none_or(|places| !places.contains(place));
        let mut company = Vec::new();
        for place in self.targets[target as usize].places.iter().filter(|place| counts(place)) {
            let Some(own) = self.units.get(place) else { continue };
            let (before, after) = own.split_at(own.iter().position(|one| one.target == target).unwrap_or(0));
            let earlier = self.units.range((place.0, 0)..*place).rev().filter(|(place, _)| counts(place));
            let earlier = before.iter().rev().chain(earlier.flat_map(|(_, uses)| uses.iter().rev()));
            let later =
                self.units.range(*place..=(place.0, i64::MAX)).skip(1).filter(|(place, _)| counts(place));
            let later = after.iter().chain(later.flat_map(|(_, uses)| uses.iter()));
            company.extend(earlier.take(NEIGHBOURS).chain(later.take(NEIGHBOURS + 1)).copied());
        }
        company
    }

    pub fn each_nil_spelling(&self, mut found: impl FnMut(&Link, &str, LabelId)) {
        for (_, target) in self.by_id.range::<str, _>((Included("NIL:"), Included("NIL;"))) {
            let Target { link, uses, .. } = &self.targets[*target as usize];
            uses.iter().for_each(|(one, _)| found(link, &self.names[one.name as usize].surface, one.label));
        }
    }
}

impl LeftOut {
    fn places(self) -> Option<std::ops::RangeInclusive<Place>> {
        match self {
            LeftOut::Nothing => None,
            LeftOut::Document(document) => Some((document, 0)..=(document, i64::MAX)),
            LeftOut::Unit(place) => Some(place..=place),
        }
    }
}

fn stem_hash(name: &str, language: Option<&str>) -> u64 {
    FxBuildHasher.hash_one(names::stemmed(name, language))
}
