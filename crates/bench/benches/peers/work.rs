//! The closed loop: everyone gets their next unit and submits four spans, without pause.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use goldlens_bench::{in_parallel, percentile_of, timed};
use serde_json::{Value, json};

use crate::corpus::Corpus;
use crate::processes::processor_seconds;
use crate::session::Session;
use crate::site::Site;
use crate::tools::{Tool, Unit, annotators};

/// A Python server loads much of itself only when it is first needed.
const UNTIMED_CYCLES: usize = 2;
const AFTER_AN_ERROR: Duration = Duration::from_millis(50);

/// A submission that the tool has acknowledged.
pub struct Submitted {
    pub person: String,
    pub unit: Unit,
}

struct Annotator {
    session: Session,
    /// The unit that has just been submitted.
    finished: Option<Unit>,
    /// The unit whose submission has just failed.
    interrupted: Option<Unit>,
    acknowledged: Vec<Unit>,
}

#[derive(Default)]
struct Shift {
    cycles: Vec<Duration>,
    errors: Vec<String>,
    ran_out: bool,
}

/// A cycle that fails is counted as an error, and is in neither the rate nor the percentiles.
pub fn run(
    site: &Site,
    corpus: &Corpus,
    sessions: Vec<Session>,
    length: Duration,
) -> Result<(Value, Vec<Submitted>)> {
    let mut people: Vec<_> = sessions.into_iter().map(Annotator::new).collect();
    for _ in 0..UNTIMED_CYCLES {
        // A lasting fault shows in the loop.
        people[0].cycle(site.tool, corpus).ok();
    }
    site.settle(Duration::ZERO);

    let (driver, server) = (processor_seconds("self"), site.processor_seconds());
    let end = Instant::now() + length;
    let (elapsed, shifts) =
        timed(|| in_parallel(&mut people, |person| Ok(person.work(site.tool, corpus, end))))?;
    let (driver, server) = (processor_seconds("self") - driver, site.processor_seconds() - server);

    let mut errors = BTreeMap::<&str, usize>::new();
    for error in shifts.iter().flat_map(|shift| &shift.errors) {
        *errors.entry(error).or_default() += 1;
    }
    let times: Vec<_> = shifts.iter().flat_map(|shift| &shift.cycles).copied().collect();
    let mut submitted = Vec::new();
    for (name, person) in annotators().iter().zip(people) {
        submitted
            .extend(person.acknowledged.into_iter().map(|unit| Submitted { person: name.clone(), unit }));
    }
    ensure!(!times.is_empty(), "no cycle was completed: {errors:?}");
    let cycles = times.len() as f64;
    let seconds_at = |percent| percentile_of(&times, percent).map(|time| time.as_secs_f64());
    let figures = json!({
        "cycles": times.len(),
        "reviews": submitted.iter().filter(|submission| submission.unit.is_review).count(),
        "seconds": elapsed.as_secs_f64(),
        "per_second": cycles / elapsed.as_secs_f64(),
        "p50_seconds": seconds_at(50),
        "p99_seconds": seconds_at(99),
        "longest_seconds": seconds_at(100),
        "failed": errors.values().sum::<usize>(),
        "errors": errors,
        "people_out_of_work": shifts.iter().filter(|shift| shift.ran_out).count(),
        "driver_seconds_per_cycle": driver / cycles,
        "driver_cores": driver / elapsed.as_secs_f64(),
        "server_seconds_per_cycle": server / cycles,
        "server_cores": server / elapsed.as_secs_f64(),
    });
    Ok((figures, submitted))
}

impl Annotator {
    fn new(session: Session) -> Annotator {
        Annotator { session, finished: None, interrupted: None, acknowledged: Vec::new() }
    }

    /// Says whether there was work.
    fn cycle(&mut self, tool: &dyn Tool, corpus: &Corpus) -> Result<bool> {
        let Some(unit) = tool.next(&mut self.session, self.finished.take())? else { return Ok(false) };
        let is_retry = self.interrupted.replace(unit) == Some(unit);
        tool.submit(&mut self.session, unit, corpus.spans(unit.number), is_retry)?;
        self.finished = self.interrupted.take();
        self.acknowledged.push(unit);
        Ok(true)
    }

    fn work(&mut self, tool: &dyn Tool, corpus: &Corpus, end: Instant) -> Shift {
        let mut shift = Shift::default();
        while !shift.ran_out && Instant::now() < end {
            match timed(|| self.cycle(tool, corpus)) {
                Ok((time, true)) => shift.cycles.push(time),
                Ok((_, false)) => shift.ran_out = true,
                Err(error) => {
                    shift.errors.push(format!("{error:#}"));
                    std::thread::sleep(AFTER_AN_ERROR);
                }
            }
        }
        shift
    }
}
