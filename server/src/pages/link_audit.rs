//! Gold links that are dead, redirected or ambiguous.

use axum::Router;

use crate::http::Site;

pub fn routes() -> Router<Site> {
    Router::new()
}
