//! DEPS, which no layer holds. They follow the tree where that has changed, and always form one graph.

use std::collections::HashMap;

use super::table::{BLANK, DEPREL, DEPS, HEAD, Kind, Row, Table};

/// The row of a head, or `None` for the root; and the relation.
type Edge = (Option<usize>, String);

pub fn is_enhanced(table: &Table) -> bool {
    table.rows.iter().any(|row| row.has(DEPS))
}

/// The row that an ID names, or `None` within for the root.
fn named(table: &Table, sentence: usize, id: &str) -> Option<Option<usize>> {
    let (word, number) = id.split_once('.').unwrap_or((id, "0"));
    match (word.parse().ok()?, number.parse().ok()?) {
        (0, 0) => Some(None),
        id => table.node(sentence, id).map(Some),
    }
}

fn basic(table: &Table, row: &Row) -> Option<Edge> {
    Some((named(table, row.sentence, &row.cells[HEAD])?, row.cells[DEPREL].to_string()))
}

/// `is_wanted` when every tree is to have DEPS, if only a copy of itself.
pub fn write(table: &mut Table, kept: &Table, is_wanted: bool) {
    let heirs: HashMap<usize, usize> =
        table.rows.iter().enumerate().filter_map(|(at, row)| Some((row.origin?, at))).collect();
    let had_any = is_enhanced(kept);
    for sentence in 0..table.sentences.len() {
        let (rows, origin) = (table.sentences[sentence].rows.clone(), table.sentences[sentence].origin);
        let is_as_read = origin.is_some_and(|origin| {
            let mut pairs = table.rows_of(sentence).iter().zip(kept.rows_of(origin));
            pairs.all(|(row, old)| row.cells[HEAD..=DEPREL] == old.cells[HEAD..=DEPREL])
        });
        if is_as_read && (had_any || !is_wanted) {
            continue;
        }
        let has_tree = table.rows_of(sentence).iter().all(|row| !row.is_word() || row.has(HEAD));
        let mut graph = vec![Vec::new(); rows.len()];
        if has_tree && is_wanted {
            graph = inherited(table, kept, &heirs, sentence);
            connect(table, sentence, &mut graph);
        }
        for (at, mut edges) in rows.zip(graph) {
            edges.sort();
            edges.dedup();
            let spelt = |(head, relation): &Edge| {
                format!("{}:{relation}", head.map_or_else(|| "0".into(), |head| table.rows[head].name()))
            };
            let edges: Vec<String> = edges.iter().map(spelt).collect();
            table.rows[at].cells[DEPS] = if edges.is_empty() { BLANK } else { edges.join("|").into() };
        }
    }
}

/// For each row of the sentence, its kept edges that still hold.
fn inherited(table: &Table, kept: &Table, heirs: &HashMap<usize, usize>, sentence: usize) -> Vec<Vec<Edge>> {
    let heir = |head: Option<usize>| match head {
        None => Some(None),
        Some(old) => heirs.get(&old).filter(|&&at| table.rows[at].sentence == sentence).map(|&at| Some(at)),
    };
    let has_moved = |at: usize| {
        let row = &table.rows[at];
        let old = row.origin.and_then(|old| basic(kept, &kept.rows[old]));
        row.is_word() && old.and_then(|(head, relation)| Some((heir(head)?, relation))) != basic(table, row)
    };
    let edges = |at: usize| {
        let row = &table.rows[at];
        let Some(old) = row.origin.filter(|_| row.is_node() && !has_moved(at)).map(|old| &kept.rows[old])
        else {
            return Vec::new();
        };
        let own_head = basic(table, row).map(|edge| edge.0);
        let edges = old.cells[DEPS].split('|').filter_map(|edge| {
            let (head, relation) = edge.split_once(':')?;
            let head = heir(named(kept, old.sentence, head)?)?;
            // A further edge came from where its head stood in the tree.
            let holds = !row.is_word() || Some(head) == own_head || !head.is_some_and(has_moved);
            (holds && head != Some(at)).then(|| (head, relation.to_owned()))
        });
        edges.collect()
    };
    table.sentences[sentence].rows.clone().map(edges).collect()
}

/// A node that the root does not reach gets its edge in the tree; an empty one hangs from the next word.
fn connect(table: &Table, sentence: usize, graph: &mut [Vec<Edge>]) {
    let (rows, words) = (table.sentences[sentence].rows.clone(), table.words_of(sentence));
    let fallback = |at: usize| {
        let row = &table.rows[at];
        let relation = if row.origin.is_none() { "nsubj" } else { "dep" };
        match row.kind {
            Kind::Multiword(_) => None,
            Kind::Empty => Some((words.get(row.id.0 as usize).or(words.last()).copied(), relation.into())),
            _ => basic(table, row),
        }
    };
    for (at, edges) in rows.clone().zip(graph.iter_mut()).filter(|(_, edges)| edges.is_empty()) {
        edges.extend(fallback(at));
    }
    let mut under: HashMap<Option<usize>, Vec<usize>> = HashMap::new();
    for (at, edges) in rows.clone().zip(graph.iter()) {
        edges.iter().for_each(|(head, _)| under.entry(*head).or_default().push(at));
    }
    let (mut is_reached, mut stack) = (vec![false; rows.len()], vec![None]);
    while let Some(head) = stack.pop() {
        for at in under.remove(&head).into_iter().flatten() {
            is_reached[at - rows.start] = true;
            stack.push(Some(at));
        }
    }
    for (at, edges) in rows.clone().zip(graph).filter(|(at, _)| !is_reached[at - rows.start]) {
        let edge = fallback(at).filter(|(head, _)| edges.iter().all(|(known, _)| known != head));
        edges.extend(edge);
    }
}
