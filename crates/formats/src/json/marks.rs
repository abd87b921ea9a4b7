//! Makes documents, spans and arcs of JSON values as people and tools write them. A bad value loses only its span.

use std::collections::HashSet;

use goldlens_model::{Annotation, Arc, Document, Offset, Span};
use serde_json::Value;

use super::Object;
use crate::fault::excerpt;
use crate::record::NO_OFFSET;
use crate::{FindingKind, Outcome, Record, language_tag};

/// So that a file whose every key is new does not drown its other findings.
const UNREAD_KINDS: usize = 100;
const PROVENANCE: [&str; 9] =
    ["score", "prob", "rank", "source", "pattern", "input_hash", "created_at", "updated_at", "document"];

/// What a file holds and Goldlens has no place for, each kind told once.
#[derive(Default)]
pub struct Unread(HashSet<String>);

impl Unread {
    pub fn note(&mut self, record: &mut Record, kind: &str, message: impl FnOnce() -> String) {
        if !self.0.contains(kind) && self.0.len() < UNREAD_KINDS {
            self.0.insert(kind.into());
            record.note(FindingKind::NotRead, Outcome::Kept, record.line, kind, &message());
        }
    }

    /// The further keys of a span, but for those that only tell how it came to be.
    pub fn keys_of_span(&mut self, record: &mut Record, others: &Object) {
        for key in others.keys().filter(|key| !PROVENANCE.contains(&key.as_str())) {
            self.key(record, key);
        }
    }

    pub fn key(&mut self, record: &mut Record, key: &str) {
        self.note(record, key, || {
            format!("Goldlens has no place for {}; left out, here and in the rest of the file", excerpt(key))
        });
    }
}

pub fn set_aside(record: &mut Record, value: &str, message: &str) {
    record.note(FindingKind::BadAnnotation, Outcome::SetAside, record.line, value, message);
}

/// A string, or a whole number written out.
pub fn name(value: Value) -> Option<String> {
    match value {
        Value::String(name) => Some(name),
        Value::Number(number) if !number.is_f64() => Some(number.to_string()),
        // Data frames write 7 as 7.0. A larger number may have been rounded by now.
        other => other
            .as_f64()
            .filter(|number| number.fract() == 0.0 && number.abs() < 1e15)
            .map(|number| number.to_string()),
    }
}

/// A document's id, which is empty where it has none.
pub fn id(value: Value) -> Result<String, String> {
    match value {
        Value::Null => Ok(String::new()),
        Value::String(id) => Ok(id),
        other => name(other.clone())
            .ok_or_else(|| format!("{} cannot be an id; write it as a string", excerpt(&other.to_string()))),
    }
}

/// A mention's words, where the file has them.
pub fn words(value: Value) -> Option<String> {
    if let Value::String(words) = value { Some(words) } else { None }
}

/// `NO_OFFSET` for a null, and `None` for what is no offset.
pub fn offset(value: &Value) -> Option<Offset> {
    let number = match value {
        Value::Null => return Some(NO_OFFSET),
        Value::String(digits) => digits.trim().parse().ok()?,
        other => other.as_f64()?,
    };
    (number.fract() == 0.0 && number.abs() <= f64::from(i32::MAX)).then_some(Offset(number as i32))
}

/// `None` has been noted.
pub fn span(record: &mut Record, start: &Value, end: &Value, label: Value) -> Option<Span> {
    let (Some(from), Some(to)) = (offset(start), offset(end)) else {
        let value = if offset(start).is_none() { start } else { end }.to_string();
        let message =
            format!("{} is not an offset; give a whole number such as 12", excerpt(value.trim_matches('"')));
        record.note(FindingKind::WrongOffset, Outcome::SetAside, record.line, &value, &message);
        return None;
    };
    let Some(label) = name(label) else {
        let range = format!("{start}..{end}");
        set_aside(record, &range, &format!("the span at {range} has no label; give it one, as a string"));
        return None;
    };
    Some(Span { start: from, end: to, label, ..Span::default() })
}

/// Adds those whose ends are both spans of the annotation, and sets aside the others.
pub fn add_arcs(record: &mut Record, annotation: &mut Annotation, arcs: Vec<Arc>) {
    if arcs.is_empty() {
        return;
    }
    let ids: HashSet<&String> = annotation.spans.iter().flat_map(|span| &span.id).collect();
    for arc in arcs {
        let missing = [&arc.from, &arc.to].into_iter().find(|end| !ids.contains(end));
        match missing {
            None => annotation.arcs.push(Arc { label: arc.label.trim().into(), ..arc }),
            Some(end) => {
                let (label, id) = (excerpt(&arc.label), excerpt(end));
                let message = format!(
                    "the relation {label} ends at {id}, which is no span that was read; mend or remove it"
                );
                set_aside(record, end, &message);
            }
        }
    }
}

/// A document of another tool, whose further keys are its language, partition and meta.
pub fn details(id: String, text: String, mut others: Object) -> Document {
    let mut take = |key: &str, fits: fn(&str) -> bool| {
        others.get(key)?.as_str().filter(|value| fits(value))?;
        others.remove(key).and_then(name)
    };
    let (language, partition) =
        (take("language", |tag| language_tag(tag).is_ok()), take("partition", |_| true));
    match others.remove("meta") {
        Some(Value::Object(meta)) if meta.keys().all(|key| !others.contains_key(key)) => others.extend(meta),
        None | Some(Value::Null) => {}
        Some(meta) => others.extend([("meta".into(), meta)]),
    }
    Document { id, text, language, partition, meta: others, ..Document::default() }
}
