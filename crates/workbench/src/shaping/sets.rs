//! Listing a project's sets, and deleting one. A set belongs to the project, and so to all its layers.

use std::collections::BTreeMap;

use goldlens_metrics::CoreReport;
use serde::Serialize;
use utoipa::ToSchema;

use super::SetRecipe;
use super::kept::documents_basis;
use crate::access::Seat;
use crate::db::{Json, Source, query};
use crate::{Actor, Error, Result, Timestamp, Workbench};

/// How many ids the details of a set give.
const DOCUMENTS_NAMED: usize = 200;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct DocumentSet {
    pub name: String,
    /// Withdrawn documents are not counted.
    pub documents: u64,
    /// Absent where the set came with its documents.
    pub origin: Option<SetOrigin>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SetOrigin {
    pub recipe: SetRecipe,
    /// How many documents it was drawn from.
    pub candidates: u64,
    pub by: String,
    pub at: Timestamp,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SetDetails {
    #[serde(flatten)]
    pub set: DocumentSet,
    /// The ids of up to 200 of its documents, in the order of their import.
    pub first_documents: Vec<String>,
    /// How close a core set was when it was chosen. For managers of its layer.
    pub report: Option<CoreReport>,
}

impl Workbench {
    /// The project's sets, by name. For a manager of any of its layers.
    pub async fn sets(&self, actor: &Actor, project: &str) -> Result<Vec<DocumentSet>> {
        let project = self.managed_layers(actor, project).await?[0].project;
        self.resume_set_changes().await?;
        let basis = documents_basis(&mut self.db.read().await?, project).await?;
        let counts = self.kept_or_counted((project, "sets"), basis, self.count_sets(project)).await?.figures;
        let set =
            |(name, documents): (String, u64)| (name.clone(), DocumentSet { name, documents, origin: None });
        let mut sets: BTreeMap<String, DocumentSet> = counts.into_iter().map(set).collect();
        let records = query!(
            "SELECT r.name, r.recipe, r.candidates, a.name, r.created_at FROM set_record r JOIN account a ON a.id = r.account
             WHERE r.project = $1 AND NOT EXISTS (SELECT 1 FROM set_change c WHERE c.project = $1 AND c.name = r.name)",
            project
        );
        let records: Vec<(String, Json<SetRecipe>, u64, String, Timestamp)> =
            records.all(&mut self.db.read().await?).await?;
        for (name, Json(recipe), candidates, by, at) in records {
            let set = sets.entry(name.clone()).or_insert(DocumentSet { name, documents: 0, origin: None });
            set.origin = Some(SetOrigin { recipe, candidates, by, at });
        }
        Ok(sets.into_values().collect())
    }

    pub async fn set_details(&self, actor: &Actor, project: &str, name: &str) -> Result<SetDetails> {
        let set = self.set_named(actor, project, name).await?;
        let seats = self.managed_layers(actor, project).await?;
        let (project, mut reader) = (seats[0].project, self.db.read().await?);
        let documents = query!(
            "SELECT d.name FROM whole_set s JOIN document d ON d.id = s.document
             WHERE s.name = $2 AND d.project + 0 = $1 AND d.standing = 'present'
                AND (SELECT state FROM batch WHERE id = d.batch) = 'released' ORDER BY s.document LIMIT $3",
            project,
            name,
            DOCUMENTS_NAMED
        );
        let first_documents = documents.all(&mut reader).await?;
        let mut report = None;
        if let Some(SetOrigin { recipe: SetRecipe::Core { layer, .. }, .. }) = &set.origin
            && seats.iter().any(|seat| seat.layer_name == *layer)
        {
            let stored = query!(
                "SELECT report FROM set_record WHERE project = $1 AND name = $2 AND report IS NOT NULL",
                project,
                name
            );
            report = stored.optional::<Json<_>>(&mut reader).await?.map(|report| report.0);
        }
        Ok(SetDetails { set, first_documents, report })
    }

    /// Its documents stay.
    pub async fn delete_set(&self, actor: &Actor, project: &str, name: &str) -> Result<()> {
        self.set_named(actor, project, name).await?;
        let mut tx = self.db.write().await?;
        let project = Seat::managing_project(&mut tx, actor, project).await?[0].project;
        self.change_sets(tx, project, vec![(name.to_owned(), Vec::new())], |_| {}).await
    }

    pub(crate) async fn set_named(&self, actor: &Actor, project: &str, name: &str) -> Result<DocumentSet> {
        let set = self.sets(actor, project).await?.into_iter().find(|set| set.name == name);
        set.ok_or_else(|| Error::not_found(format!("The project has no set named \"{name}\".")))
    }

    /// Never empty.
    async fn managed_layers(&self, actor: &Actor, project: &str) -> Result<Vec<Seat>> {
        let mut seats = Seat::in_project(&mut self.db.read().await?, actor, project, None).await?;
        seats.retain(|seat| seat.roles.manager);
        if seats.is_empty() { Err(Error::forbidden("Only a manager can see the sets.")) } else { Ok(seats) }
    }

    async fn count_sets(&self, project: i64) -> Result<BTreeMap<String, u64>> {
        let counts = query!(
            "SELECT s.name, COUNT(CASE WHEN d.standing = 'present' THEN 1 END)
             FROM batch b JOIN document d ON d.batch = b.id JOIN whole_set s ON s.document = d.id
             WHERE b.project = $1 AND b.state = 'released' GROUP BY s.name",
            project
        );
        Ok(counts.all(&mut self.db.read().await?).await?.into_iter().collect())
    }
}

/// The set's released documents, withdrawn ones too, in order.
pub(super) async fn members(source: &mut impl Source, project: i64, name: &str) -> Result<Vec<i64>> {
    query!(
        "SELECT s.document FROM whole_set s JOIN document d ON d.id = s.document
         WHERE s.name = $2 AND d.project + 0 = $1 AND (SELECT state FROM batch WHERE id = d.batch) = 'released'
         ORDER BY s.document",
        project,
        name
    )
    .all(source)
    .await
}
