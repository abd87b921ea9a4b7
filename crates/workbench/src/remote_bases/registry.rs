//! The remote bases that are enabled, which is an administrator's matter, and the projects that use them.

use serde::Serialize;
use utoipa::ToSchema;

use super::{RemoteBaseKind, RemoteBaseSettings};
use crate::access::Seat;
use crate::db::{Columns, FromRow, Json, Source, Tx, json, query};
use crate::{Actor, Error, LayerName, Result, ServiceCredentials, Timestamp, Workbench};

const MOST_BASES: usize = 50;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RemoteBase {
    #[serde(flatten)]
    pub settings: RemoteBaseSettings,
    pub has_credentials: bool,
    /// Those that have it switched on.
    pub projects: Vec<String>,
    pub changed_at: Timestamp,
}

/// An enabled base, as a project's judges and managers see it.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct RemoteBaseUse {
    pub name: String,
    pub kind: RemoteBaseKind,
    /// Whether it is switched on for the project.
    pub is_used: bool,
}

pub(super) struct StoredBase {
    pub id: i64,
    pub revision: i64,
    /// Without the credentials.
    pub settings: RemoteBaseSettings,
    pub credentials: Option<ServiceCredentials>,
    changed_at: Timestamp,
}

impl FromRow for StoredBase {
    fn from_row(columns: &mut Columns) -> Result<StoredBase> {
        let (id, revision, Json(settings)) = columns.take()?;
        let credentials = columns.take::<Option<Json<_>>>()?.map(|stored| stored.0);
        Ok(StoredBase { id, revision, settings, credentials, changed_at: columns.take()? })
    }
}

macro_rules! select_base {
    ($rest:literal) => {
        concat!("SELECT b.id, b.revision, b.settings, b.credentials, b.changed_at FROM remote_base b ", $rest)
    };
}

impl StoredBase {
    async fn all(source: &mut impl Source) -> Result<Vec<StoredBase>> {
        query!(select_base!("WHERE b.name IS NOT NULL ORDER BY b.id")).all(source).await
    }

    pub async fn used_by(source: &mut impl Source, project: i64) -> Result<Vec<StoredBase>> {
        query!(
            select_base!("JOIN remote_base_use u ON u.base = b.id WHERE u.project = $1 ORDER BY b.id"),
            project
        )
        .all(source)
        .await
    }

    pub async fn named(source: &mut impl Source, name: &str) -> Result<StoredBase> {
        StoredBase::all(source).await?.into_iter().find(|base| base.has_name(name)).ok_or_else(|| {
            Error::not_found("No remote base of that name is enabled. An administrator enables them.")
        })
    }

    fn has_name(&self, name: &str) -> bool {
        self.settings.name.to_lowercase() == name.to_lowercase()
    }

    async fn shown(self, source: &mut impl Source) -> Result<RemoteBase> {
        let projects = query!(
            "SELECT p.name FROM remote_base_use u JOIN project p ON p.id = u.project WHERE u.base = $1 ORDER BY p.id",
            self.id
        );
        Ok(RemoteBase {
            projects: projects.all(source).await?,
            has_credentials: self.credentials.is_some(),
            settings: self.settings,
            changed_at: self.changed_at,
        })
    }
}

impl Workbench {
    pub async fn remote_bases(&self, actor: &Actor) -> Result<Vec<RemoteBase>> {
        actor.require_admin()?;
        let (mut reader, mut shown) = (self.db.read().await?, Vec::new());
        for base in StoredBase::all(&mut reader).await? {
            shown.push(base.shown(&mut reader).await?);
        }
        Ok(shown)
    }

    pub async fn remote_base(&self, actor: &Actor, name: &str) -> Result<RemoteBase> {
        actor.require_admin()?;
        let mut reader = self.db.read().await?;
        StoredBase::named(&mut reader, name).await?.shown(&mut reader).await
    }

    /// It calls nothing, and no project uses the base yet.
    pub async fn add_remote_base(&self, actor: &Actor, settings: RemoteBaseSettings) -> Result<RemoteBase> {
        actor.require_admin()?;
        let (settings, mut tx) = (settings.checked()?, self.db.write().await?);
        let id: i64 = query!("SELECT COALESCE(MAX(id), 0) + 1 FROM remote_base").one(&mut tx).await?;
        self.save_remote_base(tx, id, 1, settings).await
    }

    /// What was cached from the base is no longer used.
    pub async fn change_remote_base(
        &self,
        actor: &Actor,
        name: &str,
        settings: RemoteBaseSettings,
    ) -> Result<RemoteBase> {
        actor.require_admin()?;
        let (mut settings, mut tx) = (settings.checked()?, self.db.write().await?);
        let before = StoredBase::named(&mut tx, name).await?;
        if settings.credentials.is_none() && !settings.remove_credentials {
            let stay_home = settings.origins()?.is_subset(&before.settings.origins()?);
            settings.credentials = ServiceCredentials::carried_over(before.credentials, stay_home)?;
        }
        self.save_remote_base(tx, before.id, before.revision + 1, settings).await
    }

    /// Links that came from it stay.
    pub async fn remove_remote_base(&self, actor: &Actor, name: &str) -> Result<()> {
        actor.require_admin()?;
        let mut tx = self.db.write().await?;
        let id = StoredBase::named(&mut tx, name).await?.id;
        tx.stage(query!("DELETE FROM remote_base_use WHERE base = $1", id));
        tx.stage(query!(
            "UPDATE remote_base SET name = NULL, settings = NULL, credentials = NULL WHERE id = $1",
            id
        ));
        tx.commit().await
    }

    /// Every enabled base, and whether the layer's project uses it.
    pub async fn remote_bases_of(&self, actor: &Actor, layer: &LayerName) -> Result<Vec<RemoteBaseUse>> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.overseeing()?;
        let used = StoredBase::used_by(&mut reader, seat.project).await?;
        let uses = StoredBase::all(&mut reader).await?.into_iter().map(|base| RemoteBaseUse {
            is_used: used.iter().any(|one| one.id == base.id),
            name: base.settings.name,
            kind: base.settings.kind,
        });
        Ok(uses.collect())
    }

    /// Switches a base on or off for all of a project's layers.
    pub async fn use_remote_base(
        &self,
        actor: &Actor,
        project: &str,
        name: &str,
        is_used: bool,
    ) -> Result<()> {
        let mut tx = self.db.write().await?;
        let project = Seat::managing_project(&mut tx, actor, project).await?[0].project;
        let base = StoredBase::named(&mut tx, name).await?.id;
        let change = match is_used {
            true => "INSERT INTO remote_base_use (project, base) VALUES ($1, $2) ON CONFLICT DO NOTHING",
            false => "DELETE FROM remote_base_use WHERE project = $1 AND base = $2",
        };
        tx.stage(query!(change, project, base));
        tx.commit().await
    }

    async fn save_remote_base(
        &self,
        mut tx: Tx,
        id: i64,
        revision: i64,
        mut settings: RemoteBaseSettings,
    ) -> Result<RemoteBase> {
        let mut others = StoredBase::all(&mut tx).await?;
        others.retain(|other| other.id != id);
        if others.iter().any(|other| other.has_name(&settings.name)) {
            return Err(Error::conflict(format!("There is a remote base named {} already.", settings.name)));
        } else if others.len() >= MOST_BASES {
            return Err(Error::conflict(format!(
                "There can be {MOST_BASES} remote bases. Remove one first."
            )));
        }
        let credentials = settings.credentials.take();
        settings.remove_credentials = false;
        let base = StoredBase { id, revision, settings, credentials, changed_at: self.clock.now() };
        tx.stage(query!(
            "INSERT INTO remote_base (id, name, settings, credentials, revision, changed_at)
             VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (id) DO UPDATE SET name = $2, settings = $3, credentials = $4, revision = $5, changed_at = $6",
            id,
            &base.settings.name,
            json(&base.settings),
            base.credentials.as_ref().map(json),
            revision,
            base.changed_at
        ));
        let shown = base.shown(&mut tx).await?;
        tx.commit().await?;
        Ok(shown)
    }
}
