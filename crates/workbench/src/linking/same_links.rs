//! Which of the links in one unit's versions name one entity.
//!
//! A span records where its link led when it was submitted. That leaves out same-as ids, further links, and a base
//! that came between two submissions, so the unit keeps those. Routing, the reviewer and the statistics then compare
//! alike, without a base and whatever becomes of it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use goldlens_model::{Annotation, Link, Range, Schema, Span, agree};
use serde::{Deserialize, Serialize};

use super::LinkResolver;
use super::gold_names::LeftOut;
use crate::db::{Json, Tx, json, query};
use crate::routing::UnitState;
use crate::threads::try_off_thread;
use crate::unit::Unit;
use crate::work::Work;
use crate::{Patience, Result, Workbench};

/// From a resolved link to the form in which it is compared. Nearly always empty. It tells what colleagues have
/// answered, so it is never applied to work that is still open.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SameLinks(BTreeMap<String, String>);

/// One link of one version.
struct Usage {
    version: usize,
    range: Range,
    link: String,
    compared_as: String,
}

impl SameLinks {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn extend(&mut self, other: &SameLinks) {
        self.0.extend(other.0.clone());
    }

    pub fn apply(&self, annotation: &mut Annotation) {
        for span in annotation.spans.iter_mut().filter(|_| !self.is_empty()) {
            if let Some(form) = span.link.as_ref().and_then(|link| self.0.get(&link.resolved())) {
                span.entity = Some(form.clone());
            }
            for link in &mut span.other_links {
                if let Some(Ok(form)) = self.0.get(&link.resolved()).map(|form| Link::parse(form)) {
                    *link = form;
                }
            }
        }
    }

    /// Whether the versions say the same, once it has learnt what it can about their links.
    pub fn reconcile(
        &mut self,
        schema: &Schema,
        versions: &mut [Annotation],
        resolver: &LinkResolver,
    ) -> bool {
        versions.iter_mut().for_each(|version| self.apply(version));
        if agree(schema, versions) {
            return true;
        } else if !self.learn(versions, resolver) {
            return false;
        }
        versions.iter_mut().for_each(|version| self.apply(version));
        agree(schema, versions)
    }

    /// Joins the links of one entity under the first version's form, and says whether there were any.
    fn learn(&mut self, versions: &[Annotation], resolver: &LinkResolver) -> bool {
        let usages: Vec<Usage> = (versions.iter().enumerate())
            .flat_map(|(version, annotation)| annotation.spans.iter().map(move |span| (version, span)))
            .flat_map(|(version, span)| self.usages(version, span))
            .collect();
        let links: BTreeSet<&str> = usages.iter().map(|usage| usage.link.as_str()).collect();
        let mut links: Vec<_> = links.into_iter().map(|link| (link, resolver.ids(link))).collect();
        // One that has many ids may be all that ties the others together.
        links.sort_by_key(|(_, ids)| Reverse(ids.len()));
        let mut groups: HashMap<&str, usize> = HashMap::new();
        for (number, (link, ids)) in links.iter().enumerate() {
            let ids = || ids.iter().map(String::as_str).chain([*link]);
            let group = ids().find_map(|id| groups.get(id).copied()).unwrap_or(number);
            ids().for_each(|id| _ = groups.entry(id).or_insert(group));
        }
        let mut members: BTreeMap<usize, Vec<&Usage>> = BTreeMap::new();
        usages.iter().for_each(|usage| members.entry(groups[usage.link.as_str()]).or_default().push(usage));

        let mut has_learnt = false;
        for members in members.into_values() {
            // What everyone wrote alike stays as they wrote it.
            let by_version = members.chunk_by(|a, b| a.version == b.version);
            let ways: BTreeSet<BTreeSet<_>> =
                by_version.map(|own| own.iter().map(|it| (it.range, &it.compared_as)).collect()).collect();
            let form = &members[0].compared_as;
            for usage in members.iter().filter(|usage| ways.len() > 1 && usage.compared_as != *form) {
                self.0.insert(usage.link.clone(), form.clone());
                has_learnt = true;
            }
        }
        has_learnt
    }

    /// Notes the clusters that the gold has for their mentions' words, as `is_known` tells. Their names do matter:
    /// two of them at one place are namesakes, and so a dispute.
    fn learn_clusters(&mut self, versions: &[Annotation], is_known: impl Fn(Range, &Link) -> bool) {
        let mut known: BTreeMap<Range, BTreeMap<&Link, usize>> = BTreeMap::new();
        for (version, annotation) in versions.iter().enumerate() {
            for span in &annotation.spans {
                if let Some(link) = cluster_of(span).filter(|link| is_known(span.range(), link)) {
                    known.entry(span.range()).or_default().insert(link, version);
                }
            }
        }
        for clusters in known.into_values() {
            let are_rivals = BTreeSet::from_iter(clusters.values()).len() > 1;
            for link in clusters.into_keys().map(Link::resolved) {
                match are_rivals {
                    true => _ = self.0.insert(link.clone(), format!("gold:{link}")),
                    false => _ = self.0.entry(link.clone()).or_insert(link),
                }
            }
        }
    }

    /// Of the links that the versions give a mention, which all agree, the settled one takes the most telling: a
    /// target before a redirect, and the gold's cluster before a new one before plain NIL.
    pub fn choose_spellings(&self, settled: &mut Annotation, versions: &[Annotation]) {
        let merit = |span: &Span| match cluster_of(span) {
            Some(cluster) => 1 + u8::from(self.0.contains_key(cluster.as_str())),
            None => {
                span.link.iter().any(|link| !link.is_nil() && span.entity() == Some(link.resolved())).into()
            }
        };
        let mut given: HashMap<_, Vec<&Span>> = HashMap::new();
        for span in versions.iter().flat_map(|version| &version.spans).filter(|span| span.link.is_some()) {
            given.entry((span.range(), span.label.clone())).or_default().push(span);
        }
        let taken: BTreeSet<Link> = settled.spans.iter().filter_map(cluster_of).cloned().collect();
        for span in &mut settled.spans {
            let Some(others) = given.get(&(span.range(), span.label.clone())) else { continue };
            let is_nil = |span: &Span| span.link.as_ref().is_some_and(Link::is_nil);
            for &other in others {
                let is_alike = other.entity() == span.entity()
                    || is_nil(span)
                        && is_nil(other)
                        && cluster_of(other).is_none_or(|link| !taken.contains(link));
                if is_alike && merit(other) > merit(span) {
                    (span.link, span.entity) = (other.link.clone(), other.entity.clone());
                }
            }
        }
    }

    fn usages<'a>(&'a self, version: usize, span: &'a Span) -> impl Iterator<Item = Usage> {
        let own = span.link.iter().map(|link| (link, span.entity.as_ref()));
        let links = own.chain(span.other_links.iter().map(|link| (link, None)));
        links.filter(|(link, _)| !link.is_nil()).map(move |(link, recorded)| {
            let link = link.resolved();
            let compared_as = self.0.get(&link).or(recorded).unwrap_or(&link).clone();
            Usage { version, range: span.range(), link, compared_as }
        })
    }
}

/// What the bases say of a submission's links. It is worked out while the write lock is free.
pub(crate) struct Resolution {
    /// The unit as it was then.
    unit: Unit,
    same_links: SameLinks,
    /// By link, what its spans record.
    entities: HashMap<Link, String>,
}

impl Resolution {
    /// False if another version has arrived meanwhile.
    pub fn fits(&self, unit: &Unit) -> bool {
        let (then, now) = (&self.unit.state, &unit.state);
        (then.turn, &then.authors, &then.same_links, self.unit.decision)
            == (now.turn, &now.authors, &now.same_links, unit.decision)
    }

    /// The caller saves the unit.
    pub fn apply(mut self, unit: &mut Unit, version: &mut Annotation) {
        std::mem::swap(&mut unit.state.same_links, &mut self.same_links);
        for span in &mut version.spans {
            if let Some(entity) = span.link.as_ref().and_then(|link| self.entities.get(link)) {
                span.entity = Some(entity.clone());
            }
        }
    }
}

impl Workbench {
    /// Asks the local bases, and what remote ones have answered before.
    pub(crate) async fn resolve_links(&self, work: &Work, mut arriving: Annotation) -> Result<Resolution> {
        let Work { seat, task, .. } = work;
        let local = self.links_at_hand(seat.project, seat.layer).await?;
        let resolver = self.with_cached_links(seat.project, local).await?;
        let mut reader = self.db.read().await?;
        let unit = Unit::by_id(&mut reader, work.unit.id).await?;
        let mut versions = Vec::from_iter(unit.gold(&mut reader).await?);
        if !task.test && !unit.state.annotators.is_empty() {
            let others = query!(
                "SELECT v.body FROM task t JOIN version v ON v.task = t.id AND v.revision = t.revision
                 WHERE t.unit = $1 AND t.id <> $2 AND t.test + 0 = 0 ORDER BY t.id",
                unit.id,
                task.id
            );
            versions
                .extend(others.all::<Json<Annotation>>(&mut reader).await?.into_iter().map(|body| body.0));
        }
        let text = match !versions.is_empty() && versions.iter().chain([&arriving]).any(has_clusters) {
            true => Some(unit.text(&mut reader).await?),
            false => None,
        };
        drop(reader);
        let sources = match text {
            Some(text) => Some((text, self.layer_sources(seat, Patience::None).await?)),
            None => None,
        };
        try_off_thread(move || {
            // More are refused when the work is checked.
            arriving.spans.truncate(goldlens_model::limits::UNIT_SPANS);
            arriving.shift(unit.range.start);
            resolver.record(&mut arriving);
            let entities =
                arriving.spans.iter().filter_map(|it| it.link.clone().zip(it.entity.clone())).collect();
            let mut same_links = unit.state.same_links.clone();
            if !versions.is_empty() {
                versions.push(arriving);
                same_links.learn(&versions, &resolver);
            }
            if let Some((text, sources)) = sources {
                let (text, gold) = (text.indexed(), sources.gold(LeftOut::Unit((unit.document, unit.id))));
                same_links.learn_clusters(&versions, |range, cluster| {
                    let name = text.slice(range).unwrap_or_default();
                    let mut namesakes = gold.clusters_named(name, unit.document_language.as_deref());
                    namesakes.any(|id| *id == *cluster.as_str())
                });
            }
            Ok(Resolution { unit, same_links, entities })
        })
        .await
    }
}

fn cluster_of(span: &Span) -> Option<&Link> {
    span.link.as_ref().filter(|link| link.nil_cluster().is_some())
}

pub(crate) fn has_clusters(annotation: &Annotation) -> bool {
    annotation.spans.iter().any(|span| cluster_of(span).is_some())
}

pub(crate) fn has_links(annotation: &Annotation) -> bool {
    annotation
        .spans
        .iter()
        .flat_map(|span| span.link.iter().chain(&span.other_links))
        .any(|link| !link.is_nil())
}

/// Without what a base, or a client, has said of its links.
pub(crate) fn unresolved(mut annotation: Annotation) -> Annotation {
    annotation.spans.iter_mut().for_each(|span| span.entity = None);
    annotation
}

/// For units that are being purged.
pub(crate) async fn forget_same_links(tx: &mut Tx, units: &[i64]) -> Result<()> {
    let states =
        query!("SELECT id, state FROM unit WHERE id = ANY($1) AND state LIKE '%same_links%'", units.to_vec());
    for (unit, Json(state)) in states.all::<(i64, Json<UnitState>)>(tx).await? {
        let state = UnitState { same_links: SameLinks::default(), ..state };
        tx.stage(query!("UPDATE unit SET state = $2 WHERE id = $1", unit, json(&state)));
    }
    Ok(())
}
