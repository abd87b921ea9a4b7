//! A layer that requires another.

use goldlens_model::Annotation;

use crate::access::Seat;
use crate::db::Source;
use crate::unit::Unit;
use crate::{Result, Workbench};

impl Workbench {
    /// The gold over the unit of the layers that this one builds on, the nearest first, as a task shows it.
    pub(crate) async fn base_gold(&self, _: &mut impl Source, _: &Seat, _: &Unit) -> Result<Vec<Annotation>> {
        Ok(Vec::new())
    }
}
