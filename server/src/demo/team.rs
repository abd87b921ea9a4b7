//! The demo's people at work.

use std::time::Duration;

use anyhow::{Context, Result};
use goldlens_model::{Annotation, RulingNote, Submission, Task};
use goldlens_workbench::{Actor, GuidelineEdit, LayerName, NextOptions, Workbench};

use super::sample::{Reached, Sentence};

pub struct Team<'a> {
    pub workbench: &'a Workbench,
    pub layer: LayerName,
}

impl Team<'_> {
    pub async fn write_guideline(&self) -> Result<()> {
        let judge = self.workbench.act_as(&Actor::command_line(), "judge").await?;
        let help = [
            ("PER", "Real people and characters, with their titles."),
            ("ORG", "Companies, clubs, schools and public bodies."),
            ("LOC", "Countries, cities, streets and buildings, when the place itself is meant."),
            ("MUSIC", "Bands as well as their songs and albums. A solo artist is **PER**."),
        ];
        let help = help.map(|(label, help)| (label.into(), help.into())).into();
        let edit = GuidelineEdit {
            base: None,
            summary: "The first rules".into(),
            text: Some(include_str!("guideline.md").into()),
            help,
        };
        self.workbench.publish_guideline(&judge, &self.layer, &edit).await?;
        Ok(())
    }

    /// Does the work on a unit, as far as the sample says.
    pub async fn bring_on(
        &self,
        unit: i64,
        sentence: &Sentence,
        is_pilot: bool,
        position: usize,
    ) -> Result<()> {
        let [first, second] = &sentence.versions;
        match sentence.reached {
            Reached::Fresh => return Ok(()),
            Reached::Half => return self.submit("annotator-2", unit, first, &[]).await,
            _ => {}
        }
        self.submit("annotator-1", unit, first, &[]).await?;
        self.submit("annotator-2", unit, second, &[]).await?;
        if is_pilot {
            self.submit("checker", unit, first, &[]).await?;
        }
        if sentence.reached == Reached::Gold {
            let needs_judge = is_pilot || first != second || position.is_multiple_of(3);
            self.submit(if needs_judge { "judge" } else { "checker" }, unit, first, &sentence.notes).await?;
        }
        Ok(())
    }

    /// Gives one unit to one person.
    pub async fn hand(&self, name: &str, unit: i64) -> Result<(Actor, Task)> {
        let operator = Actor::command_line();
        let person = self.workbench.act_as(&operator, name).await?;
        self.workbench.reassign(&operator, &self.layer, unit, name).await?;
        let task = self.workbench.next_task(&person, &self.layer, NextOptions::default()).await?;
        Ok((person, task.context("a unit that was handed over is held")?))
    }

    async fn submit(&self, name: &str, unit: i64, version: &Annotation, notes: &[RulingNote]) -> Result<()> {
        let (person, task) = self.hand(name, unit).await?;
        self.workbench.clock().advance(Duration::from_secs(6 + 7 * version.spans.len() as u64));
        let submission = Submission { notes: notes.to_vec(), ..Submission::new(version.clone(), None) };
        self.workbench.submit(&person, task.id, submission).await?;
        Ok(())
    }
}
