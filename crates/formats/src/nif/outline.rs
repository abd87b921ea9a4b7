//! Sorts the graph's strings into documents: which have a text of their own, and which lie in which.

use std::collections::{BTreeMap, HashMap, HashSet};

use goldlens_model::Offset;

use super::graph::{Graph, Node, Property};

/// Strings in strings, as in document, section, paragraph, sentence and mention.
pub const DEPTH: usize = 8;
/// A text is put together from its sentences only where no more than white space can lie between them.
const WIDEST_GAP: usize = 8;

/// A document, as positions of nodes.
#[derive(Default)]
pub struct Context {
    pub node: usize,
    /// The text, where the file gives only that of its sentences.
    pub rebuilt: Option<String>,
    pub sentences: Vec<usize>,
    pub mentions: Vec<usize>,
}

/// The documents in the order of the file, and the mentions that belong to none.
pub fn outline(graph: &Graph) -> (Vec<Context>, Vec<usize>) {
    let nodes = &graph.nodes;
    let mut rebuilt = rebuilt_texts(graph);
    let has_text = |at: &usize| nodes[*at].has(Property::Text) || rebuilt.contains_key(at);
    let lineage =
        |at: usize| std::iter::successors(Some(at), |at: &usize| nodes[*at].parent(*at)).take(DEPTH);
    let roots: Vec<Option<usize>> = (0..nodes.len()).map(|at| lineage(at).filter(has_text).last()).collect();
    let is_root = |at: &usize| roots[*at] == Some(*at);
    let mut contexts: BTreeMap<usize, Context> = (0..nodes.len())
        .filter(is_root)
        .map(|node| (node, Context { node, rebuilt: rebuilt.remove(&node), ..Context::default() }))
        .collect();
    // A string that names no context belongs to the only one whose IRI it shares up to the `#`.
    let mut by_base: HashMap<&str, Option<usize>> = HashMap::new();
    for root in contexts.keys() {
        by_base.entry(base(graph, &nodes[*root])).and_modify(|only| *only = None).or_insert(Some(*root));
    }
    let units: HashSet<usize> = nodes.iter().flat_map(Node::units).collect();
    let mut strays = Vec::new();
    for (at, node) in nodes.iter().enumerate().filter(|(at, _)| !units.contains(at)) {
        let by_name = || *by_base.get(base(graph, node)).filter(|_| node.parent(at).is_none())?;
        // A mention of the whole text shares its IRI with the context.
        let is_mention = node.has(Property::Entity)
            || (!is_root(&at) && (node.is_phrase || node.has(Property::Class) || node.has(Property::Unit)));
        let Some(context) = roots[at].or_else(by_name).and_then(|root| contexts.get_mut(&root)) else {
            strays.extend((is_mention || node.has(Property::Text)).then_some(at));
            continue;
        };
        context.mentions.extend(is_mention.then_some(at));
        let is_part = node.has(Property::Text) && !node.is_passage && !is_mention;
        context.sentences.extend((!is_root(&at) && (node.is_sentence || is_part)).then_some(at));
    }
    let mut contexts: Vec<Context> = contexts.into_values().collect();
    contexts.sort_by_key(|context| nodes[context.node].line);
    for Context { sentences, .. } in &mut contexts {
        if sentences.iter().any(|at| nodes[*at].is_sentence) {
            sentences.retain(|at| nodes[*at].is_sentence);
        }
    }
    (contexts, strays)
}

/// `Begin` or `End`: the node's own, or else the one in its IRI. An `Err` holds a value that is no offset.
pub fn offset<'g>(graph: &'g Graph, node: &Node, edge: Property) -> Result<Option<Offset>, &'g str> {
    if let Some(value) = graph.first(node, edge) {
        return value.trim().parse().ok().filter(|at| *at >= 0).map(|at| Some(Offset(at))).ok_or(value);
    }
    let in_name = || {
        let (_, range) = graph.name(node).rsplit_once('#')?;
        let range = range.strip_prefix("char=").or(range.strip_prefix("offset_"))?;
        range.split([',', '_']).nth(usize::from(edge == Property::End))?.parse().ok().filter(|at| *at >= 0)
    };
    Ok(in_name().map(Offset))
}

fn base<'g>(graph: &'g Graph, node: &Node) -> &'g str {
    graph.name(node).split('#').next().unwrap_or_default()
}

/// By the position of each context that has no text, but whose parts make one up.
fn rebuilt_texts(graph: &Graph) -> HashMap<usize, String> {
    let mut parts: HashMap<usize, Vec<(Option<Offset>, &str)>> = HashMap::new();
    for (at, node) in graph.nodes.iter().enumerate() {
        if let (Some(text), Some(parent)) = (graph.first(node, Property::Text), node.parent(at))
            && graph.nodes[parent].has(Property::End)
            && !graph.nodes[parent].has(Property::Text)
            && graph.nodes[parent].parent(parent).is_none()
        {
            parts
                .entry(parent)
                .or_default()
                .push((offset(graph, node, Property::Begin).ok().flatten(), text));
        }
    }
    let joined = |(parent, mut parts): (usize, Vec<(Option<Offset>, &str)>)| {
        parts.sort();
        let (mut text, mut end) = (String::new(), Offset::ZERO);
        for (start, part) in parts {
            let gap = (start? - end).index().filter(|gap| *gap <= WIDEST_GAP)?;
            text.extend(std::iter::repeat_n(" ", gap).chain([part]));
            end = start? + Offset::end_of(part);
        }
        Some((parent, text))
    };
    parts.into_iter().filter_map(joined).collect()
}
