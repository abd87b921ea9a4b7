//! What a fix does to one unit. The preview and the fix itself both ask here.

use goldlens_model::{Annotation, IndexedText, Label, LabelId, Link, Range, Schema, Span, validate};

use super::{FixAction, FixChange, HitId};
use crate::db::{Json, Source, json, query};
use crate::search::concordance::{label_named, parse_link};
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
    /// With retired labels allowed, since earlier work keeps them.
    schema: Schema,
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
    pub async fn read(source: &mut impl Source, layer: i64, units: Vec<i64>) -> Result<Vec<Subject>> {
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
                subjects.push(Subject { text: unit.text(source).await?, gold, unit });
            }
        }
        Ok(subjects)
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
        let label = given(&change.label).map(|name| label_named(schema, &name)).transpose()?;
        Edit::of(schema, change.action, label, given(&change.link).as_deref())
    }

    pub fn of(
        schema: &Schema,
        action: FixAction,
        label: Option<LabelId>,
        link: Option<&str>,
    ) -> Result<Edit> {
        let label = label.and_then(|id| schema.label(id)).cloned();
        let (takes_label, takes_link) = (action.takes_label(), action.takes_link());
        let faults = [
            (takes_label && label.is_none(), "Choose a label."),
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
        Ok(Edit { action, label, link: link.map(parse_link).transpose()?, schema })
    }

    pub fn apply(&self, Subject { unit, text, gold }: &Subject, hits: &[HitId]) -> Edited {
        let refusal = |hit: &HitId| match unit.decision {
            None => Some(NOT_GOLD),
            Some(decision) if decision != hit.decision => Some(CHANGED),
            Some(_) if unit.state.reviewer.is_some() => Some(BEING_CORRECTED),
            Some(_) => self.misfit(gold, hit),
        };
        let mut refusals: Vec<Option<String>> =
            hits.iter().map(|hit| refusal(hit).map(String::from)).collect();
        let sensible: Vec<usize> = (0..hits.len()).filter(|place| refusals[*place].is_none()).collect();
        if sensible.is_empty() || self.action == FixAction::Reopen {
            return Edited { gold: gold.clone(), refusals };
        }
        // Hits nearly always fit together. A group that does not is halved, down to those at fault.
        let (indexed, mut taken, mut groups) =
            (text.indexed(), Vec::<usize>::new(), vec![sensible.as_slice()]);
        while let Some(group) = groups.pop() {
            let tried: Vec<&HitId> = taken.iter().chain(group).map(|place| &hits[*place]).collect();
            match (self.fault(&indexed, text.range(), self.with(gold, &tried)), group) {
                (None, _) => taken.extend(group),
                (fault, [place]) => refusals[*place] = fault,
                _ => groups.extend(group.chunks(group.len().div_ceil(2)).rev()),
            }
        }
        let mut new = self.with(gold, &Vec::from_iter(taken.iter().map(|place| &hits[*place])));
        crate::lenses::keep_overrides(gold, &mut new);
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
            (FixAction::Relink, Some(span)) => (span.entity() == self.link.as_ref().map(Link::resolved))
                .then_some("It is linked that way already."),
            (FixAction::Unmark, Some(_)) => None,
        }
    }

    /// What stands at a hit afterwards.
    pub fn outcome(&self, hit: &HitId, old: Option<&Span>) -> Option<Span> {
        match self.action {
            FixAction::Mark => Some(Span::new(hit.range, self.label_id()).linked(self.link.clone())),
            FixAction::Relabel => Some(Span { label: self.label_id(), ..old?.clone() }),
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

    fn with(&self, old: &Annotation, hits: &[&HitId]) -> Annotation {
        let mut new = old.clone();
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

    fn fault(&self, text: &IndexedText, unit: Range, mut gold: Annotation) -> Option<String> {
        self.schema.decode_labels(&mut gold);
        let problems = validate(&self.schema, text, unit, &gold);
        problems.first().map(|problem| format!("The gold would not be valid: {problem}."))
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

pub fn span_of<'a>(gold: &'a Annotation, hit: &HitId) -> Option<&'a Span> {
    gold.spans.get(hit.span? as usize)
}
