//! Two servers on one PostgreSQL take a corpus to gold. Meanwhile a server is killed, the database crashes and the
//! other server freezes, each in the middle of a job.

use std::path::Path;
use std::process::Command;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::own_postgres::output;
use crate::{Balancer, Client, Crowd, Habits, Installation, OwnPostgres, Server, Shift, ask_postgres, timed};

const HASTY: Habits = Habits {
    pause: Duration::from_millis(200),
    drafts: 1,
    idle_pause: Duration::from_secs(8),
    backoff: Duration::from_millis(250),
};
const SOON: Duration = Duration::from_millis(5);
const LEISURELY: Duration = Duration::from_millis(250);

pub struct Trial {
    pub people: usize,
    /// Each takes two annotators and a reviewer.
    pub units: usize,
    /// For each job to import or export.
    pub documents: usize,
}

#[derive(Debug)]
pub struct TrialReport {
    pub submissions: usize,
    pub retries: usize,
    /// Of four.
    pub jobs_taken_up_again: usize,
    /// Until a caller was told that the database was away.
    pub refusal: Duration,
    /// From the database's return until both servers answered.
    pub recovery: Duration,
}

/// A manager's script, which starts jobs and follows them.
struct Script<'a> {
    token: &'a str,
    shift: &'a Shift,
    gold: &'a str,
}

impl Trial {
    /// Fails if anything acknowledged is lost, a rule of the workflow is broken, or a job takes effect twice.
    pub fn run(&self, binary: &Path) -> Result<TrialReport> {
        let postgres = OwnPostgres::new()?;
        let site = Installation::new(binary, Some(&postgres.url))?;
        let (mut crowd, first) = Crowd::gather(&site, self.people, self.units)?;
        let (gold, token) = (self.gold(), crowd.manager_token.clone());
        std::fs::write(site.path("gold.jsonl"), &gold)?;
        for project in ["exported", "crashed", "frozen"] {
            site.run(&["project", "create", project, "--unit", "document"])?;
        }
        site.run(&["import", "exported", "gold.jsonl", "--as", "gold"])?;
        let second = site.start(&["serve"])?;
        let balancer = Balancer::over([&first, &second]);

        // The servers outlive the shift.
        let mut restarted = None;
        let report = crowd.work(&balancer, HASTY, |shift| {
            let script = Script { token: &token, shift, gold: &gold };
            shift.wait_for_submissions(self.units / 2)?;
            let killed = script.import(&first, "bench")?;
            balancer.remove(&first);
            drop(first);
            let first = &*restarted.insert(site.start(&["serve"])?);
            balancer.add(first);

            shift.wait_for_submissions(self.units * 3 / 2)?;
            let export = script.through(first).post("/api/v1/projects/exported/jobs/export", &json!({}))?;
            let (export, crashed) = (export.ok()?.json(), script.import(&second, "crashed")?);
            let (refusal, recovery) = script.crash(&postgres, [first, &second])?;

            // A third interruption would have it given up.
            script.finished(first, &killed)?;
            shift.wait_for_submissions(self.units * 5 / 2)?;
            let frozen = script.import(&second, "frozen")?;
            balancer.remove(&second);
            signal(&second, "STOP")?;
            script
                .follow(first, &frozen, LEISURELY, |job| job["attempts"] != 1 || job["state"] != "running")?;
            signal(&second, "CONT")?;
            balancer.add(&second);

            shift.wait_for_submissions(self.units * 3)?;
            let jobs = [killed, crashed, frozen, export].map(|job| script.finished(&second, &job));
            let jobs: Vec<Value> = jobs.into_iter().collect::<Result<_>>()?;
            for job in &jobs[..3] {
                ensure!(job["result"]["import"]["documents"] == self.documents, "an import says {job}");
            }
            let file =
                script.through(&second).get(&format!("/api/v1/jobs/{}/result", jobs[3]["id"]))?.ok()?;
            ensure!(
                file.text() == site.run(&["export", "exported", "--to", "jsonl", "-o", "-"])?,
                "the export differs"
            );
            Ok(TrialReport {
                submissions: shift.submissions.load(Relaxed),
                retries: shift.retries.load(Relaxed),
                jobs_taken_up_again: jobs.iter().filter(|job| job["attempts"] != 1).count(),
                refusal,
                recovery,
            })
        })?;

        let ask = |query: &str| ask_postgres(site.database(), query);
        // Planned for the tables as they were when small, the audit would take many minutes.
        ask("ANALYZE")?;
        crowd.audit(ask)?;
        let batches = ask("SELECT documents FROM batch WHERE name = 'job.jsonl' AND state = 'released'")?;
        ensure!(batches == vec![self.documents.to_string(); 3], "three imports gave the batches {batches:?}");
        let gold_units = ask(
            "SELECT COUNT(decision) FROM unit u JOIN batch b ON b.id = u.batch WHERE b.state = 'released'",
        )?;
        ensure!(
            gold_units == [(self.units + 4 * self.documents).to_string()],
            "{gold_units:?} units are gold"
        );
        Ok(report)
    }

    fn gold(&self) -> String {
        let layers = json!({ "entities": { "spans": [{ "start": 0, "end": 4, "label": "LOC" }] } });
        let line = |number| json!({ "id": format!("g{number}"), "text": "Oslo won", "layers": layers });
        (0..self.documents).map(|number| format!("{}\n", line(number))).collect()
    }
}

impl Script<'_> {
    fn through(&self, server: &Server) -> Client {
        Client::with_token(&server.url, self.token)
    }

    /// Returns once the job has begun, which is on the server that was asked.
    fn import(&self, server: &Server, project: &str) -> Result<Value> {
        let part = "--edge\r\nContent-Disposition: form-data; name=";
        let form = format!(
            "{part}\"as\"\r\n\r\ngold\r\n{part}\"file\"; filename=\"job.jsonl\"\r\n\r\n{}\r\n--edge--\r\n",
            self.gold
        );
        let client = self.through(server).with("content-type", "multipart/form-data; boundary=edge");
        let job = client.send("POST", &format!("/api/v1/projects/{project}/jobs/import"), form.as_bytes())?;
        self.follow(server, &job.ok()?.json(), SOON, |job| job["state"] != "queued")
    }

    fn follow(
        &self,
        server: &Server,
        job: &Value,
        pause: Duration,
        until: fn(&Value) -> bool,
    ) -> Result<Value> {
        let (client, path) = (self.through(server), format!("/api/v1/jobs/{}", job["id"]));
        let mut latest = Value::Null;
        self.shift.wait_until("a job gets on", pause, || {
            let reply = client.get(&path)?;
            if reply.status == 503 {
                return Ok(false);
            }
            latest = reply.ok()?.json();
            Ok(until(&latest))
        })?;
        Ok(latest)
    }

    fn finished(&self, server: &Server, job: &Value) -> Result<Value> {
        let job =
            self.follow(server, job, LEISURELY, |job| job["state"] != "queued" && job["state"] != "running")?;
        ensure!(job["state"] == "done", "a job ended as {job}");
        Ok(job)
    }

    /// How long a refusal took at most, and how long the servers took to come back.
    fn crash(&self, postgres: &OwnPostgres, servers: [&Server; 2]) -> Result<(Duration, Duration)> {
        let ask = |server| self.through(server).get("/api/v1/projects");
        postgres.crash()?;
        let mut refusal = Duration::ZERO;
        for server in servers {
            let (time, reply) = timed(|| ask(server))?;
            let is_calm = reply.status == 503 && !reply.header("retry-after").is_empty();
            ensure!(is_calm, "without its database a server says {}: {}", reply.status, reply.text());
            refusal = refusal.max(time);
        }
        postgres.start()?;
        let are_back = || Ok(ask(servers[0])?.status == 200 && ask(servers[1])?.status == 200);
        Ok((refusal, timed(|| self.shift.wait_until("the servers are back", SOON, are_back))?.0))
    }
}

fn signal(server: &Server, name: &str) -> Result<()> {
    output(Command::new("sh").args(["-c", &format!("kill -{name} {}", server.process_id())])).map(drop)
}
