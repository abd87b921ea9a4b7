//! What travels between the server and whoever works on a task. Offsets count from the task's `text`.

use serde::{Deserialize, Serialize};

use crate::{
    Annotation, Arc, BaseWords, Chain, IndexedText, Offset, Problem, Range, Schema, SenseOffer, Span, Word,
    unfinished, validate, words,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Task {
    pub id: i64,
    pub stage: Stage,
    pub purpose: Purpose,
    pub unit: i64,
    pub document: String,
    /// Where `text` starts in the document.
    pub start: Offset,
    pub text: String,
    pub context: Context,
    pub language: Option<String>,
    pub tokens: Vec<Range>,
    /// The gold of the layers that this one builds on, the nearest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub base: Vec<Annotation>,
    /// What the layer's inventory has for the words of the text, in reading order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub senses: Vec<SenseOffer>,
    /// The layer's current schema version.
    pub schema_version: u32,
    /// The layer's current guideline version; 0 before the first.
    #[serde(default)]
    pub guideline_version: u32,
    /// RFC 3339; null once the task is submitted or parked.
    pub expires_at: Option<String>,
    /// Only in reviews: the agreed version, or the differing ones in random order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub versions: Vec<Annotation>,
    /// Only when annotating: a system's proposal. None of it counts unless it is submitted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suggestions: Option<Annotation>,
    /// The holder's unsent work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub draft: Option<Draft>,
    /// The holder's latest submission, whose revision the next one replaces.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub submitted: Option<Draft>,
    /// The holder's questions about this task; for a correction, the errors that were reported.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exchanges: Vec<Exchange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Annotate,
    CrossCheck,
    Adjudicate,
}

/// Why a task exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// The ordinary flow of work.
    Routed,
    /// A manager decides a stuck unit, from however many versions it has: possibly none.
    Decision,
    /// A judge corrects gold, which is the one version.
    Correction,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Context {
    pub before: String,
    pub after: String,
    /// The tokens of `before`, where a span may lie there.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tokens: Vec<Range>,
}

/// Numbered work. A draft to save carries the revision that it builds on: 0 for the first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Draft {
    #[serde(default)]
    pub revision: u32,
    #[serde(flatten)]
    pub annotation: Annotation,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Exchange {
    pub question: String,
    pub answer: Option<String>,
    /// The words that were asked about, where it was not the whole unit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub span: Option<Range>,
}

/// A question to the judge, which parks its task.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Asking {
    pub question: String,
    /// The words that it is about. By default, the whole unit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub span: Option<Range>,
}

/// What a reviewer adds to their ruling on some words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct RulingNote {
    pub start: Offset,
    pub end: Offset,
    /// Why. May be empty where `example` is set.
    #[serde(default)]
    pub text: String,
    /// Put the ruling in the guideline as an example. Only for judges and managers.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub example: bool,
}

/// Unknown fields are refused and `spans` is required, so that a slip is never taken for "nothing there".
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Submission {
    pub spans: Vec<Span>,
    #[serde(default)]
    pub arcs: Vec<Arc>,
    #[serde(default)]
    pub chains: Vec<Chain>,
    /// The revision that this one replaces.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<u32>,
    /// The schema version that the labels are named by, so that a rename or a merge meanwhile is followed. By
    /// default, the current one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schema_version: Option<u32>,
    /// Only in reviews.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<RulingNote>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Receipt {
    pub counted: bool,
    pub revision: u32,
    /// Why the work is kept but not counted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// The answer to saving a draft or renewing a lease.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Lease {
    /// False once the slot has gone to someone else. The draft is kept even so.
    pub held: bool,
    pub expires_at: Option<String>,
    /// The stored draft's revision.
    pub revision: u32,
}

/// Why there is no task for someone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Waiting {
    /// `no_work_yet`, `all_gold`, `capped`, `parked`, `held_by_others`, `waiting_for_others`, `other_languages` or `no_role`.
    pub code: String,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ErrorBody {
    /// `unauthenticated`, `forbidden`, `not_found`, `conflict`, `invalid`, `too_large`, `throttled` or `internal`.
    pub error: String,
    pub message: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<String>,
}

impl Task {
    pub fn validate(&self, schema: &Schema, annotation: &Annotation) -> Vec<Problem> {
        let text = format!("{}{}", self.context.before, self.text);
        let text = IndexedText::starting_at(&text, -Offset::end_of(&self.context.before));
        validate(schema, &text, Range::of(&self.text), annotation)
    }

    /// What keeps valid work from being submitted.
    pub fn unfinished(&self, schema: &Schema, annotation: &Annotation) -> Vec<Problem> {
        let text = IndexedText::new(&self.text);
        let mut problems = unfinished(schema, &text, &self.tokens, annotation);
        problems.extend(BaseWords::of(&text, &self.base).misfits(schema, &text, annotation));
        problems
    }

    /// Takes out what stands on other words than the base has now, as a suggestion or older work may.
    pub fn keep_to_base(&self, schema: &Schema, work: &mut Annotation) {
        let words = BaseWords::of(&IndexedText::new(&self.text), &self.base);
        work.retain_spans(|span| words.fit(schema, span));
    }

    /// The words as the base has them, or else as `work` does.
    pub fn words(&self, work: &Annotation) -> Vec<Word> {
        let sources: Vec<&Annotation> = self.base.iter().chain([work]).collect();
        words(&IndexedText::new(&self.text), &self.tokens, &sources)
    }
}

impl Submission {
    pub fn new(annotation: Annotation, replaces: Option<u32>) -> Submission {
        let Annotation { spans, arcs, chains } = annotation;
        Submission { spans, arcs, chains, replaces, schema_version: None, notes: Vec::new() }
    }

    pub fn into_annotation(self) -> Annotation {
        Annotation { spans: self.spans, arcs: self.arcs, chains: self.chains }
    }
}

impl RulingNote {
    pub fn range(&self) -> Range {
        Range { start: self.start, end: self.end }
    }
}
