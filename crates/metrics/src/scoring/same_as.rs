//! Pairs of links that name one entity, which spelling alone cannot tell: a Wikipedia page and its Wikidata item.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use goldlens_model::Link;

const RELATION: &str = "sameAs";

/// For a resolved link that a knowledge base knows, the one id that stands for its entity.
type Bases = Arc<dyn Fn(&str) -> Option<String> + Send + Sync>;

/// Clones share the table.
#[derive(Clone, Default)]
pub struct SameAs {
    /// By each resolved link, the number of its entity.
    table: Arc<HashMap<String, usize>>,
    bases: Option<Bases>,
}

impl SameAs {
    /// A line has two links or English Wikipedia titles, with a tab, a comma or `owl:sameAs` between them. Where a
    /// later column holds a Wikidata id, the first names that item. The error gives the line.
    pub fn parse(text: &str) -> Result<SameAs, String> {
        let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
        let mut pairs = Vec::new();
        for (number, line) in (1..).zip(lines.map(str::trim)) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let cells = cells(line);
            let other = cells.iter().skip(1).find(|cell| is_item(cell)).or(cells.get(1));
            match other.and_then(|other| link(cells[0]).zip(link(other))) {
                Some(pair) => pairs.push(pair),
                None if cells.len() > 1 && cells[..2].contains(&"") => {}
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
        self.table.is_empty() && self.bases.is_none()
    }

    /// Also joins the links to which knowledge bases give one id. They are asked once for each spelling.
    pub fn with_bases(self, id_of: impl Fn(&str) -> Option<String> + Send + Sync + 'static) -> SameAs {
        let pairs = self.table.iter().flat_map(|(link, number)| {
            id_of(link).into_iter().chain([number.to_string()]).map(|other| [link.clone(), other])
        });
        let table = SameAs::of(pairs).table;
        SameAs { table, bases: Some(Arc::new(id_of)) }
    }

    /// Its number in the table or else its id, and whether either knows it.
    pub(super) fn entity(&self, resolved: String) -> (Result<usize, String>, bool) {
        let known = self.bases.as_ref().and_then(|id_of| id_of(&resolved));
        let (is_known, id) = (known.is_some(), known.unwrap_or(resolved));
        let number = self.table.get(&id).copied();
        (number.ok_or(id), is_known || number.is_some())
    }

    fn of(pairs: impl Iterator<Item = [String; 2]>) -> SameAs {
        let (mut numbers, mut parents) = (HashMap::new(), Vec::new());
        for pair in pairs {
            let [a, b] = pair.map(|link| {
                let next = numbers.len();
                let number = *numbers.entry(link).or_insert(next);
                parents.extend((number == next).then_some(next));
                root(&mut parents, number)
            });
            parents[a.max(b)] = a.min(b);
        }
        numbers.values_mut().for_each(|number| *number = root(&mut parents, *number));
        SameAs { table: Arc::new(numbers), bases: None }
    }
}

impl FromIterator<(Link, Link)> for SameAs {
    fn from_iter<I: IntoIterator<Item = (Link, Link)>>(pairs: I) -> SameAs {
        let pairs = pairs.into_iter().filter(|(a, b)| !a.is_nil() && !b.is_nil());
        SameAs::of(pairs.map(|(a, b)| [a.resolved(), b.resolved()]))
    }
}

impl fmt::Debug for SameAs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SameAs").field("table", &self.table).finish_non_exhaustive()
    }
}

fn root(parents: &mut [usize], mut at: usize) -> usize {
    while parents[at] != at {
        parents[at] = parents[parents[at]];
        at = parents[at];
    }
    at
}

fn cells(line: &str) -> Vec<&str> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let cells = match words[..] {
        [a, relation, b, ..] if relation.contains(RELATION) => vec![a, b],
        _ if line.contains('\t') => line.split('\t').collect(),
        _ => Some(separated(line)).filter(|cells| cells.len() > 1 || words.len() != 2).unwrap_or(words),
    };
    cells.into_iter().map(|cell| unwrapped(cell.trim())).collect()
}

/// At commas and semicolons, except in quotes and where a title goes on, as in `Oslo,_Norway`.
fn separated(line: &str) -> Vec<&str> {
    let (mut cells, mut start, mut is_quoted) = (Vec::new(), 0, false);
    for (at, mark) in line.match_indices(['"', ',', ';']) {
        is_quoted ^= mark == "\"";
        let next = line[at + 1..].split([',', ';']).next().unwrap_or_default();
        let goes_on = next.starts_with('_') || next.starts_with(' ') && !next.contains(':') && !is_item(next);
        if mark != "\"" && !is_quoted && !goes_on {
            cells.push(&line[start..at]);
            start = at + 1;
        }
    }
    cells.push(&line[start..]);
    cells
}

fn is_item(cell: &str) -> bool {
    Link::parse(cell).is_ok_and(|link| link.resolved().contains("wikidata.org/"))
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
