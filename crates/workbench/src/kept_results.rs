//! Results that take a pass over the gold, kept in memory with what they were made from, and the background work
//! that renews them.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use serde::Serialize;
use tokio::sync::watch;
use utoipa::ToSchema;

use crate::threads::locked;
use crate::{Error, Result};

/// Work on so few units ends soon, so a page waits for it rather than show its progress.
pub(crate) const FEW_UNITS: u64 = 500;
const PATIENCE_WITH_FEW: Duration = Duration::from_millis(1500);
/// A page may wait twice: for the scores, and for a table of them.
const PATIENCE_WITH_MANY: Duration = Duration::from_millis(60);
/// What took longer than this is shown as it was while it is renewed.
const QUICK: Duration = Duration::from_millis(150);
/// And it is not renewed again for this many times as long as it took.
const REST: u32 = 3;
const MOST_BYTES: usize = 512 << 20;
const MOST_SLOTS: usize = 256;
/// Whatever their size, since one page needs both the scores and the index of their errors.
const FEWEST_SLOTS: usize = 2;

/// A result, or how far the work on it has come.
pub type Scored<T> = std::result::Result<T, ScoreProgress>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct ScoreProgress {
    pub units_done: u64,
    /// 0 until the work has begun.
    pub units: u64,
}

pub(crate) type Meter = watch::Sender<ScoreProgress>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Basis {
    /// A result of another shape is never shown.
    pub shape: String,
    /// One of an earlier state may be, and says so.
    pub state: String,
}

pub(crate) trait Weighed: Any + Send + Sync {
    /// An estimate.
    fn bytes(&self) -> usize;
}

pub(crate) struct Found<T> {
    pub value: Arc<T>,
    pub basis: Basis,
    pub is_stale: bool,
}

#[derive(Clone, Default)]
pub(crate) struct KeptResults(Arc<Mutex<HashMap<String, Slot>>>);

#[derive(Default)]
struct Slot {
    kept: Option<Kept>,
    work: Option<Work>,
    /// For whoever asks next, if nobody was waiting.
    failure: Option<Error>,
    used: Option<Instant>,
}

#[derive(Clone)]
struct Kept {
    basis: Basis,
    value: Arc<dyn Weighed>,
    ended: Instant,
    took: Duration,
}

#[derive(Clone)]
struct Work {
    basis: Basis,
    began: Instant,
    meter: Meter,
    outcome: watch::Receiver<Option<Result<Kept>>>,
}

/// How long a page waits for work on so many units.
pub(crate) fn patience_with(units: u64) -> Duration {
    if units <= FEW_UNITS { PATIENCE_WITH_FEW } else { PATIENCE_WITH_MANY }
}

impl Kept {
    fn found<T: Weighed>(self, is_stale: bool) -> Result<Found<T>> {
        let value: Arc<dyn Any + Send + Sync> = self.value;
        let value = value.downcast().map_err(|_| Error::storage("two kinds of result share a key"))?;
        Ok(Found { value, basis: self.basis, is_stale })
    }
}

impl KeptResults {
    /// `make` is given the earlier value. Without a `patience` it waits to the end, and gives neither progress nor a
    /// stale result.
    pub(crate) async fn get<T: Weighed, F: Future<Output = Result<T>> + Send + 'static>(
        &self,
        (key, basis): (String, Basis),
        patience: Option<Duration>,
        make: impl Fn(Option<Arc<T>>, Meter) -> F,
    ) -> Result<Scored<Found<T>>> {
        let (asked, waits) = (Instant::now(), patience.is_none());
        loop {
            let (older, mut work) = {
                let mut slots = self.slots();
                let slot = slots.entry(key.clone()).or_default();
                slot.used = Some(asked);
                if let Some(failure) = slot.failure.take().filter(|_| !waits) {
                    return Err(failure);
                }
                let older = slot.kept.clone().filter(|kept| kept.basis.shape == basis.shape);
                let rests = |kept: &Kept| kept.took > QUICK && kept.ended.elapsed() < kept.took * REST;
                match older {
                    Some(kept) if kept.basis == basis => return kept.found(false).map(Ok),
                    Some(kept) if !waits && rests(&kept) => return kept.found(true).map(Ok),
                    _ => {}
                }
                let earlier = slot.kept.clone().and_then(|kept| Some(kept.found(true).ok()?.value));
                let start = || self.start(&key, &basis, |meter| make(earlier, meter));
                (older, slot.work.get_or_insert_with(start).clone())
            };
            let patience = match (patience, &older) {
                (None, _) => Duration::MAX,
                (_, Some(kept)) if kept.took > QUICK => Duration::ZERO,
                (Some(patience), _) => patience.saturating_sub(asked.elapsed()),
            };
            let ending = async { work.outcome.wait_for(Option::is_some).await.ok()?.clone() };
            match tokio::time::timeout(patience, ending).await {
                Err(_) => {
                    let progress = *work.meter.borrow();
                    return older.map_or(Ok(Err(progress)), |kept| kept.found(true).map(Ok));
                }
                Ok(None) => return Err(Error::storage("the work was cut short")),
                Ok(Some(Err(failure))) => {
                    self.slots().entry(key).and_modify(|slot| slot.failure = None);
                    return Err(failure);
                }
                Ok(Some(Ok(kept))) if work.basis == basis || work.began >= asked => {
                    return kept.found(false).map(Ok);
                }
                Ok(Some(Ok(_))) => {}
            }
        }
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.slots().get(key).is_some_and(|slot| slot.kept.is_some())
    }

    /// The work goes on if the request is dropped.
    fn start<T: Weighed, F: Future<Output = Result<T>> + Send + 'static>(
        &self,
        key: &str,
        basis: &Basis,
        make: impl FnOnce(Meter) -> F,
    ) -> Work {
        let (ending, outcome) = watch::channel(None);
        let work = Work { basis: basis.clone(), began: Instant::now(), meter: Meter::default(), outcome };
        let (cache, key, basis, began) = (self.clone(), key.to_owned(), basis.clone(), work.began);
        let making = tokio::spawn(make(work.meter.clone()));
        tokio::spawn(async move {
            let made = making.await.map_err(Error::storage).and_then(|made| made);
            let (ended, took) = (Instant::now(), began.elapsed());
            let kept = made.map(|value| Kept { basis, value: Arc::new(value), ended, took });
            let mut slots = cache.slots();
            let slot = slots.entry(key).or_default();
            (slot.work, slot.used) = (None, Some(ended));
            match &kept {
                Ok(kept) => slot.kept = Some(kept.clone()),
                Err(failure) => slot.failure = Some(failure.clone()),
            }
            evict(&mut slots);
            ending.send_replace(Some(kept));
        });
        work
    }

    fn slots(&self) -> MutexGuard<'_, HashMap<String, Slot>> {
        locked(&self.0)
    }
}

/// Keeps what was used last.
fn evict(slots: &mut HashMap<String, Slot>) {
    let mut newest_first: Vec<(String, Slot)> = slots.drain().collect();
    newest_first.sort_by_key(|(_, slot)| std::cmp::Reverse(slot.used));
    let mut bytes = 0;
    for (position, (key, slot)) in newest_first.into_iter().enumerate() {
        bytes += slot.kept.as_ref().map_or(0, |kept| kept.value.bytes());
        if slot.work.is_some() || position < FEWEST_SLOTS || (bytes <= MOST_BYTES && position < MOST_SLOTS) {
            slots.insert(key, slot);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Weighed for usize {
        fn bytes(&self) -> usize {
            *self
        }
    }

    /// Gives the value, and whether it is stale. Work takes twice as long as quick work may.
    async fn ask(
        cache: &KeptResults,
        [key, shape, state]: [&str; 3],
        waits: bool,
        new: usize,
    ) -> (usize, bool) {
        let basis = Basis { shape: shape.into(), state: state.into() };
        let make = |_, _| async move {
            tokio::time::sleep(QUICK * 2).await;
            Ok(new)
        };
        let found = cache
            .get((key.into(), basis), (!waits).then_some(PATIENCE_WITH_FEW), make)
            .await
            .unwrap()
            .unwrap();
        (*found.value, found.is_stale)
    }

    #[tokio::test]
    async fn only_a_page_gets_an_earlier_state_and_nobody_gets_another_shape() {
        let cache = KeptResults::default();
        assert_eq!(ask(&cache, ["k", "a", "1"], true, 1).await, (1, false));
        assert_eq!(ask(&cache, ["k", "a", "1"], true, 2).await, (1, false));
        assert_eq!(ask(&cache, ["k", "a", "2"], false, 3).await, (1, true));
        assert_eq!(ask(&cache, ["k", "a", "2"], true, 3).await, (3, false));
        assert_eq!(ask(&cache, ["k", "b", "2"], false, 4).await, (4, false));
    }

    #[tokio::test]
    async fn a_page_gets_progress_for_long_work_which_goes_on_without_it() {
        let cache = KeptResults::default();
        let place = ("k".into(), Basis { shape: "a".into(), state: "1".into() });
        let gate = Arc::new(tokio::sync::Notify::new());
        let make = |_, _| {
            let gate = gate.clone();
            async move {
                gate.notified().await;
                Ok(1_usize)
            }
        };
        assert!(cache.get(place, Some(patience_with(FEW_UNITS + 1)), make).await.unwrap().is_err());
        gate.notify_one();
        assert_eq!(ask(&cache, ["k", "a", "1"], true, 2).await, (1, false));
    }

    #[tokio::test]
    async fn what_was_used_longest_ago_makes_room() {
        let cache = KeptResults::default();
        for key in ["a", "b", "a", "c"] {
            ask(&cache, [key, "", ""], true, MOST_BYTES / 2).await;
        }
        assert_eq!(["a", "b", "c"].map(|key| cache.slots().contains_key(key)), [true, false, true]);
    }
}
