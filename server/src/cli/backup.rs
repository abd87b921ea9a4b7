//! `backup` and `restore`.

use std::fs::File;
use std::io::{self, BufReader, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use goldlens_workbench::{BackupSource, BackupStream, Error, counted};
use indicatif::HumanBytes;

use super::output::{Output, is_sqlite, progress, spare_database};

#[derive(clap::Args)]
pub struct Backup {
    /// The file to write; - is standard output
    #[arg(value_name = "OUT")]
    output: PathBuf,
}

#[derive(clap::Args)]
pub struct Restore {
    /// A backup, or a SQLite database; - is standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
}

impl Backup {
    pub async fn run(self, database: &str) -> Result<()> {
        super::require_database(database)?;
        spare_database(&self.output)?;
        let stream = BackupStream::of_database(database).await;
        let written = save(stream.with_context(|| super::cannot_open(database))?, &self.output).await?;
        eprintln!("Backed up {written}.");
        Ok(())
    }
}

/// Says how much was written.
pub async fn save(mut stream: BackupStream, path: &Path) -> Result<String> {
    ensure!(
        path != Path::new("-") || !io::stdout().is_terminal(),
        "this is not text; name a file, or use a pipe"
    );
    let (mut output, bar, mut bytes) = (Output::private(path)?, progress("rows", None), 0);
    // As words only: a pipe that closes early is no fault in other commands, but here it is.
    let unwritten = |error: io::Error| anyhow::anyhow!("the file is not whole: {error}");
    while let Some(chunk) = stream.next_chunk().await? {
        output.write_all(&chunk).map_err(unwritten)?;
        bytes += chunk.len() as u64;
        bar.set_position(stream.rows);
    }
    output.finish_durably().map_err(unwritten)?;
    Ok(format!("{} in {}", counted(stream.rows, "row"), HumanBytes(bytes)))
}

pub fn open_input(path: &Path) -> Result<Box<dyn Read + Send>> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(BufReader::new(File::open(path).with_context(|| format!("cannot read {}", path.display()))?)))
}

impl Restore {
    pub async fn run(self, database: &str) -> Result<()> {
        let source = match is_sqlite(&self.input) {
            true => BackupSource::database(&self.input.to_string_lossy()).await?,
            false => BackupSource::file(open_input(&self.input)?).await?,
        };
        let when = source.made_at.map(|time| format!(", as they were at {time}")).unwrap_or_default();
        let is_new_file = !database.contains("://") && !Path::new(database).exists();
        let bar = progress("rows", None);
        let restored = source.restore(database, |rows| bar.set_position(rows)).await;
        drop(bar);
        if is_new_file && !matches!(restored, Ok(_) | Err(Error::Conflict(_))) {
            for ending in ["", "-wal", "-shm"] {
                std::fs::remove_file(format!("{database}{ending}")).ok();
            }
        }
        eprintln!("Restored {}{when}.", counted(restored?, "row"));
        eprintln!("Any webhooks are paused until you resume them: see `goldlens webhook list`.");
        Ok(())
    }
}
