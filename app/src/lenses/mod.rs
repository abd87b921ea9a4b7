//! Verifying how gold mentions split into parts.

pub mod editor;
mod pieces;
pub(crate) mod preview;
pub mod queue;
