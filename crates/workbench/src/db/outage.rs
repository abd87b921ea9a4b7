//! Tells a PostgreSQL that is gone from one that is busy. A pool goes on trying a refused connection, and a
//! statement waits for ever on a machine that has lost power, so a long wait asks on a connection of its own.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Connection};
use tokio::sync::Mutex;

use crate::{Error, Result};

const SUSPICIOUS: Duration = Duration::from_secs(1);
/// All who ask within this time share one answer.
const ANSWER_HOLDS: Duration = Duration::from_millis(500);
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct OutageWatch {
    options: PgConnectOptions,
    latest: Mutex<Option<(Instant, Result<()>)>>,
    is_away: AtomicBool,
}

impl OutageWatch {
    pub fn new(options: PgConnectOptions) -> OutageWatch {
        OutageWatch { options, latest: Mutex::default(), is_away: AtomicBool::default() }
    }

    /// Fails while a known outage lasts, so that those in a queue do not each wait in turn.
    pub async fn check(&self) -> Result<()> {
        if self.is_away.load(Relaxed) { self.ask().await } else { Ok(()) }
    }

    /// Gives the work up if the database turns out to be gone.
    pub async fn over<T>(&self, work: impl Future<Output = sqlx::Result<T>>) -> Result<T> {
        let absence = async {
            loop {
                tokio::time::sleep(SUSPICIOUS).await;
                if let Err(error) = self.ask().await {
                    return error;
                }
            }
        };
        tokio::select! {
            biased;
            outcome = work => Ok(outcome?),
            error = absence => Err(error),
        }
    }

    async fn ask(&self) -> Result<()> {
        let mut latest = self.latest.lock().await;
        if let Some((_, answer)) = latest.as_ref().filter(|(at, _)| at.elapsed() < ANSWER_HOLDS) {
            return answer.clone();
        }
        let connecting = Box::pin(async { self.options.connect().await?.close().await });
        let answer = match tokio::time::timeout(PATIENCE, connecting).await {
            // It has no connection to spare, so it is there.
            Ok(Err(sqlx::Error::Database(error))) if error.code().as_deref() == Some("53300") => Ok(()),
            Ok(outcome) => outcome.map_err(|error| Error::Unavailable(error.to_string())),
            Err(_) => Err(Error::Unavailable(format!("no connection in {} s", PATIENCE.as_secs()))),
        };
        self.is_away.store(answer.is_err(), Relaxed);
        *latest = Some((Instant::now(), answer.clone()));
        answer
    }
}
