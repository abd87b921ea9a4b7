//! Runs scored against the gold. One pass over the gold scores every run under every lens; its counts stay in
//! memory, and every table is derived from them.

mod board;
mod comparison;
mod errors;
mod excerpt;
mod gold;
mod league;
mod one_run;
mod tables;
mod view;

pub use comparison::{MeasureComparison, RunComparison};
pub use errors::{ErrorCount, RunError, RunErrors};
pub use excerpt::ErrorExcerpt;
pub use gold::{SAME_AS_LENS, scored_lens_title};
pub use goldlens_metrics::scoring::{
    Averages, LanguageShare, MeasureScore, Mistake, MistakeKind, PairedTest, Resampled, Said, ScoreCoverage,
    ScoreFigure, ScoreReport, ScoreSplit,
};
pub use league::{LanguageScores, RunLanguages, ScoreColumn, ScoreGrid, ScoreGridRow, SystemScores};
pub use one_run::RunScores;
pub use tables::ScoreFile;
pub use view::{OfferedMeasure, ScoreQuery, ScoreSetting};

use crate::{ScoreProgress, Scored};
