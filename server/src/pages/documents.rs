//! Withdrawing, restoring and purging a document.

use axum::Form;
use goldlens_app::documents::Documents;
use goldlens_app::{self as app, Done, Fields, address};
use goldlens_workbench::{Error, Result, Standing};

use super::visit::{LayerVisit, Outcome, Reply, unknown_action};

pub async fn show_documents(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let (id, after) = (visit.query.get("id"), visit.query.number("after").ok());
    let documents = Documents {
        id: id.into(),
        standing: workbench.standing(actor, &layer.project, id).await?,
        can_purge: actor.is_admin(),
        removed: workbench.removed_documents(actor, &layer.project, after).await?,
        is_first_page: after.is_none(),
    };
    visit.show(app::documents::page(&visit.layer, &documents, visit.feedback()))
}

pub async fn change_document(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let outcome = set_standing(&visit, &fields).await;
    visit.settle(outcome, fields)?;
    show_documents(visit).await
}

async fn set_standing(visit: &LayerVisit, fields: &Fields) -> Result<Outcome> {
    let ((workbench, actor, layer), id) = (visit.parts(), fields.get("id"));
    let (standing, outcome) = match fields.get("do") {
        "withdraw" => (Standing::Withdrawn, Done::DocumentWithdrawn.into()),
        "restore" => (Standing::Present, Done::DocumentRestored.into()),
        "purge" if fields.get("confirmation").trim() == id.trim() => (
            Standing::Purged,
            Outcome::confirmed_at(&address::within(&visit.layer, "documents"), Done::DocumentPurged),
        ),
        "purge" => return Err(Error::invalid("That is not the document's id, so nothing was purged.")),
        _ => return Err(unknown_action()),
    };
    workbench.set_standing(actor, &layer.project, id, standing, fields.get("reason")).await.map(|()| outcome)
}
