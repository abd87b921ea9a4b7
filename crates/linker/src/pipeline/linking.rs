//! From ranked candidates to links.

use goldlens_model::{Annotation, Document, IndexedText, Link};
use rustc_hash::FxHashMap;

use super::lexicon::{Lexicon, language_of};
use super::mentions::{Mention, Mentions};
use super::ranking::{Ranking, Wanted};
use super::{Linker, NilClusters, Outcome, Part};

/// A link, and how sure it is.
type Verdict = (Link, f64);

impl Linker {
    /// Gives each span that has no link its entity or NIL, and a confidence. `clusters` carries over between the
    /// documents of one job. The mentions of a chain get one link. A span stays unlinked where it would be NIL but
    /// a source did not answer.
    pub fn link(
        &self,
        document: &Document,
        annotation: &mut Annotation,
        clusters: &mut NilClusters,
    ) -> Outcome<()> {
        let language = language_of(document.language.as_deref(), &document.text);
        let (lexicon, text) = (Lexicon::of(language), IndexedText::new(&document.text));
        let Mentions { distinct, of_span } =
            Mentions::new(document, &text, &document.text, &annotation.spans, lexicon, &self.settings);
        let ranking = Ranking::new(self, &document.text, language, &distinct, Wanted::Unlinked, 1);
        for mention in &distinct {
            mention.link.iter().for_each(|link| clusters.know(link, &mention.text, &mention.label));
        }

        let mut verdicts: Vec<_> =
            distinct.iter().enumerate().map(|(at, mention)| self.verdict(&ranking, at, mention)).collect();
        let is_nil: Vec<bool> =
            verdicts.iter().map(|verdict| verdict.as_ref().is_some_and(|(link, _)| link.is_nil())).collect();
        for (at, verdict) in verdicts.iter_mut().enumerate() {
            if let Some((link, _)) =
                verdict.as_mut().filter(|_| is_nil[at] && self.settings.uses(Part::NilClusters))
            {
                *link = distinct[at]
                    .link
                    .clone()
                    .unwrap_or_else(|| clusters.of(&distinct, at, lexicon, |other| is_nil[other]));
            }
        }

        let mut chosen = of_span.clone();
        for members in chains(annotation) {
            // A link that was given, else a name's, an entity before a doubt before NIL, and then the surest.
            let strength = |&at: &usize| {
                let (link, sure) =
                    verdicts[at].as_ref().map_or((None, 0.0), |(link, sure)| (Some(link), *sure));
                let standing = link
                    .map_or(2, |link| if link.is_nil() { u8::from(link.nil_cluster().is_some()) } else { 3 });
                (distinct[at].link.is_some(), distinct[at].name.is_some(), standing, (sure * 1e6) as u32)
            };
            let best = members.iter().rev().filter_map(|&span| of_span[span]).max_by_key(strength);
            members.iter().for_each(|&span| chosen[span] = best);
        }
        for (span, at) in annotation.spans.iter_mut().zip(chosen).filter(|(span, _)| span.link.is_none()) {
            if let Some((link, sure)) = at.and_then(|at| verdicts[at].clone()) {
                span.set_link(Some(link));
                span.confidence = Some(sure.into());
            }
        }
        ranking.outcome(())
    }

    fn verdict(&self, ranking: &Ranking, at: usize, mention: &Mention) -> Option<Verdict> {
        if let Some(link) = &mention.link {
            return Some((link.clone(), 1.0));
        }
        let proposals = &ranking.proposals[at];
        let score = f64::from(proposals.best_score());
        match proposals.list.first().filter(|_| score >= self.settings.nil_threshold) {
            Some(best) => Some((Link::parse(&ranking.catalogue.entries[best.entry].entity.id).ok()?, score)),
            None => (!proposals.is_partial).then(|| (Link::nil(), 1.0 - score)),
        }
    }
}

/// The positions of each chain's spans.
fn chains(annotation: &Annotation) -> Vec<Vec<usize>> {
    let ids = annotation.spans.iter().enumerate().filter_map(|(at, span)| Some((span.id.as_ref()?, at)));
    let positions: FxHashMap<&String, usize> = ids.collect();
    let members =
        annotation.chains.iter().map(|chain| chain.spans.iter().filter_map(|id| positions.get(id).copied()));
    members.map(Iterator::collect).collect()
}
