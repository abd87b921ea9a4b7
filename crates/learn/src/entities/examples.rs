//! The gold as sentences to learn from.

use goldlens_model::{LayerKind, Span};
use rustc_hash::FxHashMap;

use super::forms::Form;
use super::lattice::Mention;
use super::lexicon::{Counts, Hints, Lexicon, mark_entities};
use super::trimming::Edge;
use crate::linear::Classes;
use crate::sentences::{Depth, covered};
use crate::training::{Failure, Training};

/// The time for a word grows with their number. Mentions with rarer labels are learnt as no mentions.
const MOST_LABELS: usize = 500;

#[derive(Default)]
pub struct Example {
    document: usize,
    /// Places in `Examples::forms`.
    spellings: Vec<u32>,
    pub mentions: Vec<Mention>,
    pub hints: Vec<Hints>,
    /// Empty where it has none.
    pub vectors: Vec<f32>,
}

pub struct Examples<'a> {
    pub labels: Classes<String>,
    pub sentences: Vec<Example>,
    /// Each sentence's.
    pub words: Vec<Vec<&'a str>>,
    /// The mentions' starts, and their ends.
    pub edges: [Vec<Edge<'a>>; 2],
    /// One for each spelling.
    forms: Vec<Form>,
}

/// In order, and without overlap.
fn outermost(spans: &[Span]) -> Vec<&Span> {
    let mut spans: Vec<_> =
        spans.iter().filter(|span| span.start < span.end && span.fragments.len() < 2).collect();
    spans.sort_by_key(|span| (span.range().reading_order(), &span.label));
    spans.dedup_by(|span, kept| span.start < kept.end);
    spans
}

impl<'a> Examples<'a> {
    pub fn of(training: &mut Training<'a>) -> Result<Examples<'a>, Failure> {
        let (mut sentences, mut words, mut forms) = (Vec::new(), Vec::new(), Vec::new());
        let (mut numbers, mut found) = (FxHashMap::default(), Vec::new());
        let documents = training.documents;
        for (number, document) in documents.iter().enumerate() {
            let Some(layer) = document.layers.get(LayerKind::Entities.name()) else { continue };
            let spans = outermost(&layer.annotation.spans);
            for sentence in covered(document, LayerKind::Entities, Depth::Tokens) {
                training.report(0.0)?;
                let (tokens, mut free) = (&sentence.words, 0);
                let from = spans.partition_point(|span| span.end <= sentence.range.start);
                for span in spans[from..].iter().take_while(|span| span.start < sentence.range.end) {
                    // Of two mentions in one token, the first has it.
                    let start = tokens.partition_point(|token| token.range.end <= span.start).max(free);
                    let end = tokens.partition_point(|token| token.range.start < span.end);
                    if start < end {
                        let (first, last) = (&tokens[start], &tokens[end - 1]);
                        let trims = [
                            (first.form, span.start - first.range.start),
                            (last.form, last.range.end - span.end),
                        ];
                        found.push((sentences.len(), start..end, &span.label, trims));
                        free = end;
                    }
                }
                let spellings = tokens.iter().map(|token| {
                    *numbers.entry(token.form).or_insert_with(|| {
                        forms.push(Form::of(token.form));
                        forms.len() as u32 - 1
                    })
                });
                sentences.push(Example {
                    document: number,
                    spellings: spellings.collect(),
                    ..Example::default()
                });
                words.push(tokens.iter().map(|token| token.form).collect());
            }
        }
        let labels = Classes::of(found.iter().map(|(_, _, label, _)| String::clone(label)), MOST_LABELS);
        let mut edges = [Vec::new(), Vec::new()];
        for (sentence, words, label, trims) in found {
            let Some(label) = labels.number(label).map(|number| number + 1) else { continue };
            sentences[sentence].mentions.push(Mention { start: words.start, end: words.end, label });
            for (edges, (token, trim)) in edges.iter_mut().zip(trims) {
                edges.push(Edge { token, label, trim: trim.index().unwrap_or(0) });
            }
        }
        Ok(Examples { labels, sentences, words, edges, forms })
    }

    pub fn word_count(&self) -> usize {
        self.words.iter().map(Vec::len).sum()
    }

    pub fn forms_of(&self, example: &Example) -> Vec<Form> {
        example.spellings.iter().map(|&number| self.forms[number as usize]).collect()
    }

    /// Gives each sentence the hints of the other documents, so that the model trusts them only as far as they
    /// hold for new text. A document that is over a tenth of the gold counts as several.
    pub fn add_hints(
        &mut self,
        training: &mut Training,
        shares: std::ops::Range<f64>,
    ) -> Result<Lexicon, Failure> {
        let (mut counts, total) = (Counts::default(), self.sentences.len());
        let mut done = 0;
        let mut report = |training: &mut Training| {
            done += 1;
            training.report(shares.start + (shares.end - shares.start) * done as f64 / (3 * total) as f64)
        };
        for example in &self.sentences {
            report(training)?;
            let forms = self.forms_of(example);
            example.mentions.iter().for_each(|mention| counts.enter_name(&forms[mention.start..mention.end]));
        }
        for example in &self.sentences {
            report(training)?;
            counts.count(&self.forms_of(example), &example.mentions, 1);
        }
        let mut all = Vec::with_capacity(total);
        let documents = self.sentences.chunk_by(|first, second| first.document == second.document);
        for group in documents.flat_map(|document| document.chunks((total / 10).clamp(1, 500))) {
            let forms: Vec<_> = group.iter().map(|example| self.forms_of(example)).collect();
            let count = |counts: &mut Counts, times| {
                group
                    .iter()
                    .zip(&forms)
                    .for_each(|(example, forms)| counts.count(forms, &example.mentions, times));
            };
            count(&mut counts, -1);
            for forms in &forms {
                report(training)?;
                let mut hints = counts.hints(forms);
                if let Some(names) = &training.knowledge.names {
                    mark_entities(names, &self.words[all.len()], &mut hints);
                }
                all.push(hints);
            }
            count(&mut counts, 1);
        }
        self.sentences.iter_mut().zip(all).for_each(|(example, hints)| example.hints = hints);
        Ok(counts.finish())
    }
}
