//! The pages' routes. Each handler asks the workbench, and hands the answer to a view in `goldlens_app`.
//!
//! A form posts to the page that shows it. Success redirects; a refusal shows the page again, with what was typed.

mod accounts;
mod agreement;
mod archives;
mod documents;
mod doubts;
mod guidelines;
mod inbox;
mod inventories;
mod jobs;
mod knowledge;
mod layers;
mod lenses;
mod link_audit;
mod linker_runs;
mod managing;
mod models;
mod nil_clusters;
mod overview;
mod projects;
mod provider;
mod reading;
mod releases;
mod remote_bases;
mod runs;
mod scores;
mod search;
mod services;
mod shaping;
mod sign_in;
mod transfer;
mod units;
mod validating;
mod visit;
mod webhooks;

use axum::Router;
use axum::routing::{get, post};
use goldlens_workbench::Error;

use self::visit::Reply;
use crate::http::Site;

pub fn router() -> Router<Site> {
    let layer = Router::new()
        .merge(overview::routes())
        .merge(agreement::routes())
        .merge(guidelines::routes())
        .merge(inbox::routes())
        .merge(search::routes())
        .merge(jobs::routes())
        .merge(shaping::routes())
        .merge(releases::routes())
        .merge(validating::routes())
        .merge(scores::routes())
        .merge(services::routes())
        .merge(runs::routes())
        .merge(reading::routes())
        .merge(inventories::routes())
        .merge(knowledge::routes())
        .merge(link_audit::routes())
        .merge(linker_runs::routes())
        .merge(nil_clusters::routes())
        .merge(remote_bases::routes())
        .merge(models::routes())
        .merge(doubts::routes())
        .merge(layers::routes())
        .route("/work", get(units::show_desk))
        .route("/units", get(units::show_units))
        .route("/units/{id}", get(units::show_unit).post(units::change_unit))
        .route("/documents", get(documents::show_documents).post(documents::change_document))
        .route("/lenses", get(lenses::show_queue).post(lenses::rule_in_queue))
        .route("/lenses/{id}", get(lenses::show_proposal).post(lenses::edit_proposal))
        .route("/people", get(managing::show_people).post(managing::change_people))
        .route("/settings", get(managing::show_settings).post(managing::change_settings))
        .merge(transfer::routes());
    Router::new()
        .route("/sign-in", get(sign_in::show_sign_in).post(sign_in::sign_in))
        .route("/sign-in/provider", get(provider::come_back))
        .route("/sign-out", post(sign_in::sign_out))
        .route("/join/{secret}", get(sign_in::show_invitation).post(sign_in::accept_invitation))
        .route("/", get(projects::show_projects))
        .route("/account", get(accounts::show_account).post(accounts::change_account))
        .route("/accounts", get(accounts::show_accounts).post(accounts::change_accounts))
        .route("/accounts/{name}", get(accounts::show_administered).post(accounts::change_administered))
        .merge(archives::site_routes())
        .merge(services::site_routes())
        .merge(knowledge::site_routes())
        .merge(remote_bases::site_routes())
        .merge(webhooks::site_routes())
        .route("/projects/new", get(projects::show_new_project).post(projects::create_project))
        .route("/projects/{project}", get(projects::show_project))
        .nest("/projects/{project}/layers/{layer}", layer)
        .fallback(show_not_found)
}

async fn show_not_found() -> Reply {
    Err(Error::NotFound("There is no page at this address.".into()).into())
}
