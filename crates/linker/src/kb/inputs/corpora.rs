//! The files that are left over, read together as a corpus, since texts and their mentions may lie apart.

use std::io;

use goldlens_formats::{Fault, Outcome, ReadOptions, Reading, Source};
use tempfile::TempPath;

use goldlens_model::counted;

use super::packed::Packed;
use super::{File, Intake};
use crate::kb::invalid;

#[derive(Default)]
pub struct Corpus {
    sources: Vec<Source>,
    unpacked: Vec<TempPath>,
    has_named_file: bool,
}

impl Corpus {
    pub fn add(&mut self, file: &File) -> io::Result<()> {
        let (source, kept) = Packed::open(file)?.plain(file)?;
        self.sources.push(if file.is_found { source.found() } else { source });
        self.unpacked.extend(kept);
        self.has_named_file |= !file.is_found;
        Ok(())
    }

    pub fn read(self, intake: &mut Intake) -> io::Result<()> {
        let names: Vec<String> = self.sources.iter().map(|source| source.name.clone()).collect();
        if names.is_empty() {
            return Ok(());
        }
        let options = ReadOptions {
            encoding: intake.builder.options.encoding.clone(),
            layer: "entities".into(),
            annotations: true,
            texts_optional: true,
            ..ReadOptions::default()
        };
        let mut reading = match Reading::open(self.sources, &options) {
            Ok(reading) => reading,
            Err(fault) if !fault.message.contains("known format") => return Err(invalid(reworded(fault))),
            Err(fault) if self.has_named_file => return Err(invalid(reworded(fault))),
            Err(_) => {
                names.iter().for_each(|name| intake.builder.note(passed_over(name)));
                return Ok(());
            }
        };
        let (mut documents, mut mentions, left) = (0, 0, intake.all.saturating_sub(intake.done));
        intake.faults = 0;
        while let Some(record) = reading.next() {
            match record {
                Ok(record) => {
                    let mut set_aside = record.findings.iter().filter(|it| it.outcome == Outcome::SetAside);
                    set_aside.try_for_each(|finding| intake.bad(finding))?;
                    mentions += intake.builder.add_document(&record.document)?;
                    documents += 1;
                }
                Err(fault) => intake.bad(reworded(fault))?,
            }
            let (read, all) = reading.progress();
            let done = intake.done as f64 + left as f64 * read as f64 / all.max(1) as f64;
            intake.pace.tell(done / intake.all.max(1) as f64)?;
        }
        let unread = std::collections::BTreeSet::from_iter(reading.passed_over());
        let read: Vec<&String> = names.iter().filter(|name| !unread.contains(*name)).collect();
        let name = match read[..] {
            [] => names[0].clone(),
            [only] => only.clone(),
            [first, ..] => format!("{first} and {} more", read.len() - 1),
        };
        let what = format!(
            "a corpus of {}, with {}",
            counted(documents, "document"),
            counted(mentions, "linked mention")
        );
        intake.conclude(&name, &what);
        unread.iter().for_each(|name| intake.builder.note(passed_over(name)));
        Ok(())
    }
}

fn passed_over(name: &str) -> String {
    format!("{name}: of no known format, and not read.")
}

/// The remedies for a file that is no corpus differ here.
fn reworded(fault: Fault) -> Fault {
    let message = if fault.message.contains("known format") {
        "it is of no known format; give a Wikidata JSON dump, DBpedia N-Triples, a table with the columns id and \
         label, or a linked corpus"
    } else if fault.message.starts_with("no header names") {
        "the table has no header that is known; give it one with the columns id and label or, for a map of \
         titles, title and wikidata_id"
    } else {
        return fault;
    };
    Fault { message: message.into(), ..fault }
}
