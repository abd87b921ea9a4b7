//! The line to one remote base. Every call passes here, and is held to its limits.

use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::RemoteBaseSettings;
use super::client::Client;
use super::limits::{AT_ONCE, Breaker, Gate};
use super::protocols::{Complaint, Reading};
use super::registry::StoredBase;
use crate::db::query;
use crate::services::caller::{Caller, LONGEST_REST, Tries};
use crate::services::fault::{CallFault, Outlook, quoted};
use crate::services::transport::{Call, Reply};
use crate::threads::locked;

const TIMEOUT: Duration = Duration::from_secs(20);
/// A call that a person waits for has failed them by then, though its answer is still kept if one comes.
const SLOW: Duration = Duration::from_millis(2500);
const MOST_WAITING: usize = 12;
/// The least that MediaWiki wants a client to wait, when it lags or has had too many calls.
const LEAST_REST: Duration = Duration::from_secs(5);
const JOB_TRIES: u32 = 8;

pub(super) struct Line {
    pub base: i64,
    pub revision: i64,
    pub settings: RemoteBaseSettings,
    /// A place for each question that a person is waiting for.
    pub waiting: Arc<Semaphore>,
    caller: Caller,
    gate: Arc<Gate>,
    for_people: Mutex<Breaker>,
    for_jobs: Mutex<Breaker>,
}

/// Who wants the answer.
#[derive(Clone, Copy)]
pub(super) enum Asker {
    /// No call starts after `until`.
    Person {
        project: i64,
        until: Instant,
    },
    Job {
        project: i64,
    },
    /// An administrator, who wants to know how the base is now.
    Trial,
}

impl Line {
    pub fn new(base: StoredBase, gate: Arc<Gate>) -> Line {
        Line {
            base: base.id,
            revision: base.revision,
            settings: base.settings,
            waiting: Arc::new(Semaphore::new(MOST_WAITING)),
            caller: Caller::new(TIMEOUT, AT_ONCE, base.credentials),
            gate,
            for_people: Mutex::new(Breaker::tolerating(0)),
            for_jobs: Mutex::new(Breaker::tolerating(2)),
        }
    }
}

impl Client {
    /// Makes the call, and reads its reply.
    pub async fn ask<T: Send + 'static>(
        &self,
        mut call: Call,
        read: impl Fn(&str) -> Reading<T> + Clone + Send + Sync + 'static,
    ) -> Result<T, CallFault> {
        call.headers
            .extend([("user-agent", self.line.settings.user_agent()), ("accept-encoding", "gzip".into())]);
        let (caller, mut tried) = (&self.line.caller, 0);
        loop {
            let Reply { body, retry_after } = self.send(&call).await?;
            let read = read.clone();
            let reading = tokio::task::spawn_blocking(move || (read(&body), body)).await;
            let (reading, body) = reading.map_err(|_| refusal("The reply could not be read."))?;
            let complaint = match reading {
                Ok(answer) => {
                    self.breaker().into_iter().for_each(|breaker| locked(breaker).note_success());
                    return Ok(answer);
                }
                Err(complaint) => complaint,
            };
            let rest = retry_after.unwrap_or_default().max(LEAST_REST);
            let may_pass = matches!(complaint, Complaint::Lag | Complaint::TooManyCalls);
            if complaint == Complaint::TooManyCalls {
                caller.rest(rest);
            }
            tried += 1;
            if may_pass && self.is_job() && tried < JOB_TRIES && rest <= LONGEST_REST {
                // Lag holds back only jobs.
                sleep(rest).await;
                continue;
            }
            let reason = match &complaint {
                Complaint::Lag => "The service is lagging, and takes no background work for now.".into(),
                Complaint::TooManyCalls => "The service wants fewer calls.".into(),
                Complaint::Unreadable(reason) => reason.to_string(),
                Complaint::Refused { code, info } => {
                    let said = caller.transport.for_managers(&call.url, &format!("{code}: {info}"));
                    format!("The service refused the request: {}.", quoted(&said))
                }
            };
            // A refusal is of this request, and says nothing of the next.
            if !matches!(complaint, Complaint::Refused { .. }) {
                self.note_failure(&reason);
            }
            return Err(CallFault {
                detail: Some(caller.transport.without_secrets(&body)),
                ..refusal(reason)
            });
        }
    }

    async fn send(&self, call: &Call) -> Result<Reply, CallFault> {
        let Line { caller, gate, settings, .. } = &*self.line;
        self.check_is_up()?;
        let entry = gate.enter(Duration::from_secs(60) / settings.calls_per_minute, self.is_job());
        let _places = match self.asker {
            Asker::Job { .. } => Some(entry.await),
            Asker::Person { until, .. } if until < Instant::now() => None,
            Asker::Person { until, .. } => timeout_at(until, entry).await.ok(),
            Asker::Trial => timeout(TIMEOUT, entry).await.ok(),
        }
        .ok_or_else(|| refusal("Too many calls are waiting for the service."))?;
        self.check_is_up()?;
        self.check_is_allowed().await?;
        let mut reply =
            pin!(caller.fetch(call.clone(), if self.is_job() { Tries::Several } else { Tries::One }));
        let reply = match timeout(SLOW, &mut reply).await {
            Ok(reply) => reply,
            Err(_) if self.is_job() => reply.await,
            Err(_) => {
                self.note_failure("The service is slow to answer.");
                reply.await
            }
        };
        match &reply {
            Err(fault) if fault.outlook != Outlook::Oversized => self.note_failure(&fault.reason),
            _ => {}
        }
        reply
    }

    pub fn is_job(&self) -> bool {
        matches!(self.asker, Asker::Job { .. })
    }

    fn breaker(&self) -> Option<&Mutex<Breaker>> {
        match self.asker {
            Asker::Person { .. } => Some(&self.line.for_people),
            Asker::Job { .. } => Some(&self.line.for_jobs),
            Asker::Trial => None,
        }
    }

    fn note_failure(&self, reason: &str) {
        if let Some(breaker) = self.breaker() {
            locked(breaker).note_failure(self.workbench.clock.now(), reason);
        }
    }

    fn check_is_up(&self) -> Result<(), CallFault> {
        if let Some(rest) = self.line.caller.rest_left().filter(|_| !self.is_job()) {
            return Err(refusal(format!("The service wants no calls for {} s.", rest.as_secs() + 1)));
        }
        let now = self.workbench.clock.now();
        self.breaker().and_then(|breaker| locked(breaker).objection(now).map(refusal)).map_or(Ok(()), Err)
    }

    /// A job holds its sources for long, and must send nothing once the base is switched off or changed.
    async fn check_is_allowed(&self) -> Result<(), CallFault> {
        let (Asker::Person { project, .. } | Asker::Job { project }) = self.asker else { return Ok(()) };
        let uses = query!(
            "SELECT COUNT(*) FROM remote_base_use u JOIN remote_base b ON b.id = u.base
             WHERE u.project = $1 AND u.base = $2 AND b.revision = $3",
            project,
            self.line.base,
            self.line.revision
        );
        let is_allowed = uses.one::<bool>(&mut self.workbench.db.read().await?).await?;
        if is_allowed { Ok(()) } else { Err(refusal("The base has been switched off or changed.")) }
    }
}

pub(super) fn refusal(reason: impl Into<String>) -> CallFault {
    CallFault::new(Outlook::Final, reason)
}

impl From<crate::Error> for CallFault {
    fn from(error: crate::Error) -> CallFault {
        CallFault { detail: Some(error.to_string()), ..refusal("The call could not be made.") }
    }
}
