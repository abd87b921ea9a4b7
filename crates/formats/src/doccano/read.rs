//! Reads doccano's lines, from any of its versions.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use goldlens_model::{Annotation, Arc, DocumentLayer, Range, Span};
use serde::de::value::MapAccessDeserializer;
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::counting::{Counting, Unit};
use crate::fault::excerpt;
use crate::json::{self, Open, Piece, Unread, Values};
use crate::reader::Records;
use crate::{Fault, FindingKind, Outcome, ReadOptions, Record, Source};

#[derive(Deserialize)]
struct Line<Mark> {
    #[serde(default)]
    id: Value,
    text: Option<String>,
    #[serde(alias = "labels", alias = "column_label", alias = "annotations")]
    label: Option<Vec<Mark>>,
    entities: Option<Vec<Mark>>,
    relations: Option<Vec<Relation>>,
    #[serde(rename = "Comments")]
    comments: Option<Vec<IgnoredAny>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entity {
    id: Value,
    #[serde(alias = "start")]
    start_offset: Value,
    #[serde(alias = "end")]
    end_offset: Value,
    label: Value,
    text: Value,
    user: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a relation such as {\"from_id\":1,\"to_id\":2,\"type\":\"…\"}")]
struct Relation {
    from_id: Value,
    to_id: Value,
    #[serde(alias = "label")]
    r#type: Value,
}

/// An entity written as an object or as a triple; or a class of the whole text.
enum Mark {
    Entity(Box<Open<Entity>>),
    Class,
}

/// What only the whole file can tell.
#[derive(Default)]
struct Survey {
    units: BTreeSet<Unit>,
    users: BTreeSet<String>,
}

struct Reader {
    source: Source,
    options: ReadOptions,
    unread: Unread,
    survey: Option<Survey>,
}

pub fn open(source: &Source, options: &ReadOptions) -> Result<Records, Fault> {
    let mut reader =
        Reader { source: source.clone(), options: options.clone(), unread: Unread::default(), survey: None };
    Ok(Values::open(source, options)?.records(move |piece| match reader.options.annotations {
        true => reader.read(piece),
        false => parse::<IgnoredAny>(piece).map(|(record, ..)| record),
    }))
}

/// The record without its annotations, which are still in the line, and the unit that the line names.
fn parse<'a, M: Deserialize<'a>>(piece: Piece<'a>) -> Result<(Record, Line<M>, Option<Unit>), Fault> {
    let Open(mut line, mut others) = piece.parse::<Open<Line<M>>>()?;
    let elsewhere =
        || ["data", "column_data"].iter().find_map(|key| others.remove(*key).and_then(json::words));
    let text = line.text.take().or_else(elsewhere);
    let text =
        text.ok_or_else(|| piece.lost("there is no \"text\"; put the document's text under that key"))?;
    let unit = others.get("offsets").and_then(Value::as_str).and_then(Unit::named);
    others.retain(|key, value| {
        !(key == "offsets" && unit.is_some() || key == "annotation_approver" && value.is_null())
    });
    let id = json::id(line.id.take()).map_err(|message| piece.lost(message))?;
    Ok((Record::new(json::details(id, text, others), piece.line), line, unit))
}

/// Each with its user. Their offsets are still as the file has them.
fn spans_of(marks: Vec<Mark>, record: &mut Record) -> Vec<(Span, Option<String>)> {
    let spans = marks.into_iter().filter_map(|mark| {
        let Mark::Entity(entity) = mark else { return None };
        let Open(entity, _) = *entity;
        let span = json::span(record, &entity.start_offset, &entity.end_offset, entity.label)?;
        Some((
            Span { id: json::name(entity.id), text: json::words(entity.text), ..span },
            json::name(entity.user),
        ))
    });
    spans.collect()
}

/// Spans with words need no evidence: the checker places them.
fn wordless(spans: &[(Span, Option<String>)]) -> Vec<Range> {
    spans.iter().filter(|(span, _)| span.text.is_none()).map(|(span, _)| span.range()).collect()
}

impl Reader {
    fn read(&mut self, piece: Piece) -> Result<Record, Fault> {
        let (mut record, line, unit) = parse::<Mark>(piece)?;
        if line.comments.as_ref().is_some_and(|comments| !comments.is_empty()) {
            self.unread.key(&mut record, "Comments");
        }
        if line.entities.is_some() && line.label.as_ref().is_some_and(|marks| !marks.is_empty()) {
            self.unread.note(&mut record, "label", || {
                "the line has both \"entities\" and \"label\", and only the first is read; keep one".into()
            });
        }
        let Some(marks) = line.entities.or(line.label) else { return Ok(record) };
        let classes = marks.iter().filter(|mark| matches!(mark, Mark::Class)).count();
        if classes > 0 {
            self.unread.key(&mut record, "a class of a whole text");
            if classes == marks.len() {
                return Ok(record);
            }
        } else if marks.is_empty() && line.comments.is_some() {
            self.unread.note(&mut record, "no spans", || {
                "a document without spans is read as having no mentions, though doccano does not say if anyone saw it; \
                 export only approved documents"
                    .into()
            });
        }
        for mark in &marks {
            if let Mark::Entity(entity) = mark {
                self.unread.keys_of_span(&mut record, &entity.1);
            }
        }
        let mut spans = spans_of(marks, &mut record);
        self.recount(&mut spans, unit, &mut record);

        let has_users = spans.iter().any(|(_, user)| user.is_some()) && self.survey().users.len() > 1;
        let mut by_user: BTreeMap<Option<String>, Annotation> = BTreeMap::new();
        let (mut owners, relations) = (BTreeMap::new(), line.relations.unwrap_or_default());
        for (span, user) in spans {
            let user = user.filter(|_| has_users);
            if user.is_some() && !relations.is_empty() {
                owners.extend(span.id.clone().map(|id| (id, user.clone())));
            }
            by_user.entry(user).or_default().spans.push(span);
        }
        if by_user.is_empty() {
            by_user.insert(None, Annotation::default());
        }
        let mut arcs: BTreeMap<Option<String>, Vec<Arc>> = BTreeMap::new();
        for Relation { from_id, to_id, r#type } in relations {
            let [from, to, label] =
                [from_id, to_id, r#type].map(|value| json::name(value).unwrap_or_default());
            let user = owners.get(&from).or(by_user.keys().next()).cloned().flatten();
            arcs.entry(user).or_default().push(Arc { from, to, label });
        }
        for (user, mut annotation) in by_user {
            json::add_arcs(&mut record, &mut annotation, arcs.remove(&user).unwrap_or_default());
            let document = &mut record.document;
            let layers = user.map_or(&mut document.layers, |user| document.versions.entry(user).or_default());
            layers.insert(self.options.layer.clone(), DocumentLayer { annotation, covered: None });
        }
        Ok(record)
    }

    /// Puts the offsets in code points, and sets aside the spans for which that would be a guess.
    fn recount(&mut self, spans: &mut Vec<(Span, Option<String>)>, named: Option<Unit>, record: &mut Record) {
        let Record { document, findings, line, .. } = record;
        let Some(counting) = Counting::of(&document.text) else { return };
        let ranges = wordless(spans);
        if !ranges.iter().any(|range| counting.affects(*range)) {
            return;
        }
        let unit = named.or_else(|| counting.evidence(&ranges)).or_else(|| {
            let units = &self.survey().units;
            units.first().copied().filter(|_| units.len() == 1)
        });
        spans.retain_mut(|(span, _)| {
            let given = span.range();
            if span.text.is_some() || !counting.affects(given) {
                return true;
            }
            if let Some(range) = unit.and_then(|unit| counting.read(given, unit)) {
                (span.start, span.end) = range.into();
                return true;
            }
            let (kind, message) = match (unit, [Unit::CodePoints, Unit::Utf16].map(|unit| counting.words(given, unit))) {
                (None, [Some(one), Some(other)]) => (
                    FindingKind::AmbiguousMention,
                    format!(
                        "the span {given} is {} in code points and {} in UTF-16 units, and the file does not show which \
                         it counts; add \"offsets\":\"utf-16\" to the line if doccano made it, else \"offsets\":\"code-points\"",
                        excerpt(one),
                        excerpt(other)
                    ),
                ),
                _ => (
                    FindingKind::WrongOffset,
                    format!("the span {given} leaves the text or halves a character; mend its offsets, and name their unit as \"offsets\":\"utf-16\" or \"code-points\""),
                ),
            };
            findings.push(crate::Finding::new(kind, Outcome::SetAside, *line, &given.to_string(), &message));
            false
        });
    }

    /// Most files never need one.
    fn survey(&mut self) -> &Survey {
        self.survey.get_or_insert_with(|| {
            let mut survey = Survey::default();
            Values::look_ahead(&self.source, &self.options, |piece| {
                let Ok((mut record, line, unit)) = parse::<Mark>(piece) else { return true };
                let spans = spans_of(line.entities.or(line.label).unwrap_or_default(), &mut record);
                survey.units.extend(
                    unit.or_else(|| Counting::of(&record.document.text)?.evidence(&wordless(&spans))),
                );
                survey.users.extend(spans.into_iter().filter_map(|(_, user)| user));
                true
            });
            survey
        })
    }
}

impl<'de> Deserialize<'de> for Mark {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Mark, D::Error> {
        deserializer.deserialize_any(MarkVisitor)
    }
}

struct MarkVisitor;

impl<'de> Visitor<'de> for MarkVisitor {
    type Value = Mark;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a span such as [0, 4, \"LOC\"]")
    }

    fn visit_str<E>(self, _: &str) -> Result<Mark, E> {
        Ok(Mark::Class)
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut triple: S) -> Result<Mark, S::Error> {
        let mut next = || triple.next_element().map(Option::unwrap_or_default);
        let entity =
            Entity { start_offset: next()?, end_offset: next()?, label: next()?, ..Entity::default() };
        match triple.next_element::<IgnoredAny>()? {
            None => Ok(Mark::Entity(Box::new(Open(entity, json::Object::new())))),
            Some(_) => Err(serde::de::Error::invalid_length(4, &self)),
        }
    }

    fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<Mark, M::Error> {
        Deserialize::deserialize(MapAccessDeserializer::new(map)).map(Mark::Entity)
    }
}
