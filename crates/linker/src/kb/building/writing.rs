//! Writes the sections, each from what the one before it has sorted.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::gathering::{Context, Gathered, Gathering, Naming};
use super::identities::{Identities, by_entity, finished, new_index};
use super::neighbours::Neighbours;
use super::sorter::Sorter;
use super::{Builder, Pace, garbled};
use crate::kb::base::About;
use crate::kb::bytes::{Put, Take};
use crate::kb::file::{Section, Sections};
use crate::kb::index::{self, Meaning, Posting};
use crate::kb::record::{Record, WEIGHT_SCALE};
use crate::kb::{BuildOptions, Summary};
use crate::names;
use crate::topics::Topics;

/// A name keeps its likeliest entities.
const MOST_MEANINGS: usize = 1000;
const MOST_LANGUAGES: usize = 2000;

struct Writer<'a> {
    out: Sections<'a>,
    folder: &'a Path,
    summary: Summary,
    languages: BTreeSet<String>,
    /// The terms of the entities whose ids have the least hashes.
    sample: BTreeMap<(u32, u64), Vec<(u32, f32)>>,
    bytes: Vec<u8>,
}

pub fn write(builder: Builder, file: &File, pace: &mut Pace) -> io::Result<Summary> {
    let Builder { options, folder, facts, ids, ties, spaces, classes, .. } = builder;
    let languages = own_languages(&options);
    let identities = Identities::find(ids, ties, &folder, pace)?;
    let mut facts = identities.sort(facts, &folder, pace)?;
    let neighbours = Neighbours::survey(identities, &mut facts, &languages, &folder, pace)?;

    let (summary, sample, bytes) = Default::default();
    let out = Sections::new(file)?;
    let mut writer = Writer { out, folder: &folder, summary, languages: BTreeSet::new(), sample, bytes };
    let (mut ids, mut names) = (Sorter::new(&folder), Sorter::new(&folder));
    let context = Context { neighbours: &neighbours, classes: &classes, languages: &languages };
    pace.stage(0.8);
    let add = |gathering: &mut Gathering, _, fact: super::Fact| gathering.add(fact, &context);
    by_entity(&mut facts, pace, add, |gathering, _| {
        writer.entity(gathering.finish(&context), &mut ids, &mut names)
    })?;
    writer.out.end(Section::Entities);
    drop((facts, neighbours));

    writer.ids(ids, pace)?;
    let words = writer.names(names, pace)?;
    writer.words(words, pace)?;
    let Writer { mut out, summary, languages, sample, .. } = writer;
    out.write_all(&Topics::learn(&sample.into_values().collect::<Vec<_>>()).to_bytes())?;
    out.end(Section::Topics);
    let about = About { summary: Summary { languages: languages.into_iter().collect(), ..summary }, spaces };
    serde_json::to_writer(&mut out, &about)?;
    out.end(Section::About);
    out.finish()?;
    Ok(about.summary)
}

/// Those to fall back on, in order.
fn own_languages(options: &BuildOptions) -> Vec<String> {
    let chosen = options.language.iter().chain(&options.languages).cloned();
    chosen.chain(["", "en", "mul"].map(String::from)).collect()
}

/// An entity's fame carries over to its other names in part, and to a rare anchor hardly at all.
fn weight(record: &Record, naming: Naming) -> u32 {
    match naming {
        _ if record.is_disambiguation => 0,
        Naming { is_title: true, .. } => record.popularity,
        Naming { uses: 0, .. } => record.popularity / 4,
        Naming { uses, .. } => record.popularity.min(uses.saturating_mul(4).max(record.popularity.isqrt())),
    }
}

impl Writer<'_> {
    fn entity(&mut self, gathered: Gathered, ids: &mut Sorter, names: &mut Sorter) -> io::Result<()> {
        let (Gathered { record, names: namings, other_ids }, entity) = (gathered, self.out.offset());
        self.bytes.clear();
        record.put(&mut self.bytes);
        self.out.write_all(&self.bytes)?;
        self.summary.entities += 1;
        ids.push(&[record.id.as_bytes(), &[0], &(entity << 1).to_le_bytes()])?;
        for (id, redirects) in other_ids {
            *if redirects { &mut self.summary.redirects } else { &mut self.summary.same_as } += 1;
            ids.push(&[id.as_bytes(), &[0], &(entity << 1 | u64::from(redirects)).to_le_bytes()])?;
        }
        for (name, naming) in namings {
            let (Naming { uses, is_title }, is_disambiguation) = (naming, record.is_disambiguation);
            self.bytes.clear();
            Meaning { entity, uses, is_title, is_disambiguation, weight: weight(&record, naming) }
                .put(&mut self.bytes);
            names.push(&[name.as_bytes(), &[0], &self.bytes])?;
            self.summary.names += 1;
        }
        for language in record.wordings.iter().map(|wording| &wording.language) {
            if !language.is_empty()
                && self.languages.len() < MOST_LANGUAGES
                && !self.languages.contains(language)
            {
                self.languages.insert(language.clone());
            }
        }
        let lot = (names::key(&record.id).wrapping_mul(0x9e37_79b1), entity);
        let is_full = self.sample.len() == Topics::SAMPLE;
        if record.terms.len() > 1
            && !(is_full && self.sample.last_key_value().is_some_and(|(last, _)| *last < lot))
        {
            let terms = record.terms.iter().map(|(term, weight)| (*term, f32::from(*weight) / WEIGHT_SCALE));
            self.sample.insert(lot, terms.collect());
            if is_full {
                self.sample.pop_last();
            }
        }
        Ok(())
    }

    fn ids(&mut self, mut ids: Sorter, pace: &mut Pace) -> io::Result<()> {
        let mut index = new_index(self.folder)?;
        pace.stage(0.83);
        ids.each(pace, |record| {
            let mut record = Take(record);
            let (id, entity) = record.ended().zip(record.array()).ok_or_else(garbled)?;
            index.insert(id, u64::from_le_bytes(entity)).map_err(io::Error::other)
        })?;
        self.out.append(Section::IdIndex, finished(index)?)
    }

    /// Gives each word of each name, with its posting.
    fn names(&mut self, mut names: Sorter, pace: &mut Pace) -> io::Result<Sorter> {
        let (mut index, mut words) = (new_index(self.folder)?, Sorter::new(self.folder));
        let (mut name, mut meanings, mut piece) = (String::new(), Vec::new(), Vec::new());
        let mut write = |name: &str, meanings: &mut Vec<Meaning>| {
            keep_likeliest(meanings);
            let Some(weight) = meanings.iter().map(|meaning| meaning.weight).max() else { return Ok(()) };
            let handle = index::handle(name, weight, self.out.offset());
            index.insert(name, handle).map_err(io::Error::other)?;
            piece.clear();
            meanings.drain(..).for_each(|meaning| meaning.put(&mut piece));
            self.bytes.clear();
            self.out.write_all(self.bytes.piece(name).piece(&piece))?;
            let mut own: Vec<&str> = names::words(name).collect();
            own.sort_unstable();
            own.dedup();
            let posting =
                index::posting(handle, own.iter().fold(0, |bits, word| bits | index::signature(word)));
            own.iter().try_for_each(|word| words.push(&[word.as_bytes(), &[0], &posting]))
        };
        pace.stage(0.94);
        names.each(pace, |record| {
            let mut record = Take(record);
            let (text, meaning) = record.ended().zip(Meaning::take(&mut record)).ok_or_else(garbled)?;
            if text != name {
                write(&name, &mut meanings)?;
                text.clone_into(&mut name);
            } else if meanings.len() > 4 * MOST_MEANINGS {
                keep_likeliest(&mut meanings);
            }
            meanings.push(meaning);
            Ok(())
        })?;
        write(&name, &mut meanings)?;
        self.out.end(Section::Names);
        self.out.append(Section::NameIndex, finished(index)?)?;
        Ok(words)
    }

    fn words(&mut self, mut words: Sorter, pace: &mut Pace) -> io::Result<()> {
        let mut index = new_index(self.folder)?;
        // The word at hand, the handle of its best name, and how many names it has had.
        let (mut word, mut best, mut count) = (String::new(), 0, 0u64);
        let mut end = |out: &mut Sections, word: &str, best, count: u64| {
            if count == 0 {
                return Ok(());
            }
            index.insert(word, index::moved(best, out.offset())).map_err(io::Error::other)?;
            out.write_all(Vec::new().number(count))
        };
        pace.stage(1.0);
        words.each(pace, |record| {
            let mut record = Take(record);
            let (text, posting): (_, Posting) = record.ended().zip(record.array()).ok_or_else(garbled)?;
            if text != word {
                end(&mut self.out, &word, best, count)?;
                text.clone_into(&mut word);
                (best, count) = (index::handle_in(&posting), 0);
            }
            count += 1;
            self.out.write_all(&posting)
        })?;
        end(&mut self.out, &word, best, count)?;
        self.out.end(Section::Postings);
        self.out.append(Section::WordIndex, finished(index)?)
    }
}

fn keep_likeliest(meanings: &mut Vec<Meaning>) {
    meanings.sort_by_key(Meaning::order);
    meanings.truncate(MOST_MEANINGS);
}
