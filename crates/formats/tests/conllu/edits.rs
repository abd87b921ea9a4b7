//! What a project does to a document, and what people do.

use std::collections::HashSet;

use goldlens_model::{Annotation, Arc, Chain, Document, Feature, IndexedText, Link, Range, Segment, Span};

pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound.max(1)
    }
}

/// Changes nothing that the document says.
pub fn store(document: &mut Document) {
    document.meta = std::mem::take(&mut document.meta).into_iter().rev().collect();
    let whole = document.sentences.iter().copied().reduce(Range::union).unwrap();
    for layer in document.layers.values_mut() {
        let annotation = &mut layer.annotation;
        annotation.spans.reverse();
        annotation.rename_spans(|at, _| format!("u{at}"));
        annotation.arcs.sort();
        annotation.chains.retain(|chain| chain.spans.len() > 1);
        annotation.chains.iter_mut().for_each(|chain| chain.spans.sort());
        annotation.chains.sort();
        let ends = annotation.arcs.iter().flat_map(|arc| [&arc.from, &arc.to]);
        let used: HashSet<&String> = ends.chain(annotation.chains.iter().flat_map(|it| &it.spans)).collect();
        for span in &mut annotation.spans {
            span.id.take_if(|id| !used.contains(id));
            span.text = None;
            span.resolve_link();
        }
        layer.covered.get_or_insert(vec![whole]);
    }
}

fn tagged(mut span: Span, parts: &[(&str, &str)]) -> Span {
    let segments = parts.iter().map(|&(form, tag)| Segment { form: form.into(), tag: tag.into() });
    span.features.insert("morphemes".into(), Feature::Segments(segments.collect()));
    span
}

fn with<'d>(document: &'d mut Document, name: &str) -> Option<&'d mut Annotation> {
    document.layers.get_mut(name).map(|layer| &mut layer.annotation).filter(|it| !it.spans.is_empty())
}

/// A word goes up to its head's head, which cannot make a cycle.
fn raise(tree: &mut Annotation, dice: &mut Dice) {
    let at = dice.below(tree.arcs.len());
    if let Some(Arc { from, .. }) =
        tree.arcs.iter().find(|arc| arc.to == tree.arcs[at].from && arc.from != "root")
    {
        (tree.arcs[at].from, tree.arcs[at].label) = (from.clone(), "obl".into());
    }
}

/// Splits a token or joins its words, in the morphology alone.
fn recut(words: &mut Annotation, dice: &mut Dice) {
    let from = dice.below(words.spans.len());
    let multiword =
        words.spans[from..].iter().find(|span| span.morpheme.is_some()).filter(|_| dice.below(2) == 0);
    let chosen = multiword.unwrap_or(&words.spans[from]).clone();
    words.spans.retain(|span| span.range() != chosen.range());
    let word = Span::new(chosen.range(), "word");
    if chosen.morpheme.is_some() && dice.below(3) > 0 {
        return words.spans.push(tagged(word, &[("one", "NOUN")]));
    }
    for (part, form) in (0..).zip(["de", "el", "más"]).take(2 + dice.below(2)) {
        let mut span = tagged(Span { morpheme: Some(part), ..word.clone() }, &[(form, "ADP")]);
        span.set_feature("form", form);
        words.spans.push(span);
    }
}

fn mend_break(document: &mut Document, dice: &mut Dice) {
    let at = dice.below(document.sentences.len());
    let sentence = document.sentences[at];
    let inside: Vec<Range> = document.tokens.iter().copied().filter(|it| sentence.contains(*it)).collect();
    if inside.len() > 1 && dice.below(2) == 0 {
        let cut = 1 + dice.below(inside.len() - 1);
        let halves = [(sentence.start, inside[cut - 1].end).into(), (inside[cut].start, sentence.end).into()];
        document.sentences.splice(at..=at, halves);
    } else if at + 1 < document.sentences.len() {
        document.sentences[at] = sentence.union(document.sentences.remove(at + 1));
    }
}

/// Adds a mention of a token or a dropped word, or moves one there, and puts it in another chain.
fn remention(document: &mut Document, dice: &mut Dice, id: String) {
    let token = document.tokens[dice.below(document.tokens.len())];
    let range = if dice.below(3) == 0 { (token.start, token.start).into() } else { token };
    let mentions = &mut document.layers.entry("coreference".into()).or_default().annotation;
    if mentions
        .spans
        .iter()
        .any(|span| span.start == range.start || (span.end == range.end && token.contains(span.range())))
    {
        return;
    }
    let other = mentions.spans.get(dice.below(mentions.spans.len())).and_then(|span| span.id.clone());
    let link =
        Link::parse("https://en.wikipedia.org/wiki/Jean-Luc_(film)").ok().filter(|_| dice.below(2) == 0);
    mentions.spans.push(Span {
        id: Some(id.clone()),
        ..Span::new(range, ["mention", "place"][dice.below(2)]).linked(link)
    });
    let Some(other) = other else { return };
    match mentions.chains.iter_mut().find(|chain| chain.spans.contains(&other)) {
        Some(chain) => chain.spans.push(id),
        None => mentions.chains.push(Chain { spans: vec![other.clone(), id] }),
    }
    if dice.below(3) == 0 {
        mentions.retain_spans(|span| span.id.as_ref() != Some(&other));
    }
}

/// `keeps_words` leaves the words and the sentences as they are, so that every layer can come back the same.
pub fn edit(document: &mut Document, dice: &mut Dice, count: usize, keeps_words: bool) {
    for number in 0..count {
        match dice.below(if keeps_words { 3 } else { 5 }) {
            0 => with(document, "dependencies").into_iter().for_each(|tree| raise(tree, dice)),
            1 => remention(document, dice, format!("new{number}")),
            2 => with(document, "morphology").into_iter().for_each(|words| {
                let at = dice.below(words.spans.len());
                words.spans[at].features.retain(|name, _| name == "form");
                words.spans[at] = tagged(words.spans[at].clone(), &[("하", "VV"), ("다", "EF")]);
                words.spans[at].set_feature("upos", "VERB");
            }),
            3 => with(document, "morphology").into_iter().for_each(|words| recut(words, dice)),
            _ => mend_break(document, dice),
        }
    }
}

/// Only the sentences that `keeps` chooses are gold in this layer.
pub fn thin_out(document: &mut Document, name: &str, keeps: impl Fn(usize) -> bool) {
    let chosen = document.sentences.iter().enumerate().filter(|(at, _)| keeps(*at));
    let covered: Vec<Range> = chosen.map(|(_, range)| *range).collect();
    let layer = document.layers.get_mut(name).unwrap();
    layer.annotation.retain_spans(|span| covered.iter().any(|range| range.contains(span.range())));
    layer.covered = Some(covered);
}

pub const HARD_TEXT: &str = "(🎉|𠮷田|\r\n|\n\n|\t| | |\u{a0}|e\u{301}|\u{1100}\u{1161}|שלום|=1\\+1|\"|\\\\|#|_|\\||%41|\\(|-|\\. |Oslo|\u{1f}|\u{2028}){0,24}";

/// Spans over any characters of a raw text, nested, stacked and crossing.
pub fn with_names(id: usize, text: &str, dice: &mut Dice) -> Document {
    let mut document = Document {
        id: format!("{id}{}", text.replace(char::is_control, "")),
        text: text.into(),
        ..Document::default()
    };
    document.meta.insert("source".into(), text.into());
    let length = IndexedText::new(text).range().len();
    for (name, labels) in [("entities", ["PER", "a b,c"]), ("coreference", ["person", "x-(y)"])] {
        let layer = &mut document.layers.entry(name.into()).or_default().annotation;
        for number in 0..dice.below(4).min(length) {
            let start = dice.below(length);
            let range = Range::new(start as i32, (start + 1 + dice.below(length - start)) as i32);
            let link =
                Link::parse("https://example.org/a-b|c,d;e=(f)%20").ok().filter(|_| dice.below(2) == 0);
            if name == "entities" || layer.spans.iter().all(|span| span.range() != range) {
                layer.spans.push(Span {
                    id: Some(number.to_string()),
                    ..Span::new(range, labels[dice.below(2)]).linked(link)
                });
            }
        }
    }
    let mentions = crate::layer(&mut document, "coreference");
    mentions
        .chains
        .push(Chain { spans: mentions.spans.iter().take(2).flat_map(|it| it.id.clone()).collect() });
    document
}
