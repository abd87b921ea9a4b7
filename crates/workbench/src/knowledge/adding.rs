//! Building a base. It is stored in short transactions, and takes the place of its namesake in a last one.

use std::io::ErrorKind;
use std::time::Duration;

use goldlens_linker::kb::{self, BuildOptions, BuildReport, Input};
use serde::{Deserialize, Serialize};
use tokio::io::AsyncReadExt;
use tokio::sync::watch;

use super::copies::{Draft, StoredBase, file_fault};
use super::loading::Loading;
use super::{KnowledgeBaseReport, random_id};
use crate::access::Seat;
use crate::db::{Source, json, query};
use crate::jobs::{CHUNK_BYTES, ChunkWriter};
use crate::projects::checked_name;
use crate::threads::try_off_thread;
use crate::{Actor, Error, JobDetails, JobResult, Result, Workbench};

/// In one project.
pub const MOST_KNOWLEDGE_BASES: usize = 20;
/// The share of the progress that is building. The rest is storing.
const BUILDING: f64 = 0.9;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NewKnowledgeBase {
    pub name: String,
    pub options: BuildOptions,
}

/// Is told the share that is done, and stops the work by returning false.
type Watcher<'a> = &'a mut (dyn FnMut(f64) -> bool + Send);

impl NewKnowledgeBase {
    pub(crate) fn checked(self, files: usize) -> Result<NewKnowledgeBase> {
        let name = checked_name("A knowledge base's name", &self.name)?.to_owned();
        if files == 0 {
            return Err(Error::invalid("A knowledge base needs at least one file."));
        }
        let tag = |given: &String| goldlens_formats::language_tag(given).map_err(Error::invalid);
        let languages = self.options.languages.iter().map(tag).collect::<Result<_>>()?;
        let language = self.options.language.as_ref().map(tag).transpose()?;
        Ok(NewKnowledgeBase { name, options: BuildOptions { languages, language, ..self.options } })
    }
}

impl Workbench {
    /// Builds a base from the files. One of the same name stays in use until this one is whole.
    pub async fn add_knowledge_base(
        &self,
        actor: &Actor,
        project: &str,
        name: &str,
        inputs: Vec<Input>,
        options: BuildOptions,
    ) -> Result<BuildReport> {
        let new = NewKnowledgeBase { name: name.into(), options };
        self.build_knowledge_base(actor, project, new, inputs, &mut |_| true).await
    }

    /// The same, with `watcher` told the share that is done. It stops the work by returning false.
    pub async fn build_knowledge_base(
        &self,
        actor: &Actor,
        project: &str,
        new: NewKnowledgeBase,
        inputs: Vec<Input>,
        watcher: Watcher<'_>,
    ) -> Result<BuildReport> {
        let NewKnowledgeBase { name, options } = new.checked(inputs.len())?;
        let project_id = place_for(&mut self.db.read().await?, actor, project, &name).await?;
        let (draft, report) = build(self.base_copies.draft()?, inputs, options, watcher).await?;
        let bytes = draft.path().metadata().map_err(file_fault)?.len();
        let base = StoredBase { id: random_id(), name, bytes };
        let (described, now) = (KnowledgeBaseReport::from(report.clone()), self.clock.now());
        let row = "INSERT INTO knowledge_base VALUES ($1, $2, $3, 'filling', 0, $4, $5, $6, $7)";
        self.db
            .execute(query!(
                row,
                base.id,
                project_id,
                &base.name,
                bytes as i64,
                json(&described),
                actor.id,
                now
            ))
            .await?;

        let outcome = match self.fill_base(&base, draft, watcher).await {
            Ok(()) => self.release_base(actor, project, &base, described).await,
            failure => failure,
        };
        if outcome.is_err() {
            let giving_up = "UPDATE knowledge_base SET state = 'dropped' WHERE id = $1 AND state = 'filling'";
            self.db.execute(query!(giving_up, base.id)).await?;
        }
        outcome.map(|()| report)
    }

    /// So that an upload can be refused before it is received.
    pub async fn check_can_change_knowledge(&self, actor: &Actor, project: &str) -> Result<()> {
        Seat::managing_project(&mut self.db.read().await?, actor, project).await.map(drop)
    }

    async fn fill_base(&self, base: &StoredBase, draft: Draft, watcher: Watcher<'_>) -> Result<()> {
        let mut file = tokio::fs::File::open(draft.path()).await.map_err(file_fault)?;
        let (mut chunks, mut buffer) = (ChunkWriter::for_knowledge_base(self, base.id), vec![0; CHUNK_BYTES]);
        let mut stored = 0;
        while let read @ 1.. = file.read(&mut buffer).await.map_err(file_fault)? {
            chunks.write(&buffer[..read]).await?;
            stored += read;
            if !watcher(BUILDING + (1.0 - BUILDING) * stored as f64 / base.bytes as f64) {
                return Err(cancelled());
            }
        }
        chunks.finish().await?;
        let (copies, stored) = (self.base_copies.clone(), base.clone());
        let opened = try_off_thread(move || copies.adopt(draft, &stored)).await?;
        self.base_copies.open().insert(base.id, Loading::of(opened));
        Ok(())
    }

    async fn release_base(
        &self,
        actor: &Actor,
        project: &str,
        base: &StoredBase,
        report: KnowledgeBaseReport,
    ) -> Result<()> {
        let mut tx = self.db.write().await?;
        let project = place_for(&mut tx, actor, project, &base.name).await?;
        let filling =
            query!("SELECT COUNT(*) FROM knowledge_base WHERE id = $1 AND state = 'filling'", base.id);
        if !filling.one(&mut tx).await? {
            return Err(cancelled());
        }
        let position = query!(
            "SELECT COALESCE(MAX(CASE WHEN name = $2 THEN position END), MAX(position) + 1, 1)
             FROM knowledge_base WHERE project = $1 AND state = 'ready'",
            project,
            &base.name
        );
        let position: i64 = position.one(&mut tx).await?;
        tx.stage(query!(
            "UPDATE knowledge_base SET state = 'dropped' WHERE project = $1 AND state = 'ready' AND name = $2",
            project,
            &base.name
        ));
        tx.stage(query!(
            "UPDATE knowledge_base SET state = 'ready', position = $2, touched_at = $3 WHERE id = $1",
            base.id,
            position,
            self.clock.now()
        ));
        self.note_job_result(&mut tx, &JobResult::KnowledgeBase(report), &JobDetails::default());
        tx.commit().await
    }
}

/// The project's id, if the actor may give it a base of this name.
async fn place_for(source: &mut impl Source, actor: &Actor, project: &str, name: &str) -> Result<i64> {
    let project = Seat::managing_project(source, actor, project).await?[0].project;
    let others = query!(
        "SELECT COUNT(*) FROM knowledge_base WHERE project = $1 AND state = 'ready' AND name <> $2",
        project,
        name
    );
    match others.one::<u64>(source).await? < MOST_KNOWLEDGE_BASES as u64 {
        true => Ok(project),
        false => Err(Error::conflict(format!(
            "A project has at most {MOST_KNOWLEDGE_BASES} knowledge bases. Remove one, or build several files into one."
        ))),
    }
}

async fn build(
    draft: Draft,
    inputs: Vec<Input>,
    options: BuildOptions,
    watcher: Watcher<'_>,
) -> Result<(Draft, BuildReport)> {
    let (sender, mut progress) = watch::channel(0.0);
    let work = tokio::task::spawn_blocking(move || {
        kb::build(&inputs, &options, &draft.path(), &mut |share| sender.send(share).is_ok())
            .map(|report| (draft, report))
    });
    while progress.changed().await.is_ok() {
        let share = *progress.borrow();
        if !watcher(BUILDING * share) {
            break;
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    // To stop listening is to end the work.
    drop(progress);
    let refused = |problem: String| Error::Invalid {
        message: "The knowledge base was not built, and nothing has changed.".into(),
        problems: problem.lines().map(|line| line.trim().to_owned()).collect(),
    };
    let (draft, report) = work.await.map_err(Error::storage)?.map_err(|error| match error.kind() {
        ErrorKind::Interrupted => cancelled(),
        ErrorKind::InvalidData | ErrorKind::InvalidInput => refused(error.to_string()),
        _ => file_fault(error),
    })?;
    match report.summary.entities + report.summary.redirects + report.summary.same_as {
        0 => Err(refused("The files hold no entities.".into())),
        _ => Ok((draft, report)),
    }
}

fn cancelled() -> Error {
    Error::conflict("Building was cancelled, and the knowledge bases are as they were.")
}
