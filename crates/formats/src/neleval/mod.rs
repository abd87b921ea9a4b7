//! neleval's TSV: a mention a row, as document, start and inclusive end, then triples of entity, score and type.
//!
//! TAC-KBP has the same entities, candidates and rows, and takes them from here.

pub(crate) mod candidates;
pub(crate) mod entity;
pub(crate) mod rows;
pub(crate) mod write;

use self::candidates::{Candidate, Candidates};
use self::rows::{Row, RowReader, inclusive, sample};
use crate::reader::{Records, by_lines};
use crate::writer::Encoder;
use crate::{Fault, ReadOptions, Record, Source};

pub fn open(source: &Source, options: &ReadOptions) -> Result<Records, Fault> {
    by_lines(source, options, |_| Ok(RowReader::new(options, row)))
}

fn row<'a>(cells: &[&'a str]) -> Result<Row<'a>, &'static str> {
    let [document, start, end, rest @ ..] = cells else {
        return Err(
            "give a document, a start, an end, an entity, a score and a type, with tabs between them",
        );
    };
    let cell = |triple: &[&'a str], at: usize| triple.get(at).copied().unwrap_or_default();
    let candidates = rest.chunks(3).map(|triple| Candidate {
        entity: triple[0],
        score: cell(triple, 1),
        label: cell(triple, 2),
    });
    Ok(Row {
        document,
        edges: [start, end],
        words: None,
        kind: None,
        candidates: candidates.collect::<Candidates>(),
    })
}

pub fn recognises(head: &str) -> bool {
    // Tagged tokens may come with offsets and scores too.
    let is_row = |cells: &[&str]| matches!(cells, [_, start, end, entity, _, ..] if inclusive([start, end]).is_ok() && *entity != "O");
    let mut scores = head.split(['\n', '\r']).filter_map(|line| line.split('\t').nth(4));
    sample(head, is_row) && scores.any(|score| score.trim().is_empty() || candidates::score(score).is_some())
}

/// AIDA's columns, which lie among neleval's files and would pass for prose: a token, B or I, then its mention.
pub fn refuse_aida(head: &str) -> Result<(), Fault> {
    let opens_mention = |line: &str| matches!(line.split('\t').collect::<Vec<_>>()[..], [token, "B", mention, ..] if mention.starts_with(token));
    if head.trim_start().starts_with("-DOCSTART- (") && head.lines().any(opens_mention) {
        let message = "these are AIDA's columns, which are not read; give the corpus as NIF, as GERBIL does";
        return Err(Fault::fatal(1, message));
    }
    Ok(())
}

pub(crate) fn encoder(as_files: bool) -> Box<dyn Encoder> {
    Box::new(write::Encoding { as_files })
}

/// A record that has yet to be given its text.
pub(crate) fn standoff(id: &str, layer: &str, line: u64) -> Record {
    let mut record = Record { line, ..Record::default() };
    record.document.id = id.into();
    record.document.layers.entry(layer.into()).or_default();
    record
}
