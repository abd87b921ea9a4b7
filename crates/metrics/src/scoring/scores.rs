//! Takes documents one at a time, and keeps what every figure is derived from.

use std::collections::HashSet;

use goldlens_model::{Document, DocumentLayer, LayerKind, Range, Schema};
use serde::{Deserialize, Serialize};

use super::coverage::{Reach, Sides};
use super::layers::Chosen;
use super::links::Entities;
use super::mentions::{Judged, Matcher};
use super::names::Names;
use super::{SameAs, clusters, layers};
use crate::lots::Lots;
use crate::measures::{Measure, Tally};

#[derive(Clone, Debug, Default)]
pub struct ScoringRules {
    /// Chooses the measures. Labels need not be in it.
    pub schema: Schema,
    pub same_as: SameAs,
    /// The rule of SemEval-2015 Task 13: an answer counts only where the gold has a span on the same words.
    pub gold_fragments_only: bool,
    pub unanswered: Unanswered,
    /// Of the intervals and the paired test.
    pub seed: u32,
}

/// What becomes of the gold in documents that a run lacks, and outside the ranges that it covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Unanswered {
    /// So that no system gains by skipping what is hard.
    #[default]
    Missed,
    LeftOut,
}

/// What a run has for one document.
#[derive(Clone, Copy, Debug)]
pub enum Answer<'a> {
    /// In the gold's offsets, with labels by name.
    Given(&'a DocumentLayer),
    Missing,
    /// With the reason. The document is always left out.
    Failed(&'a str),
}

pub struct Scoring {
    scores: Scores,
    matcher: Matcher,
}

/// One run's counts on one layer.
#[derive(Clone, Debug, Default)]
pub struct Scores {
    pub(super) rules: ScoringRules,
    pub(super) documents: Vec<ScoredDocument>,
    pub(super) judged: Vec<Judged>,
    pub(super) chosen: Vec<Chosen>,
    /// With the number of their sentence.
    pub(super) tallies: Vec<(u32, Measure, Tally)>,
    pub(super) labels: Names,
    pub(super) entities: Entities,
    /// Whether the gold, and the run, give any type or link.
    pub(super) has_types: [bool; 2],
    pub(super) has_links: [bool; 2],
    /// The mentions that are in the wrong cluster, with the lots of their documents.
    pub(super) strays: HashSet<(u64, Range)>,
}

#[derive(Clone, Debug)]
pub struct ScoredDocument {
    pub id: String,
    pub(super) details: Option<Box<Details>>,
    pub(super) reach: Reach,
    pub(super) failure: Option<Box<str>>,
    /// Drawn by its id, so that the order of documents never matters.
    pub(super) lot: u64,
    pub(super) sentences: u32,
    pub(super) judged: std::ops::Range<usize>,
    pub(super) chosen: std::ops::Range<usize>,
    pub(super) tallies: std::ops::Range<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Details {
    pub language: Option<String>,
    pub partition: Option<String>,
    pub sets: Vec<String>,
    pub meta: serde_json::Map<String, serde_json::Value>,
}

impl Scoring {
    pub fn new(rules: ScoringRules) -> Scoring {
        Scoring { scores: Scores { rules, ..Scores::default() }, matcher: Matcher::default() }
    }

    /// Of `document`, this reads the id, text, sentences and whatever splits go by, and not the layers. Each id
    /// comes once.
    pub fn add(&mut self, document: &Document, gold: &DocumentLayer, answer: Answer) {
        let scores = &mut self.scores;
        let (judged, chosen, tallies) = (scores.judged.len(), scores.chosen.len(), scores.tallies.len());
        let (sides, reach) = Sides::of(&scores.rules, document, gold, answer);
        if let Some(sides) = &sides {
            if scores.rules.schema.kind == LayerKind::Entities {
                self.matcher.add(sides.both(), &document.sentences, scores);
            }
            layers::count(document, sides.both(), scores);
        }
        let Document { id, language, partition, sets, meta, .. } = document;
        let has_details = language.is_some() || partition.is_some() || !sets.is_empty() || !meta.is_empty();
        let details = has_details.then(|| {
            let (language, partition) = (language.clone(), partition.clone());
            Box::new(Details { language, partition, sets: sets.clone(), meta: meta.clone() })
        });
        scores.documents.push(ScoredDocument {
            id: id.clone(),
            details,
            reach,
            failure: if let Answer::Failed(reason) = answer { Some(reason.into()) } else { None },
            lot: lot_of(id),
            sentences: document.sentences.len().max(1) as u32,
            judged: judged..scores.judged.len(),
            chosen: chosen..scores.chosen.len(),
            tallies: tallies..scores.tallies.len(),
        });
    }

    pub fn finish(mut self) -> Scores {
        self.scores.strays = clusters::strays(&self.scores);
        self.scores
    }
}

pub(super) fn lot_of(id: &str) -> u64 {
    Lots::new(0, "").of(id.as_bytes())
}

impl Scores {
    pub fn rules(&self) -> &ScoringRules {
        &self.rules
    }

    /// In the order in which they were added.
    pub fn documents(&self) -> &[ScoredDocument] {
        &self.documents
    }
}
