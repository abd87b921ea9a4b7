//! Writes all the columns of OntoNotes with tabs between them, since the reference scorer splits rows at tabs.

use std::io::{self, Write};

use goldlens_model::{Document, IndexedText, LayerKind};

use super::marks::{self, Predicate};
use super::{BLANKS, FRAMESET, KEPT, LEMMA, NAMES, NOT_ANNOTATED, TAG, document_id, id_and_part, is_blank};
use crate::losses::{Holds, Losses};
use crate::output::Output;
use crate::token_grid::{TokenGrid, count_the_rest, entities_of};
use crate::writer::Encoder;

/// Where a kept row has coreference. The arguments follow it.
const CHAINS: usize = BLANKS.len();

pub(super) struct Encoding;

impl Encoder for Encoding {
    fn holds(&self) -> Holds {
        Holds::EVERYTHING
    }

    fn write(
        &mut self,
        document: &Document,
        Output { main: out, losses, .. }: &mut Output,
    ) -> io::Result<()> {
        let text = IndexedText::new(&document.text);
        let [chains, roles] =
            [LayerKind::Coreference, LayerKind::Roles].map(|kind| document.layers.get(kind.name()));
        let layers = [chains, entities_of(document), roles];
        count_the_rest(document, &layers, losses);
        losses.add("cannot hold the language of a document", document.language.is_some().into());
        let grid = TokenGrid::new(document, &text, &layers, false, losses);
        let words: Vec<&str> =
            grid.tokens.iter().map(|token| text.slice(*token).unwrap_or_default()).collect();
        if words.is_empty() {
            losses.add("leaves out a document without words", 1);
            return Ok(());
        }
        losses.add(
            "puts one space between all the tokens of a text",
            (words.join(" ") != document.text).into(),
        );
        let (name, mut rows) = kept(document, words.len(), losses);
        let (id, part) = id_and_part(&name);
        let id = id.replace(|letter: char| letter.is_whitespace() || letter == '#', "_");

        let mentions = chains.map(|layer| marks::coreference(&grid, &layer.annotation, losses));
        let names = layers[1].map(|layer| marks::names(&grid, &layer.annotation, losses));
        let predicates = roles.map(|layer| marks::predicates(&grid, &layer.annotation, losses));
        let empty = usize::from(names.as_ref().is_some_and(Vec::is_empty))
            + usize::from(predicates.as_ref().is_some_and(Vec::is_empty));
        losses
            .add("cannot tell a document without names or predicates from one that was not annotated", empty);
        let of_roles = predicates
            .iter()
            .flatten()
            .map(|it| (it.marks[0].0.0, it.marks.iter().fold(0, |last, mark| mark.0.1.max(last))));
        let sentences = grid.sentences(names.iter().flatten().map(|mark| mark.0).chain(of_roles));
        for (row, cell) in rows.iter_mut().zip(mentions.iter().flatten()) {
            row[CHAINS] = if cell.is_empty() { "-" } else { cell };
        }
        let all = (0, words.len() - 1);
        let name_cells = names.map(|names| marks::bracketed(all, &names, true));
        rows.iter_mut().zip(name_cells.iter().flatten()).for_each(|(row, cell)| row[NAMES - TAG] = cell);
        predicates.iter().for_each(|predicates| put_senses(predicates, &mut rows, losses));
        for (layer, column) in layers.into_iter().zip([CHAINS, NAMES - TAG, FRAMESET - TAG]) {
            let covered = rows.iter_mut().zip(layer.map(|layer| grid.covered(layer)).unwrap_or_default());
            covered.filter(|(_, is_covered)| !is_covered).for_each(|(row, _)| row[column] = NOT_ANNOTATED);
        }

        writeln!(out, "#begin document {name}")?;
        let mut waiting = predicates.as_deref().unwrap_or_default();
        for sentence @ (first, last) in sentences {
            let own;
            (own, waiting) =
                waiting.split_at(waiting.partition_point(|predicate| predicate.extent.0 <= last));
            let columns: Vec<_> = own.iter().map(|it| marks::bracketed(sentence, &it.marks, false)).collect();
            for (number, (row, word)) in rows[first..=last].iter().zip(&words[first..]).enumerate() {
                write!(out, "{id}\t{part}\t{number}\t{word}")?;
                let arguments =
                    row[CHAINS + 1..].iter().copied().chain(columns.iter().map(|column| &*column[number]));
                for cell in row[..CHAINS].iter().copied().chain(arguments).chain([row[CHAINS]]) {
                    out.push(b'\t');
                    out.extend(cell.as_bytes());
                }
                out.push(b'\n');
            }
            out.push(b'\n');
        }
        writeln!(out, "#end document")
    }
}

/// The document's name, by which the scorer pairs files, and the kept cells of each token or else blank ones.
fn kept<'a>(document: &'a Document, tokens: usize, losses: &mut Losses) -> (String, Vec<Vec<&'a str>>) {
    let mut lines = document.kept.get(KEPT).into_iter().flat_map(|kept| kept.split(['\n', '\r']));
    let name = lines.next().filter(|name| document_id(name) == document.id);
    let name = name.map_or_else(|| format!("({}); part 000", document.id), String::from);
    let rows: Vec<Vec<&str>> = lines.map(|line| line.split('\t').collect()).collect();
    if rows.len() == tokens && rows.iter().all(|row| row.len() > CHAINS) {
        return (name, rows);
    }
    losses.add(
        "leaves out the other columns of a document whose tokens have changed",
        (!rows.is_empty()).into(),
    );
    (name, vec![[&BLANKS[..], &[NOT_ANNOTATED]].concat(); tokens])
}

/// A sense such as `say.01` is a lemma and a frameset.
fn put_senses<'a>(predicates: &'a [Predicate], rows: &mut [Vec<&'a str>], losses: &mut Losses) {
    for row in rows.iter_mut() {
        row.truncate(CHAINS + 1);
        row[FRAMESET - TAG] = "-";
    }
    let mut previous = None;
    for (at, sense) in predicates.iter().filter_map(|it| Some((it.extent.0, it.sense.as_deref()?))) {
        if previous.replace(at) == Some(at) {
            losses.add("holds one sense for predicates that start together", 1);
            continue;
        }
        let parts =
            sense.rsplit_once('.').filter(|(lemma, frameset)| !is_blank(lemma) && !is_blank(frameset));
        (rows[at][LEMMA - TAG], rows[at][FRAMESET - TAG]) = parts.unwrap_or((sense, "-"));
    }
}
