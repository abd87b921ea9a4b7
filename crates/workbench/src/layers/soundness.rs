//! What a schema must be like for work in it to be possible. Each fault names its key in a definition.

use std::collections::BTreeSet;

use goldlens_model::vocabulary::{MENTION, REFERS_TO, ROOT};
use goldlens_model::{FeatureKind, FeatureSpec, Label, LayerKind, Schema, Style, limits};

use crate::{Error, Result};

const MOST_FEATURES: usize = 50;
const MOST_TAGS: usize = 2000;
const MOST_REFERENTS: usize = 50;
const MOST_RULES: usize = 100;
const DESCRIPTION_CHARS: usize = 4000;
const FAULTS_SHOWN: usize = 20;

#[derive(Default)]
struct Faults(Vec<String>);

pub(super) fn unsound(problems: Vec<String>) -> Error {
    Error::Invalid { message: "The layer cannot be defined in this way.".into(), problems }
}

pub(crate) fn check_schema(schema: &Schema) -> Result<()> {
    let mut faults = Faults::default();
    faults.of_sizes(schema);
    if faults.0.is_empty() {
        faults.of_kind(schema);
        faults.of_features(schema);
        faults.of_arcs(schema);
        faults.of_rules(schema);
    }
    if faults.0.is_empty() { Ok(()) } else { Err(unsound(faults.0)) }
}

/// The span labels and the arc labels that a kind's editor knows by name.
pub(super) fn needed_labels(kind: LayerKind) -> (Vec<String>, Vec<String>) {
    let labels = match kind {
        LayerKind::Entities => Vec::new(),
        LayerKind::Coreference => vec![MENTION.into()],
        _ => Schema::of_kind(kind).label_names(),
    };
    match kind {
        LayerKind::Dependencies => (labels, vec![ROOT.into()]),
        LayerKind::ZeroAnaphora => (labels, vec![REFERS_TO.into()]),
        _ => (labels, Vec::new()),
    }
}

impl Faults {
    fn add(&mut self, is_fault: bool, place: &str, fault: &str) {
        if is_fault && self.0.len() < FAULTS_SHOWN {
            self.0.push(format!("{place}: {fault}"));
        }
    }

    fn of_sizes(&mut self, schema: &Schema) {
        let rules = &schema.constraints;
        let tags = schema.features.iter().map(|spec| spec.tags.len()).max().unwrap_or(0);
        let of_arcs = rules.arcs.iter().flat_map(|rule| [&rule.labels, &rule.from, &rule.to]);
        let lists = of_arcs.chain(schema.features.iter().map(|spec| &spec.labels));
        let names = lists.chain([&rules.attached, &rules.one_arc_from]).map(Vec::len).max().unwrap_or(0);
        for (place, what, count, most) in [
            ("features", "features", schema.features.len(), MOST_FEATURES),
            ("features", "tags in one feature", tags, MOST_TAGS),
            ("referents", "referents", schema.referents.len(), MOST_REFERENTS),
            ("constraints.arcs", "rules", rules.arcs.len(), MOST_RULES),
            ("constraints", "names in one list", names, limits::LABELS + MOST_REFERENTS),
        ] {
            self.add(count > most, place, &format!("there are {count} {what}; keep to {most}"));
        }
        for label in schema.usable_labels().chain(schema.usable_arc_labels()) {
            let is_long = label.description.chars().count() > DESCRIPTION_CHARS;
            let fault =
                format!("keep its description to {DESCRIPTION_CHARS} characters; the guideline holds more");
            self.add(is_long, &format!("the label {}", label.name), &fault);
        }
    }

    fn of_kind(&mut self, schema: &Schema) {
        if schema.kind == LayerKind::Entities {
            return;
        }
        let (preset, kind) = (Schema::of_kind(schema.kind), schema.kind.name());
        let mut keep = |is_kept: bool, place: &str, what: &str| {
            self.add(
                !is_kept,
                place,
                &format!("the editor of {kind} needs {what}; keep it as in the preset"),
            );
        };
        let (labels, arc_labels) = needed_labels(schema.kind);
        for (place, needed, there) in
            [("labels", labels, &schema.labels), ("arc_labels", arc_labels, &schema.arc_labels)]
        {
            for name in needed {
                let is_kept = there.iter().any(|label| label.name == name && !label.retired);
                keep(is_kept, place, &format!("the label \"{name}\""));
            }
        }
        for spec in &preset.features {
            let takers = || preset.labels.iter().filter(|label| spec.is_for(&label.name));
            let is_like =
                |own: &FeatureSpec| own.kind == spec.kind && takers().all(|label| own.is_for(&label.name));
            keep(
                schema.feature(&spec.name).is_some_and(is_like),
                "features",
                &format!("the feature \"{}\"", spec.name),
            );
        }
        let (own, rules) = (&schema.constraints, &preset.constraints);
        keep(schema.style == Style::Nested, "style", "the nested style");
        keep(schema.chains == preset.chains, "chains", &preset.chains.to_string());
        keep(
            schema.arc_labels.is_empty() == preset.arc_labels.is_empty(),
            "arc_labels",
            "arcs only where the preset has them",
        );
        keep(own.tree == rules.tree, "constraints.tree", &rules.tree.to_string());
        keep(own.flat || !rules.flat, "constraints.flat", "true");
        keep(own.every_word || !rules.every_word, "constraints.every_word", "true");
        for (place, needed, there) in [
            ("constraints.attached", &rules.attached, &own.attached),
            ("constraints.one_arc_from", &rules.one_arc_from, &own.one_arc_from),
        ] {
            needed.iter().for_each(|name| keep(there.contains(name), place, &format!("\"{name}\"")));
        }
        if schema.kind == LayerKind::Dependencies {
            keep(schema.referents == preset.referents, "referents", "\"root\" alone");
        } else if schema.kind == LayerKind::ZeroAnaphora {
            keep(schema.empty_spans, "empty_spans", "true");
            keep(schema.context_spans, "context_spans", "true");
        }
        for spec in
            schema.features.iter().filter(|spec| spec.required && preset.feature(&spec.name).is_none())
        {
            let fault = format!("the editor of {kind} cannot fill it in, so it cannot be required");
            self.add(true, &format!("the feature {}", spec.name), &fault);
        }
    }

    fn of_features(&mut self, schema: &Schema) {
        self.of_new_names("features", schema.features.iter().map(|spec| &spec.name));
        for (index, spec) in schema.features.iter().enumerate() {
            let place = |key: &str| format!("features[{index}].{key}");
            let is_text = spec.kind == FeatureKind::Text;
            self.add(
                is_text && !spec.tags.is_empty(),
                &place("tags"),
                "text has no tags; remove them, or make its kind \"tag\"",
            );
            self.add(
                !is_text && spec.tags.is_empty(),
                &place("tags"),
                "there are none; list some, or make its kind \"text\"",
            );
            self.of_new_names(&place("tags"), spec.tags.iter());
            let is_untypable = |tag: &&String| tag.contains(|c: char| c.is_whitespace() || "+/".contains(c));
            for tag in spec.tags.iter().filter(is_untypable) {
                let fault = format!(
                    "segments are typed as form/TAG+form/TAG, so write \"{tag}\" without spaces, + or /"
                );
                self.add(spec.kind == FeatureKind::Segments, &place("tags"), &fault);
            }
            self.of_known_names(&place("labels"), &spec.labels, &schema.labels, &[]);
        }
    }

    fn of_arcs(&mut self, schema: &Schema) {
        let (rules, has_arcs) = (&schema.constraints, !schema.arc_labels.is_empty());
        let fault = "arcs, chains and attached spans need the style \"nested\"";
        self.add(schema.has_references() && schema.style == Style::Min, "style", fault);
        for (place, is_on) in [
            ("referents", !schema.referents.is_empty()),
            ("context_spans", schema.context_spans),
            ("constraints.tree", rules.tree),
            ("constraints.subtypes", rules.subtypes),
            ("constraints.attached", !rules.attached.is_empty()),
            ("constraints.one_arc_from", !rules.one_arc_from.is_empty()),
            ("constraints.arcs", !rules.arcs.is_empty()),
        ] {
            self.add(
                is_on && !has_arcs,
                place,
                "this is about arcs, and there are none; add arc labels, or leave it out",
            );
        }
        let fault = "a tree hangs from the first referent, and there is none; add one, such as \"root\"";
        self.add(rules.tree && schema.referents.is_empty(), "constraints.tree", fault);
        let fault = "in a tree some spans have no arc leaving them; leave out this or \"tree\"";
        let all_point = schema.usable_labels().all(|label| rules.one_arc_from.contains(&label.name));
        self.add(rules.tree && all_point, "constraints.one_arc_from", fault);
        self.of_new_names("referents", schema.referents.iter());
        for name in &schema.referents {
            let is_label =
                schema.labels.iter().any(|label| label.name == *name && label.merged_into.is_none());
            self.add(is_label, "referents", &format!("\"{name}\" is also a label; rename one of them"));
            let is_id = name.strip_prefix('s').is_some_and(|number| number.parse::<u32>().is_ok());
            self.add(
                is_id,
                "referents",
                &format!("\"{name}\" is how spans are numbered; choose another name"),
            );
        }
    }

    fn of_rules(&mut self, schema: &Schema) {
        let rules = &schema.constraints;
        self.of_known_names("constraints.attached", &rules.attached, &schema.labels, &[]);
        self.of_known_names("constraints.one_arc_from", &rules.one_arc_from, &schema.labels, &[]);
        for (index, rule) in rules.arcs.iter().enumerate() {
            let place = |key: &str| format!("constraints.arcs[{index}].{key}");
            self.of_known_names(&place("labels"), &rule.labels, &schema.arc_labels, &[]);
            self.of_known_names(&place("from"), &rule.from, &schema.labels, &schema.referents);
            self.of_known_names(&place("to"), &rule.to, &schema.labels, &schema.referents);
        }
        for name in &rules.one_arc_from {
            let admits = |names: &[String], name: &String| names.is_empty() || names.contains(name);
            let may_leave = |label: &Label| {
                let mut own = rules.arcs.iter().filter(|rule| admits(&rule.labels, &label.name)).peekable();
                own.peek().is_none() || own.any(|rule| admits(&rule.from, name))
            };
            let is_stuck = !rules.arcs.is_empty() && !schema.usable_arc_labels().any(may_leave);
            let fault = format!("no rule lets an arc leave \"{name}\"; add it to a rule's \"from\"");
            self.add(is_stuck, "constraints.one_arc_from", &fault);
        }
    }

    fn of_new_names<'a>(&mut self, place: &str, names: impl Iterator<Item = &'a String>) {
        let mut seen = BTreeSet::new();
        for name in names {
            let fits = (1..=limits::LABEL_CHARS).contains(&name.chars().count());
            if !fits || name.trim() != name || name.contains(char::is_control) {
                let fault = format!(
                    "{} cannot be a name; use 1 to {} characters, with no space around them",
                    shown(name),
                    limits::LABEL_CHARS
                );
                self.add(true, place, &fault);
            } else if !seen.insert(name) {
                self.add(true, place, &format!("\"{name}\" is there twice; remove one"));
            }
        }
    }

    fn of_known_names(&mut self, place: &str, names: &[String], labels: &[Label], referents: &[String]) {
        let labels = labels.iter().filter(|label| label.merged_into.is_none()).map(|label| &label.name);
        let known: Vec<&str> = labels.chain(referents).map(String::as_str).collect();
        if let Some(name) = names.iter().find(|name| !known.contains(&name.as_str())) {
            let fault =
                format!("{} is not defined; add it, or choose from: {}", shown(name), known.join(", "));
            self.add(!known.is_empty(), place, &fault);
        }
    }
}

fn shown(name: &str) -> String {
    format!("\"{}\"", name.chars().take(2 * limits::LABEL_CHARS).collect::<String>())
}
