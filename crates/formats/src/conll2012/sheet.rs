//! The cells of one document, and which column holds the words.

use goldlens_model::Range;

use super::{FULL_WIDTH, WORD, chains, is_blank};

pub(super) struct Row {
    pub line: u64,
    cells: std::ops::Range<usize>,
    pub opens_sentence: bool,
    /// Where its word stands, once the text is made.
    pub range: Range,
}

pub(super) struct Sheet<'a> {
    cells: Vec<&'a str>,
    pub rows: Vec<Row>,
    /// `None` in the scorer's shortest form, which has no words.
    pub word: Option<usize>,
    /// Of the usual row.
    pub width: usize,
}

impl<'a> Sheet<'a> {
    /// `lines` each end in a line feed, and the first has the number `first_line`.
    pub fn new(lines: &'a str, first_line: u64) -> Sheet<'a> {
        let (mut cells, mut rows, mut opens_sentence) = (Vec::new(), Vec::new(), true);
        for (line, row) in (first_line..).zip(lines.split_terminator('\n')) {
            let (from, has_tabs) = (cells.len(), row.trim_ascii().contains('\t'));
            if row.trim_ascii().is_empty() {
                opens_sentence = true;
                continue;
            } else if has_tabs {
                cells.extend(row.split('\t').map(str::trim_ascii));
            } else {
                cells.extend(row.split_ascii_whitespace());
            }
            if row.starts_with('#') && !has_tabs && !cells.last().is_some_and(|last| chains::fits(last)) {
                cells.truncate(from);
                continue;
            }
            let opens_sentence = std::mem::take(&mut opens_sentence);
            rows.push(Row { line, cells: from..cells.len(), opens_sentence, range: Range::default() });
        }
        let mut sheet = Sheet { cells, rows, word: None, width: 0 };
        sheet.width = sheet.usual_width();
        sheet.word = sheet.word_column();
        sheet
    }

    fn usual_width(&self) -> usize {
        let mut widths: Vec<usize> = self.rows.iter().map(|row| row.cells.len()).collect();
        widths.sort_unstable();
        let width = widths.get(widths.len() / 2).copied().unwrap_or_default();
        // Some files leave the last cell empty where there is no mention, and some end every row in a tab.
        let is_padded =
            |row: &Row| self.cell(row, width - 1).is_empty() && chains::fits(self.cell(row, width - 2));
        width - usize::from((3..FULL_WIDTH).contains(&width) && self.rows.iter().all(is_padded))
    }

    fn word_column(&self) -> Option<usize> {
        let mostly = |holds: &dyn Fn(&Row) -> bool| {
            2 * self.rows.iter().filter(|row| holds(row)).count() > self.rows.len()
        };
        let counts = |at: usize| mostly(&|row| self.cell(row, at).parse::<u32>().is_ok());
        match self.width {
            0 | 1 => None,
            2 => {
                let is_constant =
                    self.rows.iter().all(|row| self.cell(row, 0) == self.cell(&self.rows[0], 0));
                (!counts(0) && (!is_constant || self.rows.len() == 1)).then_some(0)
            }
            3 => Some(1),
            _ if counts(0) && !counts(1) => Some(1),
            width => Some(WORD.min(width - 2)),
        }
    }

    /// Whether it has the columns of OntoNotes.
    pub fn is_full(&self) -> bool {
        self.word == Some(WORD) && self.width >= FULL_WIDTH
    }

    /// The fewest cells that a sound row has.
    pub fn least_width(&self) -> usize {
        if self.is_full() { FULL_WIDTH } else { self.word.map_or(1, |word| word + 2) }
    }

    pub fn cells(&self, row: &Row) -> &[&'a str] {
        &self.cells[row.cells.clone()]
    }

    /// Empty past the row's end.
    pub fn cell(&self, row: &Row, at: usize) -> &'a str {
        self.cells(row).get(at).copied().unwrap_or_default()
    }

    /// The row up to its cell of coreference. Empty cells after that are padding, but in LitBank that cell is itself
    /// empty, after a row of `_`.
    fn filled(&self, row: &Row) -> &[&'a str] {
        let cells = self.cells(row);
        let last = cells.iter().rposition(|cell| !cell.is_empty());
        let last = last.filter(|&last| {
            last + 1 >= self.least_width()
                && !cells[last].contains('*')
                && cells[last] != "_"
                && chains::fits(cells[last])
        });
        last.map_or(cells, |last| &cells[..=last])
    }

    pub fn coreference(&self, row: &Row) -> &'a str {
        self.filled(row).last().copied().unwrap_or_default()
    }

    /// A cell for each predicate of the sentence.
    pub fn arguments(&self, row: &Row) -> &[&'a str] {
        let cells = self.filled(row);
        cells.get(FULL_WIDTH - 1..cells.len().saturating_sub(1)).unwrap_or_default()
    }

    pub fn sentences(&self) -> impl Iterator<Item = &[Row]> {
        self.rows.chunk_by(|_, next| !next.opens_sentence)
    }

    /// In a shorter form, the first cell that is neither a word nor coreference, nor numbers them.
    pub fn unread(&self) -> Option<(u64, &'a str)> {
        let from = self.word.filter(|_| !self.is_full())? + 1;
        self.rows.iter().find_map(|row| {
            let cells = self.filled(row);
            Some((row.line, *cells.get(from..cells.len() - 1)?.iter().find(|cell| !is_blank(cell))?))
        })
    }
}
