//! Agreement between annotators, and how each compares with the gold.
//!
//! Each unit adds its share to a few stored sums (`share`, `sums`), and `refresh` keeps them in step behind
//! the annotators. A report reads only those sums, so its cost does not grow with the corpus.

mod cases;
mod choice_cases;
mod evidence;
mod refresh;
mod report;
mod share;
pub(crate) mod sums;

pub use cases::{AGREEMENT_CASES_PER_PAGE, AgreementCase, AgreementCases, AgreementCell};
pub use goldlens_metrics::agreement as figures;
pub use goldlens_metrics::measures::{Facet as ChoiceFacet, Measure as LayerMeasure};
pub(crate) use refresh::forget_agreement;
pub use report::{
    AgreementFilter, AgreementPeriod, AgreementReport, CrossCheckOutcomes, PersonAccuracy, SuggestionEffect,
};

use crate::access::Seat;
use crate::db::{Source, query};
use crate::{Actor, Error, LayerName, Result};

/// Who asks for figures, and over which units.
pub(crate) struct Audience {
    pub(crate) seat: Seat,
    /// 0 for the whole layer.
    pub(crate) batch: i64,
    /// Whoever annotates, or has annotated, could read a colleague's open answer off the figures and then
    /// revise their own.
    pub(crate) gold_only: bool,
}

impl Audience {
    async fn find(
        source: &mut impl Source,
        actor: &Actor,
        layer: &LayerName,
        batch: Option<i64>,
    ) -> Result<Audience> {
        let seat = Seat::find(source, actor, layer).await?.overseeing()?;
        let found = query!(
            "SELECT EXISTS (SELECT 1 FROM member WHERE layer = $1 AND account = $2 AND annotated > 0),
                EXISTS (SELECT 1 FROM batch WHERE id = $3 AND project = $4)",
            seat.layer,
            seat.account,
            batch,
            seat.project
        );
        let (has_annotated, has_batch): (bool, bool) = found.one(source).await?;
        if let Some(batch) = batch.filter(|_| !has_batch) {
            return Err(Error::not_found(format!("The project has no batch {batch}.")));
        }
        Ok(Audience { gold_only: seat.roles.annotator || has_annotated, batch: batch.unwrap_or(0), seat })
    }
}
