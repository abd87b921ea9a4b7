//! Fits a file's annotations to a layer's schema. A mention that the layer cannot take is set aside; a kind of
//! thing that it has no place for, such as arcs, is left out with one note.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use goldlens_formats::{Finding, FindingKind, Outcome, likely_label};
use goldlens_model::{Annotation, IndexedText, Range, Schema, Span, Style, limits, validate};

use super::{ImportAs, ImportOptions};
use crate::LabelChange;
use crate::projects::relabelled;

pub(super) struct Fitting<'a> {
    pub options: &'a ImportOptions,
    /// The version that labels are added to.
    pub base_version: u32,
    /// What has been noted as left out, in the whole import.
    pub left_out: &'a mut BTreeSet<String>,
    /// Each with the index of its span, as the file had them. Their places have yet to be filled in.
    pub findings: Vec<(usize, Finding)>,
}

impl Fitting<'_> {
    pub fn fit(
        &mut self,
        schema: &mut Arc<Schema>,
        text: &IndexedText,
        annotation: &mut Annotation,
    ) -> Result<(), String> {
        self.leave_out_kinds(schema, annotation);
        let mut gone = BTreeSet::new();
        for (index, span) in annotation.spans.iter_mut().enumerate() {
            if !schema.fragments && has_only_blank_gaps(text, span) {
                span.fragments.clear();
            }
            span.parts
                .take_if(|_| self.options.kind != ImportAs::Gold && self.options.kind != ImportAs::Tests);
            for label in span.parts.iter_mut().flatten().map(|part| &mut part.label).chain([&mut span.label])
            {
                if let Some(message) = self.adopt(schema, label)?.filter(|_| gone.insert(index)) {
                    self.set_aside(index, FindingKind::UnknownLabel, label, &message);
                }
            }
        }
        self.gather_links(text, &mut annotation.spans, &mut gone);
        let may_overlap = self.options.kind == ImportAs::Suggestions;
        if !gone.is_empty() || !validate(schema, text, text.range(), annotation).is_empty() {
            for (index, message) in misfits(schema, text, &annotation.spans, &gone, may_overlap) {
                let words = text.slice(annotation.spans[index].range()).unwrap_or_default();
                let remedy = if message.contains("; ") { "" } else { "; mend or remove it" };
                self.set_aside(index, FindingKind::BadAnnotation, words, &format!("{message}{remedy}"));
                gone.insert(index);
            }
            let mut stays = (0..).map(|index| !gone.contains(&index));
            annotation.retain_spans(|_| stays.next() == Some(true));
        }
        Ok(())
    }

    /// Mentions that differ only in their links are one, which accepts each of them.
    fn gather_links(&mut self, text: &IndexedText, spans: &mut [Span], gone: &mut BTreeSet<usize>) {
        if spans.is_sorted_by(|a, b| a.start < b.start)
            || !matches!(self.options.kind, ImportAs::Gold | ImportAs::Tests)
        {
            return;
        }
        let mut first_at = BTreeMap::new();
        for index in 0..spans.len() {
            let span = spans[index].clone();
            let Some(link) =
                span.link.clone().filter(|_| span.fragments.is_empty() && !gone.contains(&index))
            else {
                continue;
            };
            let first =
                &mut spans[*first_at.entry((span.start, span.end, span.label.clone())).or_insert(index)];
            if first.link.as_ref().is_some_and(|own| *own != link) && !first.other_links.contains(&link) {
                first.other_links.extend([link].into_iter().chain(span.other_links.clone()));
                let words = text.slice(span.range()).unwrap_or_default();
                let message = format!(
                    "\"{words}\" is marked again with another link; read as one mention that accepts both"
                );
                self.findings.push((
                    index,
                    Finding::new(FindingKind::DuplicateMention, Outcome::Mended, 0, words, &message),
                ));
                gone.insert(index);
            }
        }
    }

    fn leave_out_kinds(&mut self, schema: &Schema, annotation: &mut Annotation) {
        let mut kinds = Vec::new();
        if schema.arc_labels.is_empty() && !std::mem::take(&mut annotation.arcs).is_empty() {
            kinds.push("arcs".to_owned());
        }
        if !schema.chains && !std::mem::take(&mut annotation.chains).is_empty() {
            kinds.push("chains".to_owned());
        }
        for span in &mut annotation.spans {
            let lacking = span
                .features
                .extract_if(.., |name, _| schema.features.iter().all(|known| known.name != *name));
            kinds.extend(lacking.map(|(name, _)| format!("feature \"{name}\"")));
        }
        for kind in
            kinds.into_iter().filter(|kind| self.left_out.len() < 100 && self.left_out.insert(kind.clone()))
        {
            let message =
                format!("the layer has no {kind}; left out, here and wherever else the files have any");
            self.findings
                .push((usize::MAX, Finding::new(FindingKind::NotRead, Outcome::Kept, 0, &kind, &message)));
        }
    }

    /// Maps a label to one of the layer's, or adds it, as the options say. Otherwise gives the problem.
    fn adopt(&self, schema: &mut Arc<Schema>, label: &mut String) -> Result<Option<String>, String> {
        if let Some(mapped) = self.options.map_labels.get(label) {
            label.clone_from(mapped);
        }
        if schema.usable_labels().any(|known| known.name == *label) {
            return Ok(None);
        }
        let mut names = schema.label_names();
        let likely = likely_label(label, names.iter().map(String::as_str));
        let in_other_case = likely.filter(|known| known.to_lowercase() == label.to_lowercase());
        if label.is_empty() {
            return Ok(Some("the mention has no label; map it to one (--map-label '=…')".into()));
        } else if let Some(known) = in_other_case.filter(|_| self.options.add_labels) {
            // A layer cannot have both.
            *label = known.into();
            return Ok(None);
        } else if !self.options.add_labels {
            return Ok(Some(format!(
                "the label \"{label}\" is not one of the layer's ({}); map it to one (--map-label '{label}={}') or add it (--add-labels)",
                names.join(", "),
                likely.unwrap_or("…")
            )));
        }
        names.push(label.clone());
        let grown = relabelled(schema, &names.into_iter().map(LabelChange::named).collect::<Vec<_>>());
        *schema =
            Arc::new(Schema { version: self.base_version + 1, ..grown.map_err(|error| error.to_string())? });
        Ok(None)
    }

    fn set_aside(&mut self, span: usize, kind: FindingKind, value: &str, message: &str) {
        self.findings.push((span, Finding::new(kind, Outcome::SetAside, 0, value, message)));
    }
}

fn has_only_blank_gaps(text: &IndexedText, span: &Span) -> bool {
    let is_blank = |gap: Range| text.slice(gap).is_some_and(|gap| gap.trim().is_empty());
    span.fragments.windows(2).all(|pair| is_blank(Range { start: pair[0].end, end: pair[1].start }))
}

/// The spans that are invalid alone or, in reading order, beside those that are open where they start.
fn misfits(
    schema: &Schema,
    text: &IndexedText,
    spans: &[Span],
    gone: &BTreeSet<usize>,
    may_overlap: bool,
) -> Vec<(usize, String)> {
    let mut order: Vec<usize> = (0..spans.len()).filter(|index| !gone.contains(index)).collect();
    order.sort_by_key(|index| spans[*index].range().reading_order());
    let (mut open, mut found) = (Annotation::default(), Vec::new());
    for index in order {
        let span = &spans[index];
        open.spans
            .retain(|earlier| !may_overlap && (earlier.end > span.start || earlier.range() == span.range()));
        open.spans.truncate(limits::NESTING);
        open.spans.push(Span { id: None, ..span.clone() });
        if let Some(problem) = validate(schema, text, text.range(), &open).into_iter().next() {
            let remedy = if schema.style == Style::Min
                && problem.message.ends_with("twice")
                && open
                    .spans
                    .iter()
                    .filter(|other| (other.range(), &other.label) == (span.range(), &span.label))
                    .count()
                    == 1
            {
                "; keep one, or use a layer of the nested style"
            } else {
                ""
            };
            found.push((index, problem.message + remedy));
            open.spans.pop();
        }
    }
    found
}
