use crate::{Result, Workbench};

impl Workbench {
    pub(crate) async fn tend_activity(&self) -> Result<()> {
        Ok(())
    }
}
