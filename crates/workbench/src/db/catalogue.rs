//! The tables, as the database itself describes them.

use std::sync::Arc;

use super::{Dialect, Query, Source, Tx, migrations, query};
use crate::{Error, Result};

/// Where the migrations that have run are noted.
const LEDGER: &str = "_sqlx_migrations";

/// Each row is a table, a column, its type, whether it can be null, its place in the key, and the table that it
/// refers to.
const SQLITE_COLUMNS: &str = r#"SELECT t.name, c.name, c.type, c."notnull" = 0 AND c.pk = 0, NULLIF(c.pk, 0),
        (SELECT f."table" FROM pragma_foreign_key_list(t.name) f WHERE f."from" = c.name)
    FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"#;
const POSTGRES_COLUMNS: &str = "SELECT t.relname::text, c.attname::text, format_type(c.atttypid, NULL), NOT c.attnotnull,
        (SELECT array_position(k.conkey, c.attnum)::bigint FROM pg_constraint k WHERE k.conrelid = t.oid AND k.contype = 'p'),
        (SELECT p.relname::text FROM pg_constraint k JOIN pg_class p ON p.oid = k.confrelid
         WHERE k.conrelid = t.oid AND k.contype = 'f' AND c.attnum = ANY(k.conkey) LIMIT 1)
    FROM pg_class t JOIN pg_attribute c ON c.attrelid = t.oid AND c.attnum > 0 AND NOT c.attisdropped
    WHERE t.relkind = 'r' AND t.relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())";

/// A table comes after those that it refers to.
pub(crate) struct Catalogue {
    pub tables: Vec<Arc<Table>>,
    /// The last that has run, or 0.
    pub migration: i64,
}

pub(crate) struct Table {
    pub name: String,
    /// By name, which is one order on both databases.
    pub columns: Vec<Column>,
    /// Places in `columns`.
    pub key: Vec<usize>,
}

pub(crate) struct Column {
    pub name: String,
    pub holds: ColumnType,
    pub is_optional: bool,
    pub refers_to: Option<String>,
    place_in_key: Option<i64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ColumnType {
    Integer,
    Text,
    Bytes,
}

impl Catalogue {
    /// Tables that no migration made are someone else's, and are left out.
    pub async fn read(source: &mut impl Source, dialect: Dialect) -> Result<Catalogue> {
        let listing = if dialect == Dialect::Postgres { POSTGRES_COLUMNS } else { SQLITE_COLUMNS };
        type Row = (String, String, String, bool, Option<i64>, Option<String>);
        let mut rows: Vec<Row> = query!(listing).all(source).await?;
        rows.sort();
        let mut catalogue = Catalogue { tables: Vec::new(), migration: 0 };
        let mut waiting = Vec::new();
        for rows in rows.chunk_by(|one, other| one.0 == other.0) {
            let name = &rows[0].0;
            if name == LEDGER {
                let last = format!("SELECT COALESCE(MAX(version), 0) FROM {LEDGER}");
                catalogue.migration = query!(last).one(source).await?;
            } else if made_by_migrations(&["CREATE TABLE ", "TABLE IF NOT EXISTS ", "RENAME TO "])
                .any(|made| made == name)
            {
                let column = |(_, name, holds, is_optional, place_in_key, refers_to): Row| {
                    Ok(Column {
                        name,
                        holds: ColumnType::named(&holds)?,
                        is_optional,
                        refers_to,
                        place_in_key,
                    })
                };
                waiting.push(Table::new(name, rows.iter().cloned().map(column).collect::<Result<_>>()?));
            }
        }
        while !waiting.is_empty() {
            let is_placed = |parent: &String| catalogue.table(parent).is_some();
            let next = waiting.iter().position(|table| {
                table.columns.iter().filter_map(|column| column.refers_to.as_ref()).all(is_placed)
            });
            let next = next.ok_or_else(|| Error::storage("the tables refer to each other in a circle"))?;
            catalogue.tables.push(Arc::new(waiting.remove(next)));
        }
        Ok(catalogue)
    }

    pub fn table(&self, name: &str) -> Option<&Arc<Table>> {
        self.tables.iter().find(|table| table.name == name)
    }

    /// Takes the database back to before its first migration.
    pub fn stage_dropping(&self, tx: &mut Tx) {
        let views = made_by_migrations(&["CREATE VIEW "]).map(|view| format!("DROP VIEW IF EXISTS {view}"));
        let tables = self.tables.iter().rev().map(|table| table.name.as_str()).chain([LEDGER]);
        for statement in views.chain(tables.map(|table| format!("DROP TABLE {table}"))) {
            tx.stage(Query::new(statement, Vec::new()));
        }
    }
}

/// The names that follow these words in any migration.
fn made_by_migrations(words: &'static [&str]) -> impl Iterator<Item = &'static str> {
    let rests = migrations::scripts(Dialect::Sqlite)
        .flat_map(move |(.., sql)| words.iter().flat_map(move |words| sql.split(*words).skip(1)));
    rests.filter_map(|rest| rest.split([' ', ';', '(', '\n']).next())
}

impl Table {
    fn new(name: &str, columns: Vec<Column>) -> Table {
        let mut key: Vec<usize> =
            (0..columns.len()).filter(|at| columns[*at].place_in_key.is_some()).collect();
        key.sort_by_key(|at| columns[*at].place_in_key);
        Table { name: name.into(), columns, key }
    }

    pub fn place_of(&self, column: &str) -> Result<usize> {
        let place = self.columns.iter().position(|known| known.name == column);
        place.ok_or_else(|| Error::storage(format!("the table {} has no column {column}", self.name)))
    }
}

impl ColumnType {
    fn named(name: &str) -> Result<ColumnType> {
        match name.to_lowercase().as_str() {
            "integer" | "bigint" => Ok(ColumnType::Integer),
            "text" => Ok(ColumnType::Text),
            "blob" | "bytea" => Ok(ColumnType::Bytes),
            _ => Err(Error::storage(format!("a column has the type {name}, which cannot be copied"))),
        }
    }
}
