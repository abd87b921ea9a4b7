//! Shaping a corpus: its statistics, and the sets that are drawn from it.

use serde::Serialize;

use crate::access::Seat;
use crate::db::{from_columns, query};
use crate::{Actor, Error, Result, Workbench};

#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct DocumentSet {
    pub name: String,
    pub documents: u64,
}
from_columns!(DocumentSet { name, documents });

impl Workbench {
    /// The project's sets, by name. For a manager of any of its layers.
    pub async fn sets(&self, actor: &Actor, project: &str) -> Result<Vec<DocumentSet>> {
        let mut reader = self.db.read().await?;
        let seats = Seat::in_project(&mut reader, actor, project, None).await?;
        let seat = seats.iter().find(|seat| seat.roles.manager);
        let seat = seat.ok_or_else(|| Error::forbidden("Only a manager can see the sets."))?;
        query!(
            "SELECT s.name, COUNT(*) FROM document_set s JOIN document d ON d.id = s.document JOIN batch b ON b.id = d.batch
             WHERE d.project = $1 AND d.standing = 'present' AND b.state = 'released' GROUP BY s.name ORDER BY s.name",
            seat.project
        )
        .all(&mut reader)
        .await
    }
}

/// Called, outside any transaction, just before a document's text is deleted for good. It must be safe to repeat.
pub(crate) async fn forget_in_shaping(_workbench: &Workbench, _document: i64) -> Result<()> {
    Ok(())
}
