//! A project on a new database, and short ways to do the usual things in it. They panic on any refusal.

use std::fmt::Debug;
use std::ops::Deref;
use std::time::Duration;

use goldlens_formats::Format;
use goldlens_lenses::Lens;
use goldlens_model::{Document, Draft, Lease, Receipt, Stage, Submission, Task};
use goldlens_workbench::*;

use crate::database::Database;
use crate::notation::{documents, file, jsonl, marked, marks};

pub const PROJECT: &str = "corpus";
pub const OSLO: &str = "Oslo|LOC";
pub const ROME: &str = "Rome|LOC";
pub const BOTH: &str = "Oslo|LOC; Rome|LOC";
pub const ANNOTATING_JUDGE: Roles = Roles { annotator: true, judge: true, manager: false };
pub const ANNOTATING: NextOptions = NextOptions { stage: Some(Stage::Annotate), besides: None };

pub struct World {
    pub workbench: Workbench,
    pub entities: LayerName,
    pub admin: Actor,
    pub database: Database,
}

impl Deref for World {
    type Target = Workbench;
    fn deref(&self) -> &Workbench {
        &self.workbench
    }
}

impl World {
    pub async fn new() -> World {
        World::with_project(NewProject::default()).await
    }

    /// With this many units that read `Oslo beat Rome.`
    pub async fn with_units(count: usize) -> World {
        let world = World::new().await;
        world.add(&documents("d", count)).await;
        world
    }

    pub async fn with_project(project: NewProject) -> World {
        let database = Database::create().await;
        let workbench = Workbench::open(&database.location()).await.unwrap();
        let admin = Actor::command_line();
        let project = NewProject { name: PROJECT.into(), seed: project.seed.or(Some(1)), ..project };
        workbench.create_project(&admin, project).await.unwrap();
        World { workbench, entities: LayerName::new(PROJECT, "entities"), admin, database }
    }

    /// Creates the account if there is none.
    pub async fn join(&self, name: &str, change: MemberChange) -> Actor {
        let change = MemberChange { invite: true, ..change };
        self.set_member(&self.admin, PROJECT, Some("entities"), name, change).await.unwrap();
        self.act_as(&self.admin, name).await.unwrap()
    }

    pub async fn member(&self, name: &str, roles: Roles) -> Actor {
        self.join(name, MemberChange::roles(roles)).await
    }

    pub async fn crowd(&self, count: usize) -> Vec<Actor> {
        let mut people = Vec::new();
        for number in 1..=count {
            people.push(self.member(&format!("annotator{number}"), Roles::ANNOTATOR).await);
        }
        people
    }

    pub async fn annotators<const COUNT: usize>(&self) -> [Actor; COUNT] {
        self.crowd(COUNT).await.try_into().unwrap()
    }

    pub async fn judge(&self) -> Actor {
        self.member("judge", Roles::JUDGE).await
    }

    pub async fn remove(&self, person: &Actor) {
        self.member(person.name(), Roles::default()).await;
    }

    pub async fn try_import(&self, file: ImportFile, options: ImportOptions) -> Result<ImportReport> {
        let report = self.import(&self.admin, PROJECT, vec![file], options, |_| {}).await?;
        assert_eq!(report.bytes_read, report.bytes_total);
        Ok(ImportReport { bytes_read: 0, bytes_total: 0, ..report })
    }

    pub async fn try_add(&self, documents: &[Document], options: ImportOptions) -> Result<ImportReport> {
        self.try_import(file("sample.jsonl", &jsonl(documents)), options).await
    }

    pub async fn add(&self, documents: &[Document]) -> ImportReport {
        self.try_add(documents, ImportOptions::default()).await.unwrap()
    }

    pub async fn add_gold(&self, documents: &[Document]) -> ImportReport {
        self.try_add(documents, as_gold()).await.unwrap()
    }

    pub async fn ask(&self, person: &Actor, options: NextOptions) -> Option<Task> {
        self.next_task(person, &self.entities, options).await.unwrap()
    }

    pub async fn next(&self, person: &Actor) -> Option<Task> {
        self.ask(person, NextOptions::default()).await
    }

    pub async fn claim(&self, person: &Actor) -> Task {
        self.next(person).await.unwrap_or_else(|| panic!("no task for {}", person.name()))
    }

    pub async fn prefetch(&self, person: &Actor, in_hand: &Task) -> Option<Task> {
        self.ask(person, NextOptions { besides: Some(in_hand.id), stage: None }).await
    }

    pub async fn revise(&self, person: &Actor, task: &Task, marks: &str, replaces: u32) -> Result<Receipt> {
        self.submit(person, task.id, Submission::new(marked(&task.text, marks), Some(replaces))).await
    }

    pub async fn send(&self, person: &Actor, task: &Task, marks: &str) -> Receipt {
        self.submit(person, task.id, Submission::new(marked(&task.text, marks), None)).await.unwrap()
    }

    /// Takes the next task, and submits this for it.
    pub async fn work(&self, person: &Actor, marks: &str) -> Task {
        let task = self.claim(person).await;
        assert!(self.send(person, &task, marks).await.counted);
        task
    }

    /// One unit, annotated in these two ways by the first two annotators.
    pub async fn after_two<const COUNT: usize>(versions: [&str; 2]) -> (World, [Actor; COUNT], i64) {
        let world = World::with_units(1).await;
        let people: [Actor; COUNT] = world.annotators().await;
        world.work(&people[0], versions[0]).await;
        let unit = world.work(&people[1], versions[1]).await.unit;
        (world, people, unit)
    }

    pub async fn skip_next(&self, person: &Actor) -> Task {
        let task = self.claim(person).await;
        self.skip(person, task.id).await.unwrap();
        task
    }

    /// The task's stored draft, if it has one.
    pub async fn draft_of(&self, person: &Actor, task: &Task) -> Option<String> {
        self.task(person, task.id).await.unwrap().draft.map(|draft| marks(&task.text, &draft.annotation))
    }

    pub async fn save(&self, person: &Actor, task: &Task, marks: &str, revision: u32) -> Result<Lease> {
        self.save_draft(person, task.id, Draft { revision, annotation: marked(&task.text, marks) }).await
    }

    pub async fn change(&self, change: LayerChange) -> Layer {
        self.change_layer(&self.admin, &self.entities, change).await.unwrap()
    }

    pub async fn stuck_reasons(&self) -> Vec<String> {
        self.overview().await.stuck.into_iter().map(|stuck| stuck.reason).collect()
    }

    pub async fn wait_code(&self, person: &Actor) -> String {
        assert_eq!(self.next(person).await, None);
        self.why_no_task(person, &self.entities).await.unwrap().code
    }

    pub fn let_leases_expire(&self) {
        self.clock().advance(LEASE + Duration::from_secs(1));
    }

    pub async fn overview(&self) -> Progress {
        self.progress(&self.admin, &self.entities).await.unwrap()
    }

    pub async fn stages(&self) -> StageCounts {
        self.overview().await.stages
    }

    pub async fn list(&self, show: UnitList) -> Vec<UnitSummary> {
        self.units(&self.admin, &self.entities, &UnitFilter { show, ..UnitFilter::default() }).await.unwrap()
    }

    pub async fn record_of(&self, unit: i64) -> UnitHistory {
        self.unit_history(&self.admin, &self.entities, unit, true).await.unwrap()
    }

    /// The unit's gold, and how it came to be.
    pub async fn outcome(&self, unit: i64) -> (String, DecisionKind) {
        let record = self.record_of(unit).await;
        (marks(&record.text, &record.gold.expect("the unit is gold")), record.decisions.last().unwrap().kind)
    }

    pub async fn download(&self, options: ExportOptions) -> (String, ExportSummary) {
        let mut export = self.export(&self.admin, PROJECT, options).await.unwrap();
        let mut bytes = Vec::new();
        while let Some(chunk) = export.next_chunk().await.unwrap() {
            bytes.extend(chunk);
        }
        assert_eq!(export.written, export.summary.units);
        (String::from_utf8(bytes).unwrap(), export.summary)
    }

    pub async fn exported_with(&self, options: ExportOptions) -> Vec<Document> {
        self.download(options).await.0.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub async fn exported(&self, lens: Option<Lens>) -> Vec<Document> {
        self.exported_with(ExportOptions::new(Format::Jsonl, lens)).await
    }

    /// Each exported document's mentions.
    pub async fn exported_marks(&self, lens: Option<Lens>) -> Vec<String> {
        self.exported(lens).await.iter().map(entity_marks).collect()
    }
}

pub fn entity_marks(document: &Document) -> String {
    marks(&document.text, &document.layers["entities"].annotation)
}

pub fn as_gold() -> ImportOptions {
    ImportOptions { kind: ImportAs::Gold, ..ImportOptions::default() }
}

/// What a reviewer is shown, sorted.
pub fn shown(task: &Task) -> Vec<String> {
    let mut versions: Vec<String> = task.versions.iter().map(|version| marks(&task.text, version)).collect();
    versions.sort();
    versions
}

/// `kind` is the name of the error's variant.
#[track_caller]
pub fn assert_refused<T: Debug>(result: Result<T>, kind: &str, words: &str) {
    let error = result.expect_err("the call is refused");
    assert!(format!("{error:?}").starts_with(kind) && error.to_string().contains(words), "{error:?}");
}
