use goldlens_model::{Annotation, RulingNote};

use crate::access::Seat;
use crate::db::Tx;
use crate::unit::Unit;
use crate::{Result, Workbench};

#[allow(dead_code)]
impl Workbench {
    /// Makes rulings examples, in one new version of the guideline. `gold` is in stored form, and the notes have
    /// document offsets.
    pub(crate) async fn add_examples(
        &self,
        _tx: &mut Tx,
        _seat: &Seat,
        _unit: &Unit,
        _gold: &Annotation,
        _notes: &[RulingNote],
    ) -> Result<()> {
        Ok(())
    }
}

/// Removes every example that quotes these units, which are about to be deleted for good.
#[allow(dead_code)]
pub(crate) async fn forget_examples(_tx: &mut Tx, _layer: i64, _units: &[i64]) -> Result<()> {
    Ok(())
}
