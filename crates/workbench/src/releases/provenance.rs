//! How a layer's gold was made, and how well its annotators agreed.

use goldlens_metrics::agreement::{Agreement, Counts, Figure};
use goldlens_model::{LayerKind, Schema};
use serde::{Deserialize, Serialize};

use crate::access::Seat;
use crate::agreement::Audience;
use crate::agreement::sums::{Prompting, Sums, Topic};
use crate::db::{Connection, query};
use crate::{DecisionKind, Result, Workbench};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Provenance {
    /// Gold units, by the decision that made them gold.
    pub origins: Vec<(DecisionKind, u64)>,
    /// Gold units that were corrected afterwards.
    pub corrected: u64,
    /// Gold units on which an annotator was shown suggestions.
    pub suggested: u64,
    /// Gold units that went out because a model was least certain of them. A release that does not say is from when
    /// the order was always random.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub least_certain_first: Option<u64>,
    /// Documents whose import set mentions aside.
    pub incomplete: u64,
    /// Gold units with two versions or more.
    pub compared: u64,
    pub measures: Vec<NamedFigure>,
    /// Span F1 for each label.
    pub labels: Vec<NamedFigure>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct NamedFigure {
    pub name: String,
    pub value: f64,
    pub interval: Option<[f64; 2]>,
}

impl Workbench {
    /// Where no server runs, nothing has counted the latest work yet.
    pub(super) async fn settle_agreement(&self, seat: &Seat) -> Result<()> {
        let mut before = u64::MAX;
        loop {
            self.tend_agreement().await?;
            match self.catch_up_agreement(seat).await? {
                left if left > 0 && left < before => before = left,
                _ => return Ok(()),
            }
        }
    }
}

pub(super) async fn read(snapshot: &mut Connection, seat: &Seat, schema: &Schema) -> Result<Provenance> {
    let rows = query!(
        "SELECT origin, COUNT(*), COUNT(corrected), COUNT(suggested), COUNT(chosen) FROM (
            SELECT COALESCE((SELECT e.kind FROM decision e WHERE e.unit = u.id
                    AND e.kind NOT IN ('corrected', 'decomposed', 'bulk_fixed', 'restored') ORDER BY e.id DESC LIMIT 1),
                    g.kind) AS origin,
                (SELECT MIN(e.id) FROM decision e WHERE e.unit = u.id AND e.round = g.round
                    AND e.kind IN ('corrected', 'bulk_fixed')) AS corrected,
                (SELECT MIN(t.id) FROM task t WHERE t.unit = u.id AND t.suggestions > 0 AND t.test = 0
                    AND t.submitted_at IS NOT NULL) AS suggested,
                NULLIF(u.chosen_by_model, 0) AS chosen
            FROM unit u JOIN decision g ON g.id = u.decision JOIN batch b ON b.id = u.batch
            WHERE u.layer = $1 AND u.decision IS NOT NULL AND b.state = 'released') AS gold
         GROUP BY origin",
        seat.layer
    );
    let mut rows: Vec<(DecisionKind, u64, u64, u64, u64)> = rows.all(snapshot).await?;
    rows.sort_by_key(|(kind, ..)| *kind as u8);

    let incomplete = query!(
        "SELECT COUNT(DISTINCT d.id) FROM unit u JOIN document d ON d.id = u.document
         WHERE u.layer = $1 AND u.decision IS NOT NULL AND d.meta LIKE '%\"mentions_set_aside\"%'",
        seat.layer
    );
    let incomplete = incomplete.one(snapshot).await?;

    // Figures that took in open units would describe other data, and could give away an open answer.
    let audience = Audience { seat: seat.clone(), batch: 0, gold_only: true };
    let sums =
        Sums::read(snapshot, &audience, Topic::Overall(Prompting::Other)..Topic::Hour(0)).await?.unpack();
    let overall = sums.iter().filter(|(topic, _)| matches!(topic, Topic::Overall(_)));
    let overall: Counts = overall.map(|(_, counts)| counts).sum();
    let label_name = |id| schema.label(id).map(|label| label.name.clone()).unwrap_or_default();
    let Agreement { measures, labels, .. } = Agreement::new(schema, &overall, &[], label_name);
    let named = |name: &str, figure: Figure| {
        Some(NamedFigure { name: name.into(), value: figure.value?, interval: figure.interval })
    };
    let figures = [
        named("Span F1, exact", measures.exact_f1),
        named("Span F1, overlapping", measures.overlap_f1),
        named("Link agreement", measures.link_agreement),
        named("Fleiss's kappa, on tokens", measures.fleiss_kappa),
        named("Krippendorff's alpha, on tokens", measures.nominal_alpha),
        named("Krippendorff's unitizing alpha", measures.unitizing_alpha),
    ];
    let is_of_mentions = schema.kind == LayerKind::Entities;
    let own = measures.layer_measures.iter().map(|own| named(&own.title, own.figure));
    let figures = figures.into_iter().filter(|_| is_of_mentions).chain(own);
    let labels = labels.iter().filter(|_| is_of_mentions);
    Ok(Provenance {
        incomplete,
        origins: rows.iter().map(|(kind, units, ..)| (*kind, *units)).collect(),
        corrected: rows.iter().map(|row| row.2).sum(),
        suggested: rows.iter().map(|row| row.3).sum(),
        least_certain_first: Some(rows.iter().map(|row| row.4).sum()),
        compared: measures.units,
        measures: figures.flatten().collect(),
        labels: labels.filter_map(|label| named(&label.label, label.exact_f1)).collect(),
    })
}
