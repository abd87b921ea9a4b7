//! The stored sums, and a change to them.

use std::collections::BTreeMap;

use goldlens_metrics::agreement::{Counts, RunningCounts};

use super::share::Share;
use crate::Result;
use crate::db::{Source, Tx, Value, from_columns, query};
use crate::routing::AccountId;

/// What a sum is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Topic {
    Overall(Prompting),
    /// The lower account first.
    Pair([AccountId; 2]),
    Gold(AccountId),
    Test(AccountId),
    Check(Check),
    /// Versions against the suggestions that their authors saw.
    Suggested,
    /// Since 1970, in UTC.
    Day(i64),
    Hour(i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Prompting {
    /// The unit had no suggestions, or its authors fared differently.
    Other,
    Shown,
    Withheld,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Check {
    Confirmed,
    Upheld,
    Overturned,
    InDispute,
}

/// From the top: the kind of topic, two numbers of 28 bits, and one bit for gold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Slot {
    pub number: i64,
}
from_columns!(Slot { number });

impl Slot {
    pub fn new(topic: Topic, is_gold: bool) -> Slot {
        let (kind, [first, second]) = match topic {
            Topic::Overall(prompting) => (0, [prompting as i64, 0]),
            Topic::Pair(accounts) => (1, accounts),
            Topic::Gold(account) => (2, [account, 0]),
            Topic::Test(account) => (3, [account, 0]),
            Topic::Check(outcome) => (4, [outcome as i64, 0]),
            Topic::Suggested => (5, [0, 0]),
            Topic::Day(day) => (6, [day, 0]),
            Topic::Hour(hour) => (7, [hour, 0]),
        };
        Slot { number: kind << 57 | first << 29 | second << 1 | i64::from(is_gold) }
    }

    fn topic(self) -> Option<Topic> {
        use {Check::*, Prompting::*};
        let [first, second] = [29, 1].map(|shift| self.number >> shift & 0xfff_ffff);
        Some(match self.number >> 57 {
            0 => Topic::Overall(*[Other, Shown, Withheld].get(first as usize)?),
            1 => Topic::Pair([first, second]),
            2 => Topic::Gold(first),
            3 => Topic::Test(first),
            4 => Topic::Check(*[Confirmed, Upheld, Overturned, InDispute].get(first as usize)?),
            5 => Topic::Suggested,
            6 => Topic::Day(first),
            _ => Topic::Hour(first),
        })
    }

    fn is_gold(self) -> bool {
        self.number & 1 == 1
    }
}

/// Stored sums, still packed.
pub(crate) struct Sums(Vec<(Slot, Vec<u8>)>);

impl Sums {
    /// Those from one topic up to, but not including, another.
    pub async fn read(
        source: &mut impl Source,
        audience: &super::Audience,
        topics: std::ops::Range<Topic>,
    ) -> Result<Sums> {
        let sums = query!(
            "SELECT slot, counts FROM agreement_sum
             WHERE layer = $1 AND batch = $2 AND slot >= $3 AND slot < $4 AND slot % 2 >= $5 ORDER BY slot",
            audience.seat.layer,
            audience.batch,
            Slot::new(topics.start, false).number,
            Slot::new(topics.end, false).number,
            audience.gold_only
        );
        sums.all(source).await.map(Sums)
    }

    pub fn topics(&self) -> impl Iterator<Item = Topic> {
        self.0.iter().filter_map(|(slot, _)| slot.topic())
    }

    /// Gold units and others together.
    pub fn unpack(&self) -> BTreeMap<Topic, Counts> {
        let topics = self.0.chunk_by(|a, b| a.0.topic() == b.0.topic()).filter_map(|parts| {
            let counts = parts.iter().map(|(_, bytes)| Counts::from_bytes(bytes));
            Some((parts[0].0.topic()?, counts.reduce(|sum, more| [sum, more].iter().sum())?))
        });
        topics.collect()
    }
}

/// New shares in place of old ones. It is worked out before the write lock is taken.
#[derive(Default)]
pub(super) struct Change {
    units: Vec<i64>,
    /// By batch and slot.
    sums: BTreeMap<i64, BTreeMap<Slot, RunningCounts>>,
    shares: Vec<[Value; 4]>,
    cells: Vec<[Value; 5]>,
}

/// A change with the sums that it leads to.
pub(super) struct SettledChange {
    layer: i64,
    change: Change,
    sums: Vec<[Value; 4]>,
    emptied: BTreeMap<i64, Vec<i64>>,
}

impl Change {
    /// Takes out whatever these units have added.
    pub async fn taking_out(source: &mut impl Source, units: Vec<i64>) -> Result<Change> {
        let old = query!("SELECT batch, body FROM agreement_share WHERE unit = ANY($1)", units.clone());
        let mut change = Change { units, ..Change::default() };
        for (batch, body) in old.all::<(i64, Vec<u8>)>(source).await? {
            change.apply(batch, &Share::from_bytes(&body), RunningCounts::subtract);
        }
        Ok(change)
    }

    pub fn add(&mut self, layer: i64, batch: i64, unit: i64, share: &Share) {
        self.apply(batch, share, RunningCounts::add);
        if !share.0.is_empty() {
            self.shares.push([unit.into(), layer.into(), batch.into(), share.to_bytes().into()]);
        }
        for (slot, counts) in &share.0 {
            self.cells.extend(
                counts.cell_numbers().into_iter().map(|cell| {
                    [unit.into(), cell.into(), layer.into(), batch.into(), slot.is_gold().into()]
                }),
            );
        }
    }

    fn apply(&mut self, batch: i64, share: &Share, apply: fn(&mut RunningCounts, &Counts)) {
        for batch in [0, batch] {
            let sums = self.sums.entry(batch).or_default();
            share.0.iter().for_each(|(slot, counts)| apply(sums.entry(*slot).or_default(), counts));
        }
    }

    pub async fn settle(mut self, source: &mut impl Source, layer: i64) -> Result<SettledChange> {
        let (mut sums, mut emptied) = (Vec::new(), BTreeMap::<i64, Vec<i64>>::new());
        for (batch, changes) in std::mem::take(&mut self.sums) {
            let mut changes: BTreeMap<Slot, Counts> =
                changes.into_iter().map(|(slot, change)| (slot, change.total())).collect();
            changes.retain(|_, change| !change.is_empty());
            let stored = query!(
                "SELECT slot, counts FROM agreement_sum WHERE layer = $1 AND batch = $2 AND slot = ANY($3)",
                layer,
                batch,
                changes.keys().map(|slot| slot.number).collect::<Vec<_>>()
            );
            let stored: BTreeMap<Slot, Vec<u8>> = stored.all(source).await?.into_iter().collect();
            for (slot, change) in changes {
                let old = stored.get(&slot).map(|bytes| Counts::from_bytes(bytes)).unwrap_or_default();
                match [old, change].iter().sum::<Counts>() {
                    sum if sum.is_empty() => emptied.entry(batch).or_default().push(slot.number),
                    sum => sums.push([layer.into(), batch.into(), slot.number.into(), sum.to_bytes().into()]),
                }
            }
        }
        Ok(SettledChange { layer, change: self, sums, emptied })
    }
}

impl SettledChange {
    /// The layer's sums must not have changed since they were read.
    pub async fn write(self, tx: &mut Tx) -> Result<()> {
        let SettledChange { layer, change, sums, emptied } = self;
        tx.stage(query!("DELETE FROM agreement_share WHERE unit = ANY($1)", change.units.clone()));
        tx.stage(query!("DELETE FROM agreement_cell WHERE unit = ANY($1)", change.units));
        for (batch, slots) in emptied {
            tx.stage(query!(
                "DELETE FROM agreement_sum WHERE layer = $1 AND batch = $2 AND slot = ANY($3)",
                layer,
                batch,
                slots
            ));
        }
        tx.stage(query!(
            "INSERT INTO agreement_state VALUES ($1, 1, 0, '', NULL)
             ON CONFLICT (layer) DO UPDATE SET revision = agreement_state.revision + 1",
            layer
        ));
        tx.insert("INSERT INTO agreement_share", change.shares, "").await?;
        tx.insert("INSERT INTO agreement_cell", change.cells, "").await?;
        let replacing = "ON CONFLICT (layer, batch, slot) DO UPDATE SET counts = excluded.counts";
        tx.insert("INSERT INTO agreement_sum", sums, replacing).await
    }
}
