//! Backups: the rows of every table, in a file that does not depend on the kind of database.
//!
//! A restored installation is as the original would be after a power cut at the moment of the snapshot, so the
//! work that was under way is ended or taken up by what does that after any crash.

mod format;
mod restoring;
mod writing;

pub(crate) use format::FileKind;
pub use restoring::BackupSource;
pub use writing::BackupStream;
pub(crate) use writing::Snapshot;
