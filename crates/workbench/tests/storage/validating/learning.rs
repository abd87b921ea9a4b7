use goldlens_metrics::validation::Verdict;
use goldlens_workbench::{Error, ImportFile, ValidationFiles, ValidationOptions, validate_files};

use super::{conllu, iob, try_validate, validate};

#[test]
fn there_is_no_verdict_with_too_little_gold_or_on_the_gold_itself() {
    let scant = validate(&[("gold.iob2", &iob(2, true)), ("all.iob2", &iob(60, true))]);
    assert_eq!((scant.verdict, scant.consistency.verdict), (Verdict::Pass, Verdict::NotRun));
    assert!(scant.consistency.summary.contains("6 annotations in 46 words"), "{}", scant.consistency.summary);

    let whole = validate(&[("gold.iob2", &iob(60, true)), ("all.iob2", &iob(60, true))]).consistency;
    assert!(whole.verdict == Verdict::NotRun && whole.summary.contains("All the delivered text has gold"));
    let nearly = validate(&[("gold.iob2", &iob(60, true)), ("all.iob2", &iob(63, true))]).consistency;
    assert_eq!(nearly.layers[0].sections.iter().map(|section| section.words).sum::<u64>(), 3 * 23);
}

#[test]
fn one_layer_is_judged_on_top_of_its_bases() {
    let sound = conllu(150);
    let (early, late) = sound.split_at(sound.find("# newdoc id = d141\n").unwrap());
    let files = [
        ("gold.conllu", &*conllu(50)),
        ("all.conllu", &(early.to_owned() + &late.replace("\tdep\t", "\tobj\t"))),
    ];
    let options = ValidationOptions { layer: Some("dependencies".into()), ..Default::default() };
    let report = try_validate(&files, &options).unwrap();
    assert_eq!((report.contents.layers.len(), report.consistency.layers.len()), (1, 1));
    assert_eq!(report.consistency.summary, "Section 10 departs from the others.");
}

#[test]
fn the_watcher_can_stop_the_learning() {
    let file =
        |documents| vec![ImportFile::InMemory { name: "a.iob2".into(), bytes: iob(documents, true).into() }];
    let files = ValidationFiles { gold: file(60), delivery: file(61), ..Default::default() };
    // Each document is one call, so these reach into the training.
    let mut calls = 0..200;
    let mut watcher = |_, _| calls.next().map(drop).ok_or(Error::Conflict("Stopped.".into()));
    assert!(matches!(validate_files(files, &[], &Default::default(), &mut watcher), Err(Error::Conflict(_))));
}
