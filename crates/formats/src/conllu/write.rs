//! Writes documents as one corpus, with all their layers.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use goldlens_model::{Annotation, Document, IndexedText, LayerKind, Offset};

use super::arrangement::arrange;
use super::comments::{self, ENTITY_FIELDS, is_newdoc, value_of};
use super::kept::Kept;
use super::merger::{Layers, Merger};
use super::merging;
use super::placement::Words;
use super::table::{Kind, Row, Table};
use super::{KEPT, Layout, enhanced, marks, morphology, tree};
use crate::Format;
use crate::losses::{Holds, Losses};
use crate::output::Output;
use crate::writer::Encoder;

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
            losses,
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
        // Only in morphology can people decide that a token is one word.
        if !layers.contains_key(&LayerKind::Morphology) {
            let is_multiword = |row: &&Row| matches!(row.kind, Kind::Multiword(_));
            let split: HashSet<_> = table.rows.iter().filter(is_multiword).map(|row| row.token).collect();
            let joined =
                kept.table.rows.iter().filter(is_multiword).filter(|row| !split.contains(&row.token));
            losses.add(
                "leaves out the words of a multiword token that was annotated as one word",
                joined.count(),
            );
        }
        if wanted.is_empty() { table } else { arrange(text, segments, &kept.table, &sources, &wanted, stays) }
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
