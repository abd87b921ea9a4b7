//! A document as it was read, with where its parts stand and what was found wrong with them.

use std::collections::BTreeMap;

use goldlens_model::{Document, Link, Offset, Span};

use crate::{Fault, Finding, FindingKind, Outcome};

/// For a span's start or end that the file does not give. The checker places it by the span's `text`.
pub(crate) const NO_OFFSET: Offset = Offset(i32::MIN);

/// Where a record's `lines` has those of a person's version.
pub(crate) fn version_key(person: &str, layer: &str) -> String {
    format!("{layer}\0{person}")
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub document: Document,
    /// The file of the text, and the line where the document starts.
    pub file: String,
    pub line: u64,
    pub findings: Vec<Finding>,
    /// The text was not among the files, so a stand-in holds what the mentions tell of it.
    pub lacks_text: bool,
    /// By layer, the line of each span, where spans have lines of their own.
    pub(crate) lines: BTreeMap<String, Vec<u64>>,
    /// Where the annotations stand, if not with the text.
    pub(crate) annotations_file: Option<String>,
    /// The file says that nobody annotated it, so a table of mentions that lacks it says nothing about it.
    pub(crate) is_unannotated: bool,
    /// Only chosen mentions were annotated, so `covered` takes them in once they are placed.
    pub(crate) covers_only_spans: bool,
    /// What is left to do with brat's annotations once their text is known.
    pub(crate) brat_words: Option<crate::brat::Words>,
}

impl Record {
    pub(crate) fn new(document: Document, line: u64) -> Record {
        Record { document, line, ..Record::default() }
    }

    /// Adds a span in the order of the file's rows, which helps to place it. Give it its words as `text`
    /// wherever the file has them.
    pub(crate) fn add_span(&mut self, layer: &str, span: Span, line: u64) {
        if !self.lines.contains_key(layer) {
            self.lines.insert(layer.into(), Vec::new());
            self.document.layers.entry(layer.into()).or_default();
        }
        if let (Some(lines), Some(layer)) = (self.lines.get_mut(layer), self.document.layers.get_mut(layer)) {
            lines.resize(layer.annotation.spans.len(), self.line);
            lines.push(line);
            layer.annotation.spans.push(span);
        }
    }

    /// Gives a person a version of the layer, and adds to it any span, with its line.
    pub(crate) fn add_to_version(&mut self, person: &str, layer: &str, span: Option<(Span, u64)>) {
        let version = self.document.versions.entry(person.into()).or_default().entry(layer.into());
        let spans = &mut version.or_default().annotation.spans;
        if let Some((span, line)) = span {
            let lines = self.lines.entry(version_key(person, layer)).or_default();
            lines.resize(spans.len(), self.line);
            lines.push(line);
            spans.push(span);
        }
    }

    /// Makes the work of the only person that the files name the document's own layers.
    pub(crate) fn adopt_versions(&mut self) {
        for (person, layers) in std::mem::take(&mut self.document.versions) {
            for (name, layer) in layers {
                let lines = self.lines.remove(&version_key(&person, &name));
                self.lines.insert(name.clone(), lines.unwrap_or_default());
                self.document.layers.insert(name, layer);
            }
        }
    }

    /// `message` says what is wrong, then `; ` and the remedy.
    pub(crate) fn note(
        &mut self,
        kind: FindingKind,
        outcome: Outcome,
        line: u64,
        value: &str,
        message: &str,
    ) {
        self.findings.push(Finding::new(kind, outcome, line, value, message));
    }

    /// A link as a file gives it; an empty one is none. An `Err` has been noted, and its mention is to be left out.
    pub(crate) fn link(&mut self, given: &str, line: u64) -> Result<Option<Link>, ()> {
        let link = Some(given).filter(|given| !given.trim().is_empty()).map(Link::parse).transpose();
        link.map_err(|error| {
            self.note(FindingKind::MalformedLink, Outcome::SetAside, line, given, &error.to_string())
        })
    }

    /// Its layers become this person's version.
    pub(crate) fn make_version_of(&mut self, person: &str) {
        for (name, layer) in std::mem::take(&mut self.document.layers) {
            let lines = self.lines.remove(&name).unwrap_or_default();
            self.lines.insert(version_key(person, &name), lines);
            self.document.versions.entry(person.into()).or_default().insert(name, layer);
        }
    }

    /// The file and line of a layer's span.
    pub fn place_of(&self, layer: &str, span: usize) -> (&str, u64) {
        let line = self.lines.get(layer).and_then(|lines| lines.get(span));
        (self.annotations_file.as_deref().unwrap_or(&self.file), line.copied().unwrap_or(self.line))
    }

    /// The record, unless some part of it was set aside.
    pub fn whole(self) -> Result<Record, Fault> {
        match self.findings.iter().find(|finding| finding.outcome == Outcome::SetAside) {
            Some(finding) => Err(finding.into()),
            None => Ok(self),
        }
    }

    /// Gives its findings the place that they lack.
    pub(crate) fn locate_findings(&mut self) {
        for finding in &mut self.findings {
            if finding.file.is_empty() {
                finding.file = self.annotations_file.as_ref().unwrap_or(&self.file).clone();
            }
            finding.document.clone_from(&self.document.id);
        }
    }
}
