//! Starts the job that fills a run from the linker, or one that goes on with it.

use super::{CallOrder, Job, Request};
use crate::access::Seat;
use crate::db::{Tx, json, query};
use crate::linker_runs::{StoredLinkerRun, documents_to_link};
use crate::runs::{NewRun, begin_run, discard_run, run_named, runs_of};
use crate::services::was_given_gold;
use crate::{Actor, Error, LayerName, LinkerMentions, LinkerOrder, Result, RunState, Workbench};

impl Workbench {
    /// The same order again gives the job that is under way. A run of its name that has stopped is begun anew.
    pub async fn start_linker(&self, actor: &Actor, layer: &LayerName, order: LinkerOrder) -> Result<Job> {
        let seat = Seat::find(&mut self.db.read().await?, actor, layer).await?.managing()?;
        let usual = self.knowledge(seat.project, seat.layer).await?.settings;
        if let Some(set) = &order.set {
            self.set_named(actor, &layer.project, set).await?;
        }
        let mut reader = self.db.read().await?;
        let order = order.checked(&*self.schema_of(&mut reader, &seat).await?, &usual)?;
        let (mut mentions_run, mut given_gold) = (None, order.gold_lens().is_some());
        if let LinkerMentions::Run(name) = &order.mentions {
            let run = run_named(&mut reader, seat.layer, name).await?;
            if run.state != RunState::Ready {
                return Err(Error::conflict(format!("The run \"{name}\" is still under way.")));
            }
            (mentions_run, given_gold) = (Some(run.id), was_given_gold(&mut reader, run.id).await?);
        }
        let expected = documents_to_link(&mut reader, &seat, &order, mentions_run).await?.len() as u64;
        drop(reader);
        if expected == 0 {
            return Err(Error::conflict(why_no_documents(&order)));
        } else if given_gold {
            self.note_gold_seen(&seat).await?;
        }

        let (name, mut tx) = (order.run_name(), self.db.write().await?);
        let runs = runs_of(&mut tx, seat.layer).await?;
        for run in runs.iter().filter(|run| run.name == name) {
            if StoredLinkerRun::of_run(&mut tx, run.id).await?.is_none() {
                return Err(Error::conflict(format!(
                    "The run \"{name}\" is another system's. Give the linker's run another name."
                )));
            }
        }
        if let Some(begun) = runs.iter().rfind(|run| run.name == name)
            && let Some(earlier) = StoredLinkerRun::of_run(&mut tx, begun.id).await?
        {
            if earlier.is_under_way && earlier.order == order {
                return self.resume_linker(tx, actor, layer, earlier).await;
            } else if !earlier.is_under_way && begun.state == RunState::UnderWay {
                discard_run(&mut tx, begun.id);
            }
        }
        let new = NewRun { name, source: &order.description(), granularity: None, expected: Some(expected) };
        let run = begin_run(&mut tx, &seat, new, self.clock.now()).await?;
        let job = self.add_linker_job(&mut tx, actor, layer, &order, false).await?;
        tx.stage(query!(
            "INSERT INTO linker_run (run, layer, request, mentions_run, given_gold, job) VALUES ($1, $2, $3, $4, $5, $6)",
            run, seat.layer, json(&order), mentions_run, given_gold, job
        ));
        self.enqueue(tx, job).await?;
        self.job(actor, job).await
    }

    pub(super) async fn resume_linker(
        &self,
        mut tx: Tx,
        actor: &Actor,
        layer: &LayerName,
        made: StoredLinkerRun,
    ) -> Result<Job> {
        if made.is_under_way {
            drop(tx);
            return match made.account == actor.id {
                true => self.job(actor, made.job).await,
                false => Err(Error::conflict("Someone else has the linker working on this.")),
            };
        }
        let job = self.add_linker_job(&mut tx, actor, layer, &made.order, true).await?;
        tx.stage(query!("UPDATE linker_run SET job = $2 WHERE run = $1", made.run, job));
        self.enqueue(tx, job).await?;
        self.job(actor, job).await
    }

    async fn add_linker_job(
        &self,
        tx: &mut Tx,
        actor: &Actor,
        layer: &LayerName,
        order: &LinkerOrder,
        retries: bool,
    ) -> Result<i64> {
        let title = if order.suggest { "suggestions" } else { order.run_name() };
        let filled = CallOrder { layer: layer.layer.clone(), run: order.run_name().into(), retries };
        self.add_job(tx, actor, &layer.project, title, &Request::Linker(filled)).await
    }
}

fn why_no_documents(order: &LinkerOrder) -> String {
    let which =
        if order.all || order.set.is_some() { "of these documents" } else { "of the documents with gold" };
    match &order.mentions {
        _ if order.suggest => "No unit is unfinished, so there is nobody to suggest to.".into(),
        LinkerMentions::Suggestions => format!("None {which} has imported suggestions."),
        LinkerMentions::Run(run) => format!("None {which} is in the run \"{run}\"."),
        LinkerMentions::Find if order.all || order.set.is_some() => "There are no documents to link.".into(),
        _ => "None of these documents has gold yet.".into(),
    }
}
