//! How documents that are stored are cut, which imported annotations must fit.

use std::collections::HashMap;

use goldlens_model::{IndexedText, Range};

use super::checking::Target;
use super::document::Prepared;
use crate::Result;
use crate::db::{Tx, query};
use crate::passages::{Excerpt, Passage, document_of};

/// Tokens and sentences by document, where an import has a use for them.
pub(super) struct StoredBreaks(HashMap<i64, Excerpt>);

impl StoredBreaks {
    pub async fn of(tx: &mut Tx, documents: &[(i64, Prepared)]) -> Result<StoredBreaks> {
        let marks_words = |prepared: &Prepared| {
            prepared
                .layers
                .iter()
                .flat_map(|layer| &layer.imported)
                .any(|own| own.schema.constraints.every_word)
        };
        let wanted =
            documents.iter().filter(|(_, prepared)| prepared.kept.is_some() || marks_words(prepared));
        let ids: Vec<i64> = wanted.map(|(id, _)| *id).collect();
        if ids.is_empty() {
            return Ok(StoredBreaks(HashMap::new()));
        }
        let passages = query!(
            "SELECT x.id, '', x.tokens, x.sentences FROM document d
                JOIN passage x ON x.id BETWEEN d.id * 4096 AND d.id * 4096 + 4095 WHERE d.id = ANY($1)",
            ids
        );
        let mut passages: Vec<Passage> = passages.all(tx).await?;
        passages.sort_by_key(|passage| passage.id);
        let by_document = passages.chunk_by(|a, b| document_of(a.id) == document_of(b.id));
        Ok(StoredBreaks(by_document.map(|own| (document_of(own[0].id), Excerpt::join(own))).collect()))
    }

    pub fn target<'a>(
        &'a self,
        (id, prepared): (i64, &'a Prepared),
        text: &'a IndexedText<'a>,
        units: &'a [Range],
    ) -> Target<'a> {
        let tokens = self.0.get(&id).map_or(&[][..], |stored| &stored.tokens);
        Target { text, units, tokens, tokens_in_file: &prepared.document.tokens }
    }

    pub fn are_the_files(&self, id: i64, Prepared { document, .. }: &Prepared) -> bool {
        self.0.get(&id).is_some_and(|stored| {
            (&stored.tokens, &stored.sentences) == (&document.tokens, &document.sentences)
        })
    }
}

/// The units of some documents, by document and layer.
pub(super) struct StoredUnits(HashMap<(i64, i64), Vec<(i64, Range)>>);

impl StoredUnits {
    pub async fn of(tx: &mut Tx, documents: &[(i64, Prepared)]) -> Result<StoredUnits> {
        let stored = query!(
            "SELECT document, layer, id, start_at, end_at FROM unit WHERE document = ANY($1) AND queue + 0 < 11",
            documents.iter().map(|(id, _)| *id).collect::<Vec<_>>()
        );
        let mut units: HashMap<_, Vec<(i64, Range)>> = HashMap::new();
        for (place, unit) in stored.all(tx).await? {
            units.entry(place).or_default().push(unit);
        }
        units.values_mut().for_each(|units| units.sort_by_key(|(_, range)| range.start));
        Ok(StoredUnits(units))
    }

    /// Their ids and ranges, in reading order.
    pub fn take(&self, document: i64, layer: i64) -> (Vec<i64>, Vec<Range>) {
        self.0.get(&(document, layer)).into_iter().flatten().copied().unzip()
    }
}
