//! Lenses show one gold standard in several annotation styles.
//!
//! [`propose`] suggests how a mention splits into parts, and [`view`] turns an annotation and the
//! decompositions that apply to it into MIN, MAX or OMAX. [`LensMapping`] filters and maps the result.
//! This crate does no I/O.

mod custom;
mod files;
mod known;
mod labels;
mod lens;
mod marked;
mod names;
mod patterns;
mod proposal;
mod rules;
mod source;
mod view;
mod words;

pub use custom::{LensMapping, LensRule, LinkForm, LinkPairs, OtherIds};
pub use files::FileLenses;
pub use lens::Lens;
pub use marked::marked_parts;
pub use names::{Name, Names, best_name};
pub use proposal::{MAX_NAME_QUERIES, Mention, Proposal, name_queries, propose};
pub use source::Source;
pub use view::view;
