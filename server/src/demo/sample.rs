//! Reads the demo's sample, whose first lines explain its notation.

use anyhow::{Context, Result, bail};
use goldlens_model::{Annotation, Document, Link, Offset, Range, RulingNote, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reached {
    Fresh,
    Half,
    Agreed,
    Disputed,
    Gold,
}

impl std::str::FromStr for Reached {
    type Err = anyhow::Error;
    fn from_str(keyword: &str) -> Result<Reached> {
        Ok(match keyword {
            "fresh" => Reached::Fresh,
            "half" => Reached::Half,
            "agreed" => Reached::Agreed,
            "disputed" => Reached::Disputed,
            "gold" => Reached::Gold,
            _ => bail!("unknown keyword {keyword}"),
        })
    }
}

pub struct Sentence {
    pub text: String,
    pub reached: Reached,
    /// By the first and by the second annotator.
    pub versions: [Annotation; 2],
    pub notes: Vec<RulingNote>,
}

pub fn read() -> Result<(Vec<Document>, Vec<Sentence>)> {
    let (mut documents, mut sentences): (Vec<Document>, Vec<Sentence>) = Default::default();
    for line in include_str!("sample.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (keyword, rest) = line.split_once(' ').context("a line starts with a keyword")?;
        let (text, annotation) = unmarked(rest)?;
        let reached = match keyword {
            "==" => {
                let mut fields = rest.split(' ').map(String::from);
                let (id, language, partition) =
                    (fields.next().unwrap_or_default(), fields.next(), fields.next());
                let meta = [("labels".to_owned(), "model-labelled".into())].into_iter().collect();
                documents.push(Document { id, language, partition, meta, ..Document::default() });
                continue;
            }
            "or" => {
                sentences.last_mut().context("\"or\" follows a sentence")?.versions[1] = annotation;
                continue;
            }
            "note" => {
                let sentence = sentences.last_mut().context("\"note\" follows a sentence")?;
                let (words, note) = rest.split_once(": ").context("a note names its words")?;
                let before = sentence.text.split(words).next().unwrap_or_default();
                let (start, end) = Range::of(words).shifted(Offset::end_of(before)).into();
                sentence.notes.push(RulingNote { start, end, text: note.into(), example: true });
                continue;
            }
            stage => stage.parse()?,
        };
        let document = documents.last_mut().context("a sentence follows a document")?;
        document.text.push_str(if document.text.is_empty() { "" } else { " " });
        let range = Range::of(&text).shifted(Offset::end_of(&document.text));
        document.sentences.push(range);
        if reached == Reached::Fresh && !annotation.is_empty() {
            let (layer, mut suggested) =
                (document.layers.entry("entities".into()).or_default(), annotation.clone());
            suggested.shift(range.start);
            layer.annotation.append(suggested);
            layer.covered.get_or_insert_default().push(range);
        }
        document.text.push_str(&text);
        sentences.push(Sentence {
            text,
            reached,
            versions: [annotation.clone(), annotation],
            notes: Vec::new(),
        });
    }
    Ok((documents, sentences))
}

fn unmarked(marked: &str) -> Result<(String, Annotation)> {
    let (mut text, mut spans) = (String::new(), Vec::new());
    for piece in marked.split(['[', ']']) {
        match piece.split('|').collect::<Vec<_>>()[..] {
            [words, label, title] => {
                let link = if title == "NIL" {
                    Link::nil()
                } else {
                    Link::parse(&format!("https://en.wikipedia.org/wiki/{title}"))?
                };
                spans.push(
                    Span::new(Range::of(words).shifted(Offset::end_of(&text)), label).linked(Some(link)),
                );
                text.push_str(words);
            }
            _ => text.push_str(piece),
        }
    }
    Ok((text, Annotation::of_spans(spans)))
}
