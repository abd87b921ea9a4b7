//! The words inside multiword tokens, which the text does not spell.

use goldlens_model::vocabulary::FORM;
use goldlens_model::{LayerKind, Offset, Range};

use super::lexicon::Pattern;
use super::{Entry, Hit, Index, Term};
use crate::search::gold::GoldUnit;
use crate::search::terms::LONGEST_TERM;

/// A unit's terms with those of the words in place of each such token's, and the position of each word's choice.
/// A word's terms have the range of its token.
pub(super) type SplitTerms = Box<[(Term, Option<u32>)]>;

impl Index {
    /// Empty where the unit has no such token.
    pub(super) fn split_terms(&mut self, slot: u32, unit: &GoldUnit, terms: &[Term]) -> SplitTerms {
        let spans = &unit.gold.spans;
        if spans.iter().all(|span| span.morpheme.is_none()) {
            return SplitTerms::default();
        }
        // An analysis is one choice for the whole token.
        let most = if self.kind == LayerKind::Morphology { usize::MAX } else { 1 };
        let mut words = Vec::new();
        for (position, choice) in (0..).zip(unit.choices(self.kind)) {
            let own = spans[choice.span..].iter().take(most).take_while(|span| span.range() == choice.range);
            words.extend(
                own.filter_map(|span| Some((choice.range, span.morpheme?, span.feature(FORM)?, position))),
            );
        }
        words.retain(|(token, ..)| token.start >= Offset::ZERO && token.len() <= LONGEST_TERM);
        words.sort_by_key(|&(token, part, ..)| (token.start, part));
        let is_inside = |range: Range| {
            let next = words.get(words.partition_point(|(token, ..)| token.end <= range.start));
            next.is_some_and(|(token, ..)| token.contains(range))
        };
        let whole = terms.iter().filter(|term| !words.is_empty() && !is_inside(term.range()));
        let mut split: Vec<_> = whole.map(|term| (*term, None)).collect();
        for &(token, _, form, position) in &words {
            for term in self.terms(form, Offset::ZERO) {
                self.lexicon.list(term.word, slot);
                split.push((Term::new(term.word, token, term.case()), Some(position)));
            }
        }
        split.sort_by_key(|(term, _)| term.range().start);
        split.into()
    }
}

impl Entry {
    /// Within one word a hit is that word's choice, and not those of the token's other words.
    pub(super) fn hits_in_split<'a>(
        &'a self,
        pattern: &Pattern,
        widens: bool,
        mut found: impl FnMut(Hit<'a>),
    ) {
        for run in self.split.windows(pattern.len()) {
            if run.iter().all(|(_, choice)| choice.is_none())
                || !pattern.fits(run.iter().map(|(term, _)| term.word))
            {
                continue;
            }
            let only = run[0].1.filter(|first| run.iter().all(|(_, choice)| *choice == Some(*first)));
            self.hits_at(&[run[0].0, run[run.len() - 1].0], widens, |hit| {
                if only.is_none() || hit.mark.map(|mark| mark.position) == only {
                    found(hit);
                }
            });
        }
    }
}
