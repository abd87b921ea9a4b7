//! Starts the job that fills a run from a service, or one that goes on with it.

use std::time::Duration;

use super::{CallOrder, JOB_LEASE, Job, Request};
use crate::access::Seat;
use crate::db::{Tx, json, query};
use crate::linker_runs::StoredLinkerRun;
use crate::runs::{NewRun, begin_run, discard_run, runs_of};
use crate::services::{StoredCall, StoredService};
use crate::{Actor, Error, LayerName, Result, RunState, ServiceCall, Workbench};

impl Workbench {
    /// The same call again gives the job that is under way, or goes on where one stopped.
    pub async fn call_service(&self, actor: &Actor, layer: &LayerName, call: ServiceCall) -> Result<Job> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.managing()?;
        let service = StoredService::named(&mut reader, &call.service).await?;
        let call = call.checked(&service, &*self.schema_of(&mut reader, &seat).await?)?;
        let expected = call.documents(&mut reader, &seat).await?.len() as u64;
        drop(reader);
        if expected == 0 {
            if let Some(set) = &call.set {
                self.set_named(actor, &layer.project, set).await?;
            }
            return Err(Error::conflict(
                match call.gold_spans.is_none() && (call.all || call.set.is_some()) {
                    true => "There are no documents to send.",
                    false => "None of these documents has gold yet.",
                },
            ));
        }
        if call.gold_spans.is_some() {
            self.note_gold_seen(&seat).await?;
        }

        let (name, basis, mut tx) = (call.run_name(), service.settings.basis(), self.db.write().await?);
        let runs = runs_of(&mut tx, seat.layer).await?;
        if let Some(begun) = runs.iter().find(|run| run.name == name && run.state == RunState::UnderWay)
            && let Some(earlier) = StoredCall::of_run(&mut tx, begun.id).await?
        {
            if (earlier.service, &earlier.request, &earlier.basis) == (service.id, &call, &basis) {
                return self.go_on(tx, actor, layer, begun.id, earlier).await;
            } else if !earlier.is_under_way {
                discard_run(&mut tx, begun.id);
            }
        }
        let source = match call.gold_spans {
            Some(lens) => format!("{}, given the gold's {} spans", call.service, lens.name().to_uppercase()),
            None => call.service.clone(),
        };
        let new =
            NewRun { name: &name, source: &source, granularity: Some(call.by), expected: Some(expected) };
        let run = begin_run(&mut tx, &seat, new, self.clock.now()).await?;
        let job = self.add_call_job(&mut tx, actor, layer, &name, false).await?;
        tx.stage(query!(
            "INSERT INTO service_call (run, layer, service, request, basis, job) VALUES ($1, $2, $3, $4, $5, $6)",
            run, seat.layer, service.id, json(&call), basis, job
        ));
        self.enqueue(tx, job).await?;
        self.job(actor, job).await
    }

    /// Asks about the documents that failed, and those that a stopped call did not reach. The same for a run
    /// of the linker.
    pub async fn resume_call(&self, actor: &Actor, layer: &LayerName, run: &str) -> Result<Job> {
        let mut tx = self.db.write().await?;
        let seat = Seat::find(&mut tx, actor, layer).await?.managing()?;
        // One that is under way follows the one that it will replace.
        let found = runs_of(&mut tx, seat.layer).await?.into_iter().rfind(|one| one.name == run);
        let found = found.ok_or_else(|| Error::not_found(format!("The layer has no run \"{run}\".")))?;
        let call = StoredCall::of_run(&mut tx, found.id).await?;
        match (call, StoredLinkerRun::of_run(&mut tx, found.id).await?) {
            (None, None) => Err(Error::conflict("The run came from a file, so there is nothing to call.")),
            _ if found.state == RunState::Ready && found.failed == 0 => {
                Err(Error::conflict("The run is whole: no document has failed."))
            }
            (Some(call), _) => self.go_on(tx, actor, layer, found.id, call).await,
            (_, Some(made)) => self.resume_linker(tx, actor, layer, made).await,
        }
    }

    async fn go_on(
        &self,
        mut tx: Tx,
        actor: &Actor,
        layer: &LayerName,
        run: i64,
        call: StoredCall,
    ) -> Result<Job> {
        if call.is_under_way {
            drop(tx);
            return match call.account == actor.id {
                true => self.job(actor, call.job).await,
                false => Err(Error::conflict("Someone else is having the service called for this run.")),
            };
        }
        call.service(&mut tx).await?;
        let job = self.add_call_job(&mut tx, actor, layer, &call.request.run_name(), true).await?;
        tx.stage(query!("UPDATE service_call SET job = $2 WHERE run = $1", run, job));
        self.enqueue(tx, job).await?;
        self.job(actor, job).await
    }

    async fn add_call_job(
        &self,
        tx: &mut Tx,
        actor: &Actor,
        layer: &LayerName,
        run: &str,
        retries: bool,
    ) -> Result<i64> {
        let order = CallOrder { layer: layer.layer.clone(), run: run.into(), retries };
        self.add_job(tx, actor, &layer.project, run, &Request::Call(order)).await
    }

    /// `await_job` for a command, which does the work itself unless a server is doing it.
    pub async fn attend_job(&self, actor: &Actor, id: i64, patience: Duration) -> Result<Job> {
        let is_idle = query!(
            "SELECT state = 'queued' OR heartbeat_at < $2 FROM job WHERE id = $1",
            id,
            self.clock.now() - JOB_LEASE
        );
        if is_idle.optional(&mut self.db.read().await?).await? == Some(true) {
            self.start_runner();
        }
        self.await_job(actor, id, patience).await
    }
}
