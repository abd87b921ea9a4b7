//! Streams gold out as it stood at one moment. Only documents that have gold are read, and each says which
//! of its ranges that gold covers.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;
use std::sync::Arc;

use goldlens_formats::{Format, Writer};
use goldlens_lenses::Lens;
use goldlens_model::{Annotation, Document, DocumentLayer, IndexedText, Range, Schema};
use serde::Serialize;
use tokio::sync::OwnedSemaphorePermit;

use crate::access::Seat;
use crate::db::{Connection, Json, from_columns, query};
use crate::lenses::{Decompositions, LensChoice, Scope, count_proposals};
use crate::passages::{Excerpt, Passage, document_of};
use crate::progress::stage_counts;
use crate::routing::routing_language;
use crate::{Actor, Error, ProposalStatus, Result, Workbench};

const DOCUMENTS_AT_ONCE: usize = 512;
/// Fewer documents are read at once when they are long.
const CHARS_AT_ONCE: u64 = 1_000_000;

#[derive(Clone, Debug, Serialize, serde::Deserialize)]
pub struct ExportOptions {
    pub format: Format,
    /// Without one, the gold as it was decided.
    pub lens: Option<Lens>,
    /// One of the manager's lenses, in place of `lens`.
    #[serde(default)]
    pub custom_lens: Option<String>,
    /// Without one, the gold as it is now.
    #[serde(default)]
    pub release: Option<String>,
    /// A zip archive of the format's files. CSV and TSV then come as two tables.
    #[serde(default)]
    pub zipped: bool,
    /// Without one, every layer that the actor manages.
    pub layer: Option<String>,
    pub set: Option<String>,
    /// Leave out the decompositions that no judge has accepted.
    pub verified_only: bool,
}

impl ExportOptions {
    pub fn new(format: Format, lens: Option<Lens>) -> ExportOptions {
        ExportOptions {
            format,
            lens,
            custom_lens: None,
            release: None,
            zipped: false,
            layer: None,
            set: None,
            verified_only: false,
        }
    }

    /// Takes min, max, omax, or the name of one of the manager's lenses.
    pub fn through(self, name: Option<String>) -> ExportOptions {
        let lens = name.as_deref().and_then(|name| name.parse().ok());
        ExportOptions { lens, custom_lens: name.filter(|_| lens.is_none()), ..self }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct ExportSummary {
    /// Gold units, which are in the export.
    pub units: u64,
    pub not_gold: u64,
    /// Distinct proposals in the export that no judge has verified.
    pub unverified: u64,
}

/// An export under way. Call `next_chunk` until it gives `None`.
pub struct Export {
    pub summary: ExportSummary,
    pub file_name: String,
    pub media_type: &'static str,
    /// Whether a mention was lost for overlapping another, which MIN or MAX would avoid; known at the end.
    pub needs_flat_lens: bool,
    /// Units written so far.
    pub written: u64,
    /// What the format could not hold; known at the end.
    pub losses: Vec<String>,
    snapshot: Connection,
    layers: Vec<(Seat, Arc<Schema>)>,
    options: ExportOptions,
    last_document: i64,
    /// Documents with gold that are yet to be written. Finding them walks all their units, so it is done once.
    found: VecDeque<DocumentRow>,
    writer: Option<Writer<Vec<u8>>>,
    _turn: OwnedSemaphorePermit,
}

impl Workbench {
    /// Whoever has seen a layer's gold in bulk cannot annotate any of it that is reopened.
    pub(crate) async fn note_gold_seen(&self, seat: &Seat) -> Result<()> {
        let seen = query!(
            "INSERT INTO member (layer, account, saw_gold_at) VALUES ($1, $2, $3)
             ON CONFLICT (layer, account) DO UPDATE SET saw_gold_at = $3",
            seat.layer,
            seat.account,
            self.clock.now()
        );
        self.db.execute(seen).await
    }

    pub async fn export(&self, actor: &Actor, project: &str, options: ExportOptions) -> Result<Export> {
        let mut seats =
            Seat::in_project(&mut self.db.read().await?, actor, project, options.layer.as_deref()).await?;
        seats.retain(|seat| seat.roles.manager);
        let format = options.format;
        if seats.is_empty() {
            return Err(Error::forbidden("Only a manager can export."));
        } else if seats.len() > 1 && !format.holds_many_layers() {
            return Err(Error::invalid(format!("{} holds one layer: say which to export.", format.name())));
        }
        let start = if options.zipped { Writer::zipped } else { Writer::new };
        let writer = start(format, Vec::new()).map_err(|error| Error::invalid(error.to_string()))?;
        let splits = matches!(options.lens, Some(Lens::Max | Lens::Omax));
        for seat in seats.iter().filter(|_| splits) {
            self.refresh_lenses(seat.layer).await?;
        }

        let turn = self.exporters.clone().acquire_owned().await.map_err(Error::storage)?;
        let mut snapshot = self.db.snapshot().await?;
        let (mut summary, mut layers) = (ExportSummary::default(), Vec::new());
        for seat in seats {
            let seat = Seat::of(&mut snapshot, actor.id, seat.layer).await?;
            let (units, gold, pending) = count(&mut snapshot, seat.layer, options.set.as_deref()).await?;
            summary.units += gold;
            summary.not_gold += units - gold;
            summary.unverified += if splits && !options.verified_only { pending } else { 0 };
            self.note_gold_seen(&seat).await?;
            let schema = self.schema_of(&mut snapshot, &seat).await?;
            layers.push((seat, schema));
        }
        if let Some(set) = options.set.as_deref().filter(|_| summary.units + summary.not_gold == 0) {
            return Err(Error::not_found(format!("No document of the project is in a set named \"{set}\".")));
        }
        let stem =
            [Some(project), options.layer.as_deref(), options.set.as_deref(), options.lens.map(Lens::name)];
        let (extension, media_type) = if options.zipped {
            ("zip", "application/zip")
        } else {
            (format.extension(), format.media_type())
        };
        let file_name = format!("{}.{extension}", stem.into_iter().flatten().collect::<Vec<_>>().join("-"));
        Ok(Export {
            summary,
            file_name,
            media_type,
            needs_flat_lens: false,
            written: 0,
            losses: Vec::new(),
            snapshot,
            layers,
            options,
            last_document: 0,
            found: VecDeque::new(),
            writer: Some(writer),
            _turn: turn,
        })
    }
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
            SELECT u.id, u.decision FROM document_set s JOIN unit u ON u.document = s.document JOIN batch b ON b.id = u.batch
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

struct DocumentRow {
    id: i64,
    length: u64,
    name: String,
    language: Option<String>,
    partition: Option<String>,
    meta: Option<Json<serde_json::Map<String, serde_json::Value>>>,
}
from_columns!(DocumentRow { id, length, name, language, partition, meta });

impl Export {
    pub async fn next_chunk(&mut self) -> Result<Option<Vec<u8>>> {
        let Some(mut writer) = self.writer.take() else { return Ok(None) };
        let Some(documents) = self.next_batch().await? else {
            (self.losses, self.needs_flat_lens) = (writer.losses(), writer.needs_flat_lens());
            return writer.finish().map(Some).map_err(Error::storage);
        };
        let writing = tokio::task::spawn_blocking(move || {
            documents.iter().try_for_each(|document| writer.write(document)).map(|()| writer)
        });
        let mut writer = writing.await.map_err(Error::storage)?.map_err(Error::storage)?;
        let chunk = std::mem::take(writer.get_mut());
        self.writer = Some(writer);
        Ok(Some(chunk))
    }

    /// The next few documents, for a caller that does not want them as a file.
    pub async fn next_batch(&mut self) -> Result<Option<Vec<Document>>> {
        let mut documents = self.next_documents().await?;
        let Some(&last) = documents.keys().next_back() else { return Ok(None) };
        self.last_document = last;
        for layer in 0..self.layers.len() {
            self.add_layer(layer, &mut documents).await?;
        }
        Ok(Some(documents.into_values().collect()))
    }

    async fn find_more_documents(&mut self) -> Result<()> {
        let mut ids: BTreeSet<i64> = BTreeSet::new();
        for (seat, _) in &self.layers {
            let with_gold = query!(
                "SELECT DISTINCT u.document FROM unit u WHERE u.layer = $1 AND u.decision IS NOT NULL AND u.document > $2
                    AND (SELECT state FROM batch WHERE id = u.batch) = 'released'
                    AND ($3 IS NULL OR EXISTS (SELECT 1 FROM document_set s WHERE s.document = u.document AND s.name = $4))
                 ORDER BY u.document LIMIT $5",
                seat.layer, self.last_document, self.options.set.as_ref().map(|_| 1), self.options.set.clone(), DOCUMENTS_AT_ONCE
            );
            ids.extend(with_gold.all::<i64>(&mut self.snapshot).await?);
        }
        let ids: Vec<i64> = ids.into_iter().take(DOCUMENTS_AT_ONCE).collect();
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
        while chars < CHARS_AT_ONCE
            && let Some(DocumentRow { id, length, name, language, partition, meta }) = self.found.pop_front()
        {
            chars += length;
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
        let sets = query!("SELECT document, name FROM document_set WHERE document = ANY($1)", ids);
        let mut sets: Vec<(i64, String)> = sets.all(&mut self.snapshot).await?;
        sets.sort();
        for (id, set) in sets {
            documents.entry(id).and_modify(|document| document.sets.push(set));
        }
        Ok(documents)
    }

    async fn add_layer(&mut self, layer: usize, documents: &mut BTreeMap<i64, Document>) -> Result<()> {
        let (seat, schema) = &self.layers[layer];
        let units = query!(
            "SELECT u.document, u.start_at, u.end_at, g.body FROM unit u JOIN decision g ON g.id = u.decision
             WHERE u.layer = $1 AND u.document = ANY($2) AND u.document BETWEEN $3 AND $4 AND u.decision IS NOT NULL
             ORDER BY u.document, u.start_at",
            seat.layer, documents.keys().copied().collect::<Vec<_>>(), documents.keys().next().copied(), self.last_document
        );
        let mut gold: BTreeMap<i64, (Vec<Range>, Annotation)> = BTreeMap::new();
        for (document, range, Json::<Annotation>(mut annotation)) in
            units.all::<(i64, Range, _)>(&mut self.snapshot).await?
        {
            let (ranges, all) = gold.entry(document).or_default();
            let before = all.spans.len();
            annotation.rename_spans(|position, _| format!("s{}", before + position + 1));
            all.append(annotation);
            ranges.push(range);
            self.written += 1;
        }

        let mut mentions = Vec::new();
        for (id, (_, annotation)) in &gold {
            let scope =
                Scope { layer: seat.layer, language: &routing_language(documents[id].language.as_deref()) };
            mentions.extend(
                scope
                    .mentions(&IndexedText::new(&documents[id].text), annotation)
                    .iter()
                    .map(|mention| mention.0),
            );
        }
        let decompositions = Decompositions::load(&mut self.snapshot, mentions).await?;
        let choice = LensChoice { lens: self.options.lens, verified_only: self.options.verified_only };
        for (id, document) in documents {
            let Some((ranges, annotation)) = gold.remove(id) else { continue };
            let text = IndexedText::new(&document.text);
            let scope =
                Scope { layer: seat.layer, language: &routing_language(document.language.as_deref()) };
            let mut annotation = decompositions.view(scope, schema, &text, annotation, choice);
            // A lens adds and drops spans, and equal gold should give equal files.
            annotation.rename_spans(|position, _| format!("s{}", position + 1));
            document.layers.insert(
                seat.layer_name.clone(),
                DocumentLayer { annotation, covered: coverage(&text, ranges) },
            );
        }
        Ok(())
    }
}

/// Gold units joined across the white space between them; `None` when only white space is left out.
fn coverage(text: &IndexedText, units: Vec<Range>) -> Option<Vec<Range>> {
    let is_blank = |start, end| text.slice(Range { start, end }).is_some_and(|gap| gap.trim().is_empty());
    let mut covered: Vec<Range> = Vec::new();
    for unit in units {
        match covered.last_mut() {
            Some(last) if is_blank(last.end, unit.start) => last.end = unit.end,
            _ => covered.push(unit),
        }
    }
    let all = text.range();
    let is_whole =
        matches!(covered[..], [only] if is_blank(all.start, only.start) && is_blank(only.end, all.end));
    (!is_whole).then_some(covered)
}

impl fmt::Display for ExportSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {} not yet gold", crate::counted(self.units, "gold unit"), self.not_gold)?;
        match self.unverified {
            0 => Ok(()),
            count => write!(f, "; {}", crate::counted(count, "unverified lens proposal")),
        }
    }
}
