//! The record of what people did beside annotating: skips, reassignments, changes of role, rulings.

use serde::Serialize;
use utoipa::ToSchema;

use crate::db::{Tx, from_columns, query};
use crate::routing::AccountId;
use crate::{Timestamp, Workbench};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Event {
    /// Such as `skipped`, `passed`, `reassigned`, `returned` or `reopened`.
    pub kind: String,
    pub by: String,
    pub detail: String,
    pub at: Timestamp,
}
from_columns!(Event { kind, by, detail, at });

impl Workbench {
    pub(crate) fn record(
        &self,
        tx: &mut Tx,
        by: AccountId,
        layer: i64,
        unit: Option<i64>,
        kind: &str,
        detail: &str,
    ) {
        tx.stage(query!(
            "INSERT INTO event VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM event), $1, $2, $3, $4, $5, $6)",
            layer,
            unit,
            by,
            kind,
            detail,
            self.clock.now()
        ));
    }
}
