//! Takes the layers out of a document's rows, and leaves what is to be kept.

use goldlens_model::{DocumentLayer, LayerKind, Range};

use super::brackets::ENTITY;
use super::comments::{ANNOTATED, ENTITY_FIELDS, UNANNOTATED, value_of};
use super::coreference::{self, Fields};
use super::kept::Kept;
use super::misc::value_in;
use super::table::{DEPREL, DEPS, FORM, Found, HEAD, Kind, MISC, Sentence, Table};
use super::{Layout, enhanced, marks, morphology, propositions, tree};
use crate::fault::excerpt;
use crate::{FindingKind, Outcome, ReadOptions, Record};

/// What is wanted of one file.
pub struct Wishes {
    layout: Layout,
    annotations: bool,
    kept_kinds: Vec<LayerKind>,
    has_noted_untagged: bool,
    has_noted_roles: bool,
    spellings: morphology::Spellings,
}

impl Wishes {
    pub fn new(layout: Layout, options: &ReadOptions) -> Wishes {
        let (annotations, kept_kinds) = (options.annotations, options.kept_kinds.clone());
        Wishes {
            layout,
            annotations,
            kept_kinds,
            has_noted_untagged: false,
            has_noted_roles: false,
            spellings: Default::default(),
        }
    }

    /// `fields` are those of the `global.Entity` in force, and `declares` is whether this document has that comment.
    pub fn take<'a>(
        &mut self,
        table: Table<'a>,
        record: &mut Record,
        fields: Option<&'a str>,
        declares: bool,
    ) -> Kept<'a> {
        let mut taking = Taking { wishes: self, table, record, given: Vec::new() };
        let keeps_fields = taking.take_marks(fields, declares);
        taking.take_morphology();
        taking.take_trees();
        let Taking { table, given, .. } = taking;
        Kept { layout: self.layout, given, entity_fields: fields.filter(|_| keeps_fields), table }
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
    wishes: &'r mut Wishes,
    table: Table<'a>,
    record: &'r mut Record,
    given: Vec<LayerKind>,
}

fn names(sentence: &Sentence, key: &str, kind: LayerKind) -> bool {
    let mut lists = sentence.comments.iter().filter_map(|comment| value_of(comment, key));
    lists.any(|list| list.split(' ').any(|name| name == kind.name()))
}

impl Taking<'_, '_> {
    fn fate(&self, kind: LayerKind) -> Fate {
        match (self.wishes.kept_kinds.contains(&kind), self.wishes.annotations) {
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
    fn take_marks(&mut self, entity_fields: Option<&str>, declares: bool) -> bool {
        let layout = self.wishes.layout;
        let fields = Fields::of(entity_fields, &self.table);
        let bracketed = if fields.is_typed { LayerKind::Entities } else { LayerKind::Coreference };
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
                        let rows = self.table.rows_of(at);
                        match names(sentence, UNANNOTATED, kind) {
                            true => propositions::has_predicate(rows, layout),
                            false => {
                                propositions::is_annotated(rows, layout) || names(sentence, ANNOTATED, kind)
                            }
                        }
                    };
                    let annotated: Vec<bool> =
                        self.table.sentences.iter().enumerate().map(is_annotated).collect();
                    self.note_without_roles(&annotated);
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
        let kept_kinds = &self.wishes.kept_kinds;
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

    fn note_without_roles(&mut self, annotated: &[bool]) {
        let Some(at) = annotated.iter().position(|is_annotated| !is_annotated) else { return };
        if !std::mem::replace(&mut self.wishes.has_noted_roles, true) {
            let message = "the sentence is marked as not annotated, by an empty sense column or a comment, so it and any \
                           like it have no roles; where there is no predicate, write \"_\" and no such comment";
            self.record.note(
                FindingKind::NotRead,
                Outcome::Kept,
                self.table.rows_of(at)[0].line,
                "",
                message,
            );
        }
    }

    /// One pass over MISC, so that a layer without marks costs nothing.
    fn keys_in_use(&self, kinds: &[LayerKind]) -> Vec<&'static str> {
        let mut absent: Vec<&str> =
            kinds.iter().flat_map(|kind| marks::keys(*kind)).copied().chain([ENTITY]).collect();
        let mut found = Vec::new();
        let mut is_initial = [false; 256];
        absent
            .iter()
            .flat_map(|key| key.bytes().next())
            .for_each(|first| is_initial[usize::from(first)] = true);
        for row in self.table.rows.iter().filter(|row| row.has(MISC) && row.cells[MISC] != "SpaceAfter=No") {
            for item in row.items() {
                if item.bytes().next().is_some_and(|first| is_initial[usize::from(first)]) {
                    let own = absent.iter().position(|key| value_in(item, key).is_some());
                    found.extend(own.map(|at| absent.swap_remove(at)));
                }
            }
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
            let untagged = words.find(|(at, row)| {
                morphology::read(row, is_korean)
                    .map(|it| found.push(morphology::word(row, it), *at))
                    .is_none()
            });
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
                untagged.filter(|_| sentence.keeps_morphology && !self.wishes.has_noted_untagged)
            {
                self.wishes.has_noted_untagged = true;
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
            for row in words.filter(|row| !is_taken || self.wishes.spellings.is_usual(row)) {
                row.clear(morphology::COLUMNS);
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
        let words = if fate == Fate::Layer { self.table.rows.len() } else { 0 };
        found.annotation.spans.reserve(words);
        found.annotation.arcs.reserve(words);
        for sentence in 0..self.table.sentences.len() {
            let words = self.table.words_of(sentence);
            let has_heads = fate == Fate::Layer && words.iter().any(|&at| self.table.rows[at].has(HEAD));
            let heads = has_heads.then(|| tree::heads(&self.table, &words));
            annotated.push(matches!(heads, Some(Ok(_))));
            if let Some(Ok(heads)) = &heads {
                tree::read(&self.table, &words, heads, &mut found);
                for at in words.into_iter().filter(|_| !is_enhanced) {
                    let row = &mut self.table.rows[at];
                    if tree::is_spelt_as_usual(&row.cells[DEPREL]) {
                        row.clear(HEAD..=DEPREL);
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
                row.clear(HEAD..=DEPS);
                if row.kind != Kind::Empty || row.get(ENTITY).or(row.get(marks::ZERO_KEY)).is_some() {
                    self.table.rows.push(row);
                }
            }
            self.table.close(sentence);
        }
    }
}
