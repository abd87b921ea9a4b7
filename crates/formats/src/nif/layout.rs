//! Where a document's sentences and mentions stand in its text, whatever their offsets count from.

use std::borrow::Cow;
use std::collections::HashMap;

use goldlens_model::{IndexedText, Offset, Range};

use super::graph::{Graph, Node, Property};
use super::outline::{DEPTH, offset};
use crate::coverage::joined;
use crate::{Finding, FindingKind, Outcome};

pub struct Layout<'a> {
    graph: &'a Graph,
    root: usize,
    text: IndexedText<'a>,
    /// The file's line ends became CRLF after its offsets were counted.
    drops_returns: bool,
    /// By the position of their nodes, where the sentences really start.
    starts: HashMap<usize, Offset>,
}

impl<'a> Layout<'a> {
    pub fn new(graph: &'a Graph, root: usize, text: &'a str, drops_returns: bool) -> Layout<'a> {
        Layout { graph, root, text: IndexedText::new(text), drops_returns, starts: HashMap::new() }
    }

    pub fn words(&self, node: &Node) -> Option<Cow<'a, str>> {
        let words = self.graph.first(node, Property::Anchor).or(self.graph.first(node, Property::Text))?;
        Some(if self.drops_returns { words.replace("\r\n", "\n").into() } else { words.into() })
    }

    pub fn holds(&self, range: Range, words: Option<&str>) -> bool {
        self.text.slice(range).is_some_and(|there| words.is_none_or(|words| words == there))
    }

    /// What to add to the offsets of the node. They count from its context, unless its words show that they
    /// count from the start of the whole that this context is an excerpt of.
    pub fn origin(&self, at: usize, start: Offset, words: Option<&str>) -> Offset {
        let nodes = &self.graph.nodes;
        let begin =
            |at: usize| offset(self.graph, &nodes[at], Property::Begin).ok().flatten().unwrap_or_default();
        let parent = nodes[at].parent(at).unwrap_or(self.root);
        let mut origin = Offset::ZERO;
        let lineage = std::iter::successors(Some(parent), |at| nodes[*at].parent(*at)).take(DEPTH);
        for above in lineage.take_while(|above| *above != self.root) {
            if let Some(start) = self.starts.get(&above) {
                origin = origin + *start;
                break;
            }
            origin = origin + begin(above);
        }
        let Some(words) = words.filter(|_| begin(parent) > Offset::ZERO && start >= begin(parent)) else {
            return origin;
        };
        let fits = |origin: &Offset| self.holds(Range::of(words).shifted(start + *origin), Some(words));
        [origin, origin - begin(parent)].into_iter().find(fits).unwrap_or(origin)
    }

    /// The sentences in order, or none if they do not make up the text. One that is not at its offsets is
    /// looked for right after the one before it.
    pub fn sentences(&mut self, nodes: &[usize], findings: &mut Vec<Finding>) -> Vec<Range> {
        let graph = self.graph;
        let mut stated: Vec<(Option<Range>, usize)> =
            nodes.iter().map(|at| (self.stated(*at), *at)).collect();
        stated.sort_by_key(|(range, _)| range.map(Range::reading_order));
        let (mut sentences, mut end, mut moved) = (Vec::new(), Offset::ZERO, Vec::new());
        let is_blank = |text: &IndexedText, gap: (Offset, Offset)| {
            text.slice(gap.into()).is_some_and(|gap| gap.trim().is_empty())
        };
        for (range, at) in stated {
            let (node, words) = (&graph.nodes[at], self.words(&graph.nodes[at]));
            let right = range.filter(|range| {
                self.holds(*range, words.as_deref()) && is_blank(&self.text, (end, range.start))
            });
            let Some(range) = right.or_else(|| self.next_after(end, words.as_deref()?)) else {
                findings.push(unfit(node.line, graph.name(node)));
                return Vec::new();
            };
            moved.extend(right.is_none().then_some(node));
            self.starts.insert(at, range.start);
            sentences.extend((!range.is_empty()).then_some(range));
            end = range.end;
        }
        if let Some(last) = nodes.last().filter(|_| !is_blank(&self.text, (end, self.text.range().end))) {
            findings.push(unfit(graph.nodes[*last].line, graph.name(&graph.nodes[*last])));
            return Vec::new();
        }
        if let Some(first) = moved.first() {
            let message = format!("sentences are not at their offsets ({} in all); moved", moved.len());
            let name = graph.name(first);
            findings.push(Finding::new(
                FindingKind::BadAnnotation,
                Outcome::Mended,
                first.line,
                name,
                &message,
            ));
        }
        sentences
    }

    fn stated(&self, at: usize) -> Option<Range> {
        let node = &self.graph.nodes[at];
        let [start, end] =
            [Property::Begin, Property::End].map(|edge| offset(self.graph, node, edge).ok()?);
        Some(Range::from((start?, end?)).shifted(self.origin(at, start?, self.words(node).as_deref())))
    }

    fn next_after(&self, end: Offset, words: &str) -> Option<Range> {
        let (all, words) = (self.text.as_str(), words.trim());
        let rest = all[self.text.byte(end)?..].trim_start();
        let start = self.text.offset_of_byte(all.len() - rest.len());
        (rest.starts_with(words) && !words.is_empty()).then(|| Range::of(words).shifted(start))
    }
}

/// No sentence may end inside a mention.
pub fn joined_across(mut sentences: Vec<Range>, mentions: impl Iterator<Item = Range>) -> Vec<Range> {
    if !sentences.is_empty() {
        sentences.extend(mentions.filter(|mention| !mention.is_empty()));
    }
    joined(sentences)
}

fn unfit(line: u64, name: &str) -> Finding {
    let message =
        "the sentences do not make up the text, so they are found afresh; mend their offsets to keep them";
    Finding::new(FindingKind::NotRead, Outcome::Kept, line, name, message)
}
