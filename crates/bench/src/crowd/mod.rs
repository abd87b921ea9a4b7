//! Many people at their desks in the project `bench`, behind a load balancer, and an audit of what they were told.

mod balancer;
mod desk;
mod ledger;
mod shift;

use anyhow::{Context, Result, anyhow};
use serde_json::json;

pub use self::balancer::Balancer;
use self::desk::Desk;
pub use self::desk::Habits;
pub use self::shift::Shift;
use crate::{Client, Installation, LAYER, Server};

const PASSWORD: &str = "password-of-the-crowd";

pub struct Crowd {
    desks: Vec<Desk>,
    /// Of an administrator, who manages the project.
    pub manager_token: String,
}

/// A text of about 180 characters.
fn text(number: usize) -> String {
    format!(
        "Game {number}: Oslo beat Rome before a full house on Sunday, and the coach of Bergen said that the league \
         had never seen a better second half. Tickets for the return match go on sale in May."
    )
}

impl Crowd {
    /// Makes the project, starts a server, and has everyone accept an invitation there.
    pub fn gather(site: &Installation, people: usize, units: usize) -> Result<(Crowd, Server)> {
        let lines = (0..units).map(|number| format!("{}\n", json!({ "id": number, "text": text(number) })));
        std::fs::write(site.path("units.jsonl"), lines.collect::<String>())?;
        site.run(&["project", "create", "bench", "--unit", "document", "--seed", "1"])?;
        site.run(&["import", "bench", "units.jsonl"])?;
        site.run(&["user", "add", "manager", "--admin"])?;
        let manager_token = site.run(&["user", "token", "manager"])?.trim_end().to_owned();
        let server = site.start(&["serve"])?;
        let manager = Client::with_token(&server.url, &manager_token);
        let desks =
            (0..people).map(|number| Ok(Desk::new(&invite(&manager, &server.url, number)?, number as u64)));
        let desks = desks.collect::<Result<_>>()?;
        Ok((Crowd { desks, manager_token }, server))
    }

    /// Everyone works for as long as `meanwhile` takes. It must leave a server running.
    pub fn work<T>(
        &mut self,
        servers: &Balancer,
        habits: Habits,
        meanwhile: impl FnOnce(&Shift) -> Result<T>,
    ) -> Result<T> {
        let shift = &Shift::default();
        let outcome = std::thread::scope(|scope| {
            let work = move |desk: &mut Desk| shift.note(desk.work(servers, habits, shift));
            let threads: Vec<_> = self.desks.iter_mut().map(|desk| scope.spawn(move || work(desk))).collect();
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| meanwhile(shift)));
            let outcome = shift.note(outcome.unwrap_or_else(|_| Err(anyhow!("the shift ended in a panic"))));
            shift.end();
            threads.iter().for_each(|thread| thread.thread().unpark());
            outcome
        });
        shift.first_failure()?;
        outcome.context("a failure is noted")
    }

    /// Fails unless the database holds exactly what was acknowledged, and keeps the workflow's rules.
    /// `ask` gives the one text column of a query.
    pub fn audit(&self, ask: impl Fn(&str) -> Result<Vec<String>>) -> Result<()> {
        ledger::audit(self.desks.iter().map(|desk| &desk.ledger), ask)
    }
}

/// Gives the new annotator's session cookie.
fn invite(manager: &Client, url: &str, number: usize) -> Result<String> {
    let member = json!({ "roles": { "annotator": true }, "invite": true }).to_string();
    let path = format!("/api/v1{LAYER}/members/annotator-{number}");
    let invitation = manager.send("PUT", &path, member.as_bytes())?.ok()?.json();
    let link =
        invitation["link"].as_str().and_then(|link| link.strip_prefix(url)).context("there is a link")?;
    let browser =
        Client::new(url).with("origin", url).with("content-type", "application/x-www-form-urlencoded");
    let joined = browser.send("POST", link, format!("password={PASSWORD}").as_bytes())?.ok()?;
    Ok(joined.header("set-cookie").split(';').next().unwrap_or_default().into())
}
