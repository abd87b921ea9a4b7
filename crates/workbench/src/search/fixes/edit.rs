//! What a fix does to one unit. The preview and the fix itself both ask here.

use std::collections::BTreeSet;

use goldlens_model::{Annotation, Label, LabelId, LayerKind, Link, Schema, Span, unfinished, validate};

use super::{FixAction, FixChange, HitId, Swaps, rechoosing, relabelled_in};
use crate::db::{Json, Source, json, query};
use crate::search::choices::{Choice, choices};
use crate::search::concordance::{choice_name, label_named, parse_link};
use crate::unit::{Unit, UnitText, normalised, select_unit};
use crate::{Error, Result};

pub const BEING_CORRECTED: &str = "Someone is correcting this unit.";
pub const NOT_GOLD: &str =
    "The unit is no longer gold: it was reopened, withdrawn, or replaced when a break was mended.";
const CHANGED: &str = "The unit's gold has changed since it was shown.";

/// A change that has been checked against the schema.
#[derive(Clone)]
pub struct Edit {
    pub action: FixAction,
    pub label: Option<Label>,
    pub link: Option<Link>,
    /// In a linguistic layer, the value of the new choice.
    value: Option<String>,
    /// With retired labels allowed, since earlier work keeps them.
    pub schema: Schema,
    /// In a relinking by link, in place of `link`.
    pub swaps: Swaps,
}

/// A unit with its text, and its gold in offsets from its start. Labels stay ids, so a merge can still be undone.
pub struct Subject {
    pub unit: Unit,
    pub text: UnitText,
    pub gold: Annotation,
}

pub struct Edited {
    pub gold: Annotation,
    /// For each hit, why it is left out, if it is.
    pub refusals: Vec<Option<String>>,
}

impl Subject {
    /// Those of the units that are in the layer and released.
    pub async fn read(
        source: &mut impl Source,
        layer: i64,
        schema: &Schema,
        units: Vec<i64>,
    ) -> Result<Vec<Subject>> {
        let rows = query!(
            select_unit!(
                ", (SELECT body FROM decision WHERE id = u.decision)",
                "WHERE u.id = ANY($1) AND (SELECT state FROM batch WHERE id = u.batch) = 'released' ORDER BY u.id"
            ),
            units
        );
        let mut subjects = Vec::new();
        for (unit, gold) in rows.all::<(Unit, Option<Json<Annotation>>)>(source).await? {
            if unit.layer == layer {
                let mut gold = gold.map(|Json(gold)| gold).unwrap_or_default();
                gold.shift(-unit.range.start);
                subjects.push(Subject { text: unit.text_for(source, schema).await?, gold, unit });
            }
        }
        Ok(subjects)
    }

    pub fn choices(&self, kind: LayerKind) -> Vec<Choice<'_>> {
        choices(kind, &self.text.indexed(), &self.gold)
    }
}

impl Edited {
    /// The body of the unit's next decision.
    pub fn body(mut self, unit: &Unit) -> String {
        self.gold.shift(unit.range.start);
        json(&normalised(self.gold))
    }
}

impl Edit {
    pub fn new(schema: &Schema, change: &FixChange) -> Result<Edit> {
        let given = |field: &Option<String>| {
            field.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(String::from)
        };
        let is_choice = schema.kind != LayerKind::Entities && relabelled_in(schema.kind).is_some();
        if let Some(typed) = given(&change.label).filter(|_| is_choice && change.action == FixAction::Relabel)
        {
            let (label, value) = rechoosing::parse(schema, &typed)?;
            return Edit::of(schema, change.action, label, Some(&value));
        }
        if schema.kind != LayerKind::Entities {
            return Edit::of(schema, change.action, None, None);
        }
        let label = given(&change.label).map(|name| label_named(schema, &name)).transpose()?;
        Edit::of(schema, change.action, label, given(&change.link).as_deref())
    }

    /// As a fix is stored: in a linguistic layer, `link` is the value of the choice.
    pub fn of(
        schema: &Schema,
        action: FixAction,
        label: Option<LabelId>,
        link: Option<&str>,
    ) -> Result<Edit> {
        let label = label.and_then(|id| schema.label(id)).cloned();
        let (takes_label, takes_link) = (action.takes_label(), action.takes_link());
        let is_linguistic = schema.kind != LayerKind::Entities;
        let (value, link) = if is_linguistic { (link.map(String::from), None) } else { (None, link) };
        let is_sound = match action {
            FixAction::Reopen => true,
            FixAction::Relabel => relabelled_in(schema.kind).is_some(),
            _ => !is_linguistic,
        };
        let faults = [
            (
                !is_sound,
                "That fix could break this layer's structure. Correct the units one by one, or reopen them.",
            ),
            (takes_label && label.is_none() && value.is_none(), "Choose a label."),
            (!takes_label && label.is_some(), "Only relabelling and marking take a label."),
            (!takes_link && link.is_some(), "Only relinking and marking take a link."),
            (label.as_ref().is_some_and(|label| label.retired), "That label is retired."),
            (!schema.links && (link.is_some() || action == FixAction::Relink), "This layer has no links."),
        ];
        if let Some((_, fault)) = faults.into_iter().find(|(applies, _)| *applies) {
            return Err(Error::invalid(fault));
        }
        let mut schema = schema.clone();
        schema.labels.iter_mut().chain(&mut schema.arc_labels).for_each(|label| label.retired = false);
        Ok(Edit {
            action,
            label,
            link: link.map(parse_link).transpose()?,
            value,
            schema,
            swaps: Swaps::default(),
        })
    }

    pub fn swapping(self, swaps: Swaps) -> Edit {
        Edit { swaps, ..self }
    }

    /// What a fix keeps beside its label.
    pub fn stored_link(&self) -> Option<String> {
        self.swaps.targets().or_else(|| self.link.as_ref().map(Link::to_string).or(self.value.clone()))
    }

    /// The new choice in words.
    pub fn chosen(&self) -> Option<String> {
        let (label, value) = (&self.label_id(), self.value.clone()?);
        Some(choice_name(&self.schema, &Choice { label, value, ..Choice::default() }))
    }

    pub fn apply(&self, subject @ Subject { unit, text, gold }: &Subject, hits: &[HitId]) -> Edited {
        let choices = &subject.choices(self.schema.kind);
        let refusal = |hit: &HitId| match unit.decision {
            None => Some(NOT_GOLD),
            Some(decision) if decision != hit.decision => Some(CHANGED),
            Some(_) if unit.state.reviewer.is_some() => Some(BEING_CORRECTED),
            Some(_) if self.value.is_some() => self.choice_misfit(gold, choice_of(choices, hit)),
            Some(_) => self.misfit(gold, hit),
        };
        let mut refusals: Vec<Option<String>> =
            hits.iter().map(|hit| refusal(hit).map(String::from)).collect();
        let sensible: Vec<usize> = (0..hits.len()).filter(|place| refusals[*place].is_none()).collect();
        if sensible.is_empty() || self.action == FixAction::Reopen {
            return Edited { gold: gold.clone(), refusals };
        }
        // Hits nearly always fit together. A group that does not is halved, down to those at fault.
        let (mut taken, mut groups) = (Vec::<usize>::new(), vec![sensible.as_slice()]);
        let lacking = self.lacking(text, &self.decoded(gold.clone()));
        while let Some(group) = groups.pop() {
            let tried: Vec<&HitId> = taken.iter().chain(group).map(|place| &hits[*place]).collect();
            match (self.fault(text, &lacking, self.with(gold, choices, &tried)), group) {
                (None, _) => taken.extend(group),
                (fault, [place]) => refusals[*place] = fault,
                _ => groups.extend(group.chunks(group.len().div_ceil(2)).rev()),
            }
        }
        let mut new = self.with(gold, choices, &Vec::from_iter(taken.iter().map(|place| &hits[*place])));
        if self.swaps.is_empty() {
            crate::lenses::keep_overrides(gold, &mut new);
        }
        Edited { gold: new, refusals }
    }

    /// Why the action makes no sense for this hit.
    fn misfit(&self, gold: &Annotation, hit: &HitId) -> Option<&'static str> {
        match (self.action, span_of(gold, hit)) {
            (FixAction::Reopen, _) | (FixAction::Mark, None) => None,
            (FixAction::Mark, Some(_)) => Some("These words are marked already."),
            (_, None) => Some("These words are not a mention of their own."),
            (FixAction::Relabel, Some(span)) => {
                (self.label.as_ref().is_some_and(|label| label.name == self.name_of(span)))
                    .then_some("It has that label already.")
            }
            (FixAction::Relink, Some(span)) if !self.swaps.is_empty() => {
                (self.swaps.apply(hit, span) == *span).then_some("It no longer has that link.")
            }
            (FixAction::Relink, Some(span)) => (span.link.as_ref().map(Link::resolved)
                == self.link.as_ref().map(Link::resolved))
            .then_some("It is linked that way already."),
            (FixAction::Unmark, Some(_)) => None,
        }
    }

    fn choice_misfit(&self, gold: &Annotation, choice: Option<&Choice>) -> Option<&'static str> {
        let Some(choice) = choice else { return Some("Nothing was chosen on exactly these words.") };
        let is_so = Some(choice_name(&self.schema, choice)) == self.chosen();
        is_so.then_some("It is that way already.").or(rechoosing::obstacle(self.schema.kind, gold, choice))
    }

    /// What stands at a hit afterwards.
    pub fn outcome(&self, hit: &HitId, old: Option<&Span>) -> Option<Span> {
        match self.action {
            FixAction::Mark => Some(Span::new(hit.range, self.label_id()).linked(self.link.clone())),
            FixAction::Relabel => Some(Span { label: self.label_id(), ..old?.clone() }),
            FixAction::Relink if !self.swaps.is_empty() => Some(self.swaps.apply(hit, old?)),
            FixAction::Relink => {
                let mut span = old?.clone().linked(self.link.clone());
                let entity = span.entity();
                span.other_links
                    .retain(|other| entity.as_ref().is_some_and(|entity| *entity != other.resolved()));
                Some(span)
            }
            FixAction::Unmark | FixAction::Reopen => None,
        }
    }

    fn with(&self, old: &Annotation, choices: &[Choice], hits: &[&HitId]) -> Annotation {
        let mut new = old.clone();
        if let Some(value) = &self.value {
            for choice in hits.iter().filter_map(|hit| choice_of(choices, hit)) {
                rechoosing::replace(self.schema.kind, &mut new, choice, &self.label_id(), value);
            }
            return new;
        }
        let mut stays = vec![true; old.spans.len()];
        for hit in hits {
            let before = span_of(old, hit);
            match (hit.span.filter(|_| before.is_some()), self.outcome(hit, before)) {
                (Some(position), Some(span)) => new.spans[position as usize] = span,
                (Some(position), None) => stays[position as usize] = false,
                (None, span) => new.spans.extend(span),
            }
        }
        let mut stays = stays.into_iter();
        new.retain_spans(|_| stays.next().unwrap_or(true));
        new
    }

    /// What the gold was `lacking` before, as under an older schema, is no fault of the fix.
    fn fault(&self, text: &UnitText, lacking: &BTreeSet<String>, gold: Annotation) -> Option<String> {
        let gold = self.decoded(gold);
        let problems = validate(&self.schema, &text.indexed(), text.range(), &gold);
        let problem = problems.first().map(ToString::to_string);
        let problem = problem.or_else(|| self.lacking(text, &gold).difference(lacking).next().cloned());
        problem.map(|problem| format!("The gold would not be valid: {problem}."))
    }

    fn lacking(&self, text: &UnitText, gold: &Annotation) -> BTreeSet<String> {
        let problems = unfinished(&self.schema, &text.indexed(), &text.tokens(), gold);
        problems.into_iter().map(|problem| problem.message).collect()
    }

    fn decoded(&self, mut gold: Annotation) -> Annotation {
        self.schema.decode_labels(&mut gold);
        gold
    }

    fn label_id(&self) -> String {
        self.label.as_ref().map(|label| label.id.to_string()).unwrap_or_default()
    }

    /// Today's name of a span's label.
    pub fn name_of(&self, span: &Span) -> String {
        let mut label = span.label.clone();
        self.schema.decode_label(&mut label);
        label
    }
}

pub fn choice_of<'a>(choices: &'a [Choice<'a>], hit: &HitId) -> Option<&'a Choice<'a>> {
    choices.get(hit.span? as usize)
}

pub fn span_of<'a>(gold: &'a Annotation, hit: &HitId) -> Option<&'a Span> {
    gold.spans.get(hit.span? as usize)
}
