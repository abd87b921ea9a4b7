//! Turns the linker's candidates into what the picker lists. It blocks.

use std::collections::BTreeSet;
use std::sync::Arc;

use goldlens_linker::{Candidate, Entity, Lookup, TypedLink, Unavailable, typed_link};
use goldlens_model::{Document, IndexedText, Link, LinkOffer, LinkOffers, Span};

use super::gold_names::LeftOut;
use super::gold_source::{CLUSTERS, GoldSource};
use super::{LayerSources, LinkResolver};

const ENTITIES: usize = 10;
/// Each costs the model some milliseconds.
const EMBEDDED_MENTIONS: usize = 8;

pub(super) struct Asking {
    pub document: Document,
    /// The first is the one that is asked about.
    pub mentions: Vec<Span>,
    pub typed: String,
    pub left_out: LeftOut,
    pub waits: bool,
}

struct Found {
    entity: Arc<Entity>,
    /// As it was typed.
    spelt: Option<Link>,
    /// The knowledge base that gave it, unless the gold did.
    base: Option<String>,
}

impl LayerSources {
    pub(super) fn offers(&self, asking: &Asking) -> LinkOffers {
        let (gold, language) = (self.gold(asking.left_out), asking.document.language.as_deref());
        let words =
            IndexedText::new(&asking.document.text).slice(asking.mentions[0].range()).unwrap_or_default();
        let (given, uses) = (typed_link(&asking.typed), gold.uses_of(words));
        let (mut offers, mut found) = (LinkOffers::default(), Vec::new());
        if !given.as_ref().is_some_and(|given| given.link.is_nil()) {
            found = self.candidates(&gold, asking, &mut offers);
            given.iter().for_each(|given| self.put_in(given, &mut found));
        }

        let (local, mut undescribed) = (LinkResolver::new(self.local()), Vec::new());
        for Found { entity, spelt, base } in found.into_iter().take(ENTITIES) {
            let ids = || std::iter::once(&entity.id).chain(&entity.same_as).map(String::as_str);
            let own = gold.offer(ids());
            let link = spelt.or_else(|| own.as_ref().map(|own| own.link.clone()));
            let Some(link) = link.or_else(|| Link::parse(&entity.id).ok()) else { continue };
            let (name, description, kind, source) = match own {
                Some(own) => (own.name, own.description, own.kind, own.source),
                None => (link.short_name(), String::new(), String::new(), String::new()),
            };
            let uses = BTreeSet::from_iter(ids()).into_iter().filter_map(|id| uses.get(id)).sum();
            let mut offer = LinkOffer { link, name, description, kind, source, uses };
            if let Some(base) = base {
                describe(&mut offer, &entity, &base);
            } else if let Some((base, known)) = local.identity(&entity.id, language).known.first() {
                describe(&mut offer, known, local.bases()[*base].name());
            } else {
                undescribed.push((offers.entities.len(), entity.id.clone()));
            }
            offers.entities.push(offer);
        }
        self.describe_remotely(&mut offers, undescribed, language);

        let sought = match given.as_ref().filter(|given| !given.may_be_name) {
            Some(given) => given.link.nil_cluster().unwrap_or_default(),
            None => asking.typed.as_str(),
        };
        offers.nil_clusters = clusters(&gold, if sought.is_empty() { words } else { sought }, language);
        for cluster in &mut offers.nil_clusters {
            cluster.uses = uses.get(cluster.link.as_str()).copied().unwrap_or(0);
        }
        offers
    }

    fn candidates(&self, gold: &Arc<GoldSource>, asking: &Asking, offers: &mut LinkOffers) -> Vec<Found> {
        let linker = self.linker_with(gold.clone(), self.bases()).with_embedder(None);
        let mut outcome = linker.pick(&asking.document, &asking.mentions, 0, &asking.typed, ENTITIES);
        let name_of = |source: usize| linker.sources()[source].name();
        outcome.unavailable.iter().for_each(|(source, why)| note(offers, name_of(*source), why));
        if self.knowledge.embedder.is_some() && asking.typed.is_empty() && outcome.value.len() > 1 {
            match asking.waits {
                true => self.order_by_embeddings(gold, asking, &mut outcome.value),
                false => offers.more = true,
            }
        }
        let found = |Candidate { entity, source, .. }| Found {
            entity,
            spelt: None,
            base: (source > 0).then(|| name_of(source).into()),
        };
        outcome.value.into_iter().map(found).collect()
    }

    /// The candidates that the local sources have change places among themselves. The rest keep theirs.
    fn order_by_embeddings(&self, gold: &Arc<GoldSource>, asking: &Asking, candidates: &mut [Candidate]) {
        let settled = asking.mentions[1..].iter().filter(|span| span.link.is_some()).take(EMBEDDED_MENTIONS);
        let mentions: Vec<Span> = asking.mentions[..1].iter().chain(settled).cloned().collect();
        let ranked = self.linker_with(gold.clone(), self.local()).rank(&asking.document, &mentions, ENTITIES);
        let position = |other: &Candidate| candidates.iter().position(|own| own.entity.id == other.entity.id);
        let order: Vec<usize> = ranked.value.iter().take(1).flatten().filter_map(position).collect();
        let moved: Vec<Candidate> = order.iter().map(|at| candidates[*at].clone()).collect();
        BTreeSet::from_iter(order).into_iter().zip(moved).for_each(|(at, new)| candidates[at] = new);
    }

    /// A typed link stays as it was spelt, unless it is a redirect. It comes first, or second where no source knows
    /// it and the text has found a name.
    fn put_in(&self, TypedLink { link, may_be_name }: &TypedLink, found: &mut Vec<Found>) {
        let id = link.resolved();
        let target = LinkResolver::new(self.bases()).target(&id);
        let spelt = if target == id { Some(link.clone()) } else { Link::parse(&target).ok() };
        let is_it = |Found { entity, .. }: &Found| entity.id == target || entity.same_as.contains(&target);
        let known = found.iter().position(is_it);
        let place = usize::from(*may_be_name && known.is_none() && !found.is_empty());
        let given = match known {
            Some(at) => Found { spelt, ..found.remove(at) },
            None => Found { entity: Arc::new(Entity { id: target, ..Entity::default() }), spelt, base: None },
        };
        found.insert(place, given);
    }

    /// For the entities that only the gold knows so far, each with its place and its id.
    fn describe_remotely(
        &self,
        offers: &mut LinkOffers,
        mut left: Vec<(usize, String)>,
        language: Option<&str>,
    ) {
        for base in &self.remote {
            if left.is_empty() || offers.unavailable.iter().any(|failed| failed == base.name()) {
                continue;
            }
            match base.look_up_all(&Vec::from_iter(left.iter().map(|(_, id)| id.as_str())), language) {
                Err(why) => note(offers, base.name(), &why),
                Ok(answers) => {
                    let mut answers = answers.into_iter();
                    left.retain(|(at, _)| match answers.next() {
                        Some(Lookup::Found(entity) | Lookup::Redirected(entity)) => {
                            describe(&mut offers.entities[*at], &entity, base.name());
                            false
                        }
                        _ => true,
                    });
                }
            }
        }
    }
}

/// What the base leaves empty stays as the gold has it.
fn describe(offer: &mut LinkOffer, entity: &Entity, source: &str) {
    let LinkOffer { name, description, kind, .. } = offer;
    for (own, given) in [(name, &entity.name), (description, &entity.description), (kind, &entity.kind)] {
        if !given.is_empty() {
            own.clone_from(given);
        }
    }
    offer.source = source.into();
}

fn note(offers: &mut LinkOffers, base: &str, why: &Unavailable) {
    match why {
        Unavailable::NotAsked => offers.more = true,
        Unavailable::Failed(_) if offers.unavailable.iter().any(|failed| failed == base) => {}
        Unavailable::Failed(_) => offers.unavailable.push(base.into()),
    }
}

/// The cluster that is called so, and then those whose mentions are.
fn clusters(gold: &GoldSource, name: &str, language: Option<&str>) -> Vec<LinkOffer> {
    let found = gold.clusters_named(name, language);
    let mut seen = BTreeSet::new();
    let ids =
        std::iter::once(Arc::from(format!("NIL:{name}"))).chain(found).filter(|id| seen.insert(id.clone()));
    ids.filter_map(|id| gold.offer([&*id])).take(CLUSTERS).collect()
}
