//! A unit in a cell of tags, relations, roles or other choices.

use goldlens_metrics::agreement::ChoiceCell;
use goldlens_metrics::measures::{Facet, Pick};
use goldlens_model::vocabulary::MORPHEMES;
use goldlens_model::{Annotation, Offset, Range, Schema, Span};

use super::evidence::Evidence;
use crate::Result;
use crate::db::Source;
use crate::unit::Unit;

/// Of a head, a predicate or an antecedent, so many code points are quoted.
const QUOTED: Offset = Offset(40);

/// The stretch to show and, for each version, the spans in question there, labelled with what was chosen.
pub(super) async fn marks(
    source: &mut impl Source,
    evidence: &Evidence,
    schema: &Schema,
    cell: &ChoiceCell,
) -> Result<Option<(Range, Vec<Vec<Span>>)>> {
    let authors = evidence.authors();
    let annotations: Vec<Annotation> =
        authors.iter().map(|author| author.body.annotation(schema)).collect::<Result<_>>()?;
    let mut places = cell.places(schema, &annotations);
    let Some(first) = places.first() else { return Ok(None) };
    let window = evidence.window_around(first.range());
    places.retain(|place| window.contains(place.range()));

    let mut versions = Vec::new();
    for annotation in &annotations {
        let mut spans = Vec::new();
        for pick in cell.facet().picks(schema, annotation) {
            if places.iter().any(|place| place.is_at(pick.span)) {
                let label = wording(source, &evidence.unit, cell.facet(), pick).await?;
                let Span { fragments, morpheme, .. } = pick.span;
                let span = Span::new(pick.span.range(), label);
                spans.push(Span { fragments: fragments.clone(), morpheme: *morpheme, ..span });
            }
        }
        spans.dedup();
        versions.push(spans);
    }
    Ok(Some((window, versions)))
}

async fn wording(source: &mut impl Source, unit: &Unit, facet: Facet, pick: Pick<'_>) -> Result<String> {
    if facet == Facet::Tags {
        let segments = pick.span.segments(MORPHEMES).iter();
        return Ok(segments.map(|part| format!("{}/{}", part.form, part.tag)).collect::<Vec<_>>().join("+"));
    }
    let Some(partner) = pick.partner else { return Ok(pick.value.into()) };
    let quoted = Range { start: partner.start, end: partner.end.min(partner.start + QUOTED) };
    let words = match quoted.is_empty() {
        true => "∅".into(),
        false => unit.excerpt(source, quoted).await?.indexed().slice(quoted).unwrap_or_default().to_owned(),
    };
    Ok(format!("{} ← {words}{}", pick.value, if quoted.end < partner.end { "…" } else { "" }))
}
