//! Reads and writes corpus files, one module per format.
//!
//! `unpacking` turns folders and archives into files, and `recognition` finds each one's format. A reader gives
//! records; `pairing` joins annotations to texts that lie in other files, and `checker` places and checks them,
//! whatever their format. A writer is given only what its format can hold: `coverage` and `losses` see to the rest.

mod brat;
mod checker;
mod conll2012;
mod conllu;
mod coverage;
mod doccano;
mod docx;
mod elevant;
mod fault;
mod finding;
mod format;
mod hipe;
mod html;
mod input;
mod inventory;
mod iob;
mod json;
mod jsonl;
mod kept_columns;
mod label_studio;
mod listing;
mod losses;
mod neleval;
mod nif;
mod one_layer;
mod output;
mod pairing;
mod prodigy;
mod reader;
mod recognition;
mod record;
mod soundness;
mod source;
mod table;
mod tac;
mod text;
mod token_grid;
mod unpacking;
mod webanno;
mod writer;
mod wsd;
mod xlsx;
mod xml;

pub use checker::{Survey, likely_label};
pub use coverage::whole_of_stretch;
pub use fault::Fault;
pub use finding::{Finding, FindingKind, Outcome, findings_csv};
pub use format::Format;
pub use inventory::read_inventory;
pub use kept_columns::{KeptColumns, columns_of};
pub use listing::{Listing, ListingHeader};
pub use nif::nif_reply;
pub use reader::{ColumnOutline, FileOutline, ReadOptions, Reading, read};
pub use recognition::is_about_the_corpus;
pub use record::Record;
pub use soundness::language_tag;
pub use source::Source;
pub use unpacking::{Unpacked, is_hidden, unpack};
pub use writer::Writer;

/// For what is looked up once a word or more, where the standard hash shows in the time that reading takes.
type QuickMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;
type QuickSet<K> = std::collections::HashSet<K, foldhash::fast::RandomState>;
