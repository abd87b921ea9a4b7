//! Choosing a mention's parts, for every occurrence or for one.

use goldlens_model::{Link, Offset, Part, Span, nests};
use goldlens_workbench::{Error, Layer, Proposal, ProposalStatus, Result, UnitHistory};

use super::pieces::pieces;
use super::preview::{all_lenses, in_context};
use super::queue::facts;
use crate::blocks::{badge, button_link, heading, link, note, row, section, words};
use crate::form::{Form, Input, submit};
use crate::frame::Tab;
use crate::view::*;
use crate::{Feedback, Fields, Page, address};

/// A row for each part, and this many for new ones.
const SPARE_ROWS: usize = 2;

/// One place in the gold where the mention stands.
pub struct Occurrence {
    pub unit: i64,
    pub span: Span,
    document: String,
}

impl Occurrence {
    /// `None` when the gold has changed since the link to it was made.
    pub fn find(proposal: &Proposal, unit: &UnitHistory, start: Offset) -> Option<Occurrence> {
        let span = nests(&unit.gold.as_ref()?.spans)
            .into_iter()
            .map(|nest| nest.outer)
            .find(|span| span.start == start)?;
        let surface = goldlens_model::IndexedText::new(&unit.text).slice(span.range())?;
        is_of(proposal, surface, span).then(|| Occurrence {
            unit: unit.summary.id,
            span: span.clone(),
            document: unit.summary.document.clone(),
        })
    }
}

pub(crate) fn is_of(proposal: &Proposal, surface: &str, span: &Span) -> bool {
    proposal.surface == surface
        && proposal.label == span.label
        && proposal.link.as_ref().map(Link::resolved) == span.link.as_ref().map(Link::resolved)
}

/// The parts that hold now, an occurrence's own first.
pub fn parts_in_force<'a>(proposal: &'a Proposal, span: Option<&'a Span>) -> &'a [Part] {
    let shared = if proposal.status == ProposalStatus::Rejected { &[][..] } else { &proposal.parts };
    span.and_then(|span| span.parts.as_deref()).unwrap_or(shared)
}

/// `draft` is the form as it was sent for a preview.
pub fn page(
    layer: &Layer,
    proposal: &Proposal,
    occurrence: Option<&Occurrence>,
    draft: Option<&Fields>,
    feedback: &Feedback,
) -> Page {
    let form = feedback.form("parts").filled_with(draft);
    let in_force = parts_in_force(proposal, occurrence.map(|found| &found.span));
    let parts =
        form.typed().map_or_else(|| Ok(in_force.to_vec()), |typed| typed_parts(proposal, in_force, typed));
    let preview = match &parts {
        Ok(parts) => all_lenses(&layer.schema, proposal, parts),
        Err(error) => note(&error.to_string()),
    };
    let rows_typed =
        form.typed().map_or(in_force.len(), |typed| used_rows(typed).last().map_or(0, |row| row + 1));
    let rows = (0..rows_typed + SPARE_ROWS).map(|row| part_row(layer, proposal, in_force, row, &form));
    let is_overridden = occurrence.is_some_and(|found| found.span.parts.is_some());
    let scope = occurrence.map(|found| {
        let once = format!("Only this occurrence, in “{}”", found.document);
        let choices = [("all", "Every occurrence, now and later", ""), ("once", once.as_str(), "")];
        form.radios("scope", "Applies to", if is_overridden { "once" } else { "all" }, &choices)
    });
    let back =
        occurrence.map_or_else(|| address::within(layer, "lenses"), |found| address::unit(layer, found.unit));
    let buttons = (
        submit("primary", "accept", "Accept these parts"),
        submit("without-script", "preview", "Preview"),
        submit("", "reject", "Keep it whole"),
        (is_overridden || proposal.ruled_by.is_some()).then(|| submit("", "withdraw", "Withdraw the ruling")),
        button_link("quiet", back, "Cancel"),
    );
    let controls = view! {
        {note("Choose each part's first and last word. The head keeps the mention's label and link.")}
        <div class="part-rows">{rows.collect_view()}</div>
        {form.radio("head", ("", "No part is the head", ""), in_force.iter().all(|part| !part.head))}
        <div data-preview aria-live="polite">{preview}</div>
        {scope}
        {row(buttons)}
    };
    let body = (
        heading(&proposal.surface, &facts(proposal), None),
        form.post("card stack", controls),
        examples(layer, proposal),
    );
    Page::of_layer(layer, Tab::Lenses, &proposal.surface, body.rendered())
}

fn part_row(layer: &Layer, proposal: &Proposal, parts: &[Part], row: usize, form: &Form) -> Html {
    let part = parts.get(row);
    let pieces = pieces(&proposal.surface, parts);
    let edge = |field: &str,
                label,
                blank: &str,
                chosen: Option<Offset>,
                offset: fn(goldlens_model::Range) -> Offset| {
        let options = pieces.iter().map(|(range, words)| (offset(*range).to_string(), (*words).to_owned()));
        let (name, value) = (format!("{field}-{row}"), chosen.map(|at| at.to_string()).unwrap_or_default());
        form.select(
            Input { value: &value, ..Input::new(&name, label) },
            [(String::new(), blank.into())].into_iter().chain(options).collect(),
        )
    };
    let label = part.map_or(&proposal.label, |part| &part.label);
    // A removed label stays on offer where it is in use, or the list would quietly choose another.
    let labels = layer.schema.labels.iter().filter(|known| !known.retired || known.name == *label);
    let labels = labels.map(|known| (known.name.clone(), known.name.clone()));
    let (label_field, link_field) = (format!("label-{row}"), format!("link-{row}"));
    let link = part.and_then(|part| part.link.as_ref()).map_or("", Link::as_str);
    let link = Input {
        value: link,
        placeholder: Some("URI, NIL, or empty"),
        ..Input::optional(&link_field, "Link", "")
    };
    view! {
        <div role="group" aria-label=format!("Part {}", row + 1)>
            {edge("start", "First word", "No part", part.map(|part| part.start), |range| range.start)}
            {edge("end", "Last word", "The same", part.map(|part| part.end), |range| range.end)}
            {form.select(Input { value: label, ..Input::new(&label_field, "Label") }, labels.collect())}
            {form.input(link)}
            {form.radio("head", (&row.to_string(), "Head", ""), part.is_some_and(|part| part.head))}
        </div>
    }
    .rendered()
}

fn used_rows(fields: &Fields) -> impl Iterator<Item = usize> {
    let rows = (0..).take_while(|row| fields.all(&format!("start-{row}")).next().is_some());
    rows.filter(|row| fields.has(&format!("start-{row}")))
}

/// The parts that the form describes, in reading order. Ruling on them checks the rest.
pub fn typed_parts(proposal: &Proposal, in_force: &[Part], fields: &Fields) -> Result<Vec<Part>> {
    let pieces = pieces(&proposal.surface, in_force);
    let part = |row: usize| {
        let field = |name: &str| fields.get(&format!("{name}-{row}")).trim();
        let fault = |fault: &str| Error::invalid(format!("Part {}: {fault}.", row + 1));
        let offset = |name| field(name).parse().ok().map(Offset);
        let first = pieces.iter().map(|(range, _)| range).find(|range| Some(range.start) == offset("start"));
        let first = first.ok_or_else(|| fault("choose its first word again"))?;
        let end = offset("end").unwrap_or(first.end);
        if end <= first.start {
            return Err(fault("its last word comes before its first"));
        }
        let link = Some(field("link")).filter(|link| !link.is_empty()).map(Link::parse).transpose();
        let link = link.map_err(|error| fault(&error.to_string()))?;
        Ok(Part {
            start: first.start,
            end,
            label: field("label").into(),
            link,
            head: fields.get("head") == row.to_string(),
        })
    };
    let mut parts = used_rows(fields).map(part).collect::<Result<Vec<_>>>()?;
    parts.sort_by_key(Part::range);
    match parts.windows(2).any(|pair| pair[0].end > pair[1].start) {
        true => Err(Error::invalid("Two parts overlap. A word can be in only one.")),
        false => Ok(parts),
    }
}

fn examples(layer: &Layer, proposal: &Proposal) -> Option<Html> {
    let items = proposal.examples.iter().map(|example| {
        let once = address::occurrence(layer, &proposal.id, example.unit, example.start);
        view! {
            <li class="card">
                {in_context(proposal, example)}
                <p class="row byline">
                    {words(&example.document)}
                    {link(address::unit(layer, example.unit), "Open the unit")}
                    {link(once, "Edit this occurrence")}
                    {example.overridden.then(|| badge("", "has its own parts"))}
                </p>
            </li>
        }
    });
    (!proposal.examples.is_empty())
        .then(|| section("Where it occurs", view! { <ul class="cards">{items.collect_view()}</ul> }))
}
