//! Work in the browser names its labels, and a manager can rename, merge and retire them meanwhile.

use goldlens_model::{Annotation, LabelId, Schema, Task};

/// What each name stood for under some version of the schema.
pub type LabelNames = Vec<(String, LabelId)>;

/// Goes before an arc's label there, which a span's label may have as its name too. No name holds it.
const ARC: char = '\t';

/// Takes work from the names that it was made with to those of a newer schema.
pub struct Relabelling<'a> {
    old: LabelNames,
    schema: &'a Schema,
}

pub fn label_names(schema: &Schema) -> LabelNames {
    let of_spans = schema.labels.iter().map(|label| (label.name.clone(), label));
    let all = of_spans.chain(schema.arc_labels.iter().map(|label| (format!("{ARC}{}", label.name), label)));
    all.filter(|(_, label)| label.merged_into.is_none()).map(|(name, label)| (name, label.id)).collect()
}

impl Relabelling<'_> {
    pub fn new(old: LabelNames, schema: &Schema) -> Relabelling<'_> {
        Relabelling { old, schema }
    }

    pub fn between<'a>(old: &Schema, schema: &'a Schema) -> Relabelling<'a> {
        Relabelling::new(label_names(old), schema)
    }

    /// Keeps every span, and their order.
    pub fn rename(&self, annotation: &mut Annotation) {
        self.encode(annotation);
        annotation.labels_mut().for_each(|label| self.schema.decode_label(label));
    }

    /// Reads the work as the server reads what it has stored: stacked spans that a merge made alike become one.
    pub fn apply(&self, annotation: &mut Annotation) {
        self.encode(annotation);
        self.schema.decode_labels(annotation);
    }

    fn encode(&self, annotation: &mut Annotation) {
        for name in annotation.spans.iter_mut().map(|span| &mut span.label) {
            if let Some((_, id)) = self.old.iter().find(|(old, _)| old == name) {
                *name = id.to_string();
            }
        }
        for arc in &mut annotation.arcs {
            let encoded = |(base, subtype): (&str, &str)| {
                let (_, id) = self.old.iter().find(|(old, _)| old.strip_prefix(ARC) == Some(base))?;
                Some(format!("{id}{subtype}"))
            };
            let split = arc.label.split_at(arc.label.find(':').unwrap_or(0));
            if let Some(label) = encoded((&arc.label, "")).or_else(|| encoded(split)) {
                arc.label = label;
            }
        }
    }

    pub fn apply_to_task(&self, task: &mut Task) {
        let drafts = task.draft.iter_mut().chain(&mut task.submitted).map(|draft| &mut draft.annotation);
        task.versions.iter_mut().chain(&mut task.suggestions).chain(drafts).for_each(|work| self.apply(work));
    }
}

/// What someone at work should be told. Nothing, where only descriptions changed.
pub fn news(old: &Schema, schema: &Schema) -> Option<String> {
    let mut lines = Vec::new();
    for label in old.usable_labels().chain(old.usable_arc_labels()) {
        match schema.label(label.id) {
            Some(now) if !now.retired && now.name == label.name => {}
            Some(now) if !now.retired => lines.push(format!("{} is now {}.", label.name, now.name)),
            _ => lines.push(format!("{} is retired: its mentions need another label.", label.name)),
        }
    }
    let ids = |schema: &Schema| schema.usable_labels().map(|label| label.id).collect::<Vec<_>>();
    let (before, now) = (ids(old), ids(schema));
    let added = schema.usable_labels().filter(|label| !before.contains(&label.id));
    lines.extend(added.map(|label| format!("{} is new.", label.name)));
    if before.iter().zip(&now).any(|(before, now)| before != now) {
        lines.push("Some labels have other keys now.".into());
    }
    (!lines.is_empty()).then(|| lines.join(" "))
}

#[cfg(test)]
mod tests {
    use goldlens_model::Style;

    use super::*;
    use crate::samples::{merged, parse, schema};

    #[test]
    fn swapped_names_follow_their_labels() {
        let wanted = [(Some(1), "ORG".into(), String::new()), (Some(2), "PER".into(), String::new())];
        let mut work = parse("[a|PER] [b|ORG]").1;
        Relabelling::between(&schema(), &schema().with_labels(&wanted).unwrap()).apply(&mut work);
        assert_eq!(work, parse("[a|ORG] [b|PER]").1);
    }

    #[test]
    fn a_merge_makes_one_of_stacked_mentions_and_is_told() {
        let mut work = parse("[[a|PER]|ORG] [b|ORG]").1;
        Relabelling::between(&schema(), &Schema { style: Style::Nested, ..merged() }).apply(&mut work);
        assert_eq!(work, parse("[a|PER] [b|PER]").1);
        assert_eq!(news(&schema(), &merged()).unwrap(), "ORG is now PER. Some labels have other keys now.");
        assert_eq!(news(&schema(), &schema()), None);
    }
}
