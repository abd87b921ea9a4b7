//! Knowledge bases on other machines.

use utoipa_axum::router::OpenApiRouter;

use crate::http::Site;

pub fn routes() -> OpenApiRouter<Site> {
    OpenApiRouter::new()
}
