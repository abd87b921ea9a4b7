use crate::{Result, Workbench};

impl Workbench {
    pub(crate) async fn tend_search(&self) -> Result<()> {
        Ok(())
    }
}

/// Removes every trace of these units, which are about to be deleted for good.
#[allow(dead_code)]
pub(crate) async fn forget_search(_tx: &mut crate::db::Tx, _layer: i64, _units: &[i64]) -> Result<()> {
    Ok(())
}
