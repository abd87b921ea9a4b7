//! Gathers sentences into documents, takes the layers out of their rows, and keeps the rest.

use goldlens_model::{Document, DocumentLayer, IndexedText, LayerKind, Range, limits};

use super::brackets::ENTITY;
use super::comments::{ANNOTATED, ENTITY_FIELDS, UNANNOTATED, is_newdoc, read_heading, value_of};
use super::coreference::{self, Fields};
use super::kept::Kept;
use super::lines::{self, is_row};
use super::spacing::Text;
use super::table::{BLANK, DEPREL, DEPS, FORM, Found, HEAD, Kind, MISC, Sentence, Table};
use super::{KEPT, Layout, enhanced, marks, morphology, propositions, tree};
use crate::fault::excerpt;
use crate::input::{Input, RECORD_BYTES};
use crate::reader::Parser;
use crate::{Fault, FindingKind, Outcome, ReadOptions, Record, Source};

/// In each document of a file that marks none.
const SENTENCES: usize = 100;
/// Chains must not be cut, so such a document goes on until it nears the limit of a unit.
const WORDS_WITH_CHAINS: usize = limits::UNIT_SPANS * 3 / 4;
const USUAL_COLUMNS: &str = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC";

pub struct Reader {
    layout: Layout,
    file_id: String,
    annotations: bool,
    kept_kinds: Vec<LayerKind>,
    documents: usize,
    /// The latest `global.Entity`.
    entity_fields: Option<String>,
    has_noted_untagged: bool,
}

/// How far a document reaches in what is pending.
#[derive(Default)]
struct Extent {
    bytes: usize,
    has_newdoc: bool,
    is_last: bool,
}

impl Parser for Reader {
    fn next(&mut self, input: &mut Input) -> Result<Option<Record>, Fault> {
        loop {
            let extent = self.extent(input)?;
            if extent.bytes == 0 {
                return Ok(None);
            }
            let record = self.record(&input.pending()[..extent.bytes], input.line(), &extent);
            input.consume(extent.bytes);
            if let Some(record) = record? {
                return Ok(Some(record));
            }
        }
    }
}

impl Reader {
    pub fn new(layout: Layout, source: &Source, options: &ReadOptions) -> Reader {
        Reader {
            layout,
            file_id: source.id.clone(),
            annotations: options.annotations,
            kept_kinds: options.kept_kinds.clone(),
            documents: 0,
            entity_fields: None,
            has_noted_untagged: false,
        }
    }

    fn extent(&self, input: &mut Input) -> Result<Extent, Fault> {
        let (mut extent, mut seen, mut has_chains) = (Extent::default(), 0, self.entity_fields.is_some());
        let (mut sentences, mut words, mut is_in_rows) = (0, 0, false);
        loop {
            let first_line = input.line();
            let pending = &input.peek(seen + (16 << 10))?[seen..];
            if pending.is_empty() {
                return Ok(Extent { bytes: seen, is_last: true, ..extent });
            }
            for (line, length) in lines::lines(pending) {
                if is_row(line) {
                    let is_full =
                        if has_chains { words >= WORDS_WITH_CHAINS } else { sentences >= SENTENCES };
                    if !is_in_rows && !extent.has_newdoc && is_full {
                        return Ok(extent);
                    }
                    (sentences, words) = (sentences + usize::from(!is_in_rows), words + 1);
                    (is_in_rows, extent.bytes) = (true, seen + length);
                } else {
                    if is_newdoc(line) && sentences > 0 {
                        return Ok(extent);
                    }
                    if let Some(columns) = value_of(line, "global.columns").filter(|it| *it != USUAL_COLUMNS)
                    {
                        let message = format!(
                            "the columns {} are not CoNLL-U's ten; save the file with those",
                            excerpt(columns)
                        );
                        return Err(Fault::fatal(first_line, message));
                    }
                    is_in_rows = false;
                    extent.has_newdoc |= is_newdoc(line);
                    has_chains |= value_of(line, ENTITY_FIELDS).is_some();
                }
                seen += length;
            }
            if seen > RECORD_BYTES {
                let message =
                    format!("the document is longer than {} MiB; split it with # newdoc", RECORD_BYTES >> 20);
                return Err(Fault::fatal(first_line, message));
            }
        }
    }

    /// `None` where the lines are all blank.
    fn record(&mut self, source: &str, line: u64, extent: &Extent) -> Result<Option<Record>, Fault> {
        let blank_lines = lines::lines(source).take_while(|(line, _)| line.trim().is_empty()).count();
        let mut record = Record::new(Document::default(), line + blank_lines as u64);
        let mut text = Text::new(!extent.has_newdoc);
        let table = lines::parse(source, line, self.layout, &mut text, &mut record.findings);
        let Some(first) = table.sentences.first() else {
            return record.findings.first().map_or(Ok(None), |finding| Err(finding.into()));
        };
        self.documents += 1;
        record.document = Document {
            text: text.finish(),
            sentences: table.sentences.iter().map(|sentence| sentence.range).collect(),
            tokens: table.rows.iter().filter(|row| row.is_token()).map(|row| row.token).collect(),
            ..read_heading(&first.comments)
        };
        if record.document.id.is_empty() && !self.file_id.is_empty() {
            let is_whole_file = extent.is_last && self.documents == 1;
            let number = if is_whole_file { String::new() } else { format!("-{:04}", self.documents) };
            record.document.id = format!("{}{number}", self.file_id);
        }
        let mut comments = table.sentences.iter().flat_map(|sentence| &sentence.comments);
        let declared = comments.find_map(|comment| value_of(comment, ENTITY_FIELDS)).map(String::from);
        let declares = declared.is_some();
        self.entity_fields = declared.filter(|fields| !fields.is_empty()).or(self.entity_fields.take());

        let mut taking = Taking { reader: self, table, record, given: Vec::new() };
        let keeps_fields = taking.take_marks(declares);
        taking.take_morphology();
        taking.take_trees();
        let Taking { table, mut record, given, .. } = taking;
        let entity_fields = self.entity_fields.as_deref().filter(|_| keeps_fields);
        let kept = Kept { layout: self.layout, given, entity_fields, table };
        let kept = kept.encode(&IndexedText::new(&record.document.text));
        record.document.kept.insert(KEPT.into(), kept);
        Ok(Some(record))
    }
}

/// What becomes of the columns of one kind of layer.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Layer,
    Kept,
    Dropped,
}

/// Moves layers from the rows to the record.
struct Taking<'r, 'a> {
    reader: &'r mut Reader,
    table: Table<'a>,
    record: Record,
    given: Vec<LayerKind>,
}

fn names(sentence: &Sentence, key: &str, kind: LayerKind) -> bool {
    let mut lists = sentence.comments.iter().filter_map(|comment| value_of(comment, key));
    lists.any(|list| list.split(' ').any(|name| name == kind.name()))
}

impl Taking<'_, '_> {
    fn fate(&self, kind: LayerKind) -> Fate {
        match (self.reader.kept_kinds.contains(&kind), self.reader.annotations) {
            (true, _) => Fate::Kept,
            (false, true) => Fate::Layer,
            (false, false) => Fate::Dropped,
        }
    }

    /// `annotated` is by sentence. Without any, the document has no such layer.
    fn give(&mut self, kind: LayerKind, found: Found, annotated: &[bool]) {
        for (faults, outcome) in [(&found.faults, Outcome::SetAside), (&found.mended, Outcome::Mended)] {
            for (row, value, message) in faults {
                self.record.note(
                    FindingKind::BadAnnotation,
                    outcome,
                    self.table.rows[*row].line,
                    value,
                    message,
                );
            }
        }
        if !annotated.contains(&true) {
            return;
        }
        let covered = annotated.contains(&false).then(|| {
            let sentences: Vec<_> = self.table.sentences.iter().zip(annotated).collect();
            let runs = sentences.chunk_by(|one, other| one.1 == other.1).filter(|run| *run[0].1);
            runs.map(|run| run[0].0.range.union(run[run.len() - 1].0.range)).collect::<Vec<Range>>()
        });
        let lines = found.rows.iter().map(|&row| self.table.rows[row].line).collect();
        self.record.lines.insert(kind.name().into(), lines);
        self.record
            .document
            .layers
            .insert(kind.name().into(), DocumentLayer { annotation: found.annotation, covered });
        self.given.push(kind);
    }

    /// A layer whose sentences may well have no marks: comments say which were not annotated.
    fn give_marked(&mut self, kind: LayerKind, found: Found, is_declared: bool) {
        let sentences = &self.table.sentences;
        let is_there =
            is_declared || !found.rows.is_empty() || sentences.iter().any(|it| names(it, ANNOTATED, kind));
        let mut annotated: Vec<bool> =
            sentences.iter().map(|it| is_there && !names(it, UNANNOTATED, kind)).collect();
        found.rows.iter().for_each(|&row| annotated[self.table.rows[row].sentence] = true);
        self.give(kind, found, &annotated);
    }

    /// Gives whether `global.Entity` still has something to describe.
    fn take_marks(&mut self, declares: bool) -> bool {
        let layout = self.reader.layout;
        let fields = Fields::of(self.reader.entity_fields.as_deref(), &self.table);
        let bracketed = if fields.is_typed() { LayerKind::Entities } else { LayerKind::Coreference };
        let kinds = [LayerKind::Entities, LayerKind::Senses, LayerKind::ZeroAnaphora, LayerKind::Roles];
        let keys = self.keys_in_use(&kinds);
        for kind in kinds.into_iter().chain([LayerKind::Coreference]) {
            let own = if kind == bracketed { &coreference::KEYS } else { marks::keys(kind) };
            let in_columns = kind == LayerKind::Roles && layout != Layout::Plain;
            match self.fate(kind) {
                Fate::Kept => continue,
                Fate::Dropped => self.table.rows.iter_mut().for_each(|row| {
                    row.remove(own);
                    row.tail = if in_columns { "".into() } else { std::mem::take(&mut row.tail) };
                }),
                Fate::Layer if in_columns => {
                    let is_annotated = |(at, sentence)| {
                        propositions::is_annotated(self.table.rows_of(at), layout)
                            || names(sentence, ANNOTATED, kind)
                    };
                    let annotated: Vec<bool> =
                        self.table.sentences.iter().enumerate().map(is_annotated).collect();
                    self.give(kind, propositions::read(&self.table, layout), &annotated);
                }
                Fate::Layer => {
                    let found = match own.iter().any(|key| keys.contains(key)) {
                        false => Found::default(),
                        true if kind == bracketed => coreference::read(&self.table, &fields),
                        true => marks::read(&self.table, kind),
                    };
                    self.give_marked(kind, found, declares && kind == bracketed);
                }
            }
        }
        let keeps_fields = self.fate(bracketed) != Fate::Dropped;
        let kept_kinds = &self.reader.kept_kinds;
        for sentence in &mut self.table.sentences {
            sentence.comments.retain_mut(|comment| {
                let Some((key, list)) =
                    [ANNOTATED, UNANNOTATED].iter().find_map(|key| Some((key, value_of(comment, key)?)))
                else {
                    return keeps_fields || value_of(comment, ENTITY_FIELDS).is_none();
                };
                let left: Vec<&str> =
                    list.split(' ').filter(|name| kept_kinds.iter().any(|it| it.name() == *name)).collect();
                let (is_left, rest) = (!left.is_empty(), format!("# {key} = {}", left.join(" ")));
                *comment = rest.into();
                is_left
            });
        }
        keeps_fields
    }

    /// One pass over MISC, so that a layer without marks costs nothing.
    fn keys_in_use(&self, kinds: &[LayerKind]) -> Vec<&'static str> {
        let mut absent: Vec<&str> =
            kinds.iter().flat_map(|kind| marks::keys(*kind)).copied().chain([ENTITY]).collect();
        let mut found = Vec::new();
        for item in self
            .table
            .rows
            .iter()
            .filter(|row| row.cells[MISC] != "SpaceAfter=No")
            .flat_map(|row| row.items())
        {
            let is_its_key =
                |key: &&str| item.as_bytes().get(key.len()) == Some(&b'=') && item.starts_with(key);
            found.extend(absent.iter().position(is_its_key).map(|at| absent.swap_remove(at)));
        }
        found
    }

    fn take_morphology(&mut self) {
        let (fate, is_korean) = (self.fate(LayerKind::Morphology), morphology::is_korean(&self.table));
        let (mut found, mut annotated) = (Found::default(), Vec::new());
        found.annotation.spans.reserve(if fate == Fate::Layer { self.table.rows.len() } else { 0 });
        for sentence in &mut self.table.sentences {
            let (rows, before) = (&mut self.table.rows[sentence.rows.clone()], found.rows.len());
            let mut words = sentence
                .rows
                .clone()
                .zip(rows.iter())
                .filter(|(_, row)| row.is_word() && fate == Fate::Layer);
            let untagged = words
                .find(|(at, row)| morphology::read(row, is_korean).map(|it| found.push(it, *at)).is_none());
            let untagged = untagged.map(|(_, row)| (row.line, row.cells[FORM].to_string()));
            let is_taken = fate == Fate::Layer && untagged.is_none();
            annotated.push(is_taken);
            if !is_taken {
                found.annotation.spans.truncate(before);
                found.rows.truncate(before);
                let has_any = rows
                    .iter()
                    .any(|row| row.is_word() && morphology::COLUMNS.into_iter().any(|at| row.has(at)));
                sentence.keeps_morphology = has_any && fate != Fate::Dropped;
            }
            if let Some((line, form)) =
                untagged.filter(|_| sentence.keeps_morphology && !self.reader.has_noted_untagged)
            {
                self.reader.has_noted_untagged = true;
                let fault = format!(
                    "{} has no UPOS, so its sentence and any like it have no morphology",
                    excerpt(&form)
                );
                self.record.note(
                    FindingKind::NotRead,
                    Outcome::Kept,
                    line,
                    &form,
                    &format!("{fault}; tag every word"),
                );
            }
            let words = rows.iter_mut().filter(|row| row.is_word() && !sentence.keeps_morphology);
            for row in words.filter(|row| !is_taken || morphology::is_spelt_as_usual(row)) {
                row.cells[morphology::COLUMNS].fill(BLANK);
            }
        }
        self.give(LayerKind::Morphology, found, &annotated);
    }

    fn take_trees(&mut self) {
        let (fate, mut found, mut annotated) =
            (self.fate(LayerKind::Dependencies), Found::default(), Vec::new());
        if fate == Fate::Dropped {
            return self.drop_trees();
        }
        // DEPS can follow a change only if the tree that they came with is known.
        let is_enhanced = enhanced::is_enhanced(&self.table);
        found.annotation.spans.reserve(if fate == Fate::Layer { self.table.rows.len() } else { 0 });
        for sentence in 0..self.table.sentences.len() {
            let words = self.table.words_of(sentence);
            let has_heads = fate == Fate::Layer && words.iter().any(|&at| self.table.rows[at].has(HEAD));
            let heads = has_heads.then(|| tree::heads(&self.table, &words));
            annotated.push(matches!(heads, Some(Ok(_))));
            if let Some(Ok(heads)) = &heads {
                tree::read(&self.table, &words, heads, &mut found);
                for at in words.into_iter().filter(|_| !is_enhanced) {
                    let cells = &mut self.table.rows[at].cells;
                    if tree::is_spelt_as_usual(&cells[DEPREL]) {
                        cells[HEAD..=DEPREL].fill(BLANK);
                    }
                }
                continue;
            }
            let has_any = self.table.rows_of(sentence).iter().any(|row| (HEAD..=DEPS).any(|at| row.has(at)));
            self.table.sentences[sentence].keeps_tree = has_any;
            if let Some(Err((at, fault))) = heads {
                let (row, message) = (
                    &self.table.rows[at],
                    format!("{fault}, so the sentence has no tree; mend HEAD and DEPREL"),
                );
                self.record.note(
                    FindingKind::BadAnnotation,
                    Outcome::Kept,
                    row.line,
                    &row.cells[HEAD],
                    &message,
                );
            }
        }
        self.give(LayerKind::Dependencies, found, &annotated);
    }

    /// Empty nodes go with the enhanced graph, unless they bear marks that stay.
    fn drop_trees(&mut self) {
        let Table { rows, sentences } = std::mem::take(&mut self.table);
        let mut rows = rows.into_iter();
        for sentence in sentences {
            for mut row in rows.by_ref().take(sentence.rows.len()) {
                row.cells[HEAD..=DEPS].fill(BLANK);
                if row.kind != Kind::Empty || row.get(ENTITY).or(row.get(marks::ZERO_KEY)).is_some() {
                    self.table.rows.push(row);
                }
            }
            self.table.close(sentence);
        }
    }
}
