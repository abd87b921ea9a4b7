use goldlens_formats::{Format, Outcome, ReadOptions, Reading, Source};
use goldlens_model::{LayerKind, Range};

use crate::samples::*;
use crate::*;

#[test]
fn words_trees_and_chains_become_layers() {
    let [document] = &read(&tabbed(ENGLISH))[..] else { panic!() };
    assert_eq!(
        (&*document.id, &*document.text),
        ("tea", "Zoë's aunt  likes tea and Kim coffee.\n\nSips and smiles")
    );
    assert_eq!((document.tokens.len(), document.sentences.len()), (11, 2));
    assert_eq!(document.meta["genre"], "talk");
    assert_shows(document, "morphology", &["Zoë's@0#0 word feats=Number=Sing form=Zoë Zoë/PROPN xpos=NNP"]);
    assert_shows(document, "dependencies", &["aunt@6 nmod:poss Zoë's@0#0", "root root likes@12"]);
    let mentions = [
        "@39 person",
        "Zoë's aunt@0 person",
        "Zoë@0 person https://en.wikipedia.org/wiki/Zoë_(name)",
        "tea…coffee@18 mention",
        "@39 = Zoë's aunt@0",
    ];
    assert_eq!(show(document, "coreference"), mentions);
}

#[test]
fn korean_words_have_morphemes_and_blank_columns_are_not_annotated() {
    let document = read(&tabbed(KOREAN)).remove(0);
    let words = [
        "C++를@4 word C/SL +/SW +/SW 를/JKO upos=NOUN",
        ".@12 word ./PUNCT xpos=??",
        "웃었다@14 word 웃/VV 었/EP 다/EF",
    ];
    assert_shows(&document, "morphology", &words);
    assert_eq!(document.layers["morphology"].covered, Some(vec![Range::new(0, 17)]));
    assert_eq!(document.layers["dependencies"].covered, Some(vec![Range::new(0, 13), Range::new(18, 19)]));
    assert_eq!(document.layers.len(), 2);
}

#[test]
fn types_in_brackets_are_entities() {
    let document = read(&tabbed(TYPES)).remove(0);
    assert_eq!(Vec::from_iter(document.layers.keys()), ["entities"]);
    assert_eq!(show(&document, "entities"), ["Oslo Cup@0 ORG", "Oslo@0 GPE"]);
}

#[test]
fn both_layouts_of_roles_are_told_by_their_content() {
    let document = read(&tabbed(ROLES_AFTER_TEN)).remove(0);
    assert_shows(
        &document,
        "roles",
        &["gave@4 predicate sense=give_up.08", "gave@4 ARG0 Kim@0", "gave@4 C-V up@9"],
    );
    assert_eq!(document.layers["roles"].covered, Some(vec![Range::new(0, 14)]));
    let document = read(&tabbed(ROLES_AFTER_EIGHT)).remove(0);
    assert_shows(&document, "roles", &["吃@5 ARG0 他@0", "吃@5 ARGM-TMP 今天@2"]);
    assert_shows(&document, "dependencies", &["吃@5 obj 飯@7"]);
    assert_eq!(document.layers["roles"].covered, None);
    for (name, sample, format) in
        [("a.txt", ENGLISH, Format::Conllu), ("a.conll", ROLES_AFTER_EIGHT, Format::Up)]
    {
        let reading = Reading::open(vec![Source::in_memory(name, tabbed(sample))], &options()).unwrap();
        assert_eq!(reading.outline(1)[0].format, Some(format));
    }
}

#[test]
fn a_file_without_marks_is_cut_into_documents_and_joined_again() {
    let file = tabbed("1  Hi  hi  INTJ  _  _  0  root  _  _").repeat(250);
    let documents = read(&file);
    let sizes = documents.iter().map(|document| (&*document.id, document.sentences.len()));
    assert_eq!(Vec::from_iter(sizes), [("a-0001", 100), ("a-0002", 100), ("a-0003", 50)]);
    assert_eq!(write(&documents), file);
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let clean = tabbed(ENGLISH);
    for saved in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        clean.trim_end().into(),
        format!("\n{}", clean.replace("\n\n", "\n \t\n\n")),
        clean.replace("\t_\n", "\t_\t\n"),
        clean.replace("\t_\n", "\t_ \n"),
    ] {
        assert_eq!(read(&saved), read(&clean), "{saved:?}");
    }
}

#[test]
fn a_fault_has_its_line_and_costs_no_more_than_it_must() {
    for (from, to, outcome, line, message, sentences) in [
        ("3\tsmiles", "4\tsmiles", Outcome::SetAside, 24, "the ID \"4\" cannot stand where word 3 is due", 1),
        ("\t3:cc\t_", "", Outcome::SetAside, 23, "has 8 columns, not 10", 1),
        ("VBZ\t_\t1\tconj", "VBZ\t_\t2\tconj", Outcome::Kept, 23, "word 2 depends on itself", 2),
        ("Entity=e1)|", "", Outcome::Mended, 7, "never ends", 2),
        ("Entity=e1)|", "Entity=e1)e9)|", Outcome::Mended, 9, "ends and never began", 2),
    ] {
        let record = records("a.conllu", &tabbed(ENGLISH).replace(from, to), &options()).remove(0);
        let [finding] = &record.findings[..] else { panic!("{:?}", record.findings) };
        assert_eq!((finding.outcome, finding.line), (outcome, Some(line)), "{finding}");
        assert!(finding.message.contains(message), "{finding}");
        assert_eq!(record.document.sentences.len(), sentences);
    }
}

#[test]
fn kinds_without_a_layer_stay_in_the_file() {
    for (format, sample) in [
        (Format::Conllu, ENGLISH),
        (Format::Conllu, KOREAN),
        (Format::Up, ROLES_AFTER_TEN),
        (Format::Up, ROLES_AFTER_EIGHT),
    ] {
        for own in LayerKind::ALL {
            let kept_kinds = LayerKind::ALL.into_iter().filter(|kind| *kind != own).collect();
            let documents = read_with(&tabbed(sample), &ReadOptions { kept_kinds, ..options() });
            assert!(documents[0].layers.keys().all(|name| name == own.name()));
            assert_same_file(&written(format, &documents).0, &tabbed(sample), own.name());
        }
    }
}

#[test]
fn without_annotations_only_the_kept_kinds_stay() {
    let options = ReadOptions { kept_kinds: vec![LayerKind::Morphology], ..ReadOptions::default() };
    let documents = read_with(&tabbed(ENGLISH), &options);
    let file = write(&documents);
    assert!(documents[0].layers.is_empty());
    assert!(file.contains("\n3\taunt\taunt\tNOUN\tNN\tNumber=Sing\t_\t_\t_\tGloss=tante\n"), "{file}");
    assert!(
        !["Entity", "nsubj", "7.1"]
            .iter()
            .any(|it| file.contains(it) || documents[0].kept["conllu"].contains(it))
    );
}
