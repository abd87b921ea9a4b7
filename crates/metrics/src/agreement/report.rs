//! The figures that people read, from counts.

use goldlens_model::{LabelId, Schema};
use serde::Serialize;

use super::bootstrap::{Bootstrap, Figure, Undefined};
use super::cells::CellKind;
use super::counts::{Counts, Kind};
use super::layer_report::{ChoiceAgreement, LayerFigure};
use super::measures::Measurer;
use super::pairs::Disagreement;
use super::unitizing;
use crate::measures::Measure;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Agreement {
    #[serde(flatten)]
    pub measures: Measures,
    /// On token labels, pooled over the pairs.
    pub cohen_kappa: Figure,
    pub pairs: Vec<PairAgreement>,
    pub labels: Vec<LabelAgreement>,
    /// The cells that hold anything.
    pub confusion: Vec<Confusion>,
    /// On what annotators choose besides the labels of spans.
    pub choices: Vec<ChoiceAgreement>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Measures {
    /// Those with two versions or more.
    pub units: u64,
    /// The one figure that stands for the layer.
    pub headline: LayerFigure,
    /// The measures of the layer's kind, and of its arcs, chains and features. Those below look at spans alone.
    pub layer_measures: Vec<LayerFigure>,
    /// The same words and label. The count is of all versions' mentions.
    pub exact_f1: Figure,
    /// The same label, and some text in common.
    pub overlap_f1: Figure,
    /// Among the exact matches in which either person gave a link.
    pub link_agreement: Figure,
    /// Observed, on token labels.
    pub token_agreement: Figure,
    pub fleiss_kappa: Figure,
    pub nominal_alpha: Figure,
    pub unitizing_alpha: Figure,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PairAgreement {
    pub people: [String; 2],
    pub units: u64,
    pub headline: LayerFigure,
    pub layer_measures: Vec<LayerFigure>,
    pub exact_f1: Figure,
    pub overlap_f1: Figure,
    pub link_agreement: Figure,
    pub cohen_kappa: Figure,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LabelAgreement {
    pub label: String,
    pub exact_f1: Figure,
    pub overlap_f1: Figure,
    pub link_agreement: Figure,
    /// This label against all others. The count is of the tokens that were given it, in all versions.
    pub nominal_alpha: Figure,
    pub unitizing_alpha: Figure,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Confusion {
    pub kind: CellKind,
    pub label: String,
    /// The other label, where the kind is `label`. Each two labels come once.
    pub other: Option<String>,
    /// How often this happened between two versions.
    pub count: u64,
}

/// Against a reference, by the layer's headline measure. For mentions that is exact matches of words and label.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Accuracy {
    pub units: u64,
    pub precision: Figure,
    pub recall: Figure,
    pub f1: Figure,
    pub layer_measures: Vec<LayerFigure>,
}

impl Agreement {
    /// From the sums of what [`compare`](super::compare) gives. Labels come in the order of their ids.
    pub fn new(
        schema: &Schema,
        overall: &Counts,
        pairs: &[([String; 2], Counts)],
        label_name: impl Fn(LabelId) -> String,
    ) -> Agreement {
        let (bootstrap, ids) = (Bootstrap::new(overall), overall.labels(Kind::Mentions));
        let of_labels = if ids.len() > 20 { Bootstrap::quick(overall) } else { Bootstrap::new(overall) };
        let labels = ids.into_iter().map(|id| {
            let of = Measurer { counts: overall, bootstrap: &of_labels, label: Some(id), is_pair: false };
            LabelAgreement {
                label: label_name(id),
                exact_f1: of.span_f1(Kind::Exact),
                overlap_f1: of.span_f1(Kind::Overlapping),
                link_agreement: of.link_agreement(),
                nominal_alpha: of.nominal_alpha(),
                unitizing_alpha: unitizing::alpha(&of_labels, overall, Some(id)),
            }
        });
        let confusion = overall.cells().map(|(cell, count)| Confusion {
            kind: cell.kind,
            label: label_name(cell.label),
            other: (cell.kind == CellKind::Label).then(|| label_name(cell.other)),
            count,
        });
        let start = if pairs.len() > 20 { Bootstrap::quick } else { Bootstrap::new };
        let pair = |(people, counts): &([String; 2], Counts)| {
            let of = Measurer { counts, bootstrap: &start(counts), label: None, is_pair: true };
            PairAgreement {
                people: people.clone(),
                units: counts.units(),
                headline: of.headline(schema),
                layer_measures: of.layer_figures(schema),
                exact_f1: of.span_f1(Kind::Exact),
                overlap_f1: of.span_f1(Kind::Overlapping),
                link_agreement: of.link_agreement(),
                cohen_kappa: Disagreement::of_pair(counts).kappa(of.bootstrap, counts),
            }
        };
        Agreement {
            measures: Measures::new(schema, overall),
            cohen_kappa: Disagreement::pooled(pairs.iter().map(|(_, pair)| pair)).kappa(&bootstrap, overall),
            pairs: pairs.iter().map(pair).collect(),
            labels: labels.collect(),
            confusion: confusion.collect(),
            choices: ChoiceAgreement::all(schema, overall),
        }
    }

    /// The count of a cell; `other` matters only where the labels differ.
    pub fn cell(&self, kind: CellKind, label: &str, other: &str) -> u64 {
        Confusion::count_in(&self.confusion, kind, label, other)
    }
}

impl Confusion {
    pub(super) fn count_in(cells: &[Confusion], kind: CellKind, label: &str, other: &str) -> u64 {
        let is_it = |cell: &&Confusion| match &cell.other {
            Some(second) => [(label, other), (other, label)].contains(&(&cell.label, second)),
            None => cell.label == label,
        };
        cells.iter().filter(|cell| cell.kind == kind).find(is_it).map_or(0, |cell| cell.count)
    }
}

impl Measures {
    pub fn new(schema: &Schema, counts: &Counts) -> Measures {
        let of = Measurer { counts, bootstrap: &Bootstrap::new(counts), label: None, is_pair: false };
        Measures {
            units: counts.units(),
            headline: of.headline(schema),
            layer_measures: of.layer_figures(schema),
            exact_f1: of.span_f1(Kind::Exact),
            overlap_f1: of.span_f1(Kind::Overlapping),
            link_agreement: of.link_agreement(),
            token_agreement: of.token_agreement(),
            fleiss_kappa: of.fleiss_kappa(),
            nominal_alpha: of.nominal_alpha(),
            unitizing_alpha: unitizing::alpha(of.bootstrap, counts, None),
        }
    }
}

impl Counts {
    pub fn exact_f1(&self) -> Figure {
        Measurer { counts: self, bootstrap: &Bootstrap::new(self), label: None, is_pair: false }
            .span_f1(Kind::Exact)
    }
}

impl Accuracy {
    /// From the sum of what [`compare_with_reference`](super::compare_with_reference) gives.
    pub fn new(schema: &Schema, counts: &Counts) -> Accuracy {
        let bootstrap = Bootstrap::new(counts);
        let of = Measurer { counts, bootstrap: &bootstrap, label: None, is_pair: true };
        let (units, layer_measures) = (counts.units(), of.layer_figures(schema));
        if let Some(measure) = Measure::headline(schema) {
            let precision = of.ratio(measure, [false, true], |score| score.precision);
            let recall = of.ratio(measure, [true, false], |score| score.recall);
            let f1 = of.ratio(measure, [true, true], |score| score.f1);
            return Accuracy { units, precision, recall, f1, layer_measures };
        }
        let [matched, marked, expected] =
            [Kind::Exact, Kind::Mentions, Kind::ReferenceMentions].map(|kind| counts.row(kind, None));
        let share = |above, below| bootstrap.share(above, below, &below, Undefined::NothingMarked);
        Accuracy {
            units,
            layer_measures,
            precision: share(matched, marked),
            recall: share(matched, expected),
            f1: share(matched.map(|count| 2.0 * count), std::array::from_fn(|at| marked[at] + expected[at])),
        }
    }
}
