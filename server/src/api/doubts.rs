//! What a model is unsure of, and where it contradicts the gold.

use utoipa_axum::router::OpenApiRouter;

use crate::http::Site;

pub fn routes() -> OpenApiRouter<Site> {
    OpenApiRouter::new()
}
