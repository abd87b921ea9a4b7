//! HEAD and DEPREL, to and from the arcs of a dependency layer.

use std::borrow::Cow;
use std::collections::{HashMap, VecDeque};

use goldlens_model::tag_sets::{RELATIONS, has};
use goldlens_model::vocabulary::ROOT;
use goldlens_model::{Annotation, Arc, Range};

use super::cuts;
use super::escapes::cell;
use super::morphology::{word, word_features};
use super::placement::Words;
use super::table::{BLANK, DEPREL, Found, HEAD, Table};
use crate::fault::excerpt;
use crate::losses::Losses;

/// The relation under its name in version 2 of UD.
#[inline]
fn modern(relation: &str) -> Cow<'_, str> {
    let (base, subtype) = cuts::before(relation, b':');
    let renamed = match base {
        "ROOT" => ROOT,
        "dobj" => "obj",
        "nsubjpass" => "nsubj:pass",
        "csubjpass" => "csubj:pass",
        "auxpass" => "aux:pass",
        "neg" => "advmod:neg",
        "mwe" => "fixed",
        "name" => "flat:name",
        "foreign" => "flat:foreign",
        "remnant" => "orphan",
        _ => return relation.into(),
    };
    format!("{renamed}{subtype}").into()
}

/// UD allows one subtype, in small Latin letters. Another scheme's relation stays as it is.
fn spelt(relation: &str) -> Cow<'_, str> {
    let is_plain = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_lowercase());
    let Some((base, rest)) =
        relation.split_once(':').filter(|(base, rest)| !is_plain(rest) && has(RELATIONS, base))
    else {
        return cell(relation, "_");
    };
    let subtype = rest.split(':').next().unwrap_or_default().to_lowercase();
    if is_plain(&subtype) { format!("{base}:{subtype}").into() } else { base.into() }
}

pub fn is_spelt_as_usual(relation: &str) -> bool {
    relation.bytes().all(|byte| byte.is_ascii_lowercase()) && matches!(modern(relation), Cow::Borrowed(_))
        || spelt(&modern(relation)) == relation
}

/// The head of each of a sentence's `words`, by number; or a row that keeps them from being a tree, and why.
pub fn heads(table: &Table, words: &[usize]) -> Result<Vec<usize>, (usize, String)> {
    let (mut heads, mut has_root) = (Vec::with_capacity(words.len()), false);
    for &at in words {
        let (head, relation) = (&*table.rows[at].cells[HEAD], &*table.rows[at].cells[DEPREL]);
        let is_root =
            relation.starts_with(['r', 'R']) && matches!(cuts::before(relation, b':').0, ROOT | "ROOT");
        let fault = match head.parse().ok().filter(|head| *head <= words.len()) {
            None => format!("the head {} is not a word of the sentence", excerpt(head)),
            Some(0) if has_root => "a second word has the head 0".into(),
            Some(number) if relation == "_" || is_root != (number == 0) => {
                format!("the relation {} does not suit the head {number}", excerpt(relation))
            }
            Some(number) => {
                has_root |= number == 0;
                heads.push(number);
                continue;
            }
        };
        return Err((at, fault));
    }
    let mut reached_from = vec![0; words.len() + 1];
    for start in 1..=words.len() {
        let mut at = start;
        while at != 0 && reached_from[at] == 0 {
            (reached_from[at], at) = (start, heads[at - 1]);
        }
        if reached_from[at] == start {
            return Err((words[at - 1], format!("word {at} depends on itself")));
        }
    }
    Ok(heads)
}

pub fn read(table: &Table, words: &[usize], heads: &[usize], found: &mut Found) {
    let before = found.rows.len();
    for (&at, &head) in words.iter().zip(heads) {
        let to = found.add(word(&table.rows[at], word_features(&table.rows[at])), at);
        let from = if head == 0 { ROOT.into() } else { String::new() };
        found.annotation.arcs.push(Arc {
            from,
            to,
            label: modern(&table.rows[at].cells[DEPREL]).into_owned(),
        });
    }
    let arcs = &mut found.annotation.arcs[before..];
    for (word, &head) in heads.iter().enumerate().filter(|(_, head)| **head > 0) {
        arcs[word].from = arcs[head - 1].to.clone();
    }
}

/// A word as the tree knows it, which may be cut otherwise than the rows are.
struct Node<'a> {
    row: usize,
    place: (Range, Option<u16>),
    head: Option<usize>,
    relation: &'a str,
}

fn nodes<'a>(layer: &'a Annotation, table: &Table, words: &Words) -> Vec<Node<'a>> {
    let arcs: HashMap<&String, &Arc> = layer.arcs.iter().map(|arc| (&arc.to, arc)).collect();
    let headed = layer.spans.iter().filter_map(|span| {
        Some((span, *arcs.get(span.id.as_ref()?)?, words.under(table, span.range(), span.morpheme)?.0))
    });
    let headed: Vec<_> = headed.collect();
    let index: HashMap<&String, usize> = headed.iter().enumerate().map(|(at, it)| (&it.1.to, at)).collect();
    let node = |&(span, arc, row): &(&'a goldlens_model::Span, &'a Arc, usize)| Node {
        row,
        place: (span.range(), span.morpheme),
        head: index.get(&arc.from).copied(),
        relation: &arc.label,
    };
    headed.iter().map(node).collect()
}

/// The trees that stayed in the kept rows.
fn kept_trees(kept: &Table) -> Annotation {
    let mut found = Found::default();
    for sentence in (0..kept.sentences.len()).filter(|&at| kept.sentences[at].keeps_tree) {
        let words = kept.words_of(sentence);
        heads(kept, &words).into_iter().for_each(|heads| read(kept, &words, &heads, &mut found));
    }
    found.annotation
}

/// Each sentence gets one tree or none, however its words and its ends have changed since the arcs were drawn.
pub fn write(
    table: &mut Table,
    kept: &Table,
    layer: Option<&Annotation>,
    keeps_spelling: bool,
    losses: &mut Losses,
) {
    let (words, old, none) = (Words::new(table), kept_trees(kept), Annotation::default());
    let sources = [layer.unwrap_or(&none), &old].map(|source| {
        let (nodes, mut members) = (nodes(source, table, &words), vec![Vec::new(); table.sentences.len()]);
        nodes.iter().enumerate().for_each(|(at, node)| members[table.rows[node.row].sentence].push(at));
        (nodes, members)
    });
    for sentence in 0..table.sentences.len() {
        let source = sources.iter().find(|(_, members)| !members[sentence].is_empty());
        let origin = table.sentences[sentence].origin;
        if source.is_none() && origin.is_some_and(|at| kept.sentences[at].keeps_tree) {
            continue;
        }
        let mut edges =
            source.map(|(nodes, members)| fitted(table, sentence, nodes, &members[sentence], losses));
        for at in table.words_of(sentence) {
            let edge = edges.as_mut().and_then(|edges| edges.remove(&at));
            let head = edge.map(|(head, _)| head.map_or(0, |head| table.rows[head].id.0));
            let cells = &mut table.rows[at].cells;
            cells[HEAD] = head.map_or(BLANK, |head| head.to_string().into());
            match edge {
                None => cells[DEPREL] = BLANK,
                Some((_, relation)) if keeps_spelling && modern(&cells[DEPREL]) == relation => {}
                Some((_, relation)) => {
                    cells[DEPREL] = spelt(relation).into_owned().into();
                    losses.add(
                        "shortens a relation that UD cannot spell",
                        usize::from(cells[DEPREL] != relation),
                    );
                }
            }
        }
    }
}

/// By row, the head's row and the relation. Going down from the root, no row can come to lie under itself.
fn fitted<'a>(
    table: &Table,
    sentence: usize,
    nodes: &[Node<'a>],
    members: &[usize],
    losses: &mut Losses,
) -> HashMap<usize, (Option<usize>, &'a str)> {
    let inner_head =
        |at: usize| nodes[at].head.filter(|&head| table.rows[nodes[head].row].sentence == sentence);
    let mut under: HashMap<Option<usize>, Vec<usize>> = HashMap::new();
    members.iter().for_each(|&at| under.entry(inner_head(at)).or_default().push(at));
    let mut tops = under.remove(&None).unwrap_or_default();
    tops.sort_by_key(|&at| (nodes[at].head.is_some(), nodes[at].row));
    let root = tops.first().map(|&top| nodes[top].row);
    let (mut queue, mut edges, mut guesses) = (VecDeque::from(tops), HashMap::new(), 0);
    let (mut reached, mut holders) = (Vec::new(), HashMap::new());
    while let Some(at) = queue.pop_front() {
        let Node { row, relation, place, .. } = nodes[at];
        let is_root = relation.split(':').next() == Some(ROOT);
        let edge = match inner_head(at) {
            Some(head) => (Some(nodes[head].row), if is_root { "dep" } else { relation }),
            None if Some(row) == root => {
                (None, if is_root || nodes[at].head.is_none() { relation } else { ROOT })
            }
            None => (root, if is_root { "parataxis" } else { relation }),
        };
        guesses += usize::from(edge.1 != relation);
        edges.entry(row).or_insert(edge);
        holders.entry(table.rows[row].token).or_insert(row);
        reached.push((place.0, row));
        queue.extend(under.remove(&Some(at)).into_iter().flatten());
    }
    reached.sort_unstable();
    for row in table.words_of(sentence) {
        if edges.contains_key(&row) {
            continue;
        }
        let token = table.rows[row].token;
        let around = reached.get(reached.partition_point(|(range, _)| range.end <= token.start));
        let around = around.filter(|(range, _)| range.overlaps(token)).map(|(_, row)| row);
        let Some(&holder) = holders.get(&token).or(around) else {
            losses.add("leaves out a tree that does not reach every word of its sentence", 1);
            return HashMap::new();
        };
        edges.insert(row, (Some(holder), "dep"));
        guesses += 1;
    }
    losses.add("attaches a word anew, since its token or sentence was cut after the tree was drawn", guesses);
    edges
}
