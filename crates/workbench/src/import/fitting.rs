//! Fits a file's annotations to a layer's schema. A mention that the layer cannot take is set aside; a kind of
//! thing that it has no place for, such as arcs, is left out with one note.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use goldlens_formats::{Finding, FindingKind, Outcome};
use goldlens_model::{
    Annotation, Feature, FeatureKind, IndexedText, Range, Schema, Span, Style, limits, validate,
};

use super::checking::is_indivisible;
use super::labelling::Labelling;
use super::sharing::positions;
use super::{ImportAs, ImportLabelSet};

/// How often the files use each name in one layer.
pub(super) type Census = BTreeMap<(ImportLabelSet, String), u64>;

pub(super) struct Fitting<'a> {
    pub labelling: Labelling<'a>,
    /// What has been noted as left out, in the whole import.
    pub left_out: &'a mut BTreeSet<String>,
    pub census: Option<&'a mut Census>,
    /// Each with the index of its span, as the file had them. Their places have yet to be filled in.
    pub findings: Vec<(usize, Finding)>,
    /// Where something was set aside.
    pub spoiled: Vec<Range>,
}

impl Fitting<'_> {
    pub fn fit(
        &mut self,
        schema: &mut Arc<Schema>,
        text: &IndexedText,
        annotation: &mut Annotation,
    ) -> Result<(), String> {
        self.leave_out_kinds(schema, annotation);
        let (mut gone, kind) = (BTreeSet::new(), self.labelling.options.kind);
        for (index, span) in annotation.spans.iter_mut().enumerate() {
            if !schema.fragments && has_only_blank_gaps(text, span) {
                span.fragments.clear();
            }
            span.parts.take_if(|_| kind != ImportAs::Gold && kind != ImportAs::Tests);
            if !self.adopt_names(schema, index, span)? {
                gone.insert(index);
            }
        }
        self.adopt_arcs(schema, annotation, &gone)?;
        // Other layers are checked unit by unit.
        if !is_indivisible(schema) {
            self.gather_links(text, &mut annotation.spans, &mut gone);
            if !gone.is_empty() || !validate(schema, text, text.range(), annotation).is_empty() {
                self.set_misfits_aside(schema, text, &annotation.spans, &mut gone);
            }
        }
        if !gone.is_empty() {
            self.spoiled.extend(gone.iter().map(|index| annotation.spans[*index].range()));
            let mut stays = (0..).map(|index| !gone.contains(&index));
            annotation.retain_spans(|_| stays.next() == Some(true));
        }
        Ok(())
    }

    fn set_misfits_aside(
        &mut self,
        schema: &Schema,
        text: &IndexedText,
        spans: &[Span],
        gone: &mut BTreeSet<usize>,
    ) {
        let may_overlap = self.labelling.options.kind == ImportAs::Suggestions;
        for (index, message) in misfits(schema, text, spans, gone, may_overlap) {
            let words = text.slice(spans[index].range()).unwrap_or_default();
            let remedy = if message.contains("; ") { "" } else { "; mend or remove it" };
            self.set_aside(index, FindingKind::BadAnnotation, words, &format!("{message}{remedy}"));
            gone.insert(index);
        }
    }

    /// Whether the layer takes all the span's labels and tags. Only the first that it does not take is a finding.
    fn adopt_names(
        &mut self,
        schema: &mut Arc<Schema>,
        index: usize,
        span: &mut Span,
    ) -> Result<bool, String> {
        let before = self.findings.len();
        for label in span.parts.iter_mut().flatten().map(|part| &mut part.label).chain([&mut span.label]) {
            self.adopt(schema, &ImportLabelSet::Spans, index, label)?;
        }
        for (name, value) in &mut span.features {
            let set = || ImportLabelSet::Tags(name.clone());
            match (schema.feature(name).map(|spec| spec.kind), value) {
                (Some(FeatureKind::Tag), Feature::Text(tag)) => self.adopt(schema, &set(), index, tag)?,
                (Some(FeatureKind::Segments), Feature::Segments(segments)) => {
                    let set = set();
                    segments
                        .iter_mut()
                        .try_for_each(|segment| self.adopt(schema, &set, index, &mut segment.tag))?
                }
                _ => {}
            }
        }
        self.findings.truncate(before + 1);
        Ok(self.findings.len() == before)
    }

    /// An arc whose label the layer does not take is left out. It spoils its ends, as does one to a span that is `gone`.
    fn adopt_arcs(
        &mut self,
        schema: &mut Arc<Schema>,
        annotation: &mut Annotation,
        gone: &BTreeSet<usize>,
    ) -> Result<(), String> {
        if annotation.arcs.is_empty() {
            return Ok(());
        }
        let (given, mut taken) = (std::mem::take(&mut annotation.arcs), Vec::new());
        let (positions, set) = (positions(annotation), ImportLabelSet::Arcs);
        for mut arc in given {
            let ends = [&arc.to, &arc.from].map(|end| positions.get(end.as_str()).copied());
            let is_mapped_whole = self.labelling.mapped(schema, &set, &arc.label).is_some();
            let base = if is_mapped_whole { &arc.label } else { schema.split_subtype(&arc.label).0 };
            let subtype = arc.label.split_off(base.len());
            let before = self.findings.len();
            self.adopt(schema, &set, ends[0].or(ends[1]).unwrap_or(usize::MAX), &mut arc.label)?;
            arc.label.push_str(&subtype);
            let is_taken = self.findings.len() == before;
            if !is_taken || ends.iter().flatten().any(|end| gone.contains(end)) {
                self.spoiled.extend(ends.into_iter().flatten().map(|end| annotation.spans[end].range()));
            }
            taken.extend(is_taken.then_some(arc));
        }
        annotation.arcs = taken;
        Ok(())
    }

    fn adopt(
        &mut self,
        schema: &mut Arc<Schema>,
        set: &ImportLabelSet,
        span: usize,
        name: &mut String,
    ) -> Result<(), String> {
        if let Some(census) = &mut self.census {
            *census.entry((set.clone(), name.clone())).or_default() += 1;
        }
        if let Some(message) = self.labelling.adopt(schema, set, name)? {
            self.set_aside(span, FindingKind::UnknownLabel, name, &message);
        }
        Ok(())
    }

    /// Mentions that differ only in their links are one, which accepts each of them.
    fn gather_links(&mut self, text: &IndexedText, spans: &mut [Span], gone: &mut BTreeSet<usize>) {
        if spans.is_sorted_by(|a, b| a.start < b.start)
            || !matches!(self.labelling.options.kind, ImportAs::Gold | ImportAs::Tests)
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
