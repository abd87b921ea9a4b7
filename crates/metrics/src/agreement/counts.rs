//! Whole numbers that add up over units. Each unit falls into one of a few groups, which are counted apart so
//! that the bootstrap can resample them.

use goldlens_model::{LabelId, Schema};

use crate::measures::{Measure, Tallies};

pub(super) const GROUPS: usize = 32;

/// One count in each group.
pub(super) type Row = [f64; GROUPS];

/// The label of a token outside every mention, and of a count that is not about a label.
pub(super) const NO_LABEL: LabelId = 0;

/// The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Units = 0,
    Tokens = 1,
    Mentions = 2,
    /// This and the next three count pairs of mentions.
    Exact = 3,
    Overlapping = 4,
    Linked = 5,
    SameLink = 6,
    /// Tokens, once for each version.
    Labelled = 7,
    /// Tokens, once for each pair of versions that give them one label.
    Agreeing = 8,
    LabelledByFirst = 9,
    LabelledBySecond = 10,
    ReferenceMentions = 11,
    Distance = 12,
    VersionsWithLabel = 13,
    /// This and the next three are kept by length.
    Segments = 14,
    InnerGaps = 15,
    EdgeGaps = 16,
    JoinedGaps = 17,
    Cell = 18,
    /// The label is a measure's number, and the detail says which number of its tally this is.
    Measured = 19,
    /// This and the next three have a facet's number as their label, and a name.
    ChosenAlike = 20,
    ChosenOtherwise = 21,
    ChosenAlone = 22,
    ChoiceCell = 23,
}

/// From the top: 6 bits of kind, 10 of versions, 19 of label, 24 of detail and 5 of group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(pub u64);

/// For a count that is about values which have no ids, such as tags and senses.
pub(super) type Name = (Key, String);

impl Key {
    fn new(kind: Kind, versions: usize, label: LabelId, detail: u32, group: usize) -> Key {
        let head = (kind as u64) << 58 | (versions.min(1023) as u64) << 48;
        Key(head | u64::from(label & 0x7_ffff) << 29 | u64::from(detail & 0xff_ffff) << 5 | group as u64)
    }

    fn kind(self) -> u64 {
        self.0 >> 58
    }

    /// How many people annotated the unit.
    pub fn versions(self) -> f64 {
        (self.0 >> 48 & 1023) as f64
    }

    /// Weighs a count over pairs so that each version counts once, however many others it is compared with.
    pub fn per_partner(self) -> f64 {
        1.0 / (self.versions() - 1.0)
    }

    pub fn label(self) -> LabelId {
        (self.0 >> 29 & 0x7_ffff) as LabelId
    }

    pub fn detail(self) -> u32 {
        (self.0 >> 5 & 0xff_ffff) as u32
    }

    /// Whether the two differ in their group at most.
    pub fn is_in_row_of(self, other: Key) -> bool {
        self.0 >> 5 == other.0 >> 5
    }

    pub fn group(self) -> usize {
        self.0 as usize % GROUPS
    }
}

/// What is counted in some units. In order of key, with no zeros.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub(super) plain: Vec<(Key, i64)>,
    pub(super) named: Vec<(Name, i64)>,
}

impl Counts {
    /// Counts nothing but the unit itself.
    pub fn of_unit(unit: u64) -> Counts {
        UnitCounts::new(unit, 2).finish()
    }

    pub fn is_empty(&self) -> bool {
        self.plain.is_empty() && self.named.is_empty()
    }

    pub fn units(&self) -> u64 {
        self.of_kind(Kind::Units).iter().map(|(_, count)| count).sum::<i64>().unsigned_abs()
    }

    /// Only what the exact span F1 and the layer's headline measure need.
    pub fn for_headline(&self, schema: &Schema) -> Counts {
        let kept = [Kind::Units, Kind::Mentions, Kind::Exact].into_iter().flat_map(|kind| self.of_kind(kind));
        let unlabelled = kept.map(|&(key, count)| (Key(key.0 & !(0x7_ffff << 29)), count));
        let headline = Measure::headline(schema);
        // The measures of chains are counted in mentions.
        let parts = || headline.iter().flat_map(Measure::parts).chain(headline.and(Some(&Measure::Mention)));
        let measured = self.of_kind(Kind::Measured).iter().copied();
        let measured = measured.filter(|(key, _)| parts().any(|part| part.number() == key.label()));
        let plain = Pile { entries: unlabelled.chain(measured).collect(), tidy: 0 };
        Counts { plain: plain.total(), named: Vec::new() }
    }

    pub(super) fn named(&self, kind: Kind) -> impl Iterator<Item = (Key, &str, i64)> {
        let of_kind = self.named.iter().filter(move |((key, _), _)| key.kind() == kind as u64);
        of_kind.map(|((key, name), count)| (*key, name.as_str(), *count))
    }

    pub(super) fn of_kind(&self, kind: Kind) -> &[(Key, i64)] {
        let from = |kind: u64| self.plain.partition_point(|(key, _)| key.kind() < kind);
        &self.plain[from(kind as u64)..from(kind as u64 + 1)]
    }

    /// The counts of one kind, for one label or for all.
    pub(super) fn entries(&self, kind: Kind, label: Option<LabelId>) -> impl Iterator<Item = (Key, f64)> {
        // Within a kind, keys go by versions and then by label.
        let mut rest = self.of_kind(kind);
        let runs = std::iter::from_fn(move || {
            let versions = rest.first()?.0.versions();
            let run = rest.split_off(..rest.partition_point(|(key, _)| key.versions() == versions))?;
            let from = |label| run.partition_point(|(key, _)| key.label() < label);
            Some(label.map_or(run, |label| &run[from(label)..from(label + 1)]))
        });
        runs.flatten().map(|&(key, count)| (key, count as f64))
    }

    pub(super) fn weighted(&self, kind: Kind, label: Option<LabelId>, weight: impl Fn(Key) -> f64) -> Row {
        let mut row = [0.0; GROUPS];
        self.entries(kind, label).for_each(|(key, count)| row[key.group()] += count * weight(key));
        row
    }

    pub(super) fn row(&self, kind: Kind, label: Option<LabelId>) -> Row {
        self.weighted(kind, label, |_| 1.0)
    }

    pub(super) fn labels(&self, kind: Kind) -> Vec<LabelId> {
        let mut labels: Vec<LabelId> = self.of_kind(kind).iter().map(|(key, _)| key.label()).collect();
        labels.dedup();
        labels.sort_unstable();
        labels.dedup();
        labels
    }
}

/// A sum in the making. Adding costs as much as what is added, however large the sum is.
#[derive(Clone, Debug, Default)]
pub struct RunningCounts {
    plain: Pile<Key>,
    named: Pile<Name>,
}

impl RunningCounts {
    pub fn add(&mut self, counts: &Counts) {
        self.change(counts, 1);
    }

    pub fn subtract(&mut self, counts: &Counts) {
        self.change(counts, -1);
    }

    pub fn total(self) -> Counts {
        Counts { plain: self.plain.total(), named: self.named.total() }
    }

    fn change(&mut self, counts: &Counts, sign: i64) {
        self.plain.extend(counts.plain.iter().map(|&(key, count)| (key, sign * count)));
        self.named.extend(counts.named.iter().map(|(name, count)| (name.clone(), sign * count)));
    }
}

#[derive(Clone, Debug, Default)]
struct Pile<K> {
    entries: Vec<(K, i64)>,
    /// The length after the last tidying.
    tidy: usize,
}

impl<K: Ord> Pile<K> {
    fn total(mut self) -> Vec<(K, i64)> {
        self.tidy_up();
        self.entries
    }

    fn extend(&mut self, entries: impl IntoIterator<Item = (K, i64)>) {
        self.entries.extend(entries);
        if self.entries.len() > 2 * self.tidy + 4096 {
            self.tidy_up();
        }
    }

    fn tidy_up(&mut self) {
        self.entries.sort_by(|a, b| a.0.cmp(&b.0));
        self.entries.dedup_by(|next, kept| {
            let is_same = next.0 == kept.0;
            kept.1 += if is_same { next.1 } else { 0 };
            is_same
        });
        self.entries.retain(|(_, count)| *count != 0);
        self.tidy = self.entries.len();
    }
}

impl<'a> std::iter::Sum<&'a Counts> for Counts {
    fn sum<I: Iterator<Item = &'a Counts>>(parts: I) -> Counts {
        let mut sum = RunningCounts::default();
        parts.for_each(|part| sum.add(part));
        sum.total()
    }
}

/// One unit's counts in the making.
pub(super) struct UnitCounts {
    sum: RunningCounts,
    versions: usize,
    group: usize,
}

impl UnitCounts {
    pub fn new(unit: u64, versions: usize) -> UnitCounts {
        let mut counts = UnitCounts::blank(unit, versions);
        counts.add(Kind::Units, NO_LABEL, 1);
        counts
    }

    /// Without the unit itself, for adding to counts that have it.
    pub fn blank(unit: u64, versions: usize) -> UnitCounts {
        // Multiplying by the golden ratio spreads neighbours evenly, and follows no period in the data.
        let group = (unit.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - GROUPS.ilog2())) as usize;
        UnitCounts { sum: RunningCounts::default(), versions, group }
    }

    pub fn add(&mut self, kind: Kind, label: LabelId, count: usize) {
        self.sum.plain.extend([(Key::new(kind, self.versions, label, 0, self.group), count as i64)]);
    }

    pub fn add_length(&mut self, kind: Kind, label: LabelId, length: usize) {
        self.sum.plain.extend([(Key::new(kind, 0, label, length as u32, self.group), 1)]);
    }

    /// Cells have no interval, so they need no groups.
    pub fn add_cell(&mut self, label: LabelId, detail: u32) {
        self.sum.plain.extend([(Key::new(Kind::Cell, 0, label, detail, 0), 1)]);
    }

    pub fn add_tallies(&mut self, tallies: &Tallies) {
        for (measure, tally) in tallies.iter() {
            let key = |detail| Key::new(Kind::Measured, self.versions, measure.number(), detail, self.group);
            self.sum.plain.extend((0..).map(key).zip(tally.numbers()));
        }
    }

    pub fn add_named(&mut self, kind: Kind, facet: u32, name: String) {
        self.sum.named.extend([((Key::new(kind, self.versions, facet, 0, self.group), name), 1)]);
    }

    pub fn add_choice_cell(&mut self, facet: u32, detail: u32, name: String) {
        self.sum.named.extend([((Key::new(Kind::ChoiceCell, 0, facet, detail, 0), name), 1)]);
    }

    pub fn finish(self) -> Counts {
        self.sum.total()
    }
}
