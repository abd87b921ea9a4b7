//! Agreement, and the units behind its confusion matrix.

use axum::Router;
use axum::routing::get;
use goldlens_app::agreement::{self, AgreementPage};
use goldlens_workbench::{AgreementCell, AgreementFilter, Error, Result};

use super::visit::{LayerVisit, Reply};
use crate::http::Site;

pub fn routes() -> Router<Site> {
    Router::new().route("/agreement", get(show_agreement)).route("/agreement/units", get(show_cases))
}

async fn show_agreement(visit: LayerVisit) -> Reply {
    let ((workbench, actor, layer), batch) = (visit.parts(), id_in_query(&visit, "batch")?);
    let report = workbench.agreement(actor, layer, AgreementFilter { batch }).await?;
    let batches = workbench.batches(actor, layer).await?;
    visit.show(agreement::page(&visit.layer, &AgreementPage { report, batches, batch }))
}

async fn show_cases(visit: LayerVisit) -> Reply {
    let ((workbench, actor, layer), query) = (visit.parts(), &visit.query);
    let cell = AgreementCell {
        choice: query.has("choice").then(|| query.get("choice").into()),
        kind: query.choice("kind").ok_or_else(|| Error::NotFound("The matrix has no such cell.".into()))?,
        label: query.get("label").into(),
        other: query.has("other").then(|| query.get("other").into()),
        batch: id_in_query(&visit, "batch")?,
        before: id_in_query(&visit, "before")?,
    };
    let cases = workbench.agreement_cases(actor, layer, &cell).await?;
    visit.show(agreement::cases::page(&visit.layer, &cell, &cases))
}

fn id_in_query(visit: &LayerVisit, name: &str) -> Result<Option<i64>> {
    visit.query.has(name).then(|| visit.query.number(name)).transpose()
}
