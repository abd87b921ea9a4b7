//! Fills an empty database, in one transaction.

use std::io::Read;

use tokio::sync::mpsc;

use super::format::{Decoder, FileKind, StoredPage};
use super::writing::Snapshot;
use crate::db::{Catalogue, Database, Dialect, LATEST_MIGRATION, Page, Source, query};
use crate::threads::off_thread;
use crate::{Error, Result, Timestamp};

/// A database in which these have no rows, beside the command line's account, holds nothing that anyone made.
const ROOTS: [&str; 4] = ["project", "account", "service", "remote_base"];

/// What a database is restored from.
pub struct BackupSource {
    /// `None` for a database.
    pub made_at: Option<Timestamp>,
    migration: i64,
    pages: Pages,
}

enum Pages {
    /// Another thread unpacks them. Only a whole file ends with `None`.
    File(mpsc::Receiver<Result<Option<StoredPage>>>),
    Database(Box<(Database, Snapshot)>),
}

impl BackupSource {
    /// What `goldlens backup` wrote.
    pub async fn file(file: impl Read + Send + 'static) -> Result<BackupSource> {
        BackupSource::of_kind(file, FileKind::Backup).await
    }

    pub async fn database(location: &str) -> Result<BackupSource> {
        let opened = Snapshot::of_all(location).await?;
        Ok(BackupSource {
            made_at: None,
            migration: opened.1.migration,
            pages: Pages::Database(Box::new(opened)),
        })
    }

    pub(crate) async fn of_kind(file: impl Read + Send + 'static, kind: FileKind) -> Result<BackupSource> {
        let opening = off_thread(move || Decoder::open(file, kind));
        let (heading, mut decoder) = opening.await??;
        let (sender, receiver) = mpsc::channel(1);
        // Not one of the runtime's threads, which would keep the process alive while it waits on a pipe.
        std::thread::spawn(move || {
            loop {
                let page = decoder.page();
                let is_last = !matches!(page, Ok(Some(_)));
                if sender.blocking_send(page).is_err() || is_last {
                    break;
                }
            }
        });
        let (made_at, migration) = (Some(Timestamp(heading.made_at)), heading.migration);
        Ok(BackupSource { made_at, migration, pages: Pages::File(receiver) })
    }

    /// Gives the number of rows, which `progress` is told as it grows. After a failure the database holds no data.
    pub async fn restore(mut self, location: &str, progress: impl FnMut(u64) + Send) -> Result<u64> {
        make_way(location, self.migration).await?;
        let database = Database::open_at(location, self.migration).await?;
        let loaded = self.load(&database, progress).await;
        database.close().await;
        if let Pages::Database(opened) = self.pages {
            let (source, snapshot) = *opened;
            drop(snapshot);
            source.close().await;
        }
        let rows = loaded?;
        if self.migration < LATEST_MIGRATION {
            Database::open_at(location, LATEST_MIGRATION).await?.close().await;
        }
        Ok(rows)
    }

    async fn load(&mut self, database: &Database, mut progress: impl FnMut(u64) + Send) -> Result<u64> {
        let mut tx = database.write().await?;
        if database.dialect() == Dialect::Postgres {
            // A pipe may pause for longer than a server may sit idle on the write lock.
            tx.stage(query!("SET LOCAL idle_in_transaction_session_timeout = 0"));
        }
        let catalogue = Catalogue::read(&mut tx, database.dialect()).await?;
        require_empty(&mut tx, &catalogue).await?;
        if catalogue.migration != self.migration {
            return Err(Error::conflict(
                "A server has opened the database meanwhile. Stop it, and try again.",
            ));
        }
        // What the migrations put in is in the backup too.
        for table in catalogue.tables.iter().rev() {
            tx.stage(query!(format!("DELETE FROM {}", table.name)));
        }
        query!("SELECT 1").one::<i64>(&mut tx).await?;
        let mut rows = 0;
        while let Some(page) = self.next_page(&catalogue).await? {
            rows += page.rows.len() as u64;
            page.insert(&mut tx, database.dialect()).await?;
            progress(rows);
        }
        // The original may have sent their messages since, and may be running still.
        if catalogue.table("webhook").is_some() {
            tx.stage(query!("UPDATE webhook SET state = 'paused', held_until = 0 WHERE state = 'active'"));
        }
        tx.commit().await.map(|()| rows)
    }

    async fn next_page(&mut self, catalogue: &Catalogue) -> Result<Option<Page>> {
        match &mut self.pages {
            Pages::File(pages) => {
                let page =
                    pages.recv().await.ok_or_else(|| Error::storage("the file's reader has stopped"))??;
                page.map(|page| page.fitted_to(catalogue)).transpose()
            }
            Pages::Database(opened) => opened.1.next().await,
        }
    }
}

/// A server that was started once has made the latest tables, and an older backup needs older ones.
async fn make_way(location: &str, migration: i64) -> Result<()> {
    let database = Database::open_at(location, 0).await?;
    let clearing = async {
        let mut tx = database.write().await?;
        let catalogue = Catalogue::read(&mut tx, database.dialect()).await?;
        require_empty(&mut tx, &catalogue).await?;
        if catalogue.migration > migration {
            catalogue.stage_dropping(&mut tx);
        }
        tx.commit().await
    };
    let outcome = clearing.await;
    database.close().await;
    outcome
}

async fn require_empty(source: &mut impl Source, catalogue: &Catalogue) -> Result<()> {
    for root in ROOTS {
        let is_used = query!(format!("SELECT EXISTS (SELECT 1 FROM {root} WHERE id > 0)"));
        if catalogue.table(root).is_some() && is_used.one(source).await? {
            return Err(Error::conflict(
                "The database already holds projects or accounts, and nothing was changed. Restore into a new one, \
                 named with --database.",
            ));
        }
    }
    Ok(())
}
