//! What each column of a table holds, by its name or by the user's choice.

use std::collections::{BTreeMap, HashSet};

use super::Row;
use crate::ColumnOutline;
use crate::fault::excerpt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Column {
    Document,
    Language,
    Partition,
    Text,
    Meta,
    Annotated,
    Start,
    End,
    Mention,
    Label,
    Link,
    Annotator,
}

use Column::*;

const ALL: [Column; 12] =
    [Document, Language, Partition, Text, Meta, Annotated, Start, End, Mention, Label, Link, Annotator];
pub const OF_TEXT: [Column; 6] = [Document, Language, Partition, Text, Meta, Annotated];
pub const OF_MENTION: [Column; 5] = [Start, End, Mention, Label, Link];
pub const OF_MENTIONS_ALONE: [Column; 6] = [Document, Start, End, Mention, Label, Link];

impl Column {
    /// The first is its role, and the one that is written. Where a header has several, the earliest here wins.
    pub fn names(self) -> &'static [&'static str] {
        match self {
            Document => &["document", "documentid", "docid", "docno", "textid", "doc", "id"],
            Language => &["language", "lang"],
            Partition => &["partition", "doctype", "genre"],
            Text => &["text", "content", "body", "sentence"],
            Meta => &["meta"],
            Annotated => &["annotated"],
            Start => &["start", "begin", "startoffset", "startchar"],
            End => &["end", "endoffset", "endchar"],
            Mention => &["mention", "surface", "surfaceform"],
            Label => &["label", "type", "entitytype"],
            Link => &["link", "uri", "url"],
            Annotator => &["annotator", "annotatorid"],
        }
    }

    pub fn name(self) -> &'static str {
        self.names()[0]
    }
}

#[derive(Clone)]
pub struct Columns {
    /// Up to the last column that has a name.
    pub names: Vec<String>,
    positions: [Option<usize>; ALL.len()],
    ignored: HashSet<usize>,
    /// Whether Goldlens wrote the table, so that its cells are exact.
    pub is_export: bool,
    /// Two columns that were given one role.
    clash: Option<(usize, usize)>,
}

impl Columns {
    /// `chosen` maps a name to a role.
    pub fn of(names: &[impl AsRef<str>], chosen: &BTreeMap<String, String>) -> Columns {
        let names: Vec<String> = names.iter().map(|name| name.as_ref().trim().into()).collect();
        let mut columns = Columns {
            names,
            positions: Default::default(),
            ignored: HashSet::new(),
            is_export: false,
            clash: None,
        };
        let keys: Vec<String> = (0..columns.names.len()).map(|at| key(&columns.title(at))).collect();
        let chosen: BTreeMap<String, &str> =
            chosen.iter().map(|(name, role)| (key(name), role.as_str())).collect();
        let role_of = |key: &String| chosen.get(key).copied();
        for column in ALL {
            // Any number of columns may go to meta, and only the one of that name holds JSON.
            let mut given =
                (0..keys.len()).filter(|at| role_of(&keys[*at]) == Some(column.name()) && column != Meta);
            let is_free = |key: &String| role_of(key).is_none_or(|role| role == column.name());
            let named =
                || column.names().iter().find_map(|name| keys.iter().position(|k| k == name && is_free(k)));
            let first = given.next();
            columns.clash = columns.clash.or(first.zip(given.next()));
            columns.positions[column as usize] = first.or_else(named);
        }
        // One choice serves all files, so a mention called "text" must not take the texts from their own table.
        let is_bare = [Text, Start, Label, Link].into_iter().all(|column| !columns.has(column));
        if is_bare && columns.position(Mention).is_some_and(|at| keys[at] == Text.name()) {
            columns.positions.swap(Text as usize, Mention as usize);
        }
        columns.ignored = (0..keys.len()).filter(|at| role_of(&keys[*at]) == Some("ignore")).collect();
        let has_all =
            |wanted: &[Column]| wanted.iter().all(|column| keys.iter().any(|key| key == column.name()));
        columns.is_export =
            has_all(&OF_TEXT) || has_all(&OF_MENTIONS_ALONE) && (has_all(&[Annotated]) || !has_all(&[Text]));
        columns
    }

    /// A column named "text" holds the words of mentions where its cells are as long as their ranges, and so
    /// too short to have those ranges in them.
    pub fn settle<'a>(&mut self, rows: impl Iterator<Item = &'a Row>) {
        if self.has(Mention) || !self.has(Document) {
            return;
        }
        let is_words = |row: &Row| {
            let offset = |column| self.cell(row, column).trim().parse::<f64>().ok();
            let (start, end) = (offset(Start).filter(|start| *start > 0.0)?, offset(End)?);
            Some(self.cell(row, Text).chars().count() as f64 == end - start)
        };
        let (words, others): (Vec<bool>, Vec<bool>) = rows.filter_map(is_words).partition(|is| *is);
        if words.len() > others.len() {
            self.positions.swap(Text as usize, Mention as usize);
        }
    }

    pub fn ignore(&mut self, column: Column) {
        self.ignored.extend(self.positions[column as usize].take());
    }

    /// Why the table cannot be read with these columns.
    pub fn check(&self) -> Result<(), String> {
        let mut seen = HashSet::new();
        if let Some(name) =
            self.names.iter().find(|name| !name.is_empty() && !seen.insert(name.to_lowercase()))
        {
            return Err(format!("two columns are named {}; rename one", excerpt(name)));
        }
        if let Some((first, second)) = self.clash {
            let (first, second) = (excerpt(&self.title(first)), excerpt(&self.title(second)));
            return Err(format!("the columns {first} and {second} are given the same role; give it to one"));
        }
        if self.has(Text) || self.has(Document) {
            return Ok(());
        }
        let spare =
            self.others().next().map(|at| format!(", or give {} that role", excerpt(&self.title(at))));
        Err(format!(
            "no column says which document a mention is in; name that column document{}",
            spare.unwrap_or_default()
        ))
    }

    pub fn known(&self) -> usize {
        self.positions.iter().flatten().count()
    }

    pub fn position(&self, column: Column) -> Option<usize> {
        self.positions[column as usize]
    }

    pub fn has(&self, column: Column) -> bool {
        self.position(column).is_some()
    }

    /// Empty where the table has no such column.
    pub fn cell<'a>(&self, row: &'a Row, column: Column) -> &'a str {
        self.position(column).map_or("", |at| row.cell(at))
    }

    pub fn title(&self, at: usize) -> String {
        let name = self.names.get(at).filter(|name| !name.is_empty());
        name.cloned().unwrap_or_else(|| format!("column {}", at + 1))
    }

    /// A start and an end alone may be times, as in subtitles.
    pub fn has_mentions(&self) -> bool {
        self.has(Mention) || self.has(Start) && self.has(End) && (self.has(Label) || self.has(Link))
    }

    /// Whether it is a table of mentions alone.
    pub fn is_standoff(&self) -> bool {
        !self.has(Text) && self.has(Document) && self.has_mentions()
    }

    pub fn could_be_header(&self) -> bool {
        self.has(Text) || self.has_mentions() && self.known() > 1
    }

    /// The role that a column has in this kind of table.
    fn role(&self, at: usize) -> Option<Column> {
        let column = ALL.into_iter().find(|column| self.position(*column) == Some(at))?;
        let counts = match (self.has(Text), self.has_mentions()) {
            (true, false) => OF_TEXT.contains(&column),
            (false, true) => column == Document || !OF_TEXT.contains(&column),
            _ => true,
        };
        counts.then_some(column)
    }

    /// The columns that go to a document's meta, and have no place in a table of mentions alone.
    pub fn others(&self) -> impl Iterator<Item = usize> {
        (0..self.names.len())
            .filter(|at| !self.ignored.contains(at))
            .filter(|at| self.role(*at).is_none_or(|role| role == Meta))
    }

    pub fn outline<'a>(&self, rows: impl Iterator<Item = &'a Row> + Clone) -> Vec<ColumnOutline> {
        let outline = |at| {
            let is_ignored = self.is_standoff() || self.ignored.contains(&at);
            let role = self.role(at).map_or(if is_ignored { "ignore" } else { "meta" }, Column::name);
            let cells = rows.clone().map(|row| row.cell(at).trim()).filter(|cell| !cell.is_empty());
            ColumnOutline {
                name: self.title(at),
                role: role.into(),
                samples: cells.take(3).map(cut_short).collect(),
            }
        };
        (0..self.names.len()).map(outline).collect()
    }
}

pub fn check_roles(chosen: &BTreeMap<String, String>) -> Result<(), String> {
    match chosen.values().find(|role| !ColumnOutline::ROLES.contains(&role.as_str())) {
        Some(role) => Err(format!(
            "{} is not a column's role; choose one of {}",
            excerpt(role),
            ColumnOutline::ROLES.join(", ")
        )),
        None => Ok(()),
    }
}

fn cut_short(cell: &str) -> String {
    cell.char_indices().nth(80).map_or(cell.into(), |(at, _)| format!("{}…", &cell[..at]))
}

/// "Doc ID", "doc_id" and "docid" are one name.
pub fn key(name: &str) -> String {
    name.chars()
        .filter(|c| !c.is_whitespace() && !"_-\u{feff}\u{200b}".contains(*c))
        .flat_map(char::to_lowercase)
        .collect()
}
