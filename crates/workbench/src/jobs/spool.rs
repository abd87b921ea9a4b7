//! Uploaded files in a temporary folder, so that their size does not matter to memory.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;
use tokio::fs::File;

use crate::{Error, ImportFile, Result};

const MOST_FILES: usize = 20_000;
const NAME_BYTES: usize = 1000;
const PREFIX: &str = "goldlens-upload-";
/// A file that is locked for as long as its folder is in use.
const IN_USE: &str = "in-use";

/// The folder is deleted when this is dropped.
pub struct UploadSpool {
    _in_use: std::fs::File,
    folder: TempDir,
    pub(super) files: Vec<(String, PathBuf)>,
}

impl UploadSpool {
    pub fn new() -> Result<UploadSpool> {
        UploadSpool::within(&std::env::temp_dir())
    }

    pub(crate) fn within(parent: &Path) -> Result<UploadSpool> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(PREFIX).tempdir_in(parent).map_err(UploadSpool::fault)?;
        let locking = || {
            let file = tempfile::NamedTempFile::new_in(&folder)?;
            file.as_file().lock()?;
            Ok(file.persist(folder.path().join(IN_USE))?)
        };
        Ok(UploadSpool { _in_use: locking().map_err(UploadSpool::fault)?, folder, files: Vec::new() })
    }

    /// A file to write and flush. Names such as `news/a.txt` are laid out as the folder that they came from.
    pub async fn create(&mut self, name: String) -> Result<File> {
        if self.files.len() == MOST_FILES {
            return Err(Error::TooLarge(format!(
                "An upload has at most {MOST_FILES} files. Send more in a zip archive."
            )));
        } else if name.len() > NAME_BYTES || name.contains('\0') {
            return Err(Error::invalid(format!("A file's name has at most {NAME_BYTES} bytes, and no NUL.")));
        }
        let path = match top_folder(&name) {
            Some(_) => self.folders().join(&name),
            None => self.folder.path().join(self.files.len().to_string()),
        };
        let creating = async {
            tokio::fs::create_dir_all(path.parent().unwrap_or(&path)).await?;
            File::create_new(&path).await
        };
        let file = creating.await.map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists | ErrorKind::NotADirectory | ErrorKind::InvalidFilename => {
                Error::invalid(format!("The name \"{name}\" is used twice, or is too long. Rename the file."))
            }
            _ => UploadSpool::fault(error),
        })?;
        self.files.push((name, path));
        Ok(file)
    }

    /// Each file that came alone, and each folder, in the order in which they came.
    pub fn import_files(&self) -> Vec<ImportFile> {
        let mut seen = std::collections::HashSet::new();
        let files = self.files.iter().filter_map(|(name, path)| match top_folder(name) {
            Some(top) => seen.insert(top).then(|| (top.to_owned(), self.folders().join(top))),
            None => Some((name.clone(), path.clone())),
        });
        files.map(|(name, path)| ImportFile::OnDisk { name, path }).collect()
    }

    pub fn fault(error: std::io::Error) -> Error {
        Error::of_file("an upload in the temporary folder", &error)
    }

    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    fn folders(&self) -> PathBuf {
        self.folder.path().join("folders")
    }
}

/// Deletes the folders that servers left in `parent` when they were killed.
pub(crate) fn clear_abandoned(parent: &Path) {
    for entry in parent.read_dir().into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && std::fs::File::open(entry.path().join(IN_USE)).is_ok_and(|file| file.try_lock().is_ok())
        {
            std::fs::remove_dir_all(entry.path()).ok();
        }
    }
}

/// `None` for a plain name, and for any that could lead out of a folder.
fn top_folder(name: &str) -> Option<&str> {
    let stays_inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
        && name.split('/').all(|part| !matches!(part, "" | "."));
    name.split_once('/').filter(|_| stays_inside).map(|(top, _)| top)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_abandoned_folder_is_cleared() {
        let parent = TempDir::new().unwrap();
        let names = ["goldlens-upload-a", "goldlens-upload-b", "other"];
        let marks = names.map(|name| {
            std::fs::create_dir(parent.path().join(name)).unwrap();
            std::fs::File::create(parent.path().join(name).join(IN_USE)).unwrap()
        });
        marks[0].lock().unwrap();
        clear_abandoned(parent.path());
        assert_eq!(names.map(|name| parent.path().join(name).exists()), [true, false, true]);
    }

    #[test]
    fn only_a_path_that_stays_inside_is_laid_out() {
        assert_eq!(top_folder("news/2020/a.txt"), Some("news"));
        for name in ["a.txt", "../a.txt", "news/../../a.txt", "/tmp/a.txt", "./a.txt", "news/", "news/."] {
            assert_eq!(top_folder(name), None, "{name}");
        }
    }
}
