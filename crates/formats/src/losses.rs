//! Counts what a format cannot hold.

use std::collections::BTreeMap;

use goldlens_model::{Document, Span};

use crate::Format;

/// What a format holds beyond texts with labelled mentions.
#[derive(Clone, Copy)]
pub struct Holds {
    pub links: bool,
    pub other_links: bool,
    pub arcs: bool,
    pub chains: bool,
    pub features: bool,
    pub fragments: bool,
    /// A document's language, partition and meta.
    pub details: bool,
    /// It can say that only some ranges were annotated.
    pub coverage: bool,
    pub versions: bool,
    /// Sets, a second layer, morphemes and parts.
    pub the_rest: bool,
}

impl Holds {
    pub const MENTIONS: Holds = Holds::all(false);
    pub const EVERYTHING: Holds = Holds::all(true);

    const fn all(it: bool) -> Holds {
        Holds {
            links: it,
            other_links: it,
            arcs: it,
            chains: it,
            features: it,
            fragments: it,
            details: it,
            coverage: it,
            versions: it,
            the_rest: it,
        }
    }
}

#[derive(Default)]
pub struct Losses {
    /// How often each thing happened, under the words that describe it.
    counts: BTreeMap<&'static str, usize>,
}

impl Losses {
    /// `written` is what stands for `document` in the file.
    pub fn count(&mut self, holds: Holds, document: &Document, written: &[Document]) {
        if holds.the_rest {
            return;
        }
        self.add("cannot hold the sets of a document", usize::from(!document.sets.is_empty()));
        let is_cut = !matches!(written, [only] if only.id == document.id);
        self.add("holds only the annotated stretches of a partly annotated document", usize::from(is_cut));
        let has_details =
            document.language.is_some() || document.partition.is_some() || !document.meta.is_empty();
        self.add(
            "cannot hold the language, partition or meta of a document",
            usize::from(has_details && !holds.details),
        );
        self.add(
            "cannot hold people's own versions",
            if holds.versions && !is_cut { 0 } else { document.versions.len() },
        );
        let Some(layer) = document.layers.values().next() else { return };
        let (annotation, kept) = (&layer.annotation, || {
            written.iter().filter_map(|part| part.layers.values().next()).map(|layer| &layer.annotation)
        });
        let unless = |is_held: bool, has: fn(&Span) -> bool| {
            annotation.spans.iter().filter(|span| !is_held && has(span)).count()
        };
        self.add(
            "cannot hold a span outside the annotated stretches",
            annotation.spans.len() - kept().map(|kept| kept.spans.len()).sum::<usize>(),
        );
        self.add(
            "cannot hold arcs",
            annotation.arcs.len() - kept().filter(|_| holds.arcs).map(|kept| kept.arcs.len()).sum::<usize>(),
        );
        self.add(
            "cannot hold chains",
            annotation.chains.len()
                - kept().filter(|_| holds.chains).map(|kept| kept.chains.len()).sum::<usize>(),
        );
        self.add(
            "cannot hold the features of a span",
            unless(holds.features, |span| !span.features.is_empty()),
        );
        self.add(
            "cannot hold the morpheme that a span points at",
            unless(false, |span| span.morpheme.is_some()),
        );
        self.add(
            "writes a discontinuous span with its gaps filled",
            unless(holds.fragments, |span| !span.fragments.is_empty()),
        );
        self.add(
            "cannot hold the parts of a mention",
            unless(false, |span| span.parts.iter().any(|parts| !parts.is_empty())),
        );
        self.add("cannot hold the link of a mention", unless(holds.links, |span| span.link.is_some()));
        self.add(
            "holds only the first link of a mention",
            unless(holds.other_links || !holds.links, |span| !span.other_links.is_empty()),
        );
    }

    /// `loss` follows the format's name in a sentence. One about overlapping mentions names the MIN and MAX lenses.
    pub fn add(&mut self, loss: &'static str, count: usize) {
        if count > 0 {
            *self.counts.entry(loss).or_default() += count;
        }
    }

    pub fn of_overlap(&self) -> usize {
        self.counts.iter().filter(|(loss, _)| loss.contains("MIN")).map(|(_, count)| count).sum()
    }

    pub fn sentences(&self, format: Format) -> Vec<String> {
        let sentence =
            |(loss, count)| format!("{} {loss} ({count} in all); JSONL keeps everything.", format.title());
        self.counts.iter().map(sentence).collect()
    }
}
