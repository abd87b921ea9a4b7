//! Writes prepared documents into an unreleased batch.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use goldlens_formats::{Fault, Finding, Outcome, whole_of_stretch};
use goldlens_model::{Offset, Range};

use super::document::Prepared;
use super::preparing::UNITS_PER_STEP;
use super::{ImportAs, ImportOptions, ImportReport, repeats, suggestions, versions};
use crate::access::Seat;
use crate::db::{Tx, Value, json, query};
use crate::documents::KeptContent;
use crate::pace::Pace;
use crate::passages::passage_id;
use crate::routing::{BaseWait, Phase, Queue, UnitState, rank, routing_language};
use crate::{DecisionKind, Error, LinkResolver, Result, UnitStatus, Workbench};

pub(super) struct Filling {
    pub batch: i64,
    pub seats: Vec<Seat>,
    pub report: ImportReport,
    /// New units by layer, queue and language.
    pub tallies: BTreeMap<(i64, Queue, String), i64>,
    /// The same by layer, partition and status.
    pub partitions: BTreeMap<(i64, String, UnitStatus), i64>,
    pub suggested_layers: BTreeSet<i64>,
    pub has_failed: bool,
    pub kind: ImportAs,
    pub stop: Arc<AtomicBool>,
    /// The local bases, for gold that differs from the stored.
    pub links: LinkResolver,
    skip_bad: bool,
}

impl Filling {
    pub fn new(batch: i64, seats: Vec<Seat>, options: &ImportOptions) -> Filling {
        Filling {
            batch,
            seats,
            report: ImportReport::default(),
            tallies: BTreeMap::new(),
            partitions: BTreeMap::new(),
            has_failed: false,
            suggested_layers: BTreeSet::new(),
            kind: options.kind,
            stop: options.stop.clone(),
            links: LinkResolver::default(),
            skip_bad: options.skip_bad,
        }
    }

    /// A document is lost, or the rest of a file.
    pub fn lose(&mut self, fault: Fault) {
        // What stops an import matters more than what it had skipped.
        if fault.fatal && !self.has_failed {
            self.report.problems.clear();
        }
        self.has_failed |= fault.fatal || !self.skip_bad;
        self.report.add(fault.into(), true);
    }

    pub fn note(&mut self, finding: Finding) {
        self.has_failed |= finding.outcome == Outcome::SetAside && !self.skip_bad;
        self.report.add(finding, false);
    }
}

struct NewUnit {
    layer: usize,
    document: i64,
    range: Range,
    language: String,
    rank: i64,
    wanted: u32,
    base: BaseWait,
    gold: Option<(String, u32)>,
}

#[derive(Default)]
struct Rows {
    documents: Vec<[Value; 9]>,
    passages: Vec<[Value; 4]>,
    sets: Vec<[Value; 2]>,
    kept: Vec<[Value; 4]>,
    units: Vec<NewUnit>,
}

impl Workbench {
    pub(super) async fn store(&self, filling: &mut Filling, documents: Vec<Prepared>) -> Result<()> {
        let mut rest = documents.into_iter().peekable();
        while !filling.has_failed {
            let mut tx = self.continue_batch(filling).await?;
            let (pace, mut documents, mut units) = (self.pace(&mut tx).await?, Vec::new(), 0);
            while let Some(prepared) = rest.next_if(|_| units < pace.new_units()) {
                units += prepared.unit_count();
                documents.push(prepared);
            }
            self.store_some((tx, pace), filling, documents).await?;
            if rest.peek().is_none() {
                break;
            }
        }
        Ok(())
    }

    async fn store_some(
        &self,
        (mut tx, mut pace): (Tx, Pace),
        filling: &mut Filling,
        documents: Vec<Prepared>,
    ) -> Result<()> {
        let ids = documents.iter().map(|prepared| prepared.document.id.as_str());
        let wholes = documents.iter().filter_map(|prepared| whole_of_stretch(&prepared.document));
        let names: Vec<String> = ids.chain(wholes).map(String::from).collect();
        let stored = query!(
            "SELECT name, id, digest, standing = 'present' FROM document WHERE project = $1 AND name = ANY($2)",
            filling.seats[0].project,
            names
        );
        let mut stored: HashMap<String, (i64, Vec<u8>, bool)> =
            stored.all(&mut tx).await?.into_iter().collect();
        let mut id: i64 = query!("SELECT COALESCE(MAX(id), 0) + 1 FROM document").one(&mut tx).await?;

        let (mut rows, mut attached) = (Rows::default(), Vec::new());
        let is_for_people = matches!(filling.kind, ImportAs::Suggestions | ImportAs::Versions);
        for mut prepared in documents {
            let whole = whole_of_stretch(&prepared.document).filter(|whole| stored.contains_key(*whole));
            match stored.get(&prepared.document.id) {
                None if whole.is_some() => {
                    let message = "it is a stretch of a document that is here already; only JSONL can add gold to part of one";
                    filling.lose(prepared.fault(message.into()));
                }
                Some((.., false)) if prepared.layers.iter().any(|layer| !layer.imported.is_empty()) => {
                    filling.lose(prepared.fault("it has been withdrawn; restore it first".into()));
                }
                Some((_, digest, _)) if *digest != prepared.digest => {
                    let message = "another text has this id; give it a new one, or put the file's name before each with --prefix-ids";
                    filling.lose(prepared.fault(message.into()));
                }
                Some((id, ..)) => attached.push((*id, prepared)),
                None => {
                    stored.insert(prepared.document.id.clone(), (id, prepared.digest.clone(), true));
                    rows.add(filling, id, &mut prepared);
                    attached.extend(is_for_people.then_some((id, prepared)));
                    id += 1;
                }
            }
        }
        tx.insert(
            "INSERT INTO document (id, project, batch, name, language, partition, meta, length, digest)",
            rows.documents,
            "",
        )
        .await?;
        tx.insert("INSERT INTO passage", rows.passages, "").await?;
        tx.insert("INSERT INTO document_set", rows.sets, "ON CONFLICT DO NOTHING").await?;
        tx.insert(KeptContent::INSERT, rows.kept, KeptContent::ONCE).await?;
        let step = pace.new_units().min(UNITS_PER_STEP);
        while rows.units.len() > 2 * step {
            self.store_units(&mut tx, filling, rows.units.drain(..step).collect()).await?;
            pace.commit(tx).await?;
            tx = self.continue_batch(filling).await?;
            pace = self.pace(&mut tx).await?;
        }
        self.store_units(&mut tx, filling, rows.units).await?;
        match filling.kind {
            ImportAs::Suggestions => suggestions::store(&mut tx, filling, attached).await?,
            ImportAs::Versions => versions::store(&mut tx, filling, attached).await?,
            _ => repeats::store(&mut tx, filling, attached).await?,
        }
        pace.commit(tx).await
    }

    async fn store_units(&self, tx: &mut Tx, filling: &mut Filling, units: Vec<NewUnit>) -> Result<()> {
        let first_ids = query!(
            "SELECT (SELECT COALESCE(MAX(id), 0) + 1 FROM unit), COALESCE(MAX(id), 0) + 1 FROM decision"
        );
        let (first_unit, first_decision): (i64, i64) = first_ids.one(tx).await?;
        let (mut rows, mut decisions): (Vec<[Value; 14]>, Vec<[Value; 9]>) = Default::default();
        let (now, as_tests) = (self.clock.now(), filling.kind == ImportAs::Tests);
        for (id, unit) in (first_unit..).zip(units) {
            let seat = &filling.seats[unit.layer];
            let mut state = UnitState { base: unit.base, ..UnitState::fresh(unit.wanted) };
            let decision = unit.gold.map(|(body, schema_version)| {
                state.enter(Phase::Gold);
                let decision = first_decision + decisions.len() as i64;
                decisions.push([
                    decision.into(),
                    id.into(),
                    0u32.into(),
                    DecisionKind::Imported.into(),
                    seat.account.into(),
                    body.into(),
                    schema_version.into(),
                    seat.guideline_version.into(),
                    now.into(),
                ]);
                decision
            });
            *filling.tallies.entry((seat.layer, state.queue(), unit.language.clone())).or_default() += 1;
            rows.push([
                id.into(),
                seat.layer.into(),
                filling.batch.into(),
                unit.document.into(),
                unit.range.start.into(),
                unit.range.end.into(),
                unit.language.into(),
                unit.rank.into(),
                state.queue().into(),
                json(&state).into(),
                decision.into(),
                decision.is_some().into(),
                decision.is_some().into(),
                (as_tests && decision.is_some()).into(),
            ]);
        }
        filling.report.units += rows.len() as u64;
        filling.report.gold_units += decisions.len() as u64;
        filling.report.test_units += if as_tests { decisions.len() as u64 } else { 0 };
        let into = "INSERT INTO unit (id, layer, batch, document, start_at, end_at, language, rank, queue, state, decision, lens_stale, search_stale, test)";
        tx.insert(into, rows, "").await?;
        let into = "INSERT INTO decision (id, unit, round, kind, account, body, schema_version, guideline_version, created_at)";
        tx.insert(into, decisions, "").await
    }

    /// A transaction for the batch, which also shows that its import is alive.
    pub(super) async fn continue_batch(&self, filling: &Filling) -> Result<Tx> {
        let mut tx = self.db.write().await?;
        if !query!("SELECT state = 'filling' FROM batch WHERE id = $1", filling.batch).one(&mut tx).await? {
            return Err(Error::conflict(
                "The import stalled and was given up, so nothing was imported. Try again.",
            ));
        }
        tx.stage(query!(
            "UPDATE batch SET heartbeat_at = $2, documents = $3, units = $4 WHERE id = $1",
            filling.batch,
            self.clock.now(),
            filling.report.documents as i64,
            filling.report.units as i64
        ));
        Ok(tx)
    }
}

impl Rows {
    fn add(
        &mut self,
        filling: &mut Filling,
        id: i64,
        Prepared { document, digest, passages, kept, layers, findings, .. }: &mut Prepared,
    ) {
        let Seat { project, seed, .. } = filling.seats[0];
        let language = routing_language(document.language.as_deref());
        // For each layer, where its base is not gold.
        let gaps_under = |seat: &Seat| -> Vec<Range> {
            let base = filling.seats.iter().position(|base| Some(base.layer) == seat.requires);
            let units = base.into_iter().flat_map(|base| &layers[base].units);
            units.filter(|(_, gold)| gold.is_none()).map(|(range, _)| *range).collect()
        };
        let gaps: Vec<Vec<Range>> = filling.seats.iter().map(gaps_under).collect();
        for (layer, prepared) in layers.iter_mut().enumerate() {
            for (position, (range, gold)) in prepared.units.drain(..).enumerate() {
                let next_gap = gaps[layer].get(gaps[layer].partition_point(|gap| gap.end <= range.start));
                let waits = next_gap.is_some_and(|gap| gap.overlaps(range));
                if let Some(partition) = document.partition.clone() {
                    let unbegun = if waits { UnitStatus::Waiting } else { UnitStatus::Fresh };
                    let status = if gold.is_some() { UnitStatus::Gold } else { unbegun };
                    *filling
                        .partitions
                        .entry((filling.seats[layer].layer, partition, status))
                        .or_default() += 1;
                }
                let rank = rank(seed, filling.report.documents as i64, &document.id, position);
                let gold = gold.map(|body| (body, prepared.schema.version));
                self.units.push(NewUnit {
                    layer,
                    document: id,
                    range,
                    language: language.clone(),
                    rank,
                    wanted: prepared.wanted,
                    base: if waits { BaseWait::Waiting } else { BaseWait::Over },
                    gold,
                });
            }
        }
        findings.drain(..).for_each(|finding| filling.note(finding));
        self.kept.extend(kept.take().map(|kept| kept.row(id, filling.batch)));
        let first = passage_id(id, Offset::ZERO);
        self.passages.extend(
            passages
                .drain(..)
                .map(|x| [(first + x.id).into(), x.text.into(), x.tokens.into(), x.sentences.into()]),
        );
        self.sets.extend(document.sets.drain(..).map(|set| [id.into(), set.into()]));
        let meta = (!document.meta.is_empty()).then(|| json(&document.meta));
        self.documents.push([
            id.into(),
            project.into(),
            filling.batch.into(),
            (&document.id).into(),
            document.language.take().into(),
            document.partition.take().into(),
            meta.into(),
            Offset::end_of(&document.text).into(),
            std::mem::take(digest).into(),
        ]);
        filling.report.documents += 1;
    }
}
