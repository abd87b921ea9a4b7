//! The `goldlens` command: the web server, and everything that a script would want without it.

mod api;
mod cli;
mod demo;
mod http;
mod logging;
mod pages;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;

/// Annotations are many small allocations, on which the system's allocator spends up to a quarter of the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> ExitCode {
    match cli::Cli::parse().run().await {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever was reading, such as `head`, has had enough.
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|io| io.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
