//! Counts what a format of plain mentions cannot hold.

use std::collections::BTreeMap;

use goldlens_model::{Document, Span};

use crate::Format;

#[derive(Default)]
pub struct Losses {
    /// How often each thing happened, under the words that describe it.
    counts: BTreeMap<&'static str, usize>,
}

impl Losses {
    /// `written` is what stands for `document` in the file.
    pub fn count(&mut self, format: Format, document: &Document, written: &[Document]) {
        self.add("cannot hold the sets of a document", usize::from(!document.sets.is_empty()));
        self.add("cannot hold a second layer", document.layers.len().saturating_sub(1));
        let is_cut = !matches!(written, [only] if only.id == document.id);
        self.add("holds only the annotated stretches of a partly annotated document", usize::from(is_cut));
        let Some(layer) = document.layers.values().next() else { return };
        let spans = &layer.annotation.spans;
        let with = |has: fn(&Span) -> bool| spans.iter().filter(|span| has(span)).count();
        let kept: usize = written.iter().filter_map(crate::writer::mentions).map(<[Span]>::len).sum();
        self.add("cannot hold a span outside the annotated stretches", spans.len() - kept);
        self.add("cannot hold arcs", layer.annotation.arcs.len());
        self.add("cannot hold chains", layer.annotation.chains.len());
        self.add("cannot hold the features of a span", with(|span| !span.features.is_empty()));
        self.add("cannot hold the morpheme that a span points at", with(|span| span.morpheme.is_some()));
        self.add("writes a discontinuous span with its gaps filled", with(|span| !span.fragments.is_empty()));
        self.add("cannot hold the parts of a mention", with(|span| span.parts.iter().any(|p| !p.is_empty())));
        match format {
            Format::Nif => {}
            Format::Iob2 => self.add("cannot hold the link of a mention", with(|span| span.link.is_some())),
            _ => {
                self.add("holds only the first link of a mention", with(|span| !span.other_links.is_empty()))
            }
        }
    }

    pub fn add(&mut self, loss: &'static str, count: usize) {
        if count > 0 {
            *self.counts.entry(loss).or_default() += count;
        }
    }

    pub fn sentences(&self, format: Format) -> Vec<String> {
        let format = format.name().to_uppercase();
        let sentence = |(loss, count)| format!("{format} {loss} ({count} in all); JSONL keeps everything.");
        self.counts.iter().map(sentence).collect()
    }
}
