//! Where a command's result goes, and how it shows progress.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use goldlens_formats::Format;
use goldlens_lenses::Lens;
use indicatif::{ProgressBar, ProgressStyle};
use tempfile::TempPath;

#[derive(clap::Args)]
pub struct Target {
    /// jsonl, csv, tsv, nif or iob2
    #[arg(long, value_name = "FORMAT", value_parser = writable)]
    pub to: Format,
    /// min, max or omax [default: the annotations as they are]
    #[arg(long)]
    pub lens: Option<Lens>,
    /// Leave out the decompositions that no judge has accepted
    #[arg(long, requires = "lens")]
    pub verified_only: bool,
    /// The file to write; - is standard output
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
}

fn writable(name: &str) -> Result<Format, String> {
    let format = name.parse().ok().filter(|format| Format::WRITABLE.contains(format));
    format.ok_or_else(|| format!("choose one of {}", Format::WRITABLE.map(Format::name).join(", ")))
}

impl Target {
    /// Call it before a database is opened: closing any handle on its file drops this process's locks.
    pub fn spare_databases(&self) -> Result<()> {
        let name = self.output.to_string_lossy();
        let main = Path::new(name.strip_suffix("-wal").or(name.strip_suffix("-shm")).unwrap_or(&name));
        let mut start = [0; 16];
        let is_read =
            main.is_file() && File::open(main).and_then(|mut file| file.read_exact(&mut start)).is_ok();
        ensure!(!(is_read && start == *b"SQLite format 3\0"), "{name} is a database; write to another file");
        Ok(())
    }
}

/// A file appears under its name only once it is whole, so a failure never damages an earlier one.
pub struct Output {
    writer: BufWriter<Box<dyn Write + Send>>,
    rename: Option<(TempPath, PathBuf)>,
}

impl Output {
    pub fn create(path: &Path) -> Result<Output> {
        Output::open(path).with_context(|| format!("cannot write {}", path.display()))
    }

    fn open(path: &Path) -> io::Result<Output> {
        let direct = |writer: Box<dyn Write + Send>| Output {
            writer: BufWriter::with_capacity(1 << 16, writer),
            rename: None,
        };
        if path == Path::new("-") {
            return Ok(direct(Box::new(io::stdout())));
        }
        // A device or a pipe must be written to, not replaced.
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return Ok(direct(Box::new(File::create(path)?)));
        }
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let draft = tempfile::Builder::new()
            .prefix(".goldlens-")
            .make_in(path.parent().unwrap_or(&path), |at| File::create_new(at))?;
        if let Ok(old) = path.metadata() {
            draft.as_file().set_permissions(old.permissions())?;
        }
        let (file, draft) = draft.into_parts();
        Ok(Output { rename: Some((draft, path)), ..direct(Box::new(file)) })
    }

    pub fn finish(mut self) -> Result<()> {
        self.writer.flush()?;
        Ok(self.rename.map_or(Ok(()), |(draft, path)| draft.persist(path))?)
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Shown only on a terminal.
pub fn progress(noun: &'static str, total: Option<u64>) -> ProgressBar {
    let template = if total.is_some() {
        "{bar:30} {human_pos} of {human_len} {msg}"
    } else {
        "{spinner} {human_pos} {msg}"
    };
    let style = ProgressStyle::with_template(template).expect("the template is well formed");
    total
        .map_or_else(ProgressBar::no_length, ProgressBar::new)
        .with_style(style)
        .with_message(noun)
        .with_finish(indicatif::ProgressFinish::AndClear)
}

/// For a wait of unknown length. Shown only on a terminal.
pub fn spinner(message: &'static str) -> ProgressBar {
    let spinner =
        ProgressBar::new_spinner().with_message(message).with_finish(indicatif::ProgressFinish::AndClear);
    spinner.enable_steady_tick(std::time::Duration::from_millis(200));
    spinner
}
