//! A model on top of the layers that it reads: a document's own where it has them, and otherwise predicted ones.

use goldlens_model::{Annotation, Document, DocumentLayer, LayerKind, Range};

use crate::sentences::{Depth, covered, inside};
use crate::{Failure, Knowledge, Model, ModelFile, Provenance, Training};

/// Is told which layer is being learnt and the share of it that is done, and stops the training by returning false.
pub type LayerProgress<'a> = &'a mut dyn FnMut(LayerKind, f64) -> bool;

/// The layers that a kind's learner reads where they are there, each after those that it builds on.
pub fn bases_of(kind: LayerKind) -> &'static [LayerKind] {
    match kind {
        LayerKind::Entities | LayerKind::Morphology => &[],
        LayerKind::Senses | LayerKind::Dependencies => &[LayerKind::Morphology],
        LayerKind::Roles | LayerKind::Coreference | LayerKind::ZeroAnaphora => {
            &[LayerKind::Morphology, LayerKind::Dependencies]
        }
    }
}

/// What the document calls its layer of a kind.
pub fn name_in(document: &Document, kind: LayerKind) -> &str {
    let is_it =
        |(name, layer): &(&String, &DocumentLayer)| LayerKind::in_file(name, &layer.annotation) == Some(kind);
    let other = document.layers.iter().find(is_it).filter(|_| !document.layers.contains_key(kind.name()));
    other.map_or(kind.name(), |(name, _)| name)
}

/// The tokens that a layer covers.
pub fn words_covered(document: &Document, layer: &str) -> usize {
    match document.layers.get(layer).map(|layer| &layer.covered) {
        None => 0,
        Some(None) => document.tokens.len(),
        Some(Some(ranges)) => {
            ranges.iter().map(|range| inside(&document.tokens, *range, |token| *token).len()).sum()
        }
    }
}

impl Provenance {
    /// A base is read if it lies under at least half as many words as the layer has.
    fn of(kind: LayerKind, documents: &[Document]) -> Provenance {
        let (mut provenance, bases) = (Provenance::default(), bases_of(kind));
        let mut under = vec![0; bases.len()];
        for document in documents {
            let words = words_covered(document, kind.name());
            if words > 0 {
                provenance.documents += 1;
                provenance.sentences += covered(document, kind, Depth::Tokens).len() as u64;
                provenance.words += words as u64;
                provenance.spans += document.layers[kind.name()].annotation.spans.len() as u64;
                for (count, base) in under.iter_mut().zip(bases) {
                    *count += words_covered(document, base.name()).min(words) as u64;
                }
            }
        }
        let read = bases.iter().zip(under).filter(|(_, count)| 2 * count >= provenance.words.max(1));
        Provenance { reads: read.map(|(base, _)| *base).collect(), ..provenance }
    }
}

impl ModelFile {
    /// The documents have each layer under its kind's name, and are left with only those that the model reads.
    pub fn train(
        (layer, kind): (&str, LayerKind),
        documents: &mut [Document],
        knowledge: &Knowledge,
        seed: u64,
        progress: LayerProgress,
    ) -> Result<ModelFile, Failure> {
        let (used_names, used_senses) = (knowledge.names.is_some(), knowledge.senses.is_some());
        let provenance = Provenance { seed, used_names, used_senses, ..Provenance::of(kind, documents) };
        keep_layers(documents, &[&provenance.reads[..], &[kind]].concat());
        let progress = &mut |share| progress(kind, share);
        let model = Model::train(kind, &mut Training { documents, knowledge, seed, progress })?;
        Ok(ModelFile { provenance, ..ModelFile::of(model, layer) })
    }

    /// Also learns the layers that the model reads.
    pub fn add_bases(&mut self, documents: &mut [Document], progress: LayerProgress) -> Result<(), Failure> {
        let Provenance { ref reads, seed, .. } = self.provenance;
        keep_layers(documents, reads);
        let train = |&kind: &LayerKind| {
            let (knowledge, progress) = (&Knowledge::default(), &mut |share| progress(kind, share));
            Model::train(kind, &mut Training { documents, knowledge, seed, progress })
        };
        self.bases = reads.iter().map(train).collect::<Result<_, _>>()?;
        Ok(())
    }

    /// The layers that the model reads, and that do not cover the document.
    pub fn lacking(&self, document: &Document) -> Vec<LayerKind> {
        let is_lacking =
            |base: &LayerKind| words_covered(document, name_in(document, *base)) < document.tokens.len();
        self.provenance.reads.iter().copied().filter(is_lacking).collect()
    }

    /// Annotates a whole segmented document, or completes what is `given`. A base layer that the document has
    /// nothing of is added to it. One that covers a part is filled in for the model alone.
    pub fn annotate(
        &self,
        document: &mut Document,
        given: Option<&Annotation>,
        knowledge: &Knowledge,
    ) -> Result<Annotation, Failure> {
        let (lacking, whole) = (self.lacking(document), Range::of(&document.text));
        let names = Vec::from_iter(
            self.provenance.reads.iter().map(|base| (name_in(document, *base).to_owned(), base.name())),
        );
        for (own, usual) in &names {
            rename(document, own, usual);
        }
        let mut aside = std::mem::take(&mut document.layers);
        let mut stack = || {
            for base in &self.provenance.reads {
                if !lacking.contains(base) {
                    document.layers.extend(aside.remove_entry(base.name()));
                    continue;
                }
                let model = self.bases.iter().find(|model| model.kind() == *base).ok_or_else(|| {
                    Failure::Because(format!(
                        "the model reads {0}, which the document lacks; run a model of {0} first, or train one that holds it",
                        base.name()
                    ))
                })?;
                let predicted = model.predict(document, whole, &Knowledge::default())?;
                aside.retain(|name, own| name != base.name() || own.covered.as_deref() != Some(&[]));
                let annotation = filled_in(aside.get(base.name()), predicted);
                document.layers.insert(base.name().into(), DocumentLayer { annotation, covered: None });
            }
            match given {
                Some(given) => self.model.complete(document, whole, given, knowledge),
                None => self.model.predict(document, whole, knowledge),
            }
        };
        let outcome = stack();
        document.layers.append(&mut aside);
        for (own, usual) in &names {
            rename(document, usual, own);
        }
        outcome
    }
}

fn rename(document: &mut Document, from: &str, to: &str) {
    if let Some(layer) = document.layers.remove(from) {
        document.layers.insert(to.into(), layer);
    }
}

fn keep_layers(documents: &mut [Document], kinds: &[LayerKind]) {
    for document in documents {
        document.layers.retain(|name, _| kinds.iter().any(|kind| kind.name() == name));
    }
}

fn filled_in(own: Option<&DocumentLayer>, mut predicted: Annotation) -> Annotation {
    if let Some(DocumentLayer { annotation, covered: Some(covered) }) = own {
        predicted.retain_spans(|span| {
            let next = covered.get(covered.partition_point(|range| range.end <= span.start));
            next.is_none_or(|range| span.end <= range.start)
        });
        predicted.rename_spans(|position, _| format!("\0{position}"));
        predicted.append(annotation.clone());
    }
    predicted
}
