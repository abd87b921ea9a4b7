//! The web server: what every route shares. The routes themselves are in `api` and `pages`.

mod assets;
mod connections;
mod failure;
mod guard;
mod identity;
mod lifecycle;
mod limits;
mod metrics;
mod monitoring;
mod observing;
mod sessions;
mod upload;

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::routing::get;
use axum::{Router, middleware};
use goldlens_workbench::Workbench;

pub use assets::ASSETS;
pub use failure::Failure;
pub use guard::public_origin;
pub use identity::{BaseUrl, Caller, ClientAddress, Visitor};
pub use lifecycle::LifecycleOptions;
pub use limits::{LimitOptions, Limits};
pub use sessions::Browser;
pub use upload::{
    Upload, label_mapping, open_archive, receive_delivery, receive_knowledge_base, upload_limit,
};

/// For anything but an upload. The largest unit, fully annotated, is well below it.
const BODY_LIMIT: usize = 8 << 20;

/// Axum copies it many times for each request.
pub type Site = Arc<SiteParts>;

pub struct SiteParts {
    pub workbench: Workbench,
    /// The origin that browsers use, when the server is behind a proxy.
    pub public_url: Option<String>,
    pub demo: Option<Arc<Demo>>,
    pub provider: Option<Arc<goldlens_workbench::SignInProvider>>,
    pub limits: Limits,
}

/// The accounts that the demo's sign-in page offers.
pub struct Demo {
    pub password: String,
    /// Each name, with what that role does.
    pub accounts: Vec<(&'static str, &'static str)>,
}

fn router(site: Site) -> Router {
    Router::new()
        .merge(crate::api::router())
        .merge(crate::pages::router())
        .merge(monitoring::routes())
        .layer(sessions::layer(&site))
        .route("/assets/{name}", get(assets::get_asset))
        .layer(DefaultBodyLimit::max(BODY_LIMIT))
        .layer(middleware::from_fn_with_state(site.clone(), limits::enforce))
        .layer(middleware::from_fn_with_state(site.clone(), guard::guard))
        .layer(middleware::from_fn(observing::observe))
        .with_state(site)
}

/// The path of every route, for the test that holds each to a rule. Axum tells them only in its debug output.
pub fn route_paths(site: Site) -> Vec<String> {
    let printed = format!("{:?}", router(site));
    let routes = printed.split("fallback_router").next().unwrap_or_default();
    routes.split('"').filter(|quoted| quoted.starts_with('/')).map(str::to_owned).collect()
}
