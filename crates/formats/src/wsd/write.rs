//! Writes the XML and its key, with the ids that the document came with wherever they still fit.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};

use goldlens_model::vocabulary::{MORPHEMES, UPOS};
use goldlens_model::{Document, IndexedText, LayerKind, Offset, Range, Span};

use super::answers::{self, Answer, Answers};
use super::{ANNOTATED, KEPT, Kept, SPACE, Token};
use crate::Format;
use crate::losses::Holds;
use crate::output::Output;
use crate::token_grid::{Extent, TokenGrid, count_the_rest, entities_of};
use crate::writer::Encoder;

pub(crate) fn encoder(format: Format) -> Box<dyn Encoder> {
    Box::new(Encoding { is_task_13: format == Format::Semeval2015, ..Encoding::default() })
}

#[derive(Default)]
struct Encoding {
    is_task_13: bool,
    /// That of the first document, once the corpus has opened.
    language: Option<String>,
    documents: usize,
    /// Hashes of the ids so far, since one key serves the whole file.
    ids: HashSet<u64>,
    hasher: RandomState,
}

/// XML as it is being made.
#[derive(Default)]
struct Markup {
    text: String,
    has_replaced: bool,
}

impl Encoder for Encoding {
    fn holds(&self) -> Holds {
        Holds::EVERYTHING
    }

    fn write(&mut self, document: &Document, out: &mut Output) -> io::Result<()> {
        let (text, losses) = (IndexedText::new(&document.text), &mut out.losses);
        let layers @ [senses, names] = [
            document.layers.get(LayerKind::Senses.name()),
            entities_of(document).filter(|_| self.is_task_13),
        ];
        count_the_rest(document, &layers, losses);
        let grid = TokenGrid::new(document, &text, &layers, true, losses);
        let mut answers = senses.map_or_else(Answers::new, |it| {
            answers::of_senses(&grid, &it.annotation, self.is_task_13, losses)
        });
        names.iter().for_each(|names| answers::add_links(&mut answers, &grid, &names.annotation, losses));
        let kept: Kept =
            document.kept.get(KEPT).and_then(|kept| serde_json::from_str(kept).ok()).unwrap_or_default();
        let covered = senses.map(|layer| grid.covered(layer));

        let (mut xml, mut ids) = (Markup::default(), vec![String::new(); grid.tokens.len()]);
        let last_end = grid.tokens.last().map_or(Offset::ZERO, |last| last.end);
        let last_space = text.slice((last_end, text.range().end).into()).unwrap_or_default();
        self.open_text(&mut xml, document, &kept, last_space, senses.is_some());
        let free: Vec<bool> =
            kept.tokens.iter().map(|(_, token)| !token.1.is_empty() && self.claim(&token.1)).collect();
        let (mut written, mut elements, unknown) = (Offset::ZERO, Vec::new(), Token::default());
        for (number, sentence) in grid.sentences(answers.keys().copied()).into_iter().enumerate() {
            let at = kept.sentences.binary_search_by_key(&grid.tokens[sentence.0].start, |(start, _)| *start);
            let own = at.ok().map(|at| kept.sentences[at].1.clone()).filter(|id| is_id(id));
            let sentence_id = own.unwrap_or_else(|| format!("d{:03}.s{:03}", self.documents, number + 1));
            xml.open("sentence", &[("id", &sentence_id)]).text.push('\n');
            self.elements(sentence, &answers, &mut elements);
            let mut numbers = 1..;
            for &extent in &elements {
                let (range, answer) = (grid.range(extent), answers.get(&extent));
                let at = kept.tokens.binary_search_by_key(&range, |(range, _)| *range).ok();
                let Token(was_instance, id, lemma, pos) = at.map_or(&unknown, |at| &kept.tokens[at].1);
                let is_instance = !self.is_task_13 && (answer.is_some() || *was_instance);
                if is_instance || self.is_task_13 {
                    let own = at.is_some_and(|at| free[at] && is_id(id)).then(|| id.clone());
                    let new = || {
                        numbers.by_ref().map(|n| format!("{sentence_id}.t{n:03}")).find(|id| self.claim(id))
                    };
                    ids[extent.0] = own.or_else(new).unwrap_or_default();
                }
                let [lemma, pos] = lemma_and_pos(answer, [lemma, pos], word_at(document, range));
                let is_skipped = !is_instance && covered.as_ref().is_some_and(|covered| !covered[extent.0]);
                let name = if is_instance { "instance" } else { "wf" };
                xml.start(
                    name,
                    &[
                        ("id", &ids[extent.0]),
                        ("lemma", lemma),
                        ("pos", pos),
                        (ANNOTATED, if is_skipped { "no" } else { "" }),
                    ],
                );
                let space = text.slice((written, range.start).into()).unwrap_or_default();
                if space != if extent.0 == 0 { "" } else { " " } {
                    xml.attribute(SPACE, space);
                }
                xml.text.push('>');
                xml.escape(text.slice(range).unwrap_or_default());
                xml.text.extend(["</", name, ">\n"]);
                written = range.end;
            }
            xml.text.push_str("</sentence>\n");
        }
        xml.text.push_str("</text>\n");
        losses.add("replaces the control characters of a text", xml.has_replaced.into());
        let [data, key] = self.files();
        out.part(data).extend(xml.text.as_bytes());
        for (&(first, last), Answer { senses, .. }) in
            answers.iter().filter(|(_, answer)| !answer.senses.is_empty())
        {
            match self.is_task_13 {
                true => writeln!(out.part(key), "{}\t{}\t{}", ids[first], ids[last], senses.join("\t"))?,
                false => writeln!(out.part(key), "{} {}", ids[first], senses.join(" "))?,
            }
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Output) -> io::Result<()> {
        let (mut xml, [data, key]) = (Markup::default(), self.files());
        self.open_corpus(&mut xml, "", "");
        out.part(key);
        writeln!(out.part(data), "{}</corpus>", xml.text)
    }
}

impl Encoding {
    fn files(&self) -> [&'static str; 2] {
        if self.is_task_13 {
            ["corpus.xml", "corpus.key"]
        } else {
            ["corpus.data.xml", "corpus.gold.key.txt"]
        }
    }

    /// Whether no earlier token has this id.
    fn claim(&mut self, id: &str) -> bool {
        self.ids.insert(self.hasher.hash_one(id))
    }

    fn open_corpus(&mut self, xml: &mut Markup, language: &str, source: &str) {
        if self.language.is_none() {
            self.language = Some(language.into());
            xml.text.push_str("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
            xml.start("corpus", &[]).attribute("lang", language);
            xml.more(&[("source", source)]).text.push_str(">\n");
        }
    }

    fn open_text(
        &mut self,
        xml: &mut Markup,
        document: &Document,
        kept: &Kept,
        last_space: &str,
        is_annotated: bool,
    ) {
        let language = document.language.as_deref().unwrap_or_default();
        self.open_corpus(xml, language, &kept.sources[0]);
        self.documents += 1;
        let annotated = if is_annotated { "" } else { "no" };
        xml.start(
            "text",
            &[
                ("id", &document.id),
                ("source", &kept.sources[1]),
                (SPACE, last_space),
                (ANNOTATED, annotated),
            ],
        );
        if self.language.as_deref() != Some(language) {
            xml.attribute("lang", language);
        }
        xml.text.push_str(">\n");
    }

    /// The tokens of each element of a sentence. In Raganato's form a phrase with a sense is one instance.
    fn elements(&self, (mut first, last): Extent, answers: &Answers, into: &mut Vec<Extent>) {
        into.clear();
        while first <= last {
            let phrase = answers.range((first, first)..=(first, last)).next().filter(|_| !self.is_task_13);
            let extent = phrase.map_or((first, first), |(extent, _)| *extent);
            into.push(extent);
            first = extent.1 + 1;
        }
    }
}

fn is_id(id: &str) -> bool {
    !id.is_empty() && !id.contains(|letter: char| letter.is_whitespace() || letter.is_control())
}

/// The morphology of a token that is one word.
fn word_at(document: &Document, range: Range) -> Option<&Span> {
    let words = &document.layers.get(LayerKind::Morphology.name())?.annotation.spans;
    words
        .get(words.partition_point(|word| word.start < range.start))
        .filter(|it| it.range() == range && it.morpheme.is_none())
}

/// As the sense has them, or else the file that the text came from, or else its morphology.
fn lemma_and_pos<'a>(
    answer: Option<&Answer<'a>>,
    kept: [&'a str; 2],
    word: Option<&'a Span>,
) -> [&'a str; 2] {
    let stem = word.and_then(|word| word.segments(MORPHEMES).first());
    let [lemma, pos] = kept.map(|value| Some(value).filter(|value| !value.is_empty()));
    let lemma = answer.and_then(|it| it.lemma).or(lemma).or(stem.map(|stem| &*stem.form));
    let pos = answer
        .and_then(|it| it.pos)
        .or(pos)
        .or(word.and_then(|word| word.feature(UPOS)))
        .or(stem.map(|stem| &*stem.tag));
    [lemma, pos].map(Option::unwrap_or_default)
}

impl Markup {
    fn open(&mut self, name: &str, attributes: &[(&str, &str)]) -> &mut Markup {
        self.start(name, attributes).text.push('>');
        self
    }

    /// A tag, without its end.
    fn start(&mut self, name: &str, attributes: &[(&str, &str)]) -> &mut Markup {
        self.text.extend(["<", name]);
        self.more(attributes)
    }

    /// Empty ones are left out.
    fn more(&mut self, attributes: &[(&str, &str)]) -> &mut Markup {
        attributes
            .iter()
            .filter(|(_, value)| !value.is_empty())
            .for_each(|(name, value)| self.attribute(name, value));
        self
    }

    fn attribute(&mut self, name: &str, value: &str) {
        self.text.extend([" ", name, "=\""]);
        self.escape(value);
        self.text.push('"');
    }

    fn escape(&mut self, value: &str) {
        for letter in value.chars() {
            match letter {
                '&' => self.text.push_str("&amp;"),
                '<' => self.text.push_str("&lt;"),
                '>' => self.text.push_str("&gt;"),
                '"' => self.text.push_str("&quot;"),
                '\t' | '\n' | '\r' => self.text.push_str(&format!("&#{};", u32::from(letter))),
                '\0'..' ' | '\u{fffe}' | '\u{ffff}' => {
                    self.has_replaced = true;
                    self.text.push(if letter.is_whitespace() { ' ' } else { char::REPLACEMENT_CHARACTER });
                }
                _ => self.text.push(letter),
            }
        }
    }
}
