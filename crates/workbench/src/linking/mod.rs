//! Candidates for a mention, and which links name one entity.
//!
//! `gold_names` is the part of the search index that `gold_source` reads, and `offers` answers the link picker.
//! `resolver` asks the knowledge bases about ids, and `same_links` keeps with a unit what they said.

mod gold_names;
mod gold_source;
mod offers;
mod picking;
mod resolver;
mod same_links;
mod spellings;

use std::sync::Arc;

use goldlens_linker::{Linker, NilClusters, Source};
use goldlens_model::Schema;

use self::gold_names::LeftOut;
pub(crate) use self::gold_names::SharedGoldNames;
use self::gold_source::GoldSource;
pub use self::picking::EntityQuery;
pub use self::resolver::LinkResolver;
pub(crate) use self::resolver::base_ids;
pub(crate) use self::same_links::{
    Resolution, SameLinks, forget_same_links, has_clusters, has_links, unresolved,
};
use crate::access::Seat;
use crate::{Patience, Result, Workbench};

/// A layer's sources, from which linkers are made cheaply.
#[derive(Clone)]
pub(crate) struct LayerSources {
    knowledge: crate::Knowledge,
    remote: Vec<Arc<dyn Source>>,
    gold: SharedGoldNames,
    schema: Arc<Schema>,
}

impl LayerSources {
    /// The gold is among its sources, except for hidden tests and for `without_document`, which is to be scored.
    /// It blocks, so it is used on a blocking thread.
    pub fn linker(&self, without_document: Option<i64>) -> Linker {
        self.linker_with(
            self.gold(without_document.map_or(LeftOut::Nothing, LeftOut::Document)),
            self.bases(),
        )
    }

    /// The gold's NIL clusters, which new mentions may join.
    pub fn nil_clusters(&self) -> NilClusters {
        let mut clusters = NilClusters::default();
        self.gold.read().each_nil_spelling(|cluster, name, label| {
            clusters.know(cluster, name, self.schema.label(label).map_or("", |label| &label.name));
        });
        clusters
    }

    /// The local and remote knowledge bases, without the gold.
    pub fn bases(&self) -> Vec<Arc<dyn Source>> {
        self.local().into_iter().chain(self.remote.iter().cloned()).collect()
    }

    fn local(&self) -> Vec<Arc<dyn Source>> {
        self.knowledge.bases.iter().map(|base| base.clone() as Arc<dyn Source>).collect()
    }

    fn gold(&self, left_out: LeftOut) -> Arc<GoldSource> {
        let bases = LinkResolver::new(self.local());
        Arc::new(GoldSource::new(self.gold.clone(), self.schema.clone(), bases, left_out))
    }

    /// The gold comes first, so that an entity keeps the id that the gold knows it by.
    fn linker_with(&self, gold: Arc<GoldSource>, bases: Vec<Arc<dyn Source>>) -> Linker {
        let sources = std::iter::once(gold as Arc<dyn Source>).chain(bases).collect();
        Linker::new(sources, self.knowledge.settings.clone()).with_embedder(self.knowledge.embedder.clone())
    }
}

impl Workbench {
    /// Only long work waits for all the gold. The caller must hold no connection.
    pub(crate) async fn layer_sources(&self, seat: &Seat, patience: Patience) -> Result<LayerSources> {
        let schema = self.schema_of(&mut self.db.read().await?, seat).await?;
        let (knowledge, gold) = match patience {
            Patience::Long => {
                (self.all_knowledge(seat.project, seat.layer).await?, self.all_gold_names(seat.layer).await?)
            }
            _ => (self.knowledge(seat.project, seat.layer).await?, self.gold_names(seat.layer).await),
        };
        Ok(LayerSources {
            knowledge,
            remote: self.remote_sources(seat.project, patience).await?,
            gold,
            schema,
        })
    }
}
