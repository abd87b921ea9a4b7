//! Pairs of links that name one entity, which spelling alone cannot tell: a Wikipedia page and its Wikidata item.

use std::collections::HashMap;
use std::sync::Arc;

use goldlens_model::Link;

const RELATION: &str = "sameAs";

/// By each resolved link, the number of its entity. Clones share the table.
#[derive(Clone, Debug, Default)]
pub struct SameAs(Arc<HashMap<String, usize>>);

impl SameAs {
    /// A line has two links or English Wikipedia titles, with a tab, a comma or `owl:sameAs` between them. Where a
    /// later column holds a Wikidata id, every column before it names that item. The error gives the line.
    pub fn parse(text: &str) -> Result<SameAs, String> {
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').split_inclusive('\n'));
        let mut pairs = Vec::new();
        for (number, line) in lines.map(|(number, line)| (number, line.trim())) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let cells = cells(line);
            let is_item =
                |cell: &&str| link(cell).is_some_and(|link| link.resolved().contains("wikidata.org/"));
            let last = cells.iter().skip(1).position(is_item).map_or(1, |at| at + 1);
            let links = cells.iter().take(last + 1).filter(|cell| !cell.is_empty()).map(|cell| link(cell));
            match links.collect::<Option<Vec<Link>>>().filter(|_| cells.len() > 1) {
                Some(links) => pairs.extend(links.windows(2).map(|pair| (pair[0].clone(), pair[1].clone()))),
                None => {
                    let start: String = line.chars().take(60).collect();
                    let remedy =
                        "give two links or titles with a tab between them, as in Oslo, a tab, and Q585";
                    return Err(format!("line {number}: {start:?} is no pair; {remedy}"));
                }
            }
        }
        Ok(pairs.into_iter().collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn entity(&self, resolved: &str) -> Option<usize> {
        self.0.get(resolved).copied()
    }
}

impl FromIterator<(Link, Link)> for SameAs {
    fn from_iter<I: IntoIterator<Item = (Link, Link)>>(pairs: I) -> SameAs {
        let (mut numbers, mut parents) = (HashMap::new(), Vec::new());
        for (a, b) in pairs.into_iter().filter(|(a, b)| !a.is_nil() && !b.is_nil()) {
            let [a, b] = [a, b].map(|link| {
                let next = numbers.len();
                let number = *numbers.entry(link.resolved()).or_insert(next);
                parents.extend((number == next).then_some(next));
                root(&mut parents, number)
            });
            parents[a.max(b)] = a.min(b);
        }
        numbers.values_mut().for_each(|number| *number = root(&mut parents, *number));
        SameAs(Arc::new(numbers))
    }
}

fn root(parents: &mut [usize], mut at: usize) -> usize {
    while parents[at] != at {
        parents[at] = parents[parents[at]];
        at = parents[at];
    }
    at
}

/// A title may hold commas and spaces, so those part a line only where no tab does, and only once.
fn cells(line: &str) -> Vec<&str> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let cells = match words[..] {
        [a, relation, b, ..] if relation.contains(RELATION) => vec![a, b],
        _ if line.contains('\t') => line.split('\t').collect(),
        [a, b] if !a.contains([',', ';']) && a.contains(':') => vec![a, b],
        _ => {
            let is_id_first = line.split([',', ';']).next().is_some_and(|first| {
                first.trim_matches('"').strip_prefix('Q').is_some_and(|id| id.parse::<u64>().is_ok())
            });
            let halves = if is_id_first { line.split_once([',', ';']) } else { line.rsplit_once([',', ';']) };
            halves.map_or(words, |(a, b)| vec![a, b])
        }
    };
    cells.into_iter().map(|cell| unwrapped(cell.trim())).collect()
}

fn unwrapped(cell: &str) -> &str {
    let between = |open, close| cell.strip_prefix(open)?.strip_suffix(close);
    between('<', '>').or_else(|| between('"', '"')).unwrap_or(cell)
}

/// A title such as "CSI:_Miami" holds a colon too, but starts with a capital.
fn link(cell: &str) -> Option<Link> {
    let is_link = !cell.contains(':') || cell.starts_with(|c: char| c.is_ascii_lowercase());
    let given = Link::parse(cell).ok().filter(|_| is_link);
    given.or_else(|| Link::parse(&format!("dbr:{cell}")).ok())
}
