//! What a manager asks of a service, and what they may know of it: never its address or its credentials.

use goldlens_lenses::Lens;
use goldlens_model::{LayerKind, Schema};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{ServiceProtocol, StoredService, chosen_documents};
use crate::access::Seat;
use crate::db::{Columns, FromRow, Json, Source, from_columns, query};
use crate::{Actor, Error, LayerName, Result, Run, RunGranularity, RunState, Workbench};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ServiceCall {
    /// The name of a registered service.
    pub service: String,
    /// By default, `SERVICE-by-sentence` or `SERVICE-by-document`. A run of that name is replaced once this one is whole.
    pub run: Option<String>,
    pub by: RunGranularity,
    /// The documents of this set, with or without gold.
    pub set: Option<String>,
    /// Every document, rather than those with gold.
    #[serde(default)]
    pub all: bool,
    /// `min`, `max` or `omax`: a NIF service is sent the gold's spans under this lens, and only links them.
    #[schema(value_type = Option<String>)]
    pub gold_spans: Option<Lens>,
    /// For documents that name none.
    pub language: Option<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct OfferedService {
    pub name: String,
    pub protocol: ServiceProtocol,
    /// Empty when it takes any.
    pub languages: Vec<String>,
}

/// The latest job on a run that a service or the linker fills.
#[derive(Clone, Debug)]
pub struct CallStanding {
    pub run: i64,
    pub job: i64,
    /// A job is seen only by its maker.
    pub is_own: bool,
    pub is_under_way: bool,
    /// Why it stopped.
    pub message: Option<String>,
}
from_columns!(CallStanding { run, job, is_own, is_under_way, message });

#[derive(Clone, Debug)]
pub struct CallChoices {
    pub services: Vec<OfferedService>,
    pub sets: Vec<String>,
    pub calls: Vec<CallStanding>,
    pub can_register: bool,
}

pub(crate) struct StoredCall {
    pub service: i64,
    pub request: ServiceCall,
    pub basis: String,
    pub job: i64,
    pub account: i64,
    pub is_under_way: bool,
}

/// The protocols carry labelled and linked mentions, and nothing else.
pub fn can_be_called_on(schema: &Schema) -> bool {
    schema.kind == LayerKind::Entities
}

/// Such a run repeats the gold's spans, those of hidden test units too.
pub(crate) async fn was_given_gold(source: &mut impl Source, run: i64) -> Result<bool> {
    let linked = query!("SELECT given_gold FROM linker_run WHERE run = $1", run).optional(source).await?;
    let call = StoredCall::of_run(source, run).await?;
    Ok(linked == Some(true) || call.is_some_and(|call| call.request.gold_spans.is_some()))
}

impl ServiceCall {
    pub fn new(service: &str, by: RunGranularity) -> ServiceCall {
        let (run, set, gold_spans, language) = Default::default();
        ServiceCall { service: service.into(), run, by, set, all: false, gold_spans, language }
    }

    pub fn run_name(&self) -> String {
        let linking = if self.gold_spans.is_some() { "-linking" } else { "" };
        self.run.clone().unwrap_or_else(|| format!("{}{linking}-by-{}", self.service, self.by.name()))
    }

    pub(crate) async fn documents(&self, source: &mut impl Source, seat: &Seat) -> Result<Vec<i64>> {
        let needs_gold = self.gold_spans.is_some() || (!self.all && self.set.is_none());
        chosen_documents(source, seat, self.set.as_deref(), needs_gold).await
    }

    pub(crate) fn checked(self, service: &StoredService, schema: &Schema) -> Result<ServiceCall> {
        if !can_be_called_on(schema) {
            return Err(Error::invalid(
                "Services find and link entities. For this layer, upload a system's output.",
            ));
        } else if self.all && self.set.is_some() {
            return Err(Error::invalid("Choose a set or all the documents, not both."));
        } else if self.gold_spans.is_some() && service.settings.protocol != ServiceProtocol::Nif {
            return Err(Error::invalid("Only a NIF web service can be given the gold's spans."));
        }
        let language = self.language.as_deref().map(goldlens_formats::language_tag).transpose();
        let run = Some(crate::run_name(&self.run_name())?.into());
        Ok(ServiceCall { run, language: language.map_err(Error::invalid)?, ..self })
    }
}

impl FromRow for StoredCall {
    fn from_row(columns: &mut Columns) -> Result<StoredCall> {
        let (service, Json(request), basis, job, account, is_under_way) = columns.take()?;
        Ok(StoredCall { service, request, basis, job, account, is_under_way })
    }
}

impl StoredCall {
    pub async fn of_run(source: &mut impl Source, run: i64) -> Result<Option<StoredCall>> {
        let call = query!(
            "SELECT c.service, c.request, c.basis, c.job, j.account, j.state IN ('queued', 'running')
             FROM service_call c JOIN job j ON j.id = c.job WHERE c.run = $1",
            run
        );
        call.optional(source).await
    }

    /// The service, if it would still answer as it did.
    pub async fn service(&self, source: &mut impl Source) -> Result<StoredService> {
        let service = StoredService::with_id(source, self.service).await?;
        match service.settings.basis() == self.basis {
            true => Ok(service),
            false => Err(Error::conflict(
                "The service's parameters have changed since the run began, so its answers would be mixed. Call it anew.",
            )),
        }
    }
}

impl CallChoices {
    pub fn of(&self, run: &Run) -> Option<&CallStanding> {
        self.calls.iter().find(|call| call.run == run.id)
    }

    /// It is not whole, and nothing is working on it.
    pub fn is_stopped(&self, run: &Run) -> bool {
        run.state == RunState::UnderWay && self.of(run).is_some_and(|call| !call.is_under_way)
    }
}

impl Workbench {
    /// For a manager.
    pub async fn offered_services(&self, actor: &Actor, layer: &LayerName) -> Result<Vec<OfferedService>> {
        let mut reader = self.db.read().await?;
        Seat::find(&mut reader, actor, layer).await?.managing()?;
        let offered = |StoredService { settings, .. }| OfferedService {
            languages: settings.all_languages(),
            name: settings.name,
            protocol: settings.protocol,
        };
        Ok(StoredService::all(&mut reader).await?.into_iter().map(offered).collect())
    }

    /// What a manager's form offers, and how the layer's calls stand.
    pub async fn call_choices(&self, actor: &Actor, layer: &LayerName) -> Result<CallChoices> {
        let services = self.offered_services(actor, layer).await?;
        let sets = if services.is_empty() { Vec::new() } else { self.sets(actor, &layer.project).await? };
        let mut reader = self.db.read().await?;
        let calls = query!(
            "SELECT c.run, c.job, j.account = $2 AND j.state <> 'removed', j.state IN ('queued', 'running'), j.message
             FROM (SELECT run, job FROM service_call WHERE layer = $1 UNION ALL SELECT run, job FROM linker_run WHERE layer = $1) c
                JOIN job j ON j.id = c.job",
            Seat::find(&mut reader, actor, layer).await?.layer, actor.id
        );
        let sets = sets.into_iter().map(|set| set.name).collect();
        Ok(CallChoices { services, sets, calls: calls.all(&mut reader).await?, can_register: actor.admin })
    }
}
