//! Receives the files and options of an import. Files go to disk, so their size does not matter to memory.

mod archive;
mod delivery;
mod knowledge_base;

use std::str::FromStr;

use axum::extract::multipart::{Field, MultipartError};
use axum::extract::{DefaultBodyLimit, Multipart};
use goldlens_workbench::{
    Actor, Error, ImportOptions, ImportReport, InventoryReport, LayerName, NewInventory, UploadSpool,
    Workbench,
};
use tokio::io::AsyncWriteExt;

pub use self::archive::open_archive;
pub use self::delivery::receive_delivery;
pub use self::knowledge_base::receive_knowledge_base;
use super::Failure;

pub(super) const MOST_BYTES: u64 = 4 << 30;
/// For all the fields together.
const OPTION_BYTES: usize = 1 << 20;
const UNKNOWN: &str = "an import has no such option";

pub fn upload_limit() -> DefaultBodyLimit {
    DefaultBodyLimit::max(MOST_BYTES.try_into().unwrap_or(usize::MAX))
}

pub struct Upload {
    pub options: ImportOptions,
    pub spool: UploadSpool,
}

impl Upload {
    pub async fn receive(mut form: Multipart) -> Result<Upload, Failure> {
        let mut upload = Upload { options: ImportOptions::default(), spool: UploadSpool::new()? };
        let mut option_bytes = 0;
        while let Some(field) = form.next_field().await.map_err(unreadable)? {
            match field.file_name().map(str::to_owned) {
                // A browser sends this for a file input that was left empty.
                Some(name) if name.is_empty() => {}
                Some(name) => {
                    if let Err(failure) = store(field, &mut upload.spool, name).await {
                        return Err(heard_out(&mut form, failure).await);
                    }
                }
                None => {
                    let name = field.name().unwrap_or_default().to_owned();
                    option_bytes += name.len();
                    Upload::set(&mut upload.options, &name, &option_value(field, &mut option_bytes).await?)?;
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
            let Upload { options, spool } = self;
            workbench.import(&actor, &project, spool.import_files(), options, |_| {}).await
        });
        Ok(importing.await.map_err(|error| Error::Storage(error.to_string()))??)
    }

    /// Loads its one file as an inventory, to the end even if the sender goes away.
    pub async fn load_inventory(
        self,
        workbench: &Workbench,
        actor: &Actor,
        layer: &LayerName,
    ) -> Result<InventoryReport, Error> {
        let (workbench, actor, layer) = (workbench.clone(), actor.clone(), layer.clone());
        let loading = tokio::spawn(async move {
            let Upload { options: ImportOptions { language, encoding, skip_bad, .. }, spool } = self;
            let [file] = spool.import_files().try_into().map_err(|_| Error::invalid("Send one file."))?;
            workbench
                .load_inventory(&actor, &layer, NewInventory { file, language, encoding, skip_bad })
                .await
        });
        loading.await.map_err(|error| Error::Storage(error.to_string()))?
    }

    /// Reads one field of a form.
    pub fn set(options: &mut ImportOptions, name: &str, value: &str) -> Result<(), Error> {
        set(options, name, value.trim())
            .map_err(|fault| Error::invalid(format!("The field \"{name}\": {fault}")))
    }
}

fn set(options: &mut ImportOptions, name: &str, value: &str) -> Result<(), String> {
    // A name that holds a comma or an equals sign can be given only in this way.
    if let Some((mapping, from)) = name.split_once(':') {
        let entry = (!value.is_empty()).then(|| (from.to_owned(), value.to_owned()));
        match mapping {
            "column" => options.columns.extend(entry),
            "annotator" => options.map_annotators.extend(entry),
            "label" if value.is_empty() => options.add_labels |= !from.is_empty(),
            "label" => options.map_labels.extend(entry.filter(|(from, to)| from != to)),
            _ => return Err(UNKNOWN.into()),
        }
        return Ok(());
    }
    match name {
        _ if value.is_empty() => {}
        "as" => options.set_kind(value)?,
        "run" => options.run = Some(value.into()),
        "granularity" => options.granularity = Some(parsed(value)?),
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
        "map_labels" => options.map_labels.extend(entries(value)?),
        "columns" => options.columns.extend(entries(value)?),
        "map_annotators" => options.map_annotators.extend(entries(value)?),
        _ => return Err(UNKNOWN.into()),
    }
    Ok(())
}

fn entries(list: &str) -> Result<Vec<(String, String)>, String> {
    list.split([',', '\n']).filter(|entry| !entry.trim().is_empty()).map(label_mapping).collect()
}

/// `FROM=TO`. An empty `FROM` stands for mentions that have no label.
pub fn label_mapping(entry: &str) -> Result<(String, String), String> {
    let (from, to) =
        entry.rsplit_once('=').ok_or_else(|| format!("write \"{}\" as FROM=TO", entry.trim()))?;
    Ok((from.trim().into(), to.trim().into()))
}

async fn store(mut field: Field<'_>, spool: &mut UploadSpool, name: String) -> Result<(), Failure> {
    let mut file = spool.create(name).await?;
    while let Some(chunk) = field.chunk().await.map_err(unreadable)? {
        file.write_all(&chunk).await.map_err(UploadSpool::fault)?;
    }
    Ok(file.flush().await.map_err(UploadSpool::fault)?)
}

/// A browser that is still sending would see a broken connection, and never hear that the disk is full.
async fn heard_out(form: &mut Multipart, failure: Failure) -> Failure {
    if let Error::DiskFull(_) = failure.0 {
        while let Ok(Some(_)) = form.next_field().await {}
    }
    failure
}

async fn option_value(mut field: Field<'_>, used: &mut usize) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    while let Some(chunk) = field.chunk().await.map_err(unreadable)? {
        *used += chunk.len();
        bytes.extend(chunk);
        if *used > OPTION_BYTES {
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
