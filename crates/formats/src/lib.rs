//! Reads and writes corpus files, one module per format.
//!
//! A reader turns decoded text into documents; `soundness` then checks them, whatever their format. A
//! writer is given only what its format can hold: `coverage` and `losses` see to the rest.

mod coverage;
mod fault;
mod format;
mod input;
mod iob;
mod jsonl;
mod losses;
mod nif;
mod reader;
mod soundness;
mod table;
mod text;
mod writer;

pub use coverage::whole_of_stretch;
pub use fault::Fault;
pub use format::Format;
pub use reader::{ReadOptions, Record, read};
pub use soundness::language_tag;
pub use writer::Writer;
