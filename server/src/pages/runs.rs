//! A layer's runs, and each by itself.

use std::collections::BTreeMap;

use axum::extract::{FromRequest, Multipart, Request};
use axum::routing::get;
use axum::{Form, Router};
use goldlens_app::runs::RunDetails;
use goldlens_app::{self as app, Done, Fields, address};
use goldlens_workbench::{Error, ImportAs, Result, RunState, RunSuggestions, run_name};

use super::visit::{Answer, LayerVisit, Outcome, Reply, go_to, is_multipart, unknown_action, when};
use crate::http::{Failure, Site, Upload, upload_limit};

pub fn routes() -> Router<Site> {
    Router::new()
        .route("/runs", get(show_runs).post(change_runs).layer(upload_limit()))
        .route("/runs/{id}", get(show_run).post(change_run))
}

async fn show_runs(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let runs = workbench.runs(actor, layer).await?;
    let documents = workbench.documents_to_answer(actor, layer).await?;
    let services = when(visit.layer.roles.manager, workbench.call_choices(actor, layer)).await?;
    visit.show(app::runs::page(&visit.layer, &runs, documents, services.as_ref(), visit.feedback()))
}

async fn change_runs(mut visit: LayerVisit, request: Request) -> Reply {
    visit.managing()?;
    if is_multipart(&request) {
        let form = Multipart::from_request(request, &()).await.map_err(|_| unknown_action())?;
        let mut typed = Fields(vec![("form".into(), "upload".into())]);
        match upload(&visit, form, &mut typed).await {
            Ok(address) => return Ok(go_to(&address)),
            Err(failure) => visit.answer = Answer::refusing(failure, typed),
        }
    } else {
        let Form(fields) = Form::<Fields>::from_request(request, &()).await.map_err(|_| unknown_action())?;
        let outcome = delete(&visit, fields.get("name")).await;
        visit.settle(outcome, fields)?;
    }
    show_runs(visit).await
}

/// Gives the address to go on to.
async fn upload(visit: &LayerVisit, form: Multipart, typed: &mut Fields) -> Result<String, Failure> {
    let (workbench, actor, layer) = visit.parts();
    let mut upload = Upload::receive(form).await?;
    (upload.options.kind, upload.options.layer) = (ImportAs::Run, Some(layer.layer.clone()));
    let name = upload.options.run.clone().unwrap_or_default();
    typed.0.push(("run".into(), name.clone()));
    run_name(&name)?;
    match workbench.check_can_import(actor, &layer.project).await {
        // Jobs, and so previews, are for those who manage the whole project.
        Err(Error::Forbidden(_)) => {
            upload.import(workbench, actor, &layer.project).await?;
            Ok(app::runs::run_address(&visit.layer, &name))
        }
        _ => {
            let job = workbench.upload(actor, &layer.project, upload.spool, upload.options).await?;
            Ok(app::jobs::address(&visit.layer, job.id))
        }
    }
}

async fn delete(visit: &LayerVisit, name: &str) -> Result<Outcome> {
    let (workbench, actor, layer) = visit.parts();
    workbench.delete_run(actor, layer, name).await?;
    Ok(Outcome::confirmed_at(&address::within(&visit.layer, "runs"), Done::Deleted))
}

async fn show_run(visit: LayerVisit) -> Reply {
    draw_run(&visit, BTreeMap::new(), None).await
}

async fn draw_run(
    visit: &LayerVisit,
    mapping: BTreeMap<String, String>,
    suggested: Option<RunSuggestions>,
) -> Reply {
    let ((workbench, actor, layer), name) = (visit.parts(), &visit.id);
    let (run, is_manager) = (workbench.run(actor, layer, name).await?, visit.layer.roles.manager);
    let after = visit.query.number("after").ok();
    let can_suggest = is_manager && run.state == RunState::Ready;
    let details = RunDetails {
        documents: workbench.documents_to_answer(actor, layer).await?,
        failures: workbench.run_failures(actor, layer, name, after).await?,
        is_first_page: after.is_none(),
        labels: when(can_suggest, workbench.run_labels(actor, layer, name, mapping)).await?,
        services: when(is_manager, workbench.call_choices(actor, layer)).await?,
        suggested,
        run,
    };
    visit.show(app::runs::run_page(&visit.layer, &details, visit.feedback()))
}

async fn change_run(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let outcome = match fields.get("do") {
        "delete" => delete(&visit, &visit.id).await,
        "suggest" => {
            let chosen =
                |(field, to): &(String, String)| Some((field.strip_prefix("label:")?.into(), to.clone()));
            let mapping: BTreeMap<String, String> = fields.0.iter().filter_map(chosen).collect();
            match visit.workbench.suggest_run(&visit.actor, &visit.name, &visit.id, mapping.clone()).await {
                Ok(report) => return draw_run(&visit, mapping, Some(report)).await,
                Err(error) => Err(error),
            }
        }
        _ => Err(unknown_action()),
    };
    visit.settle(outcome, fields)?;
    show_run(visit).await
}
