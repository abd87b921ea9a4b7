//! A document's distinct mentions, and what the document says about their names.
//!
//! Mentions with the same words, label and link are taken to mean the same, and are worked on once.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::ops::Range;

use goldlens_model::vocabulary::MORPHEMES;
use goldlens_model::{Document, IndexedText, LayerKind, Link, Span};
use rustc_hash::FxHashMap;

use super::acronyms::Acronyms;
use super::casing::Casing;
use super::kinds::Kind;
use super::lexicon::Lexicon;
use super::phrase::Phrase;
use super::words::is_acronym;
use super::{Part, Settings};
use crate::names::fold;

/// A longer mention is cut to this many characters.
const MENTION_CHARS: usize = 300;
/// Of the names that have a word, only this many of the longest are tried as a shorter one's full form.
const NAMES_OF_A_WORD: usize = 32;
const LONGER_MENTIONS: usize = 3;

#[derive(Default)]
pub struct Mention {
    /// With its case repaired.
    pub text: String,
    /// The bytes of its first occurrence.
    pub place: Range<usize>,
    pub label: String,
    pub kind: Option<Kind>,
    pub link: Option<Link>,
    /// The name that heads it, if one does.
    pub name: Option<String>,
    /// By the document's morphology.
    pub lemma: Option<String>,
    /// What it stands for as an acronym, and how sure that is.
    pub long_form: Option<(String, f32)>,
    /// The mentions whose names hold its name, the longest first.
    pub longer: Vec<usize>,
    /// It starts each of those, as "Paris" does "Paris Hilton", and ends none.
    pub is_leading: bool,
    pub count: u32,
    /// Of the names with its label, the last before it, and the one that it is in apposition to.
    pub latest: Option<usize>,
    pub apposed: Option<usize>,
}

pub struct Mentions {
    /// In reading order.
    pub distinct: Vec<Mention>,
    /// Which of them each span is. A span outside the text is none.
    pub of_span: Vec<Option<usize>>,
}

impl Mentions {
    /// `context` is the part of the text in which acronyms and spellings are looked for.
    pub fn new(
        document: &Document,
        text: &IndexedText,
        context: &str,
        spans: &[Span],
        lexicon: &'static Lexicon,
        settings: &Settings,
    ) -> Mentions {
        let casing = Casing::of(context, lexicon);
        let acronyms = LazyCell::new(|| Acronyms::of(context, lexicon));
        let lemmas = lemmas(document, spans, settings);
        let mut order: Vec<usize> = (0..spans.len()).collect();
        order.sort_by_key(|&at| spans[at].range().reading_order());
        let mut mentions = Mentions { distinct: Vec::new(), of_span: vec![None; spans.len()] };
        let mut known = FxHashMap::default();
        // By label, the last name and where it ends.
        let mut latest = FxHashMap::<&str, (usize, usize)>::default();
        for at in order {
            let span = &spans[at];
            let Some((written, start)) = written(text, span).zip(text.byte(span.start)) else { continue };
            let end = text.byte(span.end).unwrap_or(start);
            let before = latest.get(&*span.label).copied();
            let new = |(written, ..): &(String, _, _)| {
                let repaired = settings.uses(Part::CaseRepair).then(|| casing.repaired(written)).flatten();
                let words = repaired.unwrap_or_else(|| written.clone());
                let name = Phrase::new(&words, lexicon).name().map(String::from);
                let acronym =
                    name.as_deref().filter(|name| settings.uses(Part::Acronyms) && is_acronym(name));
                let long_form = acronym.and_then(|acronym| acronyms.long_form(acronym));
                let is_apposed = |&(_, end): &(usize, usize)| {
                    let between =
                        text.as_str().get(end..start).filter(|between| between.len() < 16).map(str::trim);
                    // Names with a comma between them are a list.
                    between.is_some_and(|between| {
                        between == "(" || name.is_none() && (between == "," || lexicon.is_copula(between))
                    })
                };
                mentions.distinct.push(Mention {
                    count: 0,
                    latest: before.filter(|_| Kind::named(&span.label).is_some()).map(|(other, _)| other),
                    apposed: before.filter(is_apposed).map(|(other, _)| other),
                    place: start..end,
                    label: span.label.clone(),
                    kind: Kind::named(&span.label),
                    link: span.link.clone(),
                    lemma: lemma_of(span, &lemmas),
                    long_form: long_form.map(|(long, sure)| (long.into(), sure)),
                    longer: Vec::new(),
                    is_leading: false,
                    name,
                    text: words,
                });
                mentions.distinct.len() - 1
            };
            let which = *known.entry((written, &span.label, &span.link)).or_insert_with_key(new);
            mentions.of_span[at] = Some(which);
            let mention = &mut mentions.distinct[which];
            mention.count += 1;
            if mention.name.is_some() && before.is_none_or(|(_, last_end)| last_end <= start) {
                latest.insert(&span.label, (which, end));
            }
        }
        if settings.uses(Part::LongestMention) {
            find_longer(&mut mentions.distinct);
        }
        mentions
    }
}

fn written(text: &IndexedText, span: &Span) -> Option<String> {
    let whole = [span.range()];
    let ranges = if span.fragments.is_empty() { &whole[..] } else { &span.fragments };
    let pieces: Vec<&str> = ranges.iter().map(|&range| text.slice(range)).collect::<Option<_>>()?;
    let letters = pieces.iter().flat_map(|piece| piece.chars().chain([' '])).take(MENTION_CHARS);
    Some(letters.collect::<String>().split_whitespace().collect::<Vec<_>>().join(" "))
}

/// The words of the morphology that lie among the spans, in order.
fn lemmas<'a>(document: &'a Document, spans: &[Span], settings: &Settings) -> Vec<&'a Span> {
    let layer = document.layers.get(LayerKind::Morphology.name()).filter(|_| settings.uses(Part::Lemmas));
    let reach = spans.iter().map(Span::range).reduce(goldlens_model::Range::union).unwrap_or_default();
    let words = layer.into_iter().flat_map(|layer| &layer.annotation.spans);
    let mut words: Vec<&Span> = words.filter(|word| reach.contains(word.range())).collect();
    words.sort_by_key(|word| (word.start, word.morpheme));
    words
}

fn lemma_of(span: &Span, words: &[&Span]) -> Option<String> {
    let inside = words[words.partition_point(|word| word.start < span.start)..].iter();
    let inside = inside.take(12).take_while(|word| word.start < span.end);
    let lemmas: Vec<&str> =
        inside.map(|word| Some(&*word.segments(MORPHEMES).first()?.form)).collect::<Option<_>>()?;
    (!lemmas.is_empty()).then(|| lemmas.join(" "))
}

/// Finds for each name the longer ones that start or end with it, and lends it the type of the longest unless it only
/// starts them.
fn find_longer(mentions: &mut [Mention]) {
    let names: Vec<String> =
        mentions.iter().map(|mention| mention.name.as_deref().map(fold).unwrap_or_default()).collect();
    let mut longest_first: Vec<usize> = (0..names.len()).filter(|&at| !names[at].is_empty()).collect();
    longest_first.sort_by_key(|&at| Reverse(names[at].split(' ').count()));
    let mut with_word = FxHashMap::<&str, Vec<usize>>::default();
    for &at in &longest_first {
        let (name, mention) = (&names[at], &mentions[at]);
        let holds = |&other: &usize| {
            let (longer, kind) = (&names[other], mentions[other].kind);
            let is_edge = longer.strip_suffix(name).is_some_and(|rest| rest.ends_with(' '))
                || longer.strip_prefix(name).is_some_and(|rest| rest.starts_with(' '));
            // "Oslo" in "University of Oslo" is a name of its own.
            let is_modifier = || {
                let written = mentions[other].name.as_deref().unwrap_or_default();
                kind != Some(Kind::Person)
                    && !longer.starts_with(name)
                    && written.split(' ').any(|word| word.starts_with(char::is_lowercase))
            };
            let place = &mentions[other].place;
            let is_nested = place.start <= mention.place.start && mention.place.end <= place.end;
            is_edge
                && !is_nested
                && (mention.kind.is_none() || kind.is_none() || kind == mention.kind)
                && !is_modifier()
        };
        let ends = [name.split(' ').next(), name.rsplit(' ').next().filter(|_| name.contains(' '))];
        let ends = ends.into_iter().flatten();
        let mut longer: Vec<usize> =
            ends.clone().filter_map(|word| with_word.get(word)).flatten().copied().filter(holds).collect();
        longer.truncate(LONGER_MENTIONS);
        let is_leading = !longer.iter().any(|&other| names[other].ends_with(name));
        mentions[at].kind = mention.kind.or_else(|| mentions[*longer.first().filter(|_| !is_leading)?].kind);
        mentions[at].is_leading = is_leading;
        mentions[at].longer = longer;
        for word in ends {
            let list = with_word.entry(word).or_default();
            if list.len() < NAMES_OF_A_WORD {
                list.push(at);
            }
        }
    }
}
