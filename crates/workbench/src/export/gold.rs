//! Reads the gold as it stands in one snapshot, a few documents at a time. Only documents that have gold are read,
//! and each says which of its ranges that gold covers.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use goldlens_lenses::Lens;
use goldlens_model::{Annotation, Document, DocumentLayer, IndexedText, LayerKind, Range, Schema};
use serde::{Deserialize, Serialize};

use super::{ExportSummary, JoinedUnits, coverage, numbered};
use crate::access::Seat;
use crate::db::{Connection, Json, from_columns, query};
use crate::documents::KeptContent;
use crate::lenses::{Decompositions, LensChoice, Scope, count_proposals};
use crate::passages::{Excerpt, Passage, document_of};
use crate::progress::stage_counts;
use crate::routing::routing_language;
use crate::threads::{off_thread, try_off_thread};
use crate::{Error, ProposalStatus, Result};

const DOCUMENTS_AT_ONCE: usize = 512;
/// Fewer documents are read at once when they are long.
const CHARS_AT_ONCE: u64 = 1_000_000;
/// A layer with a span on every word counts as this much more text.
const WEIGHT_OF_EVERY_WORD: u64 = 4;

pub(crate) const AS_DECIDED: LensChoice = LensChoice { lens: None, verified_only: false };

/// A release stores these, so a change to the fields must still read the old ones.
#[derive(Serialize, Deserialize)]
pub(crate) struct GoldDocument {
    /// Its row, by which documents are in order.
    pub number: i64,
    pub document: Document,
    /// Gold units, by layer.
    pub units: BTreeMap<String, u64>,
    /// MAX and OMAX by layer, where they were asked for. Unlike the other views, they do not follow from the gold.
    pub split: BTreeMap<String, [Annotation; 2]>,
}

type Documents = BTreeMap<i64, GoldDocument>;

pub(crate) struct GoldReader {
    pub snapshot: Connection,
    pub documents_at_once: usize,
    /// Whether documents come with `split`.
    pub splits: bool,
    /// Whether they come with what was kept of their files.
    pub keeps: bool,
    layers: Vec<(Seat, Arc<Schema>, LensChoice)>,
    set: Option<String>,
    pub(crate) last_document: i64,
    /// Documents with gold that are yet to be read. Finding them walks all their units, so it is done once.
    found: VecDeque<DocumentRow>,
}

struct DocumentRow {
    id: i64,
    length: u64,
    name: String,
    language: Option<String>,
    partition: Option<String>,
    meta: Option<Json<serde_json::Map<String, serde_json::Value>>>,
}
from_columns!(DocumentRow { id, length, name, language, partition, meta });

impl GoldReader {
    pub fn new(
        snapshot: Connection,
        layers: Vec<(Seat, Arc<Schema>, LensChoice)>,
        set: Option<String>,
    ) -> GoldReader {
        let (documents_at_once, found) = (DOCUMENTS_AT_ONCE, VecDeque::new());
        GoldReader {
            snapshot,
            documents_at_once,
            splits: false,
            keeps: false,
            layers,
            set,
            last_document: 0,
            found,
        }
    }

    pub async fn next(&mut self) -> Result<Option<Vec<GoldDocument>>> {
        let bare = |(number, document)| {
            (number, GoldDocument { number, document, units: BTreeMap::new(), split: BTreeMap::new() })
        };
        let mut documents: BTreeMap<_, _> = self.next_documents().await?.into_iter().map(bare).collect();
        let Some(&last) = documents.keys().next_back() else { return Ok(None) };
        self.last_document = last;
        for layer in 0..self.layers.len() {
            documents = self.add_layer(layer, documents).await?;
        }
        Ok(Some(documents.into_values().collect()))
    }

    async fn find_more_documents(&mut self) -> Result<()> {
        let mut ids: BTreeSet<i64> = BTreeSet::new();
        for (seat, ..) in &self.layers {
            let with_gold = query!(
                "SELECT DISTINCT u.document FROM unit u WHERE u.layer = $1 AND u.decision IS NOT NULL AND u.document > $2
                    AND (SELECT state FROM batch WHERE id = u.batch) = 'released'
                    AND ($3 IS NULL OR EXISTS (SELECT 1 FROM whole_set s WHERE s.document = u.document AND s.name = $4))
                 ORDER BY u.document LIMIT $5",
                seat.layer, self.last_document, self.set.as_ref().map(|_| 1), self.set.clone(), self.documents_at_once
            );
            ids.extend(with_gold.all::<i64>(&mut self.snapshot).await?);
        }
        let ids: Vec<i64> = ids.into_iter().take(self.documents_at_once).collect();
        let rows = query!(
            "SELECT id, length, name, language, partition, meta FROM document WHERE id = ANY($1) ORDER BY id",
            ids
        );
        self.found = rows.all(&mut self.snapshot).await?.into();
        Ok(())
    }

    async fn next_documents(&mut self) -> Result<BTreeMap<i64, Document>> {
        if self.found.is_empty() {
            self.find_more_documents().await?;
        }
        let (mut documents, mut chars) = (BTreeMap::new(), 0);
        let dense = self.layers.iter().filter(|(_, schema, _)| schema.constraints.every_word).count() as u64;
        while chars < CHARS_AT_ONCE
            && let Some(DocumentRow { id, length, name, language, partition, meta }) = self.found.pop_front()
        {
            chars += length * (1 + dense * WEIGHT_OF_EVERY_WORD);
            let meta = meta.map(|meta| meta.0).unwrap_or_default();
            documents.insert(id, Document { id: name, language, partition, meta, ..Document::default() });
        }

        let ids: Vec<i64> = documents.keys().copied().collect();
        let passages = query!(
            "SELECT x.id, x.text, x.tokens, x.sentences FROM document d
                JOIN passage x ON x.id BETWEEN d.id * 4096 AND d.id * 4096 + 4095 WHERE d.id = ANY($1)",
            ids.clone()
        );
        let mut passages: Vec<Passage> = passages.all(&mut self.snapshot).await?;
        passages.sort_by_key(|passage| passage.id);
        for passages in passages.chunk_by(|a, b| document_of(a.id) == document_of(b.id)) {
            if let Some(document) = documents.get_mut(&document_of(passages[0].id)) {
                Excerpt { text: document.text, tokens: document.tokens, sentences: document.sentences, .. } =
                    Excerpt::join(passages);
            }
        }
        if self.keeps {
            for (id, kept) in KeptContent::stored(&mut self.snapshot, ids.clone()).await? {
                let kept = kept.unpacked()?;
                documents.entry(id).and_modify(|document| document.kept.extend(kept));
            }
        }
        let sets = query!("SELECT document, name FROM whole_set WHERE document = ANY($1)", ids);
        let mut sets: Vec<(i64, String)> = sets.all(&mut self.snapshot).await?;
        sets.sort();
        for (id, set) in sets {
            documents.entry(id).and_modify(|document| document.sets.push(set));
        }
        Ok(documents)
    }

    async fn add_layer(&mut self, layer: usize, documents: Documents) -> Result<Documents> {
        let (seat, schema, choice) = self.layers[layer].clone();
        let units = query!(
            "SELECT u.document, u.start_at, u.end_at, g.body FROM unit u JOIN decision g ON g.id = u.decision
             WHERE u.layer = $1 AND u.document = ANY($2) AND u.document BETWEEN $3 AND $4 AND u.decision IS NOT NULL
             ORDER BY u.document, u.start_at",
            seat.layer, documents.keys().copied().collect::<Vec<_>>(), documents.keys().next().copied(), self.last_document
        );
        let units: Vec<(i64, Range, String)> = units.all(&mut self.snapshot).await?;
        let (layer, has_lenses, splits) = (seat.layer, schema.kind == LayerKind::Entities, self.splits);
        let joining = try_off_thread(move || {
            let (mut gold, mut mentions) = (BTreeMap::<i64, JoinedUnits>::new(), Vec::new());
            for (document, range, body) in units {
                gold.entry(document)
                    .or_default()
                    .add(range, serde_json::from_str(&body).map_err(Error::storage)?);
            }
            for (id, joined) in gold.iter().filter(|_| has_lenses) {
                let Document { text, language, .. } = &documents[id].document;
                let scope = Scope { layer, language: &routing_language(language.as_deref()) };
                let found = scope.mentions(&IndexedText::new(text), &joined.annotation);
                mentions.extend(found.iter().map(|mention| mention.0));
            }
            Ok((documents, gold, mentions))
        });
        let (mut documents, mut gold, mentions) = joining.await?;
        let decompositions = Decompositions::load(&mut self.snapshot, mentions).await?;
        off_thread(move || {
            for (id, GoldDocument { document, units, split, .. }) in &mut documents {
                let Some((ranges, annotation)) = gold.remove(id).map(JoinedUnits::finish) else { continue };
                let text = IndexedText::new(&document.text);
                let scope = Scope { layer, language: &routing_language(document.language.as_deref()) };
                let view = |annotation, choice| {
                    numbered(decompositions.view(scope, &schema, &text, annotation, choice))
                };
                if splits && has_lenses {
                    let choices = [Lens::Max, Lens::Omax]
                        .map(|lens| LensChoice { lens: Some(lens), verified_only: false });
                    split.insert(
                        seat.layer_name.clone(),
                        choices.map(|choice| view(annotation.clone(), choice)),
                    );
                }
                units.insert(seat.layer_name.clone(), ranges.len() as u64);
                let layer =
                    DocumentLayer { annotation: view(annotation, choice), covered: coverage(&text, ranges) };
                document.layers.insert(seat.layer_name.clone(), layer);
            }
            documents
        })
        .await
    }
}

/// What a layer, or a set within it, would give under MAX.
pub(crate) async fn summarise(
    snapshot: &mut Connection,
    layer: i64,
    set: Option<&str>,
) -> Result<ExportSummary> {
    let (all, units, unverified) = count(snapshot, layer, set).await?;
    Ok(ExportSummary { units, not_gold: all - units, unverified })
}

/// A layer's units, its gold units, and its pending proposals.
async fn count(snapshot: &mut Connection, layer: i64, set: Option<&str>) -> Result<(u64, u64, u64)> {
    let Some(set) = set else {
        let stages = stage_counts(snapshot, layer).await?;
        return Ok((
            stages.total,
            stages.gold,
            count_proposals(snapshot, layer, ProposalStatus::Pending).await?,
        ));
    };
    query!(
        "WITH chosen AS (
            SELECT u.id, u.decision FROM whole_set s JOIN unit u ON u.document = s.document JOIN batch b ON b.id = u.batch
            WHERE s.name = $2 AND u.layer = $1 AND b.state = 'released')
         SELECT COUNT(*), COUNT(decision),
            (SELECT COUNT(DISTINCT m.id) FROM chosen c JOIN occurrence o ON o.unit = c.id JOIN mention m ON m.id = o.mention
             WHERE m.status = 'pending' AND o.overridden = 0)
         FROM chosen",
        layer, set
    )
    .one(snapshot)
    .await
}
