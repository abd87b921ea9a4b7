use goldlens_metrics::validation::{Report, Verdict};
use goldlens_workbench::ValidationOptions;
use serde_json::json;

use super::{conllu, found, iob, try_validate, validate, without};

fn verdicts(report: &Report) -> [Verdict; 4] {
    report.stages().map(|(_, verdict, _)| verdict)
}

fn differences(report: &Report) -> Vec<String> {
    let side = |said: &Option<String>| said.clone().unwrap_or("-".into());
    let all = report.contents.differences.iter();
    all.map(|it| {
        format!(
            "{} {}: {} / {} line {}",
            it.layer,
            it.kind,
            side(&it.gold),
            side(&it.delivered),
            it.place.line.unwrap()
        )
    })
    .collect()
}

#[test]
fn a_label_that_the_gold_lacks_stops_the_later_stages() {
    let report = validate(&[
        ("gold.iob2", &iob(2, true)),
        ("a.iob2", &iob(3, true).replacen("Bern\tB-LOC", "Bern\tB-CITY", 1)),
    ]);
    assert_eq!(verdicts(&report), [Verdict::Fail, Verdict::NotRun, Verdict::NotRun, Verdict::NotRun]);
    assert_eq!(
        found(&report.format),
        ["not_in_definition at a.iob2 line 17, document d1, sentence 3, offset 50"]
    );
    assert_eq!(report.format.issues[0].context.as_ref().unwrap().text, "Bern");
}

#[test]
fn trees_keep_to_their_preset() {
    let faults = |from, to| {
        found(
            &validate(&[("gold.conllu", &conllu(1)), ("a.conllu", &conllu(2).replacen(from, to, 1))]).format,
        )
    };
    assert_eq!(
        faults("1\tdep", "1\tdepp"),
        ["not_in_definition at a.conllu line 5, document d1, sentence 1 (d1-1), offset 5"]
    );
    assert_eq!(faults("NOUN", "NOUNS").len(), 1);
    assert_eq!(faults("0\troot", "2\tdep"), ["bad_annotation at a.conllu line 4, document d1"]);
}

#[test]
fn nothing_extra_is_allowed() {
    let line = |layers| json!({"id": "a", "text": "Oslo won.", "layers": layers}).to_string();
    let span = json!({"start": 0, "end": 4, "label": "LOC"});
    let gold = line(json!({"entities": {"spans": [span]}}));
    let kinds = |layers| -> Vec<String> {
        validate(&[("gold.jsonl", &gold), ("a.jsonl", &line(layers))])
            .format
            .issues
            .into_iter()
            .map(|it| it.kind)
            .collect()
    };
    assert_eq!(kinds(json!({"entities": {"spans": [span]}, "notes": {}})), ["extra_layer"]);
    assert_eq!(
        kinds(
            json!({"entities": {"spans": [{"start": 0, "end": 4, "label": "LOC", "features": {"sure": "no"}}]}})
        ),
        ["not_in_definition"]
    );
    assert_eq!(kinds(json!({})), ["no_layer"]);
}

#[test]
fn every_difference_is_listed_and_the_least_score_decides() {
    let gold = iob(4, true).replacen("Rome\tB-LOC", "Rome\tB-ORG", 1);
    let delivered = iob(9, true).replacen("Bern\tB-LOC", "Bern\tO", 1).replacen("Yes\tO", "Yes\tB-LOC", 1);
    let files = [("gold.iob2", &*gold), ("a.iob2", &delivered)];
    let report = validate(&files);
    assert_eq!(
        differences(&report),
        [
            "entities type: “Rome” ORG / “Rome” LOC line 4",
            "entities spurious: - / “Yes” LOC line 10",
            "entities missed: “Bern” LOC / - line 1"
        ]
    );
    let layer = &report.contents.layers[0];
    assert_eq!((layer.words, format!("{:.4}", layer.measures[0].value)), (92, "0.8333".into()));
    assert_eq!(verdicts(&report), [Verdict::Pass, Verdict::Fail, Verdict::NotRun, Verdict::Pass]);
    let at = |least| {
        try_validate(&files, &ValidationOptions { min_score: Some(least), ..Default::default() })
            .unwrap()
            .verdict
    };
    assert_eq!([at(83.0), at(84.0)], [Verdict::Pass, Verdict::Fail]);
}

#[test]
fn a_wrong_or_missing_link_is_a_difference() {
    let file = |link: Option<&str>| {
        let spans = [json!({"start": 0, "end": 4, "label": "LOC", "link": link})];
        json!({"id": "a", "text": "Oslo won.", "layers": {"entities": {"spans": spans}}}).to_string()
    };
    for link in [None, Some("NIL"), Some("dbr:Rome"), Some("Q220")] {
        let report = validate(&[("gold.jsonl", &file(Some("dbr:Oslo"))), ("a.jsonl", &file(link))]);
        assert_eq!(
            (report.contents.differences.len(), report.contents.verdict),
            (1, Verdict::Fail),
            "{link:?}"
        );
    }
}

#[test]
fn the_rest_of_a_document_is_compared_where_a_sentence_has_gone() {
    let delivered =
        without(&conllu(2), "d1-2").replacen("sang\tNOUN\t_\t_\t1\tdep", "sang\tVERB\t_\t_\t2\tobj", 1);
    let report = validate(&[("gold.conllu", &conllu(1)), ("a.conllu", &delivered)]);
    assert_eq!(
        differences(&report),
        [
            "dependencies head: “sang” dep ← “Crowd” / “sang” obj ← “1” line 16",
            "morphology tag: “sang” sang/NOUN / “sang” sang/VERB line 16"
        ]
    );
    assert_eq!(report.contents.layers.iter().map(|layer| layer.words).collect::<Vec<_>>(), [21, 21]);
}

#[test]
fn unrelated_gold_never_gives_a_pass() {
    let report = validate(&[("gold.iob2", "Kyiv\tB-LOC\ndrew\tO\n"), ("a.iob2", &iob(2, false))]);
    assert_eq!(verdicts(&report), [Verdict::Pass, Verdict::CannotTell, Verdict::NotRun, Verdict::CannotTell]);
    assert_eq!(report.verdict, Verdict::CannotTell);
}

#[test]
fn a_spoilt_section_is_found_in_its_partition() {
    let (gold, silver) = (iob(1, true).replace("Bern\tB-LOC", "Bern\tB-ORG"), iob(401, true));
    let (written, spoken) = silver.split_at(silver.find("# newdoc id = d202\n").unwrap());
    let (sound, last) = spoken.split_at(spoken.find("# newdoc id = d382\n").unwrap());
    let spoken = sound.to_owned() + &last.replace("Bern\tB-LOC", "Bern\tB-ORG");
    let options =
        ValidationOptions { partition_by: Some("file".into()), min_score: Some(0.0), ..Default::default() };
    let files = [
        ("gold.iob2", &*gold),
        ("silver.iob2", &silver),
        ("written.iob2", written),
        ("spoken.iob2", &spoken),
    ];
    let report = try_validate(&files, &options).unwrap();
    let partitions: Vec<_> = report
        .partitions
        .iter()
        .map(|it| (it.partition.as_deref().unwrap(), it.contents, it.consistency))
        .collect();
    assert_eq!(
        partitions,
        [("spoken", Verdict::CannotTell, Verdict::Fail), ("written", Verdict::Pass, Verdict::Pass)]
    );
    let [spoken, written] = &report.consistency.layers[..] else { panic!() };
    let departing: Vec<_> =
        spoken.sections.iter().filter(|it| it.departs).map(|it| (&*it.first_document, it.score)).collect();
    assert_eq!(departing, [("d382", Some(2.0 / 3.0))]);
    // The document that has gold is left out.
    assert_eq!(written.units, 200);
    assert_eq!(serde_json::from_value::<Report>(json!(report)).unwrap(), report);
}
