//! The gold's NIL clusters.

use axum::routing::get;
use axum::{Form, Router};
use goldlens_app::{Done, Fields, nil_clusters};
use goldlens_workbench::{AuditRuling, NilChange, NilQuery, Result};

use super::link_audit::{after_fixes, last_fix, undo};
use super::visit::{LayerVisit, Outcome, Reply, unknown_action};
use crate::http::Site;

pub fn routes() -> Router<Site> {
    Router::new().route("/links/nil", get(show_clusters).post(change_clusters))
}

async fn show_clusters(visit: LayerVisit) -> Reply {
    let ((workbench, actor, layer), asked) = (visit.parts(), &visit.query);
    if let Err(progress) = workbench.prepare_nil_survey(actor, layer).await? {
        return visit.show(nil_clusters::under_way(&visit.layer, progress));
    }
    let (page, last) = (asked.number("page").unwrap_or(0), last_fix(&visit).await?);
    if asked.has("cluster") {
        let detail = workbench.nil_cluster(actor, layer, asked.get("cluster"), page).await?;
        return visit.show(nil_clusters::cluster::page(
            &visit.layer,
            &detail,
            page,
            last.as_ref(),
            visit.feedback(),
        ));
    }
    let query =
        NilQuery { list: asked.choice("list").unwrap_or_default(), find: asked.get("find").into(), page };
    let found = workbench.nil_overview(actor, layer, &query).await?;
    visit.show(nil_clusters::page(&visit.layer, &query, &found, last.as_ref(), visit.feedback()))
}

async fn change_clusters(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let outcome = act(&visit, &fields).await;
    visit.settle(outcome, fields)?;
    show_clusters(visit).await
}

async fn act(visit: &LayerVisit, fields: &Fields) -> Result<Outcome> {
    let (workbench, actor, layer) = visit.parts();
    let all = |name| Vec::from_iter(fields.all(name).map(String::from));
    let (cluster, into) = (visit.query.get("cluster").to_owned(), Some(fields.get("into").to_owned()));
    let is_in_list = cluster.is_empty();
    let change = match fields.get("do") {
        "undo" => return undo(visit, fields).await,
        ruling @ ("reject" | "back") => {
            let ruling = AuditRuling { intended: ruling == "reject" };
            workbench.rule_on_nil_row(actor, layer, fields.get("row"), ruling).await?;
            return Ok(after_fixes(visit.confirming(Done::Saved), &[], fields));
        }
        "accept" => NilChange::Accept { rows: all("row") },
        "merge" => {
            NilChange::Merge { clusters: if is_in_list { all("cluster") } else { vec![cluster] }, into }
        }
        "split" => NilChange::Split { cluster, mentions: all("mention"), spellings: all("spelling"), into },
        "rename" => NilChange::Rename { cluster, name: fields.get("name").into() },
        "link" | "" => NilChange::Link { cluster, link: fields.get("with").into() },
        _ => return Err(unknown_action()),
    };
    let fixes = workbench.change_nil_clusters(actor, layer, &change).await?;
    // Only a split leaves a cluster whose page can be shown again.
    let back = match is_in_list || matches!(change, NilChange::Split { .. }) {
        true => visit.confirming(Done::Fixed),
        false => format!("{}?done={:?}", nil_clusters::address(&visit.layer), Done::Fixed),
    };
    Ok(after_fixes(back, &fixes, fields))
}
