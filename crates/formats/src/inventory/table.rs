//! A row for each sense. The header is found as in any table, with the lemma in the place of the text.

use goldlens_model::Sense;

use super::entries::Entries;
use crate::fault::excerpt;
use crate::table::columns::key;
use crate::table::{Rows, Table, table_in};
use crate::xlsx::{Book, damaged};
use crate::{Fault, FindingKind, Outcome, ReadOptions, Source};

// Where a header has several names of a list, the earliest here wins.
const LEMMA: &[&str] = &["lemma", "headword", "word", "term", "writtenform"];
const ID: &[&str] =
    &["senseid", "sensekey", "id", "key", "sense", "senseno", "sensenumber", "synsetid", "synset"];
const POS: &[&str] = &["pos", "upos", "partofspeech", "postag", "tag"];
const GLOSS: &[&str] = &["gloss", "definition", "def", "meaning", "description"];

pub(super) fn read(file: &Source, encoding: Option<&str>, entries: &mut Entries) -> Result<(), Fault> {
    let mut table = table_in(Box::new(file.open()?), &options(encoding))?;
    match Layout::of(&table) {
        Err(lack) if file.is_found => not_read(&lack, entries),
        layout => layout?.read(&mut table, entries)?,
    }
    Ok(())
}

pub(super) fn read_workbook(file: &Source, entries: &mut Entries) -> Result<(), Fault> {
    let options = options(None);
    let read = || {
        let (mut book, mut lacks, mut has_senses) = (Book::open(file, &options)?, Vec::new(), false);
        for sheet in book.sheets_in_sight() {
            let Some(mut table) = book.table(&sheet)? else { continue };
            entries.file = format!("{} (sheet {sheet})", file.name);
            match Layout::of(&table) {
                Ok(layout) => layout.read(&mut table, entries).map(|()| has_senses = true)?,
                Err(lack) => {
                    not_read(&lack, entries);
                    lacks.push(lack.in_file(&entries.file));
                }
            }
        }
        lacks.into_iter().next().filter(|_| !has_senses && !file.is_found).map_or(Ok(()), Err)
    };
    // The library panics on some damaged workbooks.
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(read));
    outcome.unwrap_or_else(|_| Err(damaged("a part of it makes no sense")))
}

fn options(encoding: Option<&str>) -> ReadOptions {
    let role = |names: &'static [&str], role: &'static str| {
        names.iter().map(move |&name| (name.into(), role.into()))
    };
    let columns = role(LEMMA, "text").chain(role(ID, "document")).collect();
    ReadOptions { columns, encoding: encoding.map(String::from), ..ReadOptions::default() }
}

fn not_read(lack: &Fault, entries: &mut Entries) {
    let message = format!("it is not read, since {}", lack.message);
    entries.note(FindingKind::NotRead, Outcome::Kept, lack.line.unwrap_or(1), "", &message);
}

struct Layout {
    lemma: usize,
    id: usize,
    pos: Option<usize>,
    gloss: Option<usize>,
    examples: Vec<usize>,
}

impl Layout {
    fn of(table: &Table<impl Rows>) -> Result<Layout, Fault> {
        let names = &table.columns.names;
        let keys: Vec<String> = names.iter().map(|name| key(name)).collect();
        let find = |known: &[&str]| known.iter().find_map(|name| keys.iter().position(|key| key == name));
        let require = |known: &[&str], name: &str| {
            let header = excerpt(&names.join(", "));
            let message = format!(
                "no column is named {name} (the table starts with {header}); give it a header with the columns lemma and id"
            );
            find(known).ok_or_else(|| Fault::fatal(table.line, message))
        };
        let is_example =
            |at: &usize| matches!(keys[*at].trim_end_matches(char::is_numeric), "example" | "examples");
        Ok(Layout {
            lemma: require(LEMMA, "lemma")?,
            id: require(ID, "id")?,
            pos: find(POS),
            gloss: find(GLOSS),
            examples: (0..keys.len()).filter(is_example).collect(),
        })
    }

    fn read(&self, table: &mut Table<impl Rows>, entries: &mut Entries) -> Result<(), Fault> {
        let used = [Some(self.lemma), Some(self.id), self.pos, self.gloss];
        let others = table.columns.names.iter().enumerate();
        let others = others.filter(|(at, name)| {
            !used.contains(&Some(*at)) && !self.examples.contains(at) && !name.is_empty()
        });
        let others = others.map(|(_, name)| name.as_str()).collect::<Vec<_>>().join(", ");
        if !others.is_empty() {
            let message = format!(
                "there is no place for the columns {}; name one pos, gloss or example, if it is that",
                excerpt(&others)
            );
            entries.note(FindingKind::NotRead, Outcome::Kept, table.line, &others, &message);
        }
        loop {
            let row = match table.next_row() {
                Ok(Some(row)) => row,
                Ok(None) => return Ok(()),
                Err(fault) if fault.fatal => return Err(fault),
                Err(fault) => {
                    entries.set_aside(fault.line.unwrap_or_default(), "", &fault.message);
                    continue;
                }
            };
            let cell = |at: Option<usize>| at.map_or("", |at| row.cell(at).trim());
            let examples =
                self.examples.iter().flat_map(|at| row.cell(*at).split(['\n', '\r'])).map(str::trim);
            let examples = examples.filter(|example| !example.is_empty()).map(String::from).collect();
            let sense = Sense { id: cell(Some(self.id)).into(), gloss: cell(self.gloss).into(), examples };
            entries.add(row.line, row.cell(self.lemma), cell(self.pos), sense)?;
        }
    }
}
