//! A table with a row for each entity, or for each of its languages; or a map of Wikipedia titles to Wikidata ids.

use std::io;

use goldlens_formats::{Format, Listing, ListingHeader, language_tag};

use goldlens_model::counted;

use super::lists::{AliasCells, ids_in};
use super::packed::{Packed, Position};
use super::{File, Intake};
use crate::kb::building::{NewEntity, Standing, Tie};
use crate::kb::{ids, invalid};

// Where a header has several names of a list, the earliest here wins.
const ID: &[&str] = &["id", "entityid", "uri", "iri", "qid", "item", "identifier", "wikidataid", "url"];
const LABEL: &[&str] = &["label", "name", "preflabel", "itemlabel", "title"];
const ALIASES: &[&str] =
    &["aliases", "alias", "altlabels", "altlabel", "itemaltlabel", "synonyms", "othernames"];
const DESCRIPTION: &[&str] = &["description", "itemdescription", "desc", "definition", "abstract"];
const KIND: &[&str] = &["type", "entitytype", "kind", "class", "category"];
const LANGUAGE: &[&str] = &["language", "lang"];
const SAME_AS: &[&str] = &["sameas"];
const REDIRECTS: &[&str] = &["redirects", "redirect"];
const POPULARITY: &[&str] = &["popularity", "count", "frequency", "sitelinks"];
const ARTICLE: &[&str] =
    &["#formattedtitle", "formattedtitle", "urltitle", "wikipediatitle", "pagetitle", "article"];
const ITEM: &[&str] = &["wikidataid", "wikidata", "qid"];
/// A table that has one of these holds texts or mentions.
const OF_CORPORA: &[&str] =
    &["text", "body", "content", "sentence", "mention", "surface", "surfaceform", "document", "docid", "doc"];

/// So many rows are read ahead, to see how the table separates its aliases.
const ROWS_AHEAD: usize = 1000;

const HEADER: ListingHeader = ListingHeader { ids: ID, names: LABEL };

enum Layout {
    Entities(Columns),
    Map { title: usize, item: usize },
}

#[derive(Default)]
struct Columns {
    id: usize,
    label: Option<usize>,
    aliases: Vec<usize>,
    /// Of those, the one that Wikidata's query service wrote.
    queried_aliases: Option<usize>,
    description: Option<usize>,
    kind: Option<usize>,
    language: Option<usize>,
    same_as: Option<usize>,
    redirects: Option<usize>,
    popularity: Option<usize>,
}

/// What it was, for the report. `None` where it is no such table.
pub fn read(file: &File, packed: Packed, intake: &mut Intake) -> io::Result<Option<String>> {
    let (position, by_name) = (packed.position.clone(), file.format_by_name());
    let is_table = matches!(by_name, Some(Format::Csv | Format::Tsv | Format::Xlsx));
    let (mut rows, mut is_map, mut lacks) = (None, false, Vec::new());
    let encoding = intake.builder.options.encoding.clone();
    let mut take = |listing: Listing| {
        let has = |known: &[&str]| listing.keys.iter().any(|key| known.contains(&key.as_str()));
        match Layout::of(&listing, is_table) {
            Some((layout, has_header)) => {
                is_map = matches!(layout, Layout::Map { .. });
                *rows.get_or_insert(0) += layout.read(listing, has_header, (file, &position), intake)?;
            }
            None if has(OF_CORPORA) || !has(&[ID, LABEL, DESCRIPTION].concat()) => {}
            None => lacks.push(format!(
                "{} line {}: no column is named {} (the table starts with \"{}\"); give it a header with the \
                 columns id and label",
                listing.place,
                listing.line,
                if has(ID) { "label" } else { "id" },
                listing.titles.join(", ").chars().take(80).collect::<String>()
            )),
        }
        io::Result::Ok(())
    };
    let outcome = if packed.is_zip() {
        let ((source, _kept), mut outcome) = (packed.plain(file)?, Ok(()));
        let opened = HEADER.read_workbook(&source, &mut |listing| {
            outcome = take(listing);
            outcome.is_ok()
        });
        opened.map(|()| outcome)
    } else if is_table || matches!(by_name, None | Some(Format::Text)) {
        HEADER.read_text(&file.name, packed.content(), encoding.as_deref(), take)
    } else {
        return Ok(None);
    };
    match outcome {
        Err(fault) if is_table || rows.is_some() => return Err(invalid(fault)),
        Err(_) => return Ok(None),
        Ok(outcome) => outcome?,
    }
    if rows.is_none() && (!is_table || lacks.is_empty()) {
        return Ok(None);
    } else if rows.is_none() && !file.is_found {
        return Err(invalid(&lacks[0]));
    }
    lacks.into_iter().for_each(|lack| intake.builder.note(format!("Not read: {lack}")));
    let rows = rows.unwrap_or(0);
    Ok(Some(match is_map {
        true => format!("a map of {} to Wikidata ids", counted(rows, "title")),
        false => format!("a table of {}", counted(rows, "row")),
    }))
}

fn is_item(cell: &str) -> bool {
    ids::resolve(cell).is_ok_and(|id| id.starts_with(ids::WIKIDATA))
}

impl Layout {
    /// With whether the row that was taken for the header is one.
    fn of(listing: &Listing, is_table: bool) -> Option<(Layout, bool)> {
        let keys = &listing.keys;
        let find = |known: &[&str]| known.iter().find_map(|name| keys.iter().position(|key| key == name));
        let title =
            find(ARTICLE).or(find(&["title"]).filter(|_| keys.len() == 2 && find(&ITEM[..2]).is_some()));
        if let (Some(title), Some(item), None) = (title, find(ITEM), find(&LABEL[..4])) {
            return Some((Layout::Map { title, item }, true));
        }
        if let (Some(id), Some(label), None) = (find(ID), find(LABEL), find(OF_CORPORA)) {
            let is_alias = |at: &usize| ALIASES.contains(&keys[*at].trim_end_matches(char::is_numeric));
            let columns = Columns {
                id,
                label: Some(label),
                aliases: (0..keys.len()).filter(is_alias).collect(),
                queried_aliases: find(&["itemaltlabel"]),
                description: find(DESCRIPTION),
                kind: find(KIND),
                language: find(LANGUAGE),
                same_as: find(SAME_AS),
                redirects: find(REDIRECTS),
                popularity: find(POPULARITY),
            };
            return Some((Layout::Entities(columns), true));
        }
        let is_id =
            |cell: &str| is_item(cell) || is_table && cell.contains("://") && ids::resolve(cell).is_ok();
        match &listing.titles[..] {
            [_, item] if is_item(item) => Some((Layout::Map { title: 0, item: 1 }, false)),
            [id, label, rest @ ..] if is_id(id) && rest.len() < 2 && label.parse::<u64>().is_err() => {
                let columns = Columns { label: Some(1), description: Some(2), ..Columns::default() };
                Some((Layout::Entities(columns), false))
            }
            _ => None,
        }
    }

    fn read(
        &self,
        listing: Listing,
        has_header: bool,
        at: (&File, &Position),
        intake: &mut Intake,
    ) -> io::Result<u64> {
        let Listing { place, line, titles, rows, .. } = listing;
        if let (Layout::Entities(columns), true) = (self, has_header) {
            let unused =
                titles.iter().enumerate().filter(|(at, title)| !columns.uses(*at) && !title.is_empty());
            let unused: Vec<&str> = unused.map(|(_, title)| title.as_str()).take(20).collect();
            if !unused.is_empty() {
                intake
                    .builder
                    .note(format!("{place}: there is no place for the columns {}.", unused.join(", ")));
            }
        }
        let (mut count, mut lists) = (0, AliasCells::default());
        let (mut rows, mut ahead) = (rows.fuse(), Vec::new());
        if let Layout::Entities(columns) = self {
            for row in rows.by_ref().take(ROWS_AHEAD) {
                row.iter().for_each(|row| columns.aliases.iter().for_each(|&at| lists.see(row.cell(at))));
                let is_last = row.as_ref().is_err_and(|fault| fault.fatal);
                ahead.push(row);
                if is_last {
                    break;
                }
            }
        }
        let mut add =
            |line: u64, cells: &[&str], intake: &mut Intake| match self.add(cells, &mut lists, intake)? {
                Ok(()) => {
                    count += 1;
                    intake.reached(at.0, at.1.share())
                }
                Err(message) => intake.bad(format!("{place} line {line}: {message}")),
            };
        if !has_header {
            add(line, &titles.iter().map(String::as_str).collect::<Vec<_>>(), intake)?;
        }
        for row in ahead.into_iter().chain(rows) {
            match row {
                Ok(row) => match &row.flaw {
                    Some(flaw) => intake.bad(format!("{place} line {}: {flaw}", row.line))?,
                    None => add(
                        row.line,
                        &(0..row.width()).map(|at| row.cell(at).trim()).collect::<Vec<_>>(),
                        intake,
                    )?,
                },
                Err(fault) if fault.fatal => return Err(invalid(fault)),
                Err(fault) => intake.bad(fault.to_string().replace("column of texts", "column of labels"))?,
            }
        }
        lists.note().into_iter().for_each(|note| intake.builder.note(format!("{place}: {note}")));
        Ok(count)
    }

    /// The inner error says what is wrong with the row, of which nothing is then taken.
    fn add(
        &self,
        cells: &[&str],
        lists: &mut AliasCells,
        intake: &mut Intake,
    ) -> io::Result<Result<(), String>> {
        let builder = &mut *intake.builder;
        let row = match self {
            Layout::Entities(columns) => columns.row(cells, lists, builder.options.id_prefix.as_deref()),
            Layout::Map { item, .. } if cells.len() <= *item => {
                Err("the row ends before its Wikidata id; write one, or None".into())
            }
            Layout::Map { title, item } => {
                let language = builder.options.language.as_deref().map_or("en", crate::names::primary);
                pair(cell(cells, Some(*title)), cell(cells, Some(*item)), language)
            }
        };
        let row = match row {
            Ok(row) => row,
            Err(message) => return Ok(Err(message)),
        };
        let is_map = matches!(self, Layout::Map { .. });
        builder.about(&row.id, if is_map { Standing::Map } else { Standing::Table })?;
        builder.describe(row.entity)?;
        row.aliases.iter().try_for_each(|alias| builder.name(alias, 0, row.entity.language))?;
        row.same_as
            .iter()
            .try_for_each(|other| builder.tie(if is_map { Tie::SameInDump } else { Tie::Same }, other))?;
        row.redirects.iter().try_for_each(|other| builder.tie(Tie::Redirect, other))?;
        Ok(Ok(()))
    }
}

#[derive(Default)]
struct Row<'a> {
    id: String,
    entity: NewEntity<'a>,
    aliases: Vec<&'a str>,
    same_as: Vec<String>,
    redirects: Vec<String>,
}

fn cell<'a>(cells: &[&'a str], at: Option<usize>) -> &'a str {
    at.and_then(|at| cells.get(at).copied()).unwrap_or_default()
}

fn pair<'a>(title: &str, item: &str, language: &str) -> Result<Row<'a>, String> {
    let id = match title {
        "" => return Err("the row has no title; give it one".into()),
        _ if title.contains(char::is_control) => {
            return Err(format!("{title:?} is not a title; write it on one line"));
        }
        _ if title.starts_with("http") && title.contains("://") => ids::resolve(title)?,
        _ => ids::of_title(language, title)?,
    };
    let same_as = match item {
        _ if is_item(item) => vec![ids::resolve(item)?],
        "" | "None" | "NULL" | "null" | "NIL" | "_" | "-" => Vec::new(),
        _ => return Err(format!("\"{item}\" is not a Wikidata id; write one such as Q42, or nothing")),
    };
    Ok(Row { id, same_as, ..Row::default() })
}

impl Columns {
    fn uses(&self, at: usize) -> bool {
        let Columns { id, label, description, kind, language, same_as, redirects, popularity, .. } = *self;
        [Some(id), label, description, kind, language, same_as, redirects, popularity].contains(&Some(at))
            || self.aliases.contains(&at)
    }

    fn row<'a>(
        &self,
        cells: &[&'a str],
        lists: &mut AliasCells,
        prefix: Option<&str>,
    ) -> Result<Row<'a>, String> {
        let own_id = |given: &str| match (ids::resolve(given), prefix) {
            _ if given.is_empty() => Err("the row has no id; give it one".into()),
            // "Q7" and "Alien:_Covenant" only look like links.
            (_, Some(prefix)) if !given.contains("://") && !given.starts_with("urn:") => {
                ids::resolve(&format!("{prefix}{given}"))
            }
            (Ok(id), _) => Ok(id),
            (Err(_), _) => Err(format!(
                "the id \"{}\" is not a link; give a prefix for ids (--id-prefix in a command), such as \
                 https://example.org/entity/",
                given.chars().take(60).collect::<String>().escape_debug()
            )),
        };
        let language = Some(cell(cells, self.language)).filter(|tag| !tag.is_empty());
        language.map(language_tag).transpose()?;
        let entity = NewEntity {
            id: "",
            label: cell(cells, self.label),
            description: cell(cells, self.description),
            kind: cell(cells, self.kind),
            language,
            popularity: popularity(cell(cells, self.popularity))?,
        };
        Ok(Row {
            id: own_id(cell(cells, Some(self.id)))?,
            entity,
            aliases: self
                .aliases
                .iter()
                .flat_map(|&at| lists.split(cell(cells, Some(at)), self.queried_aliases == Some(at)))
                .collect(),
            same_as: ids_in(cell(cells, self.same_as)).map(ids::resolve).collect::<Result<_, _>>()?,
            redirects: ids_in(cell(cells, self.redirects)).map(own_id).collect::<Result<_, _>>()?,
        })
    }
}

/// A count, which a spreadsheet may have written as `1,200`, `1 200` or `1200.0`.
fn popularity(cell: &str) -> Result<u32, String> {
    let groups: Vec<&str> = cell.split([',', '.', ' ', '\'', '\u{a0}', '\u{202f}']).collect();
    let is_grouped = groups.len() > 1
        && groups[0].len() <= 3
        && !cell.starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    let plain = if is_grouped { groups.concat() } else { cell.replace(',', ".") };
    match plain.parse::<f64>() {
        _ if cell.is_empty() => Ok(0),
        Ok(count) if count >= 0.0 && count.fract() == 0.0 => Ok(count as u32),
        _ => Err(format!("the popularity \"{cell}\" is not a count; write a whole number, or nothing")),
    }
}
