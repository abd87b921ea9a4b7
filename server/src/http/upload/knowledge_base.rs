//! Receives the files and options of a knowledge base.

use axum::extract::Multipart;
use goldlens_workbench::{Error, NewKnowledgeBase, UploadSpool};

use super::{flag, heard_out, option_value, store, unreadable};
use crate::http::Failure;

/// `typed` is given the fields that are not files, for a form to show again.
pub async fn receive_knowledge_base(
    mut form: Multipart,
    typed: &mut Vec<(String, String)>,
) -> Result<(UploadSpool, NewKnowledgeBase), Failure> {
    let (mut spool, mut option_bytes) = (UploadSpool::new()?, 0);
    while let Some(field) = form.next_field().await.map_err(unreadable)? {
        match field.file_name().map(str::to_owned) {
            // A browser sends this for a file input that was left empty.
            Some(file) if file.is_empty() => {}
            Some(file) => {
                if let Err(failure) = store(field, &mut spool, file).await {
                    return Err(heard_out(&mut form, failure).await);
                }
            }
            None => {
                let name = field.name().unwrap_or_default().to_owned();
                option_bytes += name.len();
                typed.push((name, option_value(field, &mut option_bytes).await?));
            }
        }
    }
    let mut new = NewKnowledgeBase::default();
    for (name, value) in typed.iter().filter(|(_, value)| !value.trim().is_empty()) {
        set(&mut new, name, value.trim())
            .map_err(|fault| Error::invalid(format!("The field \"{name}\": {fault}")))?;
    }
    Ok((spool, new))
}

fn set(new: &mut NewKnowledgeBase, name: &str, value: &str) -> Result<(), String> {
    let (options, text) = (&mut new.options, Some(value.to_owned()));
    match name {
        "form" => {}
        "name" => new.name = value.into(),
        "languages" => {
            options.languages.extend(value.split([',', ' ']).filter(|tag| !tag.is_empty()).map(String::from))
        }
        "language" => options.language = text,
        "id_prefix" => options.id_prefix = text,
        "encoding" => options.encoding = text,
        "skip_bad" => options.skip_bad = flag(value)?,
        _ => return Err("a knowledge base has no such option".into()),
    }
    Ok(())
}
