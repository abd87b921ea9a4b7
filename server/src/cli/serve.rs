//! `serve` and `demo`.

use std::sync::Arc;

use anyhow::{Context, Result};
use goldlens_workbench::Workbench;
use tokio::net::TcpListener;

use crate::http::{self, BaseUrl, Site};

#[derive(clap::Args)]
pub struct Address {
    /// The address and port to listen on
    #[arg(long, value_name = "ADDR", env = "GOLDLENS_LISTEN", default_value = "127.0.0.1:3000")]
    listen: String,
    /// The address that browsers use, when the server is behind a proxy
    #[arg(long, value_name = "URL", env = "GOLDLENS_PUBLIC_URL", value_parser = http::public_origin)]
    public_url: Option<String>,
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
    let listener = address.bind().await?;
    let local = format!("http://{}", listener.local_addr()?);
    let setup = workbench.setup_secret().await?;
    println!("Listening on {local}");
    if let Some(secret) = setup {
        let base = BaseUrl(address.public_url.clone().unwrap_or(local));
        println!("Create the first administrator with this one-time link:\n  {}", base.join_link(&secret));
    }
    Ok(http::serve(
        Site { workbench: workbench.clone(), public_url: address.public_url, demo: None },
        listener,
    )
    .await?)
}

pub async fn demo(address: Address) -> Result<()> {
    let listener = address.bind().await?;
    let folder = tempfile::Builder::new().prefix("goldlens-demo-").tempdir()?;
    let database = folder.path().join("demo.db");
    super::on_database(&database.to_string_lossy(), true, async |workbench| {
        let demo = crate::demo::set_up(workbench).await?;
        println!("Listening on http://{}", listener.local_addr()?);
        println!("Open it and choose a role. Each account's password is {}", demo.password);
        demo.accounts.iter().for_each(|(name, role)| println!("  {name:<12} {role}"));
        println!("The sample is model-labelled. Nothing is kept once the demo stops.");
        let site =
            Site { workbench: workbench.clone(), public_url: address.public_url, demo: Some(Arc::new(demo)) };
        Ok(http::serve(site, listener).await?)
    })
    .await
}
