//! The demo projects. Their history is made by the same calls that people make.

mod layers;
mod notation;
mod runs;
mod sample;
mod team;

use std::time::Duration;

use anyhow::{Context, Result};
use goldlens_linker::kb::{BuildOptions, Input};
use goldlens_model::{Document, LayerKind, NewLabelRequest};
use goldlens_workbench::{
    Actor, ImportAs, ImportFile, ImportOptions, LayerName, MemberChange, NewProject, Roles, UnitFilter,
    UnitList, Workbench,
};
use rand::distr::{Alphanumeric, SampleString};

use self::team::Team;
use crate::http::Demo;

const PROJECT: &str = "Sample (model-labelled)";
/// The work so far is spread over this long, so that the charts have something to show.
const HISTORY: Duration = Duration::from_secs(6 * 24 * 3600);

const ACCOUNTS: [(&str, Option<Roles>, &str); 6] = [
    ("annotator-1", Some(Roles::ANNOTATOR), "Marks and links mentions"),
    ("annotator-2", Some(Roles::ANNOTATOR), "Annotates the same units, blind"),
    ("checker", Some(Roles::ANNOTATOR), "A third annotator, with agreements to cross-check"),
    ("judge", Some(Roles::JUDGE), "Settles disputes and verifies the lenses"),
    ("manager", Some(Roles::MANAGER), "Watches progress, imports and exports"),
    ("admin", None, "Creates projects and accounts"),
];

pub async fn set_up(workbench: &Workbench) -> Result<Demo> {
    let operator = Actor::command_line();
    workbench.clock().set_behind(HISTORY);
    let password = Alphanumeric.sample_string(&mut rand::rng(), 12);
    let all_layers = LayerKind::ALL.map(|kind| kind.name().to_owned()).into();
    for (name, layers) in [(PROJECT, Vec::new()), (layers::PROJECT, all_layers)] {
        let new = NewProject { name: name.into(), layers, seed: Some(1), ..NewProject::default() };
        workbench.create_project(&operator, new).await?;
    }
    for (name, roles, _) in ACCOUNTS {
        workbench.add_account(&operator, name, roles.is_none(), Some(&password)).await?;
        for (project, roles) in
            [PROJECT, layers::PROJECT].into_iter().filter_map(|project| Some((project, roles?)))
        {
            workbench.set_member(&operator, project, None, name, MemberChange::roles(roles)).await?;
        }
    }
    layers::fill(workbench).await?;
    workbench.clock().set_behind(HISTORY);
    let team = Team { workbench, layer: LayerName::new(PROJECT, "entities") };
    team.write_guideline().await?;
    add_knowledge_base(workbench).await?;
    let (documents, sentences) = sample::read()?;
    let (pilot, others) = documents.split_at(1);
    import(
        workbench,
        PROJECT,
        "pilot.jsonl",
        pilot,
        ImportOptions { pilot: true, ..ImportOptions::default() },
    )
    .await?;
    import(
        workbench,
        PROJECT,
        "sample.jsonl",
        others,
        ImportOptions { kind: ImportAs::Suggestions, ..ImportOptions::default() },
    )
    .await?;

    let units = workbench
        .units(&operator, &team.layer, &UnitFilter { show: UnitList::All, ..UnitFilter::default() })
        .await?;
    for (position, (unit, sentence)) in units.iter().zip(&sentences).enumerate() {
        anyhow::ensure!(unit.excerpt == sentence.text, "the sample's sentences are its units");
        workbench.clock().set_behind(HISTORY * (units.len() - position) as u32 / units.len() as u32);
        team.bring_on(unit.id, sentence, unit.document == pilot[0].id, position).await?;
    }
    workbench.clock().set_behind(Duration::ZERO);

    let holding = |words: &str| {
        units
            .iter()
            .find(|unit| unit.excerpt.contains(words))
            .map(|unit| unit.id)
            .context("the sample has changed")
    };
    let (asker, task) = team.hand("checker", holding("Inspector Maigret")?).await?;
    workbench.park(&asker, task.id, "Does the rank in “Inspector Maigret” belong to the mention?").await?;
    let report = "Bartholomew Lane is NIL here, but it may have an entry.";
    workbench.report_error(&asker, &team.layer, holding("Bartholomew Lane")?, report).await?;
    let request = NewLabelRequest { name: "AWARD".into(), reason: "For prizes, which are OTHER now.".into() };
    workbench.request_label(&asker, &team.layer, &request).await?;
    for name in ["annotator-1", "annotator-2", "checker"] {
        let (skipper, task) = team.hand(name, holding("his murals")?).await?;
        workbench.skip(&skipper, task.id).await?;
    }
    runs::add(workbench).await?;
    workbench.train_model(&operator, &team.layer, |_| {}).await?;
    workbench.tend().await?;
    Ok(Demo { password, accounts: ACCOUNTS.iter().map(|(name, _, does)| (*name, *does)).collect() })
}

async fn add_knowledge_base(workbench: &Workbench) -> Result<()> {
    let table = tempfile::NamedTempFile::new()?;
    std::fs::write(&table, include_str!("entities.tsv"))?;
    let inputs = vec![Input { name: "entities-model-labelled.tsv".into(), path: table.path().into() }];
    let id_prefix = Some("https://en.wikipedia.org/wiki/".into());
    let options = BuildOptions { id_prefix, ..BuildOptions::default() };
    workbench.add_knowledge_base(&Actor::command_line(), PROJECT, "sample", inputs, options).await?;
    Ok(())
}

async fn import(
    workbench: &Workbench,
    project: &str,
    name: &str,
    documents: &[Document],
    options: ImportOptions,
) -> Result<()> {
    let lines: Vec<String> = documents.iter().map(serde_json::to_string).collect::<Result<_, _>>()?;
    let file = ImportFile::InMemory { name: name.into(), bytes: lines.join("\n").into() };
    workbench.import(&Actor::command_line(), project, vec![file], options, |_| {}).await?;
    Ok(())
}
