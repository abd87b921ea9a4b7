//! One line of Prodigy, and the annotation that it gives.

use std::collections::HashMap;

use goldlens_model::{Annotation, Arc, Link, Offset, Range, Span};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::Record;
use crate::fault::excerpt;
use crate::json::{self, Open, Unread};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Answer {
    pub id: Value,
    pub text: Option<String>,
    pub tokens: Option<Vec<Token>>,
    spans: Option<Vec<Open<GivenSpan>>>,
    relations: Option<Vec<Relation>>,
    answer: Option<String>,
    accept: Option<Vec<Value>>,
    #[serde(rename = "_view_id")]
    view: Option<String>,
    #[serde(rename = "_annotator_id")]
    annotator: Option<String>,
    #[serde(rename = "_session_id")]
    session: Option<String>,
    /// What a review chose between, each with the `sessions` that gave it.
    pub versions: Option<Vec<Answer>>,
    pub sessions: Option<Vec<String>>,
    // These tell how the question was put, and are no part of the document.
    options: Option<IgnoredAny>,
    #[serde(rename = "config")]
    _config: IgnoredAny,
    #[serde(rename = "view_id")]
    _reviewed_view: IgnoredAny,
    _input_hash: IgnoredAny,
    _task_hash: IgnoredAny,
    _timestamp: IgnoredAny,
    _is_binary: Option<bool>,
}

#[derive(Deserialize)]
#[serde(expecting = "a token such as {\"text\":\"Oslo\",\"start\":0,\"end\":4}")]
pub struct Token {
    #[serde(default)]
    start: Value,
    #[serde(default)]
    end: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a span such as {\"start\":0,\"end\":4,\"label\":\"LOC\"}")]
struct GivenSpan {
    start: Value,
    end: Value,
    token_start: Value,
    token_end: Value,
    label: Value,
    text: Value,
    kb_id: Value,
    answer: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a relation such as {\"head\":0,\"child\":2,\"label\":\"…\"}")]
struct Relation {
    head: Value,
    child: Value,
    head_span: Option<GivenSpan>,
    child_span: Option<GivenSpan>,
    label: Value,
}

/// Who answered. A session that nobody named is called by its starting time, and is no person.
pub fn person<'a>(annotator: Option<&'a str>, session: Option<&'a str>) -> Option<&'a str> {
    let is_time = |name: &str| {
        let shape = name.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
        shape.eq(*b"0000-00-00_00-00-00")
    };
    annotator.into_iter().chain(session).find(|name| !name.is_empty() && !is_time(name))
}

impl Token {
    pub fn range(&self) -> Option<Range> {
        Some(Range { start: json::offset(&self.start)?, end: json::offset(&self.end)? })
    }
}

impl Answer {
    pub fn person(&self) -> Option<&str> {
        person(self.annotator.as_deref(), self.session.as_deref())
    }

    /// Whether it judges only the spans that it shows, so that other lines add to it.
    pub fn is_partial(&self) -> bool {
        self.options.is_some() && self.spans.as_ref().is_some_and(|spans| spans.len() == 1)
            || self._is_binary.unwrap_or(matches!(self.view.as_deref(), Some("ner" | "spans")))
    }

    /// `None` where it says nothing about the text's mentions.
    pub fn annotation(
        self,
        tokens: &[Token],
        record: &mut Record,
        unread: &mut Unread,
    ) -> Option<Annotation> {
        match self.answer.as_deref().map(|answer| answer.trim().to_lowercase()).as_deref() {
            None | Some("accept") => {}
            Some(answer @ ("reject" | "ignore")) => {
                let message =
                    || format!("a line answered \"{answer}\" gives only its text; annotate it again");
                unread.note(record, answer, message);
                return None;
            }
            Some(answer) => {
                let message = format!("{} is no answer; write accept, reject or ignore", excerpt(answer));
                json::set_aside(record, answer, &message);
                return None;
            }
        }
        let is_about_spans = self.answer.is_some()
            && self
                .view
                .as_deref()
                .is_none_or(|view| view.ends_with("_manual") || view == "relations" || view == "review");
        let has_choice = self.accept.as_ref().is_some_and(|chosen| !chosen.is_empty());
        if self.spans.is_none() && self.relations.is_none() && (!is_about_spans || has_choice) {
            if has_choice {
                unread.key(record, "accept");
            }
            return None;
        }
        if self.is_partial() && self.answer.is_some() {
            unread.note(record, "one span at a time", || {
                "only the spans that Prodigy asked about were judged, and the text may hold others; \
                 import them as suggestions to have it completed"
                    .into()
            });
        }
        let given = self.spans.unwrap_or_default();
        let is_single = given.len() == 1;
        given.iter().for_each(|Open(_, others)| unread.keys_of_span(record, others));
        let given = given
            .into_iter()
            .map(|Open(span, _)| span)
            .filter(|span| span.answer.is_null() || span.answer == "accept");
        let mut spans: Vec<Span> = given.filter_map(|span| span.read(tokens, record)).collect();
        let chosen: Option<Vec<_>> = self.accept.iter().flatten().map(link_of_option).collect();
        match (&mut spans[..], chosen) {
            _ if !has_choice => {}
            ([span], Some(links)) if is_single => {
                let mut links = links.into_iter().flatten();
                (span.link, span.other_links) = (links.next(), links.collect());
            }
            _ => unread.key(record, "accept"),
        }
        let mut annotation = Annotation::of_spans(spans);
        relate(&mut annotation, self.relations.unwrap_or_default(), tokens, record);
        Some(annotation)
    }
}

/// `None` for an option that is no link, and `Some(None)` for one that leaves the link open.
fn link_of_option(option: &Value) -> Option<Option<Link>> {
    match option.as_str()? {
        "NIL_ambiguous" => Some(None),
        id if id.starts_with("NIL_") => Some(Some(Link::nil())),
        id => Link::parse(id).ok().map(Some),
    }
}

impl GivenSpan {
    /// `None` has been noted.
    fn read(self, tokens: &[Token], record: &mut Record) -> Option<Span> {
        let token = |number: &Value| tokens.get(json::offset(number)?.index()?);
        let start = token(&self.token_start)
            .filter(|_| self.start.is_null())
            .map_or(&self.start, |token| &token.start);
        let end = token(&self.token_end).filter(|_| self.end.is_null()).map_or(&self.end, |token| &token.end);
        let span = json::span(record, start, end, self.label)?;
        let link = record.link(&json::name(self.kb_id).unwrap_or_default(), record.line).ok()?;
        Some(Span { text: json::words(self.text), link, ..span })
    }
}

/// A relation may end at a token that is no span, which then becomes one without a label.
fn relate(annotation: &mut Annotation, relations: Vec<Relation>, tokens: &[Token], record: &mut Record) {
    if relations.is_empty() {
        return;
    }
    let Annotation { spans, arcs, .. } = annotation;
    let mut positions: HashMap<(Offset, Offset, String), usize> = HashMap::new();
    for (position, span) in spans.iter().enumerate() {
        for label in [span.label.as_str(), ""] {
            positions.entry((span.start, span.end, label.into())).or_insert(position);
        }
    }
    for Relation { head, child, head_span, child_span, label } in relations {
        let ends = [(head_span, head), (child_span, child)].map(|(given, token)| {
            let bare = || GivenSpan { token_start: token.clone(), token_end: token, ..GivenSpan::default() };
            let mut given = given.unwrap_or_else(bare);
            given.label = json::name(given.label).unwrap_or_default().into();
            let span = given.read(tokens, record)?;
            let position =
                *positions.entry((span.start, span.end, span.label.clone())).or_insert(spans.len());
            spans.extend((position == spans.len()).then_some(span));
            Some(spans[position].id.get_or_insert_with(|| format!("s{}", position + 1)).clone())
        });
        if let [Some(from), Some(to)] = ends {
            arcs.push(Arc { from, to, label: json::name(label).unwrap_or_default() });
        }
    }
}
