//! Finding one's projects, and making one.

use axum::Form;
use axum::extract::Path;
use goldlens_app::{self as app, Done, Fields, address};
use goldlens_workbench::{Error, Layer, LayerName, Result, Workload};

use super::visit::{Outcome, Reply, Visit, go_to};

pub async fn show_projects(visit: Visit) -> Reply {
    let projects = visit.workbench.projects(&visit.actor).await?;
    let layers =
        with_workloads(&visit, projects.into_iter().flat_map(|project| project.layers).collect()).await?;
    visit.show(app::projects::page(&visit.actor, &layers))
}

pub async fn show_project(visit: Visit, Path(name): Path<String>) -> Reply {
    let layers = visit.workbench.project(&visit.actor, &name).await?.layers;
    if let [layer] = layers.as_slice() {
        return Ok(go_to(&address::home(layer)));
    }
    let added = layers.last().filter(|layer| layer.roles.manager && visit.query.get("done") == "Added");
    let advice = match added.map(|layer| LayerName::new(&name, &layer.name)) {
        Some(added) => visit.workbench.advice_on_layer(&visit.actor, &added).await?,
        None => Vec::new(),
    };
    let layers = with_workloads(&visit, layers).await?;
    let progress = visit.workbench.progress_by_layer(&visit.actor, &name).await?;
    visit.show(app::projects::project_page(&name, &layers, &progress, &advice))
}

async fn with_workloads(visit: &Visit, layers: Vec<Layer>) -> Result<Vec<(Layer, Workload)>> {
    let mut listed = Vec::new();
    for layer in layers {
        let workload =
            visit.workbench.workload(&visit.actor, &LayerName::new(&layer.project, &layer.name)).await?;
        listed.push((layer, workload));
    }
    Ok(listed)
}

pub async fn show_new_project(visit: Visit) -> Reply {
    if !visit.actor.is_admin() {
        return Err(Error::Forbidden("Only an administrator can create a project.".into()).into());
    }
    visit.show(app::projects::new_page(visit.feedback()))
}

pub async fn create_project(mut visit: Visit, Form(fields): Form<Fields>) -> Reply {
    let new = app::layers::presets::typed_project(&fields);
    let created = match new.layers.is_empty() {
        true => Err(Error::invalid("Choose at least one layer.")),
        false => visit.workbench.create_project(&visit.actor, new).await,
    };
    let home = created.map(|project| match &project.layers[..] {
        [only] => address::home(only),
        _ => address::project(&project.name),
    });
    visit.settle(home.map(|home| Outcome::confirmed_at(&home, Done::Created)), fields)?;
    show_new_project(visit).await
}
