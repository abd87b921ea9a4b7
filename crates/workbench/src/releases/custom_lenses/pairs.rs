//! Reads a table of links: in each row one from the gold, and the one that takes its place.

use csv::{ReaderBuilder, StringRecord, Trim};
use goldlens_lenses::LinkPairs;
use goldlens_model::Link;

use crate::{Error, Result};

pub const LINK_TABLE_BYTES: usize = 32 << 20;
const MOST_PAIRS: usize = 250_000;
const MOST_PROBLEMS: usize = 20;

pub(super) fn read(file: &[u8]) -> Result<LinkPairs> {
    if file.len() > LINK_TABLE_BYTES {
        return Err(Error::TooLarge(format!("A table of links has at most {} MiB.", LINK_TABLE_BYTES >> 20)));
    }
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(file);
    if is_damaged || text.contains('\0') {
        return Err(Error::invalid("The table is not text in UTF-8. Save it as CSV UTF-8."));
    }
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // A link can hold a comma or a semicolon, so the separator is the one that gives two cells.
    let gives_two = |separator: &u8| rows(&text, *separator).next().is_some_and(|(_, row)| row.len() == 2);
    let separator = [b'\t', b';', b',', b' '].into_iter().find(gives_two).unwrap_or(b',');

    let (mut pairs, mut problems) = (LinkPairs::new(), Vec::new());
    for (position, (line, row)) in rows(&text, separator).enumerate() {
        let is_heading = position == 0 && row.len() == 2 && row.iter().all(|cell| Link::parse(cell).is_err());
        if !is_heading && let Err(problem) = add(&mut pairs, &row) {
            problems.push(format!("line {line}: {problem}"));
        }
        if pairs.len() > MOST_PAIRS {
            return Err(Error::TooLarge(format!("A table of links has at most {MOST_PAIRS} pairs.")));
        } else if problems.len() == MOST_PROBLEMS {
            break;
        }
    }
    match (problems.is_empty(), pairs.is_empty()) {
        (false, _) => Err(Error::Invalid {
            message: "The table cannot be used, so nothing was saved.".into(),
            problems,
        }),
        (true, true) => Err(Error::invalid("The table has no pairs. Give two links in each row.")),
        (true, false) => Ok(pairs),
    }
}

/// The rows that hold anything, each with its line and without empty cells at its end.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = (u64, StringRecord)> {
    let mut builder = ReaderBuilder::new();
    let reader = builder
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .delimiter(separator)
        .from_reader(text.as_bytes());
    // Text in memory, with rows of any length, leaves the reader nothing to fail on.
    reader.into_records().flatten().filter_map(|mut row| {
        let filled = (0..row.len()).rfind(|cell| !row[*cell].is_empty())?;
        row.truncate(filled + 1);
        let place = row.position()?;
        let blank_lines = text[place.byte() as usize..].bytes().take_while(|byte| *byte == b'\n').count();
        Some((place.line() + blank_lines as u64, row))
    })
}

fn add(pairs: &mut LinkPairs, row: &StringRecord) -> Result<(), String> {
    if row.len() != 2 {
        let cells = crate::counted(row.len() as u64, "cell");
        return Err(format!("the row has {cells}; give two links, and quote one that holds the separator"));
    }
    let [from, to] = [0, 1].map(|cell| Link::parse(&row[cell]).map_err(|error| error.to_string()));
    let (from, to) = (from?, to?);
    if from.is_nil() {
        return Err(format!("\"{from}\" names no entity, so it cannot be mapped; remove the row"));
    }
    match pairs.entry(from.resolved()).or_insert_with(|| to.clone()) {
        earlier if earlier.resolved() == to.resolved() => Ok(()),
        earlier => Err(format!("\"{from}\" is already mapped to \"{earlier}\"; keep one of the two rows")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_reads_the_same_however_it_was_saved() {
        let clean = "dbr:Lincoln,_Nebraska\tQ28260\ndbr:Köln\tQ365\n";
        let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let saved = [
            "\u{feff}from,to\r\n\"dbr:Lincoln,_Nebraska\",Q28260\r\n\r\ndbr:Köln, Q365,\r\n,,".as_bytes(),
            "dbr:Lincoln,_Nebraska;Q28260\rdbr:Ko\u{308}ln;Q365".as_bytes(),
            &utf16,
        ];
        saved.into_iter().for_each(|file| assert_eq!(read(file), read(clean.as_bytes())));
        assert_eq!(read(clean.as_bytes()).unwrap().len(), 2);
    }

    #[test]
    fn each_bad_row_is_named_by_its_line() {
        let refusal = read(b"dbr:A,Q1\r\n\r\ndbr:B,two\r\nhttps://en.wikipedia.org/wiki/A,Q2\r\ndbr:C,_D,Q3")
            .unwrap_err();
        for words in ["line 3: \"two\" is not a link", "line 4: \"https", "line 5: the row has 3 cells"] {
            assert!(refusal.to_string().contains(words), "{refusal}");
        }
        assert!(read(b"dbr:K\xf6ln,Q365").unwrap_err().to_string().contains("UTF-8"));
    }
}
