//! Adding a layer to a project, and changing a layer's definition.

use axum::extract::{FromRequest, Multipart, Request};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Form, Router};
use goldlens_app::{self as app, Done, Fields, address};
use goldlens_workbench::{Layer, LayerChange, LayerDefinition, LayerName, Result};

use super::managing::refuse_stale;
use super::visit::{Detour, LayerVisit, Outcome, Reply};
use crate::http::{Failure, Site};

pub fn routes() -> Router<Site> {
    Router::new()
        .route("/add-layer", get(async |visit| show_adding(visit, None).await).post(add_layer))
        .route("/definition", get(async |visit| show_definition(visit, None).await).post(change_definition))
        .route("/definition.json", get(download_definition))
}

pub async fn layers_of_project(visit: &LayerVisit) -> Result<Vec<Layer>> {
    Ok(visit.workbench.project(&visit.actor, &visit.name.project).await?.layers)
}

async fn show_adding(visit: LayerVisit, typed: Option<Fields>) -> Reply {
    let layers = layers_of_project(visit.managing()?).await?;
    let way = visit.query.get("way");
    visit.show(app::layers::add_page(&visit.layer, &layers, way, typed.as_ref(), visit.feedback()))
}

async fn add_layer(mut visit: LayerVisit, Sent(fields, readable): Sent) -> Reply {
    if wants_another_row(&fields) {
        return show_adding(visit, Some(fields)).await;
    }
    let (workbench, actor, LayerName { project, .. }) = visit.parts();
    let adding = async {
        readable?;
        let layer = workbench.add_layer(actor, project, app::layers::typed_layer(&fields)?).await?;
        workbench.prepare_layer_in_background(actor, &LayerName::new(project, layer.name)).await?;
        Ok(Outcome::confirmed_at(&address::project(project), Done::Added))
    };
    let outcome = adding.await;
    visit.settle(outcome, fields)?;
    show_adding(visit, None).await
}

async fn show_definition(visit: LayerVisit, typed: Option<Fields>) -> Reply {
    let layers = layers_of_project(visit.managing()?).await?;
    visit.show(app::layers::definition_page(&visit.layer, &layers, typed.as_ref(), visit.feedback()))
}

async fn change_definition(mut visit: LayerVisit, Sent(fields, readable): Sent) -> Reply {
    if refuse_stale(&mut visit, &fields)? {
        return show_definition(visit, None).await;
    } else if wants_another_row(&fields) {
        return show_definition(visit, Some(fields)).await;
    }
    let (workbench, actor, layer) = visit.parts();
    let changing = async {
        readable?;
        let definition = Some(app::layers::typed_definition(&fields)?);
        workbench.change_layer(actor, layer, LayerChange { definition, ..LayerChange::default() }).await?;
        // Without the fragment, the browser would keep that of the last row added.
        Ok(Outcome::GoTo(format!("{}#content", visit.confirming(Done::Saved))))
    };
    let outcome = changing.await;
    visit.settle(outcome, fields)?;
    show_definition(visit, None).await
}

async fn download_definition(visit: LayerVisit) -> Reply {
    let disposition = format!("attachment; filename*=UTF-8''{}.json", address::escaped(&visit.layer.name));
    let headers = [(CONTENT_TYPE, "application/json".to_owned()), (CONTENT_DISPOSITION, disposition)];
    Ok((headers, visit.layer.definition().to_file()).into_response())
}

fn wants_another_row(fields: &Fields) -> bool {
    fields.get("do").starts_with("more-")
}

/// A form's fields, and whether its file was text. A file takes the place of a pasted definition.
struct Sent(Fields, Result<()>);

impl FromRequest<Site> for Sent {
    type Rejection = Detour;

    async fn from_request(request: Request, site: &Site) -> Result<Sent, Detour> {
        macro_rules! read {
            ($reading:expr) => {
                $reading.await.map_err(|fault| Failure::unreadable(fault.status(), fault.body_text()))?
            };
        }
        if !request.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/"))
        {
            return Ok(Sent(read!(Form::from_request(request, site)).0, Ok(())));
        }
        let (mut form, mut fields, mut readable) =
            (read!(Multipart::from_request(request, site)), Vec::new(), Ok(()));
        while let Some(field) = read!(form.next_field()) {
            let (name, file) =
                (field.name().unwrap_or_default().to_owned(), field.file_name().map(String::from));
            match (file, LayerDefinition::text_of(&read!(field.bytes()))) {
                (_, Err(fault)) => readable = Err(fault),
                (None, Ok(text)) => fields.push((name, text)),
                (Some(file), Ok(_)) if file.is_empty() => {}
                (Some(file), Ok(text)) => {
                    fields.insert(0, ("definition".into(), text));
                    fields.push(("file_name".into(), file));
                }
            }
        }
        Ok(Sent(Fields(fields), readable))
    }
}
