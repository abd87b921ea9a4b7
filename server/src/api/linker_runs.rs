//! The linker's runs, and its web service.

use utoipa_axum::router::OpenApiRouter;

use crate::http::Site;

pub fn routes() -> OpenApiRouter<Site> {
    OpenApiRouter::new()
}
