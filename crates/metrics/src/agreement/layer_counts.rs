//! What is counted in one unit beyond its mentions: the layer's own measures, and who chose what.

use std::borrow::Cow;

use goldlens_model::{Annotation, Schema, Span};

use super::cells::CellKind;
use super::comparison::Comparison;
use super::counts::{Counts, Kind, UnitCounts};
use crate::measures::{Choice, Facet, Pick, Standing, composed, score, score_choices};

/// Stands before the id of an arc label, which is stored so that a rename touches no count.
const BY_ID: char = '\u{1}';
/// Stands between the two values of a cell.
const AGAINST: char = '\0';

/// A cell in the confusion matrix of one kind of choice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChoiceCell {
    facet: Facet,
    kind: CellKind,
    /// As they are stored, and in that order.
    values: String,
}

impl Comparison {
    /// Adds the layer's own measures of the versions that were compared. Of two, the earlier is the key.
    pub fn add_layer(&mut self, unit: u64, schema: &Schema, versions: &[Annotation]) {
        let mut overall = UnitCounts::blank(unit, versions.len());
        for (positions, counts) in &mut self.pairs {
            let sides = positions.map(|position| &versions[position]);
            let mut visit = |choice| count_choice(&mut overall, schema, &choice);
            let tallies = score_choices(schema, Standing::Peer, sides, &mut visit);
            let mut pair = UnitCounts::blank(unit, versions.len());
            pair.add_tallies(&tallies);
            overall.add_tallies(&tallies);
            *counts = [&*counts, &pair.finish()].into_iter().sum();
        }
        self.overall = [&self.overall, &overall.finish()].into_iter().sum();
    }
}

impl Counts {
    /// Adds the layer's own measures to what [`compare_with_reference`](super::compare_with_reference) gave.
    pub fn with_layer(
        self,
        unit: u64,
        schema: &Schema,
        version: &Annotation,
        reference: &Annotation,
    ) -> Counts {
        let mut counts = UnitCounts::blank(unit, 2);
        counts.add_tallies(&score(schema, reference, version));
        [self, counts.finish()].iter().sum()
    }

    /// The numbers of the cells that hold anything, of labels and of choices.
    pub fn cell_numbers(&self) -> Vec<i64> {
        let of_choices =
            self.named(Kind::ChoiceCell).map(|(key, text, _)| number(key.label(), key.detail(), text));
        let mut numbers: Vec<i64> = self.cells().map(|(cell, _)| cell.number()).chain(of_choices).collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }
}

impl ChoiceCell {
    /// `other` matters only where the values differ.
    pub fn new(schema: &Schema, facet: Facet, kind: CellKind, value: &str, other: &str) -> ChoiceCell {
        let value = stored(schema, facet, value);
        let values = match kind {
            CellKind::Label => {
                let mut both = [value, stored(schema, facet, other)];
                both.sort();
                format!("{}{AGAINST}{}", both[0], both[1])
            }
            _ => value.into_owned(),
        };
        ChoiceCell { facet, kind, values }
    }

    /// Can be stored. It is negative, unlike that of a cell of labels.
    pub fn number(&self) -> i64 {
        number(self.facet.number(), self.kind as u32, &self.values)
    }

    pub fn facet(&self) -> Facet {
        self.facet
    }

    /// A span in each place that falls into this cell between any two of the versions, in reading order.
    pub fn places<'a>(&self, schema: &Schema, versions: &'a [Annotation]) -> Vec<&'a Span> {
        let mut places: Vec<&Span> = Vec::new();
        for (position, first) in versions.iter().enumerate() {
            for second in &versions[position + 1..] {
                score_choices(schema, Standing::Peer, [first, second], &mut |choice| {
                    if cells(schema, &choice).any(|cell| cell == *self) {
                        places.extend(choice.picks.iter().flatten().map(|pick| pick.span));
                    }
                });
            }
        }
        places.sort_by_key(|span| (span.range(), span.morpheme));
        places.dedup_by(|a, b| a.is_at(b));
        places
    }
}

fn count_choice(counts: &mut UnitCounts, schema: &Schema, choice: &Choice) {
    let facet = choice.facet;
    for cell in cells(schema, choice) {
        counts.add_choice_cell(facet.number(), cell.kind as u32, cell.values);
    }
    if facet.is_closed() {
        let kind = match choice.picks {
            [Some(a), Some(b)] if a.value == b.value => Kind::ChosenAlike,
            [Some(_), Some(_)] => Kind::ChosenOtherwise,
            _ => Kind::ChosenAlone,
        };
        for pick in choice.picks.iter().flatten() {
            counts.add_named(kind, facet.number(), stored(schema, facet, pick.value).into_owned());
        }
    }
}

/// Where the values are open-ended, only differences are kept: the rest would be as large as the inventory.
fn cells<'a>(schema: &'a Schema, choice: &Choice<'a>) -> impl Iterator<Item = ChoiceCell> + use<'a> {
    let Choice { facet, picks, partners_differ } = *choice;
    let [first, second] = picks.map(|pick| pick.map(|Pick { value, .. }| value));
    let kinds = match (first, second) {
        (Some(a), Some(b)) if a != b => [Some(CellKind::Label), None],
        (Some(_), Some(_)) => {
            [facet.is_closed().then_some(CellKind::Same), partners_differ.then_some(CellKind::Link)]
        }
        _ => [Some(CellKind::NotMarked), None],
    };
    let (value, other) = (first.or(second).unwrap_or_default(), second.unwrap_or_default());
    kinds.into_iter().flatten().map(move |kind| ChoiceCell::new(schema, facet, kind, value, other))
}

fn stored<'a>(schema: &Schema, facet: Facet, value: &'a str) -> Cow<'a, str> {
    if matches!(facet, Facet::Relations | Facet::Roles | Facet::Arcs) {
        let (name, subtype) = schema.split_subtype(value);
        let named = schema.arc_labels.iter().filter(|label| label.name == name);
        if let Some(label) =
            named.min_by_key(|label| label.merged_into).and_then(|label| schema.label(label.id))
        {
            return format!("{BY_ID}{}{subtype}", label.id).into();
        }
    }
    match composed(value) {
        value if value.contains([BY_ID, AGAINST]) => value.replace([BY_ID, AGAINST], "\u{fffd}").into(),
        value => value,
    }
}

/// The one or two values of a stored text, by today's names.
pub(super) fn values_of(schema: &Schema, text: &str) -> impl Iterator<Item = String> {
    text.split(AGAINST).map(|value| match value.strip_prefix(BY_ID).map(String::from) {
        Some(mut label) => {
            schema.decode_label(&mut label);
            label
        }
        None => value.into(),
    })
}

/// FNV-1a. Whoever opens a cell compares its units again, so two cells may share a number.
fn number(facet: u32, kind: u32, values: &str) -> i64 {
    let bytes = (facet << 3 | kind).to_le_bytes().into_iter().chain(values.bytes());
    let hash = bytes
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    u64::cast_signed(hash) | i64::MIN
}
