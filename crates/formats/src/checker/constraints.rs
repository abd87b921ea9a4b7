//! Reports what breaks the constraints of a layer that is named after a kind. The model's `validate` judges one
//! unit by a project's labels, and stops at the first faulty arc; a file has neither, and needs every fault told.

use std::sync::LazyLock;

use goldlens_model::{Annotation, Document, DocumentLayer, IndexedText, LayerKind, Range, Schema, Span};

use super::Notes;
use crate::coverage::Coverage;
use crate::fault::excerpt;
use crate::{FindingKind, Outcome, QuickMap};

/// The preset of a layer with this name, unless it is one of entities, which has no constraints.
pub(super) fn preset_of(name: &str) -> Option<&'static Schema> {
    static PRESETS: LazyLock<[Schema; 7]> = LazyLock::new(|| LayerKind::ALL.map(Schema::of_kind));
    PRESETS.iter().find(|schema| schema.kind.name() == name && schema.kind != LayerKind::Entities)
}

struct Review<'a, 'n> {
    schema: &'a Schema,
    text: &'a IndexedText<'a>,
    spans: &'a [Span],
    notes: &'a mut Notes<'n>,
}

/// The arcs at one span.
#[derive(Clone, Copy, Default)]
struct Ends {
    leaving: usize,
    arriving: usize,
    /// `None` for the root too.
    head: Option<usize>,
}

pub(super) fn review(
    schema: &Schema,
    text: &IndexedText,
    document: &Document,
    DocumentLayer { annotation, covered }: &DocumentLayer,
    notes: &mut Notes,
) {
    let mut review = Review { schema, text, spans: &annotation.spans, notes };
    if schema.constraints.flat {
        review.words(&document.tokens, covered.as_deref());
    }
    let ends = review.references(annotation);
    review.each_span(&ends);
    if schema.constraints.tree {
        review.trees(&document.sentences, &ends);
    }
}

impl Review<'_, '_> {
    fn place(&self, range: Range) -> String {
        match range.is_empty() {
            true => format!("the gap at {}", range.start),
            false => format!("{} ({range})", excerpt(self.text.slice(range).unwrap_or_default())),
        }
    }

    fn say(&mut self, span: Option<usize>, value: &str, message: &str) {
        let message = format!("in {}, {message}", self.schema.kind.name());
        self.notes.add(
            span.unwrap_or(usize::MAX),
            FindingKind::BrokenConstraint,
            Outcome::Kept,
            value,
            &message,
        );
    }

    fn blame(&mut self, span: usize, fault: &str) {
        let (range, text) = (self.spans[span].range(), self.text);
        self.say(
            Some(span),
            text.slice(range).unwrap_or_default(),
            &format!("{} {fault}", self.place(range)),
        );
    }

    /// Other labels are for an import to map or refuse.
    fn is_known(&self, span: usize) -> bool {
        self.schema.labels.iter().any(|label| label.name == self.spans[span].label)
    }

    fn words(&mut self, tokens: &[Range], covered: Option<&[Range]>) {
        let spans = self.spans;
        let mut order: Vec<usize> = (0..spans.len()).collect();
        order.sort_by_key(|&at| spans[at].range());
        for pair in order.windows(2) {
            let (before, range) = (spans[pair[0]].range(), spans[pair[1]].range());
            if before != range && before.overlaps(range) && self.is_known(pair[1]) {
                self.blame(
                    pair[1],
                    &format!("overlaps {}; give each word its own token", self.place(before)),
                );
            }
        }
        if !order.iter().all(|&at| self.is_known(at)) {
            return;
        }
        let (coverage, mut next, mut was_bare) = (covered.map(Coverage::new), 0, false);
        for &token in tokens {
            next += order[next..].iter().take_while(|&&at| spans[at].end <= token.start).count();
            let is_bare = order.get(next).is_none_or(|&at| !spans[at].range().overlaps(token))
                && coverage.as_ref().is_none_or(|coverage| coverage.position(token).is_some());
            if is_bare && !was_bare {
                let message = "is not annotated; add its word, or leave its sentence out of \"covered\"";
                let words = self.text.slice(token).unwrap_or_default();
                self.say(order.get(next).copied(), words, &format!("{} {message}", self.place(token)));
            }
            was_bare = is_bare;
        }
    }

    fn references(&mut self, Annotation { spans, arcs, chains }: &Annotation) -> Vec<Ends> {
        let mut ends = vec![Ends::default(); spans.len()];
        if arcs.is_empty() && chains.is_empty() {
            return ends;
        }
        let mut index_of = QuickMap::with_capacity_and_hasher(spans.len(), Default::default());
        index_of.extend(spans.iter().enumerate().filter_map(|(at, span)| Some((span.id.as_deref()?, at))));
        let Schema { referents, constraints: rules, .. } = self.schema;
        for (at, arc) in arcs.iter().enumerate() {
            // A tree's arcs mostly come in the order of their words.
            let is_in_step = spans.get(at).is_some_and(|span| span.id.as_ref() == Some(&arc.to));
            let to = if is_in_step { Some(at) } else { index_of.get(&*arc.to).copied() };
            let from = index_of.get(&*arc.from).copied();
            from.into_iter().for_each(|from| ends[from].leaving += 1);
            to.into_iter()
                .for_each(|to| ends[to] = Ends { arriving: ends[to].arriving + 1, head: from, ..ends[to] });
            let both = [(from, &arc.from), (to, &arc.to)];
            let from_label = from.map_or(&arc.from, |at| &spans[at].label);
            let to_label = to.map_or(&arc.to, |at| &spans[at].label);
            if let Some((_, end)) = both.iter().find(|(at, end)| at.is_none() && !referents.contains(end)) {
                let others: String = referents.iter().map(|name| format!(" or {name}")).collect();
                let message = format!("an arc ends at {}; give it the id of a span{others}", excerpt(end));
                self.say(to.or(from), end, &message);
            } else if let Some(at) = to.or(from)
                && (!rules.allows_arc(&arc.label, from_label, to_label) || rules.tree && to.is_none())
                && from.into_iter().chain(to).all(|at| self.is_known(at))
            {
                self.blame(
                    at,
                    &format!("has an arc from {from_label} to {to_label}; turn it round, or remove it"),
                );
            }
        }
        let mut is_chained = vec![false; spans.len()];
        for id in chains.iter().flat_map(|chain| &chain.spans) {
            match index_of.get(id.as_str()) {
                None => {
                    self.say(None, id, &format!("a chain names {}; give it the id of a span", excerpt(id)))
                }
                Some(&at) if is_chained[at] => {
                    self.blame(at, "is in a chain twice, or in two; keep it in one")
                }
                Some(&at) => is_chained[at] = true,
            }
        }
        ends
    }

    fn each_span(&mut self, ends: &[Ends]) {
        let Schema { features, constraints: rules, .. } = self.schema;
        let required: Vec<_> = features.iter().filter(|spec| spec.required).collect();
        for (at, (span, &Ends { leaving, arriving, .. })) in self.spans.iter().zip(ends).enumerate() {
            let lacking =
                required.iter().find(|spec| span.features.get(&spec.name).is_none_or(|it| it.is_empty()));
            let fault = match lacking {
                Some(spec) => format!("has no {}; add that feature", spec.name),
                None if rules.tree && arriving == 0 => "has no head; give it one".into(),
                None if rules.tree && arriving > 1 => format!("has {arriving} heads; keep one"),
                None if rules.one_arc_from.contains(&span.label) && leaving != 1 => {
                    format!("points to {leaving} things; give it one arc")
                }
                None if rules.is_attached(span) && leaving + arriving == 0 => {
                    format!("is marked as {}, and no arc reaches it; add one, or remove the span", span.label)
                }
                None => continue,
            };
            if self.is_known(at) {
                self.blame(at, &fault);
            }
        }
    }

    /// Without `sentences`, nothing tells a second root from the root of the next sentence.
    fn trees(&mut self, sentences: &[Range], ends: &[Ends]) {
        let spans = self.spans;
        let mut latest = 0;
        let sentence_of = spans.iter().map(|span| {
            if !sentences.get(latest).is_some_and(|it| (it.start..it.end).contains(&span.start)) {
                latest = sentences.partition_point(|sentence| sentence.end <= span.start);
            }
            latest
        });
        let sentence_of: Vec<usize> = sentence_of.collect();
        let mut roots = vec![None; sentences.len()];
        let mut reached_from = vec![usize::MAX; spans.len()];
        for (start, end) in ends.iter().enumerate().filter(|(_, end)| end.arriving > 0) {
            let sentence = sentence_of[start];
            if end.head.is_some_and(|head| sentence_of[head] != sentence) {
                self.blame(
                    start,
                    "has its head in another sentence; join the sentences, or choose another head",
                );
            } else if end.head.is_none()
                && let Some(first) = roots.get_mut(sentence).and_then(|root| root.replace(start))
            {
                let first = self.place(spans[first].range());
                self.blame(
                    start,
                    &format!("and {first} are both the root of their sentence; give one a head"),
                );
            }
            let mut at = Some(start);
            while let Some(word) = at.filter(|&word| reached_from[word] == usize::MAX) {
                (reached_from[word], at) = (start, ends[word].head);
                if let Some(again) = at.filter(|&head| reached_from[head] == start) {
                    self.blame(again, "depends on itself; give a word of that cycle another head");
                }
            }
        }
    }
}
