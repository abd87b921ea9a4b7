//! A corpus's statistics, as tiles, tables and charts.

use goldlens_model::LayerKind;
use goldlens_workbench::{CorpusFigures, CorpusPart, CorpusStatistics, DocumentSet, Layer, counted_in};

use super::set_address;
use crate::blocks::{Column, empty, link, note, table, tiles, words};
use crate::charts::{Bar, stacked_bars};
use crate::view::*;
use crate::wording::{amount, number, percent};

const MOST_PARTITIONS: usize = 100;
/// As many as there are hues. Rarer labels are drawn as one.
const MOST_LABELS: usize = 12;
const BUILT_IN: [&str; 3] = ["min", "max", "omax"];

pub(super) fn lens_name(lens: &str) -> String {
    if BUILT_IN.contains(&lens) { lens.to_uppercase() } else { lens.to_owned() }
}

pub(super) fn has_gold(figures: &CorpusFigures) -> bool {
    figures.whole.gold.values().any(|gold| gold.documents > 0)
}

/// With one decimal, or a dash where there is nothing to divide by.
pub(super) fn share(part: u64, whole: u64) -> String {
    if whole == 0 { "–".into() } else { format!("{:.1}%", part as f64 * 100.0 / whole as f64) }
}

pub(super) fn headline(layer: &Layer, CorpusFigures { whole, lenses, .. }: &CorpusFigures) -> Html {
    let gold = lenses.first().and_then(|lens| whole.gold.get(lens)).cloned().unwrap_or_default();
    let below = |text: String| Some(view! { <p>{text}</p> }.rendered());
    tiles(vec![
        (whole.documents, "documents", below(format!("{} with gold", number(gold.documents)))),
        (whole.sentences, "sentences", None),
        (whole.tokens, "tokens", below(format!("{} gold", percent(gold.covered_tokens, whole.tokens)))),
        match layer.schema.kind {
            LayerKind::Entities => (gold.mentions, "gold mentions", below("under MIN".into())),
            LayerKind::Coreference => (gold.mentions, "gold mentions", below(amount(whole.chains, "chain"))),
            LayerKind::Morphology | LayerKind::Dependencies => (gold.mentions, "gold words", None),
            LayerKind::Senses => (gold.mentions, "gold word senses", None),
            LayerKind::ZeroAnaphora => (gold.mentions, "gold dropped words", None),
            LayerKind::Roles => (gold.mentions, "gold arguments", None),
        },
    ])
}

/// What a layer without lenses holds, the commonest first.
pub(super) fn by_label(layer: &Layer, figures: &CorpusFigures) -> Html {
    let (noun, sort) = counted_in(layer.schema.kind);
    let Some(gold) = figures.whole.gold.values().next().filter(|gold| gold.mentions > 0) else {
        return empty(
            "No gold yet",
            &format!("{}s are counted as units turn gold.", capitalised(noun)),
            None,
        );
    };
    let mut labels: Vec<(&String, &u64)> = gold.labels.iter().collect();
    labels.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    let bar = |(label, count): (&String, &u64)| Bar {
        name: label.clone(),
        href: None,
        counts: vec![*count, gold.mentions - count],
        summary: format!("{} ({})", number(*count), share(*count, gold.mentions)),
    };
    let (bars, plural) =
        (labels.into_iter().take(MOST_PARTITIONS).map(bar).collect::<Vec<_>>(), capitalised(noun) + "s");
    stacked_bars(
        &format!("{plural} by {sort}"),
        &capitalised(sort),
        &[(&plural, "hue-0"), ("All others", "fresh")],
        &bars,
    )
}

fn capitalised(noun: &str) -> String {
    noun[..1].to_uppercase() + &noun[1..]
}

pub(super) fn by_lens(figures: &CorpusFigures) -> Html {
    if !has_gold(figures) {
        return empty(
            "No gold yet",
            "Mentions, their types and their links are counted as units turn gold.",
            None,
        );
    }
    let rows = figures.lenses.iter().filter_map(|lens| {
        let gold = figures.whole.gold.get(lens)?;
        let [mentions, nil, nested] = mention_cells(gold);
        let cells = [mentions, number(gold.linked), number(gold.entities), nil, nested];
        let [mentions, linked, entities, nil, nested] = cells.map(Rendered::rendered);
        Some([words(&lens_name(lens)), mentions, linked, entities, nil, nested])
    });
    let [mentions, linked, entities, nil, nested] =
        ["Mentions", "Linked", "Entities", "NIL", "Nested"].map(Column::Number);
    (
        table("Gold under each lens", [Column::Wide("Lens"), mentions, linked, entities, nil, nested], rows),
        note("NIL is a share of the mentions that have a link or NIL. Nested mentions lie inside another."),
    )
        .rendered()
}

pub(super) fn partitions(layer: &Layer, figures: &CorpusFigures, lens: &str) -> Html {
    let named = figures.partitions.iter().filter(|(name, _)| !name.is_empty()).take(MOST_PARTITIONS);
    let mut parts: Vec<(&str, &CorpusPart)> = named.map(|(name, part)| (name.as_str(), part)).collect();
    parts.extend(figures.partitions.get("").map(|part| ("No partition", part)));
    let unlisted = (figures.partitions.len() - parts.len()) as u64;
    if figures.partitions.len() > 1 {
        parts.push(("Whole corpus", &figures.whole));
    }
    let rows = parts.iter().map(|(name, part)| cells(words(name), part.documents, Some(part), lens));
    (
        parts_table(layer, "Partitions", "Partition", rows),
        (unlisted > 0).then(|| {
            note(&format!(
                "The API and the command line also give the other {}.",
                amount(unlisted, "partition")
            ))
        }),
        types(layer, "Partition", &parts, lens),
    )
        .rendered()
}

pub(super) fn sets(layer: &Layer, sets: &[DocumentSet], figures: Option<&CorpusFigures>, lens: &str) -> Html {
    if sets.is_empty() {
        let advice = "Draw a sample to annotate first, a split to train and test on, or a core set for quick evaluations.";
        return empty("No sets yet", advice, None);
    }
    let part = |set: &DocumentSet| figures?.sets.get(&set.name);
    let rows = sets.iter().map(|set| {
        let origin =
            set.origin.as_ref().map_or_else(|| "Imported".into(), |origin| origin.recipe.to_string());
        let name = (link(set_address(layer, &set.name), &set.name), note(&origin));
        cells(name.rendered(), set.documents, part(set), lens)
    });
    let parts: Vec<_> = sets.iter().filter_map(|set| Some((set.name.as_str(), part(set)?))).collect();
    (parts_table(layer, "Sets", "Set", rows), types(layer, "Set", &parts, lens)).rendered()
}

fn parts_table(
    layer: &Layer,
    title: &'static str,
    kind: &'static str,
    rows: impl Iterator<Item = [Html; 7]>,
) -> Html {
    let [documents, tokens, gold, mentions, nil, nested] =
        ["Documents", "Tokens", "Gold", "Mentions", "NIL", "Nested"].map(Column::Number);
    let counted = match layer.schema.kind {
        LayerKind::Entities | LayerKind::Coreference => {
            return table(title, [Column::Wide(kind), documents, tokens, gold, mentions, nil, nested], rows);
        }
        LayerKind::Morphology | LayerKind::Dependencies => "Words",
        LayerKind::Senses => "Word senses",
        LayerKind::ZeroAnaphora => "Dropped words",
        LayerKind::Roles => "Arguments",
    };
    let rows = rows.map(|[name, documents, tokens, gold, count, ..]| [name, documents, tokens, gold, count]);
    table(title, [Column::Wide(kind), documents, tokens, gold, Column::Number(counted)], rows)
}

/// A set that is newer than the figures has only its documents counted.
fn cells(name: Html, documents: u64, part: Option<&CorpusPart>, lens: &str) -> [Html; 7] {
    let counted = part.and_then(|part| {
        let gold = part.gold.get(lens)?;
        let [mentions, nil, nested] = mention_cells(gold);
        Some([number(part.tokens), percent(gold.covered_tokens, part.tokens), mentions, nil, nested])
    });
    let [tokens, gold, mentions, nil, nested] =
        counted.unwrap_or_else(|| ["…"; 5].map(String::from)).map(Rendered::rendered);
    [name, number(documents).rendered(), tokens, gold, mentions, nil, nested]
}

fn mention_cells(gold: &CorpusStatistics) -> [String; 3] {
    [number(gold.mentions), share(gold.nil, gold.linked + gold.nil), share(gold.nested, gold.mentions)]
}

fn types(layer: &Layer, kind: &str, parts: &[(&str, &CorpusPart)], lens: &str) -> Option<Html> {
    let (noun, sort) = counted_in(layer.schema.kind);
    let golds = parts.iter().filter_map(|(name, part)| Some((*name, part.gold.get(lens)?)));
    let golds: Vec<_> = golds.filter(|(_, gold)| gold.mentions > 0).collect();
    let mut all = CorpusStatistics::default();
    golds.iter().for_each(|(_, gold)| all.merge(gold));
    let mut labels: Vec<&str> = all.labels.keys().map(String::as_str).collect();
    labels.sort_by_key(|label| std::cmp::Reverse(all.labels[*label]));
    let rare = labels.split_off(labels.len().min(MOST_LABELS));
    let hues: Vec<String> =
        labels.iter().enumerate().map(|(place, label)| label_hue(layer, label, place)).collect();
    let mut legend: Vec<(&str, &str)> = labels.iter().copied().zip(hues.iter().map(String::as_str)).collect();
    legend.extend(
        (!rare.is_empty()).then_some((if sort == "type" { "Rarer types" } else { "Rarer ones" }, "fresh")),
    );
    let bar = |(name, gold): &(&str, &CorpusStatistics)| {
        let count = |label: &&str| gold.labels.get(*label).copied().unwrap_or(0);
        let rest = (!rare.is_empty()).then(|| rare.iter().map(count).sum());
        let counts = labels.iter().map(count).chain(rest).collect();
        Bar { name: (*name).into(), href: None, counts, summary: amount(gold.mentions, noun) }
    };
    let under = (layer.schema.kind == LayerKind::Entities).then(|| format!(", under {}", lens_name(lens)));
    let title = format!(
        "{}s by {sort} in each {}{}",
        capitalised(noun),
        kind.to_lowercase(),
        under.unwrap_or_default()
    );
    (!golds.is_empty())
        .then(|| stacked_bars(&title, kind, &legend, &golds.iter().map(bar).collect::<Vec<_>>()))
}

/// A lens may map to labels that the schema lacks, and they take the hue of their place.
pub(super) fn label_hue(layer: &Layer, label: &str, place: usize) -> String {
    match layer.schema.labels.iter().any(|known| known.name == label) {
        true => layer.schema.hue(label),
        false => format!("hue-{}", MOST_LABELS - 1 - place % MOST_LABELS),
    }
}
