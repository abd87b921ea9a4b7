//! A document's rows, each with its place in the text.

use std::borrow::Cow;
use std::ops;

use goldlens_model::{Annotation, Offset, Range, Span};

pub const FORM: usize = 1;
pub const LEMMA: usize = 2;
pub const UPOS: usize = 3;
pub const XPOS: usize = 4;
pub const FEATS: usize = 5;
pub const HEAD: usize = 6;
pub const DEPREL: usize = 7;
pub const DEPS: usize = 8;
pub const MISC: usize = 9;

pub const BLANK: Cow<'static, str> = Cow::Borrowed("_");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A token that is one word.
    Word,
    /// A token of so many words.
    Multiword(u16),
    /// A word of such a token, from 0.
    Part(u16),
    Empty,
}

#[derive(Clone, Debug)]
pub struct Row<'a> {
    pub kind: Kind,
    /// Its word's number and, for an empty node, the number after the point.
    pub id: (u32, u32),
    pub sentence: usize,
    pub token: Range,
    /// The characters that suit it best. An empty node stands where the next word starts.
    pub chars: Range,
    pub cells: [Cow<'a, str>; 10],
    /// Any further columns, each after its tab.
    pub tail: Cow<'a, str>,
    pub line: u64,
    /// The kept row that it goes back to.
    pub origin: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Sentence<'a> {
    pub rows: ops::Range<usize>,
    pub range: Range,
    pub comments: Vec<Cow<'a, str>>,
    /// No layer took these columns, so the kept rows hold them whole.
    pub keeps_morphology: bool,
    pub keeps_tree: bool,
    /// The kept sentence that has the very same rows.
    pub origin: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Table<'a> {
    pub rows: Vec<Row<'a>>,
    pub sentences: Vec<Sentence<'a>>,
}

/// A layer as the rows give it.
#[derive(Default)]
pub struct Found {
    pub annotation: Annotation,
    /// The row of each span.
    pub rows: Vec<usize>,
    /// A row, the value at fault, and the message.
    pub faults: Vec<(usize, String, String)>,
    /// The same for what was put right.
    pub mended: Vec<(usize, String, String)>,
}

impl Found {
    /// Adds a span with an id, and gives that.
    #[inline]
    pub fn add(&mut self, mut span: Span, row: usize) -> String {
        // By hand, since formatting a number for every word shows in the time that reading takes.
        fn push_digits(id: &mut String, number: usize) {
            if number >= 10 {
                push_digits(id, number / 10);
            }
            id.push(char::from(b'0' + (number % 10) as u8));
        }
        let mut id = String::with_capacity(8);
        id.push('s');
        push_digits(&mut id, self.rows.len());
        span.id = Some(id.clone());
        self.push(span, row);
        id
    }

    #[inline]
    pub fn push(&mut self, span: Span, row: usize) {
        self.annotation.spans.push(span);
        self.rows.push(row);
    }
}

impl<'a> Row<'a> {
    #[inline]
    pub fn new(kind: Kind, token: Range) -> Row<'a> {
        let (cells, tail) = ([BLANK; 10], Cow::Borrowed(""));
        Row { kind, id: (0, 0), sentence: 0, token, chars: token, cells, tail, line: 0, origin: None }
    }

    pub fn is_word(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Part(_))
    }

    pub fn is_token(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Multiword(_))
    }

    pub fn is_node(&self) -> bool {
        !matches!(self.kind, Kind::Multiword(_))
    }

    pub fn part(&self) -> Option<u16> {
        if let Kind::Part(part) = self.kind { Some(part) } else { None }
    }

    #[inline]
    pub fn has(&self, column: usize) -> bool {
        self.cells[column] != "_"
    }

    #[inline]
    pub fn span(&self, label: &str) -> Span {
        Span { morpheme: self.part(), ..Span::new(self.token, label) }
    }

    #[inline]
    pub fn clear(&mut self, columns: ops::RangeInclusive<usize>) {
        self.cells[columns].iter_mut().for_each(|cell| *cell = BLANK);
    }

    pub fn name(&self) -> String {
        match (self.kind, self.id) {
            (Kind::Multiword(count), (first, _)) => format!("{first}-{}", first + u32::from(count) - 1),
            (Kind::Empty, (word, number)) => format!("{word}.{number}"),
            (_, (word, _)) => word.to_string(),
        }
    }
}

impl<'a> Table<'a> {
    /// Makes a sentence of the rows since the last, whose tokens have their places. Without a word they are dropped.
    pub fn close(&mut self, sentence: Sentence<'a>) {
        let from = self.sentences.last().map_or(0, |last| last.rows.end);
        let rows = &mut self.rows[from..];
        let words = rows.iter().filter(|row| row.is_word());
        let Some(range) = words.map(|row| row.token).reduce(Range::union) else {
            return self.rows.truncate(from);
        };
        let mut id = (0, 0);
        for at in 0..rows.len() {
            id = match rows[at].kind {
                Kind::Word | Kind::Part(_) => (id.0 + 1, 0),
                Kind::Empty => (id.0, id.1 + 1),
                Kind::Multiword(count) => {
                    share_characters(&mut rows[at..], count);
                    id
                }
            };
            rows[at].id = if rows[at].is_node() { id } else { (id.0 + 1, 0) };
            rows[at].sentence = self.sentences.len();
        }
        let mut next = range.end;
        for row in rows.iter_mut().rev() {
            match row.kind {
                Kind::Empty => (row.token, row.chars) = ((next, next).into(), (next, next).into()),
                _ => next = row.chars.start,
            }
        }
        self.sentences.push(Sentence { rows: from..self.rows.len(), range, ..sentence });
    }

    pub fn rows_of(&self, sentence: usize) -> &[Row<'a>] {
        &self.rows[self.sentences[sentence].rows.clone()]
    }

    /// The rows of a sentence's words, so that word n is at n - 1.
    pub fn words_of(&self, sentence: usize) -> Vec<usize> {
        let rows = self.sentences[sentence].rows.clone();
        let mut words = Vec::with_capacity(rows.len());
        words.extend(rows.filter(|&at| self.rows[at].is_word()));
        words
    }

    pub fn node(&self, sentence: usize, id: (u32, u32)) -> Option<usize> {
        let rows = self.sentences.get(sentence)?.rows.clone();
        // A multiword token comes before its first word, and may come before an empty node.
        let from = rows.start + self.rows_of(sentence).partition_point(|row| row.id.0 < id.0);
        let mut near = (from.saturating_sub(1).max(rows.start)..rows.end)
            .take_while(|&at| self.rows[at].id.0 <= id.0.saturating_add(1));
        near.find(|&at| self.rows[at].is_node() && self.rows[at].id == id)
    }
}

/// Words take the letters that they spell from either end of their token, and the others share what is left.
fn share_characters(rows: &mut [Row], count: u16) {
    let Some((whole, rows)) = rows.split_first_mut() else { return };
    let mut parts: Vec<&mut Row> = rows.iter_mut().filter(|row| row.is_word()).take(count.into()).collect();
    let (mut letters, mut left, mut open) = (&*whole.cells[FORM], whole.token, &mut parts[..]);
    let fits = |rest: &&str, row: &Row, left: Range| {
        !rest.is_empty() && (1..left.len()).contains(&row.cells[FORM].chars().count())
    };
    while open.len() > 1 {
        let (first, last) = (&*open[0], &*open[open.len() - 1]);
        if let Some(rest) = letters.strip_prefix(&*first.cells[FORM]).filter(|rest| fits(rest, first, left)) {
            let end = left.start + Offset::end_of(&first.cells[FORM]);
            (open[0].chars, left.start, letters) = ((left.start, end).into(), end, rest);
            open = &mut open[1..];
        } else if let Some(rest) =
            letters.strip_suffix(&*last.cells[FORM]).filter(|rest| fits(rest, last, left))
        {
            let (start, at) = (left.end - Offset::end_of(&last.cells[FORM]), open.len() - 1);
            (open[at].chars, left.end, letters) = ((start, left.end).into(), start, rest);
            open = &mut open[..at];
        } else {
            break;
        }
    }
    open.iter_mut().for_each(|row| row.chars = left);
}
