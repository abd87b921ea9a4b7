//! Whether work that was valid under one schema could be invalid, or unreadable, under the next.

use std::collections::BTreeSet;

use goldlens_model::{ArcRule, Label, Schema};

/// The first such change, other than of the style, in words that follow "would".
pub(super) fn tightening(old: &Schema, new: &Schema) -> Option<String> {
    let (was, is) = (&old.constraints, &new.constraints);
    let switches = [
        (old.links && !new.links, "remove links"),
        (old.chains && !new.chains, "remove chains"),
        (old.empty_spans && !new.empty_spans, "forbid empty spans"),
        (old.fragments && !new.fragments, "forbid fragments"),
        (old.context_spans && !new.context_spans, "forbid spans before the unit"),
        (!old.arc_labels.is_empty() && new.arc_labels.is_empty(), "remove arcs"),
        (was.subtypes && !is.subtypes, "forbid subtypes"),
        (!was.flat && is.flat, "forbid overlaps"),
        (!was.every_word && is.every_word, "ask for a span on every word"),
        (!was.tree && is.tree, "ask for a tree"),
        (is.tree && root_label(old) != root_label(new), "change the tree's root or its label"),
    ];
    let lost_referent = || old.referents.iter().find(|name| !new.referents.contains(name));
    let switched = switches.into_iter().find_map(|(holds, words)| holds.then(|| words.to_owned()));
    switched
        .or_else(|| lost_referent().map(|name| format!("remove the referent {name}")))
        .or_else(|| of_features(old, new))
        .or_else(|| of_labels(old, new))
        .or_else(|| of_arc_rules(old, new))
}

fn root_label(schema: &Schema) -> (Option<&String>, Option<u32>) {
    let root = schema.referents.first();
    (root, schema.usable_arc_labels().find(|label| Some(&label.name) == root).map(|label| label.id))
}

/// Each old label's name, with the name that its work has in the new schema.
fn carried<'a>(labels: &'a [Label], new: &'a Schema) -> impl Iterator<Item = (&'a String, &'a String)> {
    let own = labels.iter().filter(|label| label.merged_into.is_none());
    own.filter_map(|label| Some((&label.name, &new.label(label.id)?.name)))
}

fn of_features(old: &Schema, new: &Schema) -> Option<String> {
    old.features.iter().find_map(|was| {
        let name = &was.name;
        let Some(is) = new.feature(name) else { return Some(format!("remove the feature {name}")) };
        if is.kind != was.kind {
            return Some(format!("change the kind of {name}"));
        } else if let Some(tag) = was.tags.iter().find(|tag| !is.tags.contains(tag)) {
            return Some(format!("remove the tag {tag} of {name}"));
        }
        let lost = carried(&old.labels, new).find(|(then, now)| was.is_for(then) && !is.is_for(now));
        lost.map(|(label, _)| format!("take {name} away from {label}"))
    })
}

fn of_labels(old: &Schema, new: &Schema) -> Option<String> {
    let (was, is) = (&old.constraints, &new.constraints);
    carried(&old.labels, new).find_map(|(then, now)| {
        let was_required = |name| old.feature(name).is_some_and(|spec| spec.required && spec.is_for(then));
        let mut required = new.features.iter().filter(|spec| spec.required && spec.is_for(now));
        let needs_arc = (is.attached.contains(now) && !was.attached.contains(then))
            || (is.one_arc_from.contains(now) && !was.one_arc_from.contains(then));
        match required.find(|spec| !was_required(&spec.name)) {
            Some(spec) => Some(format!("require {} of {then}", spec.name)),
            None => needs_arc.then(|| format!("require an arc of {then}")),
        }
    })
}

/// It errs on the safe side: what an old rule allowed must be allowed by one new rule alone.
fn of_arc_rules(old: &Schema, new: &Schema) -> Option<String> {
    let ends: Vec<_> =
        carried(&old.labels, new).chain(old.referents.iter().map(|name| (name, name))).collect();
    let admits = |names: &[String], name: &String| names.is_empty() || names.contains(name);
    let today = |names: &[String]| -> BTreeSet<&String> {
        ends.iter().filter(|(then, _)| admits(names, then)).map(|(_, now)| *now).collect()
    };
    let (anything, new_rules) = (ArcRule::default(), &new.constraints.arcs);
    let within =
        |ends: &BTreeSet<&String>, names: &BTreeSet<&String>| names.is_empty() || ends.is_subset(names);
    let new_ends: Vec<[BTreeSet<&String>; 2]> =
        new_rules.iter().map(|rule| [&rule.from, &rule.to].map(|names| names.iter().collect())).collect();
    let heirs_of = |rule: &ArcRule| -> Vec<bool> {
        let (from, to) = (today(&rule.from), today(&rule.to));
        new_ends.iter().map(|[new_from, new_to]| within(&from, new_from) && within(&to, new_to)).collect()
    };
    let (heirs, unruled): (Vec<_>, _) =
        (old.constraints.arcs.iter().map(heirs_of).collect(), heirs_of(&anything));
    carried(&old.arc_labels, new).find_map(|(then, now)| {
        let applying: Vec<usize> =
            (0..new_rules.len()).filter(|at| admits(&new_rules[*at].labels, now)).collect();
        let is_kept = |heirs: &Vec<bool>| applying.is_empty() || applying.iter().any(|at| heirs[*at]);
        let old_rules = old.constraints.arcs.iter().zip(&heirs);
        let mut own = old_rules.filter(|(rule, _)| admits(&rule.labels, then)).peekable();
        let is_loose =
            if own.peek().is_none() { is_kept(&unruled) } else { own.all(|(_, heirs)| is_kept(heirs)) };
        (!is_loose).then(|| format!("narrow where {then} may run"))
    })
}
