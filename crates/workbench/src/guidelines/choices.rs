//! A guideline is about what annotators choose, which in most kinds of layer is not a span's label.

use std::sync::Arc;

use goldlens_model::vocabulary::{MORPHEMES, PREDICATE};
use goldlens_model::{Annotation, Feature, Label, LabelId, LayerKind, Schema, Span, tag_sets};
use sha2::{Digest, Sha256};

use crate::access::Seat;
use crate::db::Source;
use crate::projects::relabelled;
use crate::{Error, LabelChange, Layer, Result, Workbench};

impl Layer {
    /// The schema as the guideline sees it: its `labels` are what annotators choose from.
    pub fn choices(&self) -> Schema {
        choices(&self.schema)
    }

    /// What one of those is called.
    pub fn choice_noun(&self) -> &'static str {
        noun(self.schema.kind)
    }
}

impl Workbench {
    pub(super) async fn choices_of(&self, source: &mut impl Source, seat: &Seat) -> Result<Arc<Schema>> {
        Ok(Arc::new(choices(&*self.schema_of(source, seat).await?)))
    }
}

pub(super) fn noun(kind: LayerKind) -> &'static str {
    match kind {
        LayerKind::Morphology => "tag",
        LayerKind::Dependencies => "relation",
        LayerKind::Roles => "role",
        LayerKind::ZeroAnaphora => "referent",
        _ => "label",
    }
}

/// Every label that is not a choice is among `arc_labels`, so that its id still resolves.
pub(super) fn choices(schema: &Schema) -> Schema {
    let (spans, arcs) = (schema.labels.clone(), schema.arc_labels.clone());
    let named = |name: &String| Label::new(id_of(name), name, tag_sets::describe(name).unwrap_or_default());
    let (labels, arc_labels) = match schema.kind {
        LayerKind::Morphology => {
            (schema.feature(MORPHEMES).iter().flat_map(|spec| &spec.tags).map(named).collect(), spans)
        }
        LayerKind::Dependencies => (arcs, spans),
        LayerKind::Roles => {
            let (predicate, others): (Vec<_>, _) =
                spans.into_iter().partition(|label| label.name == PREDICATE);
            ([arcs, predicate].concat(), others)
        }
        LayerKind::ZeroAnaphora => {
            (spans.into_iter().chain(schema.referents.iter().map(named)).collect(), arcs)
        }
        _ => {
            let (own, namesakes): (Vec<_>, _) =
                arcs.into_iter().partition(|arc| spans.iter().all(|span| span.name != arc.name));
            ([spans, own].concat(), namesakes)
        }
    };
    Schema { labels, arc_labels, ..schema.clone() }
}

/// Tags and referents have no ids and cannot be renamed. These lie far above any label's.
fn id_of(name: &str) -> LabelId {
    let digest = Sha256::digest(name);
    1 << 30 | u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]) >> 2
}

/// What was chosen for a span of stored gold. It may be nothing, as for a word without a head.
pub(super) fn chosen_for(kind: LayerKind, gold: &Annotation, span: &Span) -> Vec<LabelId> {
    let id = |stored: &String| stored.split(':').next()?.parse::<LabelId>().ok();
    let is_it = |end: &String| span.id.as_ref() == Some(end);
    let mut chosen: Vec<LabelId> = match (kind, span.features.get(MORPHEMES)) {
        (LayerKind::Morphology, Some(Feature::Segments(segments))) => {
            segments.iter().map(|segment| id_of(&segment.tag)).collect()
        }
        (LayerKind::Dependencies | LayerKind::Roles, _) => {
            gold.arcs.iter().filter(|arc| is_it(&arc.to)).filter_map(|arc| id(&arc.label)).collect()
        }
        (LayerKind::ZeroAnaphora, _) => {
            let is_referent = |end: &&String| gold.spans.iter().all(|other| other.id.as_ref() != Some(end));
            let targets = gold.arcs.iter().filter(|arc| is_it(&arc.from)).map(|arc| &arc.to);
            targets.filter(is_referent).map(|name| id_of(name)).collect()
        }
        _ => Vec::new(),
    };
    if chosen.is_empty() {
        chosen.extend(id(&span.label));
    }
    chosen
}

pub(super) fn refuse_senses(kind: LayerKind) -> Result<()> {
    match kind {
        LayerKind::Senses => Err(Error::invalid(
            "Senses come from the layer's inventory. Answer \"not in the inventory\", or ask the judge from the desk.",
        )),
        _ => Ok(()),
    }
}

/// The new choice comes last, so that every other keeps its key. A retired one of that name comes back.
pub(super) fn with_choice(schema: &Schema, name: &str, description: &str) -> Result<Schema> {
    refuse_senses(schema.kind)?;
    let with_label = |schema: &Schema| {
        let description = (!description.is_empty()).then(|| description.to_owned());
        let kept = schema
            .usable_labels()
            .map(|label| LabelChange { id: Some(label.id), ..LabelChange::named(&label.name) });
        let new = LabelChange { description, ..LabelChange::named(name) };
        relabelled(schema, &kept.chain([new]).collect::<Vec<_>>())
    };
    let mut next = Schema { version: schema.version + 1, ..schema.clone() };
    match schema.kind {
        LayerKind::Morphology => {
            let segments = next.features.iter_mut().filter(|spec| spec.name == MORPHEMES);
            segments.for_each(|spec| spec.tags.push(name.into()));
        }
        LayerKind::ZeroAnaphora => {
            next.referents.push(name.into());
            let targets = next.constraints.arcs.iter_mut().map(|rule| &mut rule.to);
            targets.filter(|to| !to.is_empty()).for_each(|to| to.push(name.into()));
        }
        LayerKind::Dependencies | LayerKind::Roles => {
            let grown = schema.with_arc_labels(|arcs| with_label(arcs).map_err(|fault| fault.to_string()));
            next = grown.map_err(Error::invalid)?;
        }
        _ => next = with_label(schema)?,
    }
    crate::layers::check_schema(&next).map(|()| next)
}
