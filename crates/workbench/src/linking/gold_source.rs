//! A layer's gold as a source of candidates.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use goldlens_linker::{Entity, Hit, Lookup, Matching, NameQuery, Source, Unavailable, names};
use goldlens_model::{Link, LinkOffer, Schema};
use rustc_hash::FxHashMap;

use super::LinkResolver;
use super::gold_names::{GoldNames, LeftOut, SharedGoldNames, Use};
use crate::counted;
use crate::threads::locked;

pub(super) const CLUSTERS: usize = 5;
const GOLD: &str = "Gold";
const SPELLINGS_SHOWN: usize = 3;

type Counts = FxHashMap<Use, u32>;
/// By id and language.
type Entities = FxHashMap<(Arc<str>, Option<String>), Option<Arc<Entity>>>;

pub(super) struct GoldSource {
    table: SharedGoldNames,
    schema: Arc<Schema>,
    /// They describe its entities.
    bases: LinkResolver,
    left_out: LeftOut,
    /// The uses that are left out, and the revision of the table that they were read from.
    discounted: Mutex<Option<(u64, Arc<Counts>)>>,
    entities: Mutex<Entities>,
}

/// The table without what is left out.
struct View<'a> {
    table: &'a GoldNames,
    discounted: &'a Counts,
}

/// How some words stand to a target.
struct Sense {
    id: Arc<str>,
    folded: Arc<str>,
    uses: u32,
    likeness: f32,
}

impl View<'_> {
    fn counted<'a>(&'a self, uses: &'a [(Use, u32)]) -> impl Iterator<Item = (Use, u32)> {
        let left = uses.iter().map(|(one, count)| (*one, count - self.discounted.get(one).unwrap_or(&0)));
        left.filter(|(_, count)| *count > 0)
    }

    /// The likeliest first.
    fn senses(&self, query: &NameQuery, are_nil: bool) -> Vec<Sense> {
        let mut senses: BTreeMap<u32, Sense> = BTreeMap::new();
        for (name, likeness) in self.table.matching(query) {
            let name = &self.table.names[name as usize];
            for (one, uses) in self.counted(&name.uses) {
                let target = &self.table.targets[one.target as usize];
                if target.link.is_nil() != are_nil {
                    continue;
                }
                let new = || Sense { id: target.id.clone(), folded: name.folded.clone(), uses: 0, likeness };
                let sense = senses.entry(one.target).or_insert_with(new);
                sense.uses += uses;
                if likeness > sense.likeness {
                    (sense.folded, sense.likeness) = (name.folded.clone(), likeness);
                }
            }
        }
        let merit = |sense: &Sense| sense.likeness.powi(4) * (sense.uses as f32).ln_1p();
        let mut senses: Vec<(f32, Sense)> = senses.into_values().map(|it| (merit(&it), it)).collect();
        senses.sort_by(|(a, own), (b, other)| b.total_cmp(a).then_with(|| own.id.cmp(&other.id)));
        senses.into_iter().take(query.limit).map(|(_, sense)| sense).collect()
    }

    /// The target's uses summed by a key, the commonest first.
    fn ranked<K: Ord>(&self, target: u32, key: impl Fn(Use) -> K) -> Vec<(K, u32)> {
        let mut counts = BTreeMap::new();
        for (one, count) in self.counted(&self.table.targets[target as usize].uses) {
            *counts.entry(key(one)).or_default() += count;
        }
        let mut counts: Vec<(K, u32)> = counts.into_iter().collect();
        counts.sort_by_key(|(_, count)| Reverse(*count));
        counts
    }

    /// With its spellings in the description, which only people read.
    fn offer(&self, target: u32, schema: &Schema) -> Option<LinkOffer> {
        let spellings = self.ranked(target, |one| &*self.table.names[one.name as usize].surface);
        let label = self.ranked(target, |one| schema.label(one.label).map(|label| label.name.as_str()));
        let own = &self.table.targets[target as usize];
        let link = Some(own.link.clone()).filter(|link| link.resolved() == *own.id);
        let link = link.or_else(|| Link::parse(&own.id).ok())?;
        let (commonest, uses) = (spellings.first()?.0, spellings.iter().map(|(_, count)| count).sum::<u32>());
        let name =
            if own.id.contains("dbpedia.org/resource/") { link.short_name() } else { commonest.into() };
        let others = spellings.iter().map(|(other, _)| *other).filter(|other| *other != name);
        let mut description = format!("{} in the gold", counted(uses.into(), "mention"));
        if let others @ [_, ..] = &others.take(SPELLINGS_SHOWN).collect::<Vec<_>>()[..] {
            description += &format!(", also as {}", others.join("; "));
        }
        let kind = label.first()?.0.unwrap_or_default().into();
        Some(LinkOffer { link, name, description, kind, source: GOLD.into(), uses })
    }
}

impl GoldSource {
    pub fn new(table: SharedGoldNames, schema: Arc<Schema>, bases: LinkResolver, left_out: LeftOut) -> Self {
        GoldSource {
            table,
            schema,
            bases,
            left_out,
            discounted: Mutex::default(),
            entities: Mutex::default(),
        }
    }

    fn view<T>(&self, read: impl FnOnce(&View) -> T) -> T {
        let table = self.table.read();
        let mut kept = locked(&self.discounted);
        kept.take_if(|(revision, _)| *revision != table.revision);
        let discounted =
            kept.get_or_insert_with(|| (table.revision, table.uses_in(self.left_out).into())).1.clone();
        drop(kept);
        read(&View { table: &table, discounted: &discounted })
    }

    /// What the gold alone says of the first of these ids that it has. Its `uses` are those under any name.
    pub fn offer<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Option<LinkOffer> {
        self.view(|view| ids.into_iter().find_map(|id| view.offer(view.table.with_id(id)?, &self.schema)))
    }

    /// How often the gold links exactly these words to each id, NIL clusters included.
    pub fn uses_of(&self, name: &str) -> FxHashMap<Arc<str>, u32> {
        let query = NameQuery { name, matching: Matching::Exact, language: None, limit: usize::MAX };
        let senses = self.view(|view| [false, true].map(|are_nil| view.senses(&query, are_nil)));
        senses.into_iter().flatten().map(|sense| (sense.id, sense.uses)).collect()
    }

    /// The ids of the NIL clusters whose mentions have such a name, the closest first. One may recur.
    pub fn clusters_named(&self, name: &str, language: Option<&str>) -> impl Iterator<Item = Arc<str>> {
        [Matching::Exact, Matching::Stemmed, Matching::Search].into_iter().flat_map(move |matching| {
            let query = NameQuery { name, matching, language, limit: CLUSTERS };
            self.view(|view| view.senses(&query, true)).into_iter().map(|sense| sense.id)
        })
    }

    fn entity(&self, id: &Arc<str>, language: Option<&str>) -> Option<Arc<Entity>> {
        let (key, entities) = ((id.clone(), language.map(String::from)), || locked(&self.entities));
        if let Some(known) = entities().get(&key) {
            return known.clone();
        }
        let entity =
            self.view(|view| self.learnt(view, id)).map(|own| Arc::new(self.described(own, language)));
        entities().insert(key, entity.clone());
        entity
    }

    /// The names around its mentions serve as its keyphrases.
    fn learnt(&self, view: &View, id: &str) -> Option<Entity> {
        let target = view.table.with_id(id)?;
        let LinkOffer { name, kind, uses, .. } =
            view.offer(target, &self.schema).filter(|it| !it.link.is_nil())?;
        let company = view.table.company(target, self.left_out);
        let terms: Vec<u32> =
            company.iter().flat_map(|one| &view.table.names[one.name as usize].terms).copied().collect();
        let others = company.iter().filter(|one| one.target != target);
        let related = others.map(|one| names::key(&view.table.targets[one.target as usize].id));
        let related = Vec::from_iter(BTreeSet::from_iter(related));
        let terms = summed(terms.iter().map(|term| (*term, 1.0 / terms.len() as f32)).collect());
        Some(Entity { id: id.into(), name, kind, popularity: uses, terms, related, ..Entity::default() })
    }

    fn described(&self, mut own: Entity, language: Option<&str>) -> Entity {
        let identity = self.bases.identity(&own.id, language);
        if let Some((_, known)) = identity.known.first() {
            own = Entity {
                id: identity.target.clone(),
                name: known.name.clone(),
                description: known.description.clone(),
                kind: if known.kind.is_empty() { &own.kind } else { &known.kind }.clone(),
                is_disambiguation: known.is_disambiguation,
                popularity: own.popularity.max(known.popularity),
                same_as: identity.ids().skip(1).map(String::from).collect(),
                ..own
            };
        }
        own
    }
}

fn summed(mut terms: Vec<(u32, f32)>) -> Vec<(u32, f32)> {
    terms.sort_unstable_by_key(|(term, _)| *term);
    terms.dedup_by(|(term, weight), (kept, sum)| (term == kept).then(|| *sum += *weight).is_some());
    terms
}

impl Source for GoldSource {
    fn name(&self) -> &str {
        GOLD
    }

    fn find(&self, query: &NameQuery) -> Result<Vec<Hit>, Unavailable> {
        let mut hits: Vec<Hit> = Vec::new();
        for Sense { id, folded, uses, likeness } in self.view(|view| view.senses(query, false)) {
            let Some(entity) = self.entity(&id, query.language) else { continue };
            // The gold may know one entity by several ids.
            let is_same =
                |hit: &&mut Hit| hit.entity.id == entity.id || entity.same_as.contains(&hit.entity.id);
            match hits.iter_mut().find(is_same) {
                Some(hit) => hit.uses += uses,
                None => {
                    hits.push(Hit { is_title: names::fold(&entity.name) == *folded, entity, uses, likeness })
                }
            }
        }
        Ok(hits)
    }

    /// That the gold lacks an id says nothing about it.
    fn look_up(&self, id: &str, language: Option<&str>) -> Result<Lookup, Unavailable> {
        Ok(match self.entity(&id.into(), language) {
            Some(entity) if entity.id == id => Lookup::Found(entity),
            Some(entity) => Lookup::Redirected(entity),
            None => Lookup::Foreign,
        })
    }

    fn has_name_starting(&self, folded: &str) -> bool {
        self.view(|view| view.table.starting(folded).any(|name| view.counted(&name.uses).next().is_some()))
    }
}
