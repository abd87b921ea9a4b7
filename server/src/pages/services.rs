//! Outside systems that can be called.

use axum::Router;

use crate::http::Site;

pub fn routes() -> Router<Site> {
    Router::new()
}
