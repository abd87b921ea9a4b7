//! Makes spans and arcs of an annotation's results.

use std::collections::HashMap;
use std::ops::Range as Positions;

use goldlens_model::{Annotation, Arc, Feature, IndexedText, Link, Span};
use serde_json::Value;

use super::task::Item;
use super::text::are_same_words;
use crate::Record;
use crate::fault::excerpt;
use crate::json::{self, Unread};

/// Names of controls that hold links, whatever their values look like.
const LINK_NAMES: [&str; 8] = ["link", "links", "url", "uri", "wikidata", "qid", "kb_id", "entity_id"];

pub fn annotation(
    items: Vec<Item>,
    text: &IndexedText,
    record: &mut Record,
    unread: &mut Unread,
) -> Annotation {
    let has_others = items.iter().any(|item| item.r#type != "labels" || !item.meta.is_null());
    let (mut spans, mut others) = (Vec::with_capacity(items.len()), Vec::new());
    // A region with several labels is several spans, which need not stand together.
    let mut regions: HashMap<String, Vec<usize>> = HashMap::new();
    for mut item in items {
        if item.r#type != "labels" {
            others.push(item);
            continue;
        }
        let added = add_region(&mut item, text, &mut spans, record);
        if has_others {
            let id = json::name(item.id.clone()).unwrap_or_else(|| format!("region {}", added.start));
            regions.entry(id.clone()).or_default().extend(added);
            if let Some(lines) = item.meta.get_mut("text").map(Value::take) {
                item.value.text = lines;
                others.push(Item {
                    id: id.into(),
                    r#type: "textarea".into(),
                    from_name: "meta".into(),
                    ..item
                });
            }
        }
    }
    for (id, positions) in &regions {
        for (number, position) in positions.iter().enumerate() {
            spans[*position].id = Some(if number == 0 { id.clone() } else { format!("{id}/{}", number + 1) });
        }
    }
    let (mut arcs, mut gone) = (Vec::new(), vec![false; spans.len()]);
    for mut item in others {
        let region = json::name(item.id.take()).and_then(|id| regions.get(&id));
        match (item.r#type.as_str(), region) {
            ("relation", _) => add_relation(item, &mut arcs),
            ("textarea" | "choices" | "taxonomy" | "number" | "rating", Some(positions)) => {
                let values = values_of(&mut item);
                for position in positions {
                    gone[*position] |=
                        describe(&mut spans[*position], &item.from_name, &values, record).is_err();
                }
            }
            (kind, _) if kind.ends_with("labels") || !item.value.start.is_null() => {
                let remedy = "Goldlens reads regions that a Labels tag marked in a Text tag";
                json::set_aside(
                    record,
                    kind,
                    &format!("a region of the type {} has no label in plain text; {remedy}", excerpt(kind)),
                );
            }
            (kind, _) => unread.key(record, &format!("{kind} of a whole text")),
        }
    }
    let mut annotation = Annotation::of_spans(spans);
    json::add_arcs(record, &mut annotation, arcs);
    let mut gone = gone.into_iter();
    annotation.retain_spans(|_| gone.next() == Some(false));
    annotation
}

fn add_region(
    item: &mut Item,
    text: &IndexedText,
    spans: &mut Vec<Span>,
    record: &mut Record,
) -> Positions<usize> {
    let first = spans.len();
    let labels = match item.value.labels.take() {
        Value::Array(labels) if !labels.is_empty() => labels,
        other => vec![other],
    };
    for label in labels {
        let Some(span) = json::span(record, &item.value.start, &item.value.end, label) else { break };
        let written = item.value.text.as_str();
        let words = text
            .slice(span.range())
            .filter(|words| written.is_some_and(|written| are_same_words(written, words)));
        spans.push(Span { text: words.or(written).map(String::from), ..span });
    }
    first..spans.len()
}

fn add_relation(item: Item, arcs: &mut Vec<Arc>) {
    let [from, to] = [item.from_id, item.to_id].map(|id| json::name(id).unwrap_or_default());
    let mut labels = strings(item.labels);
    labels.resize(labels.len().max(1), String::new());
    for label in labels {
        if item.direction != "left" {
            arcs.push(Arc { from: from.clone(), to: to.clone(), label: label.clone() });
        }
        if item.direction == "left" || item.direction == "bi" {
            arcs.push(Arc { from: to.clone(), to: from.clone(), label });
        }
    }
}

/// A path in a taxonomy is one value.
fn strings(value: Value) -> Vec<String> {
    let one = |value| match value {
        Value::Null => None,
        Value::String(string) => Some(string),
        Value::Array(_) => Some(strings(value).join("/")),
        other => Some(other.to_string()),
    };
    let values = if let Value::Array(values) = value { values } else { vec![value] };
    values.into_iter().filter_map(one).filter(|value| !value.trim().is_empty()).collect()
}

fn values_of(item: &mut Item) -> Vec<String> {
    let content = &mut item.value;
    strings(match item.r#type.as_str() {
        "textarea" => content.text.take(),
        "choices" => content.choices.take(),
        "taxonomy" => content.taxonomy.take(),
        _ => content.number.take(),
    })
}

/// Gives the span a control's values, as links or as a feature. An `Err` has been noted.
fn describe(span: &mut Span, control: &str, values: &[String], record: &mut Record) -> Result<(), ()> {
    // "note: check" is a URI too, so one without slashes needs its control's name.
    let is_plainly_link = |value: &String| {
        !value.trim().contains(' ')
            && Link::parse(value).is_ok_and(|link| link.is_nil() || link.expanded().contains("://"))
    };
    if LINK_NAMES.iter().any(|name| name.eq_ignore_ascii_case(control)) || values.iter().all(is_plainly_link)
    {
        for value in values {
            let link = record.link(value, record.line)?;
            if span.link.is_none() { span.link = link } else { span.other_links.extend(link) }
        }
    } else {
        span.features.insert(control.into(), Feature::Text(values.join("|")));
    }
    Ok(())
}
