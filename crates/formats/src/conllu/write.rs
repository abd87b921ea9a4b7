//! Writes documents as one corpus, with all their layers.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use goldlens_model::{Annotation, Document, DocumentLayer, IndexedText, LayerKind, Offset};

use super::arrangement::arrange;
use super::comments::{self, ANNOTATED, ENTITY_FIELDS, UNANNOTATED, is_newdoc, value_of};
use super::coreference::{self, Fields, USUAL_FIELDS};
use super::kept::Kept;
use super::merging::{self, Marked};
use super::placement::Words;
use super::table::{Row, Table};
use super::{KEPT, Layout, enhanced, marks, mentions, morphology, propositions, tree};
use crate::Format;
use crate::losses::{Holds, Losses};
use crate::output::Output;
use crate::writer::Encoder;

type Layers<'d> = BTreeMap<LayerKind, &'d DocumentLayer>;

/// What the documents so far have settled for the file.
pub struct Corpus {
    format: Format,
    layout: Option<Layout>,
    /// UD wants DEPS in every sentence or in none.
    is_enhanced: Option<bool>,
    entity_fields: Option<String>,
    has_newdoc: bool,
    documents: usize,
}

impl Encoder for Corpus {
    fn holds(&self) -> Holds {
        Holds::EVERYTHING
    }

    fn write(&mut self, document: &Document, out: &mut Output) -> io::Result<()> {
        let losses = &mut out.losses;
        losses.add("cannot hold the sets of a document", usize::from(!document.sets.is_empty()));
        losses.add("cannot hold people's own versions", document.versions.len());
        let mut document = Cow::Borrowed(document);
        if document.sentences.is_empty() || document.tokens.is_empty() {
            goldlens_segmenter::segment(document.to_mut());
        }
        let text = IndexedText::new(&document.text);
        let kept = document.kept.get(KEPT).map(|kept| Kept::decode(kept, &text));
        losses.add("passes over kept columns that are damaged", usize::from(matches!(kept, Some(None))));
        let mut kept = kept.flatten().unwrap_or_default();
        let layers = merging::over_kept(merging::by_kind(&document, losses), &mut kept);
        let layout = *self.layout.get_or_insert(match (self.format, kept.layout) {
            (Format::Up, Layout::Plain) => Layout::RolesAfterTen,
            (Format::Up, layout) => layout,
            _ => Layout::Plain,
        });
        let table = self.merged(&document, &text, &kept, layers, layout, losses);
        losses.add("leaves out a document without words", usize::from(table.rows.is_empty()));
        print(&table, layout, &mut out.main)
    }
}

impl Corpus {
    pub fn new(format: Format) -> Corpus {
        Corpus {
            format,
            layout: None,
            is_enhanced: None,
            entity_fields: None,
            has_newdoc: false,
            documents: 0,
        }
    }

    fn merged<'a>(
        &mut self,
        document: &Document,
        text: &IndexedText<'a>,
        kept: &Kept<'a>,
        mut layers: Layers,
        layout: Layout,
        losses: &mut Losses,
    ) -> Table<'a> {
        if layout == Layout::RolesAfterEight {
            let has_columns = |kind: &LayerKind| {
                matches!(kind, LayerKind::Morphology | LayerKind::Dependencies | LayerKind::Roles)
            };
            losses
                .add("has no place for a layer", layers.extract_if(.., |kind, _| !has_columns(kind)).count());
        }
        let mut table = self.arranged(document, text, kept, &layers, losses);
        if table.rows.is_empty() {
            return table;
        }
        self.documents += 1;
        let (is_kept, is_as_laid_out) = (!kept.table.rows.is_empty(), kept.layout == layout);
        if !is_as_laid_out {
            table.rows.iter_mut().for_each(|row| row.tail = "".into());
        }
        let annotation = |kind| layers.get(&kind).map(|layer| &layer.annotation);
        morphology::write(&mut table, &kept.table, annotation(LayerKind::Morphology), is_as_laid_out, losses);
        tree::write(&mut table, &kept.table, annotation(LayerKind::Dependencies), is_as_laid_out, losses);
        let has_new_nodes = table.rows.iter().any(|row| marks::is_dropped_word(row) && row.origin.is_none());
        let is_wanted = self.is_enhanced == Some(true) || enhanced::is_enhanced(&kept.table) || has_new_nodes;
        enhanced::write(&mut table, &kept.table, is_wanted);
        let is_odd = self.is_enhanced == Some(false) && enhanced::is_enhanced(&table);
        losses.add(
            "gives DEPS to a document after others without, which UD does not allow",
            usize::from(is_odd),
        );
        comments::write(
            &mut table,
            &kept.table,
            text,
            &document.id,
            kept.layout == Layout::RolesAfterEight && !is_as_laid_out,
        );

        let mut merger = Merger { table, kept, layers, layout, losses, notes: BTreeMap::new() };
        let fields = merger.add_mentions(self.entity_fields.as_deref(), self.documents);
        merger.add_roles();
        [LayerKind::Senses, LayerKind::ZeroAnaphora]
            .into_iter()
            .for_each(|kind| merger.add_marks(kind, None));
        let spans_sentences = fields.is_some() || merger.layers.contains_key(&LayerKind::ZeroAnaphora);
        let Merger { mut table, notes, .. } = merger;
        for ((sentence, key), kinds) in notes {
            table.sentences[sentence].comments.push(format!("# {key} = {}", kinds.join(" ")).into());
        }

        let heading = &mut table.sentences[0].comments;
        let is_new = fields.is_some() && fields != kept.entity_fields.map(String::from);
        let must_open = !is_kept || self.has_newdoc || (spans_sentences && (is_new || fields.is_none()));
        let was_open = heading.iter().any(|comment| is_newdoc(comment));
        comments::write_heading(heading, document, is_kept, must_open, losses);
        self.has_newdoc = heading.iter().any(|comment| is_newdoc(comment));
        // The next document opens too, and UD lets none be glued to a token.
        let last = table.rows.iter_mut().rfind(|row| row.is_token()).filter(|_| self.has_newdoc && !was_open);
        last.into_iter().for_each(|row| row.remove(&[super::spacing::SPACE_AFTER]));
        if let Some(fields) = fields {
            let all = table.sentences.iter().flat_map(|sentence| &sentence.comments);
            let is_told =
                all.filter_map(|comment| value_of(comment, ENTITY_FIELDS)).any(|told| told == fields);
            if !is_told && (is_new || self.entity_fields.as_ref() != Some(&fields)) {
                let heading = &mut table.sentences[0].comments;
                heading.retain(|comment| value_of(comment, ENTITY_FIELDS).is_none());
                let at = heading.iter().position(|comment| is_newdoc(comment)).map_or(0, |at| at + 1);
                heading.insert(at, format!("# {ENTITY_FIELDS} = {fields}").into());
            }
            self.entity_fields = Some(fields);
        }
        table
    }

    /// The rows, with an empty node for each zero mention, and for each dropped subject if the file can have them.
    fn arranged<'a>(
        &mut self,
        document: &Document,
        text: &IndexedText<'a>,
        kept: &Kept<'a>,
        layers: &Layers,
        losses: &mut Losses,
    ) -> Table<'a> {
        let annotation = |kind| layers.get(&kind).map(|layer| &layer.annotation);
        let sources: Vec<&Annotation> =
            [LayerKind::Morphology, LayerKind::Dependencies].into_iter().filter_map(annotation).collect();
        let zeros = |kind| {
            annotation(kind).into_iter().flat_map(|layer| &layer.spans).filter(|span| span.range().is_empty())
        };
        let subjects: HashSet<Offset> = zeros(LayerKind::ZeroAnaphora).map(|span| span.start).collect();
        let follows_layer =
            layers.contains_key(&LayerKind::ZeroAnaphora) || kept.given.contains(&LayerKind::ZeroAnaphora);
        let stays = |row: &Row| {
            let is_only_subject = row.get(marks::ZERO_KEY).is_some() && row.items().count() == 1;
            !(follows_layer && is_only_subject) || subjects.contains(&row.chars.start)
        };
        let segments = (&document.sentences[..], &document.tokens[..]);
        let table = arrange(text, segments, &kept.table, &sources, &BTreeMap::new(), stays);
        if table.rows.is_empty() {
            return table;
        }
        let (words, mut wanted) = (Words::new(&table), BTreeMap::new());
        let mut want = |offset: Offset, count: usize| {
            let Some(gap) = words.gap(&table, offset) else { return };
            let missing = count.saturating_sub(words.empty_nodes_at(&table, gap).len());
            let known = wanted.entry(gap).or_insert(0);
            *known = missing.max(*known);
        };
        let most = goldlens_model::limits::NESTING;
        zeros(LayerKind::Coreference)
            .for_each(|span| want(span.start, most.min(1 + usize::from(span.morpheme.unwrap_or(0)))));
        // Later documents may have empty nodes in a layer that this one brings.
        let is_new = |kind| layers.contains_key(&kind) && !kept.given.contains(&kind);
        let may_need = is_new(LayerKind::Coreference)
            || is_new(LayerKind::ZeroAnaphora)
            || enhanced::is_enhanced(&kept.table);
        if *self.is_enhanced.get_or_insert(may_need) {
            subjects.iter().for_each(|&offset| want(offset, 1));
        }
        wanted.retain(|_, count| *count > 0);
        let cut = |row: &&Row| row.is_word() && row.has(super::table::MISC);
        let heirs: HashSet<usize> = table.rows.iter().filter_map(|row| row.origin).collect();
        let orphans = kept.table.rows.iter().enumerate().filter(|(at, row)| {
            cut(row)
                && !heirs.contains(at)
                && row.items().any(|item| !item.starts_with("Space") && !item.starts_with("Entity="))
        });
        losses.add("may drop the MISC of a word that was cut anew", orphans.count());
        if wanted.is_empty() { table } else { arrange(text, segments, &kept.table, &sources, &wanted, stays) }
    }
}

/// Puts in the layers that are marks rather than words.
struct Merger<'m, 'a> {
    table: Table<'a>,
    kept: &'m Kept<'a>,
    layers: Layers<'m>,
    layout: Layout,
    losses: &'m mut Losses,
    /// By sentence and key of a comment, the layers that it names.
    notes: BTreeMap<(usize, &'static str), Vec<&'static str>>,
}

impl Merger<'_, '_> {
    fn is_as_read(&self) -> bool {
        self.table.sentences.len() == self.kept.table.sentences.len()
            && self.table.sentences.iter().all(|sentence| sentence.origin.is_some())
    }

    /// The document's layer, or else `old`, which is what its kept marks say.
    fn marked(&mut self, kind: LayerKind, old: Option<&Annotation>) -> Option<Marked> {
        match self.layers.get(&kind) {
            Some(layer) => {
                Some(Marked::new(&self.table, &layer.annotation, layer.covered.as_deref(), self.losses))
            }
            None => old.map(|old| Marked::new(&self.table, old, None, self.losses)),
        }
    }

    /// Says in comments what the marks leave open. `shows` is whether they show that the document has the layer.
    fn note(&mut self, kind: LayerKind, marked: &Marked, shows: bool) {
        if !self.layers.contains_key(&kind) {
            return;
        }
        let mut note = |sentence, key| self.notes.entry((sentence, key)).or_default().push(kind.name());
        let sentences = || marked.annotated.iter().enumerate();
        if let Some((first, _)) = sentences().find(|(_, is_annotated)| **is_annotated) {
            (!shows).then(|| note(first, ANNOTATED));
            sentences().filter(|(_, is_annotated)| !**is_annotated).for_each(|(at, _)| note(at, UNANNOTATED));
        }
    }

    fn remove(&mut self, keys: &[&str]) {
        self.table.rows.iter_mut().for_each(|row| row.remove(keys));
    }

    fn has(&self, keys: &[&str]) -> bool {
        self.table.rows.iter().any(|row| keys.iter().any(|key| row.get(key).is_some()))
    }

    /// `moved` is the kept layer where that stood elsewhere than in these marks.
    fn add_marks(&mut self, kind: LayerKind, moved: Option<&Annotation>) {
        let old = marks::read(&self.kept.table, kind).annotation;
        let stays = !self.kept.given.contains(&kind);
        let Some(marked) = self.marked(kind, moved.or(Some(&old).filter(|_| stays))) else {
            return self.remove(marks::keys(kind));
        };
        let is_foreign = old.is_empty() && marked.annotation.is_empty();
        if !(is_foreign || (self.is_as_read() && marked.says_the_same_as(&old))) {
            self.remove(marks::keys(kind));
            marks::write(&mut self.table, kind, &marked.annotation, self.losses);
        }
        self.note(kind, &marked, !marked.annotation.is_empty());
    }

    fn add_roles(&mut self) {
        let (kind, kept) = (LayerKind::Roles, self.kept);
        let stays = !kept.given.contains(&kind);
        let in_columns = (stays && kept.layout != Layout::Plain)
            .then(|| propositions::read(&kept.table, kept.layout).annotation);
        if self.layout == Layout::Plain {
            return self.add_marks(kind, in_columns.as_ref());
        }
        let in_marks = marks::read(&kept.table, kind).annotation;
        if !in_marks.is_empty() {
            self.remove(marks::keys(kind));
        }
        let old = in_columns.or(Some(in_marks).filter(|old| stays && !old.is_empty()));
        let none =
            Marked { annotation: Annotation::default(), annotated: vec![false; self.table.sentences.len()] };
        let mut marked = self.marked(kind, old.as_ref()).unwrap_or(none);
        let shows = |table: &Table, at| propositions::is_annotated(table.rows_of(at), self.layout);
        if !self.layers.contains_key(&kind) && old.is_some() && kept.layout == self.layout {
            let is_told = |at: usize| self.table.sentences[at].origin.is_none() || shows(&self.table, at);
            marked.annotated = (0..marked.annotated.len()).map(is_told).collect();
        }
        propositions::write(&mut self.table, self.layout, &marked.annotation, &marked.annotated, self.losses);
        for at in (0..marked.annotated.len()).filter(|&at| marked.annotated[at] && !shows(&self.table, at)) {
            self.notes.entry((at, ANNOTATED)).or_default().push(kind.name());
        }
    }

    /// Coreference and entities, either of which may have `Entity=`. Gives the fields that are to be declared.
    fn add_mentions(&mut self, in_force: Option<&str>, number: usize) -> Option<String> {
        let (kept, has_chains) = (self.kept, self.layers.contains_key(&LayerKind::Coreference));
        let old_fields = Fields::of(kept.entity_fields, &kept.table);
        let old = coreference::read(&kept.table, &old_fields).annotation;
        let is_typed = old_fields.is_typed;
        let kind = if is_typed && !has_chains { LayerKind::Entities } else { LayerKind::Coreference };
        if kind == LayerKind::Coreference {
            self.add_marks(LayerKind::Entities, Some(&old).filter(|_| is_typed));
        }
        let has_old = !old.is_empty() && is_typed == (kind == LayerKind::Entities);
        let marked = self.marked(kind, Some(&old).filter(|_| has_old))?;
        let mut declared = kept.entity_fields.map(String::from);
        let is_unchanged = has_old == !old.is_empty() && self.is_as_read() && marked.says_the_same_as(&old);
        let fits = (has_old || declared.is_some()) && old_fields.can_be_written();
        if !(is_unchanged && (has_old || declared.is_some())) {
            let usual = in_force.filter(|fields| fields.starts_with(USUAL_FIELDS)).unwrap_or(USUAL_FIELDS);
            let (fields, none) = (if fits { old_fields } else { Fields::named(usual) }, Table::default());
            if kind == LayerKind::Coreference && (!fits || declared.is_none()) {
                declared = Some(if fits { USUAL_FIELDS } else { usual }.into());
            }
            let (before, prefix) = (if fits { &kept.table } else { &none }, format!("d{number}.e"));
            mentions::write(&mut self.table, before, &fields, &marked.annotation, &prefix, self.losses);
        }
        let heading = &self.table.sentences[0].comments;
        let is_declared = declared.as_deref() != kept.entity_fields
            || heading.iter().any(|it| value_of(it, ENTITY_FIELDS).is_some());
        self.note(kind, &marked, is_declared || self.has(&coreference::KEYS[..1]));
        declared
    }
}

fn print(table: &Table, layout: Layout, out: &mut Vec<u8>) -> io::Result<()> {
    for sentence in &table.sentences {
        sentence.comments.iter().try_for_each(|comment| writeln!(out, "{comment}"))?;
        for row in &table.rows[sentence.rows.clone()] {
            out.extend(row.name().as_bytes());
            for cell in &row.cells[1..layout.columns()] {
                out.push(b'\t');
                out.extend(cell.as_bytes());
            }
            writeln!(out, "{}", if layout == Layout::Plain { "" } else { &row.tail })?;
        }
        out.push(b'\n');
    }
    Ok(())
}
