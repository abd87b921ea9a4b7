//! Prepares one document: its layers are matched and fitted, and then it is segmented and cut into units.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use goldlens_formats::{Fault, Finding, FindingKind, Outcome, Record, Source};
use goldlens_model::{
    Annotation, Document, DocumentLayer, IndexedText, Range, Schema, Span, UnitKind, limits, words,
};
use sha2::{Digest, Sha256};

use super::ImportAs;
use super::checking::{Checked, Imported, Target, is_indivisible};
use super::cutting::{extents, fit_units};
use super::fitting::Fitting;
use super::labelling::Labelling;
use super::preparing::Preparer;
use super::sharing::Reach;
use crate::documents::KeptContent;
use crate::passages::{self, Passage};
use crate::routing::routing_language;

type Layers = BTreeMap<String, DocumentLayer>;

pub(super) struct Prepared {
    pub file: String,
    pub line: u64,
    /// Without its layers, and what is kept.
    pub document: Document,
    pub digest: Vec<u8>,
    pub passages: Vec<Passage>,
    pub kept: Option<KeptContent>,
    /// One for each of the project's layers, in order.
    pub layers: Vec<PreparedLayer>,
    /// The units that are set aside, if the document is new.
    pub findings: Vec<Finding>,
}

pub(super) struct PreparedLayer {
    /// People per unit.
    pub wanted: u32,
    /// Each with its gold, in stored form.
    pub units: Vec<(Range, Option<String>)>,
    /// The file's annotations, or each person's, since a document that is stored already may be cut differently.
    pub imported: Vec<Imported>,
    pub schema: Arc<Schema>,
}

impl Preparer {
    /// `findings` ends with the reader's own, from `from` on.
    pub(super) fn prepare(
        &mut self,
        mut record: Record,
        findings: &mut Vec<Finding>,
        from: usize,
    ) -> Result<Prepared, Fault> {
        let (id, file, line) = (record.document.id.clone(), record.file.clone(), record.line);
        let fault = |message| document_fault(&file, line, &id, message);
        let lost_rows = lost_rows(&record, &findings[from..]);
        let mut lacking =
            findings[from..].iter().filter(|finding| finding.outcome == Outcome::SetAside).count();
        let mut document = std::mem::take(&mut record.document);
        document.language = document.language.or_else(|| self.options.language.clone());
        document.partition = document.partition.or_else(|| self.options.partition.clone());

        let mut imported: Vec<Vec<Imported>> = self.layers.iter().map(|_| Vec::new()).collect();
        let people = self.annotations_of(&mut document, &record).map_err(fault)?;
        let text = IndexedText::new(&document.text);
        for (person, layers) in people {
            for (at, name, layer) in self.matched(layers, &record, findings).map_err(fault)? {
                let before = findings.len();
                let mut own = self.fitted(at, (&record, &name), &text, layer, findings).map_err(fault)?;
                findings[before..].iter_mut().for_each(|finding| finding.document.clone_from(&id));
                if !is_indivisible(&own.schema) {
                    lacking +=
                        findings[before..].iter().filter(|found| found.outcome == Outcome::SetAside).count();
                } else if !own.schema.constraints.every_word {
                    own.spoiled.extend(&lost_rows);
                }
                imported[at].push(Imported { person: person.clone(), document: id.clone(), ..own });
            }
        }
        // What the gold lacks must not pass for "nothing there". In other layers, such a unit is not gold.
        let has_mentions = imported.iter().flatten().any(|own| !is_indivisible(&own.schema));
        if lacking > 0 && has_mentions && self.options.kind == ImportAs::Gold {
            document.meta.insert("mentions_set_aside".into(), lacking.into());
        }
        self.segment(&mut document, &imported);

        let (text, mut layers, mut set_aside) = (IndexedText::new(&document.text), Vec::new(), Vec::new());
        for (at, imported) in imported.into_iter().enumerate() {
            layers.push(self.cut(at, &document, &text, imported, &mut set_aside).map_err(fault)?);
        }
        let passages = passages::split(&document, &text);
        let kept = KeptContent::of(&std::mem::take(&mut document.kept));
        let digest = digest_of(&document.text);
        Ok(Prepared { file, line, document, digest, passages, kept, layers, findings: set_aside })
    }

    /// By person, their layers under the file's names. Annotations that are not versions are nobody's.
    fn annotations_of(
        &self,
        document: &mut Document,
        record: &Record,
    ) -> Result<Vec<(String, Layers)>, String> {
        let own = std::mem::take(&mut document.layers);
        let mut versions = std::mem::take(&mut document.versions);
        if self.options.kind == ImportAs::Versions {
            if versions.is_empty() {
                versions.insert(Source::in_memory(record.place_of("", 0).0, []).stem().into(), own);
            }
            let named = |(name, layers): (String, _)| {
                (self.options.map_annotators.get(&name).cloned().unwrap_or(name), layers)
            };
            return Ok(versions.into_iter().map(named).collect());
        } else if own.is_empty() && versions.len() > 1 {
            let people = versions.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
            return Err(format!(
                "it holds several people's annotations ({people}); import it with --as versions"
            ));
        }
        Ok(vec![(
            String::new(),
            if own.is_empty() { versions.into_values().next().unwrap_or_default() } else { own },
        )])
    }

    /// The file's layers that the project's take: each with the place of that one, and its own name.
    fn matched(
        &mut self,
        mut found: Layers,
        record: &Record,
        findings: &mut Vec<Finding>,
    ) -> Result<Vec<(usize, String, DocumentLayer)>, String> {
        let names: Vec<&str> = found.keys().map(String::as_str).collect();
        let taken: Vec<_> =
            self.matching.pair(&names)?.into_iter().map(|name| name.map(String::from)).collect();
        let take = |(at, name): (usize, Option<String>)| {
            found.remove_entry(&name?).map(|(name, layer)| (at, name, layer))
        };
        let matched: Vec<_> = taken.into_iter().enumerate().filter_map(take).collect();
        self.has_matched |= !matched.is_empty();
        for (name, _) in found.into_iter().filter(|(_, layer)| layer.covered.as_deref() != Some(&[])) {
            if self.matching.lacks(&name) && self.left_out.insert(format!("layer {name}")) {
                let message = format!(
                    "the project has no layer \"{name}\"; left out, here and wherever else the files have it"
                );
                let finding = Finding::new(FindingKind::NotRead, Outcome::Kept, record.line, &name, &message);
                findings.push(Finding { file: record.file.clone(), ..finding });
            }
            self.unmatched.get_or_insert(name);
        }
        Ok(matched)
    }

    fn fitted(
        &mut self,
        at: usize,
        (record, name): (&Record, &str),
        text: &IndexedText,
        mut layer: DocumentLayer,
        findings: &mut Vec<Finding>,
    ) -> Result<Imported, String> {
        let (seat, schema, _) = &mut self.layers[at];
        let spans = layer.annotation.spans.iter().enumerate();
        let mut lines: Vec<_> =
            spans.map(|(index, span)| (span.start, record.place_of(name, index).1)).collect();
        lines.sort_unstable();
        let mut fitting = Fitting {
            labelling: Labelling {
                options: &self.options,
                layer: &seat.layer_name,
                base_version: seat.schema_version,
                schemas: &self.first_schemas,
            },
            left_out: &mut self.left_out,
            census: self.census.as_mut().map(|census| &mut census[at]),
            findings: Vec::new(),
            spoiled: Vec::new(),
        };
        fitting.fit(schema, text, &mut layer.annotation)?;
        self.links.record(&mut layer.annotation);
        findings.extend(fitting.findings.into_iter().map(|(span, finding)| {
            let (file, line) = record.place_of(name, span);
            Finding { file: file.into(), line: Some(line), ..finding }
        }));
        Ok(Imported {
            layer,
            schema: schema.clone(),
            name: seat.layer_name.clone(),
            person: String::new(),
            spoiled: fitting.spoiled,
            file: record.place_of(name, 0).0.into(),
            document: String::new(),
            lines: (record.line, lines),
        })
    }

    /// Where the file gives no sentences, they keep together what must lie in one. Where it gives no tokens,
    /// the words that it marks are tokens.
    fn segment(&self, document: &mut Document, imported: &[Vec<Imported>]) {
        let mut ties = Vec::new();
        for ((seat, ..), imported) in
            self.layers.iter().zip(imported).filter(|_| document.sentences.is_empty())
        {
            for Imported { layer, schema, spoiled, .. } in imported {
                match seat.unit {
                    UnitKind::Sentence => ties.extend(extents(&Reach::of(schema), layer)),
                    _ => ties.extend(layer.annotation.spans.iter().map(Span::range)),
                }
                ties.extend(spoiled.iter().filter(|_| !is_indivisible(schema)));
            }
        }
        let ties = ties.into_iter().filter(|tie| !tie.is_empty()).map(|tie| Span::new(tie, "")).collect();
        document
            .layers
            .insert(String::new(), DocumentLayer { annotation: Annotation::of_spans(ties), covered: None });
        let of_words = imported.iter().flatten().filter(|own| own.schema.constraints.every_word);
        let marked: Vec<_> =
            of_words.filter(|_| document.tokens.is_empty()).map(|own| &own.layer.annotation).collect();
        goldlens_segmenter::segment(document);
        document.layers.clear();
        if !marked.is_empty() {
            let words = words(&IndexedText::new(&document.text), &document.tokens, &marked);
            document.tokens =
                words.into_iter().map(|word| word.range).filter(|range| !range.is_empty()).collect();
            document.tokens.dedup_by(|token, last| token.start < last.end);
        }
    }

    fn cut(
        &self,
        at: usize,
        document: &Document,
        text: &IndexedText,
        imported: Vec<Imported>,
        set_aside: &mut Vec<Finding>,
    ) -> Result<PreparedLayer, String> {
        let ((seat, schema, team), kind) = (&self.layers[at], self.options.kind);
        let mut units = goldlens_segmenter::units(document, seat.unit);
        for own in imported.iter().filter(|_| kind != ImportAs::Suggestions) {
            units = fit_units(text, units, &Reach::of(schema), &own.layer);
        }
        if let Some(long) = units.iter().find(|range| range.len() > limits::UNIT_CHARS) {
            let (unit, most, layer) = (seat.unit.name(), limits::UNIT_CHARS, &seat.layer_name);
            return Err(format!(
                "the {unit} at {long} is longer than {most} characters; split the text, or give the layer {layer} a smaller unit"
            ));
        }
        let target =
            Target { text, units: &units, tokens: &document.tokens, tokens_in_file: &document.tokens };
        let mut gold = vec![None; units.len()];
        for own in &imported {
            // Suggestions and versions are checked as they are stored, which a preview never does.
            let Checked { bodies, findings, .. } = match kind {
                ImportAs::Suggestions | ImportAs::Versions if self.census.is_none() => continue,
                ImportAs::Suggestions => own.suggested(&target)?,
                _ => own.finished(&target)?,
            };
            set_aside.extend(findings);
            if matches!(kind, ImportAs::Gold | ImportAs::Tests) {
                gold = bodies;
            }
        }
        let wanted = match self.options.pilot {
            true => team.everyone(&routing_language(document.language.as_deref())),
            false => self.options.annotators.unwrap_or(2),
        };
        Ok(PreparedLayer {
            wanted,
            units: units.into_iter().zip(gold).collect(),
            imported,
            schema: schema.clone(),
        })
    }
}

/// Where the rows may belong that the reader set aside: with the spans of their line, or else anywhere.
fn lost_rows(record: &Record, findings: &[Finding]) -> Vec<Range> {
    let lost: Vec<&Finding> =
        findings.iter().filter(|finding| finding.outcome == Outcome::SetAside).collect();
    let mut on_line = HashMap::new();
    for (name, layer) in record.document.layers.iter().filter(|_| !lost.is_empty()) {
        for (index, span) in layer.annotation.spans.iter().enumerate() {
            let extent = on_line.entry(record.place_of(name, index)).or_insert(span.range());
            *extent = extent.union(span.range());
        }
    }
    let place = |finding: &&Finding| {
        let line = finding.line.filter(|line| *line != record.line)?;
        on_line.get(&(finding.file.as_str(), line)).copied()
    };
    lost.iter().map(place).collect::<Option<_>>().unwrap_or_else(|| vec![Range::of(&record.document.text)])
}

impl Prepared {
    /// A layer without units counts as one.
    pub fn unit_count(&self) -> usize {
        self.layers.iter().map(|layer| layer.units.len().max(1)).sum()
    }

    pub fn fault(&self, message: String) -> Fault {
        document_fault(&self.file, self.line, &self.document.id, message)
    }
}

pub(super) fn digest_of(text: &str) -> Vec<u8> {
    Sha256::digest(text)[..16].to_vec()
}

pub(super) fn document_fault(file: &str, line: u64, id: &str, message: String) -> Fault {
    Fault {
        file: file.into(),
        line: Some(line),
        message: format!("document \"{id}\": {message}"),
        fatal: false,
    }
}
