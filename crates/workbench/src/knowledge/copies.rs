//! This process's mapped copies of the bases' files.
//!
//! Beside a SQLite database they are kept between starts, and shared with commands. With PostgreSQL a copy is made in
//! the temporary folder and unlinked once it is mapped, so it ends with the process. A copy is written under a
//! private name and never changed afterwards.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use goldlens_linker::KnowledgeBase;
use tokio::io::AsyncWriteExt;
use tokio::sync::Semaphore;

use super::loading::{Gauge, Loading};
use crate::db::from_columns;
use crate::threads::{locked, try_off_thread};
use crate::{Error, Result, UploadSpool, Workbench};

const RETRY_AFTER: Duration = Duration::from_secs(60);
/// Between tries, while the database is away.
const WHILE_AWAY: Duration = Duration::from_secs(1);
const EXTENSION: &str = "kb";

pub(super) type BaseCopy = Loading<Arc<KnowledgeBase>>;

#[derive(Clone, PartialEq)]
pub(super) struct StoredBase {
    pub id: i64,
    pub name: String,
    pub bytes: u64,
}
from_columns!(StoredBase { id, name, bytes });

#[derive(Clone)]
pub(crate) struct BaseCopies {
    folder: Option<Arc<Path>>,
    open: Arc<Mutex<HashMap<i64, BaseCopy>>>,
    pub(super) sweeper: Arc<Semaphore>,
}

/// A private folder for one file that is being made. It goes when this is dropped, or after a crash.
pub(super) struct Draft(UploadSpool);

impl Draft {
    pub fn path(&self) -> PathBuf {
        self.0.folder().join("draft")
    }
}

impl BaseCopies {
    pub fn new(database: &str) -> BaseCopies {
        let folder =
            (!database.contains("://")).then(|| PathBuf::from(format!("{database}-knowledge")).into());
        BaseCopies { folder, open: Arc::default(), sweeper: Arc::new(Semaphore::new(1)) }
    }

    pub(super) fn open(&self) -> MutexGuard<'_, HashMap<i64, BaseCopy>> {
        locked(&self.open)
    }

    pub(super) fn draft(&self) -> Result<Draft> {
        let Some(folder) = &self.folder else { return UploadSpool::new().map(Draft) };
        let mut builder = std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder).map_err(file_fault)?;
        UploadSpool::within(folder).map(Draft)
    }

    /// Opens a finished draft, and keeps it for the next start. It blocks.
    pub(super) fn adopt(&self, draft: Draft, base: &StoredBase) -> Result<Arc<KnowledgeBase>> {
        let opened = KnowledgeBase::open(&draft.path(), &base.name).map_err(file_fault)?;
        if let Some(kept) = self.kept_path(base.id) {
            let file = std::fs::File::open(draft.path()).map_err(file_fault)?;
            #[cfg(unix)]
            file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600)).map_err(file_fault)?;
            file.sync_all().and_then(|()| std::fs::rename(draft.path(), kept)).map_err(file_fault)?;
        }
        Ok(Arc::new(opened))
    }

    /// `None` also where the copy is damaged, which is then made again. It blocks.
    fn open_kept(&self, base: &StoredBase) -> Option<Arc<KnowledgeBase>> {
        let is_whole = |path: &PathBuf| path.metadata().is_ok_and(|found| found.len() == base.bytes);
        KnowledgeBase::open(&self.kept_path(base.id).filter(is_whole)?, &base.name).ok().map(Arc::new)
    }

    fn kept_path(&self, id: i64) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("{id}.{EXTENSION}")))
    }

    /// Clears the drafts of processes that were killed, and gives the ids of the copies that are kept. It blocks.
    pub(super) fn take_stock(&self) -> Vec<i64> {
        let Some(folder) = &self.folder else { return Vec::new() };
        crate::jobs::clear_abandoned(folder);
        let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let copies = paths.filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION));
        copies.filter_map(|path| path.file_stem()?.to_str()?.parse().ok()).collect()
    }

    /// Whoever has it mapped can go on reading it.
    pub(super) async fn remove_kept(&self, id: i64) {
        if let Some(path) = self.kept_path(id) {
            tokio::fs::remove_file(path).await.ok();
        }
    }
}

impl Workbench {
    /// Starts making the copy, unless that has been done.
    pub(super) fn copy_of(&self, base: &StoredBase) -> BaseCopy {
        let mut open = self.base_copies.open();
        if let Some(copy) = open.get(&base.id).filter(|copy| !copy.is_worth_retrying(RETRY_AFTER)) {
            return copy.clone();
        }
        let (workbench, stored) = (self.clone(), base.clone());
        let copy = Loading::start(|gauge| async move {
            let fetched = loop {
                match workbench.fetch_base(&stored, gauge.clone()).await {
                    Err(Error::Unavailable(_)) => tokio::time::sleep(WHILE_AWAY).await,
                    fetched => break fetched,
                }
            };
            fetched.map_err(|error| {
                tracing::warn!("the knowledge base \"{}\" cannot be opened: {error}", stored.name);
                match error {
                    Error::Storage(_) => "the server could not copy it; its log says why".to_owned(),
                    Error::DiskFull(_) => "the server's disk is full".to_owned(),
                    other => other.to_string(),
                }
            })
        });
        open.insert(base.id, copy.clone());
        copy
    }

    async fn fetch_base(&self, base: &StoredBase, gauge: Gauge) -> Result<Arc<KnowledgeBase>> {
        let (copies, stored) = (self.base_copies.clone(), base.clone());
        if let Some(kept) = try_off_thread(move || Ok(copies.open_kept(&stored))).await? {
            return Ok(kept);
        }
        let draft = self.base_copies.draft()?;
        let mut file = tokio::fs::File::create_new(draft.path()).await.map_err(file_fault)?;
        let mut chunks = self.open_knowledge_file(base.id, &base.name, base.bytes);
        while let Some(chunk) = chunks.next_chunk().await? {
            file.write_all(&chunk).await.map_err(file_fault)?;
            gauge.set(base.bytes - chunks.left, base.bytes);
        }
        file.flush().await.map_err(file_fault)?;
        let (copies, stored) = (self.base_copies.clone(), base.clone());
        try_off_thread(move || copies.adopt(draft, &stored)).await
    }
}

/// The system's own words may hold a path, so they go to the log.
pub(super) fn file_fault(error: io::Error) -> Error {
    if error.kind() == io::ErrorKind::InvalidData {
        return Error::conflict(error.to_string());
    } else if let full @ Error::DiskFull(_) = Error::of_file("a knowledge base's file", &error) {
        return full;
    }
    tracing::error!("knowledge base file: {error}");
    Error::conflict(format!("A file of the knowledge base cannot be read or written: {}.", error.kind()))
}
