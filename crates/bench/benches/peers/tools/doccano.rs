//! doccano: its web server and its task queue, on SQLite.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use goldlens_bench::timed;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Exported, Installed, MANAGER, PASSWORD, Tool, Unit, annotators, json_lines};
use crate::corpus::{Corpus, LABELS, Span, number_of};
use crate::session::{Body, Session};
use crate::site::{PATIENCE, Site};
use crate::work::Submitted;

const PROJECT: &str = "/v1/projects/1";

pub(super) struct Doccano(pub Installed);

#[derive(Deserialize)]
struct Page {
    results: Vec<Example>,
}

#[derive(Deserialize)]
struct Example {
    id: u64,
    text: String,
    /// Only in an export.
    #[serde(default)]
    label: Vec<(usize, usize, String)>,
}

impl Doccano {
    /// These variables are what the `doccano` command sets for itself.
    fn command(&self, site: &Site, program: &str, arguments: &[&str]) -> Command {
        let mut command = site.command(self.0.program(program), arguments);
        command.env("DOCCANO_HOME", &site.folder).env("MEDIA_ROOT", site.folder.join("media"));
        command.env("DATABASE_URL", format!("sqlite:///{}/db.sqlite3", site.folder.display()));
        command.env("STANDALONE", "True").env("DJANGO_SETTINGS_MODULE", "config.settings.production");
        command
    }
}

impl Tool for Doccano {
    fn version(&self) -> Result<String> {
        self.0.version("doccano")
    }

    fn set_up(&self, site: &mut Site) -> Result<()> {
        site.copy_or_make(&self.0.blank(), |site| {
            site.run(&mut self.command(site, "doccano", &["init"]))?;
            site.run(&mut self.command(
                site,
                "doccano",
                &["createuser", "--username", MANAGER, "--password", PASSWORD],
            ))?;
            site.start()?;
            site.settle(Duration::ZERO);
            make_project(&mut site.sign_in(MANAGER)?)
        })
    }

    /// `doccano webserver` listens on every address, so this runs its gunicorn, with as many workers.
    fn servers(&self, site: &Site, port: u16) -> Result<Vec<Command>> {
        let application =
            self.0.python("import sysconfig; print(sysconfig.get_path('purelib'))")? + "/backend";
        let workers = (2 * std::thread::available_parallelism()?.get() + 1).to_string();
        let address = format!("127.0.0.1:{port}");
        let arguments = ["--bind", &address, "--workers", &workers, "--chdir", &application, "config.wsgi"];
        Ok(vec![self.command(site, "gunicorn", &arguments), self.command(site, "doccano", &["task"])])
    }

    fn first_page(&self) -> &'static str {
        "/"
    }

    fn sign_in(&self, session: &mut Session, name: &str) -> Result<()> {
        session
            .post("/v1/auth/login/", &Body::json(json!({ "username": name, "password": PASSWORD })))
            .map(drop)
    }

    fn import(&self, site: &mut Site, corpus: &Corpus) -> Result<Duration> {
        // A line with no list of labels would be reported as a fault.
        let lines = corpus.objects("number", "\n").replace(r#"{"number":"#, r#"{"label":[],"number":"#);
        let file = Body::jsonl_file("filepond", &lines);
        site.start()?;
        let mut manager = site.sign_in(MANAGER)?;
        site.settle(Duration::ZERO);
        let (time, _) = timed(|| {
            let upload = manager.post("/v1/fp/process/", &file)?.text();
            let order = json!({
                "task": "SequenceLabeling",
                "format": "JSONL",
                "encoding": "utf_8",
                "column_data": "text",
                "column_label": "label",
                "uploadIds": [upload],
            });
            run_job(&mut manager, "upload", &order)
        })?;
        let taken = &manager.get(&format!("{PROJECT}/examples?limit=1"))?.json()["count"];
        ensure!(*taken == corpus.units, "only {taken} units were imported");
        Ok(time)
    }

    /// It hands nothing out: everyone takes the first unit that they have not ticked.
    fn next(&self, session: &mut Session, _: Option<Unit>) -> Result<Option<Unit>> {
        let reply = session.get(&format!("{PROJECT}/examples?limit=1&offset=0&confirmed=false"))?;
        let Some(example) = serde_json::from_slice::<Page>(&reply.body)?.results.pop() else {
            return Ok(None);
        };
        Ok(Some(Unit { id: example.id, number: number_of(&example.text)?, is_review: false }))
    }

    /// Each span is a call, and so is the tick.
    fn submit(&self, session: &mut Session, unit: Unit, spans: &[Span], is_retry: bool) -> Result<()> {
        let path = |part| format!("{PROJECT}/examples/{}/{part}", unit.id);
        let stored =
            if is_retry { session.get(&path("spans"))?.json().as_array().map_or(0, Vec::len) } else { 0 };
        // The labels were made in this order.
        for (label, span) in (1..).zip(spans).skip(stored) {
            let span = json!({ "label": label, "start_offset": span.start, "end_offset": span.end });
            session.post(&path("spans"), &Body::json(span))?;
        }
        session.post(&path("states"), &Body::json(json!({}))).map(drop)
    }

    /// An archive, with a file of each person's ticked units.
    fn export(&self, site: &Site, _: &[Submitted]) -> Result<Vec<Exported>> {
        let mut manager = site.sign_in(MANAGER)?;
        let job = run_job(&mut manager, "download", &json!({ "format": "JSONL", "exportApproved": true }))?;
        std::fs::write(
            site.folder.join("export.zip"),
            manager.get(&format!("{PROJECT}/download?taskId={job}"))?.body,
        )?;
        site.run(&mut self.command(site, "python", &["-m", "zipfile", "--extract", "export.zip", "export"]))?;
        let mut rows = Vec::new();
        for name in annotators() {
            for Example { text, label, .. } in
                json_lines(&std::fs::read(site.folder.join(format!("export/{name}.jsonl")))?)?
            {
                let spans = label.iter().map(|(start, end, _)| (*start, *end)).collect();
                rows.push(Exported {
                    number: number_of(&text)?,
                    person: Some(name.clone()),
                    text: Some(text),
                    spans,
                });
            }
        }
        Ok(rows)
    }
}

fn make_project(manager: &mut Session) -> Result<()> {
    let roles: Vec<Value> = serde_json::from_slice(&manager.get("/v1/roles")?.body)?;
    let role = &roles.iter().find(|role| role["name"] == "annotator").context("there is no such role")?["id"];
    let mut post =
        |path: &str, value: Value| manager.post(path, &Body::json(value)).map(|reply| reply.json());
    let project = json!({
        "name": "bench",
        "description": "Mark the names",
        "project_type": "SequenceLabeling",
        "resourcetype": "SequenceLabelingProject",
    });
    post("/v1/projects", project)?;
    for (key, label) in (1..).zip(LABELS) {
        post(&format!("{PROJECT}/span-types"), json!({ "text": label, "suffix_key": format!("{key}") }))?;
    }
    for name in annotators() {
        let user = post(
            "/v1/users/create",
            json!({ "username": name, "password1": PASSWORD, "password2": PASSWORD }),
        )?;
        post(&format!("{PROJECT}/members"), json!({ "user": user["id"], "role": role }))?;
    }
    Ok(())
}

/// Has the queue do a job, and gives its id once it is done.
fn run_job(manager: &mut Session, kind: &str, order: &Value) -> Result<String> {
    let receipt = manager.post(&format!("{PROJECT}/{kind}"), &Body::json(order))?.json();
    let (job, start) = (receipt["task_id"].as_str().context("a job has an id")?, Instant::now());
    while start.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(250));
        // The job may have the database locked, and then this is refused.
        let state = manager.get(&format!("/v1/tasks/status/{job}")).map_or(Value::Null, |reply| reply.json());
        if state["ready"] == true {
            ensure!(state["error"].is_null(), "the {kind} failed: {}", state["error"]);
            return Ok(job.into());
        }
    }
    bail!("the {kind} did not end")
}
