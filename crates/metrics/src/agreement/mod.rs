//! How far annotators agree.
//!
//! [`compare`] turns the versions of one unit into [`Counts`], which add up and subtract. Every ratio is
//! derived last, so files and a store that is kept up unit by unit give the same figures.

mod bootstrap;
mod cells;
mod comparison;
mod counts;
mod documents;
mod marking;
mod matching;
mod measures;
mod pairs;
mod report;
mod unitizing;

pub use bootstrap::{Figure, Undefined};
pub use cells::{Cell, CellKind};
pub use comparison::{Comparison, compare, compare_with_reference};
pub use counts::{Counts, RunningCounts};
pub use documents::{Alignment, Study, align};
pub use marking::Marking;
pub use report::{Accuracy, Agreement, Confusion, LabelAgreement, Measures, PairAgreement};
