//! Running one statement on a SQLite connection, and telling short reads from long ones.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rusqlite::types::Value as Cell;
use rusqlite::{ErrorCode, Statement};
use rustc_hash::FxHashSet;

use super::Log;
use crate::db::{Query, Value, engine, json};
use crate::{Error, Result};

/// SQLite reports its progress after this many instructions.
const INSTRUCTIONS_PER_TICK: i32 = 1000;
/// About a millisecond.
const TICKS_OF_A_SHORT_READ: u64 = 12;
/// After this much work on an async thread, its other tasks get a turn.
const TURN: Duration = Duration::from_millis(4);

pub(super) struct Link {
    connection: rusqlite::Connection,
    /// A statement is interrupted when it has used these up.
    ticks_left: Arc<AtomicU64>,
    /// Reads that were long the last time, and so are not begun in vain.
    long_reads: FxHashSet<String>,
    worked: Duration,
    log: Option<Log>,
}

pub(crate) struct Row(Vec<Cell>);

impl Link {
    pub fn new(mut connection: rusqlite::Connection) -> Result<Link> {
        let ticks_left = Arc::new(AtomicU64::new(u64::MAX));
        let left = ticks_left.clone();
        connection.progress_handler(INSTRUCTIONS_PER_TICK, Some(move || left.fetch_sub(1, Relaxed) == 0))?;
        Ok(Link {
            connection,
            ticks_left,
            long_reads: FxHashSet::default(),
            worked: Duration::ZERO,
            log: None,
        })
    }

    pub fn connection(&mut self) -> &mut rusqlite::Connection {
        &mut self.connection
    }

    pub fn log(&mut self) -> Result<Log> {
        let log = self.log.take().map_or_else(|| Log::of(&mut self.connection), Ok)?;
        Ok(self.log.insert(log).clone())
    }

    /// None for a long read. A write always runs, since to interrupt it would undo its transaction.
    pub fn run_if_short(&mut self, query: &Query) -> Result<Option<Vec<engine::Row>>> {
        if self.long_reads.contains(&*query.sql) {
            return Ok(None);
        }
        let start = Instant::now();
        let mut statement = self.connection.prepare_cached(&query.sql)?;
        // BEGIN, SAVEPOINT and their kin count as reads, and have no columns.
        if statement.readonly() && statement.column_count() > 0 {
            self.ticks_left.store(TICKS_OF_A_SHORT_READ, Relaxed);
        }
        let rows = rows_of(&mut statement, &query.arguments);
        self.ticks_left.store(u64::MAX, Relaxed);
        self.worked += start.elapsed();
        match rows {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::OperationInterrupted) => Ok(None),
            rows => Ok(Some(rows?)),
        }
    }

    pub fn run_long(&mut self, query: &Query) -> Result<Vec<engine::Row>> {
        let rows = rows_of(&mut *self.connection.prepare_cached(&query.sql)?, &query.arguments)?;
        if u64::MAX - self.ticks_left.swap(u64::MAX, Relaxed) < TICKS_OF_A_SHORT_READ {
            self.long_reads.remove(&*query.sql);
        } else if !self.long_reads.contains(&*query.sql) {
            self.long_reads.insert(query.sql.to_string());
        }
        Ok(rows)
    }

    pub fn has_had_its_turn(&mut self) -> bool {
        let is_over = self.worked > TURN;
        if is_over {
            self.worked = Duration::ZERO;
        }
        is_over
    }
}

fn rows_of(statement: &mut Statement, arguments: &[Value]) -> rusqlite::Result<Vec<engine::Row>> {
    for place in 1..=statement.parameter_count() {
        // To SQLite `$2` is a name, and places go by first mention.
        let number = statement.parameter_name(place).and_then(|name| name[1..].parse().ok()).unwrap_or(place);
        match arguments
            .get(number - 1)
            .ok_or(rusqlite::Error::InvalidParameterCount(arguments.len(), number))?
        {
            Value::Integer(number) => statement.raw_bind_parameter(place, number),
            Value::Text(text) => statement.raw_bind_parameter(place, text),
            Value::Bytes(bytes) => statement.raw_bind_parameter(place, bytes),
            Value::Integers(list) => statement.raw_bind_parameter(place, json(list)),
            Value::Texts(list) => statement.raw_bind_parameter(place, json(list)),
        }?;
    }
    let (mut cursor, mut rows) = (statement.raw_query(), Vec::new());
    while let Some(row) = cursor.next()? {
        let width = row.as_ref().column_count();
        let mut cells = Vec::with_capacity(width);
        for column in 0..width {
            cells.push(row.get(column)?);
        }
        rows.push(engine::Row::Sqlite(Row(cells)));
    }
    Ok(rows)
}

/// SQLite has no arrays, so `= ANY($1)` reads a JSON list.
pub(super) fn with_lists_as_json(query: Query) -> Query {
    if !query.arguments.iter().any(|value| matches!(value, Value::Integers(_) | Value::Texts(_))) {
        return query;
    }
    let mut pieces = query.sql.split("= ANY(");
    let head = pieces.next().unwrap_or_default().to_owned();
    let sql = pieces
        .fold(head, |sql, piece| sql + "IN (SELECT value FROM json_each(" + &piece.replacen(')', "))", 1));
    Query::new(sql, query.arguments)
}

impl Row {
    pub(in crate::db) fn is_null(&self, column: usize) -> Result<bool> {
        Ok(*self.0.get(column).ok_or_else(|| misfit(column))? == Cell::Null)
    }

    pub(in crate::db) fn integer(&self, column: usize) -> Result<i64> {
        match self.0.get(column) {
            Some(Cell::Integer(number)) => Ok(*number),
            _ => Err(misfit(column)),
        }
    }

    pub(in crate::db) fn take_text(&mut self, column: usize) -> Result<String> {
        match self.0.get_mut(column) {
            Some(Cell::Text(text)) => Ok(std::mem::take(text)),
            _ => Err(misfit(column)),
        }
    }

    pub(in crate::db) fn take_bytes(&mut self, column: usize) -> Result<Vec<u8>> {
        match self.0.get_mut(column) {
            Some(Cell::Blob(bytes)) => Ok(std::mem::take(bytes)),
            Some(Cell::Text(text)) => Ok(std::mem::take(text).into_bytes()),
            _ => Err(misfit(column)),
        }
    }
}

fn misfit(column: usize) -> Error {
    Error::storage(format!("column {column} of a row is missing, or of another type"))
}
