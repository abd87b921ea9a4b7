//! Relabelling in a linguistic layer. It changes what was chosen on words, and never a span's place or an arc's ends.

use goldlens_model::vocabulary::{MORPHEMES, OTHER_SENSES, SENSE};
use goldlens_model::{Annotation, Feature, LabelId, LayerKind, Schema};

use crate::search::choices::{Choice, segments};
use crate::{Error, Result};

/// What relabelling replaces in a layer of this kind, if it is offered.
pub fn relabelled_in(kind: LayerKind) -> Option<&'static str> {
    match kind {
        LayerKind::Entities => Some("label"),
        LayerKind::Morphology => Some("analysis"),
        LayerKind::Senses => Some("sense"),
        LayerKind::Dependencies => Some("relation"),
        LayerKind::Roles => Some("role"),
        LayerKind::ZeroAnaphora | LayerKind::Coreference => None,
    }
}

/// What was typed, as the label and the value of a choice.
pub fn parse(schema: &Schema, typed: &str) -> Result<(Option<LabelId>, String)> {
    match schema.kind {
        LayerKind::Morphology => {
            let shape =
                || Error::invalid(format!("\"{typed:.60}\" is not an analysis; write form/TAG+form/TAG."));
            let parts = segments(typed).ok_or_else(shape)?;
            let tags = schema.feature(MORPHEMES).map_or(&[][..], |spec| &spec.tags);
            match parts.iter().find(|part| !tags.is_empty() && !tags.contains(&part.tag)) {
                Some(part) => Err(Error::invalid(format!("The layer has no tag \"{:.60}\".", part.tag))),
                None => Ok((None, typed.into())),
            }
        }
        LayerKind::Senses if typed.contains(char::is_whitespace) => {
            Err(Error::invalid(format!("\"{typed:.60}\" is not a sense; give one id, without spaces.")))
        }
        LayerKind::Senses => Ok((None, typed.into())),
        _ => {
            let (name, subtype) = schema.split_subtype(typed);
            let label = schema.usable_arc_labels().find(|label| label.name == name);
            let what = relabelled_in(schema.kind).unwrap_or("label");
            let missing = || Error::invalid(format!("The layer has no {what} \"{name:.60}\"."));
            Ok((Some(label.ok_or_else(missing)?.id), subtype.into()))
        }
    }
}

/// Why this choice cannot be replaced.
pub fn obstacle(kind: LayerKind, gold: &Annotation, choice: &Choice) -> Option<&'static str> {
    match kind {
        LayerKind::Morphology if gold.spans[choice.span].morpheme.is_some() => {
            Some("This token is several words. Correct it in its unit.")
        }
        LayerKind::Roles if choice.arc.is_none() => Some("This is a predicate, which has no role."),
        _ => None,
    }
}

pub fn replace(kind: LayerKind, gold: &mut Annotation, choice: &Choice, label: &str, value: &str) {
    let span = &mut gold.spans[choice.span];
    match choice.arc {
        Some(arc) => gold.arcs[arc].label = format!("{label}{value}"),
        None if kind == LayerKind::Morphology => {
            span.features.insert(MORPHEMES.into(), Feature::Segments(segments(value).unwrap_or_default()));
        }
        None => {
            let others = span.feature(OTHER_SENSES).unwrap_or_default().split_whitespace();
            let others = others.filter(|other| *other != value).collect::<Vec<_>>().join(" ");
            span.set_feature(OTHER_SENSES, &others);
            span.set_feature(SENSE, value);
        }
    }
}
