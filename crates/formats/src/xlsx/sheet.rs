//! Turns the cells of one sheet into a table, a row at a time.

use std::borrow::Cow;
use std::io::BufReader;

use calamine::{DataRef, Xlsx, XlsxCellReader};

use super::CONTINUED;
use super::progress::Progress;
use super::read::damaged;
use crate::fault::excerpt;
use crate::table::columns::{Column, Columns, key};
use crate::table::header::{SEARCHED_LINES, fullest, is_doubtful, usual_width};
use crate::table::{MAX_CELLS, Row, Rows, Table, filled};
use crate::{Fault, ReadOptions};

type Bytes = BufReader<Progress>;
pub type Workbook = Xlsx<Bytes>;

#[derive(Default)]
struct SheetRow<'a> {
    line: u64,
    cells: Vec<Cow<'a, str>>,
    /// The columns in which a formula has failed, or was never worked out.
    failed: Vec<usize>,
}

/// The rows that hold anything.
struct SheetRows<'a> {
    cells: XlsxCellReader<'a, Bytes>,
    at_hand: SheetRow<'a>,
    is_exhausted: bool,
}

/// `None` for an empty sheet. Where no row has the names that it takes, the header is the likeliest row.
pub fn table<'a>(
    workbook: &'a mut Workbook,
    name: &str,
    options: &ReadOptions,
) -> Result<Option<Table<impl Rows + use<'a>>>, Fault> {
    let cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let mut rows = SheetRows { cells, at_hand: SheetRow::default(), is_exhausted: false };
    let top: Vec<SheetRow> = rows.by_ref().take(SEARCHED_LINES).collect::<Result<_, _>>()?;
    let widths = || top.iter().map(|row| filled(&row.cells).len());
    let headers = || top.iter().map(|row| Columns::of(filled(&row.cells), &options.columns)).enumerate();
    let named = fullest(headers().filter(|(_, columns)| columns.could_be_header()), |(_, columns)| columns)
        .filter(|(at, columns)| !is_doubtful(columns, widths().take(*at)));
    let likeliest = || {
        let (width, _) = usual_width(widths())?;
        headers().find(|(_, columns)| columns.names.len() >= width)
    };
    let Some((at, whole)) = named.or_else(likeliest) else { return Ok(None) };
    let continued = whole.names.iter().position(|name| key(name) == key(CONTINUED));
    let continued = continued.filter(|at| whole.position(Column::Text).is_some_and(|text| text < *at));
    let columns = match continued {
        Some(at) if at + 1 == whole.names.len() => Columns::of(&whole.names[..at], &options.columns),
        _ => whole.clone(),
    };
    let (line, own) = (top[at].line, columns.clone());
    let is_header = move |row: &SheetRow| {
        whole.names.len() > 1 && filled(&row.cells).iter().map(|cell| cell.trim()).eq(&whole.names)
    };
    let continues = continued == Some(columns.names.len());
    let below = top
        .into_iter()
        .skip(at + 1)
        .map(Ok)
        .chain(rows)
        .filter(move |row| !row.as_ref().is_ok_and(&is_header));
    Ok(Some(Table::new(columns, line, below.map(move |row| fit(row?, &own, continues)))))
}

fn fit(
    SheetRow { line, mut cells, failed }: SheetRow,
    columns: &Columns,
    continues: bool,
) -> Result<Row, Fault> {
    let is_needed =
        |at: &usize| [Column::Text, Column::Document].iter().any(|c| columns.position(*c) == Some(*at));
    let flaw = |at: usize| {
        let (title, cell) = (excerpt(&columns.title(at)), excerpt(&cells[at]));
        format!(
            "the formula {cell} under {title} gives no value; put an apostrophe before it, or paste its value"
        )
    };
    if let Some(at) = failed.iter().copied().find(is_needed) {
        return Err(Fault::in_document(line, flaw(at)));
    }
    if let Some(text) =
        columns.position(Column::Text).filter(|_| continues && cells.len() > columns.names.len())
    {
        let rest = cells.split_off(columns.names.len());
        cells[text].to_mut().extend(rest);
    }
    Ok(Row::new(line, cells.iter().map(|cell| &**cell)))
}

impl<'a> SheetRows<'a> {
    fn next_row(&mut self) -> Result<Option<SheetRow<'a>>, Fault> {
        while !self.is_exhausted {
            self.is_exhausted = true;
            let Some(cell) = self.cells.next_cell_with_formula().map_err(damaged)? else {
                return Ok(self.take_row(0));
            };
            let (line, at) = (u64::from(cell.pos.0) + 1, cell.pos.1 as usize);
            if at >= MAX_CELLS {
                return Err(damaged(format!("row {line} has more than {MAX_CELLS} cells")));
            }
            self.is_exhausted = false;
            let ended = if line == self.at_hand.line { None } else { self.take_row(line) };
            let has_failed =
                matches!((&cell.value, &cell.formula), (DataRef::Error(_), _) | (DataRef::Empty, Some(_)));
            let value = match cell.formula.filter(|_| has_failed) {
                Some(formula) => format!("={formula}").into(),
                None => shown(cell.value),
            };
            if !value.is_empty() {
                let SheetRow { cells, failed, .. } = &mut self.at_hand;
                cells.resize(cells.len().max(at + 1), Cow::Borrowed(""));
                cells[at] = value;
                failed.extend(has_failed.then_some(at));
            }
            if ended.is_some() {
                return Ok(ended);
            }
        }
        Ok(None)
    }

    fn take_row(&mut self, next_line: u64) -> Option<SheetRow<'a>> {
        let next = SheetRow { line: next_line, ..SheetRow::default() };
        Some(std::mem::replace(&mut self.at_hand, next)).filter(|row| !filled(&row.cells).is_empty())
    }
}

impl<'a> Iterator for SheetRows<'a> {
    type Item = Result<SheetRow<'a>, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_row().transpose()
    }
}

/// A number without a fraction that it does not have, and a date as in ISO 8601.
fn shown(value: DataRef<'_>) -> Cow<'_, str> {
    match value {
        DataRef::Empty => "".into(),
        DataRef::SharedString(text) => text.into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.into(),
        DataRef::Int(number) => number.to_string().into(),
        DataRef::Float(number) => number.to_string().into(),
        DataRef::Bool(truth) => if truth { "TRUE" } else { "FALSE" }.into(),
        DataRef::Error(error) => error.to_string().into(),
        DataRef::DateTime(moment) if moment.is_duration() || !(0.0..3e6).contains(&moment.as_f64()) => {
            moment.as_f64().to_string().into()
        }
        DataRef::DateTime(moment) => match moment.to_ymd_hms_milli() {
            (.., hour, minute, second, _) if moment.as_f64() < 1.0 => {
                format!("{hour:02}:{minute:02}:{second:02}")
            }
            (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
            }
        }
        .into(),
    }
}
