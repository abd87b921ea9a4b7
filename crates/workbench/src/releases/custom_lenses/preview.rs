//! What a rule would make of the first gold documents.

use std::collections::BTreeMap;

use goldlens_lenses::{LensMapping, LinkForm};
use goldlens_model::{Annotation, Document, IndexedText, Offset, Range, Span};
use serde::Serialize;
use utoipa::ToSchema;

use super::{CustomLensRule, StoredLens};
use crate::access::Seat;
use crate::export::GoldReader;
use crate::lenses::LensChoice;
use crate::{Actor, LayerName, Result, Workbench};

const DOCUMENTS: usize = 200;
const EXAMPLES: usize = 3;
/// Code points that an example shows on each side of a mention.
const REACH: Offset = Offset(120);

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct CustomLensPreview {
    /// How many documents it was tried on: the first 200 that have gold, or fewer when they are long.
    pub documents: u64,
    /// Mentions in what the lens starts from.
    pub mentions: u64,
    /// Mentions that it gives, by label.
    pub labels: BTreeMap<String, u64>,
    /// Links that stay as they are, for lack of a counterpart.
    pub unmapped_links: u64,
    /// Places that the lens changes, where there are any.
    pub examples: Vec<CustomLensExample>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct CustomLensExample {
    pub text: String,
    pub before: Vec<Span>,
    pub after: Vec<Span>,
}

impl Workbench {
    /// The table of links is that of the saved lens `name`, if there is one.
    pub async fn preview_custom_lens(
        &self,
        actor: &Actor,
        layer: &LayerName,
        name: &str,
        rule: &CustomLensRule,
    ) -> Result<CustomLensPreview> {
        let seat = Seat::find(&mut self.db.read().await?, actor, layer).await?.managing()?;
        self.note_gold_seen(&seat).await?;
        let bases = self.local_links(seat.project, seat.layer).await?;
        let mut snapshot = self.db.snapshot().await?;
        let seat = Seat::of(&mut snapshot, actor.id, seat.layer).await?;
        let schema = self.schema_of(&mut snapshot, &seat).await?;
        let saved = StoredLens::load(&mut snapshot, seat.layer, Some(&name.to_owned())).await?.pop();
        let mapping = LensMapping::new(
            &rule.stored(&schema)?,
            saved.filter(|_| rule.links == LinkForm::Table).map(|lens| lens.pairs).unwrap_or_default(),
            &schema,
        )
        .with_bases(bases.other_ids());
        let choice = LensChoice { lens: rule.base, verified_only: false };
        let mut reader = GoldReader::new(snapshot, vec![(seat, schema, choice)], None);
        reader.documents_at_once = DOCUMENTS;

        let (mut preview, mut unchanged) = (CustomLensPreview::default(), None);
        for gold in reader.next().await?.unwrap_or_default() {
            let Some(before) = gold.document.layers.values().next().map(|layer| &layer.annotation) else {
                continue;
            };
            let mut after = before.clone();
            preview.unmapped_links += mapping.apply(&mut after);
            preview.documents += 1;
            preview.mentions += before.spans.len() as u64;
            after.spans.iter().for_each(|span| *preview.labels.entry(span.label.clone()).or_default() += 1);
            let around = |span: &Span| example(&gold.document, span.range(), [before, &after]);
            let differs = |(at, span): &(usize, &Span)| after.spans.get(*at) != Some(span);
            match before.spans.iter().enumerate().find(differs) {
                Some((_, span)) if preview.examples.len() < EXAMPLES => preview.examples.push(around(span)),
                None if unchanged.is_none() => unchanged = before.spans.first().map(around),
                _ => {}
            }
        }
        if preview.examples.is_empty() {
            preview.examples.extend(unchanged);
        }
        Ok(preview)
    }
}

/// The sentence that holds a mention, or as much of it as lies near.
fn example(document: &Document, mention: Range, sides: [&Annotation; 2]) -> CustomLensExample {
    let text = IndexedText::new(&document.text);
    let sentence = document.sentences.iter().find(|sentence| sentence.contains(mention)).unwrap_or(&mention);
    let shown = Range {
        start: sentence.start.max(mention.start - REACH),
        end: sentence.end.min(mention.end + REACH),
    };
    let [before, after] = sides.map(|side| {
        let mut inside = Annotation::of_spans(
            side.spans.iter().filter(|span| shown.contains(span.range())).cloned().collect(),
        );
        inside.shift(Offset::ZERO - shown.start);
        inside.spans
    });
    CustomLensExample { text: text.slice(shown).unwrap_or_default().into(), before, after }
}
