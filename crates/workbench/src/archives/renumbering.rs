//! From an archive's ids to this installation's. Every id goes through here, so a row can refer only to rows that
//! came with it.

use std::collections::HashMap;
use std::sync::Arc;

use goldlens_model::{Link, Range, Span};

use super::plan::Plan;
use super::rules::{ACCOUNT, DOCUMENT, LAYER, NUMBERED, Numbered};
use crate::db::{Connection, PAGE_ROWS, query};
use crate::lenses::Scope;
use crate::routing::AccountId;
use crate::{Error, Result};

/// Cheap to clone. A table's new ids are consecutive, and in the order of the old.
#[derive(Clone, Default)]
pub(super) struct Numbering {
    old: Arc<HashMap<&'static str, Vec<i64>>>,
    firsts: HashMap<&'static str, i64>,
    pub accounts: Arc<HashMap<AccountId, AccountId>>,
    mentions: Arc<HashMap<i64, i64>>,
}

pub(super) fn unsound(what: impl std::fmt::Display) -> Error {
    Error::invalid(format!("The archive is not sound: {what}."))
}

impl Numbering {
    pub async fn read(archive: &mut Connection, plan: &Plan, project: i64) -> Result<Numbering> {
        let mut old = HashMap::new();
        for Numbered { table, column, .. } in NUMBERED.into_iter().filter(|numbered| *numbered != ACCOUNT) {
            let some = format!(
                "SELECT t.{column} FROM {table} t WHERE t.{column} >= $1 AND {} ORDER BY t.{column} LIMIT 65536",
                plan.belonging(plan.of(table)?, project)?
            );
            let (mut ids, mut from) = (Vec::new(), Some(i64::MIN));
            while let Some(start) = from {
                let more: Vec<i64> = query!(some.clone(), start).all(archive).await?;
                from = more.last().and_then(|last| last.checked_add(1));
                ids.extend(more);
            }
            if ids.first().is_some_and(|first| *first < 1) {
                return Err(unsound(format!("the table {table} has an id below 1")));
            }
            old.insert(table, ids);
        }
        Ok(Numbering { old: Arc::new(old), ..Numbering::default() })
    }

    pub fn count(&self, numbered: Numbered) -> i64 {
        self.old.get(numbered.table).map_or(0, Vec::len) as i64
    }

    pub fn start_at(&mut self, numbered: Numbered, first: i64) {
        self.firsts.insert(numbered.table, first);
    }

    /// 0 stays, since it stands for the command line or for nothing.
    pub fn id(&self, numbered: Numbered, old: i64) -> Result<i64> {
        let new = match old {
            0 => Some(0),
            _ if numbered == ACCOUNT => self.accounts.get(&old).copied(),
            _ => self.place(numbered, old).and_then(|(first, place)| Some(first + place.ok()? as i64)),
        };
        new.ok_or_else(|| {
            unsound(format!("it refers to the {} {old}, which it does not hold", numbered.table))
        })
    }

    pub fn document_from(&self, old: i64) -> i64 {
        self.place(DOCUMENT, old).map_or(0, |(first, Ok(place) | Err(place))| first + place as i64)
    }

    fn place(&self, numbered: Numbered, old: i64) -> Option<(i64, Result<usize, usize>)> {
        Some((*self.firsts.get(numbered.table)?, self.old.get(numbered.table)?.binary_search(&old)))
    }

    pub fn mention(&self, old: i64) -> Result<i64> {
        self.mentions
            .get(&old)
            .copied()
            .ok_or_else(|| unsound("it refers to a mention that it does not hold"))
    }

    /// A distinct mention's id is a hash that takes in its layer's.
    pub async fn hash_mentions(&mut self, archive: &mut Connection, plan: &Plan, project: i64) -> Result<()> {
        let table = plan.of("mention")?;
        let columns = ["id", "layer", "language", "surface", "label", "link"];
        let places =
            columns.map(|column| table.table.place_of(column)).into_iter().collect::<Result<Vec<_>>>()?;
        let (mut pager, mut mentions) =
            (table.pager(plan.belonging(table, project)?).only(&places), HashMap::new());
        while let Some(page) = pager.next(archive, PAGE_ROWS).await? {
            for row in page.rows {
                let [id, layer] = [0, 1].map(|at| row[places[at]].integer().unwrap_or_default());
                let [language, surface, label] =
                    [2, 3, 4].map(|at| row[places[at]].text().unwrap_or_default());
                let link = row[places[5]].text().and_then(|link| Link::parse(link).ok());
                let span = Span::new(Range::of(surface), label).linked(link);
                mentions
                    .insert(id, Scope { layer: self.id(LAYER, layer)?, language }.mention_id(surface, &span));
            }
        }
        self.mentions = Arc::new(mentions);
        Ok(())
    }
}
