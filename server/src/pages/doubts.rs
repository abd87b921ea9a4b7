//! What a model is unsure of, and where it contradicts the gold.

use axum::routing::{get, post};
use axum::{Form, Router};
use goldlens_app::doubts::contradicted;
use goldlens_app::{Done, Fields, address};
use goldlens_workbench::{ContradictionQuery, ContradictionRuling, Result};

use super::search::back_in_list;
use super::visit::{LayerVisit, Outcome, Reply, go_to, unknown_action};
use crate::http::Site;

pub fn routes() -> Router<Site> {
    Router::new()
        .route("/model/order", post(set_order))
        .route("/search/audit/contradicted", get(show_contradicted).post(act_on_contradicted))
}

async fn set_order(visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    workbench.set_work_order(actor, layer, fields.choice("order").ok_or_else(unknown_action)?).await?;
    Ok(go_to(&address::within(&visit.layer, &format!("model?done={:?}", Done::Saved))))
}

async fn show_contradicted(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let (upheld, page) = (visit.query.get("list") == "upheld", visit.query.number("page").unwrap_or(0));
    let asked = ContradictionQuery { upheld, page };
    let found = workbench.contradictions(actor, layer, asked).await?;
    let audit = workbench.audit_counts(actor, layer).await?;
    visit.show(contradicted::page(&visit.layer, asked, (&found, &audit), visit.feedback()))
}

async fn act_on_contradicted(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let outcome = act(&visit, &fields).await;
    visit.settle(outcome, fields)?;
    show_contradicted(visit).await
}

async fn act(visit: &LayerVisit, fields: &Fields) -> Result<Outcome> {
    let (workbench, actor, layer) = visit.parts();
    match fields.get("do") {
        "correct" => {
            let task = workbench.take_unit(actor, layer, fields.number("unit")?).await?;
            Ok(Outcome::GoTo(address::task(&visit.layer, task.id)))
        }
        action @ ("uphold" | "back") => {
            let ruling = ContradictionRuling { upheld: action == "uphold" };
            workbench.rule_on_contradiction(actor, layer, fields.get("finding"), ruling).await?;
            Ok(back_in_list(visit, fields))
        }
        _ => Err(unknown_action()),
    }
}
