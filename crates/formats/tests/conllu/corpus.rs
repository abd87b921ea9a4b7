//! Real treebanks, from the folder that `GOLDLENS_CORPORA` names. `python3` needs udtools.

use std::path::PathBuf;
use std::process::Command;

use goldlens_formats::{Format, Outcome, ReadOptions};
use goldlens_model::{LayerKind, Range, Schema, unfinished, validate};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use crate::edits::*;
use crate::*;

/// The files at or below a path, joined.
fn corpus(path: &str) -> Option<Vec<String>> {
    let path = PathBuf::from(std::env::var_os("GOLDLENS_CORPORA")?).join(path);
    let entries = walkdir::WalkDir::new(path).sort_by_file_name().into_iter().map(Result::unwrap);
    let is_data =
        |path: &PathBuf| path.extension().is_some_and(|it| it == "conllu" || it == "key" || it == "response");
    Some(
        entries
            .map(|entry| entry.into_path())
            .filter(is_data)
            .map(|path| std::fs::read_to_string(path).unwrap())
            .collect(),
    )
}

fn assert_fits_the_presets(document: &Document, schemas: &[Schema]) {
    let text = IndexedText::new(&document.text);
    for (name, layer) in &document.layers {
        let mut schema = schemas.iter().find(|schema| schema.kind.name() == name).unwrap().clone();
        if schema.kind == LayerKind::Entities {
            // A corpus brings its own types of names.
            let labels: std::collections::BTreeSet<&String> =
                layer.annotation.spans.iter().map(|it| &it.label).collect();
            schema.labels =
                (1..).zip(labels).map(|(id, name)| goldlens_model::Label::new(id, name, "")).collect();
        }
        let units = if schema.chains { vec![text.range()] } else { document.sentences.clone() };
        let (mut spans, mut arcs) = (&layer.annotation.spans[..], &layer.annotation.arcs[..]);
        for unit in units {
            let own = spans
                .split_off(..spans.iter().take_while(|span| unit.contains(span.range())).count())
                .unwrap();
            let is_own =
                |arc: &&goldlens_model::Arc| own.iter().any(|span| span.id.as_ref() == Some(&arc.to));
            let arcs = arcs.split_off(..arcs.iter().take_while(is_own).count()).unwrap().to_vec();
            let part = Annotation { spans: own.to_vec(), arcs, chains: layer.annotation.chains.clone() };
            let tokens: Vec<Range> =
                document.tokens.iter().copied().filter(|it| unit.contains(*it)).collect();
            let problems =
                [validate(&schema, &text, unit, &part), unfinished(&schema, &text, &tokens, &part)];
            assert_eq!(problems.concat(), [], "{name} of {}", document.id);
        }
        assert!(spans.is_empty() && arcs.is_empty(), "{name} of {}", document.id);
    }
}

/// `counts` are of documents, sentences, words, mentions, links, predicates and mended brackets.
fn check(path: &str, format: Format, counts: [usize; 7]) {
    let Some(files) = corpus(path) else { return };
    let (schemas, mut found) = (LayerKind::ALL.map(Schema::of_kind), [0; 7]);
    for file in files {
        let records = records("a.conllu", &file, &options());
        let findings = || records.iter().flat_map(|record| &record.findings);
        assert!(
            findings().all(|it| it.outcome == Outcome::Mended || path.starts_with("scorer")),
            "{:?}",
            findings().next()
        );
        found[6] += findings().filter(|it| it.outcome == Outcome::Mended).count();
        let documents: Vec<Document> =
            records.into_iter().map(|record| record.whole().unwrap().document).collect();
        for document in &documents {
            assert_fits_the_presets(document, &schemas);
            let spans =
                |name| document.layers.get(name).into_iter().flat_map(|layer| &layer.annotation.spans);
            let mentions = || spans("coreference").chain(spans("entities"));
            assert_eq!(spans("morphology").count(), spans("dependencies").count());
            let own = [
                1,
                document.sentences.len(),
                spans("morphology").count(),
                mentions().count(),
                mentions().filter(|span| span.link.is_some()).count(),
                spans("roles").filter(|span| span.label == "predicate").count(),
            ];
            found.iter_mut().zip(own).for_each(|(sum, count)| *sum += count);
        }
        assert_same_file(&written(format, &documents).0, &file, path);
        let stored = crate::records("a.jsonl", &written(Format::Jsonl, &documents).0, &options());
        let mut stored: Vec<Document> = stored.into_iter().map(|record| record.document).collect();
        stored.iter_mut().for_each(store);
        let (again, losses) = written(format, &stored);
        assert_same_file(&again, &file, path);
        assert_eq!(losses, "");
    }
    assert_eq!(found, counts, "{path}");
}

#[test]
fn gum_comes_back() {
    check("ud-en-gum/en_gum-ud-test.conllu", Format::Conllu, [30, 1464, 28397, 7927, 1400, 0, 0]);
    check("ud-en-gum/train", Format::Conllu, [64, 2783, 55456, 16284, 5409, 0, 0]);
}

#[test]
fn the_other_treebanks_come_back() {
    check("ud-ko-gsd", Format::Conllu, [54, 4400 + 989, 56687 + 11677, 0, 0, 0, 0]);
    check("ud-en-ewt", Format::Conllu, [316, 2077, 25094, 0, 0, 0, 0]);
    check("ud-es-gsd", Format::Conllu, [5, 427, 12002, 0, 0, 0, 0]);
    check("ud-el-gdt", Format::Conllu, [26, 456, 10672, 0, 0, 0, 0]);
    check("ud-he-iahltwiki", Format::Conllu, [7, 393, 10734, 825, 0, 0, 9]);
    check("ud-zh-gsd", Format::Conllu, [5, 500, 12010, 0, 0, 0, 0]);
}

#[test]
fn propositions_and_the_scorers_cases_come_back() {
    check("srl-up/UP_English-EWT", Format::Up, [316, 2077, 25096, 0, 0, 4799, 0]);
    check("srl-up/UP_Chinese", Format::Up, [5, 500, 12012, 0, 0, 1265, 0]);
    check("scorer-corefud", Format::Conllu, [133, 173, 0, 799, 0, 0, 0]);
}

/// The first documents, up to some hundred sentences.
fn sample(path: &str, options: &ReadOptions) -> Option<Vec<Document>> {
    let file = corpus(path)?.remove(0);
    let end = file.match_indices("\n\n").nth(110).unwrap().0;
    Some(read_with(&file[..end], options))
}

fn assert_valid(files: Vec<(&str, String, Vec<Document>)>) {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new("python3");
    command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conllu/check_conllu.py"));
    for (level, name, documents) in files {
        let path = folder.path().join(name);
        std::fs::write(&path, write(&documents)).unwrap();
        command.arg(format!("{level}={}", path.display()));
    }
    assert!(command.status().unwrap().success());
}

#[test]
fn edited_treebanks_pass_the_validator() {
    let (mut files, mut dice) = (Vec::new(), Dice(1));
    // GUM's own fields are not CorefUD's.
    for (path, level) in [
        ("ud-en-gum", "2"),
        ("ud-en-ewt", "2+coref"),
        ("ud-he-iahltwiki", "2+coref"),
        ("ud-ko-gsd", "2+coref"),
        ("ud-zh-gsd", "2+coref"),
    ] {
        for kept_kinds in [vec![], vec![LayerKind::Dependencies, LayerKind::Entities]] {
            let name = format!("{path}-{}", kept_kinds.len());
            let Some(mut documents) = sample(path, &ReadOptions { kept_kinds, ..options() }) else { return };
            for document in &mut documents {
                document.layers.entry("coreference".into()).or_default();
                edit(document, &mut dice, document.sentences.len() * 3, false);
            }
            files.push((level, name, documents));
        }
    }
    assert_valid(files);
}

#[test]
fn documents_that_never_were_conllu_pass_the_validator() {
    let Some(mut korean) = sample("ud-ko-gsd", &options()) else { return };
    let mut gum = sample("ud-en-gum", &options()).unwrap();
    korean.iter_mut().chain(&mut gum).for_each(|document| document.kept.clear());
    let changed = |documents: &[Document], change: &dyn Fn(&mut Document)| {
        let mut documents = documents.to_vec();
        documents.iter_mut().for_each(change);
        documents
    };
    let untagged = |it: &mut Document| {
        layer(it, "morphology").spans.iter_mut().for_each(|it| it.set_feature("upos", ""))
    };
    let (mut runner, mut dice) = (TestRunner::deterministic(), Dice(2));
    let raw = (0..300)
        .map(|id| with_names(id, &HARD_TEXT.new_tree(&mut runner).unwrap().current(), &mut dice))
        .collect();
    let partly = |it: &mut Document| {
        thin_out(it, "morphology", |at| at % 2 == 0);
        thin_out(it, "dependencies", |at| at % 3 == 0);
    };
    for (again, document) in read(&write(&gum)).iter().zip(&gum) {
        document.layers.keys().for_each(|name| assert_eq!(show(again, name), show(document, name)));
    }
    assert_valid(vec![
        ("1", "raw".into(), raw),
        ("2", "sejong".into(), changed(&korean, &untagged)),
        ("1", "no-tree".into(), changed(&gum, &|it| _ = it.layers.remove("dependencies"))),
        ("1", "no-morphology".into(), changed(&gum, &|it| _ = it.layers.remove("morphology"))),
        ("1", "partly".into(), changed(&sample("ud-en-gum", &options()).unwrap(), &partly)),
        ("2+coref", "gum".into(), gum),
        ("2+coref", "seven".into(), vec![samples::with_seven_layers()]),
        ("2", "roles".into(), sample("srl-up/UP_Chinese", &options()).unwrap()),
    ]);
}
