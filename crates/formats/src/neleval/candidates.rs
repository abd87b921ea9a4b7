//! A mention's candidates. Those with the best score are its links, and the first of them gives its label.

use goldlens_model::Span;

use super::entity;
use crate::fault::excerpt;
use crate::{Finding, FindingKind, Outcome};

#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub entity: &'a str,
    pub score: &'a str,
    pub label: &'a str,
}

pub type Candidates<'a> = Vec<Candidate<'a>>;

/// Reads the candidates of one file, and says once what of them has no place.
#[derive(Default)]
pub struct Chooser {
    has_noted_scores: bool,
    has_noted_types: bool,
}

/// A spreadsheet may have given it a decimal comma.
pub fn score(cell: &str) -> Option<f64> {
    let cell = cell.trim();
    cell.parse().or_else(|_| cell.replace(',', ".").parse()).ok().filter(|score: &f64| score.is_finite())
}

impl Chooser {
    /// `None` where the mention is to be left out, with a finding that says why.
    pub fn choose(
        &mut self,
        mut span: Span,
        candidates: &[Candidate],
        line: u64,
        findings: &mut Vec<Finding>,
    ) -> Option<Span> {
        let mut note = |kind, outcome, value: &str, message: &str| {
            findings.push(Finding::new(kind, outcome, line, value, message))
        };
        let score_of = |candidate: &Candidate| {
            if candidate.score.trim().is_empty() { Some(1.0) } else { score(candidate.score) }
        };
        if let Some(Candidate { score, .. }) =
            candidates.iter().find(|candidate| score_of(candidate).is_none())
        {
            let message = format!("{} is not a score; give a number such as 1.0", excerpt(score));
            note(FindingKind::BadAnnotation, Outcome::SetAside, score, &message);
            return None;
        }
        let best = candidates.iter().filter_map(score_of).reduce(f64::max);
        if let Some(Candidate { score, .. }) =
            candidates.iter().find(|candidate| score_of(candidate) != Some(1.0))
            && !std::mem::replace(&mut self.has_noted_scores, true)
        {
            let message = "there is no place for scores, so only the best candidates of a mention are read; \
                           keep the file if you need the rest";
            note(FindingKind::NotRead, Outcome::Kept, score, message);
        }
        for (position, candidate) in
            candidates.iter().filter(|candidate| score_of(candidate) == best).enumerate()
        {
            if position == 0 {
                span.label = candidate.label.trim().into();
            } else if candidate.label.trim() != span.label
                && !std::mem::replace(&mut self.has_noted_types, true)
            {
                let message = "a mention has one label, so only the type of its first candidate is read; \
                               give another type a row of its own";
                note(FindingKind::NotRead, Outcome::Kept, candidate.label, message);
            }
            let link = entity::link(candidate.entity).map_err(|error| {
                note(FindingKind::MalformedLink, Outcome::SetAside, candidate.entity, &error.to_string())
            });
            match span.link {
                None => span.link = link.ok()?,
                Some(_) => span.other_links.extend(link.ok()?),
            }
        }
        Some(span)
    }
}
