//! Whether one of ten sections departs from the others.
//!
//! Units are dealt to the sections at random many times over, and each section is held against the *furthest*
//! section of every deal (Westfall and Young's max-T), which corrects for there being ten.

use super::PaperInterval;
use crate::lots::Lots;
use crate::measures::Measure;

pub const SECTIONS: usize = 10;
/// The share of uniform deliveries that may be flagged, over all their layers and partitions.
const FALSE_ALARMS: f64 = 0.005;
/// More units than this are dealt in runs. A multiple of `SECTIONS`, so no run lies in two.
const MOST_DEALT: usize = 1000;
const Z_OF_99: f64 = 2.5758;
/// One-sided, for a power of 90%.
const Z_OF_POWER: f64 = 1.2816;

/// The numbers that [`Measure::derive`] takes, for a measure of up to three parts.
pub(super) type Sums = [f64; 12];

pub(super) struct Departures {
    pub p: [f64; SECTIONS],
    /// A section with a p of at most this departs.
    pub level: f64,
    pub detectable: Option<f64>,
}

impl PaperInterval {
    /// `None` for fewer than two scores.
    pub fn of(scores: &[f64]) -> Option<PaperInterval> {
        let count = scores.len() as f64;
        let mean = scores.iter().sum::<f64>() / count;
        let deviation =
            (scores.iter().map(|score| (score - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt();
        (scores.len() > 1).then(|| PaperInterval {
            mean,
            deviation,
            half_width: Z_OF_99 * deviation / count.sqrt(),
        })
    }
}

/// Runs that differ in length by one at most.
pub(super) fn cut<T>(items: &[T], runs: usize) -> impl Iterator<Item = &[T]> {
    (0..runs).map(move |run| &items[run * items.len() / runs..(run + 1) * items.len() / runs])
}

pub(super) fn total<'a>(units: impl IntoIterator<Item = &'a Sums>) -> Sums {
    units.into_iter().fold([0.0; 12], |sum, unit| std::array::from_fn(|at| sum[at] + unit[at]))
}

pub(super) fn value(measure: Measure, sums: &Sums) -> Option<f64> {
    measure.derive(sums).map(|score| measure.value(score))
}

/// There are at least `SECTIONS` units, and this is one of so many `tests`.
pub(super) fn departures(measure: Measure, units: &[Sums], tests: usize) -> Departures {
    let units: Vec<Sums> = cut(units, units.len().min(MOST_DEALT)).map(total).collect();
    let (mut pulls, reach) = pulls(measure, &units);
    let count = units.len() as f64;
    let spread = (pulls.iter().map(|pull| pull * pull).sum::<f64>() / (count - 1.0)).sqrt();
    let level = FALSE_ALARMS / tests as f64;
    if spread < 1e-9 * reach {
        // Every unit scores the same, so a section stands out as soon as it has a few items.
        let items = total(&units)[1] / SECTIONS as f64;
        return Departures {
            p: [1.0; SECTIONS],
            level,
            detectable: Some(12.0 / items).filter(|drop| *drop <= 1.0),
        };
    }
    let error = |size: f64| spread * (size * (1.0 - size / count)).sqrt();
    let distances = |pulls: &[f64]| -> Vec<f64> {
        cut(pulls, SECTIONS).map(|run| run.iter().sum::<f64>().abs() / error(run.len() as f64)).collect()
    };
    let (observed, mut lots) = (distances(&pulls), Lots::new(0, "sections"));
    let deals = (600 * tests).clamp(2000, 30_000);
    let deal = |_| {
        lots.shuffle_front(&mut pulls, units.len() - units.len() / SECTIONS);
        distances(&pulls).into_iter().fold(0.0, f64::max)
    };
    let mut furthest: Vec<f64> = (1..deals).map(deal).collect();
    furthest.sort_by(|a, b| b.total_cmp(a));
    let p = std::array::from_fn(|section| {
        (1 + furthest.partition_point(|far| *far >= observed[section] - 1e-9)) as f64 / deals as f64
    });
    // A section that departs by d errors also widens the spread, and is then seen at d / √(1 + d²/n).
    let critical = ((level * deals as f64) as usize).checked_sub(1).map(|rank| furthest[rank] + Z_OF_POWER);
    let needed =
        critical.filter(|seen| seen * seen < count).map(|seen| seen / (1.0 - seen * seen / count).sqrt());
    let share = 1.0 / SECTIONS as f64;
    let detectable = needed.map(|needed| needed * error(count * share) / (reach * share * (1.0 - share)));
    Departures { p, level, detectable }
}

/// How far each unit pulls the score from its level, adding up to nothing; and what they would add up to if
/// every unit's score rose by one. Long units are damped, since a document's difficulty does not average out.
fn pulls(measure: Measure, units: &[Sums]) -> (Vec<f64>, f64) {
    const STEP: f64 = 1e-3;
    let all = total(units);
    let level = value(measure, &all).unwrap_or_default();
    let size = |sums: &Sums| sums[1] + sums[3];
    let weight = |unit: &Sums| 1.0 / (1.0 + size(unit) * units.len() as f64 / size(&all).max(1.0));
    let pull = |unit: &Sums| {
        let moved = value(measure, &std::array::from_fn(|at| all[at] + STEP * unit[at])).unwrap_or_default();
        weight(unit) * (moved - level) / STEP
    };
    let reaches = || units.iter().map(|unit| weight(unit) * size(unit) / size(&all).max(1.0));
    let (pulls, reach): (Vec<f64>, f64) =
        (units.iter().map(pull).collect(), reaches().sum::<f64>().max(1e-9));
    let drift = pulls.iter().sum::<f64>() / reach;
    (pulls.iter().zip(reaches()).map(|(pull, own)| pull - drift * own).collect(), reach)
}

/// The chance that one of ten scores lies as far from the other nine as this one, going by their own spread:
/// Student's t with 8 degrees of freedom, times ten.
pub(super) fn outlier_chance(scores: &[f64; SECTIONS], section: usize) -> f64 {
    let mut others = scores.to_vec();
    let own = others.remove(section);
    let Some(PaperInterval { mean, deviation, .. }) = PaperInterval::of(&others) else { return 1.0 };
    let angle = (own - mean).abs().atan2(deviation * (8.0 * 10.0 / 9.0_f64).sqrt());
    let square = angle.cos().powi(2);
    let within = angle.sin() * (1.0 + square * (1.0 / 2.0 + square * (3.0 / 8.0 + square * 5.0 / 16.0)));
    SECTIONS as f64 * (1.0 - within)
}
