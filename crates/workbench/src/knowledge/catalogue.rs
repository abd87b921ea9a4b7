//! A project's bases: listing, ordering, downloading and removing them.

use goldlens_linker::kb::BuildReport;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Readiness;
use super::copies::StoredBase;
use crate::access::Seat;
use crate::db::{Json, Source, query};
use crate::{Actor, Error, JobFile, Result, Timestamp, Workbench};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct KnowledgeBaseReport {
    pub entities: u64,
    pub names: u64,
    pub redirects: u64,
    pub same_as: u64,
    pub languages: Vec<String>,
    /// How each file was read, and what was left out.
    pub notes: Vec<String>,
}

impl From<BuildReport> for KnowledgeBaseReport {
    fn from(BuildReport { summary, notes, .. }: BuildReport) -> KnowledgeBaseReport {
        KnowledgeBaseReport {
            entities: summary.entities,
            names: summary.names,
            redirects: summary.redirects,
            same_as: summary.same_as,
            languages: summary.languages,
            notes,
        }
    }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct LocalKnowledgeBase {
    pub name: String,
    #[serde(flatten)]
    pub report: KnowledgeBaseReport,
    /// Of its file.
    pub bytes: u64,
    pub added_at: Timestamp,
    /// Null until the server that answers has begun to open it.
    pub readiness: Option<Readiness>,
}

impl Workbench {
    /// In the order in which they are asked. For judges and managers.
    pub async fn knowledge_bases(&self, actor: &Actor, project: &str) -> Result<Vec<LocalKnowledgeBase>> {
        let mut reader = self.db.read().await?;
        let seats = Seat::in_project(&mut reader, actor, project, None).await?;
        if !seats.iter().any(|seat| seat.roles.oversees()) {
            return Err(Error::forbidden("Only a judge or a manager can list the knowledge bases."));
        }
        let rows = query!(
            "SELECT id, name, bytes, report, touched_at FROM knowledge_base
             WHERE project = $1 AND state = 'ready' ORDER BY position",
            seats[0].project
        );
        let rows: Vec<(StoredBase, Json<KnowledgeBaseReport>, Timestamp)> = rows.all(&mut reader).await?;
        let open = self.base_copies.open();
        let described = rows.into_iter().map(|(StoredBase { id, name, bytes }, Json(report), added_at)| {
            LocalKnowledgeBase {
                name,
                report,
                bytes,
                added_at,
                readiness: open.get(&id).map(|copy| copy.readiness()),
            }
        });
        Ok(described.collect())
    }

    /// Puts it at `position`, counted from 1. Where several bases know an entity, the first one's id is offered.
    pub async fn move_knowledge_base(
        &self,
        actor: &Actor,
        project: &str,
        name: &str,
        position: usize,
    ) -> Result<()> {
        let mut tx = self.db.write().await?;
        let (mut bases, at) = find_among(&mut tx, actor, project, name).await?;
        if !(1..=bases.len()).contains(&position) {
            return Err(Error::invalid(format!("The position must be from 1 to {}.", bases.len())));
        }
        let moved = bases.remove(at);
        bases.insert(position - 1, moved);
        for (position, base) in (1_i64..).zip(bases) {
            tx.stage(query!("UPDATE knowledge_base SET position = $2 WHERE id = $1", base.id, position));
        }
        tx.commit().await
    }

    /// The links that were made with it stay.
    pub async fn remove_knowledge_base(&self, actor: &Actor, project: &str, name: &str) -> Result<()> {
        let mut tx = self.db.write().await?;
        let (bases, at) = find_among(&mut tx, actor, project, name).await?;
        tx.stage(query!("UPDATE knowledge_base SET state = 'dropped' WHERE id = $1", bases[at].id));
        tx.commit().await
    }

    /// As `kb build` writes it, to be added to another project or used on files.
    pub async fn knowledge_base_file(&self, actor: &Actor, project: &str, name: &str) -> Result<JobFile> {
        let (bases, at) = find_among(&mut self.db.read().await?, actor, project, name).await?;
        Ok(self.open_knowledge_file(bases[at].id, name, bases[at].bytes))
    }
}

/// A managed project's bases in order, and where the named one is.
async fn find_among(
    source: &mut impl Source,
    actor: &Actor,
    project: &str,
    name: &str,
) -> Result<(Vec<StoredBase>, usize)> {
    let project = Seat::managing_project(source, actor, project).await?[0].project;
    let bases = query!(
        "SELECT id, name, bytes FROM knowledge_base WHERE project = $1 AND state = 'ready' ORDER BY position",
        project
    );
    let bases: Vec<StoredBase> = bases.all(source).await?;
    match bases.iter().position(|base| base.name == name) {
        Some(at) => Ok((bases, at)),
        None => Err(Error::not_found(format!("The project has no knowledge base \"{name}\"."))),
    }
}
