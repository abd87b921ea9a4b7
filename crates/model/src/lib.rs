//! What an annotation is, when it is valid, and how two of them differ.
//!
//! This crate does no I/O and builds for wasm, so the browser and the server judge with the same code.

mod annotation;
mod base;
mod candidates;
mod canonical;
mod confidence;
mod constraints;
mod diff;
mod document;
pub mod formula;
mod guidance;
mod inventory;
mod kind;
mod link;
mod nesting;
mod presets;
mod relabelling;
mod schema;
pub mod tag_sets;
mod task;
mod text;
mod validation;
mod wording;
mod words;

pub use annotation::{Annotation, Arc, Chain, Feature, Part, Segment, Span};
pub use base::BaseWords;
pub use candidates::{LinkOffer, LinkOffers, LinkQuery};
pub use canonical::{agree, canonical};
pub use confidence::Confidence;
pub use constraints::{ArcRule, Constraints, unfinished};
pub use diff::{Diff, Dispute, DisputeKind, Subject, diff};
pub use document::{Document, DocumentLayer};
pub use guidance::{
    GuideExample, Guideline, GuidelineChange, LabelGuide, NewLabelRequest, Precedents, Quotation, Treatment,
};
pub use inventory::{Entry, Sense, SenseOffer};
pub use kind::{LayerKind, vocabulary};
pub use link::{Link, LinkError};
pub use nesting::{Nest, nests};
pub use schema::{FeatureKind, FeatureSpec, Label, LabelId, Schema, Style, UnitKind};
pub use task::{
    Asking, Context, Draft, ErrorBody, Exchange, Lease, Purpose, Receipt, RulingNote, Stage, Submission,
    Task, Waiting,
};
pub use text::{IndexedText, Offset, Range};
pub use validation::{Problem, validate, validate_offsets};
pub use wording::counted;
pub use words::{Word, words};

/// Sizes past which input is refused.
pub mod limits {
    /// Code points in one document.
    pub const DOCUMENT_CHARS: usize = 16_000_000;
    /// Code points in one unit.
    pub const UNIT_CHARS: usize = 200_000;
    /// Spans in one unit; arcs and chains have the same limit.
    pub const UNIT_SPANS: usize = 20_000;
    /// Spans over one character.
    pub const NESTING: usize = 32;
    pub const LABELS: usize = 500;
    pub const LABEL_CHARS: usize = 64;
    /// Of one feature of one span.
    pub const FEATURE_BYTES: usize = 16_384;
    pub const LINK_BYTES: usize = 2048;
}
