//! One mention's candidates, for a person who is waiting. Only its surroundings are read.

use goldlens_model::{Document, IndexedText, Span};

use super::catalogue::{Catalogue, Reach};
use super::lexicon::{Lexicon, language_of};
use super::mentions::{Mention, Mentions};
use super::ranking::{Ranking, Wanted};
use super::words::around;
use super::{Candidate, Evidence, Linker, Outcome};
use crate::{TypedLink, typed_link};

/// How many of the nearest mentions are its context, and how many of those that hold its words.
const NEIGHBOURS: usize = 24;
const HOLDERS: usize = 6;
/// How far away an acronym may be explained.
const REACH_BYTES: usize = 20_000;
const TYPED_CHARS: usize = 200;

impl Linker {
    /// For the picker: the candidates of one of the mentions, whatever link it has, or with `typed` those of that
    /// search in the mention's place. A typed id or address gives its entity. A remote source is asked at most
    /// three questions, and embeddings are not used.
    pub fn pick(
        &self,
        document: &Document,
        mentions: &[Span],
        mention: usize,
        typed: &str,
        limit: usize,
    ) -> Outcome<Vec<Candidate>> {
        let (language, typed) = (language_of(document.language.as_deref(), &document.text), typed.trim());
        if let Some(outcome) = self.resolve(typed, language) {
            return outcome;
        }
        let text = IndexedText::new(&document.text);
        let Some((span, start)) = mentions.get(mention).and_then(|span| Some((span, text.byte(span.start)?)))
        else {
            return Outcome::default();
        };
        let spans = surroundings(&text, mentions, span);
        let context = around(&document.text, start..start, REACH_BYTES);
        let mut near = Mentions::new(document, &text, context, &spans, Lexicon::of(language), &self.settings);
        let Some(at) = near.of_span[0] else { return Outcome::default() };
        if !typed.is_empty() {
            let Mention { place, label, kind, .. } = std::mem::take(&mut near.distinct[at]);
            near.distinct[at] = Mention {
                text: typed.chars().take(TYPED_CHARS).collect(),
                place,
                label,
                kind,
                ..Mention::default()
            };
        }
        let ranking = Ranking::new(self, &document.text, language, &near.distinct, Wanted::Only(at), limit);
        let candidates = ranking.candidates(at, limit);
        ranking.outcome(candidates)
    }

    /// `None` where the words should be searched for: "Mission:Impossible" only looks like an id.
    fn resolve(&self, typed: &str, language: Option<&str>) -> Option<Outcome<Vec<Candidate>>> {
        let TypedLink { link, may_be_name } = typed_link(typed).filter(|typed| !typed.link.is_nil())?;
        let (id, mut catalogue) = (link.resolved(), Catalogue::new(&self.sources, language, 1));
        let entry = catalogue.look_up(&id, Reach::Local).or_else(|| catalogue.look_up(&id, Reach::Remote));
        if entry.is_none() && may_be_name {
            return None;
        }
        let entry = entry.map(|at| &catalogue.entries[at]).filter(|entry| !entry.entity.is_disambiguation);
        let candidate = entry.map(|entry| Candidate {
            entity: entry.entity.clone(),
            score: 1.0,
            source: entry.source,
            evidence: Evidence::NONE,
        });
        Some(Outcome {
            value: Vec::from_iter(candidate),
            unavailable: catalogue.unavailable,
            embedding_failure: None,
        })
    }
}

/// The mention without its link, and then the others that bear on it most.
fn surroundings(text: &IndexedText, mentions: &[Span], mention: &Span) -> Vec<Span> {
    let mut others: Vec<&Span> = mentions.iter().filter(|other| !other.is_at(mention)).collect();
    others.sort_by_key(|other| other.start.0.abs_diff(mention.start.0));
    let (near, far) = others.split_at(others.len().min(NEIGHBOURS));
    let written = text.slice(mention.range()).unwrap_or_default();
    let holds = |other: &&&Span| {
        let says_more = other.range().len() > mention.range().len() || other.link.is_some();
        says_more
            && other.range().len() < TYPED_CHARS
            && text.slice(other.range()).is_some_and(|words| words.contains(written))
    };
    let others = near.iter().chain(far.iter().filter(holds).take(HOLDERS));
    [mention.clone().linked(None)].into_iter().chain(others.map(|&other| other.clone())).collect()
}
