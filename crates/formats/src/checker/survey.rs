//! What shows only across documents: ids that are used twice, and labels that look mistyped.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, RandomState};

use crate::fault::excerpt;
use crate::{Finding, FindingKind, Outcome, Record};

/// A label looks mistyped beside one that is this much more common.
const RARER: u64 = 5;
/// With more, they are names of clusters or senses, which differ by a letter on purpose.
const MOST_LABELS_COMPARED: usize = 500;

#[derive(Default)]
pub struct Survey {
    pub documents: u64,
    pub mentions: u64,
    pub arcs: u64,
    pub chains: u64,
    labels: BTreeMap<String, LabelUse>,
    /// Hashes, so that memory stays small beside the files: from an id to its text, or 0 if it had annotations.
    ids: HashMap<u64, u64>,
    hasher: RandomState,
}

struct LabelUse {
    count: u64,
    /// Linguistic layers have labels such as `word` and `person`, which are no slips for `WORK` and `PER`.
    is_of_mentions: bool,
    file: String,
    line: u64,
}

impl Survey {
    /// A finding where an earlier document has its id: `Mended` if this is only the same text again, and
    /// otherwise `SetAside`. Either way it is to be left out.
    pub fn repeat(&mut self, record: &Record) -> Option<Finding> {
        let document = &record.document;
        let is_bare = document.layers.is_empty() && document.versions.is_empty();
        let text = if is_bare { self.hasher.hash_one(&document.text) | 1 } else { 0 };
        let earlier = self.ids.insert(self.hasher.hash_one(&document.id), text)?;
        let id = excerpt(&document.id);
        let (outcome, message) = match is_bare && earlier == text {
            true => (Outcome::Mended, format!("the document {id} is there twice; read once")),
            false => (
                Outcome::SetAside,
                format!("an earlier document has the id {id} too; give each its own, or use --prefix-ids"),
            ),
        };
        let finding = Finding::new(FindingKind::DuplicateId, outcome, record.line, &document.id, &message);
        Some(Finding { file: record.file.clone(), document: document.id.clone(), ..finding })
    }

    pub fn count(&mut self, record: &Record) {
        self.documents += 1;
        let document = &record.document;
        for (name, layer) in document.layers.iter().chain(document.versions.values().flatten()) {
            let (annotation, is_of_mentions) =
                (&layer.annotation, super::constraints::preset_of(name).is_none());
            self.mentions += annotation.spans.len() as u64;
            self.arcs += annotation.arcs.len() as u64;
            self.chains += annotation.chains.len() as u64;
            let mut index = 0;
            for run in annotation.spans.chunk_by(|one, other| one.label == other.label) {
                let (span, count) = (&run[0], run.len() as u64);
                match self.labels.get_mut(&span.label) {
                    Some(known) => {
                        known.count += count;
                        known.is_of_mentions |= is_of_mentions;
                    }
                    None => {
                        let (file, line) = record.place_of(name, index);
                        self.labels.insert(
                            span.label.clone(),
                            LabelUse { count, is_of_mentions, file: file.into(), line },
                        );
                    }
                }
                index += run.len();
            }
        }
    }

    pub fn labels(&self) -> impl Iterator<Item = (&str, u64)> {
        self.labels.iter().map(|(name, used)| (name.as_str(), used.count))
    }

    /// One for each label that looks like a slip, at its first use.
    pub fn mistyped_labels(&self) -> Vec<Finding> {
        let compared = || self.labels.iter().filter(|(_, used)| used.is_of_mentions);
        let suspect = |(name, used): (&String, &LabelUse)| {
            let commoner = compared().filter(|(other, theirs)| {
                let times = if other.to_lowercase() == name.to_lowercase() { 1 } else { RARER };
                (theirs.count, name) > (used.count * times, *other)
            });
            let uses = format!("{} of {} mentions", used.count, self.mentions);
            let message = match likely_label(name, commoner.map(|(other, _)| other.as_str())) {
                _ if name.is_empty() && compared().count() > 1 => {
                    format!("{uses} have no label; give them one")
                }
                Some(meant) => format!(
                    "the label {} ({uses}) looks like {}; if it is, write it so",
                    excerpt(name),
                    excerpt(meant)
                ),
                None => return None,
            };
            Some(Finding {
                file: used.file.clone(),
                ..Finding::new(FindingKind::MistypedLabel, Outcome::Kept, used.line, name, &message)
            })
        };
        compared().filter(|_| self.labels.len() <= MOST_LABELS_COMPARED).filter_map(suspect).collect()
    }
}

/// The one of `known` that `label` differs from only by case, by one letter, or as `PERSON` does from `PER`.
pub fn likely_label<'a>(label: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let label = label.to_lowercase();
    let distance = |other: &str| match other.to_lowercase() {
        other if other == label => Some(0),
        // ARG0 and ARG1 differ on purpose.
        other
            if other.len().min(label.len()) < 2
                || (other.clone() + &label).contains(|c: char| c.is_ascii_digit()) =>
        {
            None
        }
        other if other.len() >= 3 && strsim::osa_distance(&other, &label) == 1 => Some(1),
        other => (other.len() >= 3 && label.starts_with(&other) && label.chars().all(char::is_alphabetic))
            .then_some(2),
    };
    known.filter_map(|other| Some((distance(other)?, other))).min().map(|(_, other)| other)
}
