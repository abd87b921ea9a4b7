//! Streams the rows of one snapshot into a file.

use std::collections::VecDeque;

use tokio::sync::OwnedSemaphorePermit;

use super::format::{Encoder, FileKind};
use crate::db::{Catalogue, Connection, Database, PAGE_ROWS, Page, Pager};
use crate::{Clock, Error, Result};

/// Some rows of a database as it was at one moment.
pub(crate) struct Snapshot {
    pub connection: Connection,
    pub migration: i64,
    pub pagers: VecDeque<Pager>,
}

/// A backup or a project's archive, made as it is taken.
pub struct BackupStream {
    /// How many have been read so far.
    pub rows: u64,
    snapshot: Snapshot,
    kind: FileKind,
    stage: Stage,
    _turn: Option<OwnedSemaphorePermit>,
}

enum Stage {
    Unbegun,
    /// With the page that was read while the one before it was being compressed.
    Writing(Encoder, Option<Page>),
    Ended,
}

impl Snapshot {
    /// Every row. The database is not migrated, so this can come before an upgrade.
    pub async fn of_all(location: &str) -> Result<(Database, Snapshot)> {
        let database = Database::open_at(location, 0).await?;
        let mut connection = database.snapshot().await?;
        let Catalogue { tables, migration } = Catalogue::read(&mut connection, database.dialect()).await?;
        if migration == 0 || tables.is_empty() {
            return Err(Error::invalid("This is not a Goldlens database."));
        }
        let pagers = tables.iter().map(|table| Pager::new(table, "1 = 1")).collect();
        Ok((database, Snapshot { connection, migration, pagers }))
    }

    pub async fn next(&mut self) -> Result<Option<Page>> {
        while let Some(pager) = self.pagers.front_mut() {
            match pager.next(&mut self.connection, PAGE_ROWS).await? {
                None => self.pagers.pop_front(),
                page => return Ok(page),
            };
        }
        Ok(None)
    }
}

impl BackupStream {
    pub(crate) fn new(
        snapshot: Snapshot,
        kind: FileKind,
        turn: Option<OwnedSemaphorePermit>,
    ) -> BackupStream {
        BackupStream { rows: 0, snapshot, kind, stage: Stage::Unbegun, _turn: turn }
    }

    /// A backup of a SQLite file or of a `postgres://` URL. It only reads, so servers go on working.
    pub async fn of_database(location: &str) -> Result<BackupStream> {
        Ok(BackupStream::new(Snapshot::of_all(location).await?.1, FileKind::Backup, None))
    }

    pub async fn next_chunk(&mut self) -> Result<Option<Vec<u8>>> {
        match std::mem::replace(&mut self.stage, Stage::Ended) {
            Stage::Unbegun => {
                let mut encoder = Encoder::default();
                let bytes = encoder.start(self.kind, self.snapshot.migration, Clock::default().now().0)?;
                self.stage = Stage::Writing(encoder, self.snapshot.next().await?);
                Ok(Some(bytes))
            }
            Stage::Writing(mut encoder, Some(page)) => {
                self.rows += page.rows.len() as u64;
                let packing = tokio::task::spawn_blocking(move || (encoder.page(&page), encoder));
                let next = self.snapshot.next().await?;
                let (bytes, encoder) = packing.await.map_err(Error::storage)?;
                self.stage = Stage::Writing(encoder, next);
                bytes.map(Some)
            }
            Stage::Writing(mut encoder, None) => encoder.end().map(Some),
            Stage::Ended => Ok(None),
        }
    }
}
