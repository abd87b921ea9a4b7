//! Makes a document of each task, and decides whose annotation goes where.

use std::collections::{BTreeMap, BTreeSet};

use goldlens_model::{DocumentLayer, IndexedText};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::task::{Item, Task, Work};
use super::{results, text};
use crate::fault::excerpt;
use crate::json::{self, Groups, Object, Piece, Unread, Values};
use crate::reader::Records;
use crate::{Fault, FindingKind, Outcome, ReadOptions, Record, Source};

/// What tells who worked on a task, or on a row of JSON-MIN.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Glance {
    id: Value,
    #[serde(alias = "completions")]
    annotations: Option<Vec<Work<IgnoredAny>>>,
    annotator: Value,
    annotation_id: Value,
}

struct Reader {
    source: Source,
    options: ReadOptions,
    unread: Unread,
    has_many_people: bool,
    has_annotations: bool,
    /// The text's key in the first task whose regions show it, once that has been looked for.
    usual_key: Option<Option<String>>,
}

pub fn open(source: &Source, options: &ReadOptions) -> Result<Records, Fault> {
    let (mut people, mut has_annotations) = (BTreeSet::new(), false);
    let groups = Groups::plan(source, options, |piece| {
        let task: Glance = serde_json::from_str(piece.json).ok()?;
        for work in task.annotations.iter().flatten().filter(|work| work.counts()) {
            has_annotations = true;
            people.extend(work.person());
        }
        people.extend(json::name(task.annotator).filter(|name| !name.is_empty()));
        json::name(task.id).filter(|_| !task.annotation_id.is_null()).map(json::key_of)
    });
    let mut reader = Reader {
        source: source.clone(),
        options: options.clone(),
        unread: Unread::default(),
        has_many_people: people.len() > 1,
        has_annotations,
        usual_key: None,
    };
    Ok(groups.records(Values::open(source, options)?, move |pieces| reader.read(pieces)))
}

/// A task's data, and those of its annotations that count.
fn parts(task: &mut Task) -> (Object, Vec<Work<Vec<Item>>>) {
    let data = if let Value::Object(data) = task.data.take() { data } else { Object::new() };
    (data, task.annotations.take().into_iter().flatten().filter(Work::counts).collect())
}

fn items_of(works: &[Work<Vec<Item>>]) -> Vec<&Item> {
    works.iter().flat_map(|work| work.result.iter().flatten()).collect()
}

impl Reader {
    fn read(&mut self, pieces: &[Piece]) -> Result<Record, Fault> {
        let (piece, mut task) = (pieces[0], Task::of(pieces)?);
        let given = task.annotations.as_ref().map_or(0, Vec::len);
        let (mut data, mut works) = parts(&mut task);
        let has_cancelled = works.len() < given;
        let has_predictions = task.predictions.as_ref().is_some_and(|predictions| !predictions.is_empty());
        // Beside people's work, a model's would pass for gold.
        let is_predicted = has_predictions && works.is_empty() && !self.has_annotations;
        if is_predicted {
            let predictions = task
                .take_predictions()
                .map_err(|error| piece.lost(format!("{error}; mend the prediction")))?;
            works.extend(predictions.into_iter().map(|(model, work)| Work { completed_by: model, ..work }));
        }
        let key = match text::key_by_regions(&data, &items_of(&works)) {
            Some(key) => key.into(),
            None => text::key_by_custom(&data, self.usual_key()).map_err(|message| piece.lost(message))?,
        };
        let text = data.remove(&key).and_then(json::words).unwrap_or_default();
        if text::is_address(&text) {
            let remedy = "put each file's text in place of its address";
            return Err(
                piece.lost(format!("the task holds the address {}, not a text; {remedy}", excerpt(&text)))
            );
        }
        let id = data.remove("document_id").filter(|id| !id.is_null()).unwrap_or(task.id);
        if let Value::Object(meta) = task.meta {
            meta.into_iter().for_each(|(key, value)| _ = data.entry(key).or_insert(value));
        }
        let id = json::id(id).map_err(|message| piece.lost(message))?;
        let mut record = Record::new(json::details(id, String::new(), data), piece.line);
        if self.options.annotations {
            let has_drafts = task.drafts.is_some_and(|drafts| !drafts.is_empty());
            for (is_there, kind, message) in [
                (
                    has_cancelled,
                    "was_cancelled",
                    "an annotator skipped the task; skipped annotations are left out",
                ),
                (has_drafts, "drafts", "a draft was never submitted; drafts are left out"),
                (
                    is_predicted,
                    "predictions",
                    "nobody annotated this file, so its predictions are read; import them as suggestions",
                ),
                (
                    has_predictions && !is_predicted,
                    "predictions",
                    "predictions are left out of a file with annotations; export the other tasks apart, and import them as suggestions",
                ),
            ] {
                if is_there {
                    self.unread.note(&mut record, kind, || message.into());
                }
            }
            self.place(works, &IndexedText::new(&text), &mut record);
        }
        record.document.text = text;
        Ok(record)
    }

    fn place(&mut self, mut works: Vec<Work<Vec<Item>>>, text: &IndexedText, record: &mut Record) {
        let is_alone = works.len() == 1;
        // The ground truth comes first, so that its author's other annotation takes its place as their version.
        works.sort_by(|a, b| {
            (a.ground_truth != Some(true), a.updated_at.as_str())
                .cmp(&(b.ground_truth != Some(true), b.updated_at.as_str()))
        });
        let mut places: BTreeMap<Option<String>, (DocumentLayer, bool)> = BTreeMap::new();
        let people: BTreeSet<_> = works.iter().map(Work::person).collect();
        for (number, work) in (1..).zip(works) {
            let is_truth = work.ground_truth == Some(true);
            let is_named = self.has_many_people || people.len() > 1 || !work.annotator.is_null();
            let person = match work.person() {
                None if !is_alone && !is_truth => Some(format!("annotation {number}")),
                person => person.filter(|_| {
                    is_named || (!is_truth && places.get(&None).is_some_and(|(_, is_truth)| *is_truth))
                }),
            };
            let annotation =
                results::annotation(work.result.unwrap_or_default(), text, record, &mut self.unread);
            let layer = DocumentLayer { annotation, covered: None };
            let copy = (is_truth && person.is_some()).then(|| (None, layer.clone()));
            for (place, layer) in copy.into_iter().chain([(person, layer)]) {
                if places
                    .insert(place.clone(), (layer, is_truth))
                    .is_some_and(|(_, was_truth)| was_truth == is_truth)
                {
                    let whose = if is_truth {
                        "ground truths".into()
                    } else {
                        format!("annotations by {}", place.as_deref().map_or("one person".into(), excerpt))
                    };
                    let message = format!(
                        "the task has two {whose}, and the later is read; delete the one that is wrong"
                    );
                    record.note(
                        FindingKind::DuplicateId,
                        Outcome::Kept,
                        record.line,
                        &place.unwrap_or_default(),
                        &message,
                    );
                }
            }
        }
        let document = &mut record.document;
        for (person, (layer, _)) in places {
            let layers =
                person.map_or(&mut document.layers, |person| document.versions.entry(person).or_default());
            layers.insert(self.options.layer.clone(), layer);
        }
    }

    fn usual_key(&mut self) -> Option<&str> {
        let look = || {
            let mut key = None;
            Values::look_ahead(&self.source, &self.options, |piece| {
                let Ok(mut task) = Task::of(&[piece]) else { return true };
                let (data, mut works) = parts(&mut task);
                works.extend(task.take_predictions().into_iter().flatten().map(|(_, work)| work));
                key = text::key_by_regions(&data, &items_of(&works)).map(String::from);
                key.is_none()
            });
            key
        };
        self.usual_key.get_or_insert_with(look).as_deref()
    }
}
