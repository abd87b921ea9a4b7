//! Learns entities, with a conditional random field over each sentence's tokens.

mod examples;
mod features;
mod fitting;
mod forms;
mod lattice;
mod lexicon;
mod sieve;
mod tags;
#[cfg(test)]
mod tests;
pub(crate) mod trimming;
mod vectors;

use goldlens_model::{Annotation, Document, Offset, Range, Span};
use serde::{Deserialize, Serialize};

use crate::linear::{Classes, DenseWeights, LaneWeights};
use crate::sentences::{Depth, Word, sentences};
use crate::training::{Failure, Knowledge, Learner, Names, Training};
use examples::Examples;
use features::Context;
use forms::Form;
use lattice::{Lattice, Mention, touching};
use lexicon::{Lexicon, mark_entities};
use sieve::Sieve;
pub use tags::mentions_of_tags;
use trimming::{Side, Trimmer};
use vectors::Scaling;

/// Dropout and the margin make the scores too large; this much of them gives calibrated probabilities.
const SHARPNESS: f32 = 0.45;

#[derive(Serialize, Deserialize)]
pub struct Entities {
    labels: Classes<String>,
    lexicon: Lexicon,
    sieve: Sieve,
    weights: LaneWeights<4>,
    /// How many it learnt from.
    words: usize,
    uses_names: bool,
    encoder: Option<(Scaling, DenseWeights<4>)>,
    /// For starts, and for ends.
    trimmers: [Trimmer; 2],
}

impl Learner for Entities {
    fn train(training: &mut Training) -> Result<Self, Failure> {
        let knowledge = training.knowledge;
        // An encoder takes far longer than all the rest.
        let encoded = if knowledge.word_vectors.is_some() { 0.9 } else { 0.0 };
        let after = |share: f64| encoded + share * (1.0 - encoded);
        let (mut examples, mut scaling) = (Examples::of(training)?, None);
        if let Some(encoder) = &knowledge.word_vectors {
            let (found, all) = vectors::encode_all(encoder, &examples.words, training, encoded)?;
            examples.sentences.iter_mut().zip(all).for_each(|(example, vectors)| example.vectors = vectors);
            scaling = Some(found);
        }
        let lexicon = examples.add_hints(training, after(0.0)..after(0.15))?;
        let width = scaling.as_ref().map_or(0, Scaling::width);
        // An encoder may know better than the sieve, and beside it the chain takes no time.
        let sieve = match scaling {
            Some(_) => Sieve::default(),
            None => Sieve::train(&examples, training, after(0.15)..after(0.2))?,
        };
        let (weights, dense) = fitting::fit(&examples, &sieve, width, training, after(0.2)..after(0.96))?;
        let trimmers = [
            Trimmer::train(Side::Start, &examples.edges[0], training, after(0.96)..after(0.98))?,
            Trimmer::train(Side::End, &examples.edges[1], training, after(0.98)..1.0)?,
        ];
        let (uses_names, encoder) = (knowledge.names.is_some(), scaling.map(|scaling| (scaling, dense)));
        let words = examples.word_count();
        Ok(Entities {
            labels: examples.labels,
            lexicon,
            sieve,
            weights,
            words,
            uses_names,
            encoder,
            trimmers,
        })
    }

    fn predict(
        &self,
        document: &Document,
        within: Range,
        knowledge: &Knowledge,
    ) -> Result<Annotation, Failure> {
        if self.uses_word_vectors() && knowledge.word_vectors.is_none() {
            return Err(Failure::Because(
                "the model was trained with an encoder, and needs the same one to annotate".into(),
            ));
        }
        let names = knowledge.names.as_ref().filter(|_| self.uses_names);
        let (mut lattice, mut spans) = (Lattice::default(), Vec::new());
        lattice.prepare(&touching(&self.weights, self.labels.len() + 1), SHARPNESS);
        let sentences = sentences(document, &[within], Depth::Tokens);
        let mut rest = &sentences[..];
        while !rest.is_empty() {
            let batch = vectors::batch(rest, |sentence| sentence.words.len());
            rest = &rest[batch.len()..];
            let words: Vec<Vec<_>> =
                batch.iter().map(|sentence| sentence.words.iter().map(|word| word.form).collect()).collect();
            let mut encoded = self.vectors(&words, knowledge)?.into_iter();
            for (sentence, words) in batch.iter().zip(&words) {
                let found = self
                    .mentions(words, names, &encoded.next().unwrap_or_default(), &mut lattice)
                    .into_iter();
                spans.extend(
                    found.filter_map(|(mention, probability)| {
                        self.span(&sentence.words, mention, probability)
                    }),
                );
            }
        }
        Ok(Annotation::of_spans(spans))
    }
}

impl Entities {
    /// Whether it was trained with a knowledge base's names. It also annotates without them.
    pub fn uses_names(&self) -> bool {
        self.uses_names
    }

    /// Whether it was trained with an encoder, and so needs it.
    pub fn uses_word_vectors(&self) -> bool {
        self.encoder.is_some()
    }

    /// Of one sentence, with their probabilities.
    fn mentions(
        &self,
        words: &[&str],
        names: Option<&Names>,
        vectors: &[f32],
        lattice: &mut Lattice,
    ) -> Vec<(Mention, f32)> {
        let forms: Vec<_> = words.iter().map(|word| Form::of(word)).collect();
        let mut hints = self.lexicon.hints(&forms);
        if let Some(names) = names {
            mark_entities(names, words, &mut hints);
        }
        let context = Context::new(&forms, &hints, names.is_some());
        let (width, least) = (vectors.len() / words.len(), self.least_probability());
        let (mut features, mut found) = (Vec::with_capacity(128), Vec::new());
        for stretch in self.sieve.stretches(&forms, &hints, &[]) {
            for (scores, at) in lattice.begin(stretch.len()).zip(stretch.clone()) {
                features.clear();
                context.add_features(at, &mut features);
                self.weights.add_lanes(&features, scores);
                if let Some((_, dense)) = &self.encoder {
                    dense.add_lanes(&vectors[at * width..][..width], scores);
                }
            }
            lattice.solve(&[], 0.0);
            found.extend(lattice.likely(least).into_iter().map(|(mention, probability)| {
                let (start, end) = (stretch.start + mention.start, stretch.start + mention.end);
                (Mention { start, end, ..mention }, probability)
            }));
        }
        found
    }

    /// F1 is highest when mentions are taken from about half of it, and it grows with the gold.
    fn least_probability(&self) -> f32 {
        (0.1 + 0.055 * (self.words as f32).log10()).clamp(0.2, 0.42)
    }

    /// A model that has seen little is too sure of its likeliest mentions.
    fn tempered(&self, probability: f32) -> f32 {
        let doubt = (5.0 / (self.words as f32).sqrt()).min(0.3);
        probability * (1.0 - doubt * probability * probability)
    }

    /// Each sentence's, or none if it uses none.
    fn vectors(&self, words: &[Vec<&str>], knowledge: &Knowledge) -> Result<Vec<Vec<f32>>, Failure> {
        let Some(((scaling, _), encoder)) = self.encoder.as_ref().zip(knowledge.word_vectors.as_ref()) else {
            return Ok(Vec::new());
        };
        let words: Vec<_> = words.iter().map(Vec::as_slice).collect();
        let mut all = vectors::encode(encoder, &words, &mut scaling.width())?;
        all.iter_mut().for_each(|vectors| scaling.apply(vectors));
        Ok(all)
    }

    fn span(&self, words: &[Word], mention: Mention, probability: f32) -> Option<Span> {
        let (first, last) = (&words[mention.start], &words[mention.end - 1]);
        let mut range = first.range.union(last.range);
        let (trim, of_end) = self.trimmers[1].trim(Side::End, last.form, mention.label, range.len());
        range.end = range.end - Offset::from_count(trim);
        let (trim, of_start) = self.trimmers[0].trim(Side::Start, first.form, mention.label, range.len());
        range.start = range.start + Offset::from_count(trim);
        let confidence = Some(f64::from(self.tempered(probability) * of_start * of_end).into());
        (!range.is_empty()).then(|| Span { confidence, ..Span::new(range, &self.labels[mention.label - 1]) })
    }
}
