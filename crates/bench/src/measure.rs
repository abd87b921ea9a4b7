//! What the benchmarks share: the binary to measure, and how times are taken and shown.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};

#[derive(clap::Args)]
pub struct Subject {
    /// A PostgreSQL server on which to make scratch databases, in place of SQLite
    #[arg(long, value_name = "URL")]
    pub postgres: Option<String>,
    /// The binary to measure [default: a release build of this checkout]
    #[arg(long)]
    binary: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

impl Subject {
    pub fn binary(&self) -> Result<PathBuf> {
        self.binary.clone().map_or_else(release_build, Ok)
    }
}

fn release_build() -> Result<PathBuf> {
    let build = Command::new(env!("CARGO")).args(["build", "--release", "-p", "goldlens"]).status()?;
    ensure!(build.success(), "the server did not build");
    // A benchmark runs from the `deps` folder of the same profile.
    Ok(std::env::current_exe()?.with_file_name(format!("../goldlens{}", std::env::consts::EXE_SUFFIX)))
}

pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(Duration, T)> {
    let start = Instant::now();
    work().map(|result| (start.elapsed(), result))
}

/// Gives each item a thread of its own. The results come in the items' order.
pub fn in_parallel<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let work = &work;
    std::thread::scope(|scope| {
        let threads: Vec<_> = items.into_iter().map(|item| scope.spawn(move || work(item))).collect();
        threads.into_iter().map(|thread| thread.join().map_err(|_| anyhow!("a thread panicked"))?).collect()
    })
}

/// The 100th is the longest.
pub fn percentile_of(times: &[Duration], percent: usize) -> Option<Duration> {
    let mut sorted = times.to_vec();
    sorted.sort();
    sorted.get(sorted.len() * percent / 100).or(sorted.last()).copied()
}

pub fn percentile(times: &[Duration], percent: usize) -> String {
    percentile_of(times, percent).map_or("n/a".into(), milliseconds)
}

pub fn milliseconds(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1000.0)
}
