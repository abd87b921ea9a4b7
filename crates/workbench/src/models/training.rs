//! One training, from reading the gold to storing the model.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use goldlens_learn::Failure;
use serde::{Deserialize, Serialize};

use super::learning::Lesson;
use super::pieces::{READ_AT_ONCE, Reading};
use super::policy::{Basis, FEWEST_UNITS, Prospect};
use super::sample::{Sample, removed_documents};
use super::settings::choose_suggesting_model;
use super::upkeep::TrainingLease;
use super::{LearningPoint, ModelScore};
use crate::db::{Tx, json, query};
use crate::jobs::CHUNK_BYTES;
use crate::threads::{give_way_to_other_threads, off_thread};
use crate::{Error, Patience, Result, Workbench};

/// While people are working, the thread rests for as long as it has run, after each of these.
const SLICE: Duration = Duration::from_millis(10);
pub(super) const TOO_LITTLE_GOLD: &str =
    "A model needs at least two gold units: one to learn from, and one to be scored on.";

/// What is stored of a training that gave a model.
#[derive(Serialize, Deserialize)]
pub(super) struct Report {
    pub score: ModelScore,
    /// Its own point is the last.
    pub curve: Vec<LearningPoint>,
    pub is_by_document: bool,
    pub is_capped: bool,
    pub milliseconds: u64,
}

/// What the training's thread and the keeper of its lease tell each other.
#[derive(Default)]
pub(super) struct Pulse {
    /// In thousandths.
    pub done: AtomicU32,
    pub people_are_working: AtomicBool,
    pub is_stopped: AtomicBool,
}

struct Trained {
    file: Vec<u8>,
    report: Report,
    documents: BTreeSet<i64>,
    /// Each with its decision.
    units: Vec<(i64, Option<i64>)>,
}

impl Workbench {
    /// Gold that cannot be learnt from is no error: the failure is recorded, and is not tried again until more comes.
    pub(super) async fn train(&self, lease: &TrainingLease, pulse: &Arc<Pulse>) -> Result<()> {
        let basis = Prospect::of(&mut self.db.read().await?, lease.layer).await?.now;
        let reading = self.reading(lease.layer).await?;
        let outcome = self.learn(&reading, pulse).await?;
        let file = outcome.as_ref().map_or(&[][..], |trained| &trained.file);
        for (place, chunk) in file.chunks(CHUNK_BYTES).enumerate() {
            let mut tx = self.db.write().await?;
            let pace = self.pace(&mut tx).await?;
            lease.check(&mut tx).await?;
            tx.stage(query!(
                "INSERT INTO model_chunk VALUES ($1, $2, $3)",
                lease.token,
                place,
                chunk.to_vec()
            ));
            pace.commit(tx).await?;
        }
        let mut tx = self.db.write().await?;
        lease.check(&mut tx).await?;
        self.record_training(&mut tx, lease, &reading, basis, outcome).await?;
        tx.commit().await
    }

    async fn learn(&self, reading: &Reading, pulse: &Arc<Pulse>) -> Result<Result<Trained, String>> {
        let (started, seed, most_text) = (Instant::now(), reading.seat.seed, reading.most_text());
        let earlier = query!("SELECT COUNT(report) FROM model WHERE layer = $1", reading.seat.layer);
        let round: u64 = earlier.one(&mut self.db.read().await?).await?;
        let stretches = self.gold_stretches(reading).await?;
        if stretches.iter().map(|stretch| stretch.units.len() as u64).sum::<u64>() < FEWEST_UNITS {
            return Ok(Err(TOO_LITTLE_GOLD.into()));
        }
        let drawing = off_thread(move || Sample::draw(stretches, most_text, seed, round));
        let sample = drawing.await?;
        let knowledge = match self.learners_knowledge(reading, Patience::Long).await {
            Err(Error::Conflict(reason)) => return Ok(Err(reason)),
            other => other?,
        };
        let mut pieces = Vec::new();
        for some in sample.stretches.chunks(READ_AT_ONCE) {
            pieces.extend(self.read_pieces(reading, some).await?);
        }

        let (schema, name, pulse) = (reading.schema.clone(), reading.seat.layer_name.clone(), pulse.clone());
        let learning = move || {
            let lesson = Lesson::new(&schema, &knowledge, pieces, &sample.held_out);
            let (file, score, curve) =
                lesson.learn(&name, seed.cast_unsigned(), round == 0, &mut pulse.follower())?;
            let (Sample { is_by_document, is_capped, .. }, milliseconds) =
                (&sample, started.elapsed().as_millis() as u64);
            let mut units: Vec<_> = sample.learnt().map(|place| (place.unit, place.decision)).collect();
            units.sort();
            Ok(Trained {
                file: file.to_bytes(),
                report: Report {
                    score,
                    curve,
                    is_by_document: *is_by_document,
                    is_capped: *is_capped,
                    milliseconds,
                },
                documents: sample.learnt().map(|place| place.document).collect(),
                units,
            })
        };
        // A thread of its own, since a runtime that is shutting down waits for its blocking ones.
        let (sender, outcome) = tokio::sync::oneshot::channel();
        let thread = std::thread::Builder::new().name("training".into());
        let started = thread.spawn(move || {
            give_way_to_other_threads();
            sender.send(learning()).ok();
        });
        started.map_err(Error::storage)?;
        match outcome.await {
            Ok(Ok(trained)) => Ok(Ok(trained)),
            Ok(Err(Failure::Stopped)) => Err(Error::conflict("The training was stopped.")),
            Ok(Err(Failure::Because(reason))) => {
                Ok(Err(format!("The gold cannot be learnt from: {reason}.")))
            }
            Err(_) => Ok(Err("The learner has a fault. The server's log says more.".into())),
        }
    }

    async fn record_training(
        &self,
        tx: &mut Tx,
        &TrainingLease { layer, token }: &TrainingLease,
        reading: &Reading,
        Basis { gold, changes, setup }: Basis,
        outcome: Result<Trained, String>,
    ) -> Result<()> {
        let removed = removed_documents(tx, reading.seat.project).await?;
        if outcome.as_ref().is_ok_and(|trained| removed.iter().any(|id| trained.documents.contains(id))) {
            return Err(Error::conflict("A document was withdrawn during the training. Train again."));
        }
        let id = crate::archives::next_id(tx, "model").await?;
        let (report, failure) =
            (outcome.as_ref().ok().map(|it| json(&it.report)), outcome.as_ref().err().cloned());
        tx.stage(query!(
            "INSERT INTO model VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 0, $9)",
            id,
            layer,
            reading.seat.schema_version,
            gold as i64,
            changes as i64,
            setup,
            report,
            failure,
            self.clock.now()
        ));
        tx.stage(query!("UPDATE model_settings SET requested = 0 WHERE layer = $1", layer));
        let Ok(Trained { documents, units, .. }) = outcome else { return Ok(()) };
        super::storage::delete_file(tx, layer);
        let documents = documents.iter().fold(",".to_owned(), |list, id| list + &id.to_string() + ",");
        tx.stage(query!(
            "INSERT INTO model_file VALUES ($1, $2, $3, $4, $5)",
            layer,
            id,
            token,
            documents,
            json(&units)
        ));
        choose_suggesting_model(tx, layer).await
    }
}

impl Pulse {
    /// What a learner reports its progress to.
    fn follower(&self) -> impl FnMut(f64) -> bool {
        let mut running_since = Instant::now();
        move |share| {
            self.done.store((share * 1000.0) as u32, Relaxed);
            if self.people_are_working.load(Relaxed) && running_since.elapsed() > SLICE {
                std::thread::sleep(running_since.elapsed().min(SLICE * 10));
                running_since = Instant::now();
            }
            !self.is_stopped.load(Relaxed)
        }
    }
}
