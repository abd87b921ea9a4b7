//! Import and export.

use axum::extract::Multipart;
use goldlens_app::{self as app, Fields};
use goldlens_workbench::{Error, ImportOptions, ProposalStatus};

use super::visit::{Answer, LayerVisit, Reply};
use crate::http::{Failure, Upload};

pub async fn show_import(visit: LayerVisit) -> Reply {
    visit.workbench.check_can_import(&visit.actor, &visit.name.project).await?;
    visit.show(app::import::page(&visit.layer, None, visit.feedback()))
}

pub async fn import_files(mut visit: LayerVisit, form: Multipart) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    workbench.check_can_import(actor, &layer.project).await?;
    let (typed, outcome) = match Upload::receive(form).await {
        Ok(upload) => {
            (app::import::typed(&upload.options), upload.import(workbench, actor, &layer.project).await)
        }
        Err(failure) => (app::import::typed(&ImportOptions::default()), Err(failure)),
    };
    let report = outcome.map_err(|failure| visit.answer = refusal(failure, typed)).ok();
    visit.show(app::import::page(&visit.layer, report.as_ref(), visit.feedback()))
}

fn refusal(Failure(mut error): Failure, typed: Fields) -> Answer {
    if let Error::Invalid { problems, .. } = &mut error {
        problems.iter_mut().for_each(|problem| *problem = app::import::without_flags(problem));
    }
    Answer::refusing(error, typed)
}

pub async fn show_export(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.managing()?.parts();
    let stages = workbench.progress(actor, layer).await?.stages;
    let lenses = workbench.lens_queue(actor, layer, ProposalStatus::Pending, 0).await?;
    visit.show(app::export::page(&visit.layer, &stages, &lenses))
}

pub fn routes() -> axum::Router<crate::http::Site> {
    use axum::routing::get;
    axum::Router::new()
        .route("/import", get(show_import).post(import_files).layer(crate::http::upload_limit()))
        .route("/export", get(show_export))
}
