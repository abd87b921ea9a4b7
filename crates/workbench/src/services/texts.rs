//! The documents that a run is to answer, a few at a time. No snapshot is held while a service thinks.

use std::collections::{BTreeSet, VecDeque};

use goldlens_lenses::Lens;
use goldlens_model::Document;

use crate::access::Seat;
use crate::db::{Source, query};
use crate::export::GoldReader;
use crate::lenses::LensChoice;
use crate::passages::{Excerpt, LENGTH, Passage, document_of};
use crate::{Result, Workbench};

const DOCUMENTS_AT_ONCE: usize = 256;
const CHARS_AT_ONCE: u64 = 1_000_000;

/// Their rows, in order.
pub(crate) async fn chosen_documents(
    source: &mut impl Source,
    seat: &Seat,
    set: Option<&str>,
    needs_gold: bool,
) -> Result<Vec<i64>> {
    let chosen = query!(
        "SELECT d.id FROM batch b JOIN document d ON d.batch = b.id
         WHERE b.project = $1 AND b.state = 'released' AND d.standing = 'present'
            AND ($3 = 0 OR EXISTS (SELECT 1 FROM whole_set s WHERE s.document = d.id AND s.name = $4))
            AND EXISTS (SELECT 1 FROM unit u WHERE u.document = d.id AND u.layer = $2 AND ($5 = 0 OR u.decision IS NOT NULL))
         ORDER BY d.id",
        seat.project, seat.layer, set.is_some(), set.map(String::from), needs_gold
    );
    chosen.all(source).await
}

impl Workbench {
    /// Takes some from the front of `wanted`. One that has been withdrawn meanwhile is left out.
    /// With `gold_spans` each has its gold under that lens. `language` is for those that name none.
    pub(crate) async fn next_texts(
        &self,
        seat: &Seat,
        gold_spans: Option<Lens>,
        language: Option<&str>,
        wanted: &mut VecDeque<i64>,
    ) -> Result<Vec<(i64, Document)>> {
        let mut ids: Vec<i64> = wanted.iter().take(DOCUMENTS_AT_ONCE).copied().collect();
        ids.truncate(ids.chunk_by(|a, b| a < b).next().map_or(0, <[i64]>::len));
        let (mut documents, last) = match gold_spans {
            Some(lens) => self.texts_with_gold(seat, lens, &ids).await?,
            None => self.bare_texts(&ids).await?,
        };
        wanted.drain(..ids.partition_point(|id| *id <= last));
        for (_, document) in &mut documents {
            document.language = document.language.take().or(language.map(String::from));
        }
        Ok(documents)
    }

    /// Also gives the last row that it has dealt with.
    async fn bare_texts(&self, ids: &[i64]) -> Result<(Vec<(i64, Document)>, i64)> {
        let mut reader = self.db.snapshot().await?;
        let rows = query!(
            "SELECT id, length, name, language FROM document WHERE id = ANY($1) AND standing = 'present' ORDER BY id",
            ids.to_vec()
        );
        let (mut documents, mut chars, mut last) = (Vec::new(), 0, i64::MAX);
        for (id, length, name, language) in rows.all::<(i64, u64, _, _)>(&mut reader).await? {
            documents.push((id, Document { id: name, language, ..Document::default() }));
            chars += length;
            if chars >= CHARS_AT_ONCE {
                last = id;
                break;
            }
        }
        let passages = query!(
            "SELECT x.id, x.text, x.tokens, x.sentences FROM document d
                JOIN passage x ON x.id >= d.id * $2 AND x.id < (d.id + 1) * $2 WHERE d.id = ANY($1) ORDER BY x.id",
            documents.iter().map(|(id, _)| *id).collect::<Vec<_>>(), i64::from(LENGTH)
        );
        let passages: Vec<Passage> = passages.all(&mut reader).await?;
        for (id, document) in &mut documents {
            let from = |id: i64| passages.partition_point(|passage| document_of(passage.id) < id);
            Excerpt { text: document.text, sentences: document.sentences, .. } =
                Excerpt::join(&passages[from(*id)..from(*id + 1)]);
        }
        Ok((documents, last))
    }

    async fn texts_with_gold(
        &self,
        seat: &Seat,
        lens: Lens,
        ids: &[i64],
    ) -> Result<(Vec<(i64, Document)>, i64)> {
        self.refresh_lenses(seat.layer).await?;
        let mut snapshot = self.db.snapshot().await?;
        let schema = self.schema_of(&mut snapshot, seat).await?;
        let choice = LensChoice { lens: Some(lens), verified_only: false };
        let mut reader = GoldReader::new(snapshot, vec![(seat.clone(), schema, choice)], None);
        (reader.last_document, reader.documents_at_once) = (ids[0] - 1, DOCUMENTS_AT_ONCE);
        let found = reader.next().await?.unwrap_or_default();
        let (last, ids) = (found.last().map_or(i64::MAX, |gold| gold.number), BTreeSet::from_iter(ids));
        let found = found.into_iter().filter(|gold| ids.contains(&gold.number));
        Ok((found.map(|gold| (gold.number, gold.document)).collect(), last))
    }
}
