//! The annotators' own versions of the gold units, under pseudonyms.

use std::collections::{BTreeMap, HashMap};

use goldlens_model::{Annotation, DocumentLayer, IndexedText, Range};

use super::storage::FrozenLayer;
use crate::Result;
use crate::db::{Connection, Json, from_columns, query};
use crate::export::{GoldDocument, JoinedUnits, coverage, numbered};
use crate::routing::{AccountId, UnitState};

/// They are random, new for each release and never stored, so nothing leads from one to its person.
#[derive(Default)]
pub(super) struct Pseudonyms(HashMap<AccountId, String>);

struct Answer {
    document: i64,
    unit: Range,
    state: Json<UnitState>,
    task: i64,
    account: AccountId,
    body: Json<Annotation>,
}
from_columns!(Answer { document, unit, state, task, account, body });

impl Pseudonyms {
    fn of(&mut self, account: AccountId) -> String {
        while !self.0.contains_key(&account) {
            let name = format!("annotator-{:06x}", rand::random_range(0..1 << 24));
            if !self.0.values().any(|taken| *taken == name) {
                self.0.insert(account, name);
            }
        }
        self.0[&account].clone()
    }

    /// Adds the versions that the gold came of: not those of earlier rounds, nor answers to hidden tests.
    pub async fn add_versions(
        &mut self,
        snapshot: &mut Connection,
        layer: &FrozenLayer,
        documents: &mut [GoldDocument],
    ) -> Result<()> {
        let numbers: Vec<i64> = documents.iter().map(|gold| gold.number).collect();
        let answers = query!(
            "SELECT u.document, u.start_at, u.end_at, u.state, t.id, t.account, v.body
             FROM unit u JOIN task t ON t.unit = u.id JOIN version v ON v.task = t.id AND v.revision = t.revision
             WHERE u.layer = $1 AND u.document = ANY($2) AND u.document BETWEEN $3 AND $4 AND u.decision IS NOT NULL
                AND t.stage = 'annotate' AND t.test = 0 AND v.uncounted_because IS NULL
             ORDER BY u.document, u.start_at",
            layer.id, numbers.clone(), numbers.first().copied(), numbers.last().copied()
        );
        let mut joined: BTreeMap<i64, BTreeMap<AccountId, JoinedUnits>> = BTreeMap::new();
        for Answer { document, unit, state, task, account, body } in answers.all(snapshot).await? {
            if state.0.authors.iter().any(|author| author.task == task) {
                joined.entry(document).or_default().entry(account).or_default().add(unit, body.0);
            }
        }
        for GoldDocument { number, document, .. } in documents {
            let text = IndexedText::new(&document.text);
            for (account, units) in joined.remove(number).unwrap_or_default() {
                let (ranges, mut annotation) = units.finish();
                layer.schema.decode_labels(&mut annotation);
                let version =
                    DocumentLayer { annotation: numbered(annotation), covered: coverage(&text, ranges) };
                document.versions.entry(self.of(account)).or_default().insert(layer.name.clone(), version);
            }
        }
        Ok(())
    }
}
