//! Checks every record, whatever its format. What can be put right in only one way is mended, and what cannot
//! is set aside; either way there is a finding.

mod constraints;
mod placing;
mod survey;

use goldlens_model::{Annotation, IndexedText, Span, validate_offsets};

pub use self::survey::{Survey, likely_label};
use crate::fault::excerpt;
use crate::record::version_key;
use crate::{Fault, Finding, FindingKind, Outcome, Record, soundness};

pub fn examine(mut record: Record) -> Result<Record, Fault> {
    let Record { document, line, findings, lines, covers_only_spans, .. } = &mut record;
    let text = IndexedText::new(&document.text);
    for (name, layer) in &mut document.layers {
        examine_annotation(
            &text,
            &mut layer.annotation,
            lines.get_mut(name).unwrap_or(&mut Vec::new()),
            *line,
            findings,
        );
        if let Some(covered) = layer.covered.take_if(|_| *covers_only_spans) {
            let spans = layer.annotation.spans.iter().map(Span::range).filter(|range| !range.is_empty());
            layer.covered = Some(crate::coverage::joined(spans.chain(covered).collect()));
        }
    }
    for (person, layers) in &mut document.versions {
        for (name, layer) in layers {
            let lines = lines.entry(version_key(person, name)).or_default();
            examine_annotation(&text, &mut layer.annotation, lines, *line, findings);
        }
    }
    let own = document.layers.iter().map(|(name, layer)| (None, name, layer));
    let of_people = document.versions.iter().flat_map(|(person, layers)| {
        layers.iter().map(move |(name, layer)| (Some(version_key(person, name)), name, layer))
    });
    for (key, name, layer) in own.chain(of_people) {
        let mut none = Vec::new();
        if let Some(schema) = constraints::preset_of(name) {
            let lines = lines.get_mut(key.as_ref().unwrap_or(name)).unwrap_or(&mut none);
            let mut notes = Notes { lines, line: *line, findings, set_aside: Vec::new() };
            constraints::review(schema, &text, document, layer, &mut notes);
        }
        key.and_then(|key| lines.remove(&key));
    }
    findings.sort_by_key(|finding| finding.line);
    let file = record.file.clone();
    let mut record = soundness::check(record).map_err(|fault| fault.in_file(&file))?;
    record.locate_findings();
    Ok(record)
}

/// `lines` are the spans', where they have their own, and stay in step with them.
fn examine_annotation(
    text: &IndexedText,
    annotation: &mut Annotation,
    lines: &mut Vec<u64>,
    line: u64,
    findings: &mut Vec<Finding>,
) {
    let mut notes = Notes { lines, line, findings, set_aside: Vec::new() };
    placing::place(text, &mut annotation.spans, &mut notes);
    notes.remove_set_aside(annotation);
    for problem in validate_offsets(text, annotation) {
        let index = problem.span.unwrap_or_default();
        let value = annotation.spans[index].range().to_string();
        let remedy = if problem.message.contains("; ") {
            ""
        } else {
            "; mend the offsets, which count Unicode code points"
        };
        notes.add(
            index,
            FindingKind::WrongOffset,
            Outcome::SetAside,
            &value,
            &format!("{}{remedy}", problem.message),
        );
    }
    notes.remove_set_aside(annotation);
    for (index, span) in annotation.spans.iter_mut().enumerate() {
        examine_span(text, span, index, &mut notes);
    }
    note_twins(text, &annotation.spans, &mut notes);
}

#[inline]
fn is_padded(text: &str) -> bool {
    let is_visible = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
    (!is_visible(text.as_bytes().first()) && text.starts_with(char::is_whitespace))
        || (!is_visible(text.as_bytes().last()) && text.ends_with(char::is_whitespace))
}

fn examine_span(text: &IndexedText, span: &mut Span, index: usize, notes: &mut Notes) {
    let words = text.slice(span.range()).unwrap_or_default();
    if is_padded(words) {
        let message =
            format!("the mention {} begins or ends with white space; move its edge", excerpt(words));
        notes.add(index, FindingKind::StraySpace, Outcome::Kept, words, &message);
    }
    if is_padded(&span.label) {
        let message = format!("the label {} has white space around it; removed", excerpt(&span.label));
        notes.add(index, FindingKind::StraySpace, Outcome::Mended, &span.label, &message);
        span.label = span.label.trim().into();
    }
    for link in
        span.link.iter().chain(&span.other_links).filter(|link| !link.is_nil()).map(|link| link.as_str())
    {
        let fault = match link.split_once("://") {
            _ if link.contains(' ') => "holds a space",
            Some((_, rest))
                if rest.contains("://") && !rest.contains(['?', '#']) && !rest.contains("archive.") =>
            {
                "runs into a second one"
            }
            Some((scheme, _))
                if scheme != "http"
                    && scheme != "https"
                    && strsim::osa_distance(scheme, "http") <= 2
                    && scheme != "ftp" =>
            {
                "has a mistyped scheme"
            }
            Some((_, rest)) if rest.ends_with("/resource/") || rest.ends_with("/wiki/") => "names no page",
            None if link.starts_with("http") => "lacks the two slashes",
            _ => continue,
        };
        notes.add(
            index,
            FindingKind::MalformedLink,
            Outcome::Kept,
            link,
            &format!("the link {} {fault}; copy the address again", excerpt(link)),
        );
    }
}

fn note_twins(text: &IndexedText, spans: &[Span], notes: &mut Notes) {
    if spans.is_sorted_by(|a, b| (a.start, a.morpheme) < (b.start, b.morpheme)) {
        return;
    }
    let identity = |index: &usize| {
        let span = &spans[*index];
        (span.start, span.end, &span.label, span.morpheme, &span.features, &span.fragments)
    };
    let mut order: Vec<usize> = (0..spans.len()).collect();
    order.sort_by_key(identity);
    for pair in order.windows(2).filter(|pair| identity(&pair[0]) == identity(&pair[1])) {
        let span = &spans[pair[1]];
        let words = text.slice(span.range()).unwrap_or_default();
        let message = format!(
            "{} at {} is marked twice as {}; keep one",
            excerpt(words),
            span.range(),
            excerpt(&span.label)
        );
        notes.add(pair[1], FindingKind::DuplicateMention, Outcome::Kept, words, &message);
    }
}

/// Takes findings about spans, by their index.
struct Notes<'a> {
    lines: &'a mut Vec<u64>,
    line: u64,
    findings: &'a mut Vec<Finding>,
    set_aside: Vec<usize>,
}

impl Notes<'_> {
    fn add(&mut self, span: usize, kind: FindingKind, outcome: Outcome, value: &str, message: &str) {
        self.findings.push(Finding::new(
            kind,
            outcome,
            self.lines.get(span).copied().unwrap_or(self.line),
            value,
            message,
        ));
        self.set_aside.extend((outcome == Outcome::SetAside).then_some(span));
    }

    fn remove_set_aside(&mut self, annotation: &mut Annotation) {
        let mut gone = std::mem::take(&mut self.set_aside);
        if !gone.is_empty() {
            gone.sort_unstable();
            let stays = || (0..).map(|index| gone.binary_search(&index).is_err());
            let (mut of_spans, mut of_lines) = (stays(), stays());
            annotation.retain_spans(|_| of_spans.next() == Some(true));
            self.lines.retain(|_| of_lines.next() == Some(true));
        }
    }
}
