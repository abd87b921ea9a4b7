//! What a writer's format puts its bytes in, and where they go from there: one file, an archive or a folder.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use percent_encoding::percent_decode_str;
use tempfile::SpooledTempFile;
use zip::write::{SimpleFileOptions, StreamWriter};

use crate::losses::Losses;

const STEM_BYTES: usize = 200;

/// What has been made of one document.
#[derive(Default)]
pub struct Output {
    /// For a format of one file.
    pub main: Vec<u8>,
    pub losses: Losses,
    pub(crate) files: Vec<(String, Vec<u8>)>,
    pub(crate) parts: BTreeMap<&'static str, Vec<u8>>,
}

impl Output {
    /// Adds a whole file. Its name is a relative path.
    pub fn file(&mut self, name: String, content: Vec<u8>) {
        self.files.push((name, content));
    }

    /// One of several files that each document adds to.
    pub fn part(&mut self, name: &'static str) -> &mut Vec<u8> {
        self.parts.entry(name).or_default()
    }

    /// The stem of a file that is named for its document, from which a reader gets the id back.
    pub fn stem_for(&mut self, id: &str) -> String {
        let stem = escaped(id);
        if stem.len() <= STEM_BYTES {
            return stem;
        }
        self.losses.add("shortens an id that is too long for a file's name", 1);
        format!("{}-{}", &stem[..stem.floor_char_boundary(STEM_BYTES - 20)], crate::soundness::id_of_text(id))
    }
}

/// Escapes what some file system refuses, or what would have the file passed over.
fn escaped(id: &str) -> String {
    let is_about = crate::recognition::is_about_the_corpus(id) || id == "-";
    let mut stem = String::new();
    for (at, letter) in id.char_indices() {
        match letter.is_ascii_control()
            || "%/\\:*?\"<>|".contains(letter)
            || (at == 0 && (is_about || ".~_".contains(letter)))
        {
            true => stem.push_str(&format!("%{:02X}", letter as u32)),
            false => stem.push(letter),
        }
    }
    stem
}

/// The reverse of `stem_for`. Any other stem is its own id.
pub fn id_of_stem(stem: &str) -> String {
    percent_decode_str(stem)
        .decode_utf8()
        .ok()
        .filter(|id| escaped(id) == stem)
        .map_or_else(|| stem.into(), String::from)
}

/// Takes the files of a format that has several.
pub(crate) struct Files {
    place: Place,
    /// They are whole only at the end, and an archive takes one file at a time.
    parts: BTreeMap<String, SpooledTempFile>,
}

enum Place {
    Archive(Box<zip::ZipWriter<StreamWriter<Shared>>>, Shared),
    Folder(PathBuf),
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Vec<u8>>>);

impl Files {
    pub fn archive() -> Files {
        let shared = Shared::default();
        Files {
            place: Place::Archive(Box::new(zip::ZipWriter::new_stream(shared.clone())), shared),
            parts: BTreeMap::new(),
        }
    }

    pub fn folder(path: PathBuf) -> Files {
        Files { place: Place::Folder(path), parts: BTreeMap::new() }
    }

    pub fn add(
        &mut self,
        name: &str,
        mut content: impl Read,
        size: u64,
        out: &mut impl Write,
    ) -> io::Result<()> {
        match &mut self.place {
            Place::Archive(archive, shared) => {
                // The time is fixed, so that the same documents give the same bytes.
                let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
                archive.start_file(name, options.large_file(size >= 1 << 31)).map_err(io::Error::other)?;
                while io::copy(&mut content.by_ref().take(1 << 20), archive)? > 0 {
                    out.write_all(&shared.take())?;
                }
            }
            Place::Folder(folder) => {
                let path = folder.join(name);
                std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
                io::copy(&mut content, &mut File::create_new(path)?)?;
            }
        }
        Ok(())
    }

    pub fn append(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        if !self.parts.contains_key(name) {
            self.parts.insert(name.into(), SpooledTempFile::new(4 << 20));
        }
        self.parts.get_mut(name).map_or(Ok(()), |part| part.write_all(bytes))
    }

    pub fn finish(mut self, out: &mut impl Write) -> io::Result<()> {
        for (name, mut part) in std::mem::take(&mut self.parts) {
            let size = part.stream_position()?;
            part.rewind()?;
            self.add(&name, part, size, out)?;
        }
        if let Place::Archive(archive, shared) = self.place {
            archive.finish().map_err(io::Error::other)?;
            out.write_all(&shared.take())?;
        }
        Ok(())
    }
}

impl Shared {
    fn take(&self) -> Vec<u8> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Write for Shared {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
