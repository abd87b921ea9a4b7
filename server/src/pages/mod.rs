//! The pages' routes. Each handler asks the workbench, and hands the answer to a view in `goldlens_app`.
//!
//! A form posts to the page that shows it. Success redirects; a refusal shows the page again, with what was typed.

mod sign_in;
mod visit;

use axum::Router;
use axum::routing::{get, post};
use goldlens_app as app;
use goldlens_workbench::Error;

use self::visit::{LayerVisit, Reply};
use crate::http::Site;

pub fn router() -> Router<Site> {
    let layer = Router::new().route("/work", get(show_desk));
    Router::new()
        .route("/sign-in", get(sign_in::show_sign_in).post(sign_in::sign_in))
        .route("/sign-out", post(sign_in::sign_out))
        .route("/join/{secret}", get(sign_in::show_invitation).post(sign_in::accept_invitation))
        .nest("/projects/{project}/layers/{layer}", layer)
        .fallback(show_not_found)
}

async fn show_desk(visit: LayerVisit) -> Reply {
    visit.show(app::work::page(&visit.layer, &visit.actor))
}

async fn show_not_found() -> Reply {
    Err(Error::NotFound("There is no page at this address.".into()).into())
}
