//! The linker's answer for one document, in the layer's labels. It blocks.

use goldlens_linker::{Embedder, Linker, Lookup, NilClusters, Settings, Unavailable, coarse_type};
use goldlens_model::{Document, DocumentLayer, Range, Span};

use super::LinkerOrder;
use crate::access::Seat;
use crate::services::label_for;
use crate::{LayerSources, Patience, Result, RunAnswer, Workbench};

/// The coarse type of a mention that is of no other.
const OTHER: &str = "OTHER";

pub(crate) struct LinkerInput {
    pub row: i64,
    /// Without layers.
    pub document: Document,
    /// The mentions to link, or why there are none to be had.
    pub given: RunAnswer,
    /// Where mentions are to be found, in order. One that yields any is added to what the answer covers.
    pub unmarked: Vec<Range>,
}

pub(crate) struct Answerer {
    pub sources: LayerSources,
    pub clusters: NilClusters,
    settings: Settings,
    embedder: Option<Embedder>,
    /// With all the gold. It is kept for the sake of the vectors that it remembers.
    whole: Option<Linker>,
    labels: Vec<String>,
}

impl LinkerInput {
    pub fn bare(row: i64, document: Document) -> LinkerInput {
        LinkerInput { row, document, given: Ok(DocumentLayer::default()), unmarked: Vec::new() }
    }
}

impl Workbench {
    /// Waits for every knowledge base, so that no answer is the worse for a missing one.
    pub(crate) async fn answerer(&self, seat: &Seat, order: &LinkerOrder) -> Result<Answerer> {
        let labels = self.schema_of(&mut self.db.read().await?, seat).await?.label_names();
        let knowledge = self.all_knowledge(seat.project, seat.layer).await?;
        Ok(Answerer {
            sources: self.layer_sources(seat, Patience::Long).await?,
            clusters: NilClusters::default(),
            settings: order.settings(&knowledge.settings),
            embedder: knowledge.embedder,
            whole: None,
            labels,
        })
    }
}

impl Answerer {
    pub fn base_names(&self) -> Vec<String> {
        self.sources.bases().iter().map(|base| base.name().to_owned()).collect()
    }

    /// Nothing in it comes from the document's own gold.
    pub fn answer_to_score(&mut self, input: LinkerInput) -> RunAnswer {
        self.answer(Some(input.row), input)
    }

    /// The gold of the document's finished units helps; that of a hidden test is never a source.
    pub fn answer_to_suggest(&mut self, input: LinkerInput) -> RunAnswer {
        // No cluster is suggested, so none need be remembered.
        self.clusters = NilClusters::default();
        let mut answer = self.answer(None, input)?;
        // Only what the linker has linked has a confidence.
        for span in answer.annotation.spans.iter_mut().filter(|span| span.confidence.is_some()) {
            span.link.take_if(|link| link.is_nil());
        }
        Ok(answer)
    }

    pub(super) fn answer(&mut self, without_document: Option<i64>, input: LinkerInput) -> RunAnswer {
        let LinkerInput { document, given, unmarked, .. } = input;
        let DocumentLayer { mut annotation, mut covered } = given?;
        let made = || {
            let sources = self.sources.linker(without_document).sources().to_vec();
            Linker::new(sources, self.settings.clone()).with_embedder(self.embedder.clone())
        };
        let linker =
            if without_document.is_some() { made() } else { self.whole.get_or_insert_with(made).clone() };

        let given = annotation.spans.len();
        if let (Some(first), Some(last)) = (unmarked.first(), unmarked.last()) {
            for span in linker.find_mentions(&document, first.union(*last)) {
                let around = unmarked.get(unmarked.partition_point(|range| range.end <= span.start));
                if let Some(around) = around.filter(|range| range.contains(span.range())) {
                    covered.iter_mut().for_each(|covered| covered.push(*around));
                    annotation.spans.push(span);
                }
            }
        }
        if let Some(covered) = &mut covered {
            covered.sort_by_key(|range| range.reading_order());
            covered.dedup();
        }

        let outcome = linker.link(&document, &mut annotation, &mut self.clusters);
        if let Some((position, why)) = outcome.unavailable.first() {
            let name = linker.sources().get(*position).map_or("A knowledge base", |source| source.name());
            return Err(match why {
                Unavailable::Failed(reason) => format!("{name} did not answer: {reason}"),
                Unavailable::NotAsked => format!("{name} could not be asked."),
            });
        } else if let Some(reason) = outcome.embedding_failure {
            return Err(format!("The embedding model failed: {reason}"));
        }
        for (position, span) in annotation.spans.iter_mut().enumerate() {
            if position >= given || span.label.is_empty() {
                span.label = self.label_of(&linker, span);
            }
        }
        annotation.sort();
        Ok(DocumentLayer { annotation, covered })
    }

    /// The label that fits the mention's coarse type, or else its entity's own type. A layer's only label fits all.
    fn label_of(&self, linker: &Linker, span: &Span) -> String {
        let fitting =
            |kind: &str| Some(label_for(&[kind], &self.labels)).filter(|it| self.labels.contains(it));
        let by_entity = || {
            let id = span.link.as_ref().filter(|link| !link.is_nil())?.resolved();
            let mut local = linker.sources().iter().filter(|source| !source.is_remote());
            local.find_map(|source| match source.look_up(&id, None) {
                Ok(Lookup::Found(entity) | Lookup::Redirected(entity)) => {
                    fitting(&entity.kind).or_else(|| fitting(coarse_type(&entity)))
                }
                _ => None,
            })
        };
        match &self.labels[..] {
            [only] => only.clone(),
            _ => (fitting(&span.label).filter(|_| span.label != OTHER).or_else(by_entity))
                .or_else(|| fitting(&span.label))
                .unwrap_or_else(|| span.label.clone()),
        }
    }
}
