//! What is remembered of each document once its annotations have gone, and of the files that hold the same layers.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use goldlens_model::vocabulary::WORD;
use goldlens_model::{IndexedText, Offset, Range, Span};

use crate::validation::delivered::{digest, letters, tokens_in};
use crate::validation::{Delivered, Marks, Place, TextCounts};

/// More are a file for each document, rather than for each layer.
const FEW_FILES: usize = 50;

pub(super) struct Sheet {
    pub id: String,
    pub text: String,
    pub marks: Marks,
    /// Whether a layer says what its words are.
    pub has_words: bool,
    pub sentences: Vec<Sentence>,
    /// The digest and the length of the text without white space.
    pub letters: (u64, usize),
    /// The kinds of fault that it has been found to have, as bits.
    pub faults: Cell<u8>,
    pub partition: Option<String>,
    file: String,
    line: Option<u64>,
}

pub(super) struct Sentence {
    /// Up to the next one, so that no character lies outside them all.
    pub bytes: std::ops::Range<usize>,
    pub start: Offset,
    pub id: Option<String>,
    pub letters: u64,
    pub tokens: usize,
    /// More, where a layer divides a token into several.
    pub words: usize,
    pub opens_paragraph: bool,
    line: Option<u64>,
}

/// The documents of the files that hold the same layers.
#[derive(Default)]
pub(super) struct Strand {
    pub files: Vec<String>,
    pub layers: BTreeSet<String>,
    pub sheets: Vec<Sheet>,
}

/// One strand for each file, until they have all been read.
#[derive(Default)]
pub(in crate::validation) struct Sheets(Vec<Strand>);

impl Sheet {
    fn new(delivered: &Delivered) -> Sheet {
        let document = &delivered.document;
        let text = IndexedText::new(&document.text);
        let later = document.sentences.iter().skip(1).map(|sentence| sentence.start);
        let starts: Vec<Offset> = [Offset::ZERO].into_iter().chain(later).chain([text.range().end]).collect();
        let worded = document
            .layers
            .values()
            .map(|layer| &layer.annotation.spans)
            .find(|spans| spans.first().is_some_and(|span| span.label == WORD));
        let mut further: Vec<Range> =
            worded.into_iter().flatten().filter(|span| span.morpheme > Some(0)).map(Span::range).collect();
        further.sort();
        let sentence = |(at, ends): (usize, &[Offset])| {
            let [tokens, further] =
                [&document.tokens, &further].map(|ranges| tokens_in(ranges, (ends[0], ends[1]).into()).len());
            let bytes = text.byte(ends[0]).unwrap_or_default()..text.byte(ends[1]).unwrap_or_default();
            let gap =
                document.text[..bytes.start].rsplit(|c: char| !c.is_whitespace()).next().unwrap_or_default();
            Sentence {
                letters: digest(letters(&document.text[bytes.clone()])),
                bytes,
                start: ends[0],
                id: delivered.sentence_ids.get(at).cloned().flatten(),
                tokens,
                words: tokens + further,
                opens_paragraph: gap.matches('\n').count() > 1,
                line: delivered.sentence_lines.get(at).copied(),
            }
        };
        let all = letters(&document.text);
        Sheet {
            id: document.id.clone(),
            text: document.text.clone(),
            marks: delivered.marks,
            has_words: worded.is_some(),
            sentences: starts.windows(2).enumerate().filter(|_| !all.is_empty()).map(sentence).collect(),
            letters: (digest(&all), all.len()),
            faults: Cell::new(0),
            partition: document.partition.clone(),
            file: delivered.file.clone(),
            line: delivered.line,
        }
    }

    pub fn file(&self) -> &str {
        &self.file
    }

    pub fn place(&self) -> Place {
        let (partition, file) = (self.partition.clone(), self.file.clone());
        Place { partition, file, line: self.line, document: Some(self.id.clone()), ..Place::default() }
    }

    pub fn place_of(&self, sentence: usize) -> Place {
        let Sentence { start, id, line, .. } = &self.sentences[sentence];
        let (line, sentence_id) = (line.or(self.line), id.clone());
        Place { line, sentence: Some(sentence + 1), sentence_id, offset: Some(*start), ..self.place() }
    }

    pub fn words_of(&self, sentence: usize) -> &str {
        &self.text[self.sentences[sentence].bytes.clone()]
    }

    /// Digests of its text, its id, and the rest, by which copies are told apart.
    pub fn fingerprints(&self) -> [u64; 3] {
        let sentences = self.sentences.iter().map(|it| (it.letters, &it.id, it.words, it.opens_paragraph));
        [self.letters.0, digest(self.marks.ids.then_some(&self.id)), digest(sentences.collect::<Vec<_>>())]
    }
}

impl Sheets {
    pub fn add(&mut self, delivered: &Delivered) {
        if self.0.last().is_none_or(|last| last.files[0] != delivered.file) {
            self.0.push(Strand { files: vec![delivered.file.clone()], ..Strand::default() });
        }
        if let Some(file) = self.0.last_mut() {
            file.layers.extend(delivered.document.layers.keys().cloned());
            file.sheets.push(Sheet::new(delivered));
        }
    }

    /// Files with the same layers are parts of one strand, unless they hold the same text again, as two layers'
    /// CoNLL-U files may. So are files whose text is in no other.
    pub(super) fn strands(self) -> Vec<Strand> {
        let (mut by_layers, are_few) = (Vec::<Strand>::new(), self.0.len() <= FEW_FILES);
        for file in self.0 {
            let is_copy = |strand: &Strand| {
                are_few && 4 * file.sheets.len() >= strand.sheets.len() && strand.shares_text(&file, 0.6)
            };
            match by_layers.iter_mut().find(|strand| strand.layers == file.layers && !is_copy(strand)) {
                Some(strand) => strand.append(file),
                None => by_layers.push(file),
            }
        }
        let mut strands: Vec<Strand> = Vec::new();
        for strand in by_layers {
            match strands.is_empty() || strands.iter().any(|earlier| earlier.shares_text(&strand, 0.3)) {
                true => strands.push(strand),
                false => strands[0].append(strand),
            }
        }
        strands
    }
}

impl Strand {
    fn append(&mut self, other: Strand) {
        self.files.extend(other.files);
        self.layers.extend(other.layers);
        self.sheets.extend(other.sheets);
    }

    /// Whether they have this `share` of the smaller one's sentences and ids in common.
    fn shares_text(&self, other: &Strand, share: f64) -> bool {
        let marks = |strand: &Strand| -> HashSet<u64> {
            let sentences = strand.sheets.iter().flat_map(|sheet| &sheet.sentences).map(|it| it.letters);
            sentences
                .chain(strand.sheets.iter().filter(|sheet| sheet.marks.ids).map(|sheet| digest(&sheet.id)))
                .collect()
        };
        let (own, others) = (marks(self), marks(other));
        own.intersection(&others).count() as f64 >= share * own.len().min(others.len()) as f64
    }

    pub fn name(&self) -> String {
        match &self.files[..] {
            [first, _, _, ..] => format!("{first} and {} more files", self.files.len() - 1),
            files => files.join(" and "),
        }
    }

    pub fn all(&self) -> Vec<&Sheet> {
        self.sheets.iter().collect()
    }

    pub fn has_ids(&self) -> bool {
        self.sheets.iter().all(|sheet| sheet.marks.ids)
    }

    pub fn has_paragraphs(&self) -> bool {
        self.sheets.iter().flat_map(|sheet| &sheet.sentences).any(|sentence| sentence.opens_paragraph)
    }

    pub fn counts(&self) -> Vec<TextCounts> {
        let mut partitions: BTreeMap<&Option<String>, Vec<&Sheet>> = BTreeMap::new();
        self.sheets.iter().for_each(|sheet| partitions.entry(&sheet.partition).or_default().push(sheet));
        let has_paragraphs = self.has_paragraphs();
        let counts = |(partition, sheets): (&Option<String>, Vec<&Sheet>)| {
            let count = |of: &dyn Fn(&Sheet) -> Option<usize>| {
                sheets.iter().map(|sheet| of(sheet).map(|count| count as u64)).sum::<Option<u64>>()
            };
            let opened = |sheet: &Sheet| sheet.sentences.iter().filter(|it| it.opens_paragraph).count();
            TextCounts {
                partition: partition.clone(),
                files: self.name(),
                layers: self.layers.iter().cloned().collect(),
                documents: count(&|sheet| sheet.marks.documents.then_some(1)),
                paragraphs: count(&|sheet| has_paragraphs.then(|| 1 + opened(sheet))),
                sentences: count(&|sheet| sheet.marks.sentences.then_some(sheet.sentences.len())),
                words: count(&|sheet| {
                    sheet.marks.tokens.then(|| sheet.sentences.iter().map(|it| it.words).sum())
                }),
            }
        };
        partitions.into_iter().map(counts).collect()
    }
}
