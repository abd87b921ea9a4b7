//! TAC-KBP: `queries` in XML name mentions, and a table of `answers` links them. Since 2015 one table holds both.

mod answers;
mod queries;
mod write;

use std::collections::HashMap;

use goldlens_model::Span;

use self::answers::Answers;
use self::queries::Queries;
use crate::fault::excerpt;
use crate::input::Input;
use crate::neleval::candidates::Candidate;
use crate::neleval::rows::{Row, RowReader, inclusive, sample};
use crate::neleval::standoff;
use crate::reader::{Records, by_lines};
use crate::{Fault, Finding, FindingKind, Outcome, ReadOptions, Record, Source};

/// The processing instruction that says that a document has no mentions but those of its queries.
const COMPLETE: &str = "goldlens-complete";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Queries,
    Answers,
    Both,
}

/// `alike` are all the TAC files that are being read.
pub fn open(source: &Source, alike: &[&Source], options: &ReadOptions) -> Result<Records, Fault> {
    let partner = || {
        let partner = partner(source, alike, options)?;
        self::partner(partner, alike, options).filter(|back| back.name == source.name).map(|_| partner)
    };
    match kind(source, options)? {
        Kind::Both => by_lines(source, options, |_| Ok(RowReader::new(options, whole_row))),
        Kind::Answers if partner().is_some() => Ok(Box::new(std::iter::empty())),
        Kind::Answers => Err(Fault::fatal(
            None,
            "it holds answers, and no queries; give their XML file too, under the same stem",
        )),
        Kind::Queries => {
            let queries = queries::parse(&content(source, options)?)?;
            let answers =
                partner().map(|file| content(file, options).map(|text| (file, text))).transpose()?;
            let answers = answers.as_ref().map(|(file, text)| Answers::parse(&file.name, text));
            Ok(Box::new(records(queries, answers, &options.layer)?.into_iter().map(Ok)))
        }
    }
}

pub fn recognises(head: &str) -> bool {
    match head.trim_start().starts_with('<') {
        true => head.contains("<kbpentlink") || (head.contains("<query ") && head.contains("<docid>")),
        false => holds_whole_rows(head) || answers::recognises(head),
    }
}

pub(crate) fn encoder() -> Box<dyn crate::writer::Encoder> {
    Box::new(write::Encoding::default())
}

fn kind(source: &Source, options: &ReadOptions) -> Result<Kind, Fault> {
    Ok(match source.head(options.encoding.as_deref())? {
        head if head.trim_start().starts_with('<') => Kind::Queries,
        head if holds_whole_rows(&head) => Kind::Both,
        _ => Kind::Answers,
    })
}

/// The only other file with its stem, or else in its folder, or else of all, if that is its other half.
fn partner<'s>(source: &Source, alike: &[&'s Source], options: &ReadOptions) -> Option<&'s Source> {
    let own = kind(source, options).ok()?;
    [(true, true), (true, false), (false, true), (false, false)].into_iter().find_map(
        |(by_stem, by_folder)| {
            let mut others = alike.iter().filter(|other| {
                other.name != source.name
                    && (!by_stem || other.stem() == source.stem())
                    && (!by_folder || other.folder() == source.folder())
            });
            let only = others.next().filter(|_| others.next().is_none())?;
            kind(only, options).is_ok_and(|kind| kind != own && kind != Kind::Both).then_some(*only)
        },
    )
}

fn content(source: &Source, options: &ReadOptions) -> Result<String, Fault> {
    let read = || {
        let (mut input, mut all) = (Input::new(source.open()?, options.encoding.as_deref())?, String::new());
        loop {
            let (before, piece) = (all.len(), input.peek(64 << 10)?);
            if piece.is_empty() {
                return Ok(all);
            }
            all.push_str(piece);
            input.consume(all.len() - before);
        }
    };
    read().map_err(|fault: Fault| fault.in_file(&source.name))
}

/// A record for each document, in the order of the file.
fn records(file: Queries, mut answers: Option<Answers>, layer: &str) -> Result<Vec<Record>, Fault> {
    let Queries { queries, complete, mut findings } = file;
    let (mut records, mut places) = (Vec::<Record>::new(), HashMap::new());
    records.extend(complete.into_iter().filter_map(|(id, line)| {
        let place = places.len();
        (*places.entry(id.clone()).or_insert(place) == place).then(|| standoff(&id, layer, line))
    }));
    if let (Some(first), None) = (queries.first(), &answers) {
        let message = "the queries have no answers, so their mentions have no label or link; \
                       give the table of answers too, under the same stem";
        findings.push(Finding::new(
            FindingKind::BadAnnotation,
            Outcome::Kept,
            first.line,
            &first.id,
            message,
        ));
    }
    for query in queries {
        let place = *places.entry(query.document).or_insert_with_key(|id| {
            let mut record = Record { covers_only_spans: true, ..standoff(id, layer, query.line) };
            record.document.layers.values_mut().for_each(|layer| layer.covered = Some(Vec::new()));
            records.push(record);
            records.len() - 1
        });
        let record = &mut records[place];
        let mut span = Some(Span { text: query.name, ..Span::new(query.range, "") });
        if let Some(answers) = &mut answers {
            if !answers.has(&query.id) {
                let message = format!("the query {} has no answer; give it one, or NIL", excerpt(&query.id));
                record.note(FindingKind::BadAnnotation, Outcome::Kept, query.line, &query.id, &message);
            }
            span = span.and_then(|span| answers.answer(&query.id, span, &mut record.findings));
        }
        span.into_iter().for_each(|span| record.add_span(layer, span, query.line));
    }
    findings.extend(answers.into_iter().flat_map(Answers::left_over));
    match (records.first_mut(), findings.first()) {
        (Some(record), _) => record.findings.append(&mut findings),
        (None, Some(finding)) => return Err(finding.into()),
        (None, None) => {}
    }
    Ok(records)
}

/// Run, mention id, words, `DOCUMENT:START-END`, entity, type, mention type and score.
fn whole_row<'a>(cells: &[&'a str]) -> Result<Row<'a>, &'static str> {
    let row = || {
        let [_, _, words, place, entity, label, rest @ ..] = cells else { return None };
        let (document, range) = place.rsplit_once(':')?;
        let candidates = vec![Candidate { entity, label, score: rest.get(1).copied().unwrap_or_default() }];
        let (words, kind) = (Some(*words).filter(|words| !words.is_empty()), rest.first().copied());
        Some(Row { document, edges: range.split_once('-')?.into(), words, kind, candidates })
    };
    row().ok_or(
        "give a run, an id, the words, DOCUMENT:START-END, an entity and a type, with tabs between them",
    )
}

fn holds_whole_rows(head: &str) -> bool {
    sample(head, |cells| whole_row(cells).is_ok_and(|row| inclusive(row.edges).is_ok()))
}
