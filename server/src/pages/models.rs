//! A layer's models, which learn from its gold.

use axum::Router;

use crate::http::Site;

pub fn routes() -> Router<Site> {
    Router::new()
}
