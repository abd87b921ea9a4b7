//! Makes one document of all the answers about a text.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use goldlens_model::{Annotation, DocumentLayer, IndexedText, Range};
use serde::Deserialize;
use serde_json::Value;

use super::answer::{Answer, Token, person};
use crate::fault::excerpt;
use crate::json::{self, Groups, Open, Piece, Unread, Values};
use crate::reader::Records;
use crate::{Fault, ReadOptions, Record, Source};

#[derive(Deserialize)]
struct Glance<'a> {
    #[serde(default)]
    id: Value,
    #[serde(borrow)]
    text: Cow<'a, str>,
    _annotator_id: Option<String>,
    _session_id: Option<String>,
}

struct Reader {
    layer: Option<String>,
    has_many_people: bool,
    unread: Unread,
}

/// By person. What is nobody's is final.
type Work = BTreeMap<Option<String>, Annotation>;

pub fn open(source: &Source, options: &ReadOptions) -> Result<Records, Fault> {
    let mut people = BTreeSet::new();
    let groups = Groups::plan(source, options, |piece| {
        let line: Glance = serde_json::from_str(piece.json).ok()?;
        if people.len() < 2 {
            people
                .extend(person(line._annotator_id.as_deref(), line._session_id.as_deref()).map(String::from));
        }
        Some(json::key_of((json::name(line.id), line.text)))
    });
    let layer = options.annotations.then(|| options.layer.clone());
    let mut reader = Reader { layer, has_many_people: people.len() > 1, unread: Unread::default() };
    Ok(groups.records(Values::open(source, options)?, move |pieces| reader.read(pieces)))
}

impl Reader {
    fn read(&mut self, pieces: &[Piece]) -> Result<Record, Fault> {
        let (mut record, mut work, mut reviewed) = (Record::default(), Work::new(), None);
        for (position, piece) in pieces.iter().enumerate() {
            let Open(mut answer, others) = piece.parse::<Open<Answer>>()?;
            let tokens = answer.tokens.take().unwrap_or_default();
            record.line = piece.line;
            if position == 0 {
                let missing = || piece.lost("there is no \"text\"; export a dataset of texts");
                let id = json::id(answer.id.take()).map_err(|message| piece.lost(message))?;
                record.document = json::details(id, answer.text.take().ok_or_else(missing)?, others);
                self.take_tokens(&tokens, &mut record);
            }
            if self.layer.is_none() {
                break;
            }
            match answer.versions.take() {
                Some(versions) => {
                    self.add_versions(versions, &tokens, &mut work, &mut record);
                    let mut last = Work::from_iter(reviewed.take().map(|annotation| (None, annotation)));
                    self.add(answer, None, &tokens, &mut last, &mut record);
                    reviewed = last.remove(&None);
                }
                None => {
                    let person = answer.person().filter(|_| self.has_many_people).map(String::from);
                    self.add(answer, person, &tokens, &mut work, &mut record);
                }
            }
        }
        record.line = pieces[0].line;
        work.extend(reviewed.map(|annotation| (None, annotation)));
        for (person, mut annotation) in work {
            if pieces.len() > 1 {
                remove_repeats(&mut annotation);
            }
            let document = &mut record.document;
            let layers =
                person.map_or(&mut document.layers, |person| document.versions.entry(person).or_default());
            layers
                .extend(self.layer.clone().map(|layer| (layer, DocumentLayer { annotation, covered: None })));
        }
        Ok(record)
    }

    fn add(
        &mut self,
        answer: Answer,
        person: Option<String>,
        tokens: &[Token],
        work: &mut Work,
        record: &mut Record,
    ) {
        let is_partial = answer.is_partial();
        let Some(annotation) = answer.annotation(tokens, record, &mut self.unread) else { return };
        if is_partial {
            append(work.entry(person).or_default(), annotation);
        } else if let Some(earlier) = work.get_mut(&person) {
            if !have_same_marks(earlier, &annotation) {
                let message = format!(
                    "{} was answered twice{}, differently, and the later answer is read; remove the line that is wrong",
                    excerpt(&record.document.text),
                    person.map(|person| format!(" by {}", excerpt(&person))).unwrap_or_default()
                );
                record.note(crate::FindingKind::DuplicateId, crate::Outcome::Kept, record.line, "", &message);
            }
            *earlier = annotation;
        } else {
            work.insert(person, annotation);
        }
    }

    fn add_versions(
        &mut self,
        versions: Vec<Answer>,
        tokens: &[Token],
        work: &mut Work,
        record: &mut Record,
    ) {
        for mut version in versions {
            let people =
                version.sessions.take().unwrap_or_else(|| Vec::from_iter(version.person().map(String::from)));
            let (own, is_partial) = (version.tokens.take(), version.is_partial());
            let Some(annotation) =
                version.annotation(own.as_deref().unwrap_or(tokens), record, &mut self.unread)
            else {
                continue;
            };
            for person in people {
                let theirs = work.entry(Some(person)).or_default();
                if is_partial { append(theirs, annotation.clone()) } else { theirs.clone_from(&annotation) }
            }
        }
    }

    /// Without those of white space. Tokens that do not fit the text are found anew.
    fn take_tokens(&mut self, tokens: &[Token], record: &mut Record) {
        let text = IndexedText::new(&record.document.text);
        let mut ranges: Vec<Range> = Vec::with_capacity(tokens.len());
        for token in tokens {
            let range =
                token.range().filter(|range| ranges.last().is_none_or(|last| last.end <= range.start));
            match range.and_then(|range| text.slice(range)) {
                Some(word) => ranges.extend(range.filter(|_| !word.trim().is_empty())),
                None => {
                    return self.unread.note(record, "tokens", || {
                        "the tokens overlap or leave the text; Goldlens finds its own for such a text".into()
                    });
                }
            }
        }
        record.document.tokens = ranges;
    }
}

fn append(whole: &mut Annotation, mut part: Annotation) {
    if part.spans.iter().any(|span| span.id.is_some()) {
        part.rename_spans(|position, _| format!("s{}", whole.spans.len() + position + 1));
    }
    whole.append(part);
}

fn have_same_marks(one: &Annotation, other: &Annotation) -> bool {
    let marks = |annotation: &'_ Annotation| {
        let spans =
            annotation.spans.iter().map(|span| (span.start, span.end, span.label.clone(), span.link.clone()));
        (spans.collect::<BTreeSet<_>>(), annotation.arcs.len())
    };
    marks(one) == marks(other)
}

/// A span may have been asked about, and accepted, more than once.
fn remove_repeats(annotation: &mut Annotation) {
    let mut seen = HashSet::new();
    annotation.spans.retain(|span| {
        span.id.is_some() || seen.insert((span.range(), span.label.clone(), span.link.clone()))
    });
}
