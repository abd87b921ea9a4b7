//! The services that are registered. All of this is an administrator's.

use serde::Serialize;
use utoipa::ToSchema;

use super::{ServiceCredentials, ServiceSettings};
use crate::db::{Columns, FromRow, Json, Source, Tx, json, query};
use crate::{Actor, Error, Result, Timestamp, Workbench};

const MOST_SERVICES: usize = 200;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Service {
    #[serde(flatten)]
    pub settings: ServiceSettings,
    pub has_credentials: bool,
    pub changed_at: Timestamp,
}

pub(crate) struct StoredService {
    pub id: i64,
    /// Without the credentials.
    pub settings: ServiceSettings,
    pub(super) credentials: Option<ServiceCredentials>,
    changed_at: Timestamp,
}

impl FromRow for StoredService {
    fn from_row(columns: &mut Columns) -> Result<StoredService> {
        let (id, Json(settings), credentials, changed_at) = columns.take::<(_, _, Option<Json<_>>, _)>()?;
        Ok(StoredService { id, settings, credentials: credentials.map(|stored| stored.0), changed_at })
    }
}

macro_rules! select_service {
    ($rest:literal) => {
        concat!("SELECT id, settings, credentials, changed_at FROM service WHERE name IS NOT NULL ", $rest)
    };
}

impl StoredService {
    pub async fn all(source: &mut impl Source) -> Result<Vec<StoredService>> {
        let mut all: Vec<StoredService> = query!(select_service!("")).all(source).await?;
        all.sort_by_key(|service| service.settings.name.to_lowercase());
        Ok(all)
    }

    pub async fn named(source: &mut impl Source, name: &str) -> Result<StoredService> {
        let found = query!(select_service!("AND name = $1"), name).optional(source).await?;
        found.ok_or_else(|| {
            Error::not_found("No service of that name is registered. An administrator registers them.")
        })
    }

    pub async fn with_id(source: &mut impl Source, id: i64) -> Result<StoredService> {
        let found = query!(select_service!("AND id = $1"), id).optional(source).await?;
        found.ok_or_else(|| Error::conflict("An administrator has removed the service."))
    }

    fn shown(self) -> Service {
        Service {
            has_credentials: self.credentials.is_some(),
            settings: self.settings,
            changed_at: self.changed_at,
        }
    }
}

impl Workbench {
    pub async fn services(&self, actor: &Actor) -> Result<Vec<Service>> {
        actor.require_admin()?;
        Ok(StoredService::all(&mut self.db.read().await?)
            .await?
            .into_iter()
            .map(StoredService::shown)
            .collect())
    }

    pub async fn service(&self, actor: &Actor, name: &str) -> Result<Service> {
        actor.require_admin()?;
        Ok(StoredService::named(&mut self.db.read().await?, name).await?.shown())
    }

    /// It calls nothing.
    pub async fn add_service(&self, actor: &Actor, settings: ServiceSettings) -> Result<Service> {
        actor.require_admin()?;
        let mut tx = self.db.write().await?;
        let id: i64 = query!("SELECT COALESCE(MAX(id), 0) + 1 FROM service").one(&mut tx).await?;
        self.save_service(tx, id, settings.checked()?).await
    }

    /// Calls that are running stop, and can be continued under the new settings.
    pub async fn change_service(
        &self,
        actor: &Actor,
        name: &str,
        settings: ServiceSettings,
    ) -> Result<Service> {
        actor.require_admin()?;
        let (mut settings, mut tx) = (settings.checked()?, self.db.write().await?);
        let before = StoredService::named(&mut tx, name).await?;
        if settings.credentials.is_none() && !settings.remove_credentials {
            let stay_home = settings.origins()?.is_subset(&before.settings.origins()?);
            settings.credentials = ServiceCredentials::carried_over(before.credentials.clone(), stay_home)?;
        }
        if settings != (ServiceSettings { credentials: before.credentials, ..before.settings }) {
            stop_calls(&mut tx, before.id, "An administrator has changed the service.");
        }
        self.save_service(tx, before.id, settings).await
    }

    /// Its calls stop, and its runs stay.
    pub async fn remove_service(&self, actor: &Actor, name: &str) -> Result<()> {
        actor.require_admin()?;
        let mut tx = self.db.write().await?;
        let id = StoredService::named(&mut tx, name).await?.id;
        stop_calls(&mut tx, id, "An administrator has removed the service.");
        tx.stage(query!(
            "UPDATE service SET name = NULL, settings = NULL, credentials = NULL WHERE id = $1",
            id
        ));
        tx.commit().await
    }

    async fn save_service(&self, mut tx: Tx, id: i64, mut settings: ServiceSettings) -> Result<Service> {
        let mut others = StoredService::all(&mut tx).await?;
        others.retain(|other| other.id != id);
        if others.iter().any(|other| other.settings.name.eq_ignore_ascii_case(&settings.name)) {
            return Err(Error::conflict(format!("There is a service named {} already.", settings.name)));
        } else if others.len() >= MOST_SERVICES {
            return Err(Error::conflict(format!("There can be {MOST_SERVICES} services. Remove one first.")));
        }
        let (credentials, changed_at) = (settings.credentials.take(), self.clock.now());
        settings.remove_credentials = false;
        tx.stage(query!(
            "INSERT INTO service (id, name, settings, credentials, changed_at) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (id) DO UPDATE SET name = $2, settings = $3, credentials = $4, changed_at = $5",
            id,
            &settings.name,
            json(&settings),
            credentials.as_ref().map(json),
            changed_at
        ));
        tx.commit().await?;
        Ok(Service { settings, has_credentials: credentials.is_some(), changed_at })
    }
}

fn stop_calls(tx: &mut Tx, service: i64, why: &str) {
    tx.stage(query!(
        "UPDATE job SET stop = 1, message = $2
         WHERE state = 'running' AND id IN (SELECT job FROM service_call WHERE service = $1)",
        service,
        why
    ));
}
