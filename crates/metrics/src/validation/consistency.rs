//! The third stage: the silver set against the delivery, section by section.

use std::sync::Arc;

use super::issues::amount;
use super::sections::{Departures, SECTIONS, Sums, cut, departures, outlier_chance, total, value};
use super::{LayerConsistency, PaperInterval, Section, Verdict};
use crate::measures::Measure;

/// With fewer, sentences are resampled.
const ENOUGH_DOCUMENTS: usize = 50;
/// A pass promises that this share of one section's labels could not have been wrong unnoticed.
const NOTICED_SHARE: f64 = 0.2;
/// The silver set must cover this much of the text.
const LEAST_COVERAGE: f64 = 0.9;

/// A document or a sentence, with the silver set measured against it.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub document: Arc<str>,
    pub words: u64,
    pub sums: [f64; 12],
}

/// One layer of one partition, in the order of the delivery.
#[derive(Debug, Default)]
pub struct Series {
    documents: Vec<Stretch>,
    /// Given up once there are enough documents.
    sentences: Vec<Stretch>,
    /// Also those that the silver set lacks.
    pub words: u64,
}

impl Series {
    pub fn wants_sentences(&self) -> bool {
        self.documents.len() < ENOUGH_DOCUMENTS
    }

    /// One document, in sentences if those are wanted.
    pub fn add(&mut self, parts: Vec<Stretch>) {
        let Some(document) = parts.first().map(|first| first.document.clone()) else { return };
        let sums = total(parts.iter().map(|part| &part.sums));
        self.documents.push(Stretch { document, words: words_in(&parts), sums });
        match self.wants_sentences() {
            true => self.sentences.extend(parts),
            false => self.sentences = Vec::new(),
        }
    }

    pub(super) fn can_be_cut(&self) -> bool {
        self.units().len() >= SECTIONS
    }

    fn units(&self) -> &[Stretch] {
        if self.wants_sentences() { &self.sentences } else { &self.documents }
    }

    /// As one of so many `tests`, which share the risk of a false alarm. Names are left for the caller.
    pub fn judge(&self, measure: Measure, tests: usize) -> LayerConsistency {
        let (units, unit) =
            (self.units(), if self.units().len() > self.documents.len() { "sentence" } else { "document" });
        let mut outcome =
            LayerConsistency { unit: unit.into(), units: units.len(), ..LayerConsistency::default() };
        if !self.can_be_cut() {
            let reason = format!(
                "The silver set covers {}, too few for ten sections.",
                amount(units.len() as u64, unit)
            );
            return LayerConsistency { verdict: Verdict::CannotTell, reason, ..outcome };
        }
        let sums: Vec<Sums> = units.iter().map(|unit| unit.sums).collect();
        let Departures { p, level, detectable } = departures(measure, &sums, tests);
        let section = |(run, p): (&[Stretch], f64)| Section {
            first_document: run[0].document.to_string(),
            last_document: run[run.len() - 1].document.to_string(),
            words: words_in(run),
            score: value(measure, &total(run.iter().map(|unit| &unit.sums))),
            p,
            departs: p <= level,
        };
        outcome.sections = cut(units, SECTIONS).zip(p).map(section).collect();
        let scores: Vec<f64> = outcome.sections.iter().filter_map(|section| section.score).collect();
        (outcome.interval, outcome.detectable) = (PaperInterval::of(&scores), detectable);
        let is_uneven =
            self.wants_sentences() && self.discount_documents(&mut outcome.sections, &scores, level);
        let overall = value(measure, &total(&sums)).unwrap_or_default();
        (outcome.verdict, outcome.reason) = self.verdict(&outcome, overall, is_uneven);
        outcome
    }

    /// Sentences of one document are alike, so resampling them takes a hard document for a departure. A section
    /// must therefore also stand out from the other nine. Returns whether one no longer departs.
    fn discount_documents(&self, sections: &mut [Section], scores: &[f64], level: f64) -> bool {
        // Sections that share a few documents say nothing of how documents vary.
        let scores = <&[f64; SECTIONS]>::try_from(scores)
            .ok()
            .filter(|_| !(2..SECTIONS).contains(&self.documents.len()));
        let mut is_uneven = false;
        for (at, section) in sections.iter_mut().enumerate().filter(|(_, section)| section.departs) {
            section.departs = scores.is_some_and(|scores| outlier_chance(scores, at) <= level);
            is_uneven |= !section.departs;
        }
        is_uneven
    }

    fn verdict(&self, outcome: &LayerConsistency, overall: f64, is_uneven: bool) -> (Verdict, String) {
        let departing = (1..).zip(&outcome.sections).filter(|(_, section)| section.departs);
        let departing: Vec<String> = departing.map(|(number, _)| format!("{number}")).collect();
        let coverage = words_in(&self.documents) as f64 / self.words.max(1) as f64;
        let reason = match (&departing[..], outcome.detectable) {
            ([only], _) => return (Verdict::Fail, format!("Section {only} departs from the others.")),
            ([_, ..], _) => return (Verdict::Fail, format!("Sections {} depart from the others.", departing.join(", "))),
            _ if is_uneven => format!(
                "The sections are uneven, but with {} that may lie in the texts themselves.",
                amount(self.documents.len() as u64, "document")
            ),
            _ if coverage < LEAST_COVERAGE => format!("The silver set covers only {}% of the text.", (100.0 * coverage).floor()),
            (_, Some(drop)) if drop <= NOTICED_SHARE * overall => {
                let reason = format!("No section departs from the others. A drop of {:.1} points would have shown.", 100.0 * drop);
                return (Verdict::Pass, reason);
            }
            _ => "No section departs, but there is too little data: a fifth of one section's labels could be wrong unnoticed.".into(),
        };
        (Verdict::CannotTell, reason)
    }
}

fn words_in(stretches: &[Stretch]) -> u64 {
    stretches.iter().map(|stretch| stretch.words).sum()
}
