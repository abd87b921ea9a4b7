//!

/// Called, outside any transaction, just before a document's text is deleted for good. It must be safe to repeat.
pub(crate) async fn forget_in_releases(_workbench: &crate::Workbench, _document: i64) -> crate::Result<()> {
    Ok(())
}

use crate::{Actor, LayerName, Result, Workbench};

pub struct CustomLens {
    pub name: String,
}

pub struct Release {
    pub name: String,
}

impl Workbench {
    pub async fn custom_lenses(&self, _actor: &Actor, _layer: &LayerName) -> Result<Vec<CustomLens>> {
        Ok(Vec::new())
    }

    pub async fn releases(&self, _actor: &Actor, _project: &str) -> Result<Vec<Release>> {
        Ok(Vec::new())
    }
}
