//! Tells which tool wrote a file of JSON objects, by the first object that shows it.

use super::{Object, Values};
use crate::{Format, ReadOptions, Source, doccano, elevant, label_studio, prodigy};

/// How far to look for the first annotation.
const LOOKED_AT_BYTES: usize = 8 << 20;

type Test = (Format, fn(&Object) -> bool);

const TESTS: [Test; 5] = [
    (Format::Jsonl, |object| {
        object.contains_key("layers") || object.get("versions").is_some_and(|versions| versions.is_object())
    }),
    (Format::LabelStudio, label_studio::recognises),
    (Format::Elevant, elevant::recognises),
    (Format::Prodigy, prodigy::recognises),
    (Format::Doccano, doccano::recognises),
];

/// Whether a file starts like an object, or an array of them.
pub fn is_opening(head: &str) -> bool {
    let object = head.strip_prefix('[').unwrap_or(head).trim_start();
    object.strip_prefix('{').is_some_and(|inside| inside.trim_start().starts_with('"'))
}

/// `None` for a file in a corpus's folder that only describes the corpus.
pub fn recognise(source: &Source, options: &ReadOptions) -> Option<Format> {
    let (mut format, mut bytes) = (None, 0);
    let (mut objects, mut with_text, mut with_empty_list) = (0, 0, 0);
    Values::look_ahead(source, options, |piece| {
        if let Ok(object) = serde_json::from_str::<Object>(piece.json) {
            format = TESTS.iter().find(|(_, test)| test(&object)).map(|(format, _)| *format);
            objects += 1;
            with_text += usize::from(object.contains_key("text"));
            with_empty_list += usize::from(doccano::has_empty_list(&object));
        }
        bytes += piece.json.len();
        format.is_none() && bytes < LOOKED_AT_BYTES
    });
    match format {
        Some(format) => Some(format),
        None if objects > 0 && with_empty_list == objects => Some(Format::Doccano),
        None if source.is_found && source.name.ends_with(".json") && (objects, with_text) == (1, 0) => None,
        None => Some(Format::Jsonl),
    }
}
