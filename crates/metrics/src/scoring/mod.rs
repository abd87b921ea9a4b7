//! How well a system's output matches the gold.
//!
//! [`Scoring`] takes one layer of one document at a time, and ends in [`Scores`]: compact counts, from which every
//! figure, split, interval and test is derived. [`Scores::mistakes`] lists what lies behind a figure, for one
//! document at a time. [`pair_documents`] brings a run's documents to the gold's, and [`ScoreTable`] prints.

mod aligning;
mod clusters;
mod comparing;
mod coverage;
mod documents;
mod figures;
mod layers;
mod links;
mod matching;
mod mentions;
mod metric;
mod mistakes;
mod names;
mod recutting;
mod report;
mod resampling;
mod same_as;
mod scores;
mod subset;
mod table;
mod tables;

pub use aligning::{Aligned, align_texts};
pub use comparing::{LanguageShare, PairedTest};
pub use documents::{DocumentPairing, PairedDocument, RunDocument, pair_documents};
pub use figures::{Averages, ScoreFigure};
pub use metric::{EntityMeasure, Metric};
pub use mistakes::{Mistake, MistakeKind, Said};
pub use report::{MeasureScore, ScoreCoverage, ScoreReport, ScoreSplit, SplitRow};
pub use resampling::Resampled;
pub use same_as::SameAs;
pub use scores::{Answer, ScoredDocument, Scores, Scoring, ScoringRules, Unanswered};
pub use subset::{SplitField, Subset};
pub use table::{ScoreTable, TableCell, TableFormat};
