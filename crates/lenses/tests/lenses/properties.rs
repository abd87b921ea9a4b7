use std::cell::RefCell;

use goldlens_lenses::{
    Lens, MAX_NAME_QUERIES, Mention, Name, Names, marked_parts, name_queries, propose, view,
};
use goldlens_model::{
    Annotation, Chain, IndexedText, Link, Nest, Offset, Part, Range, Schema, Span, Style, validate,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

const WORDS: &str = "Sir Prime Minister OBE Jr. Inc. College Ada Quill's Goethes Peru Κρήτη 東京 🎉 of and the \
                     The A II Part 2 & - (Live) ( ' x";
const LABELS: [&str; 6] = ["PER", "ORG", "LOC", "WORK", "ROLE", "OTHER"];

fn text() -> impl Strategy<Value = String> {
    let word = select(WORDS.split(' ').collect::<Vec<_>>());
    let gap = select(vec![" ", " ", " ", " ", " ", ", ", ": ", "", "\n"]);
    let words = prop_oneof![4 => vec((word.clone(), gap.clone()), 1..6), 1 => vec((word, gap), 6..30)];
    words.prop_map(|words| words.into_iter().flat_map(|(word, gap)| [word, gap]).collect())
}

fn spans(most: usize) -> impl Strategy<Value = Vec<Span>> {
    let span = (0..30, 1..25, select(&LABELS[..]));
    vec(span.prop_map(|(start, len, label)| Span::new(Range::new(start, start + len), label)), 0..most)
}

/// Knows two surfaces in three, some as NIL, and records what it is asked.
#[derive(Default)]
struct RecordingNames(RefCell<Vec<String>>);

impl Names for RecordingNames {
    fn get(&self, surface: &str) -> Option<Name> {
        self.0.borrow_mut().push(surface.into());
        let link = Link::parse(["NIL", "Q7"][surface.len() % 2]).ok();
        (!surface.len().is_multiple_of(3)).then(|| Name { label: LABELS[surface.len() % 5].into(), link })
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn proposals_are_well_formed_and_ask_only_for_announced_names(
        surface in text(),
        label in select(&LABELS[..]),
        language in select(vec!["en", "de", "el", "es", "fr", "zz"]),
        labels in subsequence(LABELS.map(String::from).to_vec(), 4..=6),
        inner in spans(3),
    ) {
        let link = Link::parse("Q1").ok();
        let mention = Mention { language: Some(language), surface: &surface, label, link: link.as_ref() };
        let part = |span: Span| Part { start: span.start, end: span.end, label: span.label, ..Part::default() };
        let marked: Vec<Part> = inner.into_iter().map(part).collect();
        let names = RecordingNames::default();
        let parts = propose(&mention, &marked, &names, &labels).map(|found| found.parts).unwrap_or_default();

        let queries = name_queries(&mention);
        prop_assert!(queries.len() <= MAX_NAME_QUERIES);
        prop_assert!(names.0.borrow().iter().all(|asked| queries.contains(asked)));
        prop_assert!(parts.is_sorted_by(|a, b| a.end <= b.start), "{parts:?}");
        prop_assert!(parts.iter().filter(|part| part.head).count() <= 1);
        for part in parts {
            prop_assert!(Offset::ZERO <= part.start && part.start < part.end && part.end <= Offset::end_of(&surface));
            prop_assert!(labels.contains(&part.label) && !part.link.as_ref().is_some_and(Link::is_nil));
            prop_assert!(!part.head || (part.label == label && part.link == link));
        }
    }

    #[test]
    fn views_are_valid_and_only_omax_overlaps(
        text in text(),
        spans in spans(8),
        style in select(vec![Style::Min, Style::Nested]),
    ) {
        let text = IndexedText::new(&text);
        let schema = Schema { style, chains: true, ..Schema::preset("entities").unwrap() };
        let problems = |annotation: &Annotation| validate(&schema, &text, text.range(), annotation);
        let mut gold = Annotation::default();
        for span in spans {
            gold.spans.push(Span { text: text.slice(span.range()).map(String::from), ..span });
            if !problems(&gold).is_empty() {
                gold.spans.pop();
            }
        }
        gold.rename_spans(|at, _| at.to_string());
        gold.chains = gold.spans.iter().map(|span| Chain { spans: span.id.iter().cloned().collect() }).collect();
        let parts_of = |nest: &Nest| {
            let surface = text.slice(nest.outer.range()).unwrap();
            let mention = Mention { language: None, surface, label: &nest.outer.label, link: None };
            let proposal = propose(&mention, &marked_parts(nest), &RecordingNames::default(), &[]);
            proposal.map(|found| found.parts).unwrap_or_default()
        };

        let [min, max, omax] = Lens::ALL.map(|lens| view(lens, style, &gold, parts_of));
        for viewed in [&min, &max, &omax] {
            prop_assert_eq!(problems(viewed), []);
            prop_assert!(viewed.spans.is_sorted_by_key(|span| span.range().reading_order()));
        }
        for flat in [&min, &max] {
            prop_assert!(flat.spans.is_sorted_by(|a, b| a.end <= b.start));
        }
        prop_assert!(min.spans.len() <= max.spans.len());
        let kept = if style == Style::Nested { &gold } else { &min };
        prop_assert!(kept.spans.iter().all(|span| omax.spans.contains(span)));
    }
}
