//! Real treebanks, from the folder that `GOLDLENS_CORPORA` names. `python3` needs udtools.

use std::path::PathBuf;
use std::process::Command;

use goldlens_formats::{Format, Outcome, ReadOptions};
use goldlens_model::{LayerKind, Schema, unfinished, validate};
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
            // The arcs come in the order of their sentences, and an id is its span's number.
            let last = own.last().and_then(|span| span.id.as_ref()).map(|id| (id.len(), id));
            let count = arcs.iter().take_while(|arc| Some((arc.to.len(), &arc.to)) <= last).count();
            let arcs = arcs.split_off(..count).unwrap().to_vec();
            let part = Annotation { spans: own.to_vec(), arcs, chains: layer.annotation.chains.clone() };
            let before = |offset| document.tokens.partition_point(|token| token.start < offset);
            let tokens = &document.tokens[before(unit.start)..before(unit.end)];
            let problems = [validate(&schema, &text, unit, &part), unfinished(&schema, &text, tokens, &part)];
            assert_eq!(problems.concat(), [], "{name} of {}", document.id);
        }
        assert!(spans.is_empty() && arcs.is_empty(), "{name} of {}", document.id);
    }
}

/// JSONL gives every span its words and an id, which no row holds.
fn remove_additions(again: &mut Document, document: &Document) {
    for (again, layer) in again.layers.values_mut().zip(document.layers.values()) {
        for (again, span) in again.annotation.spans.iter_mut().zip(&layer.annotation.spans) {
            again.text = None;
            again.id.take_if(|_| span.id.is_none());
        }
    }
}

/// Of each corpus, so many files also go through what a project does to them, for about so many tokens.
const STORED_FILES: usize = 2;
const STORED_TOKENS: usize = 1000;

fn assert_start_survives_storage(mut documents: Vec<Document>, format: Format, file: &str, path: &str) {
    let mut tokens = 0;
    documents.retain(|document| {
        tokens += document.tokens.len();
        tokens - document.tokens.len() < STORED_TOKENS
    });
    documents.iter_mut().for_each(store);
    let (again, losses) = written(format, &documents);
    let sentences: usize = documents.iter().map(|document| document.sentences.len()).sum();
    assert_same_file(&again, &file.split_inclusive("\n\n").take(sentences).collect::<String>(), path);
    assert_eq!(losses, "");
}

/// `counts` are of documents, sentences, words, mentions, links, predicates and mended brackets.
fn check(path: &str, format: Format, counts: [usize; 7]) {
    let Some(files) = corpus(path) else { return };
    let (schemas, mut found) = (LayerKind::ALL.map(Schema::of_kind), [0; 7]);
    for (number, file) in files.iter().enumerate() {
        let records = records("a.conllu", file, &options());
        let findings = || records.iter().flat_map(|record| &record.findings);
        // Nobody gave roles to some of the English documents.
        let is_known = |message: &str| path.contains("UP_English") && message.ends_with("have no roles");
        assert!(
            findings().all(|it| it.outcome == Outcome::Mended
                || path.starts_with("scorer")
                || is_known(&it.message)),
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
        let (again, losses) = written(format, &documents);
        assert_same_file(&again, file, path);
        assert_eq!(losses, "");
        // The same documents give the same bytes, so those that JSONL gives back need not be written again.
        let through = crate::records("a.jsonl", &written(Format::Jsonl, &documents).0, &options());
        let mut through: Vec<Document> = through.into_iter().map(|record| record.document).collect();
        through.iter_mut().zip(&documents).for_each(|(again, document)| remove_additions(again, document));
        assert!(through == documents, "{path} differs after JSONL");
        if number < STORED_FILES || path.starts_with("scorer") {
            assert_start_survives_storage(through, format, file, path);
        }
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

/// The sentences that start in the first 1,700 lines, which for most treebanks are of two documents or more.
fn sample(path: &str, options: &ReadOptions) -> Option<Vec<Document>> {
    let file = corpus(path)?.remove(0);
    let start = file.match_indices('\n').nth(1700).unwrap().0;
    let end = start + file[start..].find("\n\n").unwrap();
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
    let some_kept = || vec![LayerKind::Dependencies, LayerKind::Entities];
    for (path, level, kept_kinds) in [
        ("ud-en-gum", "2", vec![]),
        ("ud-en-ewt", "2+coref", some_kept()),
        ("ud-he-iahltwiki", "2+coref", vec![]),
        ("ud-he-iahltwiki", "2+coref", some_kept()),
        ("ud-ko-gsd", "2+coref", vec![]),
    ] {
        let name = format!("{path}-{}", kept_kinds.len());
        let Some(mut documents) = sample(path, &ReadOptions { kept_kinds, ..options() }) else { return };
        for document in &mut documents {
            document.layers.entry("coreference".into()).or_default();
            edit(document, &mut dice, document.sentences.len() * 3, false);
        }
        files.push((level, name, documents));
    }
    assert_valid(files);
}

#[test]
fn documents_that_never_were_conllu_pass_the_validator() {
    let Some(mut korean) = sample("ud-ko-gsd", &options()) else { return };
    let as_read = sample("ud-en-gum", &options()).unwrap();
    let mut gum = as_read.clone();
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
        ("1", "partly".into(), changed(&as_read, &partly)),
        ("2+coref", "gum".into(), gum),
        ("2+coref", "seven".into(), vec![samples::with_seven_layers()]),
        ("2", "roles".into(), sample("srl-up/UP_Chinese", &options()).unwrap()),
    ]);
}
