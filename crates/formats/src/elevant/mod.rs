//! ELEVANT's benchmarks of entity linking: an article a line, of which one stretch was annotated.

use goldlens_model::{Annotation, Arc, DocumentLayer, Feature, Link, Range, Span};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::json::{self, Object, Open, Piece, Unread, Values};
use crate::reader::Records;
use crate::record::NO_OFFSET;
use crate::{Fault, FindingKind, Outcome, ReadOptions, Record, Source};

#[derive(Deserialize)]
struct Article {
    #[serde(default)]
    id: Value,
    text: String,
    labels: Option<Vec<Label>>,
    evaluation_span: Option<Range>,
    hyperlinks: Option<Vec<IgnoredAny>>,
    title_synonyms: Option<Vec<IgnoredAny>>,
    entity_mentions: Option<Vec<IgnoredAny>>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a label such as {\"span\":[0,4],\"entity_id\":\"Q585\"}")]
struct Label {
    id: Value,
    span: Vec<Value>,
    entity_id: Option<String>,
    r#type: Option<String>,
    parent: Value,
    coref: Option<bool>,
    optional: Option<bool>,
    desc: Option<bool>,
}

pub fn recognises(object: &Object) -> bool {
    object.contains_key("evaluation_span")
        || json::first_of(object, "labels")
            .is_some_and(|label| label["span"].is_array() && label.get("entity_id").is_some())
}

pub fn open(source: &Source, options: &ReadOptions) -> Result<Records, Fault> {
    let (mut unread, layer) = (Unread::default(), options.annotations.then(|| options.layer.clone()));
    Ok(Values::open(source, options)?.records(move |piece| read(piece, layer.as_deref(), &mut unread)))
}

fn read(piece: Piece, layer: Option<&str>, unread: &mut Unread) -> Result<Record, Fault> {
    let Open(article, others) = piece.parse::<Open<Article>>()?;
    let id = json::id(article.id).map_err(|message| piece.lost(message))?;
    let mut record = Record::new(json::details(id, article.text, others), piece.line);
    let (Some(layer), Some(labels)) = (layer, article.labels) else { return Ok(record) };
    for (key, list) in [
        ("hyperlinks", article.hyperlinks),
        ("title_synonyms", article.title_synonyms),
        ("entity_mentions", article.entity_mentions),
    ] {
        if list.is_some_and(|list| !list.is_empty()) {
            unread.key(&mut record, key);
        }
    }
    let whole = Range::of(&record.document.text);
    let stretch = article.evaluation_span.map(|given| Range { end: given.end.min(whole.end), ..given });
    let stretch = stretch.filter(|stretch| *stretch != whole);

    let (mut annotation, mut arcs) = (Annotation::default(), Vec::new());
    for mut label in labels {
        let parent = json::name(label.parent.take());
        let Some(span) = span_of(label, parent.is_some(), &mut record) else { continue };
        if let Some(stretch) =
            stretch.filter(|stretch| span.start != NO_OFFSET && !stretch.contains(span.range()))
        {
            let range = span.range().to_string();
            let message = format!(
                "the label at {range} lies outside the evaluation span, {stretch}; widen that, or remove it"
            );
            json::set_aside(&mut record, &range, &message);
            continue;
        }
        arcs.extend(span.id.clone().zip(parent).map(|(from, to)| Arc {
            from,
            to,
            label: "alternative_to".into(),
        }));
        annotation.spans.push(span);
    }
    json::add_arcs(&mut record, &mut annotation, arcs);
    let covered = stretch.map(|stretch| Vec::from_iter((!stretch.is_empty()).then_some(stretch)));
    record.document.layers.insert(layer.into(), DocumentLayer { annotation, covered });
    Ok(record)
}

/// `None` has been noted.
fn span_of(label: Label, has_parent: bool, record: &mut Record) -> Option<Span> {
    let [start, end] = &label.span[..] else {
        let given = Value::from(label.span).to_string();
        json::set_aside(
            record,
            &given,
            &format!("the span {} is no pair of offsets; write it as [0, 4]", crate::fault::excerpt(&given)),
        );
        return None;
    };
    let entity = label.entity_id.unwrap_or_default();
    let is_amount = matches!(entity.as_str(), "QUANTITY" | "DATETIME");
    let kind = if is_amount { Some(entity.clone()) } else { label.r#type.filter(|kind| !kind.is_empty()) };
    let mut span = json::span(record, start, end, kind.unwrap_or_else(|| "OTHER".into()).into())?;
    span.link = match entity.trim() {
        // The last two stand for an entity that exists, and whose Wikidata id was not found.
        "QUANTITY" | "DATETIME" | "<NO_MAPPING>" | "UnknownNoMapping" => None,
        "" => {
            let message = format!(
                "the label at {} has an empty entity id, so it is unlinked; give an id, or <NIL>",
                span.range()
            );
            record.note(FindingKind::MalformedLink, Outcome::Kept, record.line, "", &message);
            None
        }
        id if id == "<NIL>" || id.starts_with("Unknown") => Some(Link::nil()),
        id => record.link(id, record.line).ok()?,
    };
    let flags = [
        ("coref", label.coref),
        ("optional", label.optional),
        ("desc", label.desc),
        ("alternative", Some(has_parent)),
    ];
    let set = flags.into_iter().filter(|(_, flag)| *flag == Some(true));
    span.features.extend(set.map(|(name, _)| (name.into(), Feature::Text("yes".into()))));
    Some(Span { id: json::name(label.id), ..span })
}
