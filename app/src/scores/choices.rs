//! The forms that choose what is scored, and the line that says what was.

use goldlens_model::LayerKind;
use goldlens_workbench::{ScoreSetting, scored_lens_title};

use super::trail::Trail;
use crate::Feedback;
use crate::blocks::tucked_away;
use crate::form::{Input, hidden};
use crate::view::*;
use crate::wording::{amount, time};

/// A field, its label, and its options: each a value and a name.
pub(super) type Choice = (&'static str, &'static str, Vec<(String, String)>);

pub(super) fn named_as_they_are(names: &[String]) -> Vec<(String, String)> {
    names.iter().map(|name| (name.clone(), name.clone())).collect()
}

/// A form of selects, which keeps the page's other choices. One with nothing to choose is left out.
pub(super) fn chooser(trail: &Trail, (id, button): (&str, &str), choices: Vec<Choice>) -> Html {
    let (selects, kept) = controls(trail, id, choices);
    let button = view! { <button class="button">{button.to_owned()}</button> };
    (!selects.is_empty())
        .then(|| view! { <form method="get" class="row score-choices">{kept}{selects}{button}</form> })
        .rendered()
}

/// The selects, and the hidden fields.
pub(super) fn controls(trail: &Trail, id: &str, mut choices: Vec<Choice>) -> (Vec<Html>, Vec<Html>) {
    choices.retain(|(.., options)| options.len() > 1);
    let (feedback, pairs) = (Feedback::default(), trail.pairs());
    let kept = pairs.iter().filter(|(name, _)| choices.iter().all(|choice| choice.0 != *name));
    let kept = kept.map(|(name, value)| hidden(name, value)).collect();
    let selects = choices.into_iter().map(|(name, label, options)| {
        let value = pairs.iter().find(|(known, _)| *known == name).map_or("", |(_, value)| value);
        feedback.form(id).select(Input { value, ..Input::new(name, label) }, options)
    });
    (selects.collect(), kept)
}

/// What all pages of scores let one choose, after the page's `own`.
pub(super) fn setting_form(trail: &Trail, setting: &ScoreSetting, own: Vec<Choice>) -> Html {
    let or_default = |default: &str, names: &[String]| {
        [(String::new(), default.to_owned())].into_iter().chain(named_as_they_are(names)).collect()
    };
    let unlisted = Some(&setting.measure).filter(|chosen| !setting.measures.contains(chosen));
    let measures = setting.measures.iter().chain(unlisted).map(|it| (it.name.clone(), it.title.clone()));
    let lenses = setting.lenses.iter().map(|lens| (lens.clone(), scored_lens_title(lens)));
    let shared = [
        ("measure", "Measure", measures.collect()),
        ("lens", "Lens", lenses.collect()),
        ("release", "Gold", or_default("As it is now", &setting.releases)),
        ("set", "Documents", or_default("All", &setting.sets)),
    ];
    chooser(trail, ("setting", "Show"), own.into_iter().chain(shared).collect())
}

pub(super) fn rules_form(trail: &Trail) -> Html {
    let options =
        |options: [(&str, &str); 2]| options.map(|(value, name)| (value.into(), name.into())).into();
    let rule = [("", "Every answer"), ("semeval2015", "Only those on the gold’s fragments (SemEval-2015)")];
    let has_rule = matches!(trail.layer.schema.kind, LayerKind::Entities | LayerKind::Senses);
    let rule = has_rule.then(|| ("rule", "Answers that count", options(rule)));
    let unanswered = options([("", "Counts as missed"), ("left_out", "Is left out")]);
    let choices = rule.into_iter().chain([("unanswered", "Gold that a run has not answered", unanswered)]);
    let is_changed = !trail.query.rule.is_empty() || !trail.query.unanswered.is_empty();
    tucked_away("Rules of scoring", is_changed, chooser(trail, ("rules", "Score again"), choices.collect()))
}

/// Which gold the figures are of, by which rules, and when they were worked out.
pub(super) fn basis(trail: &Trail, setting: &ScoreSetting) -> Html {
    let (gold, query) = (setting.gold, &trail.query);
    let whose = if query.release.is_empty() { "layer" } else { "release" };
    let facts = [
        Some(format!("The {whose} has {}.", amount(gold.units, "gold unit"))),
        (gold.not_gold > 0)
            .then(|| format!("Not gold, and so not scored: {}.", amount(gold.not_gold, "unit"))),
        (gold.unverified > 0).then(|| {
            format!("MAX and OMAX rest on {}.", amount(gold.unverified, "unverified lens proposal"))
        }),
        (query.rule == "semeval2015").then(|| "Only answers on the gold’s fragments count.".into()),
        (query.unanswered == "left_out").then(|| "Gold that a run has not answered is left out.".into()),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let stale = setting
        .stale
        .then(|| view! { " "<strong>"The gold may have changed since: reload for newer figures."</strong> });
    view! { <p class="muted note">{facts}" Scored "{time(setting.scored_at)}"."{stale}</p> }.rendered()
}
