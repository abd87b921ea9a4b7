//! The sources as one: each entity once, whichever of them know it, and each question asked once.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::kinds::Kind;
use crate::names::{fold, key};
use crate::{Entity, Lookup, Matching, NameQuery, Source, Unavailable};

/// Of an entity's other ids, this many are looked up in the other sources.
const IDS_FOLLOWED: usize = 4;

pub struct Entry {
    pub entity: Arc<Entity>,
    pub source: usize,
    pub folded_name: String,
    pub kind: Option<Kind>,
    pub guessed_kind: Option<Kind>,
    /// The keys of its ids.
    pub keys: Vec<u32>,
}

/// The hits of all sources on one entity.
#[derive(Clone, Copy)]
pub struct Match {
    pub entry: usize,
    pub uses: u32,
    pub is_title: bool,
    pub likeness: f32,
}

#[derive(Default)]
pub struct Answer {
    pub matches: Vec<Match>,
    /// A source did not answer.
    pub is_partial: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reach {
    Local,
    Remote,
}

pub struct Catalogue<'a> {
    sources: &'a [Arc<dyn Source>],
    pub language: Option<&'a str>,
    /// How many hits a source is asked for.
    limit: usize,
    pub entries: Vec<Entry>,
    by_id: FxHashMap<String, usize>,
    answers: FxHashMap<(String, Matching, Reach), Rc<Answer>>,
    pub unavailable: Vec<(usize, Unavailable)>,
}

impl<'a> Catalogue<'a> {
    pub fn new(sources: &'a [Arc<dyn Source>], language: Option<&'a str>, limit: usize) -> Catalogue<'a> {
        let (by_id, answers) = Default::default();
        Catalogue { sources, language, limit, entries: Vec::new(), by_id, answers, unavailable: Vec::new() }
    }

    fn within(&self, reach: Reach) -> impl Iterator<Item = usize> + use<'a> {
        let sources = self.sources;
        (0..sources.len()).filter(move |&at| sources[at].is_remote() == (reach == Reach::Remote))
    }

    pub fn has_remote(&self) -> bool {
        self.within(Reach::Remote).next().is_some()
    }

    /// A source that has failed is not asked again.
    fn ask<T>(
        &mut self,
        at: usize,
        question: impl FnOnce(&dyn Source) -> Result<T, Unavailable>,
    ) -> Option<T> {
        if self.unavailable.iter().any(|(source, why)| *source == at && *why != Unavailable::NotAsked) {
            return None;
        }
        let answer = question(&*self.sources[at]);
        if let Err(why) = &answer {
            self.unavailable.retain(|(source, _)| *source != at);
            self.unavailable.push((at, why.clone()));
        }
        answer.ok()
    }

    /// Never a disambiguation page.
    pub fn find(&mut self, name: &str, matching: Matching, reach: Reach) -> Rc<Answer> {
        let question = (name.to_owned(), matching, reach);
        if let Some(answer) = self.answers.get(&question) {
            return answer.clone();
        }
        let query = NameQuery { name, matching, language: self.language, limit: self.limit };
        let mut answer = Answer::default();
        for source in self.within(reach) {
            let hits = self.ask(source, |source| source.find(&query));
            answer.is_partial |= hits.is_none();
            for hit in hits.unwrap_or_default() {
                let entry = self.enter(source, hit.entity);
                match answer.matches.iter_mut().find(|known| known.entry == entry) {
                    Some(known) => {
                        known.uses = known.uses.saturating_add(hit.uses);
                        known.is_title |= hit.is_title;
                        known.likeness = known.likeness.max(hit.likeness);
                    }
                    None => answer.matches.push(Match {
                        entry,
                        uses: hit.uses,
                        is_title: hit.is_title,
                        likeness: hit.likeness,
                    }),
                }
            }
        }
        answer.matches.retain(|found| !self.entries[found.entry].entity.is_disambiguation);
        self.answers.entry(question).or_insert(Rc::new(answer)).clone()
    }

    pub fn look_up(&mut self, id: &str, reach: Reach) -> Option<usize> {
        if let Some(&entry) = self.by_id.get(id) {
            return Some(entry);
        }
        let language = self.language;
        self.within(reach).find_map(|source| {
            match self.ask(source, |source| source.look_up(id, language))? {
                Lookup::Found(entity) | Lookup::Redirected(entity) => Some(self.enter(source, entity)),
                Lookup::Missing | Lookup::Foreign => None,
            }
        })
    }

    fn enter(&mut self, source: usize, entity: Arc<Entity>) -> usize {
        if let Some(&entry) = self.by_id.get(&entity.id) {
            return entry;
        }
        let (views, old_ids) = self.views(source, entity);
        let merged = merged(&views, &old_ids);
        let ids = || std::iter::once(&merged.id).chain(&merged.same_as);
        let entry = ids().find_map(|id| self.by_id.get(id).copied()).unwrap_or(self.entries.len());
        self.by_id.extend(ids().chain(&old_ids).map(|id| (id.clone(), entry)));
        if entry == self.entries.len() {
            let kind = views
                .iter()
                .filter(|view| !view.1.kind.is_empty())
                .find_map(|(_, view)| Kind::named(&view.kind));
            self.entries.push(Entry {
                source: views[0].0,
                folded_name: fold(&merged.name),
                guessed_kind: if kind.is_none() { Kind::guessed(&merged) } else { None },
                kind,
                keys: ids().chain(&old_ids).take(IDS_FOLLOWED).map(|id| key(id)).collect(),
                entity: merged,
            });
        }
        entry
    }

    /// What each source knows of an entity, in their order, and the ids that one of them redirects.
    fn views(&mut self, source: usize, entity: Arc<Entity>) -> (Vec<(usize, Arc<Entity>)>, Vec<String>) {
        let (mut views, mut old_ids, language) = (vec![(source, entity)], Vec::new(), self.language);
        let mut next = 0;
        while let Some((_, view)) = views.get(next).cloned() {
            next += 1;
            for other in self.within(Reach::Local) {
                for id in std::iter::once(&view.id).chain(&view.same_as).take(IDS_FOLLOWED) {
                    if views.iter().any(|(known, _)| *known == other) {
                        break;
                    }
                    match self.ask(other, |source| source.look_up(id, language)) {
                        Some(Lookup::Found(entity)) => views.push((other, entity)),
                        Some(Lookup::Redirected(entity)) => {
                            old_ids.push(id.clone());
                            views.push((other, entity));
                        }
                        _ => {}
                    }
                }
            }
        }
        views.sort_by_key(|(source, _)| *source);
        (views, old_ids)
    }
}

fn merged(views: &[(usize, Arc<Entity>)], old_ids: &[String]) -> Arc<Entity> {
    if let [(_, only)] = views {
        return only.clone();
    }
    let views = || views.iter().map(|(_, view)| &**view);
    let first = |field: fn(&Entity) -> &String| {
        views().map(field).find(|text| !text.is_empty()).cloned().unwrap_or_default()
    };
    let id = views()
        .map(|view| &view.id)
        .find(|id| !old_ids.contains(id))
        .cloned()
        .unwrap_or_else(|| first(|view| &view.id));
    let ids = views().flat_map(|view| std::iter::once(&view.id).chain(&view.same_as));
    let mut same_as: Vec<String> = ids.filter(|other| **other != id).cloned().collect();
    same_as.sort_unstable();
    same_as.dedup();
    let mut related: Vec<u32> = views().flat_map(|view| &view.related).copied().collect();
    related.sort_unstable();
    related.dedup();
    let shares = views().filter(|view| !view.terms.is_empty()).count() as f32;
    let mut terms: Vec<_> =
        views().flat_map(|view| &view.terms).map(|&(term, weight)| (term, weight / shares)).collect();
    terms.sort_by_key(|&(term, _)| term);
    let terms =
        terms.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, same.iter().map(|term| term.1).sum()));
    // A source that describes an entity names it better than one that has only seen it mentioned.
    let described = views().find(|view| !view.description.is_empty() && !view.name.is_empty());
    Arc::new(Entity {
        name: described.map_or_else(|| first(|view| &view.name), |view| view.name.clone()),
        description: first(|view| &view.description),
        kind: first(|view| &view.kind),
        is_disambiguation: views().any(|view| view.is_disambiguation),
        popularity: views().map(|view| view.popularity).max().unwrap_or(0),
        terms: terms.collect(),
        id,
        same_as,
        related,
    })
}
