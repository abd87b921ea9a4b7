//! Joins annotations to texts that lie in other files, by the document's id. A file of annotations goes with
//! the file of texts that has its stem; where there is none, with all of them.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use goldlens_model::{Document, limits};

use crate::fault::excerpt;
use crate::reader::open;
use crate::record::NO_OFFSET;
use crate::{Fault, Finding, FindingKind, Format, Outcome, ReadOptions, Record, Source, table};

pub struct Pairing {
    files: Arc<[(Source, Option<Format>)]>,
    options: ReadOptions,
    /// By the place of each file of texts, those of its own annotations.
    own_files: HashMap<usize, Vec<usize>>,
    own: Marks,
    shared: Marks,
    /// Faults, and annotations that found no text.
    left_over: VecDeque<Result<Record, Fault>>,
}

/// Annotations that wait for their texts.
#[derive(Default)]
pub(crate) struct Marks {
    by_id: HashMap<String, (usize, Record)>,
    taken: HashSet<String>,
    /// Whose they are; `None` stands for those that are final.
    people: HashSet<Option<String>>,
    /// A text that they do not mention was annotated too, and has nothing in it.
    pub cover_all: bool,
}

impl Pairing {
    pub fn plan(files: Arc<[(Source, Option<Format>)]>, options: &ReadOptions) -> Result<Pairing, Fault> {
        let readable = files
            .iter()
            .enumerate()
            .filter_map(|(place, (source, format))| Some((place, source, (*format)?)));
        let (standoff, texts): (Vec<_>, Vec<_>) = readable.partition(|(_, source, format)| {
            format.is_standoff()
                || (matches!(format, Format::Csv | Format::Tsv) && table::is_standoff(source, options))
                || (*format == Format::Xlsx && crate::xlsx::is_standoff(source, options))
        });
        if let (Some((_, source, _)), true) = (standoff.first(), texts.is_empty() && !options.texts_optional)
        {
            return Err(Fault::fatal(
                None,
                "it holds annotations, and no texts; give the files of the texts with it",
            )
            .in_file(&source.name));
        }
        let mut own_files: HashMap<usize, Vec<usize>> =
            texts.iter().map(|(place, ..)| (*place, Vec::new())).collect();
        let beside: HashMap<_, usize> =
            texts.iter().map(|(place, text, _)| ((text.folder(), text.stem()), *place)).collect();
        let mut anywhere: HashMap<&str, Option<usize>> = HashMap::new();
        for (place, text, _) in &texts {
            anywhere.entry(text.stem()).and_modify(|only| *only = None).or_insert(Some(*place));
        }
        let mut shared = Vec::new();
        for (place, source, format) in standoff.iter().filter(|_| options.annotations) {
            let text = beside
                .get(&(source.folder(), source.stem()))
                .copied()
                .or_else(|| *anywhere.get(source.stem())?);
            // These go with all of source/, even where a document is called "queries" or "corpus".
            let names_ids = matches!(format, Format::Tac | Format::Neleval);
            let text = text.filter(|text| !(names_ids && files[*text].0.folder().ends_with("source/")));
            text.and_then(|text| own_files.get_mut(&text)).unwrap_or(&mut shared).push(*place);
        }
        let (own, left_over) = Default::default();
        let mut pairing = Pairing {
            files: files.clone(),
            options: options.clone(),
            own_files,
            own,
            shared: Marks::default(),
            left_over,
        };
        pairing.shared = pairing.load(&shared, None);
        Ok(pairing)
    }

    /// Whether the file at this place holds texts. If so, its annotations are read.
    pub fn enter(&mut self, place: usize) -> bool {
        let Some(own) = self.own_files.remove(&place) else { return false };
        self.own = self.load(&own, Some(place));
        true
    }

    pub fn complete(&mut self, mut record: Record) -> Result<Record, Fault> {
        self.own.attach(&mut record, &self.options)?;
        self.shared.attach(&mut record, &self.options)?;
        Ok(record)
    }

    pub fn leave(&mut self) {
        self.left_over.extend(std::mem::take(&mut self.own).without_texts(&self.options).map(Ok));
    }

    /// Whether anything was left.
    pub fn finish(&mut self) -> bool {
        self.left_over.extend(std::mem::take(&mut self.shared).without_texts(&self.options).map(Ok));
        !self.left_over.is_empty()
    }

    pub fn next_left_over(&mut self) -> Option<Result<Record, Fault>> {
        self.left_over.pop_front()
    }

    fn load(&mut self, places: &[usize], texts: Option<usize>) -> Marks {
        let mut marks = Marks::default();
        for (source, format) in
            places.iter().filter_map(|place| Some((&self.files[*place].0, self.files[*place].1?)))
        {
            marks.cover_all |= !matches!(format, Format::Brat | Format::Tac);
            for record in open(format, source, &self.files, &self.options) {
                match record {
                    Ok(mut record) => {
                        if let Some(texts) = texts.filter(|_| format == Format::Brat) {
                            record.document.id.clone_from(&self.files[texts].0.id);
                        }
                        if self.options.files_are_people && places.len() > 1 && format != Format::Tac {
                            record.make_version_of(source.stem());
                        }
                        marks.add(record);
                    }
                    // Whatever was lost, some text would pass for fully annotated without it.
                    Err(fault) => self.left_over.push_back(Err(Fault { fatal: true, ..fault })),
                }
            }
        }
        marks
    }
}

impl Marks {
    /// Records of one document add up.
    pub fn add(&mut self, mut record: Record) {
        record.locate_findings();
        self.people.extend(record.document.versions.keys().cloned().map(Some));
        self.people.extend((!record.document.layers.is_empty()).then_some(None));
        match self.by_id.get_mut(&record.document.id) {
            Some((_, earlier)) => merge(earlier, record),
            None => drop(self.by_id.insert(record.document.id.clone(), (self.by_id.len(), record))),
        }
    }

    pub fn attach(&mut self, text: &mut Record, options: &ReadOptions) -> Result<(), Fault> {
        let id = &text.document.id;
        if let Some((_, mut marks)) = self.by_id.remove(id) {
            if let Some(words) = marks.brat_words.take() {
                words.fit(&text.document.text, &mut marks);
            }
            if self.people.len() == 1 {
                marks.adopt_versions();
            }
            self.taken.insert(id.clone());
            text.locate_findings();
            text.annotations_file = Some(marks.file.clone());
            merge(text, marks);
        } else if self.taken.contains(id) {
            let remedy = "name each file of mentions like its file of texts, or give each text its own id";
            return Err(Fault::fatal(
                text.line,
                format!("two texts have the id {}, so its mentions may be of either; {remedy}", excerpt(id)),
            ));
        } else if self.cover_all
            && self.people.len() < 2
            && !text.is_unannotated
            && text.document.versions.is_empty()
        {
            text.document.layers.entry(options.layer.clone()).or_default();
        }
        Ok(())
    }

    /// What found no text, in the order of the files. Each has a stand-in text, or nothing but its findings.
    pub fn without_texts(self, options: &ReadOptions) -> impl Iterator<Item = Record> + use<> {
        let mut left: Vec<(usize, Record)> = self.by_id.into_values().collect();
        left.sort_by_key(|(order, _)| *order);
        let (may_stand_in, is_one_person) = (options.texts_optional, self.people.len() == 1);
        left.into_iter().map(move |(_, mut record)| {
            if is_one_person {
                record.adopt_versions();
            }
            let (id, stand_in) =
                (record.document.id.clone(), stand_in(&record.document).filter(|_| may_stand_in));
            let message = format!("no text has the id {}; give its file too, or mend the id", excerpt(&id));
            record.lacks_text = true;
            if let Some(text) = stand_in {
                record.document.text = text;
                keep_offsets(&mut record);
                record.note(FindingKind::MissingText, Outcome::Kept, record.line, &id, &message);
                return record;
            }
            let lines = std::mem::take(&mut record.lines).into_values().flatten().collect::<Vec<_>>();
            let lines = if lines.is_empty() { vec![record.line] } else { lines };
            record.findings.extend(
                lines.into_iter().map(|line| {
                    Finding::new(FindingKind::MissingText, Outcome::SetAside, line, &id, &message)
                }),
            );
            Record { document: Document { id, ..Document::default() }, ..record }
        })
    }
}

fn merge(record: &mut Record, Record { document, line, findings, mut lines, covers_only_spans, .. }: Record) {
    record.covers_only_spans |= covers_only_spans;
    record.findings.extend(findings);
    for (name, mut layer) in document.layers {
        let lines = lines.remove(&name).unwrap_or_default().into_iter().chain(std::iter::repeat(line));
        let is_new = !record.document.layers.contains_key(&name);
        std::mem::take(&mut layer.annotation.spans)
            .into_iter()
            .zip(lines)
            .for_each(|(span, line)| record.add_span(&name, span, line));
        let merged = record.document.layers.entry(name).or_default();
        merged.annotation.append(layer.annotation);
        merged.covered = if is_new {
            layer.covered
        } else {
            merged.covered.take().zip(layer.covered).map(|(a, b)| crate::coverage::joined([a, b].concat()))
        };
    }
    for (person, layers) in document.versions {
        for (name, mut layer) in layers {
            let own = lines.remove(&crate::record::version_key(&person, &name)).unwrap_or_default();
            let spans = std::mem::take(&mut layer.annotation.spans);
            for span in spans.into_iter().zip(own.into_iter().chain(std::iter::repeat(line))) {
                record.add_to_version(&person, &name, Some(span));
            }
            let merged = record.document.versions.entry(person.clone()).or_default().entry(name).or_default();
            merged.annotation.append(layer.annotation);
            merged.covered = layer.covered;
        }
    }
    let own = &mut record.document;
    (own.language, own.partition) =
        (own.language.take().or(document.language), own.partition.take().or(document.partition));
    for (key, value) in document.meta {
        own.meta.entry(key).or_insert(value);
    }
}

/// With no text to go by, words of another length than their offsets span cannot overrule them.
fn keep_offsets(Record { document, lines, line, findings, .. }: &mut Record) {
    for (name, layer) in &mut document.layers {
        for (index, span) in layer.annotation.spans.iter_mut().enumerate() {
            let (range, is_whole) = (span.range(), span.fragments.is_empty());
            let fits = |words: &str| [words, words.trim()].iter().any(|it| it.chars().count() == range.len());
            if let Some(words) = span.text.take_if(|words| is_whole && !fits(words)) {
                let line = lines.get(name).and_then(|lines| lines.get(index)).unwrap_or(line);
                let message =
                    format!("{} is not as long as {range}; give the text, to place it", excerpt(&words));
                findings.push(Finding::new(FindingKind::WrongOffset, Outcome::Kept, *line, &words, &message));
            }
        }
    }
}

/// A text with the mentions' words where they are known, and `_` elsewhere. `None` where offsets are lacking.
fn stand_in(document: &Document) -> Option<String> {
    let mut text: Vec<char> = Vec::new();
    for span in document.layers.values().flat_map(|layer| &layer.annotation.spans) {
        let (start, end) = (
            span.start.index()?,
            span.end.index().filter(|end| span.end != NO_OFFSET && *end <= limits::DOCUMENT_CHARS)?,
        );
        text.resize(text.len().max(end), '_');
        text.get_mut(start..end)?
            .iter_mut()
            .zip(span.text.iter().flat_map(|words| words.chars()))
            .for_each(|(place, letter)| *place = letter);
    }
    Some(text.into_iter().collect())
}
