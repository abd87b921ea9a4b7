//! The desk: the one page on which people annotate, cross-check and adjudicate.
//!
//! The rules are plain Rust, tested without a browser. `browser` connects them to the page and the server.

pub mod adjudication;
#[cfg(target_arch = "wasm32")]
pub mod browser;
pub mod editor;
mod fingerprint;
pub mod json;
pub mod key_table;
pub mod keys;
pub mod known_links;
pub mod linking;
pub mod outbox;
pub mod passage;
pub mod precedents;
pub mod relabelling;
#[cfg(test)]
mod samples;
pub mod selection;
pub mod sitting;
pub mod stacking;
pub mod tools;
pub mod undo;
