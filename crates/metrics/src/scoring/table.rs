//! A plain table that writes itself for a spreadsheet, a README, a paper or a terminal.

use std::str::FromStr;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ScoreTable {
    /// CSV has no place for it.
    pub caption: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<TableCell>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TableCell {
    Text(String),
    Count(u64),
    /// To four places. One that is undefined is a dash, and in CSV empty.
    Fraction(Option<f64>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFormat {
    Csv,
    Markdown,
    /// With the rules of the `booktabs` package.
    Latex,
    Text,
}

impl TableFormat {
    pub fn extension(self) -> &'static str {
        match self {
            TableFormat::Csv => "csv",
            TableFormat::Markdown => "md",
            TableFormat::Latex => "tex",
            TableFormat::Text => "txt",
        }
    }

    fn escaped(self, text: &str) -> String {
        if self == TableFormat::Csv {
            let guard = if goldlens_model::formula::needs_guard(text) { "'" } else { "" };
            let cell = format!("{guard}{}", text.replace('"', "\"\""));
            return if text.contains([',', ';', '"', '\t', '\n', '\r']) {
                format!("\"{cell}\"")
            } else {
                cell
            };
        }
        let mut out = String::new();
        for letter in text.chars() {
            match (self, letter) {
                _ if letter.is_control() => out.push(' '),
                (
                    TableFormat::Markdown,
                    '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$' | '#',
                )
                | (TableFormat::Latex, '&' | '%' | '$' | '#' | '_' | '{' | '}') => out.extend(['\\', letter]),
                // After the end of a row, these two would be read as its options.
                (TableFormat::Latex, '[' | '*') => out.extend(['{', letter, '}']),
                (TableFormat::Latex, '\\') => out.push_str("\\textbackslash{}"),
                (TableFormat::Latex, '~') => out.push_str("\\textasciitilde{}"),
                (TableFormat::Latex, '^') => out.push_str("\\textasciicircum{}"),
                (TableFormat::Latex, '<') => out.push_str("\\textless{}"),
                (TableFormat::Latex, '>') => out.push_str("\\textgreater{}"),
                (TableFormat::Latex, '|') => out.push_str("\\textbar{}"),
                (TableFormat::Latex, '³') => out.push_str("\\textsuperscript{3}"),
                _ => out.push(letter),
            }
        }
        out
    }

    fn cell(self, cell: &TableCell) -> String {
        match (cell, self) {
            (TableCell::Text(text), _) => self.escaped(text),
            (TableCell::Count(count), _) => count.to_string(),
            (TableCell::Fraction(Some(value)), _) => format!("{value:.4}"),
            (TableCell::Fraction(None), TableFormat::Csv) => String::new(),
            (TableCell::Fraction(None), TableFormat::Latex) => "--".into(),
            (TableCell::Fraction(None), _) => "–".into(),
        }
    }
}

impl FromStr for TableFormat {
    type Err = String;
    fn from_str(name: &str) -> Result<TableFormat, String> {
        match name.to_ascii_lowercase().as_str() {
            "csv" => Ok(TableFormat::Csv),
            "markdown" | "md" => Ok(TableFormat::Markdown),
            "latex" | "tex" => Ok(TableFormat::Latex),
            _ => Err(format!("{name:?} is no form of table; choose csv, markdown or latex")),
        }
    }
}

impl ScoreTable {
    pub fn write(&self, format: TableFormat) -> String {
        let heading: Vec<String> = self.columns.iter().map(|name| format.escaped(name)).collect();
        let rows = self.rows.iter().map(|row| row.iter().map(|cell| format.cell(cell)).collect());
        let lines: Vec<Vec<String>> = [heading].into_iter().chain(rows).collect();
        let is_text = |at: usize| self.rows.iter().all(|row| matches!(row.get(at), Some(TableCell::Text(_))));
        let are_text: Vec<bool> = (0..self.columns.len()).map(is_text).collect();
        let aligned = |left: &str, right: &str| -> String {
            are_text.iter().map(|is_text| if *is_text { left } else { right }).collect()
        };
        let joined = |lines: &[Vec<String>], [open, between, close]: [&str; 3]| -> String {
            lines.iter().map(|cells| format!("{open}{}{close}", cells.join(between))).collect()
        };
        let (caption, (heading, body)) = (format.escaped(&self.caption), lines.split_at(1));
        let titled = |open: &str, close: &str| {
            if caption.is_empty() { String::new() } else { format!("{open}{caption}{close}") }
        };
        match format {
            TableFormat::Csv => joined(&lines, ["", ",", "\r\n"]),
            TableFormat::Markdown => {
                let [heading, body] = [heading, body].map(|lines| joined(lines, ["| ", " | ", " |\n"]));
                format!("{}{heading}|{}\n{body}", titled("", "\n\n"), aligned(" --- |", " ---: |"))
            }
            TableFormat::Latex => {
                let [heading, body] = [heading, body].map(|lines| joined(lines, ["", " & ", " \\\\\n"]));
                let (columns, caption) = (aligned("l", "r"), titled("\\caption{", "}\n"));
                format!(
                    "\\begin{{table}}\n\\centering\n\\begin{{tabular}}{{{columns}}}\n\\toprule\n{heading}\\midrule\n\
                     {body}\\bottomrule\n\\end{{tabular}}\n{caption}\\end{{table}}\n"
                )
            }
            TableFormat::Text => titled("", "\n\n") + &padded(&lines, &are_text),
        }
    }
}

/// A cell that is longer than this does not widen its column.
const WIDEST: usize = 72;

fn padded(lines: &[Vec<String>], are_text: &[bool]) -> String {
    let width = |at: usize| {
        lines
            .iter()
            .filter_map(|cells| cells.get(at))
            .map(|cell| cell.chars().count())
            .filter(|width| *width <= WIDEST)
            .max()
    };
    let widths: Vec<usize> = (0..are_text.len()).map(|at| width(at).unwrap_or(0)).collect();
    let line = |cells: &Vec<String>| {
        let cells = cells.iter().zip(&widths).zip(are_text).map(|((cell, &width), is_text)| match is_text {
            true => format!("  {cell:width$}"),
            false => format!("  {cell:>width$}"),
        });
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    lines.iter().map(line).collect()
}
