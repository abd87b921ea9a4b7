//! The web server: what every route shares. The routes themselves are in `api` and `pages`.

mod assets;
mod failure;
mod guard;
mod identity;
mod sessions;
mod upload;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{DefaultBodyLimit, State};
use axum::routing::get;
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use goldlens_workbench::Workbench;
use tokio::net::TcpListener;

pub use assets::ASSETS;
pub use failure::Failure;
pub use guard::public_origin;
pub use identity::{BaseUrl, Caller, ClientAddress, Visitor};
pub use sessions::{end_session, start_session};
pub use upload::{Upload, label_mapping, receive_delivery, receive_knowledge_base, upload_limit};

/// For anything but an upload. The largest unit, fully annotated, is well below it.
const BODY_LIMIT: usize = 8 << 20;
const TENDING_PAUSE: Duration = Duration::from_secs(1);
/// How long requests under way get to finish, once the server is told to stop.
const GRACE: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Site {
    pub workbench: Workbench,
    /// The origin that browsers use, when the server is behind a proxy.
    pub public_url: Option<String>,
    pub demo: Option<Arc<Demo>>,
}

/// The accounts that the demo's sign-in page offers.
pub struct Demo {
    pub password: String,
    /// Each name, with what that role does.
    pub accounts: Vec<(&'static str, &'static str)>,
}

/// Serves until the process is told to stop.
pub async fn serve(site: Site, listener: TcpListener) -> std::io::Result<()> {
    let tending = tokio::spawn(tend(site.workbench.clone()));
    let router = Router::new()
        .merge(crate::api::router())
        .merge(crate::pages::router())
        .layer(sessions::layer(&site))
        .route("/assets/{name}", get(assets::get_asset))
        .route("/healthz", get(check_health))
        .layer(DefaultBodyLimit::max(BODY_LIMIT))
        .layer(middleware::from_fn_with_state(site.clone(), guard::guard))
        .with_state(site);
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    let server = axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>());
    let outcome = tokio::select! {
        outcome = server.with_graceful_shutdown(stop_signal()) => outcome,
        () = async { stop_signal().await; tokio::time::sleep(GRACE).await } => Ok(()),
    };
    tending.abort();
    outcome
}

async fn check_health(State(site): State<Site>) -> Result<&'static str, Failure> {
    site.workbench.ping().await?;
    Ok("ok\n")
}

async fn tend(workbench: Workbench) {
    loop {
        tokio::time::sleep(TENDING_PAUSE).await;
        if let Err(error) = workbench.tend().await {
            tracing::warn!("background work will be tried again: {error}");
        }
    }
}

async fn stop_signal() {
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        tokio::select! {
            _ = terminate.recv() => return,
            _ = tokio::signal::ctrl_c() => return,
        }
    }
    tokio::signal::ctrl_c().await.ok();
}
