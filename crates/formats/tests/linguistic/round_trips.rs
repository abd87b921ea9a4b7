//! What is written reads back equal, or else a loss says why not.

use std::collections::BTreeSet;

use goldlens_formats::Format;
use goldlens_model::{Annotation, Arc, Chain, Document, DocumentLayer, Range, Span};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{read_back, write};

const WORD: &str = "🎉|𠮷|e\u{301}|زار|=1\\+1|[\"'\\\\<&#(|)*_?-]|&amp;|#end|document|0|Oslo";
const GAP: &str = " | |\r\n|\t|\u{a0}| \n\n";

prop_compose! {
    /// Spans of whole words, which may nest, stack and cross, with two small numbers for each.
    fn sample()(
        words in prop::collection::vec((WORD, GAP), 0..9), id in "[a#(]([ ;)\"<]|\\PC){0,4}z",
        picks in prop::collection::vec((0..9usize, 0..3usize, 0..3usize), 0..6),
    ) -> (Document, Vec<(Span, usize)>) {
        let mut document = Document { id, ..Document::default() };
        for (word, gap) in words {
            document.tokens.push(Range::of(&word).shifted(Range::of(&document.text).end));
            document.text.extend([word, gap]);
        }
        let spans = picks.into_iter().enumerate().filter_map(|(at, (first, more, group))| {
            let range = document.tokens.get(first)?.union(*document.tokens.get(first + more)?);
            Some((Span { id: Some(format!("s{at}")), ..Span::new(range, "") }, group))
        });
        let spans = spans.collect();
        (document, spans)
    }
}

/// Spans, arcs and chains by the numbers of their tokens, so that white space does not count.
fn facts(document: &Document, layer: &str) -> BTreeSet<String> {
    let Some(DocumentLayer { annotation, .. }) = document.layers.get(layer) else { return BTreeSet::new() };
    let number = |at| document.tokens.partition_point(|token| token.start < at);
    let place = |span: &Span| {
        format!("{}-{} {} {:?}", number(span.start), number(span.end), span.label, span.features)
    };
    let of = |id: &String| place(annotation.span(id).unwrap());
    let arcs = annotation.arcs.iter().map(|arc| format!("{} {} {}", of(&arc.from), arc.label, of(&arc.to)));
    let chains =
        annotation.chains.iter().map(|it| format!("{:?}", it.spans.iter().map(of).collect::<BTreeSet<_>>()));
    annotation.spans.iter().map(place).chain(arcs).chain(chains).collect()
}

fn with_layer(document: &Document, name: &str, annotation: Annotation) -> Document {
    Document {
        layers: [(name.into(), DocumentLayer { annotation, covered: None })].into(),
        ..document.clone()
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn conll2012_holds_its_three_layers((bare, spans) in sample()) {
        prop_assume!(!bare.tokens.is_empty());
        let labelled = |label: &str| Annotation::of_spans(spans.iter().map(|it| Span { label: label.into(), ..it.0.clone() }).collect());
        let group = |number| spans.iter().filter(|it| it.1 == number).filter_map(|it| it.0.id.clone()).collect::<Vec<_>>();
        let chains = (0..2).map(group).filter(|spans| spans.len() > 1).map(|spans| Chain { spans }).collect();
        let mut roles = labelled("argument");
        if let Some((predicate, arguments)) = roles.spans.split_first_mut() {
            predicate.label = "predicate".into();
            predicate.set_feature("sense", "a.b.01");
            let arc = |to: &Span| Arc { from: predicate.id.clone().unwrap(), to: to.id.clone().unwrap(), label: "ARG0".into() };
            roles.arcs = arguments.iter().map(arc).collect();
        }
        for (name, annotation) in [("entities", labelled("𠮷")), ("coreference", Annotation { chains, ..labelled("mention") }), ("roles", roles)] {
            let document = with_layer(&bare, name, annotation);
            let (files, losses) = write(Format::Conll2012, [&document]);
            let again = &read_back(&files)[0];
            prop_assert_eq!((&again.findings[..], &again.document.id), (&[][..], &document.id));
            prop_assert_eq!(&again.document.text, &document.text.split_whitespace().collect::<Vec<_>>().join(" "));
            prop_assert!(losses.contains("leaves out a") || facts(&again.document, name) == facts(&document, name), "{}", files[0].1);
            prop_assert_eq!(&write(Format::Conll2012, [&again.document]).0, &files);
        }
    }

    #[test]
    fn both_forms_of_xml_hold_the_exact_text_and_its_senses((bare, spans) in sample()) {
        let sense = |(span, group): (Span, usize)| {
            let mut span = Span { id: None, label: "sense".into(), ..span };
            span.set_feature("sense", ["NONE", "a%1:02:03::", "배__03"][group]);
            span.set_feature("other_senses", ["", "bn:1n", "x y"][group]);
            span
        };
        let mut annotation = Annotation::of_spans(spans.into_iter().map(sense).collect());
        annotation.sort();
        let document = with_layer(&bare, "senses", annotation);
        for format in [Format::Wsd, Format::Semeval2015] {
            let (files, losses) = write(format, [&document]);
            let again = &read_back(&files)[0];
            prop_assert_eq!((&again.findings[..], &again.document.id, &again.document.text), (&[][..], &document.id, &document.text));
            prop_assert!(losses.contains("leaves out a sense") || again.document.layers == document.layers, "{files:?}");
            prop_assert_eq!(&write(format, [&again.document]).0, &files);
        }
    }
}
