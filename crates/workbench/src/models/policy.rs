//! When a layer's model is trained again, and when it is good enough to suggest.

use goldlens_model::UnitKind;

use super::ModelScore;
use crate::Result;
use crate::db::{Columns, FromRow, Source, query};
use crate::routing::Queue;

pub const DEFAULT_MODEL_THRESHOLD: f64 = 0.7;
/// A score on fewer says too little.
pub const FEWEST_HELD_OUT_ITEMS: u64 = 50;
/// One to learn from, and one to score on.
pub(super) const FEWEST_UNITS: u64 = 2;

/// What a training begins from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Basis {
    /// Units, without hidden tests.
    pub gold: u64,
    /// How often a unit's gold has come, changed or gone.
    pub changes: u64,
    /// Differs once the schema, the base, the hidden tests, the knowledge bases or the inventories do.
    pub setup: String,
}

/// A layer, as far as its next training depends on it.
#[derive(Clone, Debug, Default)]
pub(super) struct Prospect {
    pub layer: i64,
    pub unit: UnitKind,
    pub is_enabled: bool,
    pub is_requested: bool,
    pub now: Basis,
    /// Of the last training.
    pub then: Option<Basis>,
    pub is_retired: bool,
}

impl FromRow for Prospect {
    fn from_row(columns: &mut Columns) -> Result<Prospect> {
        let (layer, unit, is_enabled, is_requested) = columns.take()?;
        let (gold, changes): (i64, u64) = columns.take()?;
        let setup = format!("{:?}", columns.take::<(i64, i64, i64, i64, i64)>()?);
        let now = Basis { gold: gold.max(0).unsigned_abs(), changes, setup };
        let (gold, changes, setup, is_retired): (_, _, Option<String>, _) = columns.take()?;
        let then = setup.map(|setup| Basis { gold, changes, setup });
        Ok(Prospect { layer, unit, is_enabled, is_requested, now, then, is_retired })
    }
}

macro_rules! select_prospects {
    ($rest:literal) => {
        concat!(
            "SELECT l.id, l.unit, COALESCE(s.enabled, 1), COALESCE(s.requested, 0),
                (SELECT CAST(COALESCE(SUM(t.units), 0) AS BIGINT) FROM tally t WHERE t.layer = l.id AND t.units > 0 AND t.queue = $1)
                    - (SELECT COUNT(u.decision) FROM unit u WHERE u.layer = l.id AND u.test = 1),
                COALESCE((SELECT g.changes FROM search_log g WHERE g.layer = l.id), 0)
                    + (SELECT COUNT(*) FROM unit u WHERE u.layer = l.id AND u.search_stale = 1
                        AND u.batch IN (SELECT b.id FROM batch b WHERE b.project = l.project AND b.state = 'released')),
                l.schema_version, COALESCE(l.requires, 0),
                (SELECT CAST(COALESCE(SUM(u.id), 0) AS BIGINT) FROM unit u WHERE u.layer = l.id AND u.test = 1),
                (SELECT CAST(COALESCE(SUM(k.id % 1000003), 0) AS BIGINT) FROM knowledge_base k WHERE k.project = l.project AND k.state = 'ready'),
                (SELECT CAST(COALESCE(SUM(i.id % 1000003), 0) AS BIGINT) FROM inventory i WHERE i.layer = l.id AND i.state = 'ready'),
                COALESCE(m.gold, 0), COALESCE(m.changes, 0), m.setup, COALESCE(m.retired, 0)
             FROM layer l LEFT JOIN model_settings s ON s.layer = l.id
                LEFT JOIN model m ON m.id = (SELECT MAX(o.id) FROM model o WHERE o.layer = l.id) ",
            $rest
        )
    };
}

impl Prospect {
    pub async fn of(source: &mut impl Source, layer: i64) -> Result<Prospect> {
        query!(select_prospects!("WHERE l.id = $2"), Queue::Gold, layer).one(source).await
    }

    /// What a manager asked for goes first, and then what has waited longest.
    pub async fn first_due(source: &mut impl Source) -> Result<Option<i64>> {
        let all = query!(
            select_prospects!("ORDER BY COALESCE(s.requested, 0) DESC, COALESCE(m.id, 0), l.id"),
            Queue::Gold
        );
        Ok(all.all::<Prospect>(source).await?.into_iter().find(Prospect::is_due).map(|due| due.layer))
    }

    pub fn is_due(&self) -> bool {
        let is_outdated = |then: &Basis| {
            let has_changed = self.now.changes >= then.changes + self.step(then);
            self.now.gold >= FEWEST_UNITS && (self.is_retired || has_changed || self.now.setup != then.setup)
        };
        self.is_enabled
            && (self.is_requested || self.now.gold >= self.next_gold() || self.then.iter().any(is_outdated))
    }

    /// The gold at which it is trained next, if nothing else changes.
    pub fn next_gold(&self) -> u64 {
        self.then.as_ref().map_or(first_gold(self.unit), |then| then.gold + self.step(then))
    }

    /// A quarter more each time, so that all trainings together cost five times the last.
    fn step(&self, then: &Basis) -> u64 {
        (then.gold / 4).max(first_gold(self.unit) / 5)
    }
}

fn first_gold(unit: UnitKind) -> u64 {
    match unit {
        UnitKind::Sentence => 50,
        UnitKind::Paragraph => 20,
        UnitKind::Document => 10,
    }
}

/// Scores move by chance, so suggestions that have begun stop only when a model is plainly below the threshold.
pub(super) fn is_good_enough(score: &ModelScore, threshold: f64, has_begun: bool) -> bool {
    let plausible =
        score.interval.filter(|_| has_begun).map_or(score.value, |[_, high]| high.max(score.value));
    score.held_out_items >= FEWEST_HELD_OUT_ITEMS && plausible >= threshold
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_gold(gold: u64) -> Basis {
        Basis { gold, changes: gold, setup: String::new() }
    }

    #[test]
    fn suggestions_start_at_the_threshold_and_stop_only_plainly_below_it() {
        let score = |value: f64| ModelScore {
            value,
            interval: Some([value - 0.05, value + 0.05]),
            held_out_units: 40,
            held_out_items: 100,
            labels: Vec::new(),
        };
        let verdicts = |value| [false, true].map(|has_begun| is_good_enough(&score(value), 0.7, has_begun));
        assert_eq!([0.72, 0.67, 0.6].map(verdicts), [[true, true], [false, true], [false, false]]);
    }

    #[test]
    fn all_trainings_together_cost_a_few_times_the_last() {
        let (mut prospect, mut sizes) = (Prospect { is_enabled: true, ..Prospect::default() }, Vec::new());
        for gold in 0..=100_000 {
            prospect.now = with_gold(gold);
            if prospect.is_due() {
                sizes.push(gold);
                prospect.then = Some(prospect.now.clone());
            }
        }
        assert_eq!(sizes[..3], [50, 62, 77]);
        assert!(sizes.iter().sum::<u64>() < 500_000 && sizes[sizes.len() - 1] > 80_000, "{sizes:?}");
    }

    #[test]
    fn much_change_a_new_setup_and_retirement_call_for_a_training() {
        let settled = Prospect {
            is_enabled: true,
            now: with_gold(400),
            then: Some(with_gold(400)),
            ..Prospect::default()
        };
        let after = |change: fn(&mut Prospect)| {
            let mut prospect = settled.clone();
            change(&mut prospect);
            prospect.is_due()
        };
        assert!(!after(|it| it.now.changes += 99));
        assert!(after(|it| it.now.changes += 100));
        assert!(after(|it| it.now.setup = "other".into()));
        assert!(after(|it| it.is_retired = true));
        assert!(!after(|it| (it.is_retired, it.now.gold) = (true, 1)));
        assert!(!after(|it| (it.is_retired, it.is_enabled) = (true, false)));
    }
}
