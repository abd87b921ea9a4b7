//! Reads and writes the rows of any table, a bounded page at a time.

use std::fmt::Write;
use std::sync::Arc;

use super::catalogue::{ColumnType, Table};
use super::{Dialect, Query, Source, Tx, Value, query};
use crate::Result;

pub(crate) const PAGE_ROWS: usize = 4096;
/// A page ends early where its rows are larger than this on average.
const BYTES_PER_ROW: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Cell {
    Null,
    Integer(i64),
    Text(String),
    Bytes(Vec<u8>),
}

/// Each row has a cell for each of the table's columns.
pub(crate) struct Page {
    pub table: Arc<Table>,
    pub rows: Vec<Vec<Cell>>,
}

/// Goes through a table `t` in the order of its key.
pub(crate) struct Pager {
    table: Arc<Table>,
    /// SQL for each column.
    cells: Vec<String>,
    condition: String,
    last_key: Vec<Cell>,
    portion: usize,
    has_ended: bool,
}

impl Pager {
    pub fn new(table: &Arc<Table>, condition: impl Into<String>) -> Pager {
        let cells = table.columns.iter().map(|column| format!("t.\"{}\"", column.name)).collect();
        let (table, condition) = (table.clone(), condition.into());
        Pager { table, cells, condition, last_key: Vec::new(), portion: PAGE_ROWS, has_ended: false }
    }

    /// Reads this in place of a column, which must not be part of the key.
    pub fn replace(&mut self, column: usize, sql: &str) {
        let holds = match self.table.columns[column].holds {
            ColumnType::Integer => "BIGINT",
            ColumnType::Text => "TEXT",
            ColumnType::Bytes => "BYTEA",
        };
        self.cells[column] = format!("CAST({sql} AS {holds})");
    }

    /// Gives null for all columns but these and the key.
    pub fn only(mut self, wanted: &[usize]) -> Pager {
        for column in 0..self.cells.len() {
            if !wanted.contains(&column) && !self.table.key.contains(&column) {
                self.replace(column, "NULL");
            }
        }
        self
    }

    /// Never an empty page. A table without a key comes as one.
    pub async fn next(&mut self, source: &mut impl Source, most: usize) -> Result<Option<Page>> {
        if self.has_ended {
            return Ok(None);
        }
        self.portion = (self.portion * 2).min(most);
        self.fit_portion(source, most * BYTES_PER_ROW).await?;
        let found = source.fetch(self.select("SELECT ", &self.cells.join(", "), "")).await?;
        let mut rows: Vec<Vec<Cell>> = Vec::with_capacity(found.len());
        for mut row in found {
            let cells = self.table.columns.iter().enumerate().map(|(at, column)| match column.holds {
                _ if row.is_null(at)? => Ok(Cell::Null),
                ColumnType::Integer => row.integer(at).map(Cell::Integer),
                ColumnType::Text => row.take_text(at).map(Cell::Text),
                ColumnType::Bytes => row.take_bytes(at).map(Cell::Bytes),
            });
            rows.push(cells.collect::<Result<_>>()?);
        }
        self.has_ended = rows.len() < self.portion || self.table.key.is_empty();
        let Some(last) = rows.last() else { return Ok(None) };
        self.last_key = self.table.key.iter().map(|at| last[*at].clone()).collect();
        Ok(Some(Page { table: self.table.clone(), rows }))
    }

    /// Both databases know a value's size without reading it.
    async fn fit_portion(&mut self, source: &mut impl Source, most_bytes: usize) -> Result<()> {
        let sized = self
            .table
            .columns
            .iter()
            .zip(&self.cells)
            .filter(|(column, _)| column.holds != ColumnType::Integer);
        let sizes: Vec<String> =
            sized.map(|(_, cell)| format!("COALESCE(octet_length({cell}), 0)")).collect();
        while self.portion > 1 && !sizes.is_empty() {
            let sum = "SELECT CAST(COALESCE(SUM(size), 0) AS BIGINT) FROM (SELECT ";
            let bytes: u64 =
                self.select(sum, &(sizes.join(" + ") + " AS size"), ") page").one(source).await?;
            if bytes <= most_bytes as u64 {
                break;
            }
            self.portion = (self.portion * most_bytes / bytes as usize).max(1);
        }
        Ok(())
    }

    fn select(&self, before: &str, cells: &str, after: &str) -> Query {
        let (key, mut arguments) = (self.table.key_columns(), self.table.key_values(&self.last_key));
        let mut sql = format!("{before}{cells} FROM {} t WHERE ({})", self.table.name, self.condition);
        if !arguments.is_empty() {
            sql += &format!(" AND ({key}) > ({})", parameters(1, arguments.len()));
        }
        if !key.is_empty() {
            arguments.push(self.portion.into());
            sql += &format!(" ORDER BY {key} LIMIT ${}", arguments.len());
        }
        Query::new(sql + after, arguments)
    }

    /// Deletes the rows of a page that this pager gave.
    pub fn deletion(&self, page: &Page) -> Query {
        let (table, width) = (&self.table, self.table.key.len());
        let ends = [page.rows.first(), page.rows.last()].into_iter().flatten();
        let keys = ends.map(|row| table.key.iter().map(|at| row[*at].clone()).collect::<Vec<_>>());
        let (key, first, last) = (table.key_columns(), parameters(1, width), parameters(width + 1, width));
        let sql = format!(
            "DELETE FROM {} AS t WHERE ({key}) >= ({first}) AND ({key}) <= ({last}) AND ({})",
            table.name, self.condition
        );
        Query::new(sql, keys.flat_map(|key| table.key_values(&key)).collect())
    }
}

fn parameters(first: usize, count: usize) -> String {
    Vec::from_iter((first..first + count).map(|number| format!("${number}"))).join(", ")
}

impl Table {
    fn key_columns(&self) -> String {
        Vec::from_iter(self.key.iter().map(|at| format!("t.\"{}\"", self.columns[*at].name))).join(", ")
    }

    fn key_values(&self, key: &[Cell]) -> Vec<Value> {
        let cells = key.iter().cloned().zip(&self.key);
        cells.filter_map(|(cell, at)| cell.into_value(self.columns[*at].holds)).collect()
    }
}

impl Cell {
    /// `None` for bytes that are null, which no argument can be.
    fn into_value(self, column: ColumnType) -> Option<Value> {
        match (self, column) {
            (Cell::Integer(number), _) => Some(number.into()),
            (Cell::Text(text), _) => Some(text.into()),
            (Cell::Bytes(bytes), _) => Some(bytes.into()),
            (Cell::Null, ColumnType::Integer) => Some(None::<i64>.into()),
            (Cell::Null, ColumnType::Text) => Some(None::<String>.into()),
            (Cell::Null, ColumnType::Bytes) => None,
        }
    }

    pub fn integer(&self) -> Option<i64> {
        if let Cell::Integer(number) = self { Some(*number) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        if let Cell::Text(text) = self { Some(text) } else { None }
    }
}

impl Page {
    pub async fn insert(self, tx: &mut Tx, dialect: Dialect) -> Result<()> {
        let Page { table, rows } = self;
        let names =
            Vec::from_iter(table.columns.iter().map(|column| format!("\"{}\"", column.name))).join(",");
        let mut rows = rows.into_iter();
        // A few fixed sizes, so that the statements stay prepared.
        for size in [256, 32, 4, 1] {
            while rows.len() >= size {
                let mut sql = format!("INSERT INTO {} ({names}) VALUES ", table.name);
                let mut arguments = Vec::with_capacity(size * table.columns.len());
                for (number, row) in rows.by_ref().take(size).enumerate() {
                    sql.push_str(if number == 0 { "(" } else { "),(" });
                    for (at, (cell, column)) in row.into_iter().zip(&table.columns).enumerate() {
                        sql.push_str(if at == 0 { "" } else { "," });
                        let Some(value) = cell.into_value(column.holds) else {
                            sql.push_str("NULL");
                            continue;
                        };
                        arguments.push(value);
                        match dialect {
                            // SQLite looks up each numbered parameter in a list, which is quadratic.
                            Dialect::Sqlite => sql.push('?'),
                            Dialect::Postgres => {
                                write!(sql, "${}", arguments.len()).expect("a string takes any write")
                            }
                        }
                    }
                }
                tx.stage(Query::new(sql + ")", arguments));
                // A read sends what is staged, so that a long transaction does not gather it in memory.
                query!("SELECT 1").one::<i64>(tx).await?;
            }
        }
        Ok(())
    }
}
