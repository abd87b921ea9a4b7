//! Builds a knowledge base in memory of a fixed size, but for six bytes an id.
//!
//! `facts` are spooled as they come. `identities` finds which ids are one entity, and sorts the facts by that;
//! `gathering` makes each entity's record, and `writing` lays the records out and indexes them.

mod corpus;
mod facts;
mod gathering;
mod identities;
mod keyphrases;
mod kinds;
mod neighbours;
mod pace;
mod sorter;
mod writing;

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use goldlens_model::Document;
use icu_normalizer::ComposingNormalizerBorrowed;

pub(super) use self::facts::{About, Fact, Standing};
pub(super) use self::identities::Tie;
pub(super) use self::pace::Pace;
use self::sorter::{Sorter, Spool};
use super::bytes::Put;
use super::{BuildOptions, BuildReport, Input, KnowledgeBase, file, ids, inputs, invalid};
use crate::names;

/// Longer names are left out, and longer descriptions cut.
pub const NAME_CHARS: usize = 250;
const DESCRIPTION_CHARS: usize = 300;
const MOST_SPACES: usize = 1000;
const MOST_NOTES: usize = 200;

/// What is said of an entity. Only `id` is needed.
#[derive(Clone, Copy, Debug, Default)]
pub struct NewEntity<'a> {
    pub id: &'a str,
    pub label: &'a str,
    pub description: &'a str,
    /// `disambiguation` marks such a page.
    pub kind: &'a str,
    pub language: Option<&'a str>,
    pub popularity: u32,
}

/// Takes what is known in any order. Ids are links in any spelling.
pub struct Builder {
    pub(super) options: BuildOptions,
    folder: PathBuf,
    facts: Spool,
    ids: Sorter,
    ties: Sorter,
    spaces: BTreeSet<String>,
    classes: kinds::Classes,
    notes: Vec<String>,
    unsaid_notes: u64,
    /// What the facts that come next are about.
    subject: (String, Standing),
    record: Vec<u8>,
}

impl Builder {
    pub fn new(options: &BuildOptions) -> io::Result<Builder> {
        Builder::in_folder(options, &std::env::temp_dir())
    }

    /// As a row of a table would.
    pub fn add_entity(&mut self, entity: NewEntity) -> io::Result<()> {
        self.about(&ids::resolve(entity.id).map_err(invalid)?, Standing::Table)?;
        self.describe(entity)
    }

    /// `uses` is how often the name links to the entity, or 0.
    pub fn add_name(&mut self, id: &str, name: &str, uses: u32, language: Option<&str>) -> io::Result<()> {
        self.about(&ids::resolve(id).map_err(invalid)?, Standing::Corpus)?;
        self.name(name, uses, language)
    }

    pub fn add_redirect(&mut self, from: &str, to: &str) -> io::Result<()> {
        self.about(&ids::resolve(to).map_err(invalid)?, Standing::Corpus)?;
        self.tie(Tie::Redirect, &ids::resolve(from).map_err(invalid)?)
    }

    pub fn add_same_as(&mut self, id: &str, other: &str) -> io::Result<()> {
        self.about(&ids::resolve(id).map_err(invalid)?, Standing::Corpus)?;
        self.tie(Tie::Same, &ids::resolve(other).map_err(invalid)?)
    }

    /// The entity links to the other, or occurs with it.
    pub fn add_related(&mut self, id: &str, other: &str) -> io::Result<()> {
        self.about(&ids::resolve(id).map_err(invalid)?, Standing::Corpus)?;
        self.fact(Fact::new(About::Related, &ids::resolve(other).map_err(invalid)?, 0))
    }

    /// Learns from the linked mentions of all its layers, and says how many there were.
    pub fn add_document(&mut self, document: &Document) -> io::Result<u64> {
        corpus::add(document, self)
    }

    pub fn add_files(&mut self, inputs: &[Input]) -> io::Result<()> {
        inputs::read(inputs, self, &mut Pace::new(&mut |_| true))
    }

    /// Writes `out` whole or not at all.
    pub fn write(self, out: &Path) -> io::Result<BuildReport> {
        self.write_paced(out, &mut Pace::new(&mut |_| true))
    }

    /// Builds it in a temporary file, which lasts as long as the base does.
    pub fn open(self, name: &str) -> io::Result<KnowledgeBase> {
        let file = tempfile::tempfile_in(&self.folder)?;
        self.write_to(&file, &mut Pace::new(&mut |_| true))?;
        KnowledgeBase::of_file(&file, name)
    }

    pub(super) fn in_folder(options: &BuildOptions, folder: &Path) -> io::Result<Builder> {
        let mut options = options.clone();
        options.languages.iter_mut().chain(&mut options.language).for_each(|tag| *tag = tidy_tag(tag));
        Ok(Builder {
            options,
            folder: folder.into(),
            facts: Spool::new(folder)?,
            ids: Sorter::new(folder),
            ties: Sorter::new(folder),
            spaces: BTreeSet::new(),
            classes: Default::default(),
            notes: Vec::new(),
            unsaid_notes: 0,
            subject: (String::new(), Standing::Mentioned),
            record: Vec::new(),
        })
    }

    pub(super) fn write_paced(self, out: &Path, pace: &mut Pace) -> io::Result<BuildReport> {
        let draft = file::draft(out).map_err(|error| super::unwritable(out, error))?;
        let report = self.write_to(draft.as_file(), pace)?;
        pace.tell(1.0)?;
        file::keep(draft, out)?;
        Ok(report)
    }

    fn write_to(self, file: &File, pace: &mut Pace) -> io::Result<BuildReport> {
        let notes = self.notes();
        Ok(BuildReport { summary: writing::write(self, file, pace)?, notes })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.subject.0.is_empty()
    }

    pub(super) fn note(&mut self, note: String) {
        if self.notes.len() < MOST_NOTES { self.notes.push(note) } else { self.unsaid_notes += 1 }
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let more = (self.unsaid_notes > 0).then(|| format!("And {} more notes.", self.unsaid_notes));
        self.notes.iter().cloned().chain(more).collect()
    }

    /// Makes a resolved id the subject of the calls that follow.
    pub(super) fn about(&mut self, id: &str, standing: Standing) -> io::Result<()> {
        if self.subject.0 == id && self.subject.1 == standing {
            return Ok(());
        }
        id.clone_into(&mut self.subject.0);
        self.subject.1 = standing;
        let space = ids::space(id);
        if standing <= Standing::Dbpedia && self.spaces.len() < MOST_SPACES && !self.spaces.contains(space) {
            self.spaces.insert(space.into());
        }
        self.ids.push(&[id.as_bytes(), &[0, standing as u8]])
    }

    /// A mention links to the subject by this very id.
    fn count_use(&mut self) -> io::Result<()> {
        self.ids.push(&[self.subject.0.as_bytes(), &[0, identities::USE]])
    }

    pub(super) fn fact(&mut self, fact: Fact) -> io::Result<()> {
        if fact.about == About::Class {
            self.classes.count(fact.text());
        }
        self.record.clear();
        fact.put(self.record.piece(&self.subject.0));
        self.facts.push(&self.record)
    }

    /// The other id is the same as the subject, or redirects to it.
    pub(super) fn tie(&mut self, tie: Tie, other: &str) -> io::Result<()> {
        if other == self.subject.0 {
            return Ok(());
        }
        self.ids.push(&[other.as_bytes(), &[0, Standing::Mentioned as u8]])?;
        self.ties.push(&[&[tie as u8], other.as_bytes(), &[0], self.subject.0.as_bytes()])
    }

    /// All but its id.
    pub(super) fn describe(&mut self, entity: NewEntity) -> io::Result<()> {
        self.label(entity.label, entity.language)?;
        self.description(entity.description, entity.language)?;
        self.kind(entity.kind)?;
        self.popularity(entity.popularity)
    }

    pub(super) fn label(&mut self, label: &str, language: Option<&str>) -> io::Result<()> {
        self.words(About::Label, &shortened(label, NAME_CHARS), language, self.subject.1 as u32)
    }

    pub(super) fn name(&mut self, name: &str, uses: u32, language: Option<&str>) -> io::Result<()> {
        match name.chars().nth(NAME_CHARS) {
            None => self.words(About::Name, &shortened(name, NAME_CHARS), language, uses),
            Some(_) => Ok(()),
        }
    }

    pub(super) fn description(&mut self, text: &str, language: Option<&str>) -> io::Result<()> {
        let shown = shortened(text, DESCRIPTION_CHARS);
        self.words(About::Description, &shown, language, self.subject.1 as u32)?;
        // What is cut off still tells the subject.
        let rest = text.get(text.ceil_char_boundary(shown.len())..).filter(|_| shown.ends_with('…'));
        rest.map_or(Ok(()), |rest| self.phrase(rest, keyphrases::CONTEXT, language))
    }

    pub(super) fn kind(&mut self, kind: &str) -> io::Result<()> {
        match kind.trim() {
            "" => Ok(()),
            kind if kinds::is_disambiguation(kind) => self.fact(Fact::new(About::Disambiguation, "", 0)),
            kind => self.fact(Fact::new(About::Kind, &shortened(kind, NAME_CHARS), self.subject.1 as u32)),
        }
    }

    pub(super) fn popularity(&mut self, popularity: u32) -> io::Result<()> {
        if popularity == 0 { Ok(()) } else { self.fact(Fact::new(About::Popularity, "", popularity)) }
    }

    pub(super) fn category(&mut self, name: &str) -> io::Result<()> {
        self.phrase(name, keyphrases::CATEGORY, None)
    }

    /// Whether names in this language are wanted.
    pub(super) fn keeps(&self, language: &str) -> bool {
        let is_wanted =
            |wanted: &String| names::primary(wanted).eq_ignore_ascii_case(names::primary(language));
        let languages = &self.options.languages;
        languages.is_empty() || matches!(language, "" | "mul") || languages.iter().any(is_wanted)
    }

    fn phrase(&mut self, text: &str, weight: u32, language: Option<&str>) -> io::Result<()> {
        if !self.keeps(language.unwrap_or_default()) {
            return Ok(());
        }
        let terms = names::terms(&text[..text.floor_char_boundary(16 << 10)], language);
        let bytes: Vec<u8> = terms.iter().flat_map(|term| term.to_le_bytes()).collect();
        self.fact(Fact { about: About::Terms, bytes: &bytes, language: "", number: weight })
    }

    fn words(&mut self, about: About, text: &str, language: Option<&str>, number: u32) -> io::Result<()> {
        let language = language.filter(|tag| !tag.is_empty()).or(self.options.language.as_deref());
        let language = tidy_tag(language.unwrap_or_default());
        if text.is_empty() || !self.keeps(&language) {
            return Ok(());
        }
        self.fact(Fact { language: &language, ..Fact::new(about, text, number) })
    }
}

fn tidy_tag(tag: &str) -> String {
    tag.trim()
        .chars()
        .take(35)
        .map(|letter| if letter == '_' { '-' } else { letter.to_ascii_lowercase() })
        .collect()
}

/// On one line, with accents composed, and cut after a word where it is too long.
fn shortened(text: &str, most: usize) -> String {
    let text =
        if text.is_ascii() { text.into() } else { ComposingNormalizerBorrowed::new_nfc().normalize(text) };
    let (mut line, mut letters) = (String::with_capacity(text.len().min(most)), 0);
    for word in text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()) {
        letters += usize::from(letters > 0) + word.chars().count();
        if letters > most {
            line.extend(word.chars().take(if line.is_empty() { most } else { 0 }).chain(['…']));
            break;
        }
        line.extend([if line.is_empty() { "" } else { " " }, word]);
    }
    line
}

/// For a temporary file that does not hold what was written to it.
fn garbled() -> io::Error {
    io::Error::other("a temporary file has changed during the build")
}
