//! Sense inventories: a `table` with a row for each sense, or WordNet-LMF (`lmf`). `entries` gathers either by lemma.

mod entries;
mod lmf;
mod table;

use goldlens_model::Entry;

use self::entries::Entries;
use crate::recognition::is_about_the_corpus;
use crate::unpacking::unpack;
use crate::{Fault, Finding, FindingKind, Format, Source};

/// Gives `take` each lemma and part of speech once, with its senses in the file's order, and nothing if there is a
/// fault. The source may be an archive or a folder, whose inventories add up.
pub fn read_inventory(
    source: Source,
    encoding: Option<&str>,
    take: &mut dyn FnMut(Entry),
) -> Result<Vec<Finding>, Fault> {
    let name = source.name.clone();
    let (unpacked, mut entries) = (unpack(vec![source])?, Entries::default());
    for file in unpacked.files.iter().filter(|file| !(file.is_found && is_about_the_corpus(file.stem()))) {
        entries.file.clone_from(&file.name);
        read_file(file, encoding, &mut entries).map_err(|fault| fault.in_file(&file.name))?;
    }
    entries.finish(take).map_err(|fault| fault.in_file(&name))
}

fn read_file(file: &Source, encoding: Option<&str>, entries: &mut Entries) -> Result<(), Fault> {
    let (head, by_name) = (file.head(encoding)?, Format::of_file(file.file_name()));
    let is_xml = head.trim_start().starts_with('<');
    if head.trim().is_empty() {
        Ok(())
    } else if head.starts_with("PK\x03\x04") {
        table::read_workbook(file, entries)
    } else if is_xml && (!file.is_found || head.contains("<LexicalResource")) {
        lmf::read(file, encoding, entries)
    } else if !file.is_found || matches!(by_name, Some(Format::Csv | Format::Tsv | Format::Text)) {
        table::read(file, encoding, entries)
    } else {
        let message =
            "it is neither a table nor WordNet-LMF, and is not read; convert it, if it holds senses";
        entries.note(FindingKind::NotRead, crate::Outcome::Kept, 1, file.file_name(), message);
        Ok(())
    }
}
