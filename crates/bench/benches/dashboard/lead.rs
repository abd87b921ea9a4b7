//! What a lead looks at, and how they ask for it.

use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use goldlens_bench::{Client, Installation, LAYER, Reply, timed};
use serde_json::Value;

use crate::corpus::{LABELS, link, word};

const PASSWORD: &str = "benchmark-password";

/// Calls that say whether background work is left, and the field in which they say it: a flag or a count.
const BACKGROUND: [(&str, &str); 4] = [
    ("/proposals", "is_catching_up"),
    ("/audit", "not_yet_searchable"),
    ("/agreement", "uncounted"),
    ("/activity", "is_catching_up"),
];

/// Each a name, a page below the layer, and the call below the layer's API that gives the same.
pub fn views() -> Vec<(&'static str, String, String)> {
    let view = |name, page: &str, call: &str| (name, page.to_owned(), call.to_owned());
    let search = |name, query: String| view(name, &format!("/search?{query}"), &format!("/search?{query}"));
    vec![
        view("Overview", "", "/activity"),
        view("Inbox", "/review", "/inbox"),
        view("Agreement", "/agreement", "/agreement"),
        search("Search, a rare word", format!("words={}", word(20_000))),
        search("Search, the commonest word", format!("words={}", word(1))),
        search("Search, a label", format!("label={}", LABELS[0])),
        search("Search, a link", format!("link={}", link(2, 0).unwrap_or_default())),
        view("Audit", "/search/audit", "/audit"),
    ]
}

/// A manager, signed in as in a browser.
pub struct Lead(Client);

impl Lead {
    pub fn sign_in(site: &Installation, url: &str) -> Result<Lead> {
        let mut adding = site.command(&["user", "add", "manager", "--password-stdin"]);
        let mut adding = adding.stdin(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        writeln!(adding.stdin.take().context("the input is piped")?, "{PASSWORD}")?;
        ensure!(adding.wait()?.success(), "the manager was not added");
        site.run(&["project", "member", "bench", "manager", "--role", "manager"])?;
        let client = Client::new(url);
        let form = client.with("origin", url).with("content-type", "application/x-www-form-urlencoded");
        let reply =
            form.send("POST", "/sign-in", format!("name=manager&password={PASSWORD}").as_bytes())?.ok()?;
        Ok(Lead(client.with("cookie", reply.header("set-cookie").split(';').next().unwrap_or_default())))
    }

    pub fn time_page(&self, page: &str) -> Result<Duration> {
        Ok(timed(|| self.get(&format!("{LAYER}{page}")))?.0)
    }

    pub fn time_call(&self, call: &str) -> Result<Duration> {
        Ok(timed(|| self.get(&format!("/api/v1{LAYER}{call}")))?.0)
    }

    pub fn ask(&self, call: &str) -> Result<Value> {
        Ok(self.get(&format!("/api/v1{LAYER}{call}"))?.json())
    }

    pub fn wait_for_background(&self) -> Result<()> {
        for (call, field) in BACKGROUND {
            let is_left = |left: &Value| left.as_bool().or(left.as_u64().map(|count| count > 0));
            while is_left(&self.ask(call)?[field]).with_context(|| format!("{call} has no {field}"))? {
                std::thread::sleep(Duration::from_millis(500));
            }
        }
        Ok(())
    }

    /// A redirect would be quick, and measure nothing.
    fn get(&self, path: &str) -> Result<Reply> {
        let reply = self.0.get(path)?;
        ensure!(reply.status == 200, "{path} answered {}", reply.status);
        Ok(reply)
    }
}
