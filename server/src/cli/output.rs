//! Where a command's result goes, and how it shows progress.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use goldlens_formats::{Format, Writer};
use indicatif::{ProgressBar, ProgressStyle};
use tempfile::TempPath;

#[derive(clap::Args)]
pub struct Target {
    /// jsonl, csv, tsv, xlsx, nif, brat, iob2, iob1, bioes, webanno, label-studio, doccano, prodigy, tac, neleval,
    /// conllu, up, conll2012, wsd or semeval2015
    #[arg(long, value_name = "FORMAT", value_parser = writable)]
    pub to: Format,
    /// min, max or omax or, in an export, one of the layer's own [default: the annotations as they are]
    #[arg(long)]
    pub lens: Option<String>,
    /// Leave out the decompositions that no judge has accepted
    #[arg(long, requires = "lens")]
    pub verified_only: bool,
    /// The file to write; - is standard output. A name that ends in / is a folder, and one that ends in .zip an
    /// archive: tables then come as one of texts and one of mentions
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
}

pub(super) fn writable(name: &str) -> Result<Format, String> {
    let format = name.parse().ok().filter(|format| Format::WRITABLE.contains(format));
    format.ok_or_else(|| format!("choose one of {}", Format::WRITABLE.map(Format::name).join(", ")))
}

impl Target {
    /// Without a format, it is the one that the name suggests, or else JSONL.
    pub fn named(output: &Path, to: Option<Format>) -> Target {
        let by_name = Format::of_file(&output.to_string_lossy()).filter(|to| Format::WRITABLE.contains(to));
        Target {
            to: to.or(by_name).unwrap_or(Format::Jsonl),
            lens: None,
            verified_only: false,
            output: output.into(),
        }
    }

    pub fn writer(&self) -> Result<Writer<Destination>> {
        let destination = Destination::create(&self.output, self.to)?;
        let start = if destination.is_zipped() { Writer::zipped } else { Writer::new };
        Ok(start(self.to, destination)?)
    }

    pub fn spare_databases(&self) -> Result<()> {
        spare_database(&self.output)
    }
}

/// Call it before a database is opened: closing any handle on its file drops this process's locks.
pub fn is_sqlite(path: &Path) -> bool {
    let mut start = [0; 16];
    let is_read = path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    is_read && start == *b"SQLite format 3\0"
}

/// Likewise.
pub fn spare_database(output: &Path) -> Result<()> {
    let target = output.canonicalize().unwrap_or_else(|_| output.into());
    let name = target.to_string_lossy();
    let main = Path::new(name.strip_suffix("-wal").or(name.strip_suffix("-shm")).unwrap_or(&name));
    ensure!(!is_sqlite(main), "{} is a database; write to another file", output.display());
    Ok(())
}

/// An input may be a folder, whose files are all read.
pub fn spare_inputs<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let Some(target) = output.canonicalize().ok().filter(|target| target.is_file()) else { return Ok(()) };
    let is_read =
        inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| target.starts_with(input)));
    ensure!(!is_read, "{} is one of the files to read; write to another", output.display());
    Ok(())
}

/// Takes the bytes of one file or of a zip archive, which it unpacks where a folder is meant.
pub enum Destination {
    File { output: Output, is_zipped: bool },
    Folder { archive: BufWriter<File>, path: PathBuf },
}

impl Destination {
    pub fn create(path: &Path, format: Format) -> Result<Destination> {
        let is_zipped = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"));
        let is_stream =
            path == Path::new("-") || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
        let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        if !is_folder && (is_zipped || is_stream || !format.has_many_files()) {
            return Ok(Destination::File { output: Output::create(path)?, is_zipped });
        }
        // Files of an earlier export would pass for part of this one.
        let is_used = path.read_dir().is_ok_and(|mut entries| entries.next().is_some());
        ensure!(!is_used, "the folder {} is not empty; name a new one", path.display());
        Ok(Destination::Folder { archive: BufWriter::new(tempfile::tempfile()?), path: path.into() })
    }

    /// Whether it expects an archive even of a format that could be one file.
    pub fn is_zipped(&self) -> bool {
        !matches!(self, Destination::File { is_zipped: false, .. })
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Destination::File { output, .. } => output.finish(),
            Destination::Folder { archive, path } => unpack(archive.into_inner()?, &path)
                .with_context(|| format!("cannot write {}", path.display())),
        }
    }
}

/// An only file that has the extension asked for is written as that file.
fn unpack(archive: File, path: &Path) -> Result<()> {
    let mut archive = zip::ZipArchive::new(io::BufReader::new(archive))?;
    if archive.len() == 1 && !path.is_dir() {
        let mut only = archive.by_index(0)?;
        if Path::new(&*String::from_utf8_lossy(only.name_raw())).extension() == path.extension() {
            let mut output = Output::create(path)?;
            io::copy(&mut only, &mut output)?;
            return output.finish();
        }
    }
    ensure!(!path.is_file(), "it is a file, and this format has several; name a folder or a .zip");
    let path = std::path::absolute(path)?;
    let draft = tempfile::Builder::new().prefix(".goldlens-").tempdir_in(path.parent().unwrap_or(&path))?;
    let whole = draft.path().join("whole");
    std::fs::create_dir(&whole)?;
    archive.extract(&whole)?;
    Ok(std::fs::rename(whole, path)?)
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Destination::File { output, .. } => output.write(bytes),
            Destination::Folder { archive, .. } => archive.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Destination::File { output, .. } => output.flush(),
            Destination::Folder { archive, .. } => archive.flush(),
        }
    }
}

/// A file appears under its name only once it is whole, so a failure never damages an earlier one.
pub struct Output {
    writer: BufWriter<Box<dyn Write + Send>>,
    rename: Option<(TempPath, PathBuf)>,
}

impl Output {
    pub fn create(path: &Path) -> Result<Output> {
        Output::open(path, false).with_context(|| format!("cannot write {}", path.display()))
    }

    /// Readable only by its owner.
    pub fn private(path: &Path) -> Result<Output> {
        Output::open(path, true).with_context(|| format!("cannot write {}", path.display()))
    }

    fn open(path: &Path, is_private: bool) -> io::Result<Output> {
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
        let (mut builder, folder) = (tempfile::Builder::new(), path.parent().unwrap_or(&path));
        if !folder.is_dir() {
            return Err(io::Error::new(
                io::ErrorKind::NotFound,
                format!("there is no folder {}", folder.display()),
            ));
        }
        let draft = match is_private {
            true => builder.prefix(".goldlens-").tempfile_in(folder)?,
            false => builder.prefix(".goldlens-").make_in(folder, |at| File::create_new(at))?,
        };
        if !is_private && let Ok(old) = path.metadata() {
            draft.as_file().set_permissions(old.permissions())?;
        }
        let (file, draft) = draft.into_parts();
        Ok(Output { rename: Some((draft, path)), ..direct(Box::new(file)) })
    }

    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        Ok(self.rename.map_or(Ok(()), |(draft, path)| draft.persist(path))?)
    }

    /// Says which file, and so which disk is full.
    fn placed(&self, error: io::Error) -> io::Error {
        match &self.rename {
            Some((_, path)) => {
                io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
            }
            None => error,
        }
    }

    /// Returns once the file and its name are on disk.
    pub fn finish_durably(mut self) -> io::Result<()> {
        self.flush()?;
        let Some((draft, path)) = self.rename else { return Ok(()) };
        File::options().write(true).open(&draft)?.sync_all()?;
        draft.persist(&path)?;
        #[cfg(unix)]
        File::open(path.parent().unwrap_or(&path))?.sync_all()?;
        Ok(())
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| self.placed(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| self.placed(error))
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

/// Its positions are thousandths. Shown only on a terminal.
pub fn share_bar() -> ProgressBar {
    let style =
        ProgressStyle::with_template("{bar:30} {percent}% {msg}").expect("the template is well formed");
    ProgressBar::new(1000).with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
}

/// Opens a model, and shows its download if it has one.
pub fn with_download<T>(open: impl FnOnce(&mut dyn FnMut(u64, u64)) -> T) -> T {
    let bar = progress("bytes of the model", Some(0));
    open(&mut |done, all| {
        bar.set_length(all);
        bar.set_position(done);
    })
}

/// For a wait of unknown length. Shown only on a terminal.
pub fn spinner(message: &'static str) -> ProgressBar {
    let spinner =
        ProgressBar::new_spinner().with_message(message).with_finish(indicatif::ProgressFinish::AndClear);
    spinner.enable_steady_tick(std::time::Duration::from_millis(200));
    spinner
}
