//! Sets and statistics as text. Tables have a tab between their columns.

use std::io::Write;

use anyhow::Result;
use goldlens_workbench::{CoreReport, CorpusFigures, DocumentSet};

pub fn sets(out: &mut impl Write, sets: &[DocumentSet]) -> Result<()> {
    for DocumentSet { name, documents, origin } in sets {
        let origin = origin.as_ref().map_or_else(|| "Imported".into(), |origin| origin.recipe.to_string());
        writeln!(out, "{name}\t{documents}\t{origin}")?;
    }
    Ok(())
}

pub fn closeness(out: &mut impl Write, report: &CoreReport) -> Result<()> {
    writeln!(
        out,
        "\n{:<23}{:>9}{:>9}{:>14}",
        "Distance from the whole", "This set", "Random", "Closer than"
    )?;
    for closeness in report.telling_properties() {
        let (own, random) = (closeness.distance * 100.0, closeness.random_distance * 100.0);
        let (name, beaten) = (closeness.property.name(), closeness.closer_than);
        writeln!(out, "{name:<23}{own:>8.1}%{random:>8.1}%{beaten:>7} of {}", report.random_samples)?;
    }
    Ok(())
}

pub fn statistics(out: &mut impl Write, figures: &CorpusFigures) -> Result<()> {
    writeln!(out, "kind\tname\tlens\tdocuments\ttokens\tgold tokens\tmentions\tlinked\tNIL\tnested\ttypes")?;
    let partitions = figures.partitions.iter().map(|(name, part)| ("partition", name.as_str(), part));
    let sets = figures.sets.iter().map(|(name, part)| ("set", name.as_str(), part));
    for (kind, name, part) in [("whole", "", &figures.whole)].into_iter().chain(partitions).chain(sets) {
        for (lens, gold) in figures.lenses.iter().filter_map(|lens| part.gold.get_key_value(lens)) {
            let counts = [
                part.documents,
                part.tokens,
                gold.covered_tokens,
                gold.mentions,
                gold.linked,
                gold.nil,
                gold.nested,
            ];
            let counts = counts.map(|count| count.to_string()).join("\t");
            let types: Vec<String> =
                gold.labels.iter().map(|(label, count)| format!("{label} {count}")).collect();
            writeln!(out, "{kind}\t{name}\t{lens}\t{counts}\t{}", types.join(", "))?;
        }
    }
    Ok(())
}
