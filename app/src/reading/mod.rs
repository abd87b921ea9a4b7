//! All layers of a document together.

use goldlens_drawing::Scene;
use goldlens_model::{IndexedText, LayerKind, Offset, Range, Word};
use goldlens_workbench::{DocumentReading, Layer, ReadingLayer, ReadingUnit};

use crate::blocks::{button_link, empty, heading, words};
use crate::frame::Tab;
use crate::marked::picture::{is_in, picture};
use crate::view::*;
use crate::{Page, address};

/// A layer that is shown, with the words of each of its units.
struct Row<'a> {
    layer: &'a Layer,
    units: Vec<(&'a ReadingUnit, Vec<Word>)>,
}

/// The page that holds an offset of a document, scrolled to the sentence that starts there.
pub(crate) fn address_of(layer: &Layer, document: &str, at: Offset) -> String {
    let rest = if at > Offset::ZERO { format!("&from={at}#at-{at}") } else { String::new() };
    address::within(layer, &format!("reading?document={}{rest}", address::escaped(document)))
}

/// `layers` are all that the reader belongs to.
pub fn page(layer: &Layer, layers: &[Layer], reading: &DocumentReading) -> Page {
    let text = IndexedText::starting_at(&reading.text, reading.start);
    let rows = reading.layers.iter().filter(|shown| !shown.is_hidden).filter_map(|shown| {
        let units = shown.units.iter().map(|unit| {
            let sources: Vec<_> = unit.gold.iter().chain([&unit.pieces]).collect();
            let tokens: Vec<Range> =
                reading.tokens.iter().copied().filter(|at| unit.range.contains(*at)).collect();
            (unit, goldlens_model::words(&text, &tokens, &sources))
        });
        Some(Row { layer: layers.iter().find(|layer| layer.name == shown.name)?, units: units.collect() })
    });
    let mut rows: Vec<Row> = rows.collect();
    rows.sort_by_key(|row| rank(row.layer.schema.kind));
    let sentences = reading.sentences.iter().map(|&sentence| {
        let cells = rows.iter().map(|row| cell(row, &text, sentence, reading.language.as_deref()));
        view! {
            <li class="card" id=format!("at-{}", sentence.start)>
                <h2 dir="auto" lang=reading.language.clone()>{text.slice(sentence).unwrap_or_default().to_owned()}</h2>
                {(!rows.is_empty()).then(|| view! { <dl>{cells.collect_view()}</dl> })}
            </li>
        }
    });
    let list = match reading.sentences.is_empty() {
        true => empty("No sentences here", "This part of the document has no text.", None),
        false => view! { <ol class="cards read-sentences">{sentences.collect_view()}</ol> }.rendered(),
    };
    let hidden = hidden(&reading.layers, None);
    let steps = |label: &'static str, links: [(Option<String>, &str); 2]| {
        let links = links.into_iter().filter_map(|(href, name)| Some(button_link("", href?, name)));
        let links: Vec<_> = links.collect();
        (!links.is_empty()).then(|| view! { <nav class="row" aria-label=label>{links}</nav> }.rendered())
    };
    let to_document = |name: &Option<String>| Some(at(layer, name.as_ref()?, Offset::ZERO, &hidden));
    let documents = [
        (to_document(&reading.previous_document), "Previous document"),
        (to_document(&reading.next_document), "Next document"),
    ];
    let to_page = |from: Option<Offset>| Some(at(layer, &reading.document, from?, &hidden));
    let pages =
        [(to_page(reading.previous), "Earlier sentences"), (to_page(reading.next), "Later sentences")];
    let body = (
        heading(&reading.document, &lead(reading), steps("Documents", documents)),
        view! { <div class="list-controls">{switches(layer, reading)}{steps("Pages, above", pages.clone())}</div> },
        list,
        steps("Pages, below", pages),
    );
    Page::of_layer(layer, Tab::Units, &reading.document, body.rendered())
}

/// From the word up to the document.
fn rank(kind: LayerKind) -> Option<usize> {
    use LayerKind::*;
    [Morphology, Senses, Entities, Dependencies, Roles, ZeroAnaphora, Coreference]
        .iter()
        .position(|own| *own == kind)
}

fn lead(reading: &DocumentReading) -> String {
    let percent = |at: Offset| i64::from(at.0) * 100 / i64::from(reading.length.0.max(1));
    let page = reading.sentences.iter().copied().reduce(Range::union);
    let part = page.filter(|_| reading.previous.or(reading.next).is_some());
    let part = part.map(|page| {
        format!(" This page runs from {}% to {}% of the text.", percent(page.start), percent(page.end))
    });
    format!("The gold of your layers, sentence by sentence.{}", part.unwrap_or_default())
}

fn at(layer: &Layer, document: &str, from: Offset, hide: &str) -> String {
    let from = if from > Offset::ZERO { format!("&from={from}") } else { String::new() };
    let hide = if hide.is_empty() { String::new() } else { format!("&hide={}", address::escaped(hide)) };
    format!("{}{from}{hide}", address_of(layer, document, Offset::ZERO))
}

/// The names of the layers that are off, once one is switched.
fn hidden(layers: &[ReadingLayer], switched: Option<&str>) -> String {
    let off = layers.iter().filter(|layer| layer.is_hidden != (switched == Some(&layer.name)));
    off.map(|layer| layer.name.as_str()).collect::<Vec<_>>().join(",")
}

fn switches(layer: &Layer, reading: &DocumentReading) -> Html {
    let from = reading.sentences.first().map_or(Offset::ZERO, |first| first.start);
    let mut layers = Vec::from_iter(&reading.layers);
    layers.sort_by_key(|layer| rank(layer.kind));
    let links = layers.into_iter().map(|ReadingLayer { name, is_hidden, .. }| {
        let href = at(layer, &reading.document, from, &hidden(&reading.layers, Some(name)));
        let deed = format!("{} {name}", if *is_hidden { "Show" } else { "Hide" });
        view! { <a href=href class=(!is_hidden).then_some("on") aria-label=deed>{words(name)}</a> }
    });
    view! { <nav class="layer-switches" aria-label="Layers shown">{links.collect_view()}</nav> }.rendered()
}

fn cell(row: &Row, text: &IndexedText, sentence: Range, language: Option<&str>) -> Html {
    let Row { layer, units } = row;
    let units = || units.iter().filter(|(unit, _)| unit.range.overlaps(sentence));
    let pending = || view! { <p class="not-gold">"Not gold yet"</p> }.rendered();
    let drawn = units().map(|(unit, words)| {
        let range =
            Range { start: unit.range.start.max(sentence.start), end: unit.range.end.min(sentence.end) };
        match &unit.gold {
            None => pending(),
            Some(gold) if !gold.spans.iter().any(|span| is_in(span, range)) => {
                view! { <p class="muted nothing">"Nothing to mark"</p> }.rendered()
            }
            Some(annotation) => picture(
                Scene { schema: &layer.schema, text, range, words, annotation, stressed: &[] },
                language,
            ),
        }
    });
    let drawn: Vec<Html> = drawn.collect();
    let name = match units().find_map(|(unit, _)| unit.id) {
        Some(id) => view! { <a href=address::unit(layer, id) title=format!("Open unit {id}")>{words(&layer.name)}</a> }.rendered(),
        None => words(&layer.name),
    };
    let drawn = if drawn.is_empty() { pending() } else { drawn.rendered() };
    view! { <div><dt>{name}</dt><dd>{drawn}</dd></div> }.rendered()
}
