use goldlens_metrics::scoring::{Resampled, ScoringRules, SplitField, Subset};
use goldlens_model::{Document, LayerKind, Schema};
use serde_json::{Value, json};

use super::{errors, figures, metric, scored};

/// Of the text `a b. c d.`, with a span `s0`, `s2` and so on at each offset that has features.
fn layer(label: &str, spans: &[(i32, Value)], arcs: &[[&str; 3]], chains: &[&[&str]]) -> Document {
    let spans = spans.iter().map(|(at, features)| {
        json!({ "id": format!("s{at}"), "start": at, "end": at + 1, "label": label, "features": features })
    });
    let arcs = arcs.iter().map(|[from, to, label]| json!({ "from": from, "to": to, "label": label }));
    let chains = chains.iter().map(|spans| json!({ "spans": spans }));
    let layer = json!({ "spans": Vec::from_iter(spans), "arcs": Vec::from_iter(arcs), "chains": Vec::from_iter(chains) });
    let document =
        json!({ "text": "a b. c d.", "sentences": [[0, 4], [5, 9]], "layers": { "entities": layer } });
    serde_json::from_value(document).unwrap()
}

fn rules(kind: LayerKind) -> ScoringRules {
    ScoringRules { schema: Schema::of_kind(kind), ..ScoringRules::default() }
}

#[test]
fn trees_are_scored_across_other_sentence_breaks() {
    let words = [0, 2, 5, 7].map(|at| (at, json!({})));
    let gold =
        [["root", "s0", "root"], ["s0", "s2", "nmod:poss"], ["root", "s5", "root"], ["s5", "s7", "obj"]];
    let run = [["root", "s0", "root"], ["s0", "s2", "nmod"], ["s0", "s5", "conj"], ["s5", "s7", "iobj"]];
    let both = [[gold, run].map(|arcs| layer("word", &words, &arcs, &[]))];
    let scores = scored(rules(LayerKind::Dependencies), &both);
    assert_eq!(
        ["uas", "las", "las_subtypes"].map(|name| figures(&scores, name)[..4].to_owned()),
        ["0.75", "0.50", "0.25"]
    );
    assert_eq!(
        errors(&scores, "las", &both[0]),
        ["head: “c” root / “c” conj ← “a”", "relation: “d” obj ← “c” / “d” iobj ← “c”"]
    );
    assert_eq!(["uas", "las_subtypes"].map(|name| errors(&scores, name, &both[0]).len()), [1, 3]);
    let roots = scores.figure(metric(&scores, "las"), &Subset::all().with(SplitField::Type, "root"));
    assert_eq!((roots.precision, roots.recall), (Some(1.0), Some(0.5)));
    assert_eq!(scores.report(&Subset::all()).resampled, Resampled::Sentences);
}

#[test]
fn senses_split_their_credit_and_task_13_ignores_other_words() {
    let gold = [(0, json!({ "sense": "x", "other_senses": "y" })), (5, json!({ "sense": "x" }))];
    let run = [
        (0, json!({ "sense": "y" })),
        (2, json!({ "sense": "x" })),
        (5, json!({ "sense": "z", "other_senses": "x" })),
    ];
    let both = [[&gold[..], &run].map(|spans| layer("sense", spans, &[], &[]))];
    let scores = scored(rules(LayerKind::Senses), &both);
    assert_eq!(
        [figures(&scores, "accuracy"), figures(&scores, "senses")],
        ["0.75 0.75 0.75", "0.50 0.75 0.60"]
    );
    assert_eq!(errors(&scores, "accuracy", &both[0]), ["sense: “c” x / “c” z x"]);
    let task_13 = scored(ScoringRules { gold_fragments_only: true, ..rules(LayerKind::Senses) }, &both);
    assert_eq!(figures(&task_13, "senses"), "0.75 0.75 0.75");
}

#[test]
fn morphemes_and_chains_have_their_own_errors() {
    let word = |at, form: &str, tag: &str| (at, json!({ "morphemes": [{ "form": form, "tag": tag }] }));
    let sides = [[word(0, "a", "X"), word(5, "c", "X")], [word(0, "e", "X"), word(5, "c", "Y")]];
    let both = [sides.map(|words| layer("word", &words, &[], &[]))];
    let scores = scored(rules(LayerKind::Morphology), &both);
    assert_eq!(
        errors(&scores, "morphemes", &both[0]),
        ["segmentation: “a” a/X / “a” e/X", "tag: “c” c/X / “c” c/Y"]
    );

    let mentions = [0, 2, 5].map(|at| (at, json!({})));
    let both = [[["s0", "s5"], ["s2", "s5"]].map(|chain| layer("mention", &mentions, &[], &[&chain]))];
    let scores = scored(rules(LayerKind::Coreference), &both);
    assert_eq!(figures(&scores, "b_cubed"), "0.67 0.67 0.67");
    assert_eq!(
        errors(&scores, "conll", &both[0]),
        ["chain: “c” later mention ← “a” / “c” later mention ← “b”"]
    );
}
