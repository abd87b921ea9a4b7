//! Potato: `potato start`, which holds one project in memory and each person's work in a file.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::json;

use super::{Exported, Installed, PASSWORD, Place, Tool, Unit, json_lines, offsets};
use crate::corpus::{Corpus, LABELS, Span};
use crate::session::{Body, Session};
use crate::site::Site;
use crate::work::Submitted;

const SETTINGS: &str = "config.yaml";
const UNITS: &str = "units.jsonl";
const SCHEME: &str = "entities";

pub(super) struct Potato(pub Installed);

#[derive(Deserialize)]
struct Row {
    instance_id: String,
    user_id: String,
    spans: BTreeMap<String, Vec<Place>>,
}

impl Tool for Potato {
    fn version(&self) -> Result<String> {
        self.0.version("potato-annotation")
    }

    /// People make their own accounts.
    fn set_up(&self, site: &mut Site) -> Result<()> {
        let settings = json!({
            "annotation_task_name": "bench",
            "task_dir": ".",
            "output_annotation_dir": "annotations/",
            "data_files": [UNITS],
            "item_properties": { "id_key": "id", "text_key": "text" },
            "require_password": true,
            "user_config": { "allow_all_users": true },
            "num_annotators_per_item": 2,
            "assignment_strategy": "fixed_order",
            // Otherwise each newcomer is dealt the whole corpus, in time that grows with its square.
            "max_annotations_per_user": -1,
            "annotation_schemes": [{
                "annotation_type": "span",
                "name": SCHEME,
                "description": "Mark the names",
                "labels": LABELS,
                "sequential_key_binding": true,
            }],
        });
        Ok(std::fs::write(site.folder.join(SETTINGS), format!("{settings:#}"))?)
    }

    fn servers(&self, site: &Site, port: u16) -> Result<Vec<Command>> {
        let arguments = ["start", SETTINGS, "--host", "127.0.0.1", "-p", &port.to_string()];
        Ok(vec![site.command(self.0.program("potato"), &arguments)])
    }

    fn first_page(&self) -> &'static str {
        "/"
    }

    fn sign_in(&self, session: &mut Session, name: &str) -> Result<()> {
        let form = Body::form(&[("email", name), ("pass", PASSWORD)]);
        // Someone who has an account already is only told so.
        session.post("/register", &form)?;
        ensure!(session.post("/auth", &form)?.status == 302, "the password was refused");
        Ok(())
    }

    /// It imports by reading its data file as it starts.
    fn import(&self, site: &mut Site, corpus: &Corpus) -> Result<Duration> {
        std::fs::write(site.folder.join(UNITS), corpus.objects("id", "\n"))?;
        site.start()
    }

    /// Its page moves the person's place in their list, and then loads again.
    fn next(&self, session: &mut Session, finished: Option<Unit>) -> Result<Option<Unit>> {
        if let Some(unit) = finished {
            let step = json!({ "action": "next_instance", "instance_id": unit.id.to_string() });
            session.post_with("/annotate", "x-potato-navigation: 1\r\n", &Body::json(step))?;
        }
        let page = session.get("/annotate")?.text();
        let Some((_, field)) = page.split_once(r#"<input id="instance_id""#) else { return Ok(None) };
        let id = field.split(r#"value=""#).nth(1).and_then(|rest| rest.split('"').next());
        let id = id.context("the page names its unit")?;
        Ok(Some(Unit { id: id.parse()?, number: id.parse()?, is_review: false }))
    }

    fn submit(&self, session: &mut Session, unit: Unit, spans: &[Span], _: bool) -> Result<()> {
        let span = |Span { start, end, words, label }: &Span| json!({ "schema": SCHEME, "name": label, "title": label, "start": start, "end": end, "value": words });
        let spans: Vec<_> = spans.iter().map(span).collect();
        let update =
            json!({ "instance_id": unit.id.to_string(), "annotations": {}, "span_annotations": spans });
        let reply = session.post("/updateinstance", &Body::json(update))?.json();
        ensure!(reply["status"] == "success", "/updateinstance: {}", reply["message"]);
        Ok(())
    }

    fn export(&self, site: &Site, _: &[Submitted]) -> Result<Vec<Exported>> {
        let arguments = ["-m", "potato.export", "-c", SETTINGS, "-f", "jsonl", "-o", "export"];
        site.run(&mut site.command(self.0.program("python"), &arguments))?;
        let rows = json_lines(&std::fs::read(site.folder.join("export/annotations.jsonl"))?)?;
        let exported = |Row { instance_id, user_id, spans }| {
            let spans = offsets(spans.values().flatten());
            Ok(Exported { number: instance_id.parse()?, person: Some(user_id), text: None, spans })
        };
        rows.into_iter().map(exported).collect()
    }
}
