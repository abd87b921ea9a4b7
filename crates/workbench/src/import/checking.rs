//! Checks a document's imported annotations unit by unit, as if each had been submitted.

use std::sync::Arc;

use goldlens_formats::{Finding, FindingKind, Outcome};
use goldlens_model::{
    Annotation, DocumentLayer, IndexedText, LayerKind, Offset, Problem, Range, Schema, limits, unfinished,
    validate,
};

use super::cutting::{covers, touches};
use super::sharing::{Cut, Reach, Share};
use crate::db::json;
use crate::unit::{REACH, stored_form};

/// One layer of one document, as a file has it, under the labels of the project's layer.
pub(super) struct Imported {
    pub layer: DocumentLayer,
    pub schema: Arc<Schema>,
    /// The project's layer.
    pub name: String,
    /// Whose version it is; empty for any other annotation.
    pub person: String,
    /// Where something was set aside.
    pub spoiled: Vec<Range>,
    pub file: String,
    pub document: String,
    /// The line of the document, and of each span by its start.
    pub lines: (u64, Vec<(Offset, u64)>),
}

/// What the annotations are to fit. A stored document may be cut otherwise than the file.
pub(super) struct Target<'a> {
    pub text: &'a IndexedText<'a>,
    pub units: &'a [Range],
    pub tokens: &'a [Range],
    pub tokens_in_file: &'a [Range],
}

#[derive(Default)]
pub(super) struct Checked {
    /// Each unit's share in stored form, or `None` where it has none.
    pub bodies: Vec<Option<String>>,
    /// One for each unit that was set aside.
    pub findings: Vec<Finding>,
    /// Suggestions that fit no unit.
    pub cut: u64,
}

/// Whether a unit's annotation stands or falls as one. Plain mentions can be set aside one by one.
pub(crate) fn is_indivisible(schema: &Schema) -> bool {
    schema.kind != LayerKind::Entities || schema.has_references() || schema.constraints.every_word
}

impl Imported {
    /// As gold or as someone's version. An error loses the document.
    pub fn finished(&self, target: &Target) -> Result<Checked, String> {
        let Target { text, units, .. } = *target;
        let is_covered: Vec<bool> = units.iter().map(|unit| covers(text, &self.layer, *unit)).collect();
        let shares =
            Reach::of(&self.schema).share_out(units, |unit| is_covered[unit], self.layer.annotation.clone());
        if let Some(stray) = shares.strays.first() {
            return Err(format!(
                "span {stray} crosses the edge of a stored unit, or lies in one that is only partly covered; as a new document, it would be cut to fit"
            ));
        } else if shares.has_loose_ends {
            return Err("an arc or a chain names no span".into());
        }
        let mut is_open = is_covered;
        for range in self.spoiled.iter().filter(|_| is_indivisible(&self.schema)) {
            let from = units.partition_point(|unit| unit.end < range.start);
            for at in (from..units.len()).take_while(|at| units[*at].start <= range.end) {
                is_open[at] &= !units[at].overlaps(*range) && !units[at].contains(*range);
            }
        }
        let mut checked = Checked::default();
        for ((share, &unit), is_open) in shares.units.into_iter().zip(units).zip(is_open) {
            let fault = is_open.then(|| self.fault_in_finished(target, unit, &share)).transpose()?.flatten();
            checked.bodies.push((is_open && fault.is_none()).then(|| self.body(share.annotation)));
            checked.findings.extend(fault);
        }
        Ok(checked)
    }

    fn fault_in_finished(
        &self,
        target: &Target,
        unit: Range,
        share: &Share,
    ) -> Result<Option<Finding>, String> {
        if let Some(finding) = self.other_tokens(target, unit) {
            return Ok(Some(finding));
        } else if let Some((extent, cut)) = share.cut {
            let crossing = "crosses the edge of a stored or partly covered unit; join the units, or import it as a new document";
            let message = match cut {
                Cut::Arc => format!("the arc over {extent} {crossing}"),
                Cut::Chain => format!("the chain over {extent} {crossing}"),
                Cut::OutOfReach => format!(
                    "the span at {extent} points more than {REACH} characters before its unit; point it to a nearer mention"
                ),
            };
            return Ok(Some(self.finding(target, unit, extent.start, &message)));
        }
        let annotation = &share.annotation;
        let problem = match validate(&self.schema, target.text, unit, annotation).into_iter().next() {
            Some(problem) if !is_indivisible(&self.schema) => return Err(problem.message),
            Some(problem) => Some(problem),
            None => unfinished(&self.schema, target.text, within(target.tokens, unit), annotation)
                .into_iter()
                .next(),
        };
        Ok(problem.map(|problem| self.explain(target, unit, annotation, problem)))
    }

    /// Unlike gold, suggestions never move a unit's edges and may be unfinished. Plain mentions may even overlap.
    pub fn suggested(&self, target: &Target) -> Result<Checked, String> {
        let shares = Reach::of(&self.schema).share_out(target.units, |_| true, self.layer.annotation.clone());
        let mut checked = Checked { cut: shares.strays.len() as u64 + shares.cuts, ..Checked::default() };
        for (Share { annotation, .. }, &unit) in shares.units.into_iter().zip(target.units) {
            if annotation.spans.len() > limits::UNIT_SPANS {
                return Err(format!("the unit at {unit} has more than {} suggestions", limits::UNIT_SPANS));
            }
            let was_read = !annotation.is_empty() || touches(&self.layer, unit);
            let find_fault = || {
                let problem = || validate(&self.schema, target.text, unit, &annotation).into_iter().next();
                self.other_tokens(target, unit)
                    .or_else(|| Some(self.explain(target, unit, &annotation, problem()?)))
            };
            let fault = (!annotation.is_empty() && is_indivisible(&self.schema)).then(find_fault).flatten();
            checked.bodies.push((was_read && fault.is_none()).then(|| self.body(annotation)));
            checked.findings.extend(fault);
        }
        Ok(checked)
    }

    fn body(&self, annotation: Annotation) -> String {
        json(&stored_form(&self.schema, annotation))
    }

    /// All layers share the stored tokens, so a layer that marks every word cannot bring others.
    fn other_tokens(&self, target: &Target, unit: Range) -> Option<Finding> {
        if !self.schema.constraints.every_word {
            return None;
        }
        let (stored, given) = (within(target.tokens, unit), within(target.tokens_in_file, unit));
        let at = (0..stored.len().max(given.len())).find(|at| stored.get(*at) != given.get(*at))?;
        let name = |token: Option<&Range>| match token {
            Some(token) => format!("\"{}\" ({token})", target.text.slice(*token).unwrap_or_default()),
            None => "none".into(),
        };
        let message = format!(
            "the file has the token {} where the stored document has {}; use the tokens that an export gives, or import it under another id",
            name(given.get(at)),
            name(stored.get(at))
        );
        Some(self.finding(target, unit, given.get(at).map_or(unit.start, |token| token.start), &message))
    }

    fn explain(&self, target: &Target, unit: Range, annotation: &Annotation, problem: Problem) -> Finding {
        let at = problem.span.map_or(unit.start, |span| annotation.spans[span].start);
        let remedy =
            if problem.message.contains("; ") { "" } else { "; mend it, or leave the unit to annotators" };
        self.finding(target, unit, at, &(problem.message + remedy))
    }

    fn finding(&self, target: &Target, unit: Range, at: Offset, message: &str) -> Finding {
        let (first, lines) = &self.lines;
        let next = lines.get(lines.partition_point(|(start, _)| *start < at));
        let line = next.filter(|(start, _)| *start <= unit.end).map_or(*first, |(_, line)| *line);
        let whose = if self.person.is_empty() { String::new() } else { format!(" by {}", self.person) };
        let message = format!("in {}{whose}, the unit at {unit}: {message}", self.name);
        let opening: String = target.text.slice(unit).unwrap_or_default().chars().take(80).collect();
        let finding = Finding::new(FindingKind::BadAnnotation, Outcome::SetAside, line, &opening, &message);
        Finding { file: self.file.clone(), document: self.document.clone(), ..finding }
    }
}

/// Of tokens in order, those that lie in the unit.
pub(super) fn within(tokens: &[Range], unit: Range) -> &[Range] {
    let from = &tokens[tokens.partition_point(|token| token.start < unit.start)..];
    &from[..from.partition_point(|token| token.end <= unit.end)]
}
