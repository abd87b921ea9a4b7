//! Annotators at a steady pace, while long work runs in the server or in another process.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use goldlens_bench::{Annotator, Installation, LAYER};
use serde_json::json;

use crate::lead::PROJECT;
use crate::project::Project;
use crate::table::{Table, against, quantile};
use crate::{commands, corpus};

const BAR: Duration = Duration::from_millis(100);
/// From one of an annotator's cycles to the next.
const PERIOD: Duration = Duration::from_millis(200);
/// The texts of one import.
const INCOMING: usize = 50_000;
/// A training is stopped after this long.
const LONGEST_TRAINING: Duration = Duration::from_secs(8);

/// Each piece of work is repeated until `window` has passed.
pub fn time_crowd(
    site: &Installation,
    project: &mut Project,
    (units, window): (usize, Duration),
    table: &mut Table,
) -> Result<()> {
    // A small project would run out of work.
    corpus::write(&site.path("more.jsonl"), units..units + 2000, None)?;
    site.run(&["import", "bench", "more.jsonl"])?;
    corpus::write(&site.path("incoming.jsonl"), units..units + INCOMING, None)?;
    let Project { lead, annotators, .. } = project;
    let mut during = |name, work: &mut dyn FnMut() -> Result<()>| {
        table.record(name, beside(annotators, window, work));
    };
    let mut projects = 0..;
    let mut new_project = || {
        let name = format!("incoming-{}", projects.next().unwrap_or_default());
        site.run(&["project", "create", &name, "--unit", "document"])?;
        site.run(&["project", "member", &name, "manager", "--role", "manager"]).map(|_| name)
    };
    // Switching the model off ends any training.
    let stop_training = || {
        site.run(&["model", "settings", "bench", "--off"])?;
        site.run(&["model", "settings", "bench", "--on"]).map(drop)
    };

    during("Nothing else", &mut || {
        sleep(window);
        Ok(())
    });
    during("An import, as a job", &mut || {
        let path = format!("/projects/{}/jobs/import", new_project()?);
        lead.wait_for_job(&lead.upload("POST", &path, &site.path("incoming.jsonl"))?)
    });
    during("An import, as a command", &mut || {
        site.run(&["import", &new_project()?, "incoming.jsonl"]).map(drop)
    });
    during("An export, as a job", &mut || {
        let request = json!({ "format": "jsonl", "lens": "omax" });
        lead.wait_for_job(&lead.post(&format!("{PROJECT}/jobs/export"), &request)?)
    });
    during("An export, as a command", &mut || {
        site.run(&["export", "bench", "--to", "jsonl", "--lens", "omax", "-o", "out.jsonl"]).map(drop)
    });
    during("A training, as a command", &mut || {
        commands::run(site, "model train bench", LONGEST_TRAINING).map(drop)
    });
    stop_training()?;
    during("A training, in the server", &mut || {
        let began = Instant::now();
        lead.post(&format!("{LAYER}/model/train"), &json!(null))?;
        while lead.ask("/model")?["is_due"] == true && began.elapsed() < LONGEST_TRAINING {
            sleep(Duration::from_millis(250));
        }
        Ok(())
    });
    Ok(())
}

fn beside(
    annotators: &mut [Annotator],
    window: Duration,
    work: &mut dyn FnMut() -> Result<()>,
) -> Result<String> {
    let (began, is_over, stagger) =
        (Instant::now(), AtomicBool::new(false), PERIOD / annotators.len() as u32);
    let cycles = scope(|scope| {
        let (turns, is_over) = ((0..).map(|place| began + stagger * place), &is_over);
        let start = |(annotator, turn)| scope.spawn(move || keep_pace(annotator, turn, is_over));
        let threads = Vec::from_iter(annotators.iter_mut().zip(turns).map(start));
        let outcome =
            std::iter::from_fn(|| (began.elapsed() < window).then(&mut *work)).collect::<Result<()>>();
        is_over.store(true, Relaxed);
        let joined =
            threads.into_iter().map(|thread| thread.join().map_err(|_| anyhow!("an annotator panicked"))?);
        outcome.and(joined.collect::<Result<Vec<_>>>())
    })?
    .concat();
    Ok([50, 99].map(|percent| against(BAR, quantile(cycles.clone(), percent))).join(" / "))
}

/// A cycle counts from when it was due, so a stall counts against every cycle that it held up.
fn keep_pace(annotator: &mut Annotator, mut due: Instant, is_over: &AtomicBool) -> Result<Vec<Duration>> {
    let mut times = Vec::new();
    while !is_over.load(Relaxed) {
        sleep(due.saturating_duration_since(Instant::now()));
        annotator.cycle()?.context("the work has run out")?;
        times.push(due.elapsed());
        due += PERIOD;
    }
    Ok(times)
}
