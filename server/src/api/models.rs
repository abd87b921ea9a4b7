//! A layer's models, which learn from its gold.

use utoipa_axum::router::OpenApiRouter;

use crate::http::Site;

pub fn routes() -> OpenApiRouter<Site> {
    OpenApiRouter::new()
}
