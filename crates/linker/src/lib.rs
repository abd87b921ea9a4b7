//! Knowledge bases, and the pipeline that links mentions to their entities.

pub mod kb;
pub mod names;
mod pipeline;
mod source;
pub mod topics;
mod typed;

pub use kb::KnowledgeBase;
pub use pipeline::*;
pub use source::*;
pub use typed::{TypedLink, typed_link};
