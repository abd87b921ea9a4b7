//! GERBIL's protocol: a text goes out in Turtle, and comes back with its mentions.

use std::collections::BTreeSet;

use goldlens_formats::{FindingKind, Format, Writer};
use goldlens_model::{Annotation, Document, DocumentLayer, Span};
use url::Url;

use super::{Call, Dialogue, LAYER, Prompt, annotation_of, another_text, records};
use crate::services::labels::label_for;

pub fn call(dialogue: &Dialogue, url: &Url, prompt: &Prompt) -> Call {
    let bare = |ranges: &Vec<_>| {
        let annotation = Annotation::of_spans(ranges.iter().map(|range| Span::new(*range, "")).collect());
        (LAYER.to_owned(), DocumentLayer { annotation, covered: None })
    };
    let document = Document {
        // A service may remember documents by their names, and has no need of the real ones.
        id: format!("request_{}", rand::random::<u64>()),
        text: prompt.text.clone(),
        language: prompt.language.clone(),
        layers: prompt.spans.iter().map(bare).collect(),
        ..Document::default()
    };
    let turtle = Writer::new(Format::Nif, Vec::new())
        .and_then(|mut writer| writer.write(&document).and_then(|()| writer.finish()))
        .expect("NIF can be written to memory");
    let mut url = url.clone();
    if !dialogue.parameters.is_empty() {
        url.query_pairs_mut().extend_pairs(&dialogue.parameters);
    }
    let body = String::from_utf8(turtle).expect("Turtle is UTF-8");
    Call::post(url, "text/turtle;charset=UTF-8", "text/turtle, application/x-turtle", body)
}

pub fn read(dialogue: &Dialogue, prompt: &Prompt, reply: &str) -> Result<Annotation, String> {
    let mut records =
        records(Format::Nif, reply).map_err(|fault| format!("The reply is not a NIF document: {fault}."))?;
    records.retain(|record| record.findings.iter().all(|finding| finding.kind != FindingKind::MissingText));
    let first = records.first().ok_or("The reply has no nif:Context with a nif:isString.")?;
    let complaint = another_text(&prompt.text, &first.document.text);
    records.retain(|record| record.document.text == prompt.text);
    if records.is_empty() {
        return Err(complaint);
    }
    // A service may repeat the request, and answer under a context of its own.
    let mut annotation = Annotation::default();
    for record in records {
        annotation.append(annotation_of(record)?);
    }
    for span in &mut annotation.spans {
        let others = span.feature("other_classes").unwrap_or_default().split(' ');
        let types: Vec<&str> = [span.label.as_str()].into_iter().chain(others).collect();
        span.label = label_for(&types, &dialogue.labels);
        span.features.clear();
    }
    if let Some(given) = &prompt.spans {
        let given: BTreeSet<_> = given.iter().map(|range| (range.start, range.end)).collect();
        let says_something = |span: &Span| span.link.is_some() || !span.label.is_empty();
        annotation.retain_spans(|span| given.contains(&(span.start, span.end)) && says_something(span));
    }
    Ok(annotation)
}
