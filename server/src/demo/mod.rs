//! The demo project. Its history is made by the same calls that people make.

mod sample;

use anyhow::{Context, Result};
use goldlens_model::{Annotation, Submission, Task};
use goldlens_workbench::{
    Actor, ImportFile, ImportOptions, LayerName, MemberChange, NewProject, NextOptions, Roles, UnitFilter,
    UnitList, Workbench,
};
use rand::distr::{Alphanumeric, SampleString};

use self::sample::Reached;
use crate::http::Demo;

const PROJECT: &str = "Sample (model-labelled)";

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
    let password = Alphanumeric.sample_string(&mut rand::rng(), 12);
    workbench
        .create_project(
            &operator,
            NewProject { name: PROJECT.into(), seed: Some(1), ..NewProject::default() },
        )
        .await?;
    for (name, roles, _) in ACCOUNTS {
        workbench.add_account(&operator, name, roles.is_none(), Some(&password)).await?;
        if let Some(roles) = roles {
            workbench.set_member(&operator, PROJECT, None, name, MemberChange::roles(roles)).await?;
        }
    }
    let (documents, sentences) = sample::read()?;
    let lines: Vec<String> = documents.iter().map(serde_json::to_string).collect::<Result<_, _>>()?;
    let file = ImportFile::InMemory { name: "sample.jsonl".into(), bytes: lines.join("\n").into() };
    workbench.import(&operator, PROJECT, vec![file], ImportOptions::default(), |_| {}).await?;

    let team = Team { workbench, layer: LayerName::new(PROJECT, "entities") };
    let units = workbench
        .units(&operator, &team.layer, &UnitFilter { show: UnitList::All, ..UnitFilter::default() })
        .await?;
    for (position, (unit, sentence)) in units.iter().zip(&sentences).enumerate() {
        anyhow::ensure!(unit.excerpt == sentence.text, "the sample's sentences are its units");
        let [first, second] = sentence.versions.clone();
        if sentence.reached != Reached::Fresh {
            let opener = if sentence.reached == Reached::Half { "annotator-2" } else { "annotator-1" };
            team.submit(opener, unit.id, first.clone()).await?;
        }
        if matches!(sentence.reached, Reached::Agreed | Reached::Disputed | Reached::Gold) {
            team.submit("annotator-2", unit.id, second).await?;
        }
        if sentence.reached == Reached::Gold {
            team.submit(if position % 3 == 0 { "judge" } else { "checker" }, unit.id, first).await?;
        }
    }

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
    for name in ["annotator-1", "annotator-2", "checker"] {
        let (skipper, task) = team.hand(name, holding("his murals")?).await?;
        workbench.skip(&skipper, task.id).await?;
    }
    workbench.tend().await?;
    Ok(Demo { password, accounts: ACCOUNTS.iter().map(|(name, _, does)| (*name, *does)).collect() })
}

struct Team<'a> {
    workbench: &'a Workbench,
    layer: LayerName,
}

impl Team<'_> {
    /// Gives one unit to one person.
    async fn hand(&self, name: &str, unit: i64) -> Result<(Actor, Task)> {
        let operator = Actor::command_line();
        let person = self.workbench.act_as(&operator, name).await?;
        self.workbench.reassign(&operator, &self.layer, unit, name).await?;
        let task = self.workbench.next_task(&person, &self.layer, NextOptions::default()).await?;
        Ok((person, task.context("a unit that was handed over is held")?))
    }

    async fn submit(&self, name: &str, unit: i64, version: Annotation) -> Result<()> {
        let (person, task) = self.hand(name, unit).await?;
        self.workbench.submit(&person, task.id, Submission::new(version, None)).await?;
        Ok(())
    }
}
