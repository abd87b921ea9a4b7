//! What stands on words in a linguistic layer: an analysis, a sense, a relation, a role, an antecedent or a chain.

use std::collections::HashMap;

use goldlens_model::vocabulary::{LEMMA, MORPHEMES, OTHER_SENSES, PREDICATE, SENSE};
use goldlens_model::{Annotation, IndexedText, LayerKind, Offset, Range, Segment, Span};

use super::terms;
use crate::inventories::dictionary_forms;

/// Of a head, an antecedent or a chain's first mention, so many code points are quoted.
const QUOTED: Offset = Offset(40);
/// Where a script has no spaces, so many letters after a gap stand for its word.
const AFTER_GAP: usize = 12;
const REFERS: &str = " → ";
const IN_CHAIN: &str = " in the chain of ";

/// One thing that annotators chose. `wording` puts its label and its value together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choice<'a> {
    pub range: Range,
    /// The position of its span.
    pub span: usize,
    /// The position of its arc, where the choice is that arc's label.
    pub arc: Option<usize>,
    /// The stored id of the span's or the arc's label.
    pub label: &'a str,
    pub value: String,
    /// The head or the predicate. The index does not hold it, since nearly every pair of words is new.
    pub partner: Option<Range>,
}

/// In an order that depends only on the stored gold. `text` holds any context that spans lie in.
pub fn choices<'a>(kind: LayerKind, text: &IndexedText, gold: &'a Annotation) -> Vec<Choice<'a>> {
    let spans = &gold.spans;
    let ids = spans.iter().enumerate().filter_map(|(at, span)| Some((span.id.as_deref()?, at)));
    let position: HashMap<&str, usize> = ids.collect();
    let find = |id: &String| position.get(id.as_str()).copied();
    let on = |span: usize, value: String| {
        let range = word_at(text, spans[span].range());
        Choice { range, span, label: &spans[span].label, value, ..Choice::default() }
    };
    let arcs = gold.arcs.iter().enumerate().filter_map(|(at, arc)| {
        let (label, subtype) = arc.label.split_at(arc.label.find(':').unwrap_or(arc.label.len()));
        let partner = find(&arc.from).map(|from| spans[from].range());
        Some(Choice { arc: Some(at), label, partner, ..on(find(&arc.to)?, subtype.into()) })
    });
    let all = 0..spans.len();
    match kind {
        LayerKind::Entities => Vec::new(),
        // The words of a multiword token are one analysis.
        LayerKind::Morphology => Vec::from_iter(all)
            .chunk_by(|a, b| spans[*a].range() == spans[*b].range())
            .map(|words| on(words[0], analysis(words.iter().map(|word| &spans[*word]))))
            .collect(),
        LayerKind::Senses => {
            all.map(|at| on(at, spans[at].feature(SENSE).unwrap_or_default().into())).collect()
        }
        LayerKind::Dependencies => arcs.collect(),
        LayerKind::Roles => {
            let mut found: Vec<Choice> = arcs.collect();
            let mut is_argument = vec![false; spans.len()];
            found.iter().for_each(|role| is_argument[role.span] = true);
            let sense = |at: usize| spans[at].feature(SENSE).map(|sense| format!(" {sense}"));
            found.extend(all.filter(|at| !is_argument[*at]).map(|at| on(at, sense(at).unwrap_or_default())));
            found
        }
        LayerKind::ZeroAnaphora => {
            let dropped = gold.arcs.iter().filter_map(|arc| {
                let to = find(&arc.to).map_or_else(|| arc.to.clone(), |to| opening(text, spans[to].range()));
                Some(on(find(&arc.from)?, format!("{REFERS}{to}")))
            });
            dropped.collect()
        }
        LayerKind::Coreference => {
            let mut found: Vec<Choice> = all.map(|at| on(at, " in no chain".into())).collect();
            for chain in &gold.chains {
                let members = chain.spans.iter().filter_map(find);
                let first = members.clone().min_by_key(|at| (spans[*at].range().is_empty(), *at));
                let name = first.map(|first| opening(text, spans[first].range())).unwrap_or_default();
                members.for_each(|at| found[at].value = format!("{IN_CHAIN}{name}"));
            }
            found
        }
    }
}

/// Such as `하/VV+았/EP`, `nmod:poss`, `predicate go.01` or `subject → speaker`.
pub fn wording(kind: LayerKind, label: &str, value: &str) -> String {
    match kind {
        LayerKind::Morphology | LayerKind::Senses => value.into(),
        _ => format!("{label}{value}"),
    }
}

/// What else a search finds a sense by, each under a key that no value has.
pub fn further_keys(span: &Span) -> impl Iterator<Item = String> {
    let others = span.feature(OTHER_SENSES).unwrap_or_default().split_whitespace();
    others.map(String::from).chain(span.feature(LEMMA).map(lemma_key))
}

pub fn lemma_key(lemma: &str) -> String {
    let mut key = String::from("\0");
    terms::cut(lemma, |term, _, _| key.extend([term, " "]));
    key
}

/// Whether a choice is the one asked for: in full, by its start and a star, or by one part of it.
pub fn is_asked(kind: LayerKind, label: &str, value: &str, asked: &str) -> bool {
    let whole = wording(kind, label, value);
    let part = match kind {
        LayerKind::Morphology => segments(value).iter().flatten().any(|segment| segment.tag == asked),
        LayerKind::Roles => label == PREDICATE && value.trim_start() == asked,
        LayerKind::ZeroAnaphora | LayerKind::Coreference => {
            label == asked || [REFERS, IN_CHAIN].iter().any(|lead| value.strip_prefix(lead) == Some(asked))
        }
        _ => false,
    };
    part || whole == asked || asked.strip_suffix('*').is_some_and(|start| whole.starts_with(start))
}

/// Whether an analysis has the morpheme, and with that tag if `asked` is one of its tags.
pub fn has_morpheme(analysis: &str, key: &str, asked: &str) -> bool {
    let segments = segments(analysis).unwrap_or_default();
    let is_tag = segments.iter().any(|segment| segment.tag == asked);
    let mut tagged = segments.iter().enumerate().filter(|(_, segment)| !is_tag || segment.tag == asked);
    tagged.any(|(at, segment)| {
        lemma_key(&segment.form) == key
            || dictionary_forms(segment, segments.get(at + 1)).iter().any(|form| lemma_key(form) == key)
    })
}

pub fn analysis<'a>(words: impl IntoIterator<Item = &'a Span>) -> String {
    let segments = words.into_iter().flat_map(|word| word.segments(MORPHEMES));
    segments.map(|Segment { form, tag }| format!("{form}/{tag}")).collect::<Vec<_>>().join("+")
}

/// The reverse of `analysis`. A form may hold a slash or a plus sign itself.
pub fn segments(mut analysis: &str) -> Option<Vec<Segment>> {
    let mut found = Vec::new();
    loop {
        let (form, tag, rest) =
            analysis.match_indices('/').filter(|(at, _)| *at > 0).find_map(|(at, _)| {
                let after = &analysis[at + 1..];
                let (tag, rest) =
                    after.split_once('+').map_or((after, None), |(tag, rest)| (tag, Some(rest)));
                (!tag.is_empty() && !tag.contains('/')).then_some((&analysis[..at], tag, rest))
            })?;
        found.push(Segment { form: form.trim().into(), tag: tag.trim().into() });
        let Some(rest) = rest else { return Some(found) };
        analysis = rest;
    }
}

/// The range itself or, for a gap, the word after it.
pub fn word_at(text: &IndexedText, range: Range) -> Range {
    let rest = text.slice(Range { end: text.range().end, ..range }).filter(|_| range.is_empty());
    let letters = rest.unwrap_or_default().chars().take_while(|letter| letter.is_alphanumeric());
    Range { end: range.end + Offset::from_count(letters.take(AFTER_GAP).count()), ..range }
}

/// The words, cut short if they are many.
pub fn opening(text: &IndexedText, range: Range) -> String {
    let end = range.end.min(range.start + QUOTED);
    match text.slice(Range { end, ..range }).unwrap_or("…") {
        "" => "∅".into(),
        words => format!("{words}{}", if end < range.end { "…" } else { "" }),
    }
}

#[cfg(test)]
mod tests {
    use goldlens_model::Feature;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn an_analysis_without_a_form_or_a_tag_is_none() {
        for typed in ["", "하", "하/", "/VV", "하/VV+", "하/VV+다"] {
            assert_eq!(segments(typed), None, "{typed}");
        }
    }

    #[test]
    fn a_morpheme_and_a_tag_are_asked_of_the_same_segment() {
        let has = |form, tag| has_morpheme("가/VV+았/EP", &lemma_key(form), tag);
        assert_eq!(
            [has("가", ""), has("가", "VV"), has("가", "EP"), has("았다", "")],
            [true, true, false, false]
        );
    }

    #[test]
    fn a_korean_predicate_is_found_by_its_dictionary_form() {
        let has = |analysis, lemma| has_morpheme(analysis, &lemma_key(lemma), "");
        assert!(
            has("보/VV+았/EP", "보다") && has("보/VX+고/EC", "보다") && has("공부/NNG+하/XSV", "공부하다")
        );
        assert!(!has("보/NNG+를/JKO", "보다"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn an_analysis_reads_back(parts in prop::collection::vec(("[a하/]{1,3}|[a하+]{1,3}", "[A-Z]{1,3}"), 1..4)) {
            let parts: Vec<Segment> = parts.into_iter().map(|(form, tag)| Segment { form, tag }).collect();
            let word = Span { features: [(MORPHEMES.into(), Feature::Segments(parts.clone()))].into(), ..Span::default() };
            prop_assert_eq!(segments(&analysis([&word])), Some(parts));
        }
    }
}
