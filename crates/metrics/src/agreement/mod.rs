//! How far annotators agree.
//!
//! [`compare`] turns the versions of one unit into [`Counts`], which add up and subtract. Every ratio is
//! derived last, so files and a store that is kept up unit by unit give the same figures.

mod bootstrap;
mod cells;
mod comparison;
mod counts;
mod documents;
mod layer_counts;
mod layer_report;
mod marking;
mod matching;
mod measures;
mod pairs;
mod report;
mod splitting;
mod storing;
mod unitizing;

pub(crate) use bootstrap::{FEWEST_GROUPS, middle, widening};
pub use bootstrap::{Figure, Undefined};
pub use cells::{Cell, CellKind};
pub use comparison::{Comparison, compare, compare_with_reference};
pub use counts::{Counts, RunningCounts};
pub use documents::{Alignment, Study, align};
pub use layer_counts::ChoiceCell;
pub use layer_report::{ChoiceAgreement, LayerFigure, ValueAgreement};
pub use marking::Marking;
pub use report::{Accuracy, Agreement, Confusion, LabelAgreement, Measures, PairAgreement};
pub(crate) use splitting::{split, ties};
