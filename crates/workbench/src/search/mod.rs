//! Searching the gold, and mending it in bulk.
//!
//! Each process holds an index of a layer's gold in memory (`index`), and follows a log of changed units to
//! keep it current (`refresh`). The concordance, the audit and precedents are three readings of that index.

mod audit;
mod choices;
mod concordance;
mod fixes;
mod gold;
mod index;
mod precedents;
mod refresh;
mod terms;

use goldlens_model::{Link, Schema};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

pub use audit::{AUDIT_ROWS_PER_PAGE, AuditCounts, AuditList, AuditRow, AuditRuling, GoldAudit, is_audited};
pub(crate) use choices::{analysis, opening, word_at};
pub use concordance::{Concordance, ConcordanceLine, HITS_PER_PAGE, SearchQuery, UNLINKED, has_lemmas};
pub use fixes::*;
pub(crate) use refresh::SearchIndexes;

use crate::access::Seat;
use crate::db::{Tx, query};
use crate::{Actor, LayerName, Result, Timestamp, Workbench};

/// How an occurrence of some words stands to the mentions around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum HitStanding {
    /// Exactly these words are a mention.
    Marked,
    WithinLonger,
    /// A mention covers some of the words.
    PartlyMarked,
    Unmarked,
    /// Unmarked, and all in lower case: "us" beside "US".
    Lowercase,
}

/// One way in which the gold treats some words, and how often.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct TreatmentCount {
    pub standing: HitStanding,
    /// Of the mention, or of the longer one. In a linguistic layer, what was chosen there.
    pub label: Option<String>,
    /// Only for `marked`. Every NIL cluster counts as NIL.
    pub link: Option<Link>,
    pub count: u64,
}

impl Workbench {
    /// It keeps no connection, since whoever holds the index may need one.
    pub(crate) async fn searcher(
        &self,
        actor: &Actor,
        layer: &LayerName,
    ) -> Result<(Seat, std::sync::Arc<Schema>)> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.overseeing()?;
        let schema = self.schema_of(&mut reader, &seat).await?;
        Ok((seat, schema))
    }

    /// Writes only if there is gold that the last record does not cover.
    async fn note_gold_seen_up_to(&self, seat: &Seat, newest: Option<Timestamp>) -> Result<()> {
        let seen = query!(
            "SELECT saw_gold_at FROM member WHERE layer = $1 AND account = $2",
            seat.layer,
            seat.account
        );
        let seen = seen.optional::<Option<Timestamp>>(&mut self.db.read().await?).await?.flatten();
        if seen < newest { self.note_gold_seen(seat).await } else { Ok(()) }
    }
}

/// Removes every trace of these units, which are being purged.
pub(crate) async fn forget_search(tx: &mut Tx, layer: i64, units: &[i64]) -> Result<()> {
    // A fix with no units left keeps only its number, so that no other fix is given it.
    let fixes = query!("SELECT DISTINCT fix FROM fix_unit WHERE unit = ANY($1)", units.to_vec());
    let fixes: Vec<i64> = fixes.all(tx).await?;
    tx.stage(query!("DELETE FROM fix_unit WHERE unit = ANY($1)", units.to_vec()));
    tx.stage(query!(
        "UPDATE fix SET link = NULL, note = '', digest = 0
         WHERE id = ANY($1) AND NOT EXISTS (SELECT 1 FROM fix_unit x WHERE x.fix = fix.id)",
        fixes
    ));
    tx.stage(query!("DELETE FROM search_change WHERE unit = ANY($1)", units.to_vec()));
    tx.stage(query!(
        "INSERT INTO search_log VALUES ($1, 1, 0, 0) ON CONFLICT (layer) DO UPDATE SET epoch = search_log.epoch + 1",
        layer
    ));
    Ok(())
}

/// The same in every process, so it can be stored.
pub(crate) fn digest<'a>(fields: impl IntoIterator<Item = &'a str>) -> i64 {
    let hash =
        fields.into_iter().fold(Sha256::new(), |hash, field| hash.chain_update(field).chain_update([0]));
    hash.finalize().iter().take(8).fold(0, |id, byte| id << 8 | i64::from(*byte)) & i64::MAX
}
