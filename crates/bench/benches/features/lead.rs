//! A manager, who opens pages as a browser does and calls the API as a script does.

use std::io::Write;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use goldlens_bench::{Client, Installation, LAYER, Reply, timed};
use serde_json::Value;

const PASSWORD: &str = "benchmark-password";
pub const PROJECT: &str = "/projects/bench";

/// Calls that say whether background work is left, and the field in which they say it: a flag or a count.
const BACKGROUND: [(&str, &str); 5] = [
    ("/proposals", "is_catching_up"),
    ("/audit", "not_yet_searchable"),
    ("/agreement", "uncounted"),
    ("/activity", "is_catching_up"),
    ("/model", "is_due"),
];
const SETTLING_LIMIT: Duration = Duration::from_secs(120);

/// How pages say that they have no figures yet, or earlier ones.
const UNDER_WAY: [&str; 2] = ["data-live=\"until-done\"", "as soon as the corpus has been read"];
const STALE: [&str; 3] = ["may have changed since", "are on their way", "cannot be searched yet"];

pub struct Visit {
    pub time: Duration,
    pub is_under_way: bool,
    pub is_stale: bool,
}

pub struct Lead {
    browser: Client,
    script: Client,
}

impl Lead {
    pub fn add(site: &Installation) -> Result<()> {
        let mut adding = site.command(&["user", "add", "manager", "--password-stdin"]);
        let mut adding = adding.stdin(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        writeln!(adding.stdin.take().context("the input is piped")?, "{PASSWORD}")?;
        ensure!(adding.wait()?.success(), "the manager was not added");
        for project in ["bench", "other"] {
            site.run(&["project", "member", project, "manager", "--role", "manager"])?;
        }
        Ok(())
    }

    pub fn sign_in(site: &Installation, url: &str) -> Result<Lead> {
        let client = Client::new(url);
        let form = client.with("origin", url).with("content-type", "application/x-www-form-urlencoded");
        let reply =
            form.send("POST", "/sign-in", format!("name=manager&password={PASSWORD}").as_bytes())?.ok()?;
        Ok(Lead {
            browser: client.with("cookie", reply.header("set-cookie").split(';').next().unwrap_or_default()),
            script: Client::with_token(url, site.run(&["user", "token", "manager"])?.trim_end()),
        })
    }

    /// A redirect would be quick, and measure nothing.
    pub fn open(&self, path: &str) -> Result<Visit> {
        let (time, reply) = timed(|| self.browser.get(path))?;
        ensure!((200..300).contains(&reply.status), "{path} answered {}", reply.status);
        let page = reply.text();
        let has = |signs: &[&str]| signs.iter().any(|sign| page.contains(sign));
        Ok(Visit { time, is_under_way: has(&UNDER_WAY), is_stale: has(&STALE) })
    }

    /// Paths are below `/api/v1`.
    pub fn get(&self, path: &str) -> Result<Reply> {
        self.script.get(&format!("/api/v1{path}"))?.ok()
    }

    pub fn post(&self, path: &str, body: &Value) -> Result<Value> {
        Ok(self.script.post(&format!("/api/v1{path}"), body)?.ok()?.json())
    }

    pub fn upload(&self, method: &str, path: &str, file: &Path) -> Result<Value> {
        let head =
            "--edge\r\ncontent-disposition: form-data; name=\"file\"; filename=\"upload.jsonl\"\r\n\r\n";
        let body = [head.as_bytes(), &std::fs::read(file)?, b"\r\n--edge--\r\n"].concat();
        let client = self.script.with("content-type", "multipart/form-data; boundary=edge");
        Ok(client.send(method, &format!("/api/v1{path}"), &body)?.ok()?.json())
    }

    /// A call below the layer.
    pub fn ask(&self, call: &str) -> Result<Value> {
        Ok(self.get(&format!("{LAYER}{call}"))?.json())
    }

    pub fn wait_for_job(&self, job: &Value) -> Result<()> {
        let job = self.get(&format!("/jobs/{}?wait=60", job["id"]))?.json();
        ensure!(job["state"] == "done", "the job is {}: {}", job["state"], job["message"]);
        Ok(())
    }

    pub fn wait_for_background(&self) -> Result<()> {
        let (began, model) = (Instant::now(), self.ask("/model")?);
        // The server would start it only when it next looks.
        if model["is_due"] == true && model["training"].is_null() {
            self.post(&format!("{LAYER}/model/train"), &Value::Null)?;
        }
        for (call, field) in BACKGROUND {
            let is_left = |left: &Value| left.as_bool().or(left.as_u64().map(|count| count > 0));
            while is_left(&self.ask(call)?[field]).with_context(|| format!("{call} has no {field}"))? {
                ensure!(began.elapsed() < SETTLING_LIMIT, "{call} is still behind");
                std::thread::sleep(Duration::from_millis(250));
            }
        }
        Ok(())
    }
}
