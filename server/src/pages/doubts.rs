//! What a model is unsure of, and where it contradicts the gold.

use axum::Router;

use crate::http::Site;

pub fn routes() -> Router<Site> {
    Router::new()
}
