//! Receives a project's archive, and opens it.

use std::io::BufReader;

use axum::extract::Multipart;
use goldlens_workbench::{Actor, Error, ImportFile, OpenedProject, OpeningOptions, UploadSpool, Workbench};

use super::{flag, option_value, store, unreadable};
use crate::http::Failure;

/// Runs to its end even if the sender goes away. `typed` is given the fields that are not files, for a form to show
/// again.
pub async fn open_archive(
    (workbench, actor): (&Workbench, &Actor),
    mut form: Multipart,
    typed: &mut Vec<(String, String)>,
) -> Result<OpenedProject, Failure> {
    let (mut spool, mut option_bytes) = (UploadSpool::new()?, 0);
    while let Some(field) = form.next_field().await.map_err(unreadable)? {
        let name = field.name().unwrap_or_default().to_owned();
        option_bytes += name.len();
        match field.file_name().map(str::is_empty) {
            // A browser sends this for a file input that was left empty.
            Some(true) => {}
            Some(false) => store(field, &mut spool, "archive".into()).await?,
            None => typed.push((name, option_value(field, &mut option_bytes).await?)),
        }
    }
    let mut options = OpeningOptions::default();
    for (name, value) in typed.iter().filter(|(_, value)| !value.trim().is_empty()) {
        let wrong = |fault: String| Error::invalid(format!("The field \"{name}\": {fault}"));
        match name.as_str() {
            "form" => {}
            "name" => options.name = Some(value.clone()),
            "match_names" => options.match_names = flag(value.trim()).map_err(wrong)?,
            _ => return Err(wrong("opening a project has no such option".into()).into()),
        }
    }
    let [ImportFile::OnDisk { path, .. }] = &spool.import_files()[..] else {
        return Err(Error::invalid("Send one archive.").into());
    };
    let file = BufReader::new(std::fs::File::open(path).map_err(UploadSpool::fault)?);
    let (workbench, actor) = (workbench.clone(), actor.clone());
    let opening = tokio::spawn(async move {
        let _kept = spool;
        workbench.open_project(&actor, file, options, |_| {}).await
    });
    Ok(opening.await.map_err(|error| Error::Storage(error.to_string()))??)
}
