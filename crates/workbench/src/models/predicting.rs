//! What a layer's model says of its units.

use std::collections::HashMap;
use std::sync::Arc;

use goldlens_learn::Knowledge;
use goldlens_linker::NilClusters;
use goldlens_model::{Annotation, IndexedText, LayerKind, Range};

use super::LayerModel;
use super::pieces::{Piece, Place, READ_AT_ONCE, Reading, stretches};
use super::showing::fit_to_show;
use crate::threads::off_thread;
use crate::unit::{Unit, stored_form};
use crate::{Error, Patience, Result, Workbench};

impl LayerModel {
    /// To the base layers that it learnt with.
    fn narrowed(&self, mut reading: Reading) -> Reading {
        reading.bases.retain(|(_, base)| self.loaded.file.provenance.reads.contains(&base.kind));
        reading
    }

    /// In the piece's offsets, with label ids. It blocks.
    fn predict(&self, piece: &Piece, unit: Range, knowledge: &Knowledge) -> Result<Annotation> {
        let predicted = self.loaded.file.model.predict(&piece.document, unit, knowledge);
        let mut predicted =
            predicted.map_err(|failure| Error::conflict(format!("The model failed: {failure}.")))?;
        self.loaded.schema.encode_labels(&mut predicted);
        Ok(predicted)
    }
}

impl Workbench {
    /// One for each unit, in document offsets and with label ids, as gold is stored, but with confidences. The caller
    /// must hold no connection.
    pub(crate) async fn predict_units(
        &self,
        layer: i64,
        model: &Arc<LayerModel>,
        units: &[Unit],
    ) -> Result<Vec<Annotation>> {
        let reading = model.narrowed(self.reading(layer).await?);
        let knowledge = self.learners_knowledge(&reading, Patience::None).await?;
        let mut places: Vec<Place> = units.iter().map(Place::without_gold).collect();
        places.sort_by_key(|place| (place.document, place.range));
        let mut predicted = HashMap::new();
        for some in stretches(&reading.schema, places).chunks(READ_AT_ONCE) {
            let (pieces, model, knowledge) =
                (self.read_pieces(&reading, some).await?, model.clone(), knowledge.clone());
            let predicting = move || {
                let mut predicted = Vec::new();
                for piece in &pieces {
                    for unit in &piece.units {
                        let mut annotation = model.predict(piece, unit.range, &knowledge)?;
                        annotation.shift(piece.start);
                        predicted.push((unit.id, annotation));
                    }
                }
                Ok::<_, Error>(predicted)
            };
            predicted.extend(off_thread(predicting).await??);
        }
        Ok(units.iter().map(|unit| predicted.remove(&unit.id).unwrap_or_default()).collect())
    }

    /// In the stored form. There are none from a model that has learnt the unit, since they would give away the answer
    /// to a hidden test, or the gold of a reopened unit. The caller must hold no connection.
    pub(crate) async fn model_suggestions(&self, unit: &Unit) -> Result<Option<Annotation>> {
        let model = self.latest_model(unit.layer).await?;
        let Some(model) = model.filter(|model| model.is_good_enough && !model.has_seen(unit)) else {
            return Ok(None);
        };
        let reading = model.narrowed(self.reading(unit.layer).await?);
        let knowledge = self.learners_knowledge(&reading, Patience::None).await?;
        let sources = match reading.schema.links && reading.schema.kind == LayerKind::Entities {
            true => Some(self.layer_sources(&reading.seat, Patience::None).await?),
            false => None,
        };
        let stretch = stretches(&reading.schema, vec![Place::without_gold(unit)]);
        let Some(piece) = self.read_pieces(&reading, &stretch).await?.pop() else { return Ok(None) };
        let suggesting = move || {
            let (schema, range) = (&reading.schema, piece.units[0].range);
            let mut predicted = model.predict(&piece, range, &knowledge)?;
            schema.decode_labels(&mut predicted);
            let mut shown = fit_to_show(schema, &IndexedText::new(&piece.document.text), range, predicted);
            if let Some(sources) = sources.filter(|_| !shown.is_empty()) {
                sources.linker(None).link(&piece.document, &mut shown, &mut NilClusters::default());
                shown.spans.iter_mut().for_each(|span| drop(span.link.take_if(|link| link.is_nil())));
            }
            shown.shift(piece.start);
            Ok(Some(stored_form(schema, shown)))
        };
        off_thread(suggesting).await?
    }
}
