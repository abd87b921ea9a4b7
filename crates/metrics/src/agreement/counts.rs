//! Whole numbers that add up over units. Each unit falls into one of a few groups, which are counted apart so
//! that the bootstrap can resample them.

use goldlens_model::LabelId;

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
}

/// From the top: 6 bits of kind, 10 of versions, 19 of label, 24 of detail and 5 of group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(u64);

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
pub struct Counts(Vec<(Key, i64)>);

impl Counts {
    /// Counts nothing but the unit itself.
    pub fn of_unit(unit: u64) -> Counts {
        UnitCounts::new(unit, 2).finish()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn units(&self) -> u64 {
        self.of_kind(Kind::Units).iter().map(|(_, count)| count).sum::<i64>().unsigned_abs()
    }

    /// Only what the exact span F1 needs.
    pub fn for_span_f1(&self) -> Counts {
        let kept = [Kind::Units, Kind::Mentions, Kind::Exact].into_iter().flat_map(|kind| self.of_kind(kind));
        let unlabelled = kept.map(|&(key, count)| (Key(key.0 & !(0x7_ffff << 29)), count));
        RunningCounts { entries: unlabelled.collect(), tidy: 0 }.total()
    }

    pub(super) fn of_kind(&self, kind: Kind) -> &[(Key, i64)] {
        let from = |kind: u64| self.0.partition_point(|(key, _)| key.kind() < kind);
        &self.0[from(kind as u64)..from(kind as u64 + 1)]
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

    /// Each key as its distance from the one before, then its count, in LEB128.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (mut bytes, mut previous) = (Vec::with_capacity(self.0.len() * 3), 0);
        for &(Key(key), count) in &self.0 {
            for mut number in [key - std::mem::replace(&mut previous, key), count.cast_unsigned()] {
                while number >= 0x80 {
                    bytes.push(number as u8 | 0x80);
                    number >>= 7;
                }
                bytes.push(number as u8);
            }
        }
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Counts {
        let numbers = bytes.split_inclusive(|byte| *byte < 0x80);
        let mut numbers =
            numbers.map(|digits| digits.iter().rfold(0u64, |sum, digit| sum << 7 | u64::from(digit & 0x7f)));
        let (mut entries, mut key) = (Vec::with_capacity(bytes.len() / 2), 0u64);
        while let (Some(distance), Some(count)) = (numbers.next(), numbers.next()) {
            key = key.saturating_add(distance);
            entries.push((Key(key), count.cast_signed()));
        }
        Counts(entries)
    }
}

/// A sum in the making. Adding costs as much as what is added, however large the sum is.
#[derive(Clone, Debug, Default)]
pub struct RunningCounts {
    entries: Vec<(Key, i64)>,
    /// The length after the last tidying.
    tidy: usize,
}

impl RunningCounts {
    pub fn add(&mut self, counts: &Counts) {
        self.extend(counts.0.iter().copied());
    }

    pub fn subtract(&mut self, counts: &Counts) {
        self.extend(counts.0.iter().map(|&(key, count)| (key, -count)));
    }

    pub fn total(mut self) -> Counts {
        self.tidy_up();
        Counts(self.entries)
    }

    fn extend(&mut self, entries: impl IntoIterator<Item = (Key, i64)>) {
        self.entries.extend(entries);
        if self.entries.len() > 2 * self.tidy + 4096 {
            self.tidy_up();
        }
    }

    fn tidy_up(&mut self) {
        self.entries.sort_by_key(|(key, _)| *key);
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
        // Multiplying by the golden ratio spreads neighbours evenly, and follows no period in the data.
        let group = (unit.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - GROUPS.ilog2())) as usize;
        let mut counts = UnitCounts { sum: RunningCounts::default(), versions, group };
        counts.add(Kind::Units, NO_LABEL, 1);
        counts
    }

    pub fn add(&mut self, kind: Kind, label: LabelId, count: usize) {
        self.sum.extend([(Key::new(kind, self.versions, label, 0, self.group), count as i64)]);
    }

    pub fn add_length(&mut self, kind: Kind, label: LabelId, length: usize) {
        self.sum.extend([(Key::new(kind, 0, label, length as u32, self.group), 1)]);
    }

    /// Cells have no interval, so they need no groups.
    pub fn add_cell(&mut self, label: LabelId, detail: u32) {
        self.sum.extend([(Key::new(Kind::Cell, 0, label, detail, 0), 1)]);
    }

    pub fn finish(self) -> Counts {
        self.sum.total()
    }
}
