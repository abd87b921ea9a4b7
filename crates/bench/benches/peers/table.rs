//! The results as Markdown.

use std::collections::BTreeSet;

use clap::ValueEnum;
use serde_json::Value;

use crate::records::{Measured, Part, Results, Run};
use crate::rows::{self, Figure, Goal, Row, Scale, rounded, with_commas};
use crate::tools::ToolName;

const MERGED: &str = " †";

struct Cell {
    text: String,
    /// The figure, or the number of faults.
    value: f64,
    is_merged: bool,
}

pub fn render(results: &Results) -> String {
    let tools = ToolName::value_variants();
    let titles: Vec<_> = tools.iter().map(|tool| heading(results, *tool)).collect();
    let mut lines = vec![
        format!("| | {} | Lead over the best peer | Goal | |", titles.join(" | ")),
        format!("|---|{}---:|---|---|", "---:|".repeat(tools.len())),
    ];
    for row in rows::of(&results.run) {
        let shown = |tool: &ToolName| match cell(results, *tool, &row.figure) {
            Some(cell) => cell.text + if cell.is_merged { MERGED } else { "" },
            None => "–".into(),
        };
        let cells: Vec<_> = tools.iter().map(shown).chain(judgement(results, &row)).collect();
        lines.push(format!("| {} | {} |", row.title, cells.join(" | ")));
    }

    let Run { annotators, seconds, machine, .. } = &results.run;
    let browser = results.parts.values().find_map(|measured| measured.values["chromium"].as_str());
    let browser = browser.map_or(String::new(), |version| format!(" Chromium {version}."));
    lines.push(format!("\n{annotators} annotators, for up to {seconds} s. {machine}.{browser}"));
    if results.parts.values().any(|measured| measured.merge > 0) {
        lines.push(format!("\n{} Measured again after the run.", MERGED.trim_start()));
    }
    for ((tool, part), measured) in &results.parts {
        if let Some(failure) = measured.values["failure"].as_str() {
            lines.push(format!("\n{} failed in the part `{part}`: {failure}", tool.title()));
        }
    }
    lines.join("\n") + "\n"
}

fn parts_of(results: &Results, tool: ToolName) -> impl Iterator<Item = &Measured> {
    results.parts.range((tool, Part::Units(0))..=(tool, Part::Browser)).map(|(_, measured)| measured)
}

fn heading(results: &Results, tool: ToolName) -> String {
    let versions = parts_of(results, tool).filter_map(|measured| measured.values["version"].as_str());
    let versions: Vec<_> = versions.collect::<BTreeSet<_>>().into_iter().collect();
    format!("{} {}", tool.title(), versions.join(" and ")).trim_end().into()
}

fn cell(results: &Results, tool: ToolName, figure: &Figure) -> Option<Cell> {
    match *figure {
        Figure::Number(part, pointer, scale) => {
            let measured = results.parts.get(&(tool, part))?;
            let value = measured.values.pointer(pointer).and_then(Value::as_f64)?;
            Some(Cell { text: scale.show(value), value, is_merged: measured.merge > 0 })
        }
        Figure::Faults(faults, whole) => {
            let audits: Vec<_> =
                parts_of(results, tool).filter(|part| part.values["audit"].is_object()).collect();
            let sum = |name| {
                audits.iter().filter_map(|part| part.values["audit"][name].as_u64()).sum::<u64>() as usize
            };
            (!audits.is_empty()).then(|| Cell {
                text: format!("{} of {}", with_commas(sum(faults)), with_commas(sum(whole))),
                value: sum(faults) as f64,
                is_merged: audits.iter().any(|part| part.merge > 0),
            })
        }
        Figure::Offsets => {
            let measured = results.parts.get(&(tool, Part::Browser))?;
            let verdict = measured.values["offsets"]["verdict"].as_str()?;
            Some(Cell {
                text: verdict.into(),
                value: f64::from(verdict != "right"),
                is_merged: measured.merge > 0,
            })
        }
    }
}

/// The lead, the goal, and whether it is met.
fn judgement(results: &Results, row: &Row) -> [String; 3] {
    let value = |tool, figure: &Figure| cell(results, tool, figure).map(|cell| cell.value);
    let ours = value(ToolName::Goldlens, &row.figure);
    let peers = ToolName::value_variants().iter().filter(|tool| tool.is_peer());
    let leads: Vec<_> = peers
        .map(|peer| match (&row.figure, ours?, value(*peer, &row.figure)?) {
            (Figure::Number(.., Scale::Rate), ours, theirs) => Some(ours / theirs),
            (Figure::Number(..), ours, theirs) => Some(theirs / ours),
            _ => None,
        })
        .collect();
    let lead = leads.iter().flatten().copied().reduce(f64::min);
    let shown = lead.map_or(String::new(), |lead| format!("{}×", rounded(lead)));
    let outcome = |is_met: bool| if is_met { "met" } else { "missed" }.to_owned();
    let (goal, outcome) = match (row.goal, &row.figure) {
        (Goal::Uncompared, _) => return Default::default(),
        (Goal::Unset, _) => return [shown, String::new(), String::new()],
        (Goal::Faultless, Figure::Offsets) => ("right".into(), ours.map(|faults| outcome(faults == 0.0))),
        (Goal::Faultless, _) => ("none".into(), ours.map(|faults| outcome(faults == 0.0))),
        // A peer that has no figure might have been the best.
        (Goal::Lead(times), _) => {
            let decisive = lead.filter(|lead| *lead < times || !leads.contains(&None));
            (format!("{times}×"), decisive.map(|lead| outcome(lead >= times)))
        }
        (Goal::KeepsPace(times), _) => {
            let small = results.run.small();
            let first =
                value(ToolName::Goldlens, &Figure::Number(Part::Units(small), rows::RATE, Scale::Rate));
            let slowing = first.zip(ours).map(|(first, ours)| first / ours);
            let goal = format!("within {times}× of its rate at {}", with_commas(small));
            (goal, slowing.map(|slowing| format!("{} ({slowing:.2}×)", outcome(slowing <= times))))
        }
    };
    [shown, goal, outcome.unwrap_or_else(|| "not measured".into())]
}
