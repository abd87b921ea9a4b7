//! Statistics over annotations, and the drawing of sets. Nothing here does I/O.

pub mod agreement;
mod core_set;
mod lots;
pub mod measures;
mod sampling;
pub mod scoring;
mod statistics;
pub mod validation;

pub use core_set::{ClassCounts, Closeness, CoreCandidates, CoreProperty, CoreReport, CoreSet};
pub use sampling::{DocumentPool, Stratum};
pub use statistics::CorpusStatistics;
