//! Tells what each file is from its content, and hands it to its reader.

mod corpora;
mod dbpedia;
mod lists;
mod packed;
mod table;
mod wikidata;

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use goldlens_formats::{Format, Source, is_about_the_corpus, is_hidden, unpack};

use self::packed::Packed;
use super::building::{Builder, Pace};
use super::{Input, file, invalid};

/// Of the records that are left out of one file, so many are named.
const NAMED_FAULTS: u64 = 10;
const ARCHIVE_DEPTH: u8 = 2;

struct File {
    name: String,
    path: PathBuf,
    /// It lay in a folder or an archive, and may be of no use.
    is_found: bool,
    /// Its part of the progress.
    weight: u64,
    /// The archives that it lay in.
    depth: u8,
}

/// The build, as a reader sees it.
struct Intake<'a, 'p> {
    builder: &'a mut Builder,
    pace: &'a mut Pace<'p>,
    /// The weights of the files that have been read, and of all.
    done: u64,
    all: u64,
    /// Of the file at hand.
    faults: u64,
}

pub fn read(inputs: &[Input], builder: &mut Builder, pace: &mut Pace) -> io::Result<()> {
    let mut files = Vec::new();
    for input in inputs {
        list(&input.name, &input.path, false, &mut files)?;
    }
    // A file that is given twice would count twice.
    let mut seen = std::collections::HashSet::new();
    files.retain(|file| seen.insert(file.path.canonicalize().unwrap_or_else(|_| file.path.clone())));
    let all = files.iter().map(|file| file.weight).sum();
    let mut intake = Intake { builder, pace, done: 0, all, faults: 0 };
    let (mut corpus, mut archives) = (corpora::Corpus::default(), Vec::new());
    files.reverse();
    while let Some(file) = files.pop() {
        intake.pace.tell(intake.done as f64 / all.max(1) as f64)?;
        let packed = Packed::open(&file)?;
        if packed.is_archive() && file.depth < ARCHIVE_DEPTH {
            let (plain, kept) = packed.plain(&file)?;
            let unpacked = unpack(vec![plain]).map_err(invalid)?;
            // A workbook comes out as it went in.
            if !matches!(&unpacked.files[..], [only] if only.name == file.name) {
                let (weight, depth) = (file.weight / unpacked.files.len().max(1) as u64, file.depth + 1);
                files.extend(unpacked.files.iter().rev().filter_map(|member| {
                    let (name, path) = (member.name.clone(), member.path()?.into());
                    Some(File { name, path, is_found: true, weight, depth })
                }));
                archives.push((unpacked, kept));
                continue;
            }
        }
        match intake.read(&file)? {
            true => intake.done += file.weight,
            false => corpus.add(&file)?,
        }
    }
    corpus.read(&mut intake)
}

fn list(name: &str, path: &Path, is_found: bool, files: &mut Vec<File>) -> io::Result<()> {
    let about = path.metadata().map_err(|error| unreadable(name, error))?;
    if about.is_file() {
        files.push(File { name: name.into(), path: path.into(), is_found, weight: about.len(), depth: 0 });
    } else if about.is_dir() && !(is_found && path.is_symlink()) {
        let entries = path.read_dir().and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let mut entries = entries.map_err(|error| unreadable(name, error))?;
        entries.sort_by_key(|entry| entry.file_name());
        for entry in entries {
            let own = entry.file_name().to_string_lossy().into_owned();
            if !is_hidden(&own) {
                list(&format!("{}/{own}", name.trim_end_matches('/')), &entry.path(), true, files)?;
            }
        }
    } else if !is_found {
        return Err(invalid(format!("{name} is neither a file nor a folder; save it as a file first")));
    }
    Ok(())
}

fn unreadable(name: &str, error: impl Display) -> io::Error {
    invalid(format!("{name}: cannot be read: {error}"))
}

impl File {
    /// Its name, without the extension of a compressed file.
    fn plain_name(&self) -> &str {
        let is_packed =
            |extension: &str| ["gz", "gzip", "bz2"].iter().any(|it| it.eq_ignore_ascii_case(extension));
        self.name
            .rsplit_once('.')
            .filter(|(_, extension)| is_packed(extension))
            .map_or(&self.name, |(name, _)| name)
    }

    fn format_by_name(&self) -> Option<Format> {
        Format::of_file(self.plain_name())
    }
}

impl Intake<'_, '_> {
    /// False for what can only be part of a corpus.
    fn read(&mut self, file: &File) -> io::Result<bool> {
        let packed = Packed::open(file)?;
        let head = String::from_utf8_lossy(&packed.head).into_owned();
        let head = head.trim_start_matches('\u{feff}').trim_start();
        self.faults = 0;
        let what = if packed.head.starts_with(file::MARK) {
            let remedy = "give it alone and uncompressed, or give the files that it was built from";
            if !file.is_found {
                return Err(invalid(format!("{} is a knowledge base already; {remedy}", file.name)));
            }
            "a knowledge base already, which is not read".into()
        } else if file.is_found && is_about_the_corpus(Source::on_disk(file.plain_name(), "").stem()) {
            return Ok(true);
        } else if head.is_empty() && file.format_by_name() != Some(Format::Brat) {
            "empty".into()
        } else if wikidata::recognises(head) {
            wikidata::read(file, packed, self)?
        } else if dbpedia::recognises(head, file) {
            dbpedia::read(file, packed, self)?
        } else {
            let Some(what) = table::read(file, packed, self)? else { return Ok(false) };
            what
        };
        self.conclude(&file.name, &what);
        Ok(true)
    }

    fn conclude(&mut self, name: &str, what: &str) {
        let left_out = if self.faults == 0 { String::new() } else { format!("; {} left out", self.faults) };
        self.builder.note(format!("{name}: {what}{left_out}."));
    }

    /// With the share of a file that has been read.
    fn reached(&mut self, file: &File, share: f64) -> io::Result<()> {
        self.pace.at(self.done + (file.weight as f64 * share) as u64, self.all)
    }

    /// For a record that cannot be read. The fault names its place.
    fn bad(&mut self, fault: impl Display) -> io::Result<()> {
        if !self.builder.options.skip_bad {
            return Err(invalid(fault));
        }
        self.faults += 1;
        if self.faults <= NAMED_FAULTS {
            self.builder.note(format!("Left out: {fault}"));
        }
        Ok(())
    }
}
