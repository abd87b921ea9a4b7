//! The ways from one version of a schema's labels to the next. None of them touches stored work.

use std::collections::BTreeMap;

use crate::{Annotation, Label, LabelId, Schema, limits};

impl Schema {
    /// The next version, in which exactly `wanted` can be used, in that order. An entry with an id renames
    /// that label; one without is matched by name, or else is new. Labels left out are retired.
    pub fn with_labels(&self, wanted: &[(Option<LabelId>, String, String)]) -> Result<Schema, String> {
        if wanted.is_empty() || wanted.len() > limits::LABELS {
            return Err(format!("A layer needs 1 to {} labels.", limits::LABELS));
        }
        let mut left = self.labels.clone();
        let mut next_id = self.labels.iter().chain(&self.arc_labels).map(|label| label.id).max().unwrap_or(0);
        let mut labels: Vec<Label> = Vec::new();
        for (id, name, description) in wanted {
            let name = name.trim();
            if name.is_empty()
                || name.chars().count() > limits::LABEL_CHARS
                || name.contains(char::is_control)
            {
                return Err(format!(
                    "\"{name}\" cannot be a label: use 1 to {} characters.",
                    limits::LABEL_CHARS
                ));
            }
            if labels.iter().any(|label| label.name.to_lowercase() == name.to_lowercase()) {
                return Err(format!("The label {name} is there twice."));
            }
            let is_renamed = |label: &Label| wanted.iter().any(|(id, ..)| *id == Some(label.id));
            let found = left.iter().position(|label| match id {
                Some(id) => label.id == *id,
                None => label.name == name && label.merged_into.is_none() && !is_renamed(label),
            });
            let id = match (found, id) {
                (Some(position), _) => left.remove(position).id,
                (None, Some(id)) => return Err(format!("The layer has no label with the id {id}.")),
                (None, None) => {
                    next_id += 1;
                    next_id
                }
            };
            labels.push(Label::new(id, name, description.trim()));
        }
        let is_taken =
            |old: &&Label| old.merged_into.is_none() && labels.iter().any(|new| new.name == old.name);
        if let Some(old) = left.iter().find(is_taken) {
            return Err(format!(
                "Earlier work may still carry a label named {}; choose another name.",
                old.name
            ));
        }
        labels.extend(left.into_iter().map(|label| Label { retired: true, ..label }));
        let mut next = Schema { version: self.version + 1, labels, ..self.clone() };
        next.follow_names(self);
        Ok(next)
    }

    /// The next version, in which `change` has done to the arc labels what it does to span labels.
    pub fn with_arc_labels(
        &self,
        change: impl FnOnce(&Schema) -> Result<Schema, String>,
    ) -> Result<Schema, String> {
        let (labels, arc_labels) = (self.arc_labels.clone(), self.labels.clone());
        let changed = change(&Schema { version: self.version, labels, arc_labels, ..Schema::default() })?;
        let mut next = Schema { version: changed.version, arc_labels: changed.labels, ..self.clone() };
        next.follow_names(self);
        Ok(next)
    }

    /// Constraints and features name labels, and so follow their renames and merges since `earlier`.
    fn follow_names(&mut self, earlier: &Schema) {
        let today = self.clone();
        let follow = |names: &mut Vec<String>, labels: &[Label]| {
            for name in names {
                let old = labels.iter().find(|old| old.name == *name && old.merged_into.is_none());
                old.and_then(|old| today.label(old.id)).inspect(|label| name.clone_from(&label.name));
            }
        };
        let rules = &mut self.constraints;
        rules.arcs.iter_mut().for_each(|rule| follow(&mut rule.labels, &earlier.arc_labels));
        let of_arcs = rules.arcs.iter_mut().flat_map(|rule| [&mut rule.from, &mut rule.to]);
        let of_features = self.features.iter_mut().map(|spec| &mut spec.labels);
        let lists = of_arcs.chain(of_features).chain([&mut rules.attached, &mut rules.one_arc_from]);
        lists.for_each(|names| follow(names, &earlier.labels));
    }

    pub fn renamed(&self, old: &str, new: &str) -> Result<Schema, String> {
        let id = self.usable(old)?.id;
        let mut wanted = self.as_wanted();
        wanted.iter_mut().filter(|label| label.0 == Some(id)).for_each(|label| label.1 = new.into());
        self.with_labels(&wanted)
    }

    /// `from` is retired, and work that carries it reads as `into`. Merging again changes nothing.
    pub fn merged(&self, from: &str, into: &str) -> Result<Schema, String> {
        let target = self.usable(into)?.id;
        let named = || self.labels.iter().filter(|label| label.name == from.trim());
        let Some(source) = named().find(|label| label.merged_into.is_none()).map(|label| label.id) else {
            let is_done = named().any(|label| label.merged_into == Some(target));
            return if is_done { Ok(self.clone()) } else { Err(self.lacks(from)) };
        };
        if source == target {
            return Err(format!("{} cannot be merged into itself.", from.trim()));
        }
        let mut wanted = self.as_wanted();
        wanted.retain(|label| label.0 != Some(source));
        let mut next = self.with_labels(&wanted)?;
        next.labels
            .iter_mut()
            .filter(|label| label.id == source)
            .for_each(|label| label.merged_into = Some(target));
        next.follow_names(self);
        Ok(next)
    }

    /// Work that was stored under the label reads as it again. What was submitted since keeps the other label.
    pub fn unmerged(&self, name: &str) -> Result<Schema, String> {
        let merged =
            self.labels.iter().find(|label| label.name == name.trim() && label.merged_into.is_some());
        let label = merged.ok_or_else(|| format!("No label named \"{name}\" has been merged."))?;
        let mut wanted = self.as_wanted();
        wanted.push((Some(label.id), label.name.clone(), label.description.clone()));
        self.with_labels(&wanted)
    }

    /// Gives work that was made under this version the names of a `later` one. Work with a name that this
    /// version lacks stays as it is.
    pub fn rename_for(&self, later: &Schema, annotation: &mut Annotation) {
        let mut encoded = annotation.clone();
        self.encode_labels(&mut encoded);
        let is_known = |name: &String| {
            self.labels.iter().any(|label| label.name == *name)
                || self.arc_labels.iter().any(|label| label.name == self.split_subtype(name).0)
        };
        if annotation.labels_mut().all(|name| is_known(name)) {
            later.decode_labels(&mut encoded);
            *annotation = encoded;
        }
    }

    fn as_wanted(&self) -> Vec<(Option<LabelId>, String, String)> {
        self.usable_labels()
            .map(|label| (Some(label.id), label.name.clone(), label.description.clone()))
            .collect()
    }

    fn usable(&self, name: &str) -> Result<&Label, String> {
        self.usable_labels().find(|label| label.name == name.trim()).ok_or_else(|| self.lacks(name))
    }

    fn lacks(&self, name: &str) -> String {
        format!("The layer has no label \"{name}\"; it has {}.", self.label_names().join(", "))
    }

    /// In stored `work`, gives a span back the merged label that every one of the stored `sources` had there, so
    /// that undoing the merge reaches work that only confirmed them.
    pub fn keep_merged_labels(&self, work: &mut Annotation, sources: &[Annotation]) {
        let reads_as = |stored: &str| stored.parse().ok().and_then(|id| self.label(id)).map(|label| label.id);
        let mut earlier: BTreeMap<_, Option<&String>> = BTreeMap::new();
        for span in sources.iter().flat_map(|source| &source.spans) {
            let known =
                earlier.entry((span.start, span.end, reads_as(&span.label))).or_insert(Some(&span.label));
            known.take_if(|known| **known != span.label);
        }
        for span in &mut work.spans {
            if let Some(Some(label)) = earlier.get(&(span.start, span.end, reads_as(&span.label))) {
                span.label.clone_from(label);
            }
        }
    }
}
