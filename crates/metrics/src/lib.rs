//! Statistics over annotations. Nothing here does I/O.

pub mod agreement;
mod statistics;

pub use statistics::CorpusStatistics;
