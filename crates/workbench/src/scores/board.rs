//! Scores all of a layer's runs under all its lenses, in one pass over the gold.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use goldlens_metrics::scoring::{Metric, SameAs, Scores, Scoring, ScoringRules, Unanswered};
use goldlens_model::Link;

use super::ScoreQuery;
use super::gold::{SAME_AS_LENS, ScoredGold, as_answer};
use crate::access::Seat;
use crate::db::{Source, json, query};
use crate::export::GoldDocument;
use crate::gold_stamp::GoldStamp;
use crate::kept_results::{Basis, Meter, ScoreProgress, Weighed};
use crate::linking::base_ids;
use crate::releases::{StoredLens, no_release};
use crate::runs::{RunAnswer, read_run_documents, runs_of};
use crate::shaping::kept::{digest, documents_basis};
use crate::threads::try_off_thread;
use crate::{Error, Result, Run, RunState, Timestamp, Workbench};

/// What one document, and one span of either side, are taken to weigh in a run's scores under one lens.
const DOCUMENT_BYTES: usize = 300;
const SPAN_BYTES: usize = 48;
/// So many of the newest runs stand side by side. An older one is scored when it is asked for.
const MOST_RUNS: usize = 50;

/// All that the counts depend on, beside the data.
#[derive(Clone)]
pub(super) struct Order {
    pub seat: Seat,
    pub release: Option<i64>,
    pub gold_fragments_only: bool,
    pub unanswered: Unanswered,
    /// The layer's gold units, once for each run.
    pub size: u64,
    runs: Vec<Run>,
    /// Whether those are older runs that were asked for, rather than the newest.
    is_special: bool,
    /// Changes whenever the gold, a lens, the same-as table or a knowledge base does.
    gold_basis: Basis,
}

pub(super) struct Board {
    pub gold: Arc<ScoredGold>,
    pub runs: Vec<ScoredRun>,
    /// Those that the gold says something about.
    pub metrics: Vec<Metric>,
    pub sets: BTreeSet<String>,
    pub languages: BTreeSet<String>,
    pub same_as_pairs: u64,
    pub scored_at: Timestamp,
    gold_basis: Basis,
}

#[derive(Clone)]
pub(super) struct ScoredRun {
    pub run: Run,
    /// One for each lens.
    pub scores: Vec<Arc<Scores>>,
    bytes: usize,
}

/// The runs that are being scored, each with a count under each lens.
struct Pass {
    gold: Arc<ScoredGold>,
    runs: Vec<(Run, Vec<Scoring>, usize)>,
    sets: BTreeSet<String>,
    languages: BTreeSet<String>,
}

impl Weighed for Board {
    fn bytes(&self) -> usize {
        self.runs.iter().map(|run| run.bytes).sum()
    }
}

impl Order {
    /// It is read before scoring, so a change meanwhile leaves the scores stale.
    pub async fn read(
        source: &mut impl Source,
        seat: &Seat,
        all_runs: &[Run],
        query: &ScoreQuery,
    ) -> Result<Order> {
        let (release, (gold_fragments_only, unanswered)) = (&query.release, query.rules()?);
        let mut runs: Vec<Run> =
            all_runs.iter().filter(|run| run.state == RunState::Ready).cloned().collect();
        runs.sort_by_key(|run| std::cmp::Reverse(run.id));
        let is_asked_for = |run: &Run| run.name == query.run || run.name == query.against;
        let is_special = runs.iter().skip(MOST_RUNS).any(is_asked_for);
        runs.retain(|run| !is_special || is_asked_for(run));
        runs.truncate(MOST_RUNS);

        let stamp = GoldStamp::read(source, seat).await?;
        let lenses = StoredLens::outlines(source, seat.layer).await?;
        let (release, shape, state) = if release.is_empty() {
            let documents = documents_basis(source, seat.project).await?;
            let shape = digest(&(documents, seat.schema_version, &seat.layer_name, lenses));
            (None, shape, json(&stamp))
        } else {
            let frozen = query!(
                "SELECT id, revision, created_at FROM corpus_release WHERE project = $1 AND name = $2 AND state = 'frozen'",
                seat.project,
                release
            );
            let frozen: (i64, i64, i64) =
                frozen.optional(source).await?.ok_or_else(|| no_release(release))?;
            let same_as = lenses.iter().find(|lens| lens.name == SAME_AS_LENS);
            (Some(frozen.0), digest(&(frozen, same_as)), json(&same_as.and(stamp.event)))
        };
        let shape = digest(&(shape, base_ids(source, seat.project).await?));
        let (seat, gold_basis) = (seat.clone(), Basis { shape, state });
        let size = stamp.gold_units * runs.len() as u64;
        Ok(Order { seat, release, gold_fragments_only, unanswered, size, runs, is_special, gold_basis })
    }

    pub fn key(&self) -> String {
        let special = Vec::from_iter(self.runs.iter().filter(|_| self.is_special).map(|run| run.id));
        json(&(self.seat.layer, self.release, self.gold_fragments_only, self.unanswered, special))
    }

    pub fn basis(&self) -> Basis {
        let ready: Vec<_> = self.runs.iter().map(|run| (run.id, run.revision)).collect();
        Basis { shape: digest(&(&self.gold_basis.shape, ready)), state: self.gold_basis.state.clone() }
    }
}

impl Workbench {
    /// Runs that the `earlier` board holds are not scored again, unless the gold has changed.
    pub(super) async fn score_all(
        self,
        order: Order,
        earlier: Option<Arc<Board>>,
        meter: Meter,
    ) -> Result<Board> {
        let _turn = self.exporters.acquire().await.map_err(Error::storage)?;
        let Order { seat, release, gold_fragments_only, unanswered, runs: wanted, gold_basis, .. } = order;
        if release.is_none() {
            self.refresh_lenses(seat.layer).await?;
        }
        let bases = self.local_links(seat.project, seat.layer).await?;
        let (scored_at, mut snapshot) = (self.clock.now(), self.db.snapshot().await?);
        let gold = Arc::new(self.scored_gold(&mut snapshot, &seat, release).await?);
        let table = StoredLens::load(&mut snapshot, seat.layer, Some(&SAME_AS_LENS.into())).await?.pop();
        let same_as_pairs = table.as_ref().map_or(0, |table| table.pairs.len() as u64);
        let same_as = try_off_thread(move || Ok(bases.joined_with(same_as(table)))).await?;
        let (schema, seed) = ((*gold.schema).clone(), seat.seed as u32);
        let rules = ScoringRules { schema, same_as, gold_fragments_only, unanswered, seed };

        let earlier = earlier.filter(|earlier| earlier.gold_basis == gold_basis);
        let (sets, languages) =
            earlier.as_ref().map(|it| (it.sets.clone(), it.languages.clone())).unwrap_or_default();
        let (mut pass, mut runs) =
            (Pass { gold: gold.clone(), runs: Vec::new(), sets, languages }, Vec::new());
        for run in runs_of(&mut snapshot, seat.layer).await? {
            if wanted.iter().all(|wanted| wanted.name != run.name) {
                continue;
            }
            match earlier.iter().flat_map(|earlier| &earlier.runs).find(|known| known.run == run) {
                Some(known) => runs.push(known.clone()),
                None if run.state == RunState::Ready => {
                    pass.runs.push((
                        run,
                        gold.lenses.iter().map(|_| Scoring::new(rules.clone())).collect(),
                        0,
                    ));
                }
                None => {}
            }
        }
        drop(earlier);

        let ids: Vec<i64> = pass.runs.iter().map(|(run, ..)| run.id).collect();
        let mut origin = gold.open(snapshot);
        meter.send_replace(ScoreProgress { units_done: 0, units: gold.summary.units });
        while !ids.is_empty()
            && let Some(documents) = origin.next().await?
        {
            let numbers: Vec<i64> = documents.iter().map(|document| document.number).collect();
            let (units, mut answers) = (gold.units_in(&documents), Vec::new());
            for id in &ids {
                answers.push(read_run_documents(origin.snapshot(), *id, &numbers).await?);
            }
            pass = try_off_thread(move || Ok(pass.add(&documents, &answers))).await?;
            meter.send_modify(|progress| progress.units_done += units);
        }
        drop(origin);

        try_off_thread(move || {
            let Pass { sets, languages, runs: scored, .. } = pass;
            runs.extend(scored.into_iter().map(|(run, counts, bytes)| ScoredRun {
                run,
                scores: counts.into_iter().map(|it| Arc::new(it.finish())).collect(),
                bytes,
            }));
            runs.sort_by(|a, b| a.run.name.cmp(&b.run.name));
            let given: BTreeSet<Metric> =
                runs.iter().flat_map(|run| &run.scores).flat_map(|scores| scores.metrics()).collect();
            let metrics = Metric::of(&gold.schema).into_iter().filter(|it| given.contains(it)).collect();
            Ok(Board { gold, runs, metrics, sets, languages, same_as_pairs, scored_at, gold_basis })
        })
        .await
    }
}

fn same_as(table: Option<StoredLens>) -> SameAs {
    let pairs = table.into_iter().flat_map(|table| table.pairs).filter(|(_, to)| !to.is_nil());
    pairs.filter_map(|(from, to)| Some((Link::parse(&from).ok()?, to))).collect()
}

impl Pass {
    /// `answers` has an entry for each run.
    fn add(mut self, documents: &[GoldDocument], answers: &[BTreeMap<i64, RunAnswer>]) -> Pass {
        for stored in documents {
            for (position, lens) in self.gold.lenses.iter().enumerate() {
                let Some(gold) = lens.gold(stored) else { continue };
                if position == 0 {
                    self.sets.extend(stored.document.sets.iter().cloned());
                    self.languages.extend(stored.document.language.clone());
                }
                for ((_, counts, bytes), answers) in self.runs.iter_mut().zip(answers) {
                    let answer = lens.answer(answers.get(&stored.number));
                    counts[position].add(&stored.document, &gold, as_answer(answer.as_deref()));
                    let given = answer.as_deref().and_then(|answer| answer.as_ref().ok());
                    let spans = given.into_iter().chain([&gold]).map(|side| side.annotation.spans.len());
                    *bytes += DOCUMENT_BYTES + SPAN_BYTES * spans.sum::<usize>();
                }
            }
        }
        self
    }
}
