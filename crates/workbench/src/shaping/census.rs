//! Walking all of a project's present documents, a window of ids at a time, and counting their text.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::batches::Extent;
use crate::db::{Connection, query};
use crate::passages::{Excerpt, Passage, document_of, passage_id};
use crate::{Result, Workbench};

const DOCUMENTS_AT_ONCE: i64 = 4096;
const PASSAGES_AT_ONCE: usize = 2048;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct TextCounts {
    pub documents: u64,
    pub sentences: u64,
    pub tokens: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Census {
    pub whole: TextCounts,
    /// Documents without a partition are under the empty name.
    pub partitions: BTreeMap<String, TextCounts>,
    pub sets: BTreeMap<String, TextCounts>,
}

/// Ranges of ids, both ends included, that hold all the project's released documents and none of its others.
pub(super) async fn windows(snapshot: &mut Connection, project: i64) -> Result<Vec<(i64, i64)>> {
    let cut = |Extent { first, last, .. }| {
        let starts = (first..=last).step_by(DOCUMENTS_AT_ONCE as usize);
        starts.map(move |start| (start, last.min(start + DOCUMENTS_AT_ONCE - 1)))
    };
    Ok(Extent::of_batches(snapshot, project).await?.into_iter().flat_map(cut).collect())
}

impl Workbench {
    pub(super) async fn take_census(&self, project: i64) -> Result<Census> {
        let (mut snapshot, mut census) = (self.db.snapshot().await?, Census::default());
        for (first, last) in windows(&mut snapshot, project).await? {
            let documents = query!(
                "SELECT id, COALESCE(partition, '') FROM document
                 WHERE id BETWEEN $1 AND $2 AND project + 0 = $3 AND standing = 'present'",
                first,
                last,
                project
            );
            let partitions: BTreeMap<i64, String> = documents.all(&mut snapshot).await?.into_iter().collect();
            let counts = count_texts(&mut snapshot, first, last).await?;
            let of = |document: i64| counts[(document - first) as usize];
            let sets =
                query!("SELECT document, name FROM whole_set WHERE document BETWEEN $1 AND $2", first, last);
            for (document, set) in sets.all::<(i64, String)>(&mut snapshot).await? {
                if partitions.contains_key(&document) {
                    census.sets.entry(set).or_default().add(of(document));
                }
            }
            for (document, partition) in partitions {
                census.whole.add(of(document));
                census.partitions.entry(partition).or_default().add(of(document));
            }
        }
        Ok(census)
    }
}

/// One entry for each id of the window.
async fn count_texts(snapshot: &mut Connection, first: i64, last: i64) -> Result<Vec<TextCounts>> {
    let mut counts = vec![TextCounts { documents: 1, ..TextCounts::default() }; (last - first + 1) as usize];
    let [mut from, end] =
        [first, last + 1].map(|document| passage_id(document, goldlens_model::Offset::ZERO));
    loop {
        let passages = query!(
            "SELECT id, '', tokens, sentences FROM passage WHERE id >= $1 AND id < $2 ORDER BY id LIMIT $3",
            from,
            end,
            PASSAGES_AT_ONCE
        );
        let passages: Vec<Passage> = passages.all(snapshot).await?;
        for passage in &passages {
            let Excerpt { tokens, sentences, .. } = Excerpt::join([passage]);
            let more =
                TextCounts { documents: 0, sentences: sentences.len() as u64, tokens: tokens.len() as u64 };
            counts[(document_of(passage.id) - first) as usize].add(more);
            from = passage.id + 1;
        }
        if passages.len() < PASSAGES_AT_ONCE {
            return Ok(counts);
        }
    }
}

impl TextCounts {
    fn add(&mut self, other: TextCounts) {
        self.documents += other.documents;
        self.sentences += other.sentences;
        self.tokens += other.tokens;
    }
}
