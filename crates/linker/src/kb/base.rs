//! Answers from an open file.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::bytes::Take;
use super::file::{Mapped, Section, damaged};
use super::index::{Index, Meaning, Name, Place};
use super::{Summary, ids, record, search, stems};
use crate::topics::Topics;
use crate::{Entity, Hit, Lookup, Matching, NameQuery, Source, Unavailable, names};

/// A file of up to this size is checked whenever it is opened, which takes some milliseconds.
const ALWAYS_CHECKED_BYTES: usize = 64 << 20;
const ABOUT_BYTES: usize = 4 << 20;

pub struct KnowledgeBase {
    name: String,
    file: Mapped,
    about: About,
    topics: Option<Topics>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct About {
    pub summary: Summary,
    /// The `ids::space` of what tables and dumps have described. A corpus shows only some of a space's ids.
    pub spaces: BTreeSet<String>,
}

impl KnowledgeBase {
    pub fn open(path: &Path, name: &str) -> io::Result<KnowledgeBase> {
        KnowledgeBase::of_file(&File::open(path)?, name)
    }

    pub(super) fn of_file(file: &File, name: &str) -> io::Result<KnowledgeBase> {
        let file = Mapped::open(file)?;
        if file.size() <= ALWAYS_CHECKED_BYTES {
            file.verify()?;
        }
        let about = Some(file.section(Section::About)).filter(|about| about.len() <= ABOUT_BYTES);
        let about = about.and_then(|about| serde_json::from_slice(about).ok()).ok_or_else(damaged)?;
        let topics = Topics::from_bytes(file.section(Section::Topics));
        let base = KnowledgeBase { name: name.into(), file, about, topics };
        let indexes = [Section::IdIndex, Section::NameIndex, Section::WordIndex];
        if indexes.iter().all(|section| base.index(*section).is_some()) { Ok(base) } else { Err(damaged()) }
    }

    /// Reads the whole file, to see that it is as it was written.
    pub fn verify(&self) -> io::Result<()> {
        self.file.verify()
    }

    pub fn summary(&self) -> &Summary {
        &self.about.summary
    }

    fn index(&self, section: Section) -> Option<Index<'_>> {
        Index::new(self.file.section(section)).ok()
    }

    fn entity(&self, offset: u64, language: Option<&str>) -> Option<Arc<Entity>> {
        record::entity(Take::at(self.file.section(Section::Entities), offset)?, language).map(Arc::new)
    }

    fn meanings(&self, query: &NameQuery) -> Option<Vec<(Meaning, f32)>> {
        let (folded, index) = (names::fold(query.name), self.index(Section::NameIndex)?);
        let names = self.file.section(Section::Names);
        if folded.is_empty() {
            return Some(Vec::new());
        }
        match query.matching {
            Matching::Exact => {
                let Some(handle) = index.get(&folded) else { return Some(Vec::new()) };
                let meanings = Name::at(names, handle.value())?.meanings();
                Some(meanings.take(query.limit).map(|meaning| (meaning, 1.0)).collect())
            }
            Matching::Stemmed => stems::find(&index, names, &folded, query),
            Matching::Search => {
                let (word_index, postings) =
                    (&self.index(Section::WordIndex)?, self.file.section(Section::Postings));
                search::Searched { name_index: &index, names, word_index, postings }
                    .find(&folded, query.limit)
            }
        }
    }
}

/// `None` means damage. The index library trusts its bytes, and panics where they were made to mislead it.
fn guarded<T>(read: impl FnOnce() -> Option<T>) -> Result<T, Unavailable> {
    catch_unwind(AssertUnwindSafe(read))
        .ok()
        .flatten()
        .ok_or_else(|| Unavailable::Failed(damaged().to_string()))
}

impl Source for KnowledgeBase {
    fn name(&self) -> &str {
        &self.name
    }

    fn find(&self, query: &NameQuery) -> Result<Vec<Hit>, Unavailable> {
        let hit = |(Meaning { entity, uses, is_title, .. }, likeness)| {
            Some(Hit { entity: self.entity(entity, query.language)?, uses, is_title, likeness })
        };
        let mut hits: Vec<Hit> = guarded(|| self.meanings(query)?.into_iter().map(hit).collect())?;
        let same = hits.iter().take_while(|hit| hit.likeness == 1.0).count();
        hits[..same].sort_by_key(|hit| names::differ_in_signs(query.name, &hit.entity.name));
        Ok(hits)
    }

    fn look_up(&self, id: &str, language: Option<&str>) -> Result<Lookup, Unavailable> {
        guarded(|| {
            Some(match self.index(Section::IdIndex)?.get(id).map(|found| found.value()) {
                Some(found) if found & 1 == 1 => Lookup::Redirected(self.entity(found >> 1, language)?),
                Some(found) => Lookup::Found(self.entity(found >> 1, language)?),
                None if self.about.spaces.contains(ids::space(id)) => Lookup::Missing,
                None => Lookup::Foreign,
            })
        })
    }

    fn has_name_starting(&self, folded: &str) -> bool {
        let has = || {
            let index = self.index(Section::NameIndex)?;
            Some(Place::root(&index).follow(folded).is_some_and(|place| {
                place.handle().is_some()
                    || place.follow(" ").is_some()
                    || folded.ends_with(names::is_unspaced)
            }))
        };
        guarded(has).unwrap_or(false)
    }

    fn topics(&self) -> Option<&Topics> {
        self.topics.as_ref()
    }
}
