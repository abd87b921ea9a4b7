//! Constraints and disputes in the layers that have arcs and chains.

use goldlens_model::vocabulary::{ARGUMENT, MENTION, PREDICATE, ROOT, SENSE, WORD};
use goldlens_model::{
    Annotation, Arc, Chain, DisputeKind, IndexedText, LayerKind, Range, Schema, Span, agree, diff,
    unfinished, validate, words,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Each letter is a word.
const TEXT: &str = "abcdefgh";

fn on(first: usize, last: usize, label: &str) -> Span {
    Span::new(Range::new(first as i32, last as i32 + 1), label)
}

/// Each word's head, from 1, with 0 for the root.
fn tree(heads: &[usize]) -> Annotation {
    let mut tree = Annotation::default();
    for (word, &head) in heads.iter().enumerate() {
        let to = tree.intern(on(word, word, WORD));
        let from = head.checked_sub(1).map_or(ROOT.into(), |head| tree.intern(on(head, head, WORD)));
        tree.arcs.push(Arc { from, to, label: if head == 0 { ROOT } else { "nmod:poss" }.into() });
    }
    tree
}

/// Each a predicate, the first and last word of an argument, and its role.
fn frames(roles: &[(usize, usize, usize, &str)]) -> Annotation {
    let mut frames = Annotation::default();
    for &(predicate, first, last, role) in roles {
        let from = frames.intern(on(predicate, predicate, PREDICATE));
        let to = frames.intern(on(first, last, ARGUMENT));
        frames.arcs.push(Arc { from, to, label: role.into() });
    }
    frames
}

/// For each word, the name of its chain, or `-` where it is no mention.
fn chains(names: &str) -> Annotation {
    let mut work = Annotation::default();
    for name in ('a'..='z').filter(|name| names.contains(*name)) {
        let spans = names.match_indices(name).map(|(word, _)| work.intern(on(word, word, MENTION))).collect();
        work.chains.push(Chain { spans });
    }
    work
}

fn faults(kind: LayerKind, annotation: &Annotation) -> String {
    let (schema, text) = (Schema::of_kind(kind), IndexedText::new(TEXT));
    let tokens: Vec<Range> = (0..3).map(|word| Range::new(word, word + 1)).collect();
    let mut problems = validate(&schema, &text, text.range(), annotation);
    problems.extend(unfinished(&schema, &text, &tokens, annotation));
    problems.first().map(ToString::to_string).unwrap_or_default()
}

fn kinds(kind: LayerKind, versions: &[Annotation]) -> Vec<DisputeKind> {
    diff(&Schema::of_kind(kind), versions).disputes.iter().map(|dispute| dispute.kind).collect()
}

#[test]
fn a_tree_has_one_root_no_cycle_and_every_word() {
    let check =
        |tree: &Annotation, expected: &str| assert_eq!(faults(LayerKind::Dependencies, tree), expected);
    check(&tree(&[2, 0, 2]), "");
    check(&tree(&[0, 0, 2]), "\"a\" (0..1) and \"b\" (1..2) are both the root");
    check(&tree(&[0, 3, 2]), "\"b\" (1..2) depends on itself");
    check(&tree(&[2, 0]), "\"c\" (2..3) is not annotated");
    check(&tree(&[3, 0]), "\"c\" (2..3) has no head");
    let mut two_heads = tree(&[2, 0, 2]);
    two_heads.arcs.push(Arc { from: two_heads.arcs[2].to.clone(), ..two_heads.arcs[0].clone() });
    check(&two_heads, "\"a\" (0..1) has two heads");
}

#[test]
fn a_subtype_follows_its_renamed_relation() {
    let schema = Schema::of_kind(LayerKind::Dependencies);
    let mut work = tree(&[2, 0]);
    schema.encode_labels(&mut work);
    schema.with_arc_labels(|arcs| arcs.renamed("nmod", "modifier")).unwrap().decode_labels(&mut work);
    assert_eq!(work.arcs[0].label, "modifier:poss");
}

#[test]
fn roles_run_from_a_predicate_to_an_argument_that_needs_them() {
    let mut work = frames(&[(1, 0, 0, "ARG0"), (2, 0, 0, "ARG0")]);
    assert_eq!((work.spans.len(), faults(LayerKind::Roles, &work)), (3, String::new()));
    work.arcs[0].to = work.arcs[1].from.clone();
    assert!(faults(LayerKind::Roles, &work).starts_with("ARG0 cannot run from predicate"));
    work.arcs.clear();
    assert_eq!(faults(LayerKind::Roles, &work), "\"a\" (0..1) is marked as argument, and no arc reaches it");
}

#[test]
fn a_multiword_token_has_its_words() {
    let part = |number, form: &str| {
        let mut span = Span { morpheme: Some(number), ..Span::new(Range::new(0, 3), WORD) };
        span.set_feature("form", form);
        span
    };
    let morphology = Annotation::of_spans(vec![part(0, "de"), part(1, "el")]);
    let found = words(&IndexedText::new("del mar"), &[Range::new(0, 3), Range::new(4, 7)], &[&morphology]);
    assert_eq!(found.iter().map(|word| word.form.as_str()).collect::<Vec<_>>(), ["de", "el", "mar"]);
}

#[test]
fn each_head_and_each_argument_is_one_dispute() {
    use DisputeKind::*;
    assert_eq!(kinds(LayerKind::Dependencies, &[tree(&[2, 0, 2, 3]), tree(&[2, 0, 2, 2])]), [Arc]);
    let a = frames(&[(2, 0, 1, "ARG0"), (2, 3, 4, "ARG1"), (5, 0, 1, "ARG0")]);
    let narrower = frames(&[(2, 1, 1, "ARG0"), (2, 3, 4, "ARG1"), (5, 0, 1, "ARG0")]);
    let one_predicate = frames(&[(2, 0, 1, "ARG0"), (2, 3, 4, "ARG1")]);
    let mut with_sense = a.clone();
    with_sense.spans[0].set_feature(SENSE, "c.01");
    for (other, expected) in [(narrower, Arc), (one_predicate, Missing), (with_sense, Feature)] {
        assert_eq!(kinds(LayerKind::Roles, &[a.clone(), other]), [expected]);
    }
}

#[test]
fn nearly_equal_chains_take_few_decisions() {
    use DisputeKind::*;
    let check = |a, b, expected: &[DisputeKind]| {
        assert_eq!(kinds(LayerKind::Coreference, &[chains(a), chains(b)]), expected)
    };
    check("aabbaabb", "bbaabbaa", &[]);
    check("aabbaabb", "babbaabb", &[Chain]);
    check("aaaaaaaa", "aaaabbbb", &[Chain]);
    check("aabbaabb", "-abbaabb", &[Missing]);
    assert!(agree(
        &Schema::of_kind(LayerKind::Coreference),
        &[chains("a"), Annotation { chains: Vec::new(), ..chains("a") }]
    ));
}

fn any_versions() -> impl Strategy<Value = (LayerKind, Vec<Annotation>)> {
    let any_tree = (0..99usize, 0..99usize, 0..99usize)
        .prop_map(|(a, b, c)| tree(&[0, 1, 1 + a % 2, 1 + b % 3, 1 + c % 4]));
    let role = (0..3usize, 0..4usize, 0..2usize, prop::sample::select(vec!["ARG0", "ARG1"]));
    let any_frames = (prop::collection::vec(role, 0..5), "|a|b").prop_map(|(roles, sense)| {
        let mut work =
            frames(&roles.iter().map(|&(p, at, more, role)| (p, at, at + more, role)).collect::<Vec<_>>());
        work.spans.iter_mut().take(1).for_each(|predicate| predicate.set_feature(SENSE, &sense));
        work
    });
    prop_oneof![
        (Just(LayerKind::Dependencies), prop::collection::vec(any_tree, 2..4)),
        (Just(LayerKind::Roles), prop::collection::vec(any_frames, 2..4)),
        (
            Just(LayerKind::Coreference),
            prop::collection::vec("[aabbc-]{8}".prop_map(|names| chains(&names)), 2..4)
        ),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 600, ..Default::default() })]

    #[test]
    fn siding_with_one_version_gives_it_and_any_mix_is_valid(
        (kind, versions) in any_versions(),
        choices in prop::collection::vec((0..2usize).prop_map(Some), 30),
    ) {
        let schema = Schema::of_kind(kind);
        let diff = diff(&schema, &versions);
        prop_assert_eq!(agree(&schema, &versions), diff.disputes.is_empty());
        for (side, version) in versions.iter().enumerate() {
            let merged = diff.merge(&schema, &vec![Some(side); diff.disputes.len()]);
            prop_assert!(agree(&schema, &[merged.clone(), version.clone()]), "{side}: {merged:?}");
        }
        prop_assert_eq!(faults(kind, &diff.merge(&schema, &choices)), "");
    }
}
