//! Finds the project's document for each of a run's. One with the same id and text is placed at once. The others
//! wait for the end of the files, and are then paired and aligned as `goldlens score` does it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use goldlens_formats::{Finding, FindingKind, Outcome};
use goldlens_metrics::scoring::{DocumentPairing, PairedDocument, RunDocument, pair_documents};
use goldlens_model::{Document, Range};

use super::arrivals::{Arrival, DOCUMENTS_PER_STEP};
use crate::db::{from_columns, query};
use crate::runs::{bare_documents, check_run_offsets};
use crate::threads::off_thread;
use crate::{Error, Result, RunAnswer, Workbench};

const MOST_WAITING_BYTES: usize = 512 << 20;
/// Where the unanswered documents hold more, only those are compared that have an id or a text of the run's.
const MOST_COMPARED_CHARS: u64 = 50_000_000;

/// The project's documents that a run may answer, with `$rest` as a further condition.
macro_rules! select_stored {
    ($rest:literal) => {
        concat!(
            "SELECT d.id, d.name, d.digest, d.length, d.standing = 'present' FROM document d
             WHERE d.project = $1 AND d.standing <> 'purged'
                AND (SELECT state FROM batch WHERE id = d.batch) = 'released' ",
            $rest
        )
    };
}

struct Stored {
    row: i64,
    id: String,
    digest: Vec<u8>,
    length: u32,
    is_present: bool,
}
from_columns!(Stored { row, id, digest, length, is_present });

pub(super) struct Placed {
    pub row: i64,
    /// A withdrawn document keeps its answers for when it is restored, and is out of the counts.
    pub is_present: bool,
    /// By the name of the project's layer.
    pub answers: Vec<(String, RunAnswer)>,
}

#[derive(Default)]
pub(super) struct Rest {
    pub placed: Vec<Placed>,
    /// One for each document that could not be placed.
    pub findings: Vec<Finding>,
    pub unknown: u64,
    pub notes: Vec<String>,
}

enum Seen {
    Placed(i64),
    Waiting(Box<Arrival>),
}

#[derive(Default)]
pub(super) struct Placing {
    project: i64,
    /// In the order of the files.
    seen: Vec<Seen>,
    placed: HashSet<i64>,
    waiting_bytes: usize,
    /// The layers that the files have answers for.
    layers: BTreeSet<String>,
}

impl Placing {
    pub fn new(project: i64) -> Placing {
        Placing { project, ..Placing::default() }
    }

    pub async fn place_alike(
        &mut self,
        workbench: &Workbench,
        arrivals: Vec<Arrival>,
    ) -> Result<Vec<Placed>> {
        let ids: Vec<String> = arrivals.iter().map(|arrival| arrival.document.id.clone()).collect();
        let stored = query!(select_stored!("AND d.name = ANY($2)"), self.project, ids);
        let stored: Vec<Stored> = stored.all(&mut workbench.db.read().await?).await?;
        let stored: HashMap<&str, &Stored> = stored.iter().map(|own| (own.id.as_str(), own)).collect();
        let mut placed = Vec::new();
        for arrival in arrivals {
            for layer in arrival.document.layers.keys() {
                if !self.layers.contains(layer) {
                    self.layers.insert(layer.clone());
                }
            }
            let alike = stored
                .get(arrival.document.id.as_str())
                .filter(|own| arrival.digest.as_ref() == Some(&own.digest));
            if let Some(&&Stored { row, is_present, .. }) = alike.filter(|own| self.placed.insert(own.row)) {
                let answers = arrival.document.layers.into_iter().map(|(name, layer)| (name, Ok(layer)));
                placed.push(Placed { row, is_present, answers: answers.collect() });
                self.seen.push(Seen::Placed(row));
            } else {
                self.waiting_bytes += arrival.bytes() + size_of::<Arrival>();
                self.seen.push(Seen::Waiting(Box::new(arrival)));
            }
        }
        if self.waiting_bytes > MOST_WAITING_BYTES {
            return Err(Error::TooLarge(format!(
                "More than {} MiB of the run differs from the project in its ids or texts. Give it the ids and texts of an export.",
                MOST_WAITING_BYTES >> 20
            )));
        }
        Ok(placed)
    }

    pub async fn place_the_rest(self, workbench: &Workbench) -> Result<Rest> {
        if self.waiting_bytes == 0 {
            return Ok(Rest::default());
        }
        let stored = query!(select_stored!(""), self.project);
        let mut stored: Vec<Stored> = stored.all(&mut workbench.db.read().await?).await?;
        stored.sort_by_key(|own| own.row);
        self.narrow(&mut stored);
        let open: Vec<i64> =
            stored.iter().map(|own| own.row).filter(|row| !self.placed.contains(row)).collect();
        let mut texts = BTreeMap::new();
        for rows in open.chunks(DOCUMENTS_PER_STEP) {
            texts.append(&mut bare_documents(&mut workbench.db.read().await?, rows).await?);
        }
        off_thread(move || self.pair(stored, texts)).await
    }

    fn waiting(&self) -> impl Iterator<Item = &Arrival> {
        self.seen
            .iter()
            .filter_map(|seen| if let Seen::Waiting(arrival) = seen { Some(&**arrival) } else { None })
    }

    /// Answers without texts can go only by their ids, so then no other text needs reading either.
    fn narrow(&self, stored: &mut Vec<Stored>) {
        let open = stored.iter().filter(|own| !self.placed.contains(&own.row));
        let chars: u64 = open.map(|own| u64::from(own.length)).sum();
        let digests: HashSet<&Vec<u8>> =
            self.waiting().filter_map(|arrival| arrival.digest.as_ref()).collect();
        if digests.is_empty() || chars > MOST_COMPARED_CHARS {
            let ids: HashSet<&String> = self.waiting().map(|arrival| &arrival.document.id).collect();
            stored.retain(|own| {
                self.placed.contains(&own.row) || ids.contains(&own.id) || digests.contains(&own.digest)
            });
        }
    }

    fn pair(self, stored: Vec<Stored>, mut texts: BTreeMap<i64, Document>) -> Rest {
        // Documents may pair by their order, so those that are placed keep their places, under ids that none can have.
        let marker = |row: i64| Document {
            id: format!("\0{row}"),
            text: "_".into(),
            tokens: vec![Range::new(0, 1)],
            ..Document::default()
        };
        let own: Vec<Document> =
            stored.iter().map(|own| texts.remove(&own.row).unwrap_or_else(|| marker(own.row))).collect();
        let places: HashMap<String, (String, u64)> =
            self.waiting().map(|one| (one.document.id.clone(), (one.file.clone(), one.line))).collect();
        let first_file = self.waiting().next().map(|first| first.file.clone()).unwrap_or_default();
        let run = self.seen.into_iter().map(|seen| match seen {
            Seen::Placed(row) => RunDocument { document: marker(row), lacks_text: false },
            Seen::Waiting(arrival) => {
                RunDocument { lacks_text: arrival.digest.is_none(), document: arrival.document }
            }
        });
        let DocumentPairing { documents, mut strangers, mut notes } = pair_documents(&own, run.collect());
        // The last note only counts the strangers, each of which gets a finding.
        notes.truncate(notes.len().saturating_sub(usize::from(!strangers.is_empty())));
        strangers.retain(|id| !id.starts_with('\0'));

        let finding = |kind, id: &str, message: &str| {
            let (file, line) = places.get(id).map_or((&first_file, None), |(file, line)| (file, Some(*line)));
            let finding =
                Finding::new(kind, Outcome::SetAside, 0, id, &format!("document {id:?}: {message}"));
            Finding { file: file.clone(), line, document: id.into(), ..finding }
        };
        let mut rest = Rest { unknown: strangers.len() as u64, notes, ..Rest::default() };
        for (own, paired) in stored.iter().zip(documents).filter(|(own, _)| !self.placed.contains(&own.row)) {
            let answers: Vec<(String, RunAnswer)> = match paired {
                PairedDocument::Missing => continue,
                PairedDocument::Mismatch(parting) => {
                    let reason = format!("the texts differ: {parting}");
                    self.layers.iter().map(|layer| (layer.clone(), Err(reason.clone()))).collect()
                }
                PairedDocument::Given(layers) => layers
                    .into_iter()
                    .map(|(name, layer)| (name, check_run_offsets(&layer, own.length).map(|()| layer)))
                    .collect(),
            };
            if let Some(reason) =
                answers.iter().find_map(|(_, answer)| answer.as_ref().err()).filter(|_| own.is_present)
            {
                let message = format!("{reason}; it counts as failed. Run the system on the project's text");
                rest.findings.push(finding(FindingKind::NotRead, &own.id, &message));
            }
            rest.placed.push(Placed { row: own.row, is_present: own.is_present, answers });
        }
        let answered: HashSet<&String> =
            stored.iter().filter(|own| self.placed.contains(&own.row)).map(|own| &own.id).collect();
        rest.findings.extend(strangers.iter().map(|id| match answered.contains(id) {
            true => finding(
                FindingKind::DuplicateId,
                id,
                "an earlier one has this id, and that is the one kept; give each its own",
            ),
            false => finding(
                FindingKind::MissingText,
                id,
                "the project has none with this id or text; a run adds no documents",
            ),
        }));
        rest
    }
}
