//! Gold links that are dead, redirected or ambiguous.

use axum::routing::get;
use axum::{Form, Router};
use goldlens_app::{Done, Fields, link_audit};
use goldlens_workbench::{BulkFix, LinkAuditQuery, LinkReplacement, LinkState, RedirectMend, Result};

use super::jobs::follow;
use super::visit::{LayerVisit, Outcome, Reply, unknown_action};
use crate::api::scores::download;
use crate::http::Site;

pub fn routes() -> Router<Site> {
    Router::new()
        .route("/links/audit", get(show_audit).post(change_links))
        .route("/links/audit.csv", get(download_audit))
}

async fn show_audit(visit: LayerVisit) -> Reply {
    let ((workbench, actor, layer), asked) = (visit.parts(), &visit.query);
    let query = LinkAuditQuery {
        list: asked.choice("list"),
        link: asked.get("link").into(),
        page: asked.number("page").unwrap_or(0),
    };
    let (audit, last) = (workbench.link_audit(actor, layer, &query).await?, last_fix(&visit).await?);
    visit.show(link_audit::page(&visit.layer, &query, &audit, last.as_ref(), visit.feedback()))
}

async fn download_audit(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    Ok(download(workbench.whole_link_audit(actor, layer).await?.csv()))
}

async fn change_links(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let outcome = act(&visit, &fields).await;
    visit.settle(outcome, fields)?;
    show_audit(visit).await
}

async fn act(visit: &LayerVisit, fields: &Fields) -> Result<Outcome> {
    let ((workbench, actor, layer), link) = (visit.parts(), fields.get("link").to_owned());
    let fixes = match fields.get("do") {
        "ask" => return follow(visit, workbench.check_links(actor, layer).await?).await,
        "undo" => return undo(visit, fields).await,
        "mend" => {
            workbench.mend_redirects(actor, layer, &RedirectMend { links: vec![link], all: false }).await
        }
        "mend-all" => {
            workbench.mend_redirects(actor, layer, &RedirectMend { links: Vec::new(), all: true }).await
        }
        "replace" | "" => {
            workbench
                .replace_link(actor, layer, &LinkReplacement { link, with: fields.get("with").into() })
                .await
        }
        _ => Err(unknown_action()),
    };
    // The list is named, so that a key is never pressed on another that has taken its place.
    let (list, page) = (
        fields.choice("list").unwrap_or(LinkState::Redirected),
        visit.query.number::<u32>("page").unwrap_or(0),
    );
    let back = format!(
        "{}?list={}&page={page}&done={:?}",
        link_audit::address(&visit.layer),
        list.key(),
        Done::Fixed
    );
    Ok(after_fixes(back, &fixes?, fields))
}

/// Leads to the same place in the list, where the next row now stands, and shows the last fix there.
pub(super) fn after_fixes(address: String, fixes: &[BulkFix], fields: &Fields) -> Outcome {
    let last = fixes.last().map(|fix| format!("&ruled={}", fix.id)).unwrap_or_default();
    let place = fields.number::<u32>("position").ok().filter(|position| *position > 0);
    Outcome::GoTo(
        address + &last + &place.map(|position| format!("#proposal-{position}")).unwrap_or_default(),
    )
}

pub(super) async fn last_fix(visit: &LayerVisit) -> Result<Option<BulkFix>> {
    let ((workbench, actor, layer), Ok(id)) = (visit.parts(), visit.query.number("ruled")) else {
        return Ok(None);
    };
    workbench.fix_record(actor, layer, id).await.map(Some)
}

/// A unit that could not be restored is named on the page.
pub(super) async fn undo(visit: &LayerVisit, fields: &Fields) -> Result<Outcome> {
    let (workbench, actor, layer) = visit.parts();
    let undone = Some(workbench.undo_fix(actor, layer, fields.number("fix")?).await?)
        .filter(|fix| fix.units_left_alone > 0);
    Ok(after_fixes(visit.confirming(Done::Undone), undone.as_slice(), fields))
}
