//! Label Studio: `label-studio start` on SQLite.

use std::collections::HashMap;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use goldlens_bench::timed;
use serde::Deserialize;
use serde_json::json;

use super::{Exported, Installed, MANAGER, PASSWORD, Place, Tool, Unit, annotators, offsets};
use crate::corpus::{Corpus, LABELS, Span, number_of};
use crate::session::{Body, Session, accepted};
use crate::site::Site;
use crate::work::Submitted;

const PROJECT: &str = "/api/projects/1";
/// By default it reports on its use and its errors, and looks for new versions.
const OFFLINE: [(&str, &str); 7] = [
    ("COLLECT_ANALYTICS", "false"),
    ("LATEST_VERSION_CHECK", "false"),
    ("FEATURE_FLAGS_OFFLINE", "true"),
    ("SENTRY_DSN", ""),
    ("SENTRY_RATE", "0"),
    ("FRONTEND_SENTRY_DSN", ""),
    ("FRONTEND_SENTRY_RATE", "0"),
];

pub(super) struct LabelStudio(pub Installed);

#[derive(Deserialize)]
struct Task {
    id: u64,
    data: Data,
}

#[derive(Deserialize)]
struct Data {
    text: String,
}

#[derive(Deserialize)]
struct AnnotatedTask {
    data: Data,
    annotations: Vec<Annotation>,
}

#[derive(Deserialize)]
struct Annotation {
    completed_by: u64,
    result: Vec<Region>,
}

#[derive(Deserialize)]
struct Region {
    value: Place,
}

#[derive(Deserialize)]
struct User {
    id: u64,
    email: String,
}

impl Tool for LabelStudio {
    fn version(&self) -> Result<String> {
        self.0.version("label-studio")
    }

    fn set_up(&self, site: &mut Site) -> Result<()> {
        site.copy_or_make(&self.0.blank(), |site| {
            site.start()?;
            for name in [MANAGER.into()].into_iter().chain(annotators()) {
                enter(&mut Session::new(&site.url), "/user/signup/", &name)?;
            }
            let labels = LABELS.map(|label| format!(r#"<Label value="{label}"/>"#)).concat();
            let view = format!(
                r#"<View><Labels name="label" toName="text">{labels}</Labels><Text name="text" value="$text"/></View>"#
            );
            let project = json!({ "title": "bench", "label_config": view, "maximum_annotations": 2 });
            site.sign_in(MANAGER)?.post("/api/projects/", &Body::json(project)).map(drop)
        })
    }

    fn servers(&self, site: &Site, port: u16) -> Result<Vec<Command>> {
        let arguments =
            ["start", "--no-browser", "--internal-host", "127.0.0.1", "--port", &port.to_string()];
        let mut server = site.command(self.0.program("label-studio"), &arguments);
        server.envs(OFFLINE).env("LABEL_STUDIO_BASE_DATA_DIR", &site.folder);
        Ok(vec![server])
    }

    fn first_page(&self) -> &'static str {
        "/user/login/"
    }

    fn sign_in(&self, session: &mut Session, name: &str) -> Result<()> {
        enter(session, self.first_page(), name)
    }

    fn import(&self, site: &mut Site, corpus: &Corpus) -> Result<Duration> {
        let file = Body::json_text(format!("[{}]", corpus.objects("number", ",")));
        site.start()?;
        let mut manager = site.sign_in(MANAGER)?;
        site.settle(Duration::ZERO);
        let (time, reply) = timed(|| manager.post(&format!("{PROJECT}/import"), &file))?;
        let taken = &reply.json()["task_count"];
        ensure!(*taken == corpus.units, "only {taken} units were imported");
        Ok(time)
    }

    fn next(&self, session: &mut Session, _: Option<Unit>) -> Result<Option<Unit>> {
        let path = format!("{PROJECT}/next/");
        let reply = session.try_get(&path)?;
        if reply.status == 404 {
            return Ok(None);
        }
        let Task { id, data } = serde_json::from_slice(&accepted(reply, &path)?.body)?;
        Ok(Some(Unit { id, number: number_of(&data.text)?, is_review: false }))
    }

    fn submit(&self, session: &mut Session, unit: Unit, spans: &[Span], _: bool) -> Result<()> {
        let region = |Span { start, end, words, label }: &Span| {
            let value = json!({ "start": start, "end": end, "text": words, "labels": [label] });
            json!({ "id": label, "type": "labels", "from_name": "label", "to_name": "text", "value": value })
        };
        let annotation = json!({ "lead_time": 1, "result": spans.iter().map(region).collect::<Vec<_>>() });
        session.post(&format!("/api/tasks/{}/annotations/", unit.id), &Body::json(annotation)).map(drop)
    }

    fn export(&self, site: &Site, _: &[Submitted]) -> Result<Vec<Exported>> {
        let mut manager = site.sign_in(MANAGER)?;
        let users: Vec<User> = serde_json::from_slice(&manager.get("/api/users/")?.body)?;
        let names: HashMap<_, _> =
            users.iter().map(|user| (user.id, user.email.replace("@localhost", ""))).collect();
        let file = manager.get(&format!("{PROJECT}/export?exportType=JSON"))?;
        let mut rows = Vec::new();
        for AnnotatedTask { data, annotations } in serde_json::from_slice::<Vec<_>>(&file.body)? {
            for Annotation { completed_by, result } in annotations {
                rows.push(Exported {
                    number: number_of(&data.text)?,
                    person: Some(names.get(&completed_by).context("an annotation has an author")?.clone()),
                    text: Some(data.text.clone()),
                    spans: offsets(result.iter().map(|region| &region.value)),
                });
            }
        }
        Ok(rows)
    }
}

/// Fills in the form for signing up or for signing in.
fn enter(session: &mut Session, form: &str, name: &str) -> Result<()> {
    session.get(form)?;
    session.post(form, &Body::form(&[("email", &format!("{name}@localhost")), ("password", PASSWORD)]))?;
    session.get("/api/current-user/whoami").map(drop)
}
