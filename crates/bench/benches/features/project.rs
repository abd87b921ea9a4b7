//! Builds the project that is measured. The commands that build it are timed on the way.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use goldlens_bench::{Annotator, Client, Installation, LAYER, Server, timed};
use serde_json::json;

use crate::lead::Lead;
use crate::people::{self, run_cycles};
use crate::table::{Table, seconds};
use crate::{commands, corpus};

const ANNOTATORS: u64 = 16;
/// The rest of the gold is imported.
const MOST_WORKED_UNITS: usize = 2000;
const QUESTIONS: usize = 5;
/// How often the run, which also stands for a second annotator and a delivery, gets a mention wrong.
const RUN_SLIPS: f64 = 0.15;

pub struct Project {
    pub lead: Lead,
    pub annotators: Vec<Annotator>,
    pub server: Server,
    tokens: Vec<String>,
}

impl Project {
    pub fn build(site: &Installation, units: usize, table: &mut Table) -> Result<Project> {
        let worked = (units / 20).min(MOST_WORKED_UNITS);
        let imported = units / 10 - worked;
        corpus::write(&site.path("gold.jsonl"), 0..imported, Some(0.0))?;
        corpus::write(&site.path("run.jsonl"), 0..imported, Some(RUN_SLIPS))?;
        corpus::write(&site.path("texts.jsonl"), imported..units, None)?;
        corpus::write_entities(&site.path("entities.csv"))?;
        for name in ["bench", "other"] {
            site.run(&["project", "create", name, "--unit", "document", "--seed", "1"])?;
        }
        // Nothing here is cut short, since the pages need what it makes.
        let mut step = |name, line| table.record(name, commands::run(site, line, Duration::MAX));
        step("`kb build`, 40,000 entities", "kb build entities.csv -o entities.kb");
        step("`kb add`", "kb add bench entities entities.kb");
        step("`import`, texts", "import bench texts.jsonl");
        step("`import`, gold", "import bench gold.jsonl --as gold");
        step("`import`, a run", "import bench run.jsonl --as run:system");
        step("`set sample`", "set sample bench sample --size 5%");
        step("`model train`", "model train bench");

        Lead::add(site)?;
        let tokens =
            (1..=ANNOTATORS).map(|n| site.add_member("bench", &format!("annotator-{n}"), "annotator"));
        let mut project = Project::serve(site, tokens.collect::<Result<_>>()?)?;
        table.record("Catching up with the imported gold", settle(&project.lead));

        // A unit takes about three cycles.
        run_cycles(&mut project.annotators, 3 * worked)?;
        project.leave_reviews_waiting(worked / 10)?;
        for token in &project.tokens[..QUESTIONS] {
            ask_a_question(&Client::with_token(&project.server.url, token))?;
        }
        table.record("Catching up with the work", settle(&project.lead));
        table.record("`release create`", commands::run(site, "release create bench v1", Duration::MAX));
        Ok(project)
    }

    fn serve(site: &Installation, tokens: Vec<String>) -> Result<Project> {
        let server = site.start(&["serve"])?;
        let annotators = (1..).zip(&tokens).map(|(seed, token)| people::seeded(&server.url, token, seed));
        Ok(Project {
            lead: Lead::sign_in(site, &server.url)?,
            annotators: annotators.collect(),
            server,
            tokens,
        })
    }

    /// This also ends the work that the pages have started.
    pub fn restart(self, site: &Installation, table: &mut Table) -> Result<Project> {
        if let Some(peak) = self.server.memory("VmHWM") {
            table.record("The server's peak memory so far", Ok(format!("{peak:.0} MiB")));
        }
        drop(self.server);
        let project = Project::serve(site, self.tokens)?;
        table.record("Catching up after a restart", settle(&project.lead));
        Ok(project)
    }

    /// Reviews go out first, so otherwise the inbox would be all but empty.
    fn leave_reviews_waiting(&mut self, units: usize) -> Result<()> {
        self.annotators.iter_mut().for_each(|annotator| annotator.only_annotates = true);
        run_cycles(&mut self.annotators, 2 * units)?;
        self.annotators.iter_mut().for_each(|annotator| annotator.only_annotates = false);
        Ok(())
    }

    /// Works until one more unit is gold.
    pub fn change_gold(&mut self) -> Result<()> {
        let gold = || self.lead.ask("/progress")?["stages"]["gold"].as_u64().context("progress counts gold");
        let before = gold()?;
        for annotator in &mut self.annotators {
            annotator.cycle()?;
            if gold()? > before {
                self.annotators.rotate_left(1);
                return Ok(());
            }
        }
        bail!("no unit became gold")
    }
}

fn settle(lead: &Lead) -> Result<String> {
    Ok(seconds(timed(|| lead.wait_for_background())?.0))
}

fn ask_a_question(client: &Client) -> Result<()> {
    let task = client.send("POST", &format!("/api/v1{LAYER}/next?stage=annotate"), b"")?.ok()?.json();
    let question = json!({ "question": "Is this a name?" });
    client.post(&format!("/api/v1/tasks/{}/park", task["id"]), &question)?.ok().map(drop)
}
