//! The concordance, the audit and fixes.

use axum::routing::get;
use axum::{Form, Router};
use goldlens_app::doubts::contradicted;
use goldlens_app::search::{audit, concordance, fixes, preview};
use goldlens_app::{Done, Fields, address};
use goldlens_workbench::{
    AuditRuling, Error, FixAction, FixChange, FixPreviewRequest, FixRequest, Result, SearchQuery,
};

use super::visit::{Answer, LayerVisit, Outcome, Reply, go_to, unknown_action, when};
use crate::http::Site;

pub fn routes() -> Router<Site> {
    Router::new()
        .route("/search", get(show_concordance).post(fix_hits))
        .route("/search/audit", get(show_audit).post(rule_on_audit))
        .route("/search/fixes", get(show_fixes).post(undo_fix))
}

fn search_query(fields: &Fields) -> SearchQuery {
    SearchQuery {
        words: fields.get("words").into(),
        label: fields.get("label").into(),
        lemma: fields.get("lemma").into(),
        link: fields.get("link").into(),
        standing: fields.choice("standing"),
        page: fields.number("page").unwrap_or(0),
    }
}

async fn show_concordance(mut visit: LayerVisit) -> Reply {
    if !visit.layer.roles.oversees() {
        return Err(Error::Forbidden("This page is for the layer's judges and managers.".into()).into());
    }
    let (workbench, actor, layer) = visit.parts();
    let query = search_query(&visit.query);
    let is_asked =
        visit.query.0.iter().any(|(name, _)| ["words", "label", "lemma", "link"].contains(&name.as_str()));
    let found = match when(is_asked, workbench.concordance(actor, layer, &query)).await {
        Err(refusal @ Error::Invalid { .. }) => {
            visit.answer = Answer::refusing(refusal, Fields::default());
            None
        }
        found => found?,
    };
    visit.show(concordance::page(&visit.layer, &query, found.as_ref(), visit.feedback()))
}

async fn fix_hits(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let (change, query) = (change(&fields)?, search_query(&visit.query));
    let outcome = if fields.get("do") == "fix" {
        let done = if change.action == FixAction::Reopen { Done::Reopened } else { Done::Fixed };
        let hits = fields.get("hits").split_whitespace().map(String::from).collect();
        let fix =
            workbench.fix(actor, layer, &FixRequest { change, hits, note: fields.get("note").into() }).await;
        fix.map(|_| Outcome::confirmed_at(&address::within(&visit.layer, "search/fixes"), done))
    } else {
        let matching = (fields.get("do") == "all").then(|| query.clone());
        let hits = fields.all("hit").filter(|_| matching.is_none()).map(String::from).collect();
        let request = FixPreviewRequest { change, hits, matching };
        match workbench.preview_fix(actor, layer, &request).await {
            Ok(found) => {
                return visit.show(preview::page(
                    &visit.layer,
                    &query,
                    &request.change,
                    &found,
                    visit.feedback(),
                ));
            }
            Err(refusal) => Err(refusal),
        }
    };
    visit.settle(outcome, fields)?;
    show_concordance(visit).await
}

/// The form always sends a label and a link, whether or not its action takes them.
fn change(fields: &Fields) -> Result<FixChange> {
    let action: FixAction = fields.choice("action").ok_or_else(unknown_action)?;
    let given = |name, is_taken: bool| {
        Some(fields.get(name).trim().to_owned()).filter(|text| is_taken && !text.is_empty())
    };
    Ok(FixChange {
        action,
        label: given("label", action.takes_label()),
        link: given("link", action.takes_link()),
    })
}

async fn show_audit(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let (list, page) =
        (visit.query.choice("list").unwrap_or_default(), visit.query.number("page").unwrap_or(0));
    let found = workbench.audit(actor, layer, list, page).await?;
    if !found.applies {
        return Ok(go_to(&contradicted::list_address(&visit.layer, false)));
    }
    visit.show(audit::page(&visit.layer, list, page, &found, visit.feedback()))
}

async fn rule_on_audit(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let ruling = AuditRuling { intended: fields.get("do") == "intended" };
    let ruled = workbench.rule_on_audit(actor, layer, fields.get("row"), ruling).await;
    let outcome = ruled.map(|()| back_in_list(&visit, &fields));
    visit.settle(outcome, fields)?;
    show_audit(visit).await
}

/// Comes back to the same place in the list, where the next row now stands.
pub(super) fn back_in_list(visit: &LayerVisit, fields: &Fields) -> Outcome {
    let place = fields.number::<u32>("position").ok().filter(|position| *position > 0);
    let place = place.map(|position| format!("#proposal-{position}")).unwrap_or_default();
    Outcome::GoTo(visit.confirming(Done::Saved) + &place)
}

async fn show_fixes(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    if visit.query.has("fix") {
        let fix = workbench.fix_record(actor, layer, visit.query.number("fix")?).await?;
        return visit.show(fixes::detail(&visit.layer, &fix, visit.feedback()));
    }
    let before = visit.query.number("before").ok();
    let found = workbench.fixes(actor, layer, before).await?;
    visit.show(fixes::page(&visit.layer, &found, before.is_none(), visit.feedback()))
}

async fn undo_fix(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let undone = workbench.undo_fix(actor, layer, fields.number("fix")?).await;
    visit.settle(undone.map(|_| Done::Undone.into()), fields)?;
    show_fixes(visit).await
}
