//! The concordance, the audit, fixes and precedents.

mod audit;
mod concordance;
mod fixes;
mod precedents;

use goldlens_model::UnitKind;
use goldlens_workbench::*;

use crate::notation::gold_document;
use crate::world::World;

/// One gold unit for each text and its marks, with the ids 1, 2 and so on.
async fn world_of(units: &[(&str, &str)]) -> World {
    let world = World::new().await;
    world.change(LayerChange { unit: Some(UnitKind::Document), ..LayerChange::default() }).await;
    add(&world, "d", units).await;
    world
}

async fn add(world: &World, prefix: &str, units: &[(&str, &str)]) {
    let documents = (1..)
        .zip(units)
        .map(|(number, (text, marks))| gold_document(&format!("{prefix}{number}"), text, marks));
    world.add_gold(&documents.collect::<Vec<_>>()).await;
}

fn words(words: &str) -> SearchQuery {
    SearchQuery { words: words.into(), ..SearchQuery::default() }
}

async fn search(world: &World, query: SearchQuery) -> Concordance {
    world.concordance(&world.admin, &world.entities, &query).await.unwrap()
}

/// Each hit as its unit and its words.
async fn hits(world: &World, query: SearchQuery) -> Vec<String> {
    let lines = search(world, query).await.lines;
    lines.iter().map(|line| format!("{} {}", line.unit, line.quotation.words)).collect()
}

fn counts(treatments: &[TreatmentCount]) -> Vec<String> {
    let count = |counted: &TreatmentCount| {
        let link = counted.link.as_ref().map(|link| link.short_name());
        let fields = [Some(format!("{} {:?}", counted.count, counted.standing)), counted.label.clone(), link];
        fields.into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    treatments.iter().map(count).collect()
}

fn change(action: FixAction, label: &str, link: &str) -> FixChange {
    let given = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
    FixChange { action, label: given(label), link: given(link) }
}

async fn preview(world: &World, query: SearchQuery, change: &FixChange) -> FixPreview {
    let request = FixPreviewRequest { change: change.clone(), hits: Vec::new(), matching: Some(query) };
    world.preview_fix(&world.admin, &world.entities, &request).await.unwrap()
}

async fn fix_all(world: &World, query: SearchQuery, change: FixChange) -> BulkFix {
    let hits = preview(world, query, &change).await.hits;
    world.fix(&world.admin, &world.entities, &FixRequest { change, hits, note: String::new() }).await.unwrap()
}

async fn correct(world: &World, judge: &Actor, unit: i64, marks: &str) {
    let task = world.take_unit(judge, &world.entities, unit).await.unwrap();
    world.send(judge, &task, marks).await;
}
