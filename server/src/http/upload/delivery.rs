//! Receives a delivery to validate, with its silver set, its raw texts and its options.

use axum::extract::Multipart;
use goldlens_workbench::{DeliveryPart, Error, UploadSpool, ValidationOptions};

use super::{flag, heard_out, option_value, parsed, store, unreadable};
use crate::http::Failure;

/// `typed` is given the fields that are not files, for a form to show again.
pub async fn receive_delivery(
    mut form: Multipart,
    typed: &mut Vec<(String, String)>,
) -> Result<(UploadSpool, ValidationOptions), Failure> {
    let (mut spool, mut option_bytes) = (UploadSpool::new()?, 0);
    while let Some(field) = form.next_field().await.map_err(unreadable)? {
        let name = field.name().unwrap_or_default().to_owned();
        option_bytes += name.len();
        let Some(file) = field.file_name().map(str::to_owned) else {
            typed.push((name, option_value(field, &mut option_bytes).await?));
            continue;
        };
        let part = match name.as_str() {
            "file" => DeliveryPart::Delivery,
            "silver" => DeliveryPart::Silver,
            "texts" => DeliveryPart::Texts,
            _ => {
                return Err(Error::invalid(format!(
                    "Send files as file, silver or texts, not as \"{name}\"."
                ))
                .into());
            }
        };
        // A browser sends an empty name for a file input that was left empty.
        if !file.is_empty()
            && let Err(failure) = store(field, &mut spool, part.spooled(&file)).await
        {
            return Err(heard_out(&mut form, failure).await);
        }
    }
    let mut options = ValidationOptions::default();
    for (name, value) in typed.iter().filter(|(_, value)| !value.trim().is_empty()) {
        set(&mut options, name, value.trim())
            .map_err(|fault| Error::invalid(format!("The field \"{name}\": {fault}")))?;
    }
    Ok((spool, options))
}

fn set(options: &mut ValidationOptions, name: &str, value: &str) -> Result<(), String> {
    let text = Some(value.to_owned());
    match name {
        "form" => {}
        "layer" => options.layer = text,
        "min_score" => {
            options.min_score = Some(value.parse().map_err(|_| "write a number from 0 to 100, such as 95")?)
        }
        "ids" => options.ids = text,
        "sentence_ids" => options.sentence_ids = text,
        "partition_by" => options.partition_by = text,
        "silver_run" => options.silver_run = text,
        "no_silver" => options.no_silver = flag(value)?,
        "set" => options.set = text,
        "from" => options.from = Some(parsed(value)?),
        "encoding" => options.encoding = text,
        "prefix_ids" => options.prefix_ids = flag(value)?,
        _ => return Err("a validation has no such option".into()),
    }
    Ok(())
}
