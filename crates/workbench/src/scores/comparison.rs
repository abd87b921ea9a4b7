//! Two runs compared on the same gold.

use goldlens_metrics::scoring::{PairedTest, ScoreFigure};
use serde::Serialize;
use utoipa::ToSchema;

use super::view::{View, offered};
use super::{OfferedMeasure, ScoreQuery, ScoreSetting, Scored};
use crate::{Actor, LayerName, Result, Workbench};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RunComparison {
    pub setting: ScoreSetting,
    /// `run`, then `against`.
    pub runs: [String; 2],
    /// The chosen one is among them.
    pub measures: Vec<MeasureComparison>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct MeasureComparison {
    pub measure: OfferedMeasure,
    /// Each over all that its run was scored on.
    pub first: ScoreFigure,
    pub second: ScoreFigure,
    /// The first minus the second, on the documents that both were scored on. Null where there are none.
    pub test: Option<PairedTest>,
}

impl Workbench {
    pub async fn compare_runs(
        &self,
        actor: &Actor,
        layer: &LayerName,
        query: &ScoreQuery,
    ) -> Result<Scored<RunComparison>> {
        self.derived_scores((actor, layer, query), View::comparison, |it| &mut it.setting).await
    }
}

impl View {
    fn comparison(&self) -> Result<RunComparison> {
        let runs = [self.query.run.clone(), self.query.against.clone()];
        let (first, second) =
            (&self.run(&runs[0])?.scores[self.lens], &self.run(&runs[1])?.scores[self.lens]);
        let subset = self.subset();
        let measures = self.main_metrics().into_iter().map(|metric| MeasureComparison {
            measure: offered(self.schema(), metric),
            first: first.figure(metric, &subset),
            second: second.figure(metric, &subset),
            test: first.paired_test(second, metric, &subset),
        });
        Ok(RunComparison { setting: self.setting.clone(), measures: measures.collect(), runs })
    }
}
