//! Puts the layers that are marks rather than words into a document's rows.

use std::collections::BTreeMap;

use goldlens_model::{Annotation, DocumentLayer, LayerKind};

use super::comments::{ANNOTATED, ENTITY_FIELDS, UNANNOTATED, value_of};
use super::coreference::{self, Fields, USUAL_FIELDS};
use super::kept::Kept;
use super::merging::Marked;
use super::table::Table;
use super::{Layout, marks, mentions, propositions};
use crate::losses::Losses;

pub type Layers<'d> = BTreeMap<LayerKind, &'d DocumentLayer>;

pub struct Merger<'m, 'a> {
    pub table: Table<'a>,
    pub kept: &'m Kept<'a>,
    pub layers: Layers<'m>,
    pub layout: Layout,
    pub losses: &'m mut Losses,
    /// By sentence and key of a comment, the layers that it names.
    pub notes: BTreeMap<(usize, &'static str), Vec<&'static str>>,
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
    pub fn add_marks(&mut self, kind: LayerKind, moved: Option<&Annotation>) {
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

    pub fn add_roles(&mut self) {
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
        for at in (0..marked.annotated.len()).filter(|&at| marked.annotated[at] != shows(&self.table, at)) {
            let key = if marked.annotated[at] { ANNOTATED } else { UNANNOTATED };
            self.notes.entry((at, key)).or_default().push(kind.name());
        }
    }

    /// Coreference and entities, either of which may have `Entity=`. Gives the fields that are to be declared.
    pub fn add_mentions(&mut self, in_force: Option<&str>, number: usize) -> Option<String> {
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
        let is_unchanged = has_old != old.is_empty() && self.is_as_read() && marked.says_the_same_as(&old);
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
