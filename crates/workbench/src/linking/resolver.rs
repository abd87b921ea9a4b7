//! What the knowledge bases say of an id: where it leads, and which other ids its entity has.

use std::sync::Arc;

use goldlens_lenses::OtherIds;
use goldlens_linker::{Entity, Lookup, Source};
use goldlens_metrics::scoring::SameAs;
use goldlens_model::Annotation;

use crate::db::{self, query};
use crate::{Patience, Result, Workbench};

/// Ends a circle of redirects.
const MOST_HOPS: usize = 4;
/// Of an entity's ids, so many are tried in a base that lacks the first. Each try in a remote base's cache is a query.
const IDS_TRIED: usize = 512;
const IDS_TRIED_REMOTELY: usize = 4;

/// Its calls block where a base is remote.
#[derive(Clone, Default)]
pub struct LinkResolver {
    bases: Vec<Arc<dyn Source>>,
}

pub(super) struct Identity {
    /// The id itself or, for a redirect, where it leads.
    pub target: String,
    /// By the position of each base that knows it.
    pub known: Vec<(usize, Arc<Entity>)>,
}

impl Identity {
    /// The target comes first.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        let own = self.known.iter().map(|(_, entity)| &entity.id);
        let others = own.chain(self.known.iter().flat_map(|(_, entity)| &entity.same_as));
        std::iter::once(&self.target).chain(others.filter(|id| **id != self.target)).map(String::as_str)
    }
}

impl LinkResolver {
    pub fn new(bases: Vec<Arc<dyn Source>>) -> LinkResolver {
        LinkResolver { bases }
    }

    pub(crate) fn bases(&self) -> &[Arc<dyn Source>] {
        &self.bases
    }

    /// A redirect leads to an id of its own kind where there is one, so a link stays in its space.
    fn followed(&self, id: &str, language: Option<&str>) -> Identity {
        let mut identity = Identity { target: id.into(), known: Vec::new() };
        'hops: for _ in 0..MOST_HOPS {
            identity.known.clear();
            for (position, base) in self.bases.iter().enumerate() {
                match base.look_up(&identity.target, language) {
                    Ok(Lookup::Found(entity)) => identity.known.push((position, entity)),
                    Ok(Lookup::Redirected(entity)) => {
                        let mut ids = std::iter::once(&entity.id).chain(&entity.same_as);
                        let alike = ids.find(|other| **other != identity.target && space(other) == space(id));
                        identity.target.clone_from(alike.unwrap_or(&entity.id));
                        continue 'hops;
                    }
                    _ => {}
                }
            }
            break;
        }
        identity
    }

    /// One base may know the entity only by an id that another gives.
    pub(super) fn identity(&self, id: &str, language: Option<&str>) -> Identity {
        let (mut identity, mut before) = (self.followed(id, language), 0);
        while std::mem::replace(&mut before, identity.known.len()) < identity.known.len() {
            for (position, base) in self.bases.iter().enumerate() {
                if identity.known.iter().any(|(known, _)| *known == position) {
                    continue;
                }
                let most = if base.is_remote() { IDS_TRIED_REMOTELY } else { IDS_TRIED };
                let found =
                    identity.ids().skip(1).take(most).find_map(|id| match base.look_up(id, language) {
                        Ok(Lookup::Found(entity) | Lookup::Redirected(entity)) => Some(entity),
                        _ => None,
                    });
                identity.known.extend(found.map(|entity| (position, entity)));
            }
        }
        identity.known.sort_by_key(|(position, _)| *position);
        identity
    }

    /// All the ids of its entity, starting with where it leads.
    pub(crate) fn ids(&self, id: &str) -> Vec<String> {
        self.identity(id, None).ids().map(String::from).collect()
    }

    pub(super) fn target(&self, id: &str) -> String {
        self.followed(id, None).target
    }

    /// Sets each span's `entity`, whatever it said before.
    pub(crate) fn record(&self, annotation: &mut Annotation) {
        for span in &mut annotation.spans {
            let link = span.link.as_ref().filter(|link| !self.bases.is_empty() && !link.is_nil());
            span.entity =
                link.and_then(|link| Some(self.target(&link.resolved())).filter(|to| to != link.as_str()));
        }
    }

    /// Adds what the bases know to a table for scoring.
    pub fn joined_with(&self, table: SameAs) -> SameAs {
        if self.bases.is_empty() {
            return table;
        }
        let resolver = self.clone();
        table.with_bases(move |id| Some(resolver.identity(id, None).known.first()?.1.id.clone()))
    }

    /// For a lens.
    pub(crate) fn other_ids(&self) -> Option<OtherIds> {
        let resolver = self.clone();
        (!self.bases.is_empty()).then(|| Arc::new(move |id: &str| resolver.ids(id)) as OtherIds)
    }
}

/// The host of an address, or else the scheme.
fn space(id: &str) -> Option<&str> {
    id.split_once("://").map_or(id.split(':').next(), |(_, rest)| rest.split('/').next())
}

/// Of the project's local bases, in order. A base that is replaced gets a new one.
pub(crate) async fn base_ids(source: &mut impl db::Source, project: i64) -> Result<Vec<i64>> {
    let ids = "SELECT id FROM knowledge_base WHERE project = $1 AND state = 'ready' ORDER BY position";
    query!(ids, project).all(source).await
}

impl Workbench {
    /// The local bases that are ready at once.
    pub(crate) async fn links_at_hand(&self, project: i64, layer: i64) -> Result<LinkResolver> {
        Ok(resolver_of(self.knowledge(project, layer).await?))
    }

    /// Every local base, and no remote one, so that the same gold always gives the same result.
    pub(crate) async fn local_links(&self, project: i64, layer: i64) -> Result<LinkResolver> {
        let wanted = base_ids(&mut self.db.read().await?, project).await?.len();
        if wanted == 0 {
            return Ok(LinkResolver::default());
        }
        match self.links_at_hand(project, layer).await? {
            resolver if resolver.bases.len() >= wanted => Ok(resolver),
            _ => self.all_knowledge(project, layer).await.map(resolver_of),
        }
    }

    /// Adds what the remote bases have answered before.
    pub(crate) async fn with_cached_links(
        &self,
        project: i64,
        mut local: LinkResolver,
    ) -> Result<LinkResolver> {
        local.bases.extend(self.remote_sources(project, Patience::None).await?);
        Ok(local)
    }
}

fn resolver_of(knowledge: crate::Knowledge) -> LinkResolver {
    LinkResolver::new(knowledge.bases.into_iter().map(|base| base as Arc<dyn Source>).collect())
}
