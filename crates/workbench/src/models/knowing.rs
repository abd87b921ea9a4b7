//! What a layer's learner may look up: the names in its project's knowledge bases, and its inventory's senses.

use std::sync::Arc;

use goldlens_learn::Knowledge;
use goldlens_linker::{KnowledgeBase, Source};
use goldlens_model::{Annotation, Document, LayerKind, Range, SenseOffer};

use super::pieces::Reading;
use crate::db::query;
use crate::unit::Unit;
use crate::{Patience, Result, Workbench, has_inventory};

impl Workbench {
    /// Looking a sense up blocks, so it is used off the async threads. Only long work waits for every base.
    pub(super) async fn learners_knowledge(
        &self,
        reading: &Reading,
        patience: Patience,
    ) -> Result<Knowledge> {
        let (project, layer, mut knowledge) =
            (reading.seat.project, reading.seat.layer, Knowledge::default());
        if reading.schema.kind == LayerKind::Entities {
            let bases = match patience {
                Patience::Long => self.all_knowledge(project, layer).await?.bases,
                _ => self.knowledge(project, layer).await?.bases,
            };
            let source = |base: Arc<KnowledgeBase>| base as Arc<dyn Source>;
            knowledge.names =
                (!bases.is_empty()).then(|| crate::names_of(bases.into_iter().map(source).collect()));
        }
        let loaded = query!("SELECT COUNT(*) FROM inventory WHERE layer = $1 AND state = 'ready'", layer);
        if has_inventory(&reading.schema) && loaded.one(&mut self.db.read().await?).await? {
            let (workbench, reading, runtime) =
                (self.clone(), reading.clone(), tokio::runtime::Handle::current());
            knowledge.senses = Some(Arc::new(move |document: &Document, range: Range| {
                let offers = runtime.block_on(workbench.offers_in(&reading, document, range));
                offers
                    .inspect_err(|error| tracing::warn!("a model goes without senses: {error}"))
                    .unwrap_or_default()
            }));
        }
        Ok(knowledge)
    }

    /// `document` is a piece's.
    async fn offers_in(
        &self,
        reading: &Reading,
        document: &Document,
        range: Range,
    ) -> Result<Vec<SenseOffer>> {
        let tokens: Vec<Range> =
            document.tokens.iter().copied().filter(|token| range.contains(*token)).collect();
        let layers = reading.bases.iter().filter_map(|(_, schema)| document.layers.get(schema.kind.name()));
        let inside =
            layers.map(|layer| layer.annotation.spans.iter().filter(|span| range.contains(span.range())));
        let base: Vec<Annotation> =
            inside.map(|spans| Annotation::of_spans(spans.cloned().collect())).collect();
        let mut reader = self.db.read().await?;
        let unit = Unit::by_id(&mut reader, document.id.parse().unwrap_or_default()).await?;
        crate::inventories::offers(&mut reader, &reading.schema, &unit, (&document.text, &tokens), &base)
            .await
    }
}
