//! Krippendorff's α for unitizing (Content Analysis, 2004), with tokens as the steps of the continuum. It
//! charges a near miss less than a wide one, and compares that with segments that are placed at random.
//!
//! The continuum is all units laid end to end. Observed disagreement is exact. Expected disagreement depends
//! slightly on the gaps that are too short to hold a segment. For one unit it is exact too. For more, the gaps
//! between units depend on an order that they do not have, so they are estimated for a random one.

use std::collections::BTreeMap;

use goldlens_model::LabelId;

use super::bootstrap::{Bootstrap, Figure, Undefined};
use super::counts::{Counts, Key, Kind, Row, UnitCounts};
use super::marking::Segment;

/// A gap of this length is taken to hold any segment, unless its own unit has a longer one.
const LONG_GAP: usize = 8;
/// The rows that `label_rows` gives.
const TERMS: usize = 6;

pub(super) fn count(counts: &mut UnitCounts, versions: &[Vec<(Segment, LabelId)>], tokens: usize) {
    let mut by_label: BTreeMap<LabelId, Vec<Vec<Segment>>> = BTreeMap::new();
    for (version, segments) in versions.iter().enumerate() {
        for (segment, label) in segments {
            let own =
                &mut by_label.entry(*label).or_insert_with(|| vec![Vec::new(); versions.len()])[version];
            match own.last_mut() {
                // The measure allows no overlap within one label.
                Some(last) if last.end > segment.start => last.end = last.end.max(segment.end),
                _ => own.push(segment.clone()),
            }
        }
    }
    for (label, versions) in by_label {
        let long = versions.iter().flatten().map(Segment::len).fold(LONG_GAP, usize::max);
        for (position, own) in versions.iter().enumerate() {
            for other in &versions[position + 1..] {
                counts.add(Kind::Distance, label, distance(own, other));
            }
            let (Some(first), Some(last)) = (own.first(), own.last()) else { continue };
            counts.add(Kind::VersionsWithLabel, label, 1);
            own.iter().for_each(|segment| counts.add_length(Kind::Segments, label, segment.len()));
            let (before, after) = (first.start, tokens - last.end);
            let inner = own.windows(2).map(|pair| (Kind::InnerGaps, pair[1].start - pair[0].end));
            let outer =
                [(Kind::EdgeGaps, before), (Kind::EdgeGaps, after), (Kind::JoinedGaps, before + after)];
            for (kind, gap) in inner.chain(outer).filter(|(_, gap)| *gap < long) {
                counts.add_length(kind, label, gap);
            }
        }
    }
}

/// The squared differences between the ends of segments that meet, and the squared length of any that meets none.
fn distance(first: &[Segment], second: &[Segment]) -> usize {
    let met = |segment: &Segment, others: &[Segment]| {
        others.partition_point(|other| other.end <= segment.start)
            ..others.partition_point(|other| other.start < segment.end)
    };
    let alone = |own: &[Segment], others| -> usize {
        own.iter().filter(|segment| met(segment, others).is_empty()).map(|segment| segment.len().pow(2)).sum()
    };
    let meeting = first.iter().flat_map(|a| {
        second[met(a, second)].iter().map(|b| a.start.abs_diff(b.start).pow(2) + a.end.abs_diff(b.end).pow(2))
    });
    meeting.sum::<usize>() + alone(first, second) + alone(second, first)
}

pub(super) fn alpha(bootstrap: &Bootstrap, counts: &Counts, label: Option<LabelId>) -> Figure {
    let units = counts.units() as f64;
    let versions: f64 = counts.weighted(Kind::Units, None, Key::versions).iter().sum();
    let mut rows = vec![counts.weighted(Kind::Tokens, None, Key::versions)];
    for label in label.map_or_else(|| counts.labels(Kind::Segments), |label| vec![label]) {
        rows.extend(label_rows(counts, Some(label), units, versions));
    }
    bootstrap.beyond_chance(&rows, &counts.row(Kind::Segments, label), Undefined::NothingMarked, |sums| {
        let (positions, mut observed, mut expected) = (sums[0], 0.0, 0.0);
        for &[distance, segments, lengths, squares, cubes, shortfall] in sums[1..].as_chunks::<TERMS>().0 {
            let on_segments = (segments - 1.0) / 3.0 * (2.0 * cubes - 3.0 * squares + lengths);
            // A gap of g holds a segment of l in g - l + 1 ways; `shortfall` undoes the terms below zero.
            let gaps = segments + versions / units;
            let in_gaps = squares * (positions - lengths + shortfall) - gaps * (cubes - squares);
            observed += distance;
            expected += (on_segments + in_gaps.max(0.0)) * positions
                / (positions * (positions - 1.0) - squares + lengths);
        }
        (observed, expected)
    })
}

fn label_rows(counts: &Counts, label: Option<LabelId>, units: f64, versions: f64) -> [Row; TERMS] {
    let length = |key: Key| f64::from(key.detail());
    let [segments, lengths, squares, cubes] =
        [0, 1, 2, 3].map(|power| counts.weighted(Kind::Segments, label, |key| length(key).powi(power)));
    let all_squares: f64 = squares.iter().sum();
    let mut shares: BTreeMap<u32, f64> = BTreeMap::new();
    for (key, count) in counts.entries(Kind::Segments, label) {
        *shares.entry(key.detail()).or_default() += count * length(key).powi(2) / all_squares;
    }
    let too_short = |gap: Key| -> f64 {
        let longer = shares.range(gap.detail() + 1..);
        longer.map(|(length, share)| f64::from(length - 1 - gap.detail()) * share).sum()
    };
    // A unit's edge is an end of the continuum, or else joins the next unit, which may have the label too.
    let at_end = 1.0 / units;
    let joins_label =
        (1.0 - at_end) * counts.row(Kind::VersionsWithLabel, label).iter().sum::<f64>() / versions;
    let gaps = [(Kind::InnerGaps, 1.0), (Kind::EdgeGaps, at_end), (Kind::JoinedGaps, joins_label)]
        .map(|(kind, weight)| counts.weighted(kind, label, |gap| weight * too_short(gap)));
    let shortfall = std::array::from_fn(|group| gaps.iter().map(|row| row[group]).sum());
    [counts.weighted(Kind::Distance, label, Key::per_partner), segments, lengths, squares, cubes, shortfall]
}
