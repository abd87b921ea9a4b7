//! Gold links that are dead, redirected or ambiguous.

use utoipa_axum::router::OpenApiRouter;

use crate::http::Site;

pub fn routes() -> OpenApiRouter<Site> {
    OpenApiRouter::new()
}
