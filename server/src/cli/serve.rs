//! `serve` and `demo`.

use std::sync::Arc;

use anyhow::{Context, Result};
use goldlens_workbench::Workbench;
use tokio::net::TcpListener;

use crate::http::{self, BaseUrl, LifecycleOptions, LimitOptions, Limits, Site, SiteParts};

#[derive(clap::Args)]
pub struct Address {
    /// The address and port to listen on
    #[arg(long, value_name = "ADDR", env = "GOLDLENS_LISTEN", default_value = "127.0.0.1:3000")]
    listen: String,
    /// The address that browsers use, when the server is behind a proxy
    #[arg(long, value_name = "URL", env = "GOLDLENS_PUBLIC_URL", value_parser = http::public_origin)]
    public_url: Option<String>,
    #[command(flatten)]
    limits: LimitOptions,
    #[command(flatten)]
    lifecycle: LifecycleOptions,
    /// Print the path of each route, and stop
    #[arg(long, hide = true)]
    list_routes: bool,
    #[command(flatten)]
    sign_in: super::provider::ProviderOptions,
}

impl Address {
    async fn bind(&self) -> Result<TcpListener> {
        let listener = TcpListener::bind(&self.listen).await;
        listener.with_context(|| {
            format!("cannot listen on {}; choose another address with --listen", self.listen)
        })
    }
}

pub async fn serve(workbench: &Workbench, address: Address) -> Result<()> {
    let provider = address.sign_in.provider()?;
    let listener = address.bind().await?;
    let local = format!("http://{}", listener.local_addr()?);
    let setup = workbench.setup_secret().await?;
    let lifecycle = address.lifecycle.prepare().await?;
    println!("Listening on {local}");
    if let Some(secret) = setup {
        // In a container it listens on 0.0.0.0, which browsers do not open.
        let local = local.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:");
        let base = BaseUrl(address.public_url.clone().unwrap_or(local));
        println!("Create the first administrator with this one-time link:\n  {}", base.join_link(&secret));
    }
    let site = Site::new(SiteParts {
        workbench: workbench.clone(),
        public_url: address.public_url,
        demo: None,
        provider,
        limits: Limits::new(&address.limits),
    });
    if address.list_routes {
        println!("{}", http::route_paths(site).join("\n"));
        return Ok(());
    }
    Ok(lifecycle.serve(site, listener).await?)
}

pub async fn demo(address: Address) -> Result<()> {
    let provider = address.sign_in.provider()?;
    let listener = address.bind().await?;
    let folder = tempfile::Builder::new().prefix("goldlens-demo-").tempdir()?;
    let database = folder.path().join("demo.db");
    super::on_database(&database.to_string_lossy(), true, async |workbench| {
        let demo = crate::demo::set_up(workbench).await?;
        let lifecycle = address.lifecycle.prepare().await?;
        println!("Listening on http://{}", listener.local_addr()?);
        println!("Open it and choose a role. Each account's password is {}", demo.password);
        demo.accounts.iter().for_each(|(name, role)| println!("  {name:<12} {role}"));
        println!("The sample is model-labelled. Nothing is kept once the demo stops.");
        let site = Site::new(SiteParts {
            workbench: workbench.clone(),
            public_url: address.public_url,
            demo: Some(Arc::new(demo)),
            provider,
            limits: Limits::new(&address.limits),
        });
        Ok(lifecycle.serve(site, listener).await?)
    })
    .await
}
