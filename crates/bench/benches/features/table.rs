//! A Markdown table with a column for each size, filled as the figures come in.

use std::fmt;
use std::time::Duration;

use anyhow::Result;

pub struct Table {
    title: &'static str,
    sizes: Vec<usize>,
    rows: Vec<(String, Vec<String>)>,
}

impl Table {
    pub fn new(title: &'static str) -> Table {
        Table { title, sizes: Vec::new(), rows: Vec::new() }
    }

    pub fn begin_column(&mut self, units: usize) {
        self.sizes.push(units);
    }

    /// Fills a cell of the last column, and shows it as progress. A failure stops nothing.
    pub fn record(&mut self, name: &str, cell: Result<String>) {
        let cell = cell.unwrap_or_else(|error| {
            eprintln!("  {name} failed: {:.300}", format!("{error:#}"));
            "**failed**".into()
        });
        eprintln!("  {name}: {cell}");
        let row = self.rows.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
            self.rows.push((name.into(), Vec::new()));
            self.rows.len() - 1
        });
        let cells = &mut self.rows[row].1;
        cells.resize(self.sizes.len() - 1, "–".into());
        cells.push(cell);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rows.is_empty() {
            return Ok(());
        }
        let sizes = Vec::from_iter(self.sizes.iter().map(|size| grouped(*size)));
        writeln!(f, "\n| {} | {} |\n|---|{}", self.title, sizes.join(" | "), "---:|".repeat(sizes.len()))?;
        self.rows.iter().try_for_each(|(name, cells)| {
            writeln!(f, "| {name} | {} |{}", cells.join(" | "), " – |".repeat(sizes.len() - cells.len()))
        })
    }
}

/// In whole milliseconds, rounded up, and bold where it is over the bar.
pub fn against(bar: Duration, time: Duration) -> String {
    let figure = grouped(time.as_micros().div_ceil(1000) as usize);
    if time > bar { format!("**{figure}**") } else { figure }
}

pub fn seconds(time: Duration) -> String {
    let seconds = time.as_secs_f64();
    format!("{seconds:.*} s", if seconds < 1.0 { 2 } else { 1 })
}

/// The time that this share of the others is within.
pub fn quantile(mut times: Vec<Duration>, percent: usize) -> Duration {
    times.sort();
    times.get(times.len() * percent / 100).copied().unwrap_or_default()
}

pub fn grouped(number: usize) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}
