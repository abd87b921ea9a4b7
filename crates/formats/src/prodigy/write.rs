//! Writes lines for `prodigy db-in`. Prodigy refuses a span that is not whole tokens, so tokens are cut to fit.

use std::io;

use goldlens_model::{Annotation, Document, IndexedText, Link, Offset, Range, Span};
use serde::Serialize;

use crate::json::{self, Details};
use crate::losses::{Holds, Losses};
use crate::output::Output;
use crate::writer::Encoder;

pub(crate) fn encoder() -> Box<dyn Encoder> {
    Box::new(Encoding)
}

struct Encoding;

#[derive(Serialize)]
struct Line<'a> {
    id: &'a str,
    text: &'a str,
    #[serde(flatten)]
    details: Details<'a>,
    tokens: &'a [Token<'a>],
    #[serde(flatten)]
    answer: Option<Answer<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    versions: Vec<Version<'a>>,
}

#[derive(Serialize)]
struct Version<'a> {
    text: &'a str,
    #[serde(flatten)]
    answer: Answer<'a>,
    sessions: [&'a str; 1],
}

#[derive(Serialize)]
struct Answer<'a> {
    spans: Vec<Mark<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    relations: Vec<Relation<'a>>,
    answer: &'static str,
    _view_id: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    _annotator_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    _session_id: Option<&'a str>,
}

#[derive(Serialize)]
struct Token<'a> {
    text: &'a str,
    start: Offset,
    end: Offset,
    id: usize,
    /// One space follows.
    ws: bool,
}

#[derive(Serialize)]
struct Mark<'a> {
    start: Offset,
    end: Offset,
    token_start: usize,
    /// Inclusive.
    token_end: usize,
    label: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    kb_id: Option<&'a Link>,
}

#[derive(Serialize)]
struct Relation<'a> {
    head: usize,
    child: usize,
    head_span: Mark<'a>,
    child_span: Mark<'a>,
    label: &'a str,
}

impl Encoder for Encoding {
    fn holds(&self) -> Holds {
        Holds { links: true, arcs: true, details: true, versions: true, ..Holds::MENTIONS }
    }

    fn write(&mut self, document: &Document, out: &mut Output) -> io::Result<()> {
        let Output { main, losses, .. } = out;
        let (id, text) = (document.id.as_str(), document.text.as_str());
        let last = document.layers.values().next().map(|layer| &layer.annotation);
        let people = json::versions(document, losses);
        let annotations = last.into_iter().chain(people.iter().map(|(_, annotation)| *annotation));
        let tokens = &tokens_of(document, annotations.flat_map(|annotation| &annotation.spans).collect());
        let mut write = |answer, versions| {
            serde_json::to_writer(
                &mut *main,
                &Line { id, text, details: Details::of(document), tokens, answer, versions },
            )?;
            main.push(b'\n');
            Ok(())
        };
        let last = last.map(|annotation| answer(annotation, None, tokens, losses));
        let mut theirs = people
            .iter()
            .map(|(person, annotation)| (*person, answer(annotation, Some(person), tokens, losses)));
        if last.is_none() && !people.is_empty() {
            return theirs.try_for_each(|(_, answer)| write(Some(answer), Vec::new()));
        }
        write(last, theirs.map(|(person, answer)| Version { text, answer, sessions: [person] }).collect())
    }
}

fn answer<'a>(
    annotation: &'a Annotation,
    person: Option<&'a str>,
    tokens: &[Token],
    losses: &mut Losses,
) -> Answer<'a> {
    let mark = |span: &'a Span| Mark {
        start: span.start,
        end: span.end,
        token_start: tokens.partition_point(|token| token.start < span.start),
        token_end: tokens.partition_point(|token| token.end < span.end),
        label: &span.label,
        kb_id: span.link.as_ref(),
    };
    let spans: Vec<Mark> =
        annotation.spans.iter().filter(|span| !span.range().is_empty()).map(mark).collect();
    losses.add("cannot hold an empty span", annotation.spans.len() - spans.len());
    let relations = json::arcs_between(annotation, losses).into_iter().map(|(from, to, label)| {
        let [head_span, child_span] = [from, to].map(|position| mark(&annotation.spans[position]));
        Relation { head: head_span.token_end, child: child_span.token_end, head_span, child_span, label }
    });
    let relations: Vec<Relation> = relations.collect();
    let is_flat = spans.windows(2).all(|pair| pair[0].end <= pair[1].start);
    let view = match (relations.is_empty(), is_flat) {
        (false, _) => "relations",
        (true, true) => "ner_manual",
        (true, false) => "spans_manual",
    };
    Answer { spans, relations, answer: "accept", _view_id: view, _annotator_id: person, _session_id: person }
}

/// They spell out the whole text, as spaCy's do: white space is a token too, unless it is one space after a token.
fn tokens_of<'a>(document: &'a Document, spans: Vec<&Span>) -> Vec<Token<'a>> {
    let text = IndexedText::new(&document.text);
    let mut segmented = Document::default();
    if document.tokens.is_empty() {
        (segmented.text, segmented.language) = (document.text.clone(), document.language.clone());
        goldlens_segmenter::segment(&mut segmented);
    }
    let ranges = || spans.iter().map(|span| span.range()).filter(|range| !range.is_empty());
    let sorted = |mut offsets: Vec<Offset>| {
        offsets.sort_unstable();
        offsets.dedup();
        offsets
    };
    let (starts, ends) =
        (sorted(ranges().map(|it| it.start).collect()), sorted(ranges().map(|it| it.end).collect()));
    let all = document.tokens.iter().chain(&segmented.tokens).copied().chain(ranges()).chain([text.range()]);
    let cuts = sorted(all.flat_map(|range| [range.start, range.end]).collect());
    let mut tokens: Vec<Token> = Vec::new();
    for pair in cuts.windows(2) {
        let (mut start, end) = (pair[0], pair[1]);
        let Some(mut word) = text.slice(Range { start, end }) else { continue };
        let is_edge =
            || starts.binary_search(&start).is_ok() || (word == " " && ends.binary_search(&end).is_ok());
        if let Some(last) = tokens.last_mut().filter(|last| !last.ws && word.starts_with(' ') && !is_edge()) {
            (last.ws, word, start) = (true, &word[1..], start + Offset(1));
        }
        if !word.is_empty() {
            tokens.push(Token { text: word, start, end, id: tokens.len(), ws: false });
        }
    }
    tokens
}
