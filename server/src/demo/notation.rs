//! Reads the sample of all seven layers, whose first lines explain its notation.

use anyhow::{Context, Result};
use goldlens_model::vocabulary::*;
use goldlens_model::{
    Annotation, Arc, Chain, Document, Feature, IndexedText, LayerKind, Offset, Range, Segment, Span,
};

use super::sample::Reached;

/// One unit's work, in the document's offsets.
pub struct Piece {
    pub kind: LayerKind,
    pub document: usize,
    pub range: Range,
    pub reached: Reached,
    pub versions: [Annotation; 2],
}

pub fn read() -> Result<(Vec<Document>, Vec<Piece>)> {
    let (mut documents, mut pieces): (Vec<Document>, Vec<Piece>) = Default::default();
    for line in include_str!("layers.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (keyword, rest) = line.split_once(' ').unwrap_or((line, ""));
        if keyword == "==" {
            let meta = [("labels".to_owned(), "model-labelled".into())].into_iter().collect();
            documents.push(Document {
                id: rest.into(),
                language: Some("ko".into()),
                meta,
                ..Document::default()
            });
            continue;
        }
        let number = documents.len() - 1;
        let document = &mut documents[number];
        if keyword == ">" {
            add_sentence(document, rest);
        } else if let Some(kind) = LayerKind::named(keyword) {
            let (reached, marks) = rest.split_once(' ').unwrap_or((rest, ""));
            let range = if kind == LayerKind::Coreference {
                Range::of(&document.text)
            } else {
                last_sentence(document)
            };
            let work = annotation(kind, document, marks).with_context(|| format!("cannot read {line}"))?;
            pieces.push(Piece {
                kind,
                document: number,
                range,
                reached: reached.parse()?,
                versions: [work.clone(), work],
            });
        } else {
            let piece = pieces.last_mut().context("\"or\" follows a layer")?;
            piece.versions[1] =
                annotation(piece.kind, document, rest).with_context(|| format!("cannot read {line}"))?;
        }
    }
    Ok((documents, pieces))
}

fn add_sentence(document: &mut Document, sentence: &str) {
    document.text.push_str(if document.text.is_empty() { "" } else { " " });
    document.sentences.push(Range::of(sentence).shifted(Offset::end_of(&document.text)));
    for (position, word) in sentence.split(' ').enumerate() {
        document.text.push_str(if position == 0 { "" } else { " " });
        let (word, stop) = word.split_at(word.find('.').unwrap_or(word.len()));
        for token in [word, stop].into_iter().filter(|token| !token.is_empty()) {
            document.tokens.push(Range::of(token).shifted(Offset::end_of(&document.text)));
            document.text.push_str(token);
        }
    }
}

fn last_sentence(document: &Document) -> Range {
    document.sentences.last().copied().unwrap_or_default()
}

/// The last place in `within` where the words stand.
fn find(document: &Document, within: Range, words: &str) -> Option<Range> {
    let (text, words) = (IndexedText::new(&document.text).slice(within)?, words.replace('_', " "));
    Some(Range::of(&words).shifted(within.start + Offset::end_of(&text[..text.rfind(&words)?])))
}

fn annotation(kind: LayerKind, document: &Document, marks: &str) -> Option<Annotation> {
    let sentence = last_sentence(document);
    let tokens: Vec<Range> =
        document.tokens.iter().copied().filter(|token| sentence.contains(*token)).collect();
    let numbered = |number: &str| tokens.get(number.parse::<usize>().ok()?.checked_sub(1)?).copied();
    let (mut work, mut predicate) = (Annotation::default(), String::new());
    work.chains.extend((kind == LayerKind::Coreference).then(|| Chain { spans: Vec::new() }));
    for (position, mark) in marks.split_whitespace().enumerate() {
        let (left, right) = mark.split_once('=').unwrap_or((mark, ""));
        let link = |work: &mut Annotation, from, to, label: &str| {
            let to = work.intern(to);
            work.arcs.push(Arc { from, to, label: label.into() });
        };
        match kind {
            LayerKind::Entities => work.spans.push(Span::new(find(document, sentence, left)?, right)),
            LayerKind::Morphology => {
                let segments = mark.split('+').filter_map(|segment| segment.split_once('/'));
                let segments = segments.map(|(form, tag)| Segment { form: form.into(), tag: tag.into() });
                let features = [(MORPHEMES.into(), Feature::Segments(segments.collect()))].into();
                work.spans.push(Span { features, ..Span::new(*tokens.get(position)?, WORD) });
            }
            LayerKind::Dependencies => {
                let head = numbered(left).map_or(ROOT.into(), |head| work.intern(Span::new(head, WORD)));
                link(&mut work, head, Span::new(*tokens.get(position)?, WORD), right);
            }
            LayerKind::Senses => {
                let (word, morpheme) = left.split_once('.')?;
                let mut span = Span { morpheme: morpheme.parse().ok(), ..Span::new(numbered(word)?, SENSE) };
                let lemma = right.split('.').next()?;
                let pos = if lemma.ends_with('다') { "VERB" } else { "NOUN" };
                [(SENSE, right), (LEMMA, lemma), (POS, pos)]
                    .into_iter()
                    .for_each(|(name, value)| span.set_feature(name, value));
                work.spans.push(span);
            }
            LayerKind::Roles => match left.split_once('-') {
                Some((first, last)) => link(
                    &mut work,
                    predicate.clone(),
                    Span::new(numbered(first)?.union(numbered(last)?), ARGUMENT),
                    right,
                ),
                None => {
                    let mut span = Span::new(numbered(left)?, PREDICATE);
                    span.set_feature(SENSE, right);
                    predicate = work.intern(span);
                }
            },
            LayerKind::ZeroAnaphora => {
                let start = numbered(left)?.start;
                let dropped = work.intern(Span::new(Range { start, end: start }, SUBJECT));
                let antecedent = find(document, Range { start: Offset::ZERO, end: start }, right)?;
                link(&mut work, dropped, Span::new(antecedent, ANTECEDENT), REFERS_TO);
            }
            LayerKind::Coreference => {
                let (number, words) = mark.trim_end_matches(';').split_once('.')?;
                let within = *document.sentences.get(number.parse::<usize>().ok()? - 1)?;
                let id = work.intern(Span::new(find(document, within, words)?, MENTION));
                work.chains.last_mut()?.spans.push(id);
                work.chains.extend(mark.ends_with(';').then(|| Chain { spans: Vec::new() }));
            }
        }
    }
    Some(work)
}
