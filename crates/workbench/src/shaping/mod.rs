//! Shaping a corpus: its partitions and statistics, and the sets that are drawn from it.

mod census;
mod changes;
mod counting;
mod drawing;
pub(crate) mod kept;
mod moving;
mod recipe;
mod sets;
mod statistics;

pub use counting::counted_in;
pub(crate) use counting::statistics_of;
pub use goldlens_metrics::{ClassCounts, Closeness, CoreProperty, CoreReport, CorpusStatistics};
pub use moving::PartitionMove;
pub use recipe::{SetRecipe, SetSize, SplitShares};
pub use sets::{DocumentSet, SetDetails, SetOrigin};
pub use statistics::{CorpusFigures, CorpusPart, CorpusReport};

use crate::db::query;
use crate::{Result, Workbench};

/// Called, outside any transaction, just before a document's text is deleted for good. It must be safe to repeat.
/// Nothing here quotes a text, but the kept figures count it, and may name a partition or set that only it was in.
pub(crate) async fn forget_in_shaping(workbench: &Workbench, document: i64) -> Result<()> {
    let figures = "DELETE FROM corpus_figures WHERE project = (SELECT project FROM document WHERE id = $1)";
    workbench.db.execute(query!(figures, document)).await
}
