//! The demo's second project: Korean text in all seven layers.

use std::time::Duration;

use anyhow::{Context, Result};
use goldlens_model::LayerKind;
use goldlens_workbench::{
    Actor, ImportAs, ImportFile, ImportOptions, LayerName, NewInventory, UnitFilter, UnitList, Workbench,
};

use super::sample::{Reached, Sentence};
use super::team::Team;
use super::{HISTORY, import, notation};

pub const PROJECT: &str = "Seven layers (model-labelled)";

pub async fn fill(workbench: &Workbench) -> Result<()> {
    let operator = Actor::command_line();
    let (mut documents, pieces) = notation::read()?;
    for piece in pieces.iter().filter(|piece| piece.reached == Reached::Fresh) {
        let mut suggested = piece.versions[0].clone();
        suggested.rename_spans(|position, _| format!("{}-{position}", piece.range.start));
        let layer = documents[piece.document].layers.entry(piece.kind.name().into()).or_default();
        layer.annotation.append(suggested);
        layer.covered.get_or_insert_default().push(piece.range);
    }
    let options = ImportOptions { kind: ImportAs::Suggestions, ..ImportOptions::default() };
    import(workbench, PROJECT, "stories.jsonl", &documents, options).await?;
    for kind in [LayerKind::Senses, LayerKind::Roles] {
        let rows = include_str!("senses.csv")
            .lines()
            .filter(|row| kind == LayerKind::Senses || !row.contains("NOUN"));
        let file = ImportFile::InMemory {
            name: "senses.csv".into(),
            bytes: rows.collect::<Vec<_>>().join("\n").into(),
        };
        let new = NewInventory { file, language: None, encoding: None, skip_bad: false };
        workbench.load_inventory(&operator, &LayerName::new(PROJECT, kind.name()), new).await?;
    }

    for (position, piece) in pieces.iter().enumerate() {
        workbench.clock().set_behind(HISTORY * (pieces.len() - position) as u32 / pieces.len() as u32);
        let team = Team { workbench, layer: LayerName::new(PROJECT, piece.kind.name()) };
        let document = Some(documents[piece.document].id.clone());
        let units = workbench
            .units(&operator, &team.layer, &UnitFilter { show: UnitList::All, document, after: None })
            .await?;
        let unit = units
            .iter()
            .find(|unit| unit.start == piece.range.start)
            .context("the sample's sentences are its units")?;
        let mut versions = piece.versions.clone();
        versions.iter_mut().for_each(|version| version.shift(-piece.range.start));
        let work = Sentence { text: String::new(), reached: piece.reached, versions, notes: Vec::new() };
        team.bring_on(unit.id, &work, false, position).await?;
    }
    workbench.clock().set_behind(Duration::ZERO);
    Ok(())
}
