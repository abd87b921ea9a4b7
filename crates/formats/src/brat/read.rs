//! Reads an `.ann` file. Lines may refer to later ones, so spans come first and the rest when all are known.

use std::collections::{BTreeSet, HashMap, HashSet};

use goldlens_model::{Annotation, Arc, Chain, Document, Feature, Range, Span};

use super::names::{link_of, unescaped};
use super::{NOTE, SET, Words, is_line_break};
use crate::fault::excerpt;
use crate::input::{Input, RECORD_BYTES};
use crate::reader::Parser;
use crate::{Fault, FindingKind, Outcome, ReadOptions, Record, Source};

pub struct Reader {
    /// Taken when the document has been read.
    id: Option<String>,
    layer: String,
}

impl Reader {
    pub fn new(source: &Source, options: &ReadOptions) -> Reader {
        Reader { id: Some(source.id.clone()), layer: options.layer.clone() }
    }
}

impl Parser for Reader {
    fn next(&mut self, input: &mut Input) -> Result<Option<Record>, Fault> {
        let Some(id) = self.id.take() else { return Ok(None) };
        let file = input.peek(RECORD_BYTES / 2)?;
        if file.len() >= RECORD_BYTES / 2 {
            return Err(Fault::fatal(
                None,
                format!("it is over {} MiB; split the document", RECORD_BYTES >> 21),
            ));
        }
        let mut standoff = Standoff {
            record: Record::new(Document { id, ..Document::default() }, 1),
            ..Standoff::default()
        };
        let lines = file.lines().flat_map(|line| line.split(is_line_break)).zip(1..);
        let mut lines: Vec<Line> = lines.filter_map(|(line, number)| Line::new(line, number)).collect();
        // Events name spans, and everything else may name either.
        lines.sort_by_key(|line| "TE".find(line.kind).unwrap_or(2));
        let of_relations = lines.iter().filter(|line| line.kind == 'R');
        standoff.relations = of_relations.map(|line| line.id).collect();
        lines
            .iter()
            .filter(|line| matches!(line.kind, 'T' | 'E'))
            .for_each(|line| standoff.read(line, Standoff::declare));
        lines.iter().filter(|line| line.kind != 'T').for_each(|line| standoff.read(line, Standoff::attach));
        Ok(Some(standoff.finish(&self.layer)))
    }
}

/// `ID<tab>DATA<tab>TAIL`, where the tail is free text.
struct Line<'a> {
    number: u64,
    whole: &'a str,
    kind: char,
    id: &'a str,
    data: &'a str,
    tail: &'a str,
}

impl<'a> Line<'a> {
    fn new(line: &'a str, number: u64) -> Option<Line<'a>> {
        let whole = line.trim_start();
        let (id, rest) = whole.split_once(['\t', ' ']).unwrap_or((whole, ""));
        let rest = rest.trim_start();
        let (data, tail) = rest.split_once('\t').unwrap_or((rest, ""));
        Some(Line { number, whole, kind: id.chars().next()?, id, data: data.trim_end(), tail })
    }

    fn unlike(&self, example: &str) -> String {
        format!(
            "{} is not a line of brat; write it like {example}, with tabs as brat does",
            excerpt(self.whole)
        )
    }
}

#[derive(Default)]
struct Standoff<'a> {
    record: Record,
    /// With the id and the line of each.
    spans: Vec<(Span, &'a str, u64)>,
    words: Words,
    /// The span that an id stands for; an event stands for its trigger. `None` where the line was set aside.
    ids: HashMap<&'a str, Option<usize>>,
    relations: HashSet<&'a str>,
    triggers: HashSet<usize>,
    arcs: Vec<Arc>,
    chains: Vec<Vec<usize>>,
    chain_of: HashMap<usize, usize>,
    badly_linked: HashSet<&'a str>,
    not_read: BTreeSet<&'static str>,
}

/// What is wrong with a line. It is empty where that has been said already.
type Refusal = String;

impl<'a> Standoff<'a> {
    fn read(&mut self, line: &Line<'a>, step: fn(&mut Self, &Line<'a>) -> Result<(), Refusal>) {
        if let Some(message) = step(self, line).err().filter(|message| !message.is_empty()) {
            self.record.note(
                FindingKind::BadAnnotation,
                Outcome::SetAside,
                line.number,
                line.whole,
                &message,
            );
        }
    }

    fn declare(&mut self, line: &Line<'a>) -> Result<(), Refusal> {
        if self.ids.contains_key(line.id) {
            return Err(format!("an earlier line has the id {} too; give each its own", excerpt(line.id)));
        }
        let span = if line.kind == 'T' { self.add_span(line) } else { self.trigger(line) };
        self.ids.insert(line.id, span.as_ref().ok().copied());
        span.map(drop)
    }

    fn add_span(&mut self, line: &Line<'a>) -> Result<usize, Refusal> {
        let unlike = || line.unlike("\"T1 LOC 0 4 Oslo\"");
        let (label, offsets) = line.data.split_once(' ').ok_or_else(unlike)?;
        let range = |pair: &str| {
            let (start, end) = pair.trim().split_once(' ')?;
            let number = |digits: &str| digits.trim().parse().ok().filter(|number| *number >= 0);
            Some(Range::new(number(start)?, number(end)?))
        };
        let mut span = Span::new(Range::default(), unescaped(label));
        if offsets.contains(';') {
            span.fragments = offsets.split(';').map(range).collect::<Option<_>>().ok_or_else(unlike)?;
        } else {
            (span.start, span.end) = range(offsets).ok_or_else(unlike)?.into();
        }
        let words = words_of(line.tail, &span);
        if span.fragments.is_empty() {
            span.text = words.map(String::from);
        } else {
            let words = words.map(|words| in_order(&span.fragments, words));
            self.words.of_fragments.extend(words.map(|words| (self.spans.len(), words)));
            span.fragments.sort();
            (span.start, span.end) = (span.fragments[0].start, span.fragments[span.fragments.len() - 1].end);
        }
        self.spans.push((span, line.id, line.number));
        Ok(self.spans.len() - 1)
    }

    fn trigger(&mut self, line: &Line<'a>) -> Result<usize, Refusal> {
        let first = line.data.split(' ').next().and_then(|first| first.rsplit_once(':'));
        let (_, id) = first.ok_or_else(|| line.unlike("\"E1 Meeting:T1 Place:T2\""))?;
        let trigger = self.span(id, line)?;
        if !self.triggers.insert(trigger) {
            self.pass_over(
                line,
                "events that share a trigger are read as one; give each a trigger of its own",
            );
        }
        Ok(trigger)
    }

    fn attach(&mut self, line: &Line<'a>) -> Result<(), Refusal> {
        let fields: Vec<&str> = line.data.split_whitespace().collect();
        match (line.kind, fields.as_slice()) {
            ('E', [_, arguments @ ..]) => self.add_arguments(line, arguments)?,
            ('E', _) => {}
            ('R', [label, from, to]) => {
                let [from, to] = if from.starts_with("Arg2:") && to.starts_with("Arg1:") {
                    [to, from]
                } else {
                    [from, to]
                };
                let [from, to] = [from, to].map(|end| end.rsplit(':').next().unwrap_or(end));
                let (from, to) = (self.span(from, line)?, self.span(to, line)?);
                self.add_arc(from, to, label);
            }
            ('R', _) => return Err(line.unlike("\"R1 Origin Arg1:T1 Arg2:T2\"")),
            ('*', [label, members @ ..]) if !members.is_empty() => {
                let members: Vec<usize> =
                    members.iter().map(|id| self.span(id, line)).collect::<Result<_, _>>()?;
                let kind = label.to_ascii_lowercase();
                match kind.starts_with("coref") || kind.starts_with("equiv") {
                    true => self.add_chain(members),
                    false => members.windows(2).for_each(|pair| self.add_arc(pair[0], pair[1], label)),
                }
            }
            ('*', _) => return Err(line.unlike("\"* Equiv T1 T2\"")),
            ('A' | 'M', [name, id, value @ ..]) => {
                let value = if value.is_empty() { SET.into() } else { unescaped(&value.join(" ")) };
                let span = self.span(id, line)?;
                let (features, value) = (&mut self.spans[span].0.features, Feature::Text(value));
                if *features.entry(unescaped(name)).or_insert_with(|| value.clone()) != value {
                    self.pass_over(line, "a span's second value of one attribute is not read; keep one");
                }
            }
            ('A' | 'M', _) => return Err(line.unlike("\"A1 Negated T1\"")),
            ('#', [kind, id]) if line.id != "#" => {
                let span = self.span(id, line)?;
                let name = if *kind == NOTE.1 { NOTE.0 } else { kind };
                let notes =
                    self.spans[span].0.features.entry(name.into()).or_insert(Feature::Text(String::new()));
                if let Feature::Text(notes) = notes {
                    notes.extend([if notes.is_empty() { "" } else { "\n" }, line.tail.trim()]);
                }
            }
            ('#', _) => {
                self.pass_over(line, "a comment on no annotation is not read; make it a note on a span")
            }
            ('N', [_, id, reference @ ..]) if !reference.is_empty() => {
                let span = self.span(id, line)?;
                let (span, id, _) = &mut self.spans[span];
                match self.record.link(&link_of(&reference.join(" ")), line.number) {
                    Ok(link) if span.link.is_none() => span.link = link,
                    Ok(link) => span.other_links.extend(link),
                    Err(()) => drop(self.badly_linked.insert(id)),
                }
            }
            ('N', _) => return Err(line.unlike("\"N1 Reference T1 Wikidata:Q585 Oslo\"")),
            _ => return Err(line.unlike("\"T1 LOC 0 4 Oslo\"")),
        }
        Ok(())
    }

    fn add_arguments(&mut self, line: &Line<'a>, arguments: &[&str]) -> Result<(), Refusal> {
        let trigger = self.span(line.id, line)?;
        let arguments =
            arguments.iter().map(|argument| argument.rsplit_once(':')).collect::<Option<Vec<_>>>();
        let arguments = arguments.ok_or_else(|| line.unlike("\"E1 Meeting:T1 Place:T2\""))?;
        let roles: HashSet<&str> = arguments.iter().map(|(role, _)| *role).collect();
        for (role, id) in arguments {
            // brat numbers a role that is filled again: Theme, Theme2.
            let stem = role.trim_end_matches(|letter: char| letter.is_ascii_digit());
            let filler = self.span(id, line)?;
            self.add_arc(trigger, filler, if roles.contains(stem) { stem } else { role });
        }
        Ok(())
    }

    fn add_arc(&mut self, from: usize, to: usize, label: &str) {
        let [from, to] = [from, to].map(|span| self.id_of(span));
        self.arcs.push(Arc { from, to, label: unescaped(label) });
    }

    /// Equivalences that share a span are one.
    fn add_chain(&mut self, members: Vec<usize>) {
        let known = members.iter().filter_map(|span| self.chain_of.get(span).copied());
        let chain = known.max_by_key(|chain| self.chains[*chain].len()).unwrap_or_else(|| {
            self.chains.push(Vec::new());
            self.chains.len() - 1
        });
        for member in members {
            let joining = match self.chain_of.get(&member) {
                Some(other) if *other == chain => continue,
                Some(other) => std::mem::take(&mut self.chains[*other]),
                None => vec![member],
            };
            self.chain_of.extend(joining.iter().map(|span| (*span, chain)));
            self.chains[chain].extend(joining);
        }
    }

    /// A span keeps its id only if something refers to it.
    fn id_of(&mut self, span: usize) -> String {
        let (span, id, _) = &mut self.spans[span];
        span.id.insert(id.to_string()).clone()
    }

    fn span(&mut self, id: &str, line: &Line) -> Result<usize, Refusal> {
        if self.relations.contains(id) {
            self.pass_over(line, "what is said about a relation is not read; say it about one of its spans");
            return Err(Refusal::new());
        }
        let missing = || format!("no span or event has the id {}; add it, or remove this line", excerpt(id));
        self.ids.get(id).ok_or_else(missing)?.ok_or_else(Refusal::new)
    }

    fn pass_over(&mut self, line: &Line, message: &'static str) {
        if self.not_read.insert(message) {
            self.record.note(FindingKind::NotRead, Outcome::Kept, line.number, line.whole, message);
        }
    }

    fn finish(mut self, layer: &str) -> Record {
        let chains = std::mem::take(&mut self.chains).into_iter().filter(|members| !members.is_empty());
        let chains = chains
            .map(|members| Chain { spans: members.into_iter().map(|span| self.id_of(span)).collect() })
            .collect();
        let mut annotation = Annotation { spans: Vec::new(), arcs: self.arcs, chains };
        let (mut words, mut lines, mut stays) =
            (Words { layer: layer.into(), ..Words::default() }, Vec::new(), Vec::new());
        for (index, (span, id, line)) in self.spans.into_iter().enumerate() {
            stays.push(!self.badly_linked.contains(id));
            annotation.spans.push(span);
            if stays[index] {
                words
                    .of_fragments
                    .extend(self.words.of_fragments.remove(&index).map(|given| (lines.len(), given)));
                lines.push(line);
            }
        }
        let mut stays = stays.into_iter();
        annotation.retain_spans(|_| stays.next() == Some(true));
        self.record.document.layers.entry(layer.into()).or_default().annotation = annotation;
        self.record.lines.insert(layer.into(), lines);
        Record { brat_words: Some(words), ..self.record }
    }
}

/// The tail without what may follow the words: white space, or a tab and a comment.
fn words_of<'a>(tail: &'a str, span: &Span) -> Option<&'a str> {
    let length = super::words::stretches(span).map(|range| range.len() + 1).sum::<usize>() - 1;
    let (words, rest) = tail.split_at(tail.char_indices().nth(length).map_or(tail.len(), |(at, _)| at));
    let words = if rest.starts_with('\t') || rest.trim().is_empty() { words } else { tail };
    Some(words).filter(|words| !words.trim().is_empty())
}

/// The words of fragments that a file may give in any order, in the order of the text.
fn in_order(fragments: &[Range], words: &str) -> String {
    if fragments.is_sorted() {
        return words.into();
    }
    let mut letters = words.chars();
    let cut = |range: &Range| {
        (
            *range,
            letters
                .by_ref()
                .take(range.len() + 1)
                .enumerate()
                .filter(|(at, _)| *at < range.len())
                .map(|(_, letter)| letter)
                .collect(),
        )
    };
    let mut pieces: Vec<(Range, String)> = fragments.iter().map(cut).collect();
    pieces.sort();
    pieces.into_iter().map(|(_, piece)| piece).collect::<Vec<_>>().join(" ")
}
