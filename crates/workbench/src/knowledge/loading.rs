//! Something that a process loads once in the background, and that any number of callers watch or wait for.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use serde::Serialize;
use tokio::sync::watch;
use tokio::time::Instant;
use utoipa::ToSchema;

const BROKEN_OFF: &str = "loading broke off; the server's log says why";

/// On the server that answers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Readiness {
    /// In bytes. `total` is 0 while it is not known.
    Loading {
        done: u64,
        total: u64,
    },
    Ready,
    Failed {
        reason: String,
    },
}

#[derive(Clone, Default)]
pub(super) struct Gauge(Arc<[AtomicU64; 2]>);

impl Gauge {
    pub fn set(&self, done: u64, total: u64) {
        self.0[0].store(done, Ordering::Relaxed);
        self.0[1].store(total, Ordering::Relaxed);
    }
}

/// The work goes on when a caller stops waiting.
#[derive(Clone)]
pub(super) struct Loading<T> {
    outcome: watch::Receiver<Option<Result<T, String>>>,
    gauge: Gauge,
    started: Instant,
}

impl<T: Clone + Send + Sync + 'static> Loading<T> {
    pub fn start<Work>(work: impl FnOnce(Gauge) -> Work) -> Loading<T>
    where
        Work: Future<Output = Result<T, String>> + Send + 'static,
    {
        let ((sender, outcome), gauge) = (watch::channel(None), Gauge::default());
        let work = tokio::spawn(work(gauge.clone()));
        tokio::spawn(async move {
            sender.send_replace(Some(work.await.unwrap_or_else(|_| Err(BROKEN_OFF.into()))));
        });
        Loading { outcome, gauge, started: Instant::now() }
    }

    pub fn of(value: T) -> Loading<T> {
        Loading {
            outcome: watch::channel(Some(Ok(value))).1,
            gauge: Gauge::default(),
            started: Instant::now(),
        }
    }

    pub fn at_hand(&self) -> Option<T> {
        self.outcome.borrow().as_ref()?.as_ref().ok().cloned()
    }

    pub async fn finished(mut self) -> Result<T, String> {
        let outcome = self.outcome.wait_for(Option::is_some).await.ok().and_then(|outcome| outcome.clone());
        outcome.unwrap_or_else(|| Err(BROKEN_OFF.into()))
    }

    /// `patience` counts from the start of loading, so later callers do not wait at all.
    pub async fn within(self, patience: Duration) -> Option<T> {
        let deadline = self.started + patience;
        match Instant::now() < deadline {
            true => tokio::time::timeout_at(deadline, self.finished()).await.ok()?.ok(),
            false => self.at_hand(),
        }
    }

    pub fn is_worth_retrying(&self, pause: Duration) -> bool {
        matches!(*self.outcome.borrow(), Some(Err(_))) && self.started.elapsed() > pause
    }

    pub fn readiness(&self) -> Readiness {
        let [done, total] = self.gauge.0.each_ref().map(|count| count.load(Ordering::Relaxed));
        match &*self.outcome.borrow() {
            None => Readiness::Loading { done, total },
            Some(Ok(_)) => Readiness::Ready,
            Some(Err(reason)) => Readiness::Failed { reason: reason.clone() },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_impatient_caller_goes_without_and_the_work_goes_on() {
        let (sender, receiver) = tokio::sync::oneshot::channel();
        let loading = Loading::start(|gauge| {
            gauge.set(1, 4);
            async move { Ok(receiver.await.unwrap()) }
        });
        assert_eq!(loading.clone().within(Duration::from_millis(1)).await, None);
        assert_eq!(loading.readiness(), Readiness::Loading { done: 1, total: 4 });
        sender.send(7).unwrap();
        assert_eq!(loading.clone().finished().await, Ok(7));
        assert_eq!(loading.within(Duration::ZERO).await, Some(7));
    }
}
