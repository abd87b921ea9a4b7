//! A server's life: it starts, tends its background work, and stops in good order when it is told to.

use std::io;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result};
use goldlens_workbench::Workbench;
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::{Site, connections, metrics, monitoring};

const TENDING_PAUSE: Duration = Duration::from_secs(1);
/// Background work that keeps failing is logged this seldom.
const PAUSES_PER_COMPLAINT: u32 = 60;
/// How long requests under way get to finish.
const GRACE: Duration = Duration::from_secs(5);
/// For the whole stop. Docker kills after ten seconds.
const STOP_LIMIT: Duration = Duration::from_secs(9);

#[derive(clap::Args)]
pub struct LifecycleOptions {
    /// Also serve /metrics, /healthz and /readyz here, to anyone who can reach this address
    #[arg(long, value_name = "ADDR", env = "GOLDLENS_METRICS_LISTEN")]
    metrics_listen: Option<String>,
    /// Once told to stop, serve this much longer while /readyz fails, so that a load balancer can notice
    #[arg(long, value_name = "SECONDS", env = "GOLDLENS_STOP_DELAY", default_value_t = 0)]
    stop_delay: u16,
}

pub struct Lifecycle {
    metrics: Option<TcpListener>,
    stop_delay: Duration,
    signals: StopSignals,
}

impl LifecycleOptions {
    /// From here on a signal stops the server in good order, so this comes before it says that it listens.
    pub async fn prepare(&self) -> Result<Lifecycle> {
        let mut metrics = None;
        if let Some(address) = &self.metrics_listen {
            let refusal =
                || format!("cannot listen on {address}; choose another address with --metrics-listen");
            metrics = Some(TcpListener::bind(address).await.with_context(refusal)?);
        }
        let stop_delay = Duration::from_secs(self.stop_delay.into());
        Ok(Lifecycle { metrics, stop_delay, signals: StopSignals::listen()? })
    }
}

impl Lifecycle {
    /// Serves until the process is told to stop.
    pub async fn serve(mut self, site: Site, listener: TcpListener) -> io::Result<()> {
        let (workbench, idle_timeout) = (site.workbench.clone(), site.limits.idle_timeout);
        let metrics =
            self.metrics.as_ref().map(TcpListener::local_addr).transpose()?.map(|at| at.to_string());
        let (version, address) = (env!("CARGO_PKG_VERSION"), listener.local_addr()?);
        tracing::info!(version, %address, metrics, "started");
        LazyLock::force(&metrics::STARTED_AT);
        if let Some(listener) = self.metrics {
            let router = monitoring::open_router(site.clone());
            tokio::spawn(connections::serve(listener, router, idle_timeout, std::future::pending()));
        }
        let tending = tokio::spawn(tend(workbench.clone()));
        let (accepting, closed) = oneshot::channel::<()>();
        let closed = async { closed.await.unwrap_or_default() };
        let serving = tokio::spawn(connections::serve(listener, super::router(site), idle_timeout, closed));

        let signal = self.signals.next().await;
        tracing::info!(signal, "stopping");
        exit_after(self.stop_delay + STOP_LIMIT);
        tending.abort();
        let draining = async {
            sleep(self.stop_delay).await;
            drop(accepting);
            if timeout(GRACE, serving).await.is_err() {
                tracing::warn!("requests that were still under way are cut off");
            }
        };
        tokio::join!(workbench.hand_work_back(), draining);
        workbench.close().await;
        tracing::info!("stopped");
        Ok(())
    }
}

/// A stalled database or a long computation must not hold up a stop. What was acknowledged is on disk already.
fn exit_after(limit: Duration) {
    std::thread::spawn(move || {
        std::thread::sleep(limit);
        tracing::warn!("stopped without waiting for the rest of its work");
        std::process::exit(0);
    });
}

async fn tend(workbench: Workbench) {
    let mut failures: u32 = 0;
    loop {
        sleep(TENDING_PAUSE).await;
        match workbench.tend().await {
            Ok(()) if failures == 0 => {}
            Ok(()) => {
                tracing::info!(failures, "background work goes on");
                failures = 0;
            }
            Err(error) => {
                if failures.is_multiple_of(PAUSES_PER_COMPLAINT) {
                    tracing::warn!("background work will be tried again: {error}");
                }
                failures += 1;
            }
        }
    }
}

#[cfg(unix)]
struct StopSignals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl StopSignals {
    fn listen() -> io::Result<StopSignals> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(StopSignals([signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?]))
    }

    async fn next(&mut self) -> &'static str {
        let [terminate, interrupt] = &mut self.0;
        tokio::select! {
            _ = terminate.recv() => "SIGTERM",
            _ = interrupt.recv() => "SIGINT",
        }
    }
}

#[cfg(windows)]
struct StopSignals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl StopSignals {
    fn listen() -> io::Result<StopSignals> {
        tokio::signal::windows::ctrl_c().map(StopSignals)
    }

    async fn next(&mut self) -> &'static str {
        self.0.recv().await;
        "Ctrl-C"
    }
}
