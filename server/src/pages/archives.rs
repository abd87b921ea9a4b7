//! Archiving projects, and opening archives.

use axum::Router;
use axum::extract::{FromRequest, Multipart, Request};
use axum::routing::get;
use goldlens_app::{self as app, Fields};

use super::visit::{Answer, Reply, Visit, unknown_action};
use crate::http::{Site, open_archive, upload_limit};

pub fn site_routes() -> Router<Site> {
    Router::new().route("/archives", get(show_archives).post(open_project).layer(upload_limit()))
}

async fn show_archives(visit: Visit) -> Reply {
    visit.workbench.check_can_open_project(&visit.actor)?;
    let projects = visit.workbench.projects(&visit.actor).await?;
    visit.show(app::archives::page(&projects, visit.feedback()))
}

async fn open_project(mut visit: Visit, request: Request) -> Reply {
    visit.workbench.check_can_open_project(&visit.actor)?;
    let form = Multipart::from_request(request, &()).await.map_err(|_| unknown_action())?;
    let mut typed = Vec::new();
    match open_archive((&visit.workbench, &visit.actor), form, &mut typed).await {
        Ok(opened) => visit.show(app::archives::opened_page(&opened)),
        Err(failure) => {
            visit.answer = Answer::refusing(failure, Fields(typed));
            show_archives(visit).await
        }
    }
}
