//! The layers that have no column, as items of MISC on a span's first word: `Key=value;name:value,value`.

use std::collections::{BTreeMap, HashMap, HashSet};

use goldlens_model::vocabulary::{ANTECEDENT, ARGUMENT, PREDICATE, REFERS_TO, SENSE, SUBJECT};
use goldlens_model::{Annotation, Arc, LayerKind, Span};

use super::escapes::{escaped, unescaped};
use super::placement::{Attributes, Words};
use super::table::{Found, Kind, Table};
use crate::fault::excerpt;
use crate::losses::Losses;

const NAME_KEY: &str = "NE";
const SENSE_KEY: &str = "Sense";
const PREDICATE_KEY: &str = "Predicate";
const ARGUMENT_KEY: &str = "Argument";
pub const ZERO_KEY: &str = "ZeroSubject";
const RESERVED: &str = ",;";
/// For a predicate without a sense.
pub const NO_SENSE: &str = "Y";

pub fn keys(kind: LayerKind) -> &'static [&'static str] {
    match kind {
        LayerKind::Entities => &[NAME_KEY],
        LayerKind::Senses => &[SENSE_KEY],
        LayerKind::Roles => &[PREDICATE_KEY, ARGUMENT_KEY],
        LayerKind::ZeroAnaphora => &[ZERO_KEY],
        _ => &[],
    }
}

struct Mark<'a> {
    row: usize,
    value: String,
    attributes: Attributes<'a>,
}

fn marks<'a>(table: &'a Table, key: &'a str) -> impl Iterator<Item = Mark<'a>> {
    table.rows.iter().enumerate().flat_map(move |(row, cells)| {
        cells.get(key).into_iter().flat_map(|items| items.split(',')).map(move |item| {
            let mut parts = item.split(';');
            let value = unescaped(parts.next().unwrap_or_default()).into_owned();
            Mark { row, value, attributes: Attributes::parse(parts) }
        })
    })
}

/// The span that these words stand for by themselves. A name goes by characters, and the others by words.
fn plain(table: &Table, kind: LayerKind, (first, last): (usize, usize), label: &str) -> Span {
    let (one, other) = (&table.rows[first], &table.rows[last]);
    match kind {
        LayerKind::Entities => Span::new(one.chars.union(other.chars), label),
        _ if first == last => one.span(label),
        _ => Span::new(one.token.union(other.token), label),
    }
}

/// How many words in a row, from the one after `row`, go on with a name.
fn run(words: &Words, inside: &HashSet<(usize, String)>, row: usize, label: &str) -> usize {
    let goes_on =
        |count: &usize| words.after(row, *count).is_some_and(|at| inside.contains(&(at, label.into())));
    (1..goldlens_model::limits::UNIT_SPANS).take_while(goes_on).count()
}

pub fn read(table: &Table, kind: LayerKind) -> Found {
    let (words, mut found) = (Words::new(table), Found::default());
    let span = |mark: &Mark, first: usize, more: usize, label: &str| {
        let more = mark.attributes.number("words").map_or(more, |count: usize| count.saturating_sub(1));
        let mut span = plain(table, kind, (first, words.after(first, more)?), label);
        mark.attributes.apply(&mut span, true);
        Some(span)
    };
    let mut faults = Vec::new();
    let mut refuse = |key: &str, mark: &Mark| {
        let message = format!("{key}={} points at no word; mend it, or remove it", excerpt(&mark.value));
        faults.push((mark.row, mark.value.clone(), message));
    };
    match kind {
        LayerKind::Entities => {
            let tagged = |prefixes: [&'static str; 3]| {
                marks(table, NAME_KEY).filter_map(move |mark| {
                    let label = prefixes.iter().find_map(|prefix| mark.value.strip_prefix(prefix))?;
                    Some((label.to_owned(), mark))
                })
            };
            let inside = tagged(["I-", "E-", "L-"]).map(|(label, mark)| (mark.row, label)).collect();
            for (label, mark) in tagged(["B-", "S-", "U-"]) {
                let more = mark
                    .attributes
                    .get("words")
                    .map_or_else(|| run(&words, &inside, mark.row, &label), |_| 0);
                match span(&mark, mark.row, more, &label) {
                    Some(span) => found.push(span, mark.row),
                    None => refuse(NAME_KEY, &mark),
                }
            }
        }
        LayerKind::Senses => {
            for mark in marks(table, SENSE_KEY) {
                match span(&mark, mark.row, 0, SENSE) {
                    Some(span) => found.push(with_sense(span, &mark.value), mark.row),
                    None => refuse(SENSE_KEY, &mark),
                }
            }
        }
        LayerKind::Roles => {
            let (mut predicates, mut ends) = (HashMap::<_, Vec<_>>::new(), Ends::default());
            for mark in marks(table, PREDICATE_KEY) {
                match span(&mark, mark.row, 0, PREDICATE) {
                    Some(span) => predicates
                        .entry(mark.row)
                        .or_default()
                        .push(found.add(with_sense(span, &mark.value), mark.row)),
                    None => refuse(PREDICATE_KEY, &mark),
                }
            }
            for mark in marks(table, ARGUMENT_KEY) {
                let arc = mark.value.split_once(':').and_then(|(word, label)| {
                    let row = table.node(table.rows[mark.row].sentence, (word.parse().ok()?, 0))?;
                    let from = predicates.get(&row)?.get(mark.attributes.number("of").unwrap_or(0))?.clone();
                    let to = ends.id(span(&mark, mark.row, 0, ARGUMENT)?, mark.row, &mut found);
                    Some(Arc { from, to, label: label.into() })
                });
                arc.map_or_else(|| refuse(ARGUMENT_KEY, &mark), |arc| found.annotation.arcs.push(arc));
            }
        }
        _ => {
            let mut ends = Ends::default();
            for mark in marks(table, ZERO_KEY) {
                let row = &table.rows[mark.row];
                let (label, target) = mark.value.split_once(':').unwrap_or((SUBJECT, &mark.value));
                let to = match mark.attributes.number("word") {
                    None => Some(target.to_owned()),
                    Some(word) => {
                        (row.sentence.checked_add_signed(mark.attributes.number("sentence").unwrap_or(0)))
                            .and_then(|sentence| span(&mark, table.node(sentence, (word, 0))?, 0, ANTECEDENT))
                            .map(|span| ends.id(span, mark.row, &mut found))
                    }
                };
                let Some(to) = to else {
                    refuse(ZERO_KEY, &mark);
                    continue;
                };
                let from = found.add(Span::new((row.chars.start, row.chars.start).into(), label), mark.row);
                found.annotation.arcs.extend((to != "_").then(|| Arc { from, to, label: REFERS_TO.into() }));
            }
        }
    }
    Found { faults, ..found }
}

pub fn with_sense(mut span: Span, sense: &str) -> Span {
    span.set_feature(SENSE, if sense == NO_SENSE || sense == "_" { "" } else { sense });
    span
}

/// The spans that several arcs may share.
#[derive(Default)]
pub struct Ends(HashMap<(goldlens_model::Range, Option<u16>, String), String>);

impl Ends {
    pub fn id(&mut self, span: Span, row: usize, found: &mut Found) -> String {
        self.0
            .entry((span.range(), span.morpheme, span.label.clone()))
            .or_insert_with(|| found.add(span, row))
            .clone()
    }
}

/// Gathers the marks of one layer.
struct Marker<'t, 'a> {
    table: &'t Table<'a>,
    words: Words,
    kind: LayerKind,
    items: BTreeMap<(usize, &'static str), Vec<String>>,
    losses: &'t mut Losses,
}

impl Marker<'_, '_> {
    fn under(&self, span: &Span) -> Option<(usize, usize)> {
        self.words.under(self.table, span.range(), span.morpheme.filter(|_| self.kind != LayerKind::Entities))
    }

    /// How the span differs from one of `label` that takes `usual` words.
    fn attributes(
        &mut self,
        span: &Span,
        rows: (usize, usize),
        label: &str,
        usual: usize,
    ) -> Attributes<'static> {
        let (mut attributes, count) = (Attributes::default(), self.words.count(rows.0, rows.1));
        if count != usual {
            attributes.add("words", count);
        }
        let mut plain = plain(self.table, self.kind, rows, label);
        if label == SENSE || label == PREDICATE {
            plain.set_feature(SENSE, NO_SENSE);
        }
        attributes.tell(span, &plain, self.losses);
        attributes
    }

    /// Gives how many the row had under this key.
    fn add(&mut self, row: usize, key: &'static str, value: &str, attributes: &Attributes) -> usize {
        let parts: Vec<String> =
            [escaped(value, RESERVED)].into_iter().chain(attributes.spelt(RESERVED)).collect();
        let items = self.items.entry((row, key)).or_default();
        items.push(parts.join(";"));
        items.len() - 1
    }

    fn add_with_sense(&mut self, span: &Span, key: &'static str, label: &str) -> Option<(usize, usize)> {
        let rows = self.under(span)?;
        let attributes = self.attributes(span, rows, label, 1);
        Some((rows.0, self.add(rows.0, key, span.feature(SENSE).unwrap_or(NO_SENSE), &attributes)))
    }

    fn names(&mut self, layer: &Annotation) {
        let placed: Vec<_> = layer.spans.iter().filter_map(|span| Some((span, self.under(span)?))).collect();
        let table = self.table;
        let later = |(first, last): (usize, usize)| (first + 1..=last).filter(|&at| table.rows[at].is_word());
        let inside =
            placed.iter().flat_map(|(span, rows)| later(*rows).map(|at| (at, span.label.clone()))).collect();
        for (span, rows) in placed {
            let usual = 1 + run(&self.words, &inside, rows.0, &span.label);
            let attributes = self.attributes(span, rows, &span.label, usual);
            self.add(rows.0, NAME_KEY, &format!("B-{}", span.label), &attributes);
            later(rows).for_each(|at| {
                _ = self.add(at, NAME_KEY, &format!("I-{}", span.label), &Attributes::default())
            });
        }
    }

    fn role(&mut self, (predicate, number): (usize, usize), argument: &Span, role: &str) -> Option<()> {
        let predicate = &self.table.rows[predicate];
        let rows =
            self.under(argument).filter(|rows| self.table.rows[rows.0].sentence == predicate.sentence)?;
        let mut attributes = self.attributes(argument, rows, ARGUMENT, 1);
        if number > 0 {
            attributes.add("of", number);
        }
        self.add(rows.0, ARGUMENT_KEY, &format!("{}:{role}", predicate.id.0), &attributes);
        Some(())
    }

    fn zero(&mut self, subject: &Span, target: &str, antecedent: Option<&Span>) -> Option<()> {
        let word = self.under(subject)?.0;
        let (table, node) = (self.table, self.words.empty_node(self.table, subject));
        // Another kind of empty node, such as an elided verb, is not the subject.
        let row = node.filter(|&at| is_dropped_word(&table.rows[at])).unwrap_or(word);
        let mut attributes = Attributes::default();
        if let Some((span, rows)) = antecedent.and_then(|span| Some((span, self.under(span)?))) {
            let (own, first) = (&table.rows[row], &table.rows[rows.0]);
            if first.sentence != own.sentence {
                attributes.add("sentence", first.sentence as isize - own.sentence as isize);
            }
            attributes.add("word", first.id.0);
            attributes.0.extend(self.attributes(span, rows, ANTECEDENT, 1).0);
        }
        let is_moved = table.rows[row].chars.start != subject.start;
        self.losses.add("moves a dropped subject to the start of a word", usize::from(is_moved));
        let target = if antecedent.is_some() { ANTECEDENT } else { target };
        let label = if subject.label == SUBJECT { String::new() } else { format!("{}:", subject.label) };
        self.add(row, ZERO_KEY, &format!("{label}{target}"), &attributes);
        Some(())
    }
}

pub fn is_dropped_word(row: &super::table::Row) -> bool {
    row.kind == Kind::Empty && (row.cells[super::table::UPOS] == "PRON")
}

/// The spans of `layer` are in reading order, and its arcs in theirs.
pub fn write(table: &mut Table, kind: LayerKind, layer: &Annotation, losses: &mut Losses) {
    let mut marker = Marker { table, words: Words::new(table), kind, items: BTreeMap::new(), losses };
    let by_id: HashMap<&String, &Span> =
        layer.spans.iter().filter_map(|it| Some((it.id.as_ref()?, it))).collect();
    let mut arcs = 0;
    match kind {
        LayerKind::Entities => marker.names(layer),
        LayerKind::Senses => {
            layer.spans.iter().for_each(|span| _ = marker.add_with_sense(span, SENSE_KEY, SENSE))
        }
        LayerKind::Roles => {
            let predicates = layer.spans.iter().filter(|span| span.label != ARGUMENT);
            let places: HashMap<_, _> = predicates
                .filter_map(|span| {
                    marker.add_with_sense(span, PREDICATE_KEY, PREDICATE).zip(span.id.as_ref())
                })
                .map(|(place, id)| (id, place))
                .collect();
            let written = |arc: &Arc| marker.role(*places.get(&arc.from)?, by_id.get(&arc.to)?, &arc.label);
            arcs = layer.arcs.iter().filter_map(written).count();
        }
        _ => {
            let targets: HashMap<&String, &String> =
                layer.arcs.iter().map(|arc| (&arc.from, &arc.to)).collect();
            for subject in layer.spans.iter().filter(|span| span.range().is_empty()) {
                let target = subject.id.as_ref().and_then(|id| targets.get(id).copied());
                let antecedent = target.and_then(|target| by_id.get(target).copied());
                arcs += marker
                    .zero(subject, target.map_or("_", String::as_str), antecedent)
                    .and(target)
                    .iter()
                    .len();
            }
        }
    }
    let items = marker.items;
    losses.add("cannot hold arcs", layer.arcs.len().saturating_sub(arcs));
    losses.add("cannot hold chains outside coreference", layer.chains.len());
    items.into_iter().for_each(|((row, key), items)| table.rows[row].set(key, &items.join(",")));
}
