//! What is sent to each kind of system, and how its reply is read. No I/O. An `Err` says what is wrong with a reply.

mod label_studio;
mod nif;
mod spotlight;

use std::collections::BTreeMap;

use goldlens_formats::{Finding, FindingKind, Format, Outcome, ReadOptions, Reading, Record, Source};
use goldlens_model::{Annotation, Range};
use url::Url;

use super::transport::Call;

const LAYER: &str = "entities";

/// The protocols that go over HTTP.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wire {
    Nif,
    Spotlight,
    LabelStudio,
}

/// What stays the same from one text to the next.
pub(super) struct Dialogue {
    pub protocol: Wire,
    pub parameters: BTreeMap<String, String>,
    /// The layer's.
    pub labels: Vec<String>,
    /// Tells it from other dialogues with the service.
    pub number: i64,
}

/// A sentence or a document.
#[derive(Clone)]
pub(super) struct Prompt {
    pub text: String,
    pub language: Option<String>,
    /// The mentions to link, where they are given.
    pub spans: Option<Vec<Range>>,
}

impl Dialogue {
    /// What an address must be told before the first text.
    pub fn opening(&self, url: &Url) -> Option<Call> {
        (self.protocol == Wire::LabelStudio).then(|| label_studio::setup(self, url))
    }

    pub fn call(&self, url: &Url, prompt: &Prompt) -> Call {
        match self.protocol {
            Wire::Nif => nif::call(self, url, prompt),
            Wire::Spotlight => spotlight::call(self, url, prompt),
            Wire::LabelStudio => label_studio::call(self, url, prompt),
        }
    }

    /// Its offsets count from the start of the prompt.
    pub fn read(&self, prompt: &Prompt, reply: &str) -> Result<Annotation, String> {
        let mut annotation = match self.protocol {
            Wire::Nif => nif::read(self, prompt, reply),
            Wire::Spotlight => spotlight::read(self, prompt, reply),
            Wire::LabelStudio => label_studio::read(self, prompt, reply),
        }?;
        annotation.spans.iter_mut().for_each(|span| span.text = None);
        annotation.sort();
        Ok(annotation)
    }
}

/// The documents of a reply that is in one of the file formats.
fn records(format: Format, content: &str) -> Result<Vec<Record>, String> {
    let options = ReadOptions {
        format: Some(format),
        layer: LAYER.into(),
        annotations: true,
        ..ReadOptions::default()
    };
    let reading = Reading::open(vec![Source::in_memory("reply", content)], &options);
    let records = reading.and_then(|reading| reading.collect::<Result<Vec<_>, _>>());
    records.map_err(|fault| Finding::from(fault).message)
}

/// A file's reader looks for words that are not at their offsets. Of a reply, only another unit of counting is excused.
fn annotation_of(mut record: Record) -> Result<Annotation, String> {
    let is_recounted = |finding: &Finding| {
        let ends_in_utf16 =
            finding.message.contains(" ends at ") && finding.value.contains(|c| c > '\u{ffff}');
        finding.message.contains(", which counts ") || ends_in_utf16
    };
    let is_fault = |finding: &&Finding| match finding.kind {
        _ if finding.outcome == Outcome::SetAside => true,
        FindingKind::WrongOffset => !is_recounted(finding),
        kind => kind == FindingKind::MissingOffset,
    };
    match record.findings.iter().find(is_fault) {
        Some(finding) => Err(format!("A mention in the reply is faulty: {}.", finding.message)),
        None => Ok(record.document.layers.remove(LAYER).unwrap_or_default().annotation),
    }
}

fn json(reply: &str) -> Result<serde_json::Value, String> {
    serde_json::from_str(reply).map_err(|error| format!("The reply is not JSON: {error}."))
}

fn another_text(sent: &str, given: &str) -> String {
    let same = sent.chars().zip(given.chars()).take_while(|(a, b)| a == b).count();
    format!("The reply is about another text, which differs from character {same} on.")
}
