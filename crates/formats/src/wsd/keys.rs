//! A key file, whose lines wait by the id of their first token until its text comes.

use std::collections::HashMap;

use goldlens_model::vocabulary::{LEMMA, OTHER_SENSES, POS, SENSE};
use goldlens_model::{LayerKind, Link, Range, Span};

use super::{KeyChoice, Token, WIKIPEDIA, WORDNET};
use crate::coverage::joined;
use crate::fault::excerpt;
use crate::input::Input;
use crate::token_grid::covered_without;
use crate::{Fault, FindingKind, Outcome, ReadOptions, Record};

/// A key is held in memory.
const KEY_BYTES: u64 = 256 << 20;
/// Task 13 gives its names no type.
const LABEL_OF_NAMES: &str = "OTHER";

pub(super) struct Key {
    name: String,
    /// The number and the rest of each line.
    lines: HashMap<String, Vec<(u64, String)>>,
    /// Said with the first document.
    choice: Option<String>,
    wants_links: bool,
}

impl Key {
    pub fn read(KeyChoice { key, others }: &KeyChoice, options: &ReadOptions) -> Result<Key, Fault> {
        if key.size() > KEY_BYTES {
            return Err(Fault::fatal(
                None,
                format!("the key is larger than {} MiB; split the corpus", KEY_BYTES >> 20),
            ));
        }
        let (mut input, mut lines) =
            (Input::new(key.open()?, options.encoding.as_deref())?, HashMap::<_, Vec<_>>::new());
        loop {
            let number = input.line();
            let line = input.peek_line()?;
            let (length, line) = (line.len(), line.trim_start_matches('\u{feff}').trim());
            if length == 0 {
                break;
            } else if !line.is_empty() {
                let (id, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
                lines.entry(id.to_owned()).or_default().push((number, rest.trim().to_owned()));
            }
            input.consume(length);
        }
        let choice = (!others.is_empty()).then(|| {
            let others = others.iter().take(5).map(|name| excerpt(name)).collect::<Vec<_>>().join(", ");
            let remedy = "give the XML file with just one of those, to read its answers";
            format!("the answers are those of {}, and not of {others}; {remedy}", excerpt(key.file_name()))
        });
        let wants_links = !options.kept_kinds.contains(&LayerKind::Entities);
        Ok(Key { name: key.name.clone(), lines, choice, wants_links })
    }

    /// `skipped` are the tokens that the XML says were not annotated, and `is_annotated` what it says of the text.
    pub fn answer(
        &mut self,
        record: &mut Record,
        tokens: &[(Range, Token)],
        mut skipped: Vec<Range>,
        mut is_annotated: bool,
    ) {
        record.annotations_file = Some(self.name.clone());
        if let Some(message) = self.choice.take() {
            record.note(FindingKind::NotRead, Outcome::Kept, 1, "", &message);
        }
        let by_id: HashMap<&str, Range> = tokens
            .iter()
            .filter(|(_, token)| !token.0 && !token.1.is_empty())
            .map(|(range, token)| (&*token.1, *range))
            .collect();
        let (senses, language) = (LayerKind::Senses.name(), record.document.language.clone());
        for &(first, Token(is_instance, ref id, ref lemma, ref pos)) in tokens {
            let mut found: Vec<(Range, u64, Vec<String>)> = Vec::new();

            for (line, rest) in self.lines.remove(id).unwrap_or_default() {
                // A title may hold spaces where tabs part the cells.
                let separator = if !is_instance && rest.contains('\t') { &['\t'][..] } else { &[' ', '\t'] };
                let mut cells = rest.split(separator).map(str::trim).filter(|cell| !cell.is_empty());
                let last = if is_instance {
                    Some(first)
                } else {
                    cells.next().and_then(|id| by_id.get(id).copied())
                };
                let Some(range) = last.filter(|last| last.start >= first.start).map(|last| first.union(last))
                else {
                    let message = format!(
                        "{} does not start with the id of a token from {} on; give the first token, the last, and the answers",
                        excerpt(&rest),
                        excerpt(id)
                    );
                    record.note(FindingKind::BadAnnotation, Outcome::SetAside, line, &rest, &message);
                    continue;
                };
                let answers = cells.map(|cell| {
                    cell.strip_prefix(WORDNET).filter(|key| !is_instance && key.contains('%')).unwrap_or(cell)
                });
                found.push((
                    range,
                    line,
                    answers.map(|answer| answer.replace(char::is_whitespace, "_")).collect(),
                ));
            }
            found.retain(|(.., answers)| !answers.is_empty());
            found.sort_by_key(|(range, ..)| range.reading_order());
            if is_instance && found.is_empty() {
                skipped.push(first);
                is_annotated = false;
            }
            // As in the scorers, lines for one place add up.
            for alike in found.chunk_by(|a, b| a.0 == b.0) {
                let (range, line, mut seen) = (alike[0].0, alike[0].1, std::collections::HashSet::new());
                let answers: Vec<&str> = alike
                    .iter()
                    .flat_map(|it| &it.2)
                    .map(String::as_str)
                    .filter(|it| seen.insert(*it))
                    .collect();
                let mut span = Span::new(range, SENSE);
                span.set_feature(SENSE, answers[0]);
                span.set_feature(OTHER_SENSES, &answers[1..].join(" "));
                if range == first {
                    span.set_feature(LEMMA, lemma);
                    span.set_feature(POS, pos);
                }
                record.add_span(senses, span, line);
                if let Some(name) = name_of(range, &answers, language.as_deref()).filter(|_| self.wants_links)
                {
                    record.add_span(LayerKind::Entities.name(), name, line);
                }
            }
        }
        let (text, layers) = (Range::of(&record.document.text), &mut record.document.layers);
        if is_annotated || layers.contains_key(senses) {
            let layer = layers.entry(senses.into()).or_default();
            skipped.sort();
            layer.covered = covered_without(text, &skipped, &layer.annotation.spans);
        }
        if let Some(names) = layers.get_mut(LayerKind::Entities.name()) {
            // The task scores only the fragments in its key.
            names.covered = Some(joined(names.annotation.spans.iter().map(Span::range).collect()));
        }
    }

    /// Notes the lines that no text has taken.
    pub fn finish(self, record: &mut Record) {
        let mut left: Vec<_> = self
            .lines
            .iter()
            .flat_map(|(id, lines)| lines.iter().map(move |(line, _)| (*line, id)))
            .collect();
        left.sort();
        for (line, id) in left {
            let message = format!(
                "no token of the XML file has the id {}; mend it, or give the key's own XML file",
                excerpt(id)
            );
            record.note(FindingKind::MissingText, Outcome::SetAside, line, id, &message);
        }
    }
}

/// A mention with the answers that are Wikipedia pages as its links.
fn name_of(range: Range, answers: &[&str], language: Option<&str>) -> Option<Span> {
    let wiki = language.and_then(|tag| tag.split(['-', '_']).next()).unwrap_or("en").to_ascii_lowercase();
    let mut links = answers.iter().filter_map(|answer| {
        let title = answer.strip_prefix(WIKIPEDIA).filter(|title| !title.is_empty())?.replace('?', "%3F");
        Link::parse(&format!("https://{wiki}.wikipedia.org/wiki/{title}")).ok()
    });
    Some(Span { link: Some(links.next()?), other_links: links.collect(), ..Span::new(range, LABEL_OF_NAMES) })
}
