use goldlens_metrics::scoring::{
    Answer, SameAs, Scores, Scoring, ScoringRules, SplitField, Subset, Unanswered,
};
use goldlens_model::{Document, Range, Span};
use proptest::prelude::*;

use super::{document, errors, figures, layer, metric, scored};

fn pair(gold: &str, run: &str) -> [Document; 2] {
    [gold, run].map(|marked| document("d", marked))
}

fn score(gold: &str, run: &str) -> Scores {
    scored(ScoringRules::default(), &[pair(gold, run)])
}

#[test]
fn recognition_typing_and_linking_are_scored_apart() {
    let both = pair(
        "[Oslo|LOC|dbr:Oslo] [Real Madrid|ORG|dbr:Real] [Ann|PER|NIL] [Bo|PER|dbr:Bo] [Cy|PER|dbr:Cy] now",
        "[Oslo|ORG|dbr:Oslo] Real [Madrid|ORG|dbr:Real] [Ann|PER|dbr:Ann] [Bo|PER|dbr:Bob] Cy [now|PER|NIL]",
    );
    let scores = scored(ScoringRules::default(), std::slice::from_ref(&both));
    for (name, expected) in [
        ("mention", "0.60 0.60 0.60"),
        ("typed", "0.40 0.40 0.40"),
        ("linked", "0.20 0.20 0.20"),
        ("typed_linked", "0.00 0.00 0.00"),
        ("mention_overlap", "0.80 0.80 0.80"),
        ("typed_overlap", "0.60 0.60 0.60"),
        ("linked_overlap", "0.40 0.40 0.40"),
        ("type_accuracy", "0.67 0.67 0.67"),
        ("link_accuracy", "0.33 0.33 0.33"),
        ("linked_in_kb", "0.25 0.25 0.25"),
        ("linked_nil", "0.00 0.00 0.00"),
    ] {
        assert_eq!(figures(&scores, name), expected, "{name}");
    }
    let expected = [
        "type: “Oslo” LOC dbr:Oslo / “Oslo” ORG dbr:Oslo",
        "boundary: “Real Madrid” ORG dbr:Real / “Madrid” ORG dbr:Real",
        "nil: “Ann” PER NIL / “Ann” PER dbr:Ann",
        "link: “Bo” PER dbr:Bo / “Bo” PER dbr:Bob",
        "missed: “Cy” PER dbr:Cy",
        "spurious: “now” PER NIL",
    ];
    assert_eq!(errors(&scores, "typed_linked", &both), expected);
    assert_eq!(errors(&scores, "mention_overlap", &both), expected[4..]);
    assert_eq!(errors(&scores, "link_accuracy", &both), expected[2..4]);
}

#[test]
fn one_long_span_finds_one_mention() {
    assert_eq!(figures(&score("[a] [b] [c]", "[a b c]"), "mention_overlap"), "1.00 0.33 0.50");
    assert_eq!(figures(&score("[a b] [c d] e", "a [b c] [d e]"), "mention_overlap"), "1.00 1.00 1.00");
}

#[test]
fn what_is_undefined_is_not_zero() {
    assert_eq!(figures(&score("[a|PER]", "a"), "typed"), "- 0.00 0.00");
    assert_eq!(figures(&score("a", "a"), "mention"), "- - -");
    let scores = score("[a|PER] b", "[a|PER|dbr:A] [b|PER|dbr:B]");
    assert_eq!(
        scores.figure(metric(&scores, "linked"), &Subset::all()).undefined,
        Some("The gold gives no links")
    );
    assert!(!scores.metrics().contains(&metric(&scores, "linked")));
}

#[test]
fn an_unlinked_gold_mention_says_nothing_about_links() {
    let scores = score("[a|X|dbr:A] [b|X]", "[a|X|dbr:A] [b|X|dbr:B]");
    assert_eq!([figures(&scores, "linked"), figures(&scores, "b_cubed_plus")], ["1.00 1.00 1.00"; 2]);
}

#[test]
fn the_gold_accepts_any_of_its_answers_and_a_run_splits_its_credit() {
    assert_eq!(figures(&score("[a|X|dbr:A|dbr:B]", "[a|X|dbr:B]"), "b_cubed_plus"), "1.00 1.00 1.00");
    let both = [pair("[a|X|dbr:A] b", "[a|X|dbr:C|dbr:A] [b|X|dbr:B]")];
    assert_eq!(figures(&scored(ScoringRules::default(), &both), "linked"), "0.25 0.50 0.33");
    let task_13 = ScoringRules { gold_fragments_only: true, ..ScoringRules::default() };
    assert_eq!(figures(&scored(task_13, &both), "linked"), "0.50 0.50 0.50");
}

#[test]
fn links_compare_by_spelling_and_through_a_table() {
    let gold = "[a|X|https://en.wikipedia.org/wiki/Caf%C3%A9_(film)] [b|X|dbr:Oslo,_Norway]";
    assert_eq!(
        figures(&score(gold, "[a|X|yago:Café_(film)] [b|X|dbr:Oslo,_Norway]"), "linked"),
        "1.00 1.00 1.00"
    );

    let both = [pair(gold, "[a|X|Q1] [b|X|wd:Q585]")];
    let apart = scored(ScoringRules::default(), &both);
    assert_eq!(figures(&apart, "linked"), "- - -");
    let report = apart.report(&Subset::all());
    assert!(report.notes[0].starts_with("The gold links to English Wikipedia, and the run to Wikidata."));
    assert_eq!(report.headline, "typed");
    for table in [
        "\u{feff}#Title\tURL\tId\tDate\r\nOslo, Norway\tOslo%2C_Norway\tQ585\t2025-03-13\r\n",
        "Oslo,_Norway,Q585",
        "title;type;id\r\"Oslo, Norway\";LOC;Q585;\r",
        "dbr:Oslo,_Norway wd:Q585",
        "Q585,\"Oslo, Norway\"",
        "<http://dbpedia.org/resource/Oslo,_Norway> <http://www.w3.org/2002/07/owl#sameAs> <wd:Q585> .",
    ] {
        let joined =
            scored(ScoringRules { same_as: SameAs::parse(table).unwrap(), ..Default::default() }, &both);
        assert_eq!(figures(&joined, "linked"), "0.50 0.50 0.50", "{table}");
        assert!(joined.report(&Subset::all()).notes[0].contains("For 1 mention no same-as pair"));
    }
    assert!(SameAs::parse("Oslo\tQ585\nBergen\n").unwrap_err().starts_with("line 2: \"Bergen\" is no pair"));
}

#[test]
fn nil_clusters_run_across_documents() {
    let documents = |runs: [&str; 3]| {
        Vec::from_iter(
            ["1", "2", "3"]
                .into_iter()
                .zip(runs)
                .map(|(id, run)| [document(id, "[a|X|NIL:1]"), document(id, run)]),
        )
    };
    let renamed = scored(ScoringRules::default(), &documents(["[a|X|NIL:9]"; 3]));
    assert_eq!(figures(&renamed, "b_cubed_plus"), "1.00 1.00 1.00");
    let bare = scored(ScoringRules::default(), &documents(["[a|X|NIL]"; 3]));
    assert_eq!(figures(&bare, "b_cubed_plus"), "1.00 0.33 0.50");

    let pairs = documents(["[a|X|NIL:9]", "[a|X|NIL:8]", "[a|X|NIL:9]"]);
    let parted = scored(ScoringRules::default(), &pairs);
    assert_eq!(parted.documents_with_mistakes(metric(&parted, "b_cubed_plus"), &Subset::all()), ["2"]);
    assert_eq!(errors(&parted, "b_cubed_plus", &pairs[1]), ["cluster: “a” X NIL:1 / “a” X NIL:8"]);
}

#[test]
fn only_what_the_gold_covers_is_scored_and_the_rest_is_told() {
    let [mut gold, mut run] = pair("[a|X] [b|X] c", "[a|X] b [c|X]");
    gold.layers.get_mut("entities").unwrap().covered = Some(vec![Range::new(0, 1), Range::new(2, 3)]);
    run.layers.get_mut("entities").unwrap().covered = Some(vec![Range::new(0, 1), Range::new(4, 5)]);
    for (unanswered, expected) in
        [(Unanswered::Missed, "1.00 0.25 0.40"), (Unanswered::LeftOut, "1.00 1.00 1.00")]
    {
        let mut scoring = Scoring::new(ScoringRules { unanswered, ..ScoringRules::default() });
        for (id, answer) in
            [("1", Answer::Given(layer(&run))), ("2", Answer::Missing), ("3", Answer::Failed("time-out"))]
        {
            scoring.add(&Document { id: id.into(), ..gold.clone() }, layer(&gold), answer);
        }
        let scores = scoring.finish();
        assert_eq!(figures(&scores, "typed"), expected);
        let report = scores.report(&Subset::all());
        let told = &report.coverage;
        assert_eq!(
            [told.missing, told.failed, told.partly_covered, told.unanswered_spans, told.outside_gold],
            [1, 1, 1, 3, 1]
        );
        assert_eq!(report.notes.len(), 4, "{:?}", report.notes);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: proptest::test_runner::RngSeed::Fixed(6), ..Default::default() })]

    #[test]
    fn errors_and_types_account_for_every_figure(
        sides in prop::array::uniform2(prop::collection::vec((0..12, 1..4, "[AB]", "dbr:[XY]|NIL"), 0..8))
    ) {
        let both = sides.map(|spans| {
            let mut own = document("d", &"x".repeat(16));
            let spans = spans.into_iter().map(|(start, length, label, link)| {
                Span::new(Range::new(start, start + length), label).linked(link.try_into().ok())
            });
            own.layers.get_mut("entities").unwrap().annotation.spans = spans.collect();
            own
        });
        let scores = scored(ScoringRules::default(), std::slice::from_ref(&both));
        let mirrored = scored(ScoringRules::default(), &[[both[1].clone(), both[0].clone()]]);
        for name in ["mention", "typed", "linked", "typed_linked", "mention_overlap", "typed_overlap"] {
            let (own, all) = (metric(&scores, name), Subset::all());
            let figure = scores.figure(own, &all);
            prop_assert_eq!(figure.precision, mirrored.figure(own, &all).recall);
            let right = (figure.recall.unwrap_or_default() * figure.gold as f64).round() as u64;
            let (listed, wrong) = (errors(&scores, name, &both).len() as u64, [figure.gold - right, figure.system - right]);
            prop_assert!(wrong[0].max(wrong[1]) <= listed && listed <= wrong[0] + wrong[1], "{name}: {listed} for {wrong:?}");
            let types = scores.split(own, &SplitField::Type, &all).unwrap().rows;
            prop_assert_eq!(types.iter().map(|row| row.figure.gold + row.figure.system).sum::<u64>(), figure.gold + figure.system);
        }
    }
}
