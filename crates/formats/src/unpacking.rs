//! Turns folders, archives and pipes into plain files. Members are unpacked under numbers, so no name in an
//! archive ever becomes a path.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use tempfile::TempDir;

use crate::source::{Content, unreadable};
use crate::{Fault, Source};

pub const UNPACKED_BYTES: u64 = 4 << 30;
/// Past `ALWAYS_FINE` bytes, an archive may grow by this factor. Text shrinks by 3 to 30.
pub(crate) const RATIO: u64 = 500;
pub(crate) const ALWAYS_FINE: u64 = 64 << 20;
const MOST_FILES: usize = 500_000;
const DEPTH: usize = 3;

#[derive(Default)]
pub struct Unpacked {
    pub files: Vec<Source>,
    /// Removed when this is dropped.
    scratch: Option<TempDir>,
    written: usize,
    bytes: u64,
    /// What the file that was named, and that is being unpacked, may bring `bytes` up to.
    allowed: u64,
}

pub fn unpack(sources: Vec<Source>) -> Result<Unpacked, Fault> {
    let mut unpacked = Unpacked::default();
    for source in crate::brat::with_texts(sources) {
        let (first, name) = (unpacked.files.len(), source.name.clone());
        unpacked.add(source, 0).map_err(|fault| fault.in_file(&name))?;
        tell_apart(&mut unpacked.files[first..]);
    }
    Ok(unpacked)
}

impl Unpacked {
    fn add(&mut self, mut source: Source, depth: usize) -> Result<(), Fault> {
        if let Content::Path(path) = source.content.clone() {
            let is_standard_input = path == Path::new("-");
            let found = (!is_standard_input).then(|| path.metadata()).transpose().map_err(unreadable)?;
            if found.as_ref().is_some_and(|found| found.is_dir()) {
                return self.add_folder(&source.name, &path);
            } else if found.is_none_or(|found| !found.is_file()) {
                let pipe: Box<dyn Read> =
                    if is_standard_input { Box::new(io::stdin()) } else { source.seekable()? };
                self.allowed = UNPACKED_BYTES;
                source = Source { is_found: false, ..self.keep(source.name.clone(), pipe)? };
            }
        }
        if depth == 0 {
            self.allowed =
                UNPACKED_BYTES.min(self.bytes + ALWAYS_FINE.max(source.size().saturating_mul(RATIO)));
        }
        let start = source.first_bytes(262)?;
        let is_zip = start.starts_with(b"PK\x03\x04") || start.starts_with(b"PK\x05\x06");
        let (is_gzip, is_tar) =
            (start.starts_with(b"\x1f\x8b"), start.get(257..) == Some(b"ustar") && start.contains(&0));
        if (is_zip || is_gzip || is_tar) && depth > DEPTH {
            return Err(Fault::fatal(
                None,
                format!("archives lie more than {DEPTH} deep in it; unpack it first"),
            ));
        } else if is_zip {
            return self.add_zip(source, depth);
        } else if is_gzip {
            let name = match source.name.rsplit_once('.') {
                Some((stem, extension))
                    if ["gz", "gzip", "tgz"].contains(&&*extension.to_ascii_lowercase()) =>
                {
                    stem
                }
                _ => &source.name,
            };
            let inner = self.keep(name.into(), flate2::read::MultiGzDecoder::new(source.open()?))?;
            return self.add(Source { is_found: source.is_found, ..inner }, depth + 1);
        } else if is_tar {
            for entry in tar::Archive::new(source.open()?).entries().map_err(unreadable)? {
                let entry = entry.map_err(unreadable)?;
                let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
                if entry.header().entry_type().is_file() && !is_hidden(&path) {
                    let member = self.keep(format!("{}/{path}", source.name), entry)?;
                    self.add(member, depth + 1)?;
                }
            }
            return Ok(());
        }
        self.push(source)
    }

    fn add_folder(&mut self, name: &str, path: &Path) -> Result<(), Fault> {
        let shown = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !is_hidden(&entry.file_name().to_string_lossy())
        };
        for entry in walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(shown) {
            let entry = entry.map_err(unreadable)?;
            if entry.path().is_file() {
                let inside = entry.path().strip_prefix(path).unwrap_or(entry.path());
                let name = format!("{}/{}", name.trim_end_matches('/'), inside.display());
                let found = Source { is_found: true, ..Source::on_disk(&name, entry.path()) };
                self.add(found, 0).map_err(|fault| fault.in_file(&name))?;
            }
        }
        Ok(())
    }

    fn add_zip(&mut self, source: Source, depth: usize) -> Result<(), Fault> {
        let mut archive = zip::ZipArchive::new(source.seekable()?).map_err(unreadable)?;
        let declared = archive.decompressed_size().unwrap_or(0);
        if declared + u128::from(self.bytes) > self.allowed.into() {
            return Err(too_large());
        } else if archive.index_for_name("[Content_Types].xml").is_some() {
            // A workbook or a Word file. Its reader unpacks it, so see that it is no larger than it says.
            for index in 0..archive.len() {
                self.copy(archive.by_index(index).map_err(unreadable)?, io::sink())?;
            }
            return self.push(source);
        } else if archive.len() > MOST_FILES {
            return Err(too_many());
        }
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(unreadable)?;
            let path = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
            if entry.is_file() && !is_hidden(&path) {
                let member = self.keep(format!("{}/{path}", source.name), entry)?;
                self.add(member, depth + 1)?;
            }
        }
        Ok(())
    }

    fn push(&mut self, source: Source) -> Result<(), Fault> {
        self.files.push(source);
        if self.files.len() > MOST_FILES { Err(too_many()) } else { Ok(()) }
    }

    fn keep(&mut self, name: String, content: impl Read) -> Result<Source, Fault> {
        let scratch = match self.scratch.take() {
            Some(scratch) => scratch,
            None => tempfile::Builder::new().prefix("goldlens-").tempdir().map_err(unreadable)?,
        };
        let path = self.scratch.insert(scratch).path().join(self.written.to_string());
        self.written += 1;
        self.copy(content, io::BufWriter::with_capacity(1 << 16, File::create(&path).map_err(unreadable)?))?;
        Ok(Source { is_found: true, ..Source::on_disk(name, path) })
    }

    fn copy(&mut self, content: impl Read, mut to: impl io::Write) -> Result<(), Fault> {
        let room = self.allowed.saturating_sub(self.bytes);
        self.bytes += io::copy(&mut content.take(room + 1), &mut to).map_err(unreadable)?;
        to.flush().map_err(unreadable)?;
        if self.bytes > self.allowed { Err(too_large()) } else { Ok(()) }
    }
}

fn too_large() -> Fault {
    let limit = format!("{} GiB, or {RATIO} times its own size", UNPACKED_BYTES >> 30);
    Fault::fatal(None, format!("it unpacks to more than {limit}; unpack it yourself, or split it"))
}

fn too_many() -> Fault {
    Fault::fatal(None, format!("there are more than {MOST_FILES} files; give fewer at a time"))
}

/// What operating systems and editors leave beside people's files.
pub fn is_hidden(path: &str) -> bool {
    path.split('/').any(|part| {
        (part.starts_with('.') && !matches!(part, "." | "..")) || part.starts_with("~$") || part == "__MACOSX"
    })
}

/// Where files of one name lie in several folders, their ids begin with those folders.
fn tell_apart(files: &mut [Source]) {
    let mut seen: HashMap<String, usize> = HashMap::new();
    files.iter().for_each(|file| *seen.entry(file.file_name().into()).or_default() += 1);
    let mut folders = files.iter().map(Source::folder);
    let first = folders.next().unwrap_or_default();
    let shared = folders.fold(first, |shared, folder| {
        let ends = shared.rmatch_indices('/').map(|(at, _)| &shared[..=at]);
        ends.into_iter().find(|prefix| folder.starts_with(prefix)).unwrap_or_default()
    });
    let shared = shared.len();
    for file in files.iter_mut().filter(|file| seen[file.file_name()] > 1) {
        file.id = format!("{}{}", &file.folder()[shared..], file.id);
    }
}
