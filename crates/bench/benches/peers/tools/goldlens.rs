//! Goldlens: one server on SQLite, with its background work on.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use goldlens_bench::{LAYER, timed};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Exported, MANAGER, PASSWORD, Place, Tool, Unit, annotators, json_lines, offsets, printed_by};
use crate::corpus::{Corpus, LABELS, Span};
use crate::session::{Body, Session};
use crate::site::Site;
use crate::work::Submitted;

pub(super) struct Goldlens(pub PathBuf);

#[derive(Deserialize)]
struct Task {
    id: u64,
    stage: String,
    document: String,
}

#[derive(Deserialize)]
struct Receipt {
    counted: bool,
}

#[derive(Deserialize)]
struct Document {
    id: String,
    text: String,
    layers: BTreeMap<String, Version>,
}

#[derive(Deserialize)]
struct Version {
    #[serde(default)]
    spans: Vec<Place>,
}

impl Tool for Goldlens {
    fn version(&self) -> Result<String> {
        Ok(printed_by(Command::new(&self.0).arg("--version"))?.replace("goldlens ", ""))
    }

    fn set_up(&self, site: &mut Site) -> Result<()> {
        let command = |arguments: &[&str]| site.command(&self.0, arguments);
        let labels = LABELS.join(",");
        site.run(&mut command(&["project", "create", "bench", "--unit", "document", "--labels", &labels]))?;
        let password = site.folder.join("password");
        std::fs::write(&password, PASSWORD)?;
        let people = annotators().into_iter().map(|name| (name, "annotator"));
        for (name, role) in people.chain([(MANAGER.into(), "manager")]) {
            site.run(
                command(&["user", "add", &name, "--password-stdin"]).stdin(std::fs::File::open(&password)?),
            )?;
            site.run(&mut command(&["project", "member", "bench", &name, "--role", role]))?;
        }
        Ok(())
    }

    fn servers(&self, site: &Site, port: u16) -> Result<Vec<Command>> {
        Ok(vec![site.command(&self.0, &["serve", "--listen", &format!("127.0.0.1:{port}")])])
    }

    fn first_page(&self) -> &'static str {
        "/sign-in"
    }

    fn sign_in(&self, session: &mut Session, name: &str) -> Result<()> {
        let reply = session.post("/sign-in", &Body::form(&[("name", name), ("password", PASSWORD)]))?;
        ensure!(reply.status == 303, "the password was refused");
        Ok(())
    }

    fn import(&self, site: &mut Site, corpus: &Corpus) -> Result<Duration> {
        let file = Body::jsonl_file("file", &corpus.objects("id", "\n"));
        site.start()?;
        let mut manager = site.sign_in(MANAGER)?;
        site.settle(Duration::ZERO);
        Ok(timed(|| manager.post("/api/v1/projects/bench/import", &file))?.0)
    }

    fn next(&self, session: &mut Session, _: Option<Unit>) -> Result<Option<Unit>> {
        let reply = session.post(&format!("/api/v1{LAYER}/next"), &Body::json_text(String::new()))?;
        if reply.status == 204 {
            return Ok(None);
        }
        let Task { id, stage, document } = serde_json::from_slice(&reply.body)?;
        Ok(Some(Unit { id, number: document.parse()?, is_review: stage != "annotate" }))
    }

    fn submit(&self, session: &mut Session, unit: Unit, spans: &[Span], _: bool) -> Result<()> {
        let span = |Span { start, end, label, .. }: &Span| {
            format!(r#"{{"start":{start},"end":{end},"label":"{label}"}}"#)
        };
        let spans: Vec<String> = spans.iter().map(span).collect();
        send(session, unit, &Body::json_text(format!(r#"{{"spans":[{}]}}"#, spans.join(","))))
    }

    /// Only gold is exported. Three colleagues mark nothing, and as reviewers take any version that has a span.
    fn conclude(&self, site: &Site) -> Result<()> {
        let mut team: Vec<_> =
            annotators()[1..4].iter().map(|name| site.sign_in(name)).collect::<Result<_>>()?;
        let mut has_worked = true;
        while std::mem::take(&mut has_worked) {
            for session in &mut team {
                let Some(unit) = self.next(session, None)? else { continue };
                let task = session.get(&format!("/api/v1/tasks/{}", unit.id))?.json();
                let mut offered = task["versions"].as_array().into_iter().flatten();
                let marked = offered.find(|version| version["spans"].get(0).is_some());
                send(session, unit, &Body::json(marked.unwrap_or(&json!({ "spans": [] }))))?;
                has_worked = true;
            }
        }
        Ok(())
    }

    /// The gold. What was submitted in the few units that are not yet gold is read back by its author.
    fn export(&self, site: &Site, submitted: &[Submitted]) -> Result<Vec<Exported>> {
        let file = site.sign_in(MANAGER)?.get("/api/v1/projects/bench/export?format=jsonl")?;
        let mut rows = Vec::new();
        for Document { id, text, layers } in json_lines(&file.body)? {
            let spans = offsets(layers.values().flat_map(|layer| &layer.spans));
            rows.push(Exported { number: id.parse()?, person: None, text: Some(text), spans });
        }
        let gold: HashSet<usize> = rows.iter().map(|row| row.number).collect();
        // A reviewed unit should be gold, so a review has no such excuse.
        let open =
            submitted.iter().filter(|Submitted { unit, .. }| !unit.is_review && !gold.contains(&unit.number));
        for own in open.collect::<Vec<_>>().chunk_by(|one, other| one.person == other.person) {
            let mut session = site.sign_in(&own[0].person)?;
            for Submitted { person, unit } in own {
                let version: Value =
                    session.get(&format!("/api/v1/tasks/{}", unit.id))?.json()["submitted"].take();
                let version: Option<Version> = serde_json::from_value(version)?;
                let spans = offsets(version.iter().flat_map(|version| &version.spans));
                rows.push(Exported { number: unit.number, person: Some(person.clone()), text: None, spans });
            }
        }
        Ok(rows)
    }
}

fn send(session: &mut Session, unit: Unit, version: &Body) -> Result<()> {
    let reply = session.post(&format!("/api/v1/tasks/{}/submit", unit.id), version)?;
    ensure!(serde_json::from_slice::<Receipt>(&reply.body)?.counted, "a submission was not counted");
    Ok(())
}
