//! The rows of the table, and Goldlens's goal in each.

use crate::records::{Part, Run};

pub const RATE: &str = "/loop/per_second";

pub struct Row {
    pub title: String,
    pub figure: Figure,
    pub goal: Goal,
}

pub enum Figure {
    /// The number at a JSON pointer in one part's measurements.
    Number(Part, &'static str, Scale),
    /// How many of how many, over the audits of all sizes.
    Faults(&'static str, &'static str),
    Offsets,
}

/// Only of a rate is more better.
#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    Rate,
    Seconds,
    Mebibytes,
    Bytes,
    Count,
}

#[derive(Clone, Copy)]
pub enum Goal {
    /// This many times as good as the best peer.
    Lead(f64),
    /// At most this many times slower than its own rate on the small project.
    KeepsPace(f64),
    Faultless,
    /// The figure is compared, but has no goal.
    Unset,
    /// The figure describes the run, and not the tool.
    Uncompared,
}

pub fn of(run: &Run) -> Vec<Row> {
    use Goal::{Faultless, KeepsPace, Lead, Uncompared, Unset};
    use Scale::{Bytes, Count, Mebibytes, Rate, Seconds};

    let at = |units: usize, title: &str, pointer, scale, goal| Row {
        title: format!("{title}, {} units", with_commas(units)),
        figure: Figure::Number(Part::Units(units), pointer, scale),
        goal,
    };
    let row = |title: &str, figure, goal| Row { title: title.into(), figure, goal };
    let browser = |pointer, scale| Figure::Number(Part::Browser, pointer, scale);
    let (small, large) = (run.small(), run.large());
    let mut rows = Vec::new();
    for &units in &run.units {
        let goal = if units == small { Lead(100.0) } else { KeepsPace(1.2) };
        rows.push(at(units, "Cycles/s", RATE, Rate, goal));
    }
    for &units in &run.units {
        let goal = if units <= large { Lead(40.0) } else { Unset };
        rows.push(at(units, "p99 of a cycle", "/loop/p99_seconds", Seconds, goal));
    }
    rows.extend([
        at(large, "Import", "/import/seconds", Seconds, Lead(8.0)),
        at(large, "Restart", "/restart/seconds", Seconds, Lead(20.0)),
        at(small, "Idle memory", "/idle/resident_mib", Mebibytes, Lead(5.0)),
        at(large, "Idle memory", "/idle/resident_mib", Mebibytes, Lead(5.0)),
        at(large, "Idle memory as PSS", "/idle/pss_mib", Mebibytes, Unset),
        row("Annotation page, first load", browser("/first_load_bytes/median", Bytes), Lead(2.0)),
        row("Time to a usable unit", browser("/usable_seconds/median", Seconds), Lead(2.0)),
        row("Submit to next text", browser("/next_seconds/median", Seconds), Lead(5.0)),
        row("The same, on a slow link", browser("/slow_next_seconds/median", Seconds), Lead(5.0)),
        row("Units given to more than two people", Figure::Faults("units_over_two", "units"), Faultless),
        row("Acknowledged, but not exported", Figure::Faults("missing", "acknowledged"), Faultless),
        row("Exported offsets after emoji and CRLF", Figure::Offsets, Faultless),
        at(small, "Cycles that failed", "/loop/failed", Count, Uncompared),
        at(small, "Length of the loop", "/loop/seconds", Seconds, Uncompared),
        at(small, "Server's processor time a cycle", "/loop/server_seconds_per_cycle", Seconds, Unset),
        at(small, "Driver's processor time a cycle", "/loop/driver_seconds_per_cycle", Seconds, Uncompared),
    ]);
    // The small project can be the large one too.
    rows.dedup_by(|one, other| one.title == other.title);
    rows
}

impl Scale {
    pub fn show(self, value: f64) -> String {
        match self {
            Scale::Count => with_commas(value as usize),
            Scale::Rate => rounded(value),
            Scale::Seconds if value < 0.001 => format!("{} µs", rounded(value * 1e6)),
            Scale::Seconds if value < 1.0 => format!("{} ms", rounded(value * 1e3)),
            Scale::Seconds => format!("{} s", rounded(value)),
            Scale::Mebibytes => format!("{} MiB", rounded(value)),
            Scale::Bytes => format!("{} kB", rounded(value / 1e3)),
        }
    }
}

pub fn rounded(value: f64) -> String {
    if value < 9.95 { format!("{value:.1}") } else { with_commas(value.round() as usize) }
}

pub fn with_commas(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}
