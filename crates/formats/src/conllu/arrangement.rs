//! Lays out the rows of a document that is to be written, and finds for each the kept row that it goes back to.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use goldlens_model::{Annotation, IndexedText, Offset, Range, Word, words};

use super::escapes::cell;
use super::misc::key_of;
use super::spacing::{self, stretches};
use super::table::{FORM, Kind, MISC, Row, Sentence, Table, UPOS};

/// Where a row stands among those at one offset.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    AfterSentence,
    BeforeToken,
    Token,
    /// A word of the token, or if false an empty node before it.
    Part(u16, bool),
}

/// A token, and the forms of its words where it has several. `None` where no layer says how many it has.
type Token = (Range, Option<Vec<String>>);

/// Whatever is not white space is in exactly one.
fn tokens(text: &IndexedText, given: &[Range], kept: &Table, sources: &[&Annotation]) -> Vec<Token> {
    let marked: HashSet<Range> =
        sources.iter().flat_map(|source| &source.spans).map(|span| span.range()).collect();
    let (mut tokens, mut end) = (Vec::new(), Offset::ZERO);
    for words in words(text, given, sources).chunk_by(|one, other| one.range == other.range) {
        let range = words[0].range;
        let pieces = stretches(text, range);
        let trimmed = pieces.into_iter().reduce(Range::union).filter(|_| range.start >= end);
        let Some(token) = trimmed
            .map(|it| if kept_token(kept, range).is_empty() { it } else { range })
            .or_else(|| (range.start >= end && !kept_token(kept, range).is_empty()).then_some(range))
        else {
            continue;
        };
        tokens.extend(stretches(text, (end, token.start).into()).into_iter().map(|range| (range, None)));
        let forms = words.iter().take(u16::MAX.into()).map(|word: &Word| word.form.clone());
        tokens.push((token, marked.contains(&range).then(|| forms.collect())));
        end = token.end;
    }
    tokens.extend(stretches(text, (end, text.range().end).into()).into_iter().map(|range| (range, None)));
    tokens
}

/// The kept rows of a token and its words.
fn kept_token(kept: &Table, token: Range) -> Vec<usize> {
    let from = kept.rows.partition_point(|row| row.token.end <= token.start);
    let near = (from..kept.rows.len()).take_while(|&at| kept.rows[at].token.start < token.end);
    near.filter(|&at| kept.rows[at].token == token).collect()
}

fn rows_of_token<'a>(text: &IndexedText<'a>, kept: &Table<'a>, (token, forms): Token) -> Vec<Row<'a>> {
    let olds = kept_token(kept, token);
    let heir = |at: usize| Row { origin: Some(at), ..kept.rows[at].clone() };
    let old_words = if olds.len() > 1 { &olds[1..] } else { &olds[..] };
    let Some(forms) = forms.filter(|forms| match old_words {
        [_] => forms.len() > 1,
        _ => !forms.iter().eq(old_words.iter().map(|&at| &kept.rows[at].cells[FORM])),
    }) else {
        let mut fresh = Row::new(Kind::Word, token);
        fresh.cells[FORM] = cell(text.slice(token).unwrap_or_default(), " ");
        return if olds.is_empty() { vec![fresh] } else { olds.into_iter().map(heir).collect() };
    };
    let surface = text.slice(token).unwrap_or_default();
    let items = |of_token: bool| {
        let mut seen = HashSet::new();
        let all =
            olds.iter().flat_map(|&at| kept.rows[at].items().map(move |item| (kept.rows[at].kind, item)));
        let own = all.filter(|(kind, item)| {
            let is_of_token = matches!(kind, Kind::Multiword(_)) || spacing::KEYS.contains(&key_of(item));
            (forms.len() == 1 || is_of_token == of_token) && seen.insert(key_of(item))
        });
        let joined = own.map(|(_, item)| item).collect::<Vec<_>>().join("|");
        Cow::Owned(if joined.is_empty() { "_".into() } else { joined })
    };
    let is_one = forms.len() == 1;
    let mut whole = Row::new(if is_one { Kind::Word } else { Kind::Multiword(forms.len() as u16) }, token);
    (whole.cells[FORM], whole.cells[MISC]) = (cell(surface, if is_one { " " } else { "_" }), items(true));
    whole.origin =
        if is_one { old_words.first().copied() } else { olds.first().copied().filter(|_| olds.len() > 1) };
    let mut rows = vec![whole];
    let mut free = old_words.iter().copied();
    for (part, form) in (0..).zip(&forms).filter(|_| !is_one) {
        let mut rest = free.clone();
        let mut row = match rest.find(|&at| kept.rows[at].cells[FORM] == *form && olds.len() > 1) {
            Some(at) => {
                free = rest;
                heir(at)
            }
            None => Row::new(Kind::Word, token),
        };
        if part == 0 && olds.len() == 1 {
            (row.origin, row.cells[MISC]) = (Some(olds[0]), items(false));
        }
        (row.kind, row.cells[FORM]) = (Kind::Part(part), cell(form, " ").into_owned().into());
        rows.push(row);
    }
    rows
}

/// `sources` are the layers that say what the words are. `new_nodes` gives, for each place that needs more empty
/// nodes than were kept, how many; `stays` says which kept ones are still wanted.
pub fn arrange<'a>(
    text: &IndexedText<'a>,
    (sentences, given): (&[Range], &[Range]),
    kept: &Table<'a>,
    sources: &[&Annotation],
    new_nodes: &BTreeMap<Offset, usize>,
    stays: impl Fn(&Row) -> bool,
) -> Table<'a> {
    let tokens = tokens(text, given, kept, sources);
    let sentence_of =
        |token: &Token| sentences.partition_point(|sentence| sentence.start < token.0.end).max(1);
    let runs = tokens.chunk_by(|one, other| sentence_of(one) == sentence_of(other));
    let starts: Vec<Offset> = runs.skip(1).map(|run| run[0].0.start).collect();
    let mut rows: Vec<((Offset, Rank), Row)> = Vec::new();
    for row in tokens.into_iter().flat_map(|token| rows_of_token(text, kept, token)) {
        rows.push(((row.token.start, row.part().map_or(Rank::Token, |part| Rank::Part(part, true))), row));
    }
    let mut added = Vec::new();
    for (&gap, &count) in new_nodes {
        let next =
            rows.get(rows.partition_point(|(_, row)| row.token.end <= gap)).map(|(_, row)| row.token.start);
        let place = match next {
            Some(start) if start == gap => (gap, Rank::BeforeToken),
            Some(start) if start < gap => (start, Rank::Part(1, false)),
            _ => (gap, Rank::AfterSentence),
        };
        let mut node = Row::new(Kind::Empty, Range::default());
        node.cells[UPOS] = "PRON".into();
        added.extend(std::iter::repeat_n((place, node), count));
    }
    for sentence in &kept.sentences {
        let (from, mut place) = (rows.len(), (sentence.range.end, Rank::AfterSentence));
        for (at, row) in sentence.rows.clone().zip(&kept.rows[sentence.rows.clone()]).rev() {
            match row.kind {
                Kind::Empty => {
                    rows.extend(stays(row).then(|| (place, Row { origin: Some(at), ..row.clone() })))
                }
                Kind::Part(part) => place = (row.token.start, Rank::Part(part, false)),
                _ => place = (row.token.start, Rank::BeforeToken),
            }
        }
        rows[from..].reverse();
    }
    rows.append(&mut added);
    rows.sort_by_key(|(place, _)| *place);
    let (mut table, mut starts) = (Table::default(), starts.into_iter().peekable());
    for ((offset, rank), row) in rows {
        if starts.next_if(|&start| (offset, rank) >= (start, Rank::BeforeToken)).is_some() {
            close(&mut table, kept);
        }
        table.rows.push(Row { chars: row.token, ..row });
    }
    close(&mut table, kept);
    table
}

fn close(table: &mut Table, kept: &Table) {
    let rows = &table.rows[table.sentences.last().map_or(0, |last| last.rows.end)..];
    let origin = rows.first().and_then(|row| row.origin).map(|at| kept.rows[at].sentence).filter(|&old| {
        let is_same = |(row, at): (&Row, usize)| row.origin == Some(at) && row.kind == kept.rows[at].kind;
        let olds = kept.sentences[old].rows.clone();
        rows.len() == olds.len() && rows.iter().zip(olds).all(is_same)
    });
    table.close(Sentence { origin, ..Sentence::default() });
}
