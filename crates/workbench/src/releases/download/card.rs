//! The data card: a README whose YAML tells Hugging Face `datasets` how to load the files.

use std::collections::BTreeSet;

use goldlens_metrics::CorpusStatistics;
use goldlens_model::{LayerKind, Style};

use super::escaping::{markdown_text, yaml_text};
use super::{Listed, Written, layer_suffix, layers_with_gold, rows};
use crate::releases::provenance::{NamedFigure, Provenance};
use crate::releases::storage::{FrozenLayer, StoredRelease};
use crate::releases::{RELEASE_LICENCES, date};
use crate::{DecisionKind, counted, counted_in};

const FIGURES: [&str; 7] =
    ["Documents", "Annotated tokens", "Mentions", "Linked", "NIL", "Distinct entities", "Nested"];

pub(super) fn write(
    release: &StoredRelease,
    written: &[Written],
    merged: &[Listed],
    annotators: usize,
) -> String {
    let StoredRelease { name, at, outline, manifest, .. } = release;
    let title = format!("{} {name}", manifest.project);
    let licence = RELEASE_LICENCES.into_iter().find(|(id, _)| id.eq_ignore_ascii_case(&outline.licence));
    let licence_id =
        licence.map_or(if outline.licence.is_empty() { "unknown" } else { "other" }, |(id, _)| id);
    // MIN would drop a nested layer's inner mentions, which there are mentions in full.
    let first = layers_with_gold(release).next().map(|layer| (layer.schema.kind, layer.schema.style));
    let default = if first == Some((LayerKind::Entities, Style::Min)) { "min" } else { "gold" };

    let mut blocks =
        vec![front_matter(&title, licence_id, written, default), format!("# {}", markdown_text(&title))];
    blocks.extend(outline.description.replace('\r', "").split("\n\n").map(markdown_text));
    blocks.push(format!(
        "A gold standard of {} with {}, frozen with Goldlens on {}.",
        counted(outline.documents, "document"),
        counted(outline.extent().0, outline.extent().1),
        date(*at)
    ));
    // The reason for a purge can be as private as the text, so it stays with the managers.
    if let Some(last) = outline.alterations.last() {
        blocks.push(format!(
            "**This release was altered.** An administrator has purged {} from it, last on {}, so its checksums \
             differ from those of earlier downloads. The figures on agreement and on how the gold was made are from before.",
            counted(outline.alterations.len() as u64, "document"),
            last.date
        ));
    }
    blocks.extend(loading(written, default));
    for (position, layer) in layers_with_gold(release).enumerate() {
        let views: Vec<&Written> = written.iter().filter(|view| view.layer == layer.id).collect();
        let suffix = layer_suffix(position, layer);
        blocks.push(format!("## Layer: {}", markdown_text(&layer.name)));
        blocks.push(format!(
            "Its labels and rules are in `GUIDELINE{suffix}.md` (version {}) and `schema{suffix}.json` (version {}).",
            layer.guideline.version, layer.schema.version
        ));
        match (layer.schema.kind, &views[..]) {
            (LayerKind::Entities, _) | (_, []) => {
                blocks.extend(lenses(layer, &views));
                blocks.extend(statistics(&views));
            }
            (kind, [gold, ..]) => blocks.extend(contents(kind, gold)),
        }
        blocks.extend(making(layer));
        blocks.extend(agreement(&layer.provenance));
    }
    blocks.extend(files(written, merged, annotators));
    blocks.push("## Licence".into());
    blocks.push(match licence {
        Some((id, name)) => format!("{name} (`{id}`)."),
        None if outline.licence.is_empty() => "No licence is stated.".into(),
        None => markdown_text(&outline.licence),
    });
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

fn front_matter(title: &str, licence: &str, written: &[Written], default: &str) -> String {
    let tags = written.iter().flat_map(|view| &view.languages);
    let languages: BTreeSet<String> = tags.filter_map(|tag| tag.split('-').next()).map(yaml_text).collect();
    let mut yaml = format!(
        "---\npretty_name: {}\nlicense: {licence}\nlanguage: [{}]\ntask_categories: [token-classification]\nconfigs:\n",
        yaml_text(title),
        Vec::from_iter(languages).join(", ")
    );
    for Written { name, splits, .. } in written {
        let is_default = if name == default { "  default: true\n" } else { "" };
        yaml += &format!("- config_name: {}\n{is_default}  data_files:\n", yaml_text(name));
        for (split, _) in splits {
            yaml += &format!("  - {{split: {split}, path: {}}}\n", yaml_text(&rows::path(name, split)));
        }
    }
    yaml += "dataset_info:\n";
    for Written { name, .. } in written {
        yaml += &format!("- config_name: {}\n{}", yaml_text(name), rows::FEATURES);
    }
    yaml + "---"
}

fn loading(written: &[Written], default: &str) -> Vec<String> {
    let Some(first) = written.first() else { return Vec::new() };
    let splits =
        first.splits.iter().map(|(split, documents)| vec![format!("`{split}`"), documents.to_string()]);
    vec![
        "## Loading".into(),
        format!("```python\nfrom datasets import load_dataset\n\ncorpus = load_dataset(\"path/to/this/folder\", \"{default}\")\n```"),
        "The second argument names a lens, and a layer if there are several. A row is a document. Offsets count Unicode code points, as Python does, and \
         leave out the end. Only the ranges in `covered` were annotated: outside them, no mention does not mean no \
         entity. A `link` of null was not looked up, and `NIL` means that the knowledge base lacks the entity. `meta` \
         and `features` hold JSON."
            .into(),
        table(["Split", "Documents"], splits),
    ]
}

fn lenses(layer: &FrozenLayer, views: &[&Written]) -> Vec<String> {
    let row = |view: &&Written| {
        let own = layer.lenses.iter().find(|lens| lens.name == view.lens);
        let meaning = match view.lens.as_str() {
            "gold" => "The mentions as they were decided.".into(),
            "min" => "The fewest mentions, without overlap: \"Lincoln, Nebraska\" is one.".into(),
            "max" => "The most mentions, without overlap: \"Lincoln\" and \"Nebraska\".".into(),
            "omax" => "The most mentions, with overlap: the whole, and \"Nebraska\".".into(),
            _ => own.map(|lens| lens.present(&layer.schema).summary).unwrap_or_default(),
        };
        let unmapped = view.unmapped.as_ref().map(|note| format!(" Note: {note}.")).unwrap_or_default();
        vec![format!("`{}`", view.name), markdown_text(&(meaning + &unmapped))]
    };
    vec!["### Lenses".into(), table(["Lens", "Holds"], views.iter().map(row))]
}

fn statistics(views: &[&Written]) -> Vec<String> {
    let row = |name: String, of: &CorpusStatistics| {
        let counts =
            [of.documents, of.covered_tokens, of.mentions, of.linked, of.nil, of.entities, of.nested];
        [name].into_iter().chain(counts.map(|count| count.to_string())).collect()
    };
    let names: Vec<String> = views.iter().map(|view| format!("`{}`", view.name)).collect();
    let labels: BTreeSet<&String> = views.iter().flat_map(|view| view.statistics.labels.keys()).collect();
    let by_label = labels.into_iter().map(|label| {
        let counts = views.iter().map(|view| view.statistics.labels.get(label).unwrap_or(&0).to_string());
        [markdown_text(label)].into_iter().chain(counts).collect()
    });
    let mut blocks = vec![
        "### Statistics".into(),
        table(
            ["Lens"].into_iter().chain(FIGURES),
            views.iter().zip(&names).map(|(view, name)| row(name.clone(), &view.statistics)),
        ),
        table(["Mentions by label"].into_iter().chain(names.iter().map(String::as_str)), by_label),
    ];
    if let Some(gold) = views.first().filter(|gold| gold.partitions.keys().any(|name| !name.is_empty())) {
        let named = |name: &String| if name.is_empty() { "(none)".into() } else { markdown_text(name) };
        let rows = gold.partitions.iter().map(|(name, statistics)| row(named(name), statistics));
        blocks.push(table(["The gold by partition"].into_iter().chain(FIGURES), rows));
    }
    blocks
}

/// For a layer that has no lenses.
fn contents(kind: LayerKind, Written { name, statistics, partitions, chains, .. }: &Written) -> Vec<String> {
    let shape = match kind {
        LayerKind::Entities => "",
        LayerKind::Morphology => {
            "Each of its `mentions` is a word, whose `features` hold its morphemes and tags."
        }
        LayerKind::Senses => "Each of its `mentions` is a word or a phrase, whose `features` hold its sense.",
        LayerKind::ZeroAnaphora => {
            "An empty span marks a dropped word, and an arc leads from it to its antecedent or to a referent outside the text."
        }
        LayerKind::Coreference => {
            "Mentions that refer to the same thing are in one of its `chains`. A singleton is in none."
        }
        LayerKind::Dependencies => {
            "Each of its `mentions` is a word. Arcs run from head to dependent, and each sentence hangs from `root`."
        }
        LayerKind::Roles => {
            "Its `mentions` are predicates and arguments, and each arc between them is labelled with a role."
        }
    };
    let (noun, sort) = counted_in(kind);
    let plural = format!("{}{}s", noun[..1].to_uppercase(), &noun[1..]);
    let row = |(name, of): (String, &CorpusStatistics)| {
        vec![name, of.documents.to_string(), of.covered_tokens.to_string(), of.mentions.to_string()]
    };
    let named =
        partitions.iter().filter(|(name, _)| !name.is_empty()).map(|(name, of)| (markdown_text(name), of));
    let by_label =
        statistics.labels.iter().map(|(label, count)| vec![markdown_text(label), count.to_string()]);
    vec![
        format!("It loads as `{name}`. {shape}"),
        "### Statistics".into(),
        table(
            ["Part", FIGURES[0], FIGURES[1], &plural],
            named.chain([("The whole".into(), statistics)]).map(row),
        ),
        if *chains > 0 { format!("It has {}.", counted(*chains, "chain")) } else { String::new() },
        table([&*format!("By {sort}"), &plural], by_label),
    ]
}

fn making(layer: &FrozenLayer) -> Vec<String> {
    let Provenance { origins, corrected, suggested, incomplete, .. } = &layer.provenance;
    let origin = |kind: DecisionKind| match kind {
        DecisionKind::Confirmed => "The annotators agreed, and a cross-check confirmed it",
        DecisionKind::Amended => "The annotators agreed, and a cross-check changed it",
        DecisionKind::Adjudicated => "An adjudicator decided between versions",
        DecisionKind::Managed => "A manager decided",
        DecisionKind::Imported => "Imported as gold, and not reviewed in Goldlens",
        DecisionKind::Carried => "Carried over from gold whose sentence break was mended",
        _ => "Changed by a judge",
    };
    let rows = origins.iter().map(|(kind, units)| vec![origin(*kind).into(), units.to_string()]);
    let mut notes = vec![
        format!("Units that were corrected after they had become gold: {corrected}."),
        format!("Units on which an annotator was shown suggestions: {suggested}."),
        format!(
            "Documents that may lack mentions, since their import set some aside as ambiguous or faulty: {incomplete}."
        ),
        format!("Units that were not yet gold, and are left out: {}.", layer.summary.not_gold),
        format!(
            "Distinct mentions that `max` and `omax` split by a proposal which no judge has verified: {}.",
            layer.summary.unverified
        ),
    ];
    if layer.schema.kind != LayerKind::Entities {
        notes.retain(|note| note.starts_with("Units"));
    }
    vec![
        "### How the gold was made".into(),
        format!("The unit of work is the {}.", layer.unit.name()),
        order_of_work(&layer.provenance),
        table(["How it became gold", "Units"], rows),
        format!("- {}", notes.join("\n- ")),
    ]
}

fn order_of_work(Provenance { origins, least_certain_first, .. }: &Provenance) -> String {
    match least_certain_first {
        None => String::new(),
        Some(0) => "Order of work: seeded and random. No gold unit was chosen by a model.".into(),
        Some(chosen) => format!(
            "Order of work: least certain first, for {chosen} of {}; any others went out in seeded random order, or \
             were imported. A model chose those units because it was unsure of them. Where the documents are not \
             annotated in full, the gold therefore leans towards hard cases, and its label counts and the scores \
             measured on it are not those of a random sample.",
            counted(origins.iter().map(|(_, units)| units).sum(), "gold unit")
        ),
    }
}

fn agreement(Provenance { compared, measures, labels, .. }: &Provenance) -> Vec<String> {
    let row = |NamedFigure { name, value, interval }: &NamedFigure| {
        let interval =
            interval.map_or("too few units".into(), |[low, high]| format!("{low:.3} to {high:.3}"));
        vec![markdown_text(name), format!("{value:.3}"), interval]
    };
    let lead = match compared {
        0 => "No gold unit was annotated by two people in Goldlens, so there are no figures.".into(),
        units => format!(
            "Between annotators, before review, over {} with two versions or more.",
            counted(*units, "gold unit")
        ),
    };
    vec![
        "### Agreement".into(),
        lead,
        table(["Measure", "Value", "95% interval"], measures.iter().map(row)),
        table(["Label", "Span F1, exact", "95% interval"], labels.iter().map(row)),
    ]
}

fn files(written: &[Written], merged: &[Listed], annotators: usize) -> Vec<String> {
    let lost = |losses: &[String]| {
        if losses.is_empty() { "Nothing.".into() } else { markdown_text(&losses.join(" ")) }
    };
    let rows = written
        .iter()
        .flat_map(|view| &view.files)
        .chain(merged)
        .map(|(path, losses)| vec![format!("`{path}`"), lost(losses)]);
    let versions = format!(
        "`versions.jsonl` holds, beside the gold, the separate versions of {}, under random pseudonyms.",
        counted(annotators as u64, "annotator")
    );
    vec![
        "## Files".into(),
        "`data/` is what `datasets` loads. `sha256sum -c SHA256SUMS` checks every file.".into(),
        merged
            .first()
            .map(|(path, _)| format!("`{path}` holds all the layers as one corpus."))
            .unwrap_or_default(),
        if annotators > 0 { versions } else { String::new() },
        table(["File", "What its format loses"], rows),
    ]
}

/// Nothing, where there are no rows.
fn table<'a>(headings: impl IntoIterator<Item = &'a str>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let headings: Vec<&str> = headings.into_iter().collect();
    let rows: String = rows.map(|cells| format!("\n| {} |", cells.join(" | "))).collect();
    match rows.is_empty() {
        true => rows,
        false => format!("| {} |\n|{}{rows}", headings.join(" | "), "---|".repeat(headings.len())),
    }
}
