//! What no layer holds, as the text in `Document::kept`.
//!
//! After a line about the document, each sentence has a line that starts with `@`, its comments, and its rows. A
//! token's row starts with its distance from the token before and its length, `1+5`, and a multiword token's goes on
//! with its number of words, `1+5*2`. Such a word starts with `-`, and an empty node with `.`. The cells follow in
//! the order of `COLUMNS`, empty where they say nothing.

use std::borrow::Cow;
use std::fmt::Write;

use goldlens_model::{IndexedText, LayerKind, Offset, Range};

use super::table::{DEPREL, DEPS, FEATS, FORM, HEAD, Kind, LEMMA, MISC, Row, Sentence, Table, UPOS, XPOS};
use super::{Layout, cuts};

/// The commonest first, so that most rows end early.
const COLUMNS: [usize; 9] = [MISC, HEAD, DEPREL, DEPS, FORM, LEMMA, UPOS, XPOS, FEATS];
const LAYOUTS: [(Layout, &str); 3] =
    [(Layout::Plain, "conllu"), (Layout::RolesAfterTen, "up10"), (Layout::RolesAfterEight, "up8")];
/// Stands for a `# text` that is the sentence's text, and for DEPS that repeat the tree.
const AS_EXPECTED: &str = "=";
pub const TEXT: &str = "# text = ";

#[derive(Default)]
pub struct Kept<'a> {
    pub layout: Layout,
    /// Kinds that became layers. Their marks are kept only to spell the layer as the file did.
    pub given: Vec<LayerKind>,
    /// The `global.Entity` that was in force.
    pub entity_fields: Option<&'a str>,
    pub table: Table<'a>,
}

impl<'a> Kept<'a> {
    pub fn encode(&self, text: &IndexedText) -> String {
        let layout = LAYOUTS.iter().find(|known| known.0 == self.layout).map_or("", |known| known.1);
        let given = self.given.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(" ");
        let mut out = format!("{layout}\t{given}\t{}\n", self.entity_fields.unwrap_or_default());
        out.reserve(self.table.rows.len() * 24);
        let mut end = Offset::ZERO;
        for sentence in &self.table.sentences {
            out.push('@');
            out.extend(sentence.keeps_morphology.then_some('m'));
            out.extend(sentence.keeps_tree.then_some('t'));
            for comment in &sentence.comments {
                let is_text =
                    comment.strip_prefix(TEXT).is_some_and(|it| Some(it) == text.slice(sentence.range));
                out.extend(["\n", if is_text { AS_EXPECTED } else { comment }]);
            }
            for row in &self.table.rows[sentence.rows.clone()] {
                out.push('\n');
                encode_row(row, &mut end, &mut out);
            }
            out.push('\n');
        }
        out
    }

    /// `None` for anything that `encode` would not have made of this text.
    pub fn decode(kept: &'a str, text: &IndexedText<'a>) -> Option<Kept<'a>> {
        let mut lines = kept.split_terminator('\n');
        let mut about = lines.next().filter(|_| !kept.contains(['\r', '\0']))?.splitn(3, '\t');
        let layout = about.next().and_then(|name| LAYOUTS.iter().find(|known| known.1 == name))?.0;
        let given = about.next()?.split(' ').filter_map(LayerKind::named).collect();
        let entity_fields = Some(about.next()?).filter(|fields| !fields.is_empty());
        let (mut table, mut lines, mut token) = (Table::default(), lines.peekable(), Range::default());
        while let Some(flags) = lines.next() {
            let (keeps_morphology, keeps_tree) =
                (flags.strip_prefix('@')?.contains('m'), flags.contains('t'));
            let mut sentence = Sentence { keeps_morphology, keeps_tree, ..Sentence::default() };
            let (from, mut parts) = (table.rows.len(), 0..0);
            while let Some(line) = lines.next_if(|line| !line.starts_with('@')) {
                match line.starts_with('#') || line == AS_EXPECTED {
                    true => sentence.comments.push(line.into()),
                    false => table.rows.push(decode_row(line, text, &mut token, &mut parts)?),
                }
            }
            table.close(sentence);
            let sentence =
                table.sentences.last_mut().filter(|last| last.rows.start == from && parts.is_empty())?;
            if let Some(comment) = sentence.comments.iter_mut().find(|comment| *comment == AS_EXPECTED) {
                *comment = format!("{TEXT}{}", text.slice(sentence.range).filter(is_one_line)?).into();
            }
            sentence.comments.retain(|comment| comment != AS_EXPECTED);
        }
        (!table.rows.is_empty()).then_some(Kept { layout, given, entity_fields, table })
    }
}

fn is_one_line(text: &&str) -> bool {
    !text.contains(['\n', '\r'])
}

fn push_number(out: &mut String, number: usize) {
    match char::from_digit(number.min(10) as u32, 10) {
        Some(digit) => out.push(digit),
        None => _ = write!(out, "{number}"),
    }
}

fn encode_row(row: &Row, end: &mut Offset, out: &mut String) {
    match row.kind {
        Kind::Part(_) => out.push('-'),
        Kind::Empty => out.push('.'),
        Kind::Word | Kind::Multiword(_) => {
            push_number(out, Range::from((*end, row.token.start)).len());
            out.push('+');
            push_number(out, row.token.len());
            *end = row.token.end;
        }
    }
    if let Kind::Multiword(count) = row.kind {
        out.push('*');
        push_number(out, count.into());
    }
    // Tabs wait for a cell that says something.
    let mut tabs = 0;
    let has_own_form = !row.is_token() || row.get(super::spacing::KEYS[3]).is_some();
    for (at, &column) in COLUMNS.iter().enumerate() {
        if !(if column == FORM { has_own_form } else { row.has(column) }) {
            continue;
        }
        let cell = &*row.cells[column];
        (tabs..at + 1).for_each(|_| out.push('\t'));
        out.push_str(if column == DEPS && repeats_tree(cell, row) { AS_EXPECTED } else { cell });
        tabs = at + 1;
    }
    if !row.tail.is_empty() {
        (tabs..COLUMNS.len()).for_each(|_| out.push('\t'));
        out.push_str(&row.tail);
    }
}

fn repeats_tree(deps: &str, row: &Row) -> bool {
    let (head, rest) = cuts::before(deps, b':');
    head == row.cells[HEAD] && rest.strip_prefix(':') == Some(&row.cells[DEPREL])
}

/// `token` is the latest, and `parts` are the words that it still waits for.
fn decode_row<'a>(
    line: &'a str,
    text: &IndexedText<'a>,
    token: &mut Range,
    parts: &mut std::ops::Range<u16>,
) -> Option<Row<'a>> {
    let mut cells = line.splitn(COLUMNS.len() + 2, '\t');
    let kind = match cells.next()? {
        "." => Kind::Empty,
        "-" => Kind::Part(parts.next()?),
        place => {
            let (gap, rest) = place.split_once('+').filter(|_| parts.start == parts.end)?;
            let (length, count) = rest.split_once('*').unwrap_or((rest, "1"));
            let start = token.end + Offset::from_count(gap.parse().ok()?);
            *token = Range { start, end: start + Offset::from_count(length.parse().ok()?) };
            text.slice(*token).filter(|surface| !surface.is_empty())?;
            match count.parse().ok()? {
                0 | 1 => Kind::Word,
                count => {
                    *parts = 0..count;
                    Kind::Multiword(count)
                }
            }
        }
    };
    let mut row = Row::new(kind, *token);
    let mut has_form = !row.is_token();
    for (column, cell) in COLUMNS.into_iter().zip(cells.by_ref()).filter(|(_, cell)| !cell.is_empty()) {
        has_form |= column == FORM;
        row.cells[column] = match (column, cell) {
            (DEPS, AS_EXPECTED) => format!("{}:{}", row.cells[HEAD], row.cells[DEPREL]).into(),
            _ => cell.into(),
        };
    }
    if !has_form {
        row.cells[FORM] = text.slice(*token).filter(|form| is_one_line(form) && !form.contains('\t'))?.into();
    }
    row.tail = cells.next().map_or(Cow::Borrowed(""), |tail| line[line.len() - tail.len() - 1..].into());
    Some(row)
}
