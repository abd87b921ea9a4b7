//! Knowledge bases, and the pipeline that links mentions to their entities.

pub mod kb;
pub mod names;
mod pipeline;
mod source;
pub mod topics;

pub use kb::KnowledgeBase;
pub use pipeline::*;
pub use source::*;
