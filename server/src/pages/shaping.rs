//! The corpus, and its sets.

use axum::routing::get;
use axum::{Form, Router};
use goldlens_app::shaping::drawing::SetKind;
use goldlens_app::shaping::{self, CorpusPage};
use goldlens_app::{Done, Fields, address};
use goldlens_workbench::{PartitionMove, Result, SetRecipe};

use super::visit::{LayerVisit, Outcome, Reply, unknown_action};
use crate::http::Site;

pub fn routes() -> Router<Site> {
    Router::new()
        .route("/corpus", get(show_corpus).post(move_documents))
        .route("/corpus/draw", get(show_drawing).post(draw))
        .route("/corpus/set", get(show_set).post(change_set))
}

async fn show_corpus(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let report = workbench.corpus(actor, layer).await?;
    let sets = workbench.sets(actor, &layer.project).await?;
    let page = CorpusPage { report, sets, lens: visit.query.get("lens").into() };
    visit.show(shaping::page(&visit.layer, &page, visit.feedback()))
}

async fn move_documents(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let ids = fields.get("documents").lines().map(str::trim).filter(|id| !id.is_empty());
    let change = PartitionMove {
        partition: fields.get("partition").into(),
        documents: ids.map(String::from).collect(),
        set: fields.has("set").then(|| fields.get("set").into()),
    };
    let outcome = workbench.move_to_partition(actor, &layer.project, change).await;
    visit.settle(outcome.map(|_| Done::Saved.into()), fields)?;
    show_corpus(visit).await
}

async fn show_drawing(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.managing()?.parts();
    let sets = workbench.sets(actor, &layer.project).await?;
    let kind = visit.query.choice("kind").unwrap_or_default();
    visit.show(shaping::drawing::page(&visit.layer, kind, &sets, visit.feedback()))
}

async fn draw(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let outcome = draw_sets(&visit, &fields).await;
    visit.settle(outcome, fields)?;
    show_drawing(visit).await
}

async fn draw_sets(visit: &LayerVisit, fields: &Fields) -> Result<Outcome> {
    let ((workbench, actor, layer), kind) = (visit.parts(), visit.query.choice("kind").unwrap_or_default());
    let given = |name| Some(fields.get(name).trim().to_owned()).filter(|value| !value.is_empty());
    let (name, size) = (given("name").unwrap_or_default(), fields.get("size").parse());
    let (seed, from, field) =
        (fields.number("seed")?, fields.has("from").then(|| fields.get("from").into()), given("field"));
    let recipe = match kind {
        SetKind::Sample => SetRecipe::Sample { name, size: size?, seed, from, field },
        SetKind::Split => SetRecipe::Split {
            prefix: given("prefix"),
            shares: fields.get("shares").parse()?,
            seed,
            from,
            field,
        },
        SetKind::Core => SetRecipe::Core { name, layer: layer.layer.clone(), size: size?, seed, from },
    };
    Ok(match &workbench.draw_sets(actor, &layer.project, recipe, fields.has("replace")).await?[..] {
        [set] => Outcome::GoTo(format!(
            "{}&done={:?}",
            shaping::set_address(&visit.layer, &set.name),
            Done::SetMade
        )),
        _ => Outcome::confirmed_at(&address::within(&visit.layer, "corpus"), Done::SetMade),
    })
}

async fn show_set(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.managing()?.parts();
    let details = workbench.set_details(actor, &layer.project, visit.query.get("name")).await?;
    visit.show(shaping::set::page(&visit.layer, &details, visit.feedback()))
}

async fn change_set(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let ((workbench, actor, layer), name) = (visit.parts(), visit.query.get("name"));
    let outcome = match fields.get("do") {
        order @ ("first" | "usual") => {
            workbench.send_set_first(actor, layer, name, order == "first").await.map(|()| Done::Saved.into())
        }
        "delete" => {
            let deleted = Outcome::confirmed_at(&address::within(&visit.layer, "corpus"), Done::Deleted);
            workbench.delete_set(actor, &layer.project, name).await.map(|()| deleted)
        }
        _ => Err(unknown_action()),
    };
    visit.settle(outcome, fields)?;
    show_set(visit).await
}
