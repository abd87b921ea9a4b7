use goldlens_formats::Format;
use goldlens_model::{Link, Range};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::edits::*;
use crate::samples::*;
use crate::*;

#[track_caller]
fn assert_holds(file: &str, rows: &[&str]) {
    rows.iter().for_each(|row| {
        assert!(file.contains(&format!("\n{}", &tabbed(row).replace("\n\n", "\n"))), "{row} in\n{file}")
    });
}

#[test]
fn a_file_comes_back_as_it_was() {
    let plain = [ENGLISH, KOREAN, TYPES].map(|sample| (Format::Conllu, sample));
    for (format, sample) in
        plain.into_iter().chain([(Format::Up, ROLES_AFTER_TEN), (Format::Up, ROLES_AFTER_EIGHT)])
    {
        let mut documents = read(&tabbed(sample));
        documents.iter_mut().for_each(store);
        assert_eq!(written(format, &documents), (tabbed(sample), String::new()));
    }
}

#[test]
fn enhanced_dependencies_follow_another_head() {
    let mut documents = read(&tabbed(ENGLISH));
    let tree = layer(&mut documents[0], "dependencies");
    tree.arcs.last_mut().unwrap().label = "parataxis".into();
    tree.arcs[4].from = tree.arcs[2].to.clone();
    let rows = [
        "5  tea  tea  NOUN  NN  _  3  obj  3:obj  Entity=(e3[1/2]--1)",
        "7  Kim  Kim  PROPN  NNP  _  4  conj  7.1:nsubj  _",
        "3  smiles  smile  VERB  VBZ  _  1  parataxis  1:parataxis  _",
    ];
    assert_holds(&write(&documents), &rows);
}

#[test]
fn a_joined_token_renumbers_all_that_points_at_words() {
    let mut documents = read(&tabbed(ENGLISH));
    let words = &mut layer(&mut documents[0], "morphology").spans;
    words.remove(1);
    words[0].morpheme = None;
    let rows = [
        "1  Zoë's  Zoë  PROPN  NNP  Number=Sing  2  nmod:poss  2:nmod:poss  Entity=(e1-person-2(e2-person-1-identity:Zoë_%28name%29,chars:3)",
        "6  Kim  Kim  PROPN  NNP  _  3  conj  6.1:nsubj  _\n6.1  likes  like  VERB  _  _  _  _  3:conj:and  CopyOf=4",
    ];
    assert_holds(&write(&documents), &rows);
}

#[test]
fn joined_sentences_have_one_root_and_one_text() {
    let mut documents = read(&tabbed(ENGLISH));
    documents[0].sentences = vec![Range::of(&documents[0].text)];
    let (file, losses) = written(Format::Conllu, &documents);
    let rows = [
        "# sent_id = 1\n# text = Zoë's aunt  likes tea and Kim coffee. Sips and smiles",
        "10  Sips  sip  VERB  VBZ  _  4  parataxis  4:parataxis  _",
    ];
    assert_holds(&file, &rows);
    assert!(losses.contains("attaches a word anew"), "{losses}");
}

#[test]
fn a_changed_mention_leaves_the_others_as_they_were() {
    let mut documents = read(&tabbed(ENGLISH));
    layer(&mut documents[0], "coreference").chains.clear();
    let expected = tabbed(ENGLISH).replace("Entity=(e1-person-1)", "Entity=(d1.e1-person-1)");
    assert_same_file(&write(&documents), &expected, "unchained");
    documents[0].layers.remove("coreference");
    assert!(!write(&documents).contains("Entity="));

    let mut documents = read(&tabbed(TYPES));
    layer(&mut documents[0], "entities").spans[1].link = Link::parse("Q585").ok();
    assert_eq!(show(&read(&write(&documents))[0], "entities"), ["Oslo Cup@0 ORG", "Oslo@0 GPE Q585"]);
}

#[test]
fn all_seven_layers_are_merged_and_read_back() {
    let document = with_seven_layers();
    let (file, losses) = written(Format::Conllu, std::slice::from_ref(&document));
    let rows = [
        "1  철수가  철수+가  PROPN  NNP+JKS  _  3  nsubj  3:nsubj  Argument=3:ARG0;words:2|Entity=(d1.e1-person-1-chars:2)|NE=B-PER;chars:2",
        "# goldlens.unannotated = entities",
        "0.1  _  _  PRON  _  _  _  _  1:nsubj  Entity=(d1.e1-person-1-label:mention)|ZeroSubject=antecedent;sentence:-1;word:1;chars:2",
    ];
    assert_holds(&file, &rows);
    assert_eq!(losses, "");
    let mut again = read(&file).remove(0);
    assert_eq!(write(std::slice::from_ref(&again)), file);
    layer(&mut again, "morphology").spans.iter_mut().for_each(|span| span.set_feature("upos", ""));
    assert_eq!(
        (&again.id, &again.text, &again.language, &again.meta),
        (&document.id, &document.text, &document.language, &document.meta)
    );
    for (name, layer) in &document.layers {
        assert_eq!(
            (show(&again, name), &again.layers[name].covered),
            (show(&document, name), &layer.covered)
        );
    }
}

#[test]
fn roles_move_between_the_two_formats() {
    let documents = read(&tabbed(ROLES_AFTER_EIGHT));
    let plain = write(&documents);
    assert_holds(&plain, &["4  飯  饭  NOUN  NN  _  3  obj  _  Argument=3:ARG1"]);
    let columns = written(Format::Up, &read(&plain)).0;
    assert_holds(&columns, &["3  吃  吃  VERB  VV  _  0  root  _  _  eat.01  V"]);
    assert_eq!(read(&columns)[0].layers["roles"], documents[0].layers["roles"]);
    let (file, losses) = written(Format::Up, &[with_seven_layers()]);
    assert_shows(&read(&file)[0], "roles", &["갔다@8 ARG0 철수가@0"]);
    assert!(losses.contains("only the head word"), "{losses}");
}

#[test]
fn an_empty_layer_differs_from_none_and_any_name_stands_for_entities() {
    let mut document = Document { id: "d".into(), text: "Oslo won".into(), ..Document::default() };
    assert!(read(&write(std::slice::from_ref(&document)))[0].layers.is_empty());
    document.layers.insert("names".into(), Default::default());
    assert!(show(&read(&write(std::slice::from_ref(&document)))[0], "entities").is_empty());
    layer(&mut document, "names").spans.push(Span::new(Range::new(0, 8), "ORG"));
    assert!(write(&[document]).ends_with("NE=B-ORG\n2\twon\t_\t_\t_\t_\t_\t_\t_\tNE=I-ORG\n\n"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_and_its_spans_come_back(text in HARD_TEXT, seed in any::<u64>()) {
        let document = with_names(1, &text, &mut Dice(seed));
        let file = write(std::slice::from_ref(&document));
        if text.chars().all(|letter| letter.is_whitespace() || letter.is_control()) {
            prop_assert_eq!(file, "");
            return Ok(());
        }
        let again = read(&file).remove(0);
        prop_assert_eq!((&again.id, &again.text, &again.meta), (&document.id, &document.text, &document.meta));
        for name in ["entities", "coreference"] {
            prop_assert_eq!(show(&again, name), show(&document, name), "{}", file);
        }
        prop_assert_eq!(write(&[again]), file);
    }

    #[test]
    fn edits_come_back(seed in any::<u64>(), keeps_words in any::<bool>()) {
        for sample in [ENGLISH, TYPES] {
            let mut documents = read(&tabbed(sample));
            edit(&mut documents[0], &mut Dice(seed), 5, keeps_words);
            let file = write(&documents);
            let again = records("a.conllu", &file, &options()).remove(0);
            prop_assert_eq!(again.findings, [], "{}", file);
            for name in documents[0].layers.keys().filter(|_| keeps_words) {
                prop_assert_eq!(show(&again.document, name), show(&documents[0], name), "{}", file);
            }
        }
    }

    #[test]
    fn the_writer_survives_any_kept_string(seed in any::<u64>(), damage in "[-@.+*=\t\n0-9()\\[/\\]é#]{0,4}") {
        for sample in [ENGLISH, ROLES_AFTER_TEN, TYPES] {
            let (mut documents, mut dice) = (read(&tabbed(sample)), Dice(seed));
            edit(&mut documents[0], &mut dice, seed as usize % 3, false);
            let kept = documents[0].kept.get_mut("conllu").unwrap();
            let at = dice.below(kept.len());
            kept.replace_range(kept.floor_char_boundary(at)..kept.floor_char_boundary(at + dice.below(4)), &damage);
            for format in [Format::Conllu, Format::Up] {
                prop_assert!(written(format, &documents).0.ends_with("\n\n"));
            }
        }
    }
}
