//! Writes tasks for a project whose tags are named `text`, `label` and `link`, one task a line.

use std::borrow::Cow;
use std::io;

use goldlens_model::{Annotation, Document, IndexedText, Link, Offset};
use serde::Serialize;

use crate::json::{self, Details};
use crate::losses::{Holds, Losses};
use crate::output::Output;
use crate::writer::Encoder;

pub(crate) fn encoder() -> Box<dyn Encoder> {
    Box::new(Encoding { is_first: true })
}

struct Encoding {
    is_first: bool,
}

#[derive(Serialize)]
struct Task<'a> {
    data: Data<'a>,
    annotations: Vec<Work<'a>>,
}

#[derive(Serialize)]
struct Data<'a> {
    text: &'a str,
    document_id: &'a str,
    #[serde(flatten)]
    details: Details<'a>,
}

#[derive(Serialize)]
struct Work<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    annotator: Option<&'a str>,
    ground_truth: bool,
    result: Vec<Item<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Item<'a> {
    Labels { id: Cow<'a, str>, from_name: &'static str, to_name: &'static str, value: Region<'a> },
    Textarea { id: Cow<'a, str>, from_name: &'static str, to_name: &'static str, value: Links<'a> },
    Relation { from_id: Cow<'a, str>, to_id: Cow<'a, str>, direction: &'static str, labels: Vec<&'a str> },
}

#[derive(Serialize)]
struct Region<'a> {
    start: Offset,
    end: Offset,
    text: Option<&'a str>,
    labels: [&'a str; 1],
}

#[derive(Serialize)]
struct Links<'a> {
    start: Offset,
    end: Offset,
    text: Vec<&'a Link>,
}

impl Encoder for Encoding {
    fn holds(&self) -> Holds {
        Holds { links: true, other_links: true, arcs: true, details: true, versions: true, ..Holds::MENTIONS }
    }

    fn start(&mut self, out: &mut Output) -> io::Result<()> {
        out.main.push(b'[');
        Ok(())
    }

    fn write(&mut self, document: &Document, out: &mut Output) -> io::Result<()> {
        let text = IndexedText::new(&document.text);
        let last = document.layers.values().next().map(|layer| (None, &layer.annotation));
        let people = json::versions(document, &mut out.losses)
            .into_iter()
            .map(|(person, theirs)| (Some(person), theirs));
        let annotations = last.into_iter().chain(people).map(|(annotator, annotation)| Work {
            annotator,
            ground_truth: annotator.is_none(),
            result: items(annotation, &text, &mut out.losses),
        });
        let data = Data { text: &document.text, document_id: &document.id, details: Details::of(document) };
        let task = Task { data, annotations: annotations.collect() };
        out.main.extend_from_slice(if std::mem::take(&mut self.is_first) { b"\n" } else { b",\n" });
        Ok(serde_json::to_writer(&mut out.main, &task)?)
    }

    fn finish(&mut self, out: &mut Output) -> io::Result<()> {
        out.main.extend_from_slice(b"\n]\n");
        Ok(())
    }
}

fn items<'a>(annotation: &'a Annotation, text: &IndexedText<'a>, losses: &mut Losses) -> Vec<Item<'a>> {
    let (ids, mut items) = (json::span_ids(annotation), Vec::new());
    for (span, id) in annotation.spans.iter().zip(&ids) {
        let (start, end) = span.range().into();
        let value = Region { start, end, text: text.slice(span.range()), labels: [&span.label] };
        items.push(Item::Labels { id: id.clone(), from_name: "label", to_name: "text", value });
        let links: Vec<&Link> = span.link.iter().chain(&span.other_links).collect();
        if !links.is_empty() {
            let value = Links { start, end, text: links };
            items.push(Item::Textarea { id: id.clone(), from_name: "link", to_name: "text", value });
        }
    }
    items.extend(json::arcs_between(annotation, losses).into_iter().map(|(from, to, label)| {
        Item::Relation {
            from_id: ids[from].clone(),
            to_id: ids[to].clone(),
            direction: "right",
            labels: Vec::from_iter((!label.is_empty()).then_some(label)),
        }
    }));
    items
}
