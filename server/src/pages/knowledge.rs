//! A project's knowledge bases, a layer's linker settings, and the installation's embedding model.

use std::time::Duration;

use axum::extract::{FromRequest, Multipart, Request};
use axum::routing::get;
use axum::{Form, Router};
use goldlens_app::knowledge::KnowledgeView;
use goldlens_app::{self as app, Done, Fields, address};
use goldlens_workbench::{EntityQuery, Error, JobKind, JobState, Result};

use super::visit::{LayerVisit, Outcome, Reply, Visit, is_multipart, unknown_action};
use crate::http::{Site, receive_knowledge_base, upload_limit};

/// A build that ends within this time is answered on the form's own page.
const MOMENT: Duration = Duration::from_millis(1500);

pub fn routes() -> Router<Site> {
    Router::new().route("/links", get(show_knowledge).post(change_knowledge))
}

pub fn site_routes() -> Router<Site> {
    Router::new().route("/knowledge", get(show_model).post(change_model))
}

async fn show_knowledge(visit: LayerVisit) -> Reply {
    let ((workbench, actor, layer), query) = (visit.parts(), &visit.query);
    let settings = workbench.linker_settings(actor, layer).await?;
    let trial = match query.get("try").trim() {
        "" => None,
        name => {
            let language = Some(query.get("language").trim().to_owned()).filter(|tag| !tag.is_empty());
            let asked = EntityQuery { search: Some(name.into()), id: None, language, remote: Some(true) };
            match workbench.find_entities(actor, layer, asked).await {
                Err(Error::Invalid { message, .. }) => Some(Err(message)),
                trial => Some(Ok(trial?)),
            }
        }
    };
    let bases = workbench.knowledge_bases(actor, &layer.project).await?;
    let mut jobs = workbench.jobs(actor, &layer.project).await?;
    jobs.retain(|job| job.kind == JobKind::KnowledgeBase);
    // A failure is of interest until its name is tried again.
    let mut names = std::collections::HashSet::new();
    jobs.retain(|job| {
        (names.insert(job.title.clone()) && job.state == JobState::Failed) || job.is_under_way()
    });
    let remote = workbench.remote_bases_of(actor, layer).await?;
    let shown = KnowledgeView {
        bases: &bases,
        remote: &remote,
        jobs: &jobs,
        can_change: workbench.check_can_change_knowledge(actor, &layer.project).await.is_ok(),
        is_admin: actor.is_admin(),
        has_model: workbench.has_embedding_model(),
        settings: &settings,
        query,
        trial,
    };
    visit.show(app::knowledge::page(&visit.layer, shown, visit.feedback()))
}

async fn change_knowledge(mut visit: LayerVisit, request: Request) -> Reply {
    let mut fields = Fields::default();
    let outcome = if is_multipart(&request) {
        upload(&visit, request, &mut fields).await
    } else {
        Form(fields) = Form::from_request(request, &()).await.map_err(|_| unknown_action())?;
        act(&visit, &fields).await
    };
    visit.settle(outcome, fields)?;
    show_knowledge(visit).await
}

async fn upload(visit: &LayerVisit, mut request: Request, typed: &mut Fields) -> Result<Outcome> {
    let (workbench, actor, layer) = visit.parts();
    workbench.check_can_change_knowledge(actor, &layer.project).await?;
    upload_limit().apply(&mut request);
    let form = Multipart::from_request(request, &()).await.map_err(|_| unknown_action())?;
    let (spool, new) = receive_knowledge_base(form, &mut typed.0).await.map_err(|failure| failure.0)?;
    let job = workbench.start_knowledge_base(actor, &layer.project, spool, new).await?;
    let job = workbench.await_job(actor, job.id, MOMENT).await?;
    match job.state {
        JobState::Done => Ok(Outcome::confirmed_at(&address::within(&visit.layer, "links"), Done::Added)),
        JobState::Failed => {
            workbench.remove_job(actor, job.id).await?;
            Err(Error::Invalid { message: job.message.unwrap_or_default(), problems: job.details.problems })
        }
        _ => Ok(Outcome::GoTo(app::jobs::address(&visit.layer, job.id))),
    }
}

async fn act(visit: &LayerVisit, fields: &Fields) -> Result<Outcome> {
    let ((workbench, actor, layer), name) = (visit.parts(), fields.get("name"));
    match fields.get("do") {
        "remove" => {
            workbench.remove_knowledge_base(actor, &layer.project, name).await?;
            return Ok(Done::Deleted.into());
        }
        "move" => {
            workbench.move_knowledge_base(actor, &layer.project, name, fields.number("position")?).await?
        }
        "settings" => {
            workbench.set_linker_settings(actor, layer, app::knowledge::typed_settings(fields)?).await?
        }
        "defaults" => workbench.set_linker_settings(actor, layer, Default::default()).await?,
        _ => return Err(unknown_action()),
    }
    Ok(Done::Saved.into())
}

async fn show_model(visit: Visit) -> Reply {
    let model = visit.workbench.embedding_model(&visit.actor).await?;
    visit.show(app::knowledge::model_page(model.as_ref(), visit.feedback()))
}

async fn change_model(mut visit: Visit, Form(fields): Form<Fields>) -> Reply {
    let name = (fields.get("do") != "none").then(|| fields.get("name"));
    let outcome = visit.workbench.set_embedding_model(&visit.actor, name).await;
    visit.settle(outcome.map(|()| Done::Saved.into()), fields)?;
    show_model(visit).await
}
