//! Keeps each process's indexes in step with the gold.
//!
//! A changed unit is flagged. `tend_search` moves flags into a numbered log, which is all that takes the write
//! lock. An index reads the log from where it left off, and the flags too, so a request never has to write.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use goldlens_model::Schema;
use tokio::sync::OwnedMutexGuard;

use super::gold::GoldUnit;
use super::index::Index;
use crate::db::{Json, Source, query};
use crate::linking::SharedGoldNames;
use crate::threads::{locked, off_thread};
use crate::{Result, Workbench};

/// What one step takes in: so many flagged units and so many logged ones, with so much text in all.
const STEP_UNITS: usize = 1000;
const STEP_CHARS: i64 = 1_000_000;
const TICK: Duration = Duration::from_millis(600);
/// A layer whose gold has lain still for longer is loaded only when someone searches it.
const DORMANT: Duration = Duration::from_secs(30 * 24 * 3600);
/// Fewer new names are left for the audit to count when it is opened.
const MANY_NAMES: usize = 1000;
/// The link picker starts a step of its own this often, and waits so long for it, or for its first.
const NUDGE_EVERY: Duration = Duration::from_millis(500);
const NUDGE_WAIT: Duration = Duration::from_millis(2);
const FIRST_WAIT: Duration = Duration::from_millis(150);

/// By layer. Each can be built again from the database.
#[derive(Clone, Default)]
pub(crate) struct SearchIndexes(Arc<Mutex<HashMap<i64, Followed>>>);

#[derive(Clone)]
struct Followed {
    follower: Arc<tokio::sync::Mutex<Follower>>,
    /// The index's own, within reach while that is held.
    gold_names: SharedGoldNames,
    /// When the link picker's last step ended. It is locked during one.
    nudged: Arc<tokio::sync::Mutex<Option<Instant>>>,
}

/// An index, and how far it has read the log.
#[derive(Default)]
struct Follower {
    index: Index,
    epoch: i64,
    read: i64,
}

/// An index that has just caught up, held for one reading.
pub(super) struct Current {
    follower: OwnedMutexGuard<Follower>,
    /// How many changed units it has yet to take in.
    pub behind: u64,
}

/// A unit, its gold now, whether it is a hidden test, and its length.
type Changed = (i64, Option<i64>, bool, i64);

impl SearchIndexes {
    fn layers(&self) -> MutexGuard<'_, HashMap<i64, Followed>> {
        locked(&self.0)
    }

    fn followed(&self, layer: i64) -> Followed {
        let new = || {
            let follower = Follower::default();
            let gold_names = follower.index.gold_names.clone();
            Followed { follower: Arc::new(follower.into()), gold_names, nudged: Arc::default() }
        };
        self.layers().entry(layer).or_insert_with(new).clone()
    }

    async fn hold(&self, layer: i64) -> OwnedMutexGuard<Follower> {
        self.followed(layer).follower.lock_owned().await
    }
}

impl Current {
    /// Runs off the threads that serve requests.
    pub async fn read<T: Send + 'static>(
        mut self,
        work: impl FnOnce(&mut Index) -> T + Send + 'static,
    ) -> Result<T> {
        off_thread(move || work(&mut self.follower.index)).await
    }
}

impl Workbench {
    pub(crate) async fn tend_search(&self) -> Result<()> {
        let deadline = Instant::now() + TICK;
        self.resume_fixes(deadline).await?;
        let flagged = query!(
            "SELECT l.id, b.id FROM layer l JOIN batch b ON b.project = l.project WHERE b.state = 'released'
                AND EXISTS (SELECT 1 FROM unit u WHERE u.layer = l.id AND u.batch = b.id AND u.search_stale = 1)"
        );
        let flagged: Vec<(i64, i64)> = flagged.all(&mut self.db.read().await?).await?;
        for (layer, batch) in flagged {
            while Instant::now() < deadline && self.log_changes(layer, batch).await? {}
        }
        let logs = query!(
            "SELECT layer, epoch, changes, changed_at > $1 FROM search_log",
            self.clock.now() - DORMANT
        );
        let logs: Vec<(i64, i64, i64, bool)> = logs.all(&mut self.db.read().await?).await?;
        for (layer, epoch, changes, is_lively) in logs {
            if is_lively || self.search.layers().contains_key(&layer) {
                self.follow_log(layer, (epoch, changes), deadline).await?;
            }
        }
        Ok(())
    }

    /// Brings the layer's log up to date, where no server may be running.
    pub(crate) async fn log_gold_changes(&self, layer: i64) -> Result<()> {
        for batch in self.flagged_batches(layer).await? {
            while self.log_changes(layer, batch).await? {}
        }
        Ok(())
    }

    /// Whether there may be more.
    async fn log_changes(&self, layer: i64, batch: i64) -> Result<bool> {
        let mut tx = self.db.write().await?;
        let pace = self.pace(&mut tx).await?;
        let units = query!(
            "SELECT id FROM unit WHERE layer = $1 AND batch = $2 AND search_stale = 1 ORDER BY id LIMIT $3",
            layer,
            batch,
            pace.portion()
        );
        let units: Vec<i64> = units.all(&mut tx).await?;
        let last = query!("SELECT changes FROM search_log WHERE layer = $1", layer);
        let last: i64 = last.optional(&mut tx).await?.unwrap_or(0);
        tx.stage(query!(
            "INSERT INTO search_log VALUES ($1, 0, $2, $3) ON CONFLICT (layer) DO UPDATE SET changes = $2, changed_at = $3",
            layer, last + units.len() as i64, self.clock.now()
        ));
        let rows =
            (last + 1..).zip(&units).map(|(number, unit)| [(*unit).into(), layer.into(), number.into()]);
        let again = "ON CONFLICT (unit) DO UPDATE SET number = excluded.number";
        tx.insert("INSERT INTO search_change", rows.collect(), again).await?;
        let has_more = units.len() == pace.portion();
        tx.stage(query!("UPDATE unit SET search_stale = 0 WHERE id = ANY($1)", units));
        pace.commit(tx).await.map(|()| has_more)
    }

    /// Lets go of the index between steps, so that searches get their turn.
    async fn follow_log(&self, layer: i64, end: (i64, i64), deadline: Instant) -> Result<()> {
        while Instant::now() < deadline {
            let follower = self.search.hold(layer).await;
            if (follower.epoch, follower.read) < end {
                self.catch_up(layer, follower, Vec::new()).await?;
            } else if follower.index.new_names() >= MANY_NAMES {
                return Current { follower, behind: 0 }.read(Index::count_new_names).await;
            } else {
                break;
            }
        }
        Ok(())
    }

    /// As they are, after a moment at most. The caller must hold no connection.
    pub(crate) async fn gold_names(&self, layer: i64) -> SharedGoldNames {
        let Followed { gold_names, nudged, .. } = self.search.followed(layer);
        if let Ok(mut nudged) = nudged.try_lock_owned()
            && nudged.is_none_or(|then| then.elapsed() > NUDGE_EVERY)
        {
            let (workbench, wait) = (self.clone(), if nudged.is_some() { NUDGE_WAIT } else { FIRST_WAIT });
            let step = tokio::spawn(async move {
                if let Err(error) = workbench.current_index(layer).await {
                    tracing::warn!("the gold's names cannot be read: {error}");
                }
                *nudged = Some(Instant::now());
            });
            tokio::time::timeout(wait, step).await.ok();
        }
        gold_names
    }

    /// The same with all the gold, however long that takes.
    pub(crate) async fn all_gold_names(&self, layer: i64) -> Result<SharedGoldNames> {
        while self.current_index(layer).await?.behind > 0 {
            self.log_some_changes(layer).await?;
        }
        Ok(self.search.followed(layer).gold_names)
    }

    /// A step sees only the first flagged units, so a command must log them as a server would.
    async fn log_some_changes(&self, layer: i64) -> Result<()> {
        if let Some(batch) = self.flagged_batches(layer).await?.first() {
            self.log_changes(layer, *batch).await?;
        }
        Ok(())
    }

    /// Catches up by one step. The caller must hold no connection.
    pub(super) async fn current_index(&self, layer: i64) -> Result<Current> {
        let follower = self.search.hold(layer).await;
        self.catch_up(layer, follower, self.flagged_batches(layer).await?).await
    }

    async fn flagged_batches(&self, layer: i64) -> Result<Vec<i64>> {
        let batches = query!(
            "SELECT b.id FROM layer l JOIN batch b ON b.project = l.project WHERE l.id = $1 AND b.state = 'released'
                AND EXISTS (SELECT 1 FROM unit u WHERE u.layer = l.id AND u.batch = b.id AND u.search_stale = 1)",
            layer
        );
        batches.all(&mut self.db.read().await?).await
    }

    /// Takes in flagged units of these batches, and then logged ones: in that order, none slips between the two.
    async fn catch_up(
        &self,
        layer: i64,
        mut follower: OwnedMutexGuard<Follower>,
        batches: Vec<i64>,
    ) -> Result<Current> {
        let mut reader = self.db.read().await?;
        let (flagged, mut behind) = flagged_units(&mut reader, layer, batches).await?;
        let log = query!("SELECT epoch, changes FROM search_log WHERE layer = $1", layer);
        let (epoch, end) = log.optional(&mut reader).await?.unwrap_or((0, 0));
        if epoch != follower.epoch {
            let gold_names = follower.index.gold_names.clone();
            gold_names.clear();
            *follower = Follower { epoch, ..Follower::default() };
            follower.index.gold_names = gold_names;
        }
        let mut logged: Vec<(i64, Changed)> = Vec::new();
        if follower.read < end {
            let next = query!(
                "SELECT c.number, u.id, u.decision, u.test, u.end_at - u.start_at FROM search_change c JOIN unit u ON u.id = c.unit
                 WHERE c.layer = $1 AND c.number > $2 ORDER BY c.number LIMIT $3",
                layer, follower.read, STEP_UNITS
            );
            logged = next.all(&mut reader).await?;
        }

        let (mut wanted, mut room) = (BTreeSet::new(), STEP_CHARS);
        let mut fits = |(unit, decision, is_test, length): Changed| {
            let is_new = !follower.index.holds(unit, decision, is_test);
            let has_room = room > 0;
            if is_new && has_room && wanted.insert(unit) {
                room -= length;
            }
            has_room || !is_new
        };
        behind += flagged.into_iter().filter(|unit| !fits(*unit)).count() as u64;
        let taken = logged.iter().take_while(|(_, unit)| fits(*unit)).count();
        let mut read = logged[..taken].last().map_or(follower.read, |(number, _)| *number);
        if taken < logged.len() || taken == STEP_UNITS {
            let left =
                query!("SELECT COUNT(*) FROM search_change WHERE layer = $1 AND number > $2", layer, read);
            behind += left.one::<u64>(&mut reader).await?;
        } else {
            read = read.max(end);
        }
        if wanted.is_empty() {
            follower.read = read;
            return Ok(Current { follower, behind });
        }
        let units = GoldUnit::read(&mut reader, wanted.iter().copied().collect()).await?;
        if follower.index.is_empty() {
            let schema = query!(
                "SELECT s.body FROM layer l JOIN layer_schema s ON s.layer = l.id AND s.version = l.schema_version WHERE l.id = $1",
                layer
            );
            follower.index.kind = schema.one::<Json<Schema>>(&mut reader).await?.0.kind;
        }
        drop(reader);
        let take_in = move || {
            wanted.into_iter().for_each(|unit| follower.index.set(unit, units.get(&unit)));
            follower.read = read;
            Current { follower, behind }
        };
        off_thread(take_in).await
    }
}

/// One step's worth, and how many more there are.
async fn flagged_units(
    source: &mut impl Source,
    layer: i64,
    batches: Vec<i64>,
) -> Result<(Vec<Changed>, u64)> {
    if batches.is_empty() {
        return Ok((Vec::new(), 0));
    }
    let some = query!(
        "SELECT id, decision, test, end_at - start_at FROM unit WHERE layer = $1 AND batch = ANY($2) AND search_stale = 1 LIMIT $3",
        layer,
        batches.clone(),
        STEP_UNITS
    );
    let some = some.all(source).await?;
    if some.len() < STEP_UNITS {
        return Ok((some, 0));
    }
    let all = query!(
        "SELECT COUNT(*) FROM unit WHERE layer = $1 AND batch = ANY($2) AND search_stale = 1",
        layer,
        batches
    );
    Ok((some, all.one::<u64>(source).await?.saturating_sub(STEP_UNITS as u64)))
}
