//! The figures of a layer's own measures and choices, from counts.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use goldlens_model::Schema;
use serde::Serialize;

use super::bootstrap::{Bootstrap, Figure, Undefined};
use super::cells::CellKind;
use super::counts::{Counts, GROUPS, Kind, Row};
use super::layer_counts::values_of;
use super::measures::{Measurer, nominal_disagreement};
use super::report::Confusion;
use crate::measures::{Description, Facet, Measure, Score};

/// Of a choice whose values are open-ended.
const CELLS_LISTED: usize = 200;

/// One of a layer's own measures.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LayerFigure {
    /// Such as `las`, `b_cubed` or `feature:polarity`.
    pub name: String,
    pub title: String,
    #[serde(flatten)]
    pub figure: Figure,
    /// What the figure's count is of.
    #[serde(skip)]
    pub noun: &'static str,
    #[serde(skip)]
    pub meaning: &'static str,
    /// `None` for the exact span F1.
    #[serde(skip)]
    pub measure: Option<Measure>,
}

/// How alike people choose among tags, relations, roles or other values.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ChoiceAgreement {
    /// `tags`, `senses`, `referents`, `chaining`, `relations`, `roles`, `arcs` or `feature:NAME`.
    pub name: String,
    /// Where both made the choice. Null for senses, which differ from word to word.
    pub nominal_alpha: Option<Figure>,
    /// The commonest first. Empty for senses.
    pub values: Vec<ValueAgreement>,
    /// The fullest first. For senses, the 200 commonest differences.
    pub confusion: Vec<Confusion>,
    #[serde(skip)]
    pub facet: Facet,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ValueAgreement {
    pub value: String,
    /// Of the times that one person chose it, the share in which the other did too.
    pub f1: Figure,
}

impl LayerFigure {
    /// The one figure that stands for the layer.
    pub fn headline(schema: &Schema, counts: &Counts) -> LayerFigure {
        Measurer { counts, bootstrap: &Bootstrap::new(counts), label: None, is_pair: false }.headline(schema)
    }

    /// Whether it is not worth a reader's attention: a feature that nobody gave, or words that all divide alike.
    pub fn is_idle(&self) -> bool {
        matches!(
            (self.measure, self.figure.value),
            (Some(Measure::Feature(_)), None) | (Some(Measure::Words), Some(1.0))
        )
    }
}

impl Measurer<'_> {
    pub fn headline(&self, schema: &Schema) -> LayerFigure {
        let of_mentions = || LayerFigure {
            name: "exact_f1".into(),
            title: "Span F1, exact".into(),
            figure: self.span_f1(Kind::Exact),
            noun: "mention",
            meaning: "The share of mentions that the other person marked just so.",
            measure: None,
        };
        Measure::headline(schema).map_or_else(of_mentions, |measure| self.layer_figure(schema, measure))
    }

    pub fn layer_figures(&self, schema: &Schema) -> Vec<LayerFigure> {
        Measure::of(schema).into_iter().map(|measure| self.layer_figure(schema, measure)).collect()
    }

    /// One of a measure's ratios. Its count is of the items of the key, of the response, or of both.
    pub fn ratio(&self, measure: Measure, sides: [bool; 2], pick: impl Fn(Score) -> f64) -> Figure {
        let rows: Vec<Row> = measure.parts().iter().flat_map(|part| self.tally(*part)).collect();
        let [_, key, _, response] =
            self.tally(if measure.is_of_chains() { Measure::Mention } else { measure });
        let counted =
            std::array::from_fn(|at| f64::from(sides[0]) * key[at] + f64::from(sides[1]) * response[at]);
        let if_none = match measure {
            _ if measure.is_of_chains() && counted != [0.0; GROUPS] => Undefined::NoChains,
            Measure::Accuracy | Measure::Feature(_) => Undefined::NothingShared,
            _ => Undefined::NothingMarked,
        };
        let is_empty = counted == [0.0; GROUPS];
        self.bootstrap.fraction(&rows, &counted, |sums| {
            measure.derive(sums).filter(|_| !is_empty).map(&pick).ok_or(if_none)
        })
    }

    fn layer_figure(&self, schema: &Schema, measure: Measure) -> LayerFigure {
        let figure = self.ratio(measure, [true, !measure.is_accuracy()], |score| measure.value(score));
        let Description { name, title, noun, meaning } = measure.describe(schema);
        LayerFigure { name, title, figure, noun, meaning, measure: Some(measure) }
    }

    fn tally(&self, measure: Measure) -> [Row; 4] {
        let mut rows = [[0.0; GROUPS]; 4];
        for (key, count) in self.counts.entries(Kind::Measured, Some(measure.number())) {
            rows[key.detail() as usize % 4][key.group()] +=
                count * if self.is_pair { 1.0 } else { key.per_partner() };
        }
        rows
    }
}

impl ChoiceAgreement {
    /// Only the kinds of choice that somebody has made.
    pub(super) fn all(schema: &Schema, counts: &Counts) -> Vec<ChoiceAgreement> {
        let all = Facet::of(schema).into_iter().map(|facet| ChoiceAgreement::new(schema, counts, facet));
        all.filter(|choices| !choices.confusion.is_empty()).collect()
    }

    /// The count of a cell; `other` matters only where the values differ.
    pub fn cell(&self, kind: CellKind, value: &str, other: &str) -> u64 {
        Confusion::count_in(&self.confusion, kind, value, other)
    }

    /// The matrix's columns that are not values, with their headings.
    pub fn other_columns(&self) -> impl Iterator<Item = (CellKind, &'static str)> + use<> {
        let partners = self.facet.if_partners_differ().map(|heading| (CellKind::Link, heading));
        partners.into_iter().chain([(CellKind::NotMarked, self.facet.if_alone())])
    }

    fn new(schema: &Schema, counts: &Counts, facet: Facet) -> ChoiceAgreement {
        let of_facet = |kind| counts.named(kind).filter(|(key, ..)| key.label() == facet.number());
        // How often each value was chosen alike, against another, and alone.
        let mut chosen: BTreeMap<&str, [Row; 3]> = BTreeMap::new();
        for (row, kind) in
            [Kind::ChosenAlike, Kind::ChosenOtherwise, Kind::ChosenAlone].into_iter().enumerate()
        {
            for (key, value, count) in of_facet(kind) {
                chosen.entry(value).or_default()[row][key.group()] += count as f64 * key.per_partner();
            }
        }
        let bootstrap = if chosen.len() > 20 { Bootstrap::quick(counts) } else { Bootstrap::new(counts) };
        let values = chosen.iter().map(|(value, rows)| {
            let all = total(rows);
            let f1 = bootstrap.share(rows[0], all, &all, Undefined::NothingMarked);
            ValueAgreement { value: values_of(schema, value).collect(), f1 }
        });
        let mut values: Vec<ValueAgreement> = values.collect();
        values.sort_by(|a, b| (b.f1.count, &a.value).cmp(&(a.f1.count, &b.value)));

        let mut cells: Vec<_> = of_facet(Kind::ChoiceCell).collect();
        cells.sort_by_key(|(.., count)| Reverse(*count));
        cells.truncate(if facet.is_closed() { usize::MAX } else { CELLS_LISTED });
        let confusion = cells.into_iter().filter_map(|(key, text, count)| {
            let (mut values, kind) = (values_of(schema, text), CellKind::numbered(key.detail())?);
            Some(Confusion { kind, label: values.next()?, other: values.next(), count: count.unsigned_abs() })
        });
        ChoiceAgreement {
            name: facet.name(schema),
            nominal_alpha: facet.is_closed().then(|| alpha(counts, chosen.values())),
            values,
            confusion: confusion.collect(),
            facet,
        }
    }
}

fn alpha<'a>(counts: &Counts, chosen: impl Iterator<Item = &'a [Row; 3]>) -> Figure {
    let (alike, shared): (Vec<Row>, Vec<Row>) = chosen.map(|rows| (rows[0], total(&rows[..2]))).unzip();
    let rows = [vec![total(&shared), total(&alike)], shared].concat();
    Bootstrap::new(counts).beyond_chance(&rows, &rows[0], Undefined::NothingShared, nominal_disagreement)
}

fn total(rows: &[Row]) -> Row {
    std::array::from_fn(|group| rows.iter().map(|row| row[group]).sum())
}
