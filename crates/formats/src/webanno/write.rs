//! Writes mentions as INCEpTION's own named entities, so that a new project there takes the files as they are.

use std::collections::HashMap;
use std::io::{self, Write};

use goldlens_model::{Annotation, Document, IndexedText, Offset, Range};

use super::escapes::{escaped_text, escaped_value};
use super::tokens::Tokens;
use super::{FORMAT, NAMED_ENTITY, SENTENCE_ID, SENTENCE_IDS, TEXT, filler};
use crate::losses::{Holds, Losses};
use crate::output::Output;
use crate::writer::Encoder;

const CHAINS: &str =
    "#T_CH=de.tudarmstadt.ukp.dkpro.core.api.coref.type.CoreferenceLink|referenceRelation|referenceType";
const ARCS: &str = "#T_RL=webanno.custom.Relation|value|BT_";

pub struct Tsv;

impl Encoder for Tsv {
    fn holds(&self) -> Holds {
        Holds { links: true, arcs: true, chains: true, ..Holds::MENTIONS }
    }

    fn write(&mut self, document: &Document, out: &mut Output) -> io::Result<()> {
        let text = IndexedText::new(&document.text);
        let tokens = Tokens::of(document, &text);
        if tokens.ranges.is_empty() {
            out.losses.add("leaves out a document without words", 1);
            return Ok(());
        }
        let annotation = document.layers.values().next().map(|layer| &layer.annotation);
        let table =
            annotation.map(|annotation| Table::of(annotation, &tokens, &mut out.losses)).unwrap_or_default();
        let mut file = format!("{FORMAT}.3\n").into_bytes();
        for declaration in &table.declarations {
            writeln!(file, "{declaration}")?;
        }
        file.push(b'\n');
        write_sentences(&mut file, document, &text, &tokens, &table, &mut out.losses)?;
        let name = format!("{}.tsv", out.stem_for(&document.id));
        out.file(name, file);
        Ok(())
    }
}

fn write_sentences(
    file: &mut Vec<u8>,
    document: &Document,
    text: &IndexedText,
    tokens: &Tokens,
    table: &Table,
    losses: &mut Losses,
) -> io::Result<()> {
    let slice = |start, end| text.slice(Range { start, end }).unwrap_or_default();
    let wide = text.as_str().chars().zip(0..).filter(|(letter, _)| letter.len_utf16() == 2);
    let wide: Vec<Offset> = wide.map(|(_, at)| Offset(at)).collect();
    let units = |at: Offset| at + Offset::from_count(wide.partition_point(|letter| *letter < at));
    let (ranges, starts) = (&tokens.ranges, &tokens.sentence_starts);
    let is_lost = slice(Offset::ZERO, ranges[0].start).contains(|letter| letter != ' ');
    losses.add("changes the white space at the start of a text", usize::from(is_lost));
    let ids = document
        .meta
        .get(SENTENCE_IDS)
        .and_then(|ids| ids.as_array())
        .filter(|ids| ids.len() == starts.len());
    for (sentence, &first) in starts.iter().enumerate() {
        let after = starts.get(sentence + 1).copied().unwrap_or(ranges.len());
        let (end, next) = (ranges[after - 1].end, ranges.get(after).map(|next| next.start));
        // The format gives only the length of a gap, so an unusual one is written as the end of the sentence.
        let is_usual = |next: &Offset| slice(end, *next) == filler(Range::from((end, *next)).len(), false);
        let end = if next.filter(is_usual).is_some() { end } else { next.unwrap_or(text.range().end) };
        file.push(b'\n');
        if let Some(id) = ids.and_then(|ids| ids[sentence].as_str()) {
            writeln!(file, "{SENTENCE_ID}{}", escaped_text(id))?;
        }
        for line in slice(ranges[first].start, end).split('\n') {
            writeln!(file, "{TEXT}{}", escaped_text(line))?;
        }
        for (token, whole) in (first..).zip(&ranges[first..after]) {
            let parts = table.parts.get(&token).into_iter().flatten();
            for (part, range) in [whole].into_iter().chain(parts).enumerate() {
                let id = RowName(sentence, token - first, part);
                let words = escaped_text(slice(range.start, range.end));
                write!(file, "{id}\t{}-{}\t{words}\t", units(range.start), units(range.end))?;
                let cells = table.cells.get(&(token, part));
                for column in 0..table.declarations.len() * 2 {
                    let cell = cells.map(|cells| cells[column].as_str()).filter(|cell| !cell.is_empty());
                    file.extend(cell.unwrap_or("_").bytes().chain([b'\t']));
                }
                file.push(b'\n');
            }
        }
    }
    Ok(())
}

/// A sentence and a token in it, both from 0, and a part of the token, which is 0 for the whole.
struct RowName(usize, usize, usize);

impl std::fmt::Display for RowName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}-{}", self.0 + 1, self.1 + 1)?;
        if self.2 > 0 { write!(f, ".{}", self.2) } else { Ok(()) }
    }
}

/// A token, and a part of it.
type RowKey = (usize, usize);

/// The annotation's columns: two for each layer that is declared.
#[derive(Default)]
struct Table {
    declarations: Vec<String>,
    /// By token, the parts of it that need rows of their own.
    parts: HashMap<usize, Vec<Range>>,
    part_numbers: HashMap<(usize, Range), usize>,
    cells: HashMap<RowKey, [String; 6]>,
}

impl Table {
    fn of(annotation: &Annotation, tokens: &Tokens, losses: &mut Losses) -> Table {
        let mut table = Table::default();
        let rows: Vec<Vec<RowKey>> =
            annotation.spans.iter().map(|span| table.rows_of(span.range(), tokens, losses)).collect();
        let mut stacks: HashMap<RowKey, usize> = HashMap::new();
        rows.iter().flatten().for_each(|row| *stacks.entry(*row).or_default() += 1);
        // A span alone on one row needs no number.
        let number =
            |span: usize| if rows[span].len() > 1 || stacks[&rows[span][0]] > 1 { span + 1 } else { 0 };
        table.declarations.push(format!("#T_SP={NAMED_ENTITY}|identifier|value"));
        for (index, span) in annotation.spans.iter().enumerate() {
            let suffix = if number(index) > 0 { format!("[{}]", number(index)) } else { String::new() };
            let link = span.link.as_ref().map(|link| link.expanded()).unwrap_or_default();
            table.stack(&rows[index], [value(&link) + &suffix, value(&span.label) + &suffix]);
        }
        let ids = annotation
            .spans
            .iter()
            .enumerate()
            .filter_map(|(index, span)| Some((span.id.as_deref()?, index)));
        let ids: HashMap<&str, usize> = ids.collect();
        let index = |id: &String| ids.get(id.as_str()).copied();
        table.declarations.extend((!annotation.chains.is_empty()).then(|| CHAINS.into()));
        for (chain, number) in annotation.chains.iter().zip(1..) {
            for (span, place) in chain.spans.iter().filter_map(index).zip(1..) {
                let label = value(&annotation.spans[span].label);
                table.stack(&rows[span], [format!("*->{number}-{place}"), format!("{label}[{number}]")]);
            }
        }
        let arcs: Vec<_> = annotation
            .arcs
            .iter()
            .filter_map(|arc| Some((index(&arc.from)?, index(&arc.to)?, &arc.label)))
            .collect();
        losses.add("cannot hold an arc with an end that is no span", annotation.arcs.len() - arcs.len());
        table.declarations.extend((!arcs.is_empty()).then(|| format!("{ARCS}{NAMED_ENTITY}")));
        for (from, to, label) in arcs {
            let (token, part) = rows[from][0];
            let sentence = tokens.sentence_starts.partition_point(|first| *first <= token) - 1;
            let mut source = RowName(sentence, token - tokens.sentence_starts[sentence], part).to_string();
            if number(from) + number(to) > 0 {
                source += &format!("[{}_{}]", number(from), number(to));
            }
            table.stack(&rows[to][..1], [value(label), source]);
        }
        table
    }

    fn rows_of(&mut self, span: Range, tokens: &Tokens, losses: &mut Losses) -> Vec<RowKey> {
        let (under, fitted) = tokens.under(span);
        losses.add(
            "moves the edge of a mention out of the white space between tokens",
            usize::from(fitted != span),
        );
        let row = |index: usize| {
            let token = tokens.ranges[index];
            let range = Range::from((fitted.start.max(token.start), fitted.end.min(token.end)));
            if range == token {
                return (index, 0);
            }
            let parts = self.parts.entry(index).or_default();
            let number = self.part_numbers.entry((index, range)).or_insert_with(|| {
                parts.push(range);
                parts.len()
            });
            (index, *number)
        };
        under.map(row).collect()
    }

    /// Adds an entry to both columns of the layer that was declared last.
    fn stack(&mut self, rows: &[RowKey], entries: [String; 2]) {
        let first = self.declarations.len() * 2 - 2;
        for row in rows {
            for (cell, entry) in self.cells.entry(*row).or_default()[first..].iter_mut().zip(&entries) {
                cell.extend([if cell.is_empty() { "" } else { "|" }, entry]);
            }
        }
    }
}

fn value(given: &str) -> String {
    if given.is_empty() { "*".into() } else { escaped_value(given).into() }
}
