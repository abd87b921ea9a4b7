//! CSV and TSV: a row for each text, and a row for each mention.
//!
//! `cells` splits one row, `header` finds the columns, `rows` walks the file, and `read` gathers documents.

mod cells;
mod formula;
mod header;
mod read;
mod rows;
mod write;

pub use read::Reader;
pub use write::{write, write_header};
