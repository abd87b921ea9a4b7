//! Receives the files and options of an import. Files go to disk, so their size does not matter to memory.

use std::str::FromStr;

use axum::extract::multipart::{Field, MultipartError};
use axum::extract::{DefaultBodyLimit, Multipart};
use goldlens_workbench::{Actor, Error, ImportAs, ImportFile, ImportOptions, ImportReport, Workbench};
use tempfile::TempDir;
use tokio::io::AsyncWriteExt;

use super::Failure;

const MOST_BYTES: u64 = 4 << 30;
const MOST_FILES: usize = 20_000;
const OPTION_BYTES: usize = 64 << 10;

pub fn upload_limit() -> DefaultBodyLimit {
    DefaultBodyLimit::max(MOST_BYTES.try_into().unwrap_or(usize::MAX))
}

pub struct Upload {
    pub options: ImportOptions,
    files: Vec<ImportFile>,
    folder: TempDir,
}

impl Upload {
    pub async fn receive(mut form: Multipart) -> Result<Upload, Failure> {
        let folder = tempfile::Builder::new().prefix("goldlens-upload-").tempdir().map_err(cannot_spool)?;
        let mut upload = Upload { options: ImportOptions::default(), files: Vec::new(), folder };
        while let Some(field) = form.next_field().await.map_err(unreadable)? {
            match field.file_name().map(str::to_owned) {
                // A browser sends this for a file input that was left empty.
                Some(name) if name.is_empty() => {}
                Some(name) => upload.spool(name, field).await?,
                None => {
                    let name = field.name().unwrap_or_default().to_owned();
                    let value = option_value(field).await?;
                    upload
                        .set(&name, value.trim())
                        .map_err(|fault| Error::invalid(format!("The field \"{name}\": {fault}")))?;
                }
            }
        }
        Ok(upload)
    }

    /// Runs to its end even if the sender goes away.
    pub async fn import(
        self,
        workbench: &Workbench,
        actor: &Actor,
        project: &str,
    ) -> Result<ImportReport, Failure> {
        let (workbench, actor, project) = (workbench.clone(), actor.clone(), project.to_owned());
        let importing = tokio::spawn(async move {
            let Upload { options, files, folder: _kept } = self;
            workbench.import(&actor, &project, files, options, |_| {}).await
        });
        Ok(importing.await.map_err(|error| Error::Storage(error.to_string()))??)
    }

    async fn spool(&mut self, name: String, mut field: Field<'_>) -> Result<(), Failure> {
        if self.files.len() == MOST_FILES {
            return Err(Error::TooLarge(format!("An upload has at most {MOST_FILES} files.")).into());
        }
        let path = self.folder.path().join(self.files.len().to_string());
        let mut file = tokio::fs::File::create(&path).await.map_err(cannot_spool)?;
        while let Some(chunk) = field.chunk().await.map_err(unreadable)? {
            file.write_all(&chunk).await.map_err(cannot_spool)?;
        }
        file.flush().await.map_err(cannot_spool)?;
        self.files.push(ImportFile::OnDisk { name, path });
        Ok(())
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        let options = &mut self.options;
        match name {
            _ if value.is_empty() => {}
            "as" => options.kind = parsed::<ImportAs>(value)?,
            "layer" => options.layer = Some(value.into()),
            "from" => options.format = Some(parsed(value)?),
            "encoding" => options.encoding = Some(value.into()),
            "language" => options.language = Some(value.into()),
            "partition" => options.partition = Some(value.into()),
            "batch" => options.batch = Some(value.into()),
            "priority" => options.priority = parsed(value)?,
            "annotators" => options.annotators = Some(parsed(value)?),
            "skip_bad" => options.skip_bad = flag(value)?,
            "prefix_ids" => options.prefix_ids = flag(value)?,
            "add_labels" => options.add_labels = flag(value)?,
            "pilot" => options.pilot = flag(value)?,
            "map_labels" => {
                for entry in value.split([',', '\n']).filter(|entry| !entry.trim().is_empty()) {
                    options.map_labels.extend([label_mapping(entry)?]);
                }
            }
            _ => return Err("an import has no such option".into()),
        }
        Ok(())
    }
}

/// `FROM=TO`. An empty `FROM` stands for mentions that have no label.
pub fn label_mapping(entry: &str) -> Result<(String, String), String> {
    let (from, to) =
        entry.rsplit_once('=').ok_or_else(|| format!("write \"{}\" as FROM=TO", entry.trim()))?;
    Ok((from.trim().into(), to.trim().into()))
}

async fn option_value(mut field: Field<'_>) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    while let Some(chunk) = field.chunk().await.map_err(unreadable)? {
        bytes.extend(chunk);
        if bytes.len() > OPTION_BYTES {
            return Err(Error::invalid("A form field is too long. Send each file with a file name.").into());
        }
    }
    Ok(String::from_utf8(bytes).map_err(|_| Error::invalid("A form field is not UTF-8."))?)
}

fn parsed<T: FromStr<Err: ToString>>(value: &str) -> Result<T, String> {
    value.parse().map_err(|error: T::Err| error.to_string())
}

fn flag(value: &str) -> Result<bool, String> {
    if value == "on" { Ok(true) } else { parsed(value) }
}

fn unreadable(error: MultipartError) -> Failure {
    Failure::unreadable(error.status(), error.body_text())
}

fn cannot_spool(error: std::io::Error) -> Error {
    Error::Storage(format!("cannot keep an upload in the temporary folder: {error}"))
}
