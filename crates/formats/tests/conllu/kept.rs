//! What an export makes of kept content when the layers or the sentences are no longer the file's.

use goldlens_model::{LayerKind, Range};

use super::samples::*;
use super::*;

#[test]
fn columns_that_became_a_layer_go_with_it() {
    let mut documents = read(&tabbed(ENGLISH));
    documents.iter_mut().for_each(|document| document.layers.retain(|name, _| name == "morphology"));
    let file = write(&documents);
    assert!(file.contains("\taunt\tNOUN\t"), "{file}");
    for row in file.lines().filter(|line| line.starts_with(|first: char| first.is_ascii_digit())) {
        let cells: Vec<&str> = row.split('\t').collect();
        assert!(cells[6..9] == ["_"; 3] && !cells[9].contains("Entity="), "{file}");
    }
}

#[test]
fn a_multiword_token_that_was_annotated_whole_is_a_loss() {
    let split = tabbed(
        "1-2  del  _  _  _  _  _  _  _  _\n1  de  de  ADP  _  _  2  case  _  _\n2  el  el  DET  _  _  0  root  _  _",
    );
    let mut documents =
        read_with(&split, &ReadOptions { kept_kinds: vec![LayerKind::Morphology], ..options() });
    assert_eq!(written(Format::Conllu, &documents).1, "");
    documents[0].layers = read(&tabbed("1  del  _  _  _  _  0  root  _  _")).remove(0).layers;
    assert!(
        written(Format::Conllu, &documents)
            .1
            .contains("multiword token that was annotated as one word (1 in all)")
    );
}

#[test]
fn joined_sentences_say_each_thing_once() {
    let sentence = |kind: &str, word: &str| {
        tabbed(&format!(
            "# s_type = {kind}\n# speaker = A\n# text_en = {word}\n1  {word}  _  _  _  _  _  _  _  _"
        ))
    };
    let mut documents = read(&(sentence("decl", "Yes") + &sentence("q", "No")));
    documents[0].sentences = vec![Range::of(&documents[0].text)];
    let (file, losses) = written(Format::Conllu, &documents);
    assert!(file.starts_with("# s_type = decl\n# speaker = A\n# text_en = Yes No\n# sent_id"), "{file}");
    assert!(losses.contains("differs from the first (1 in all)"), "{losses}");
}

#[test]
fn a_sentence_without_roles_is_told_from_one_without_predicates() {
    let mut documents = read(&tabbed(ROLES_AFTER_EIGHT));
    let covered = Some(vec![Range::new(0, 8)]);
    documents[0].layers.get_mut("roles").unwrap().covered.clone_from(&covered);
    let file = written(Format::Up, &documents).0;
    assert_eq!(read(&file)[0].layers["roles"].covered, covered);
    let notes = |file: &str| {
        let findings = records("a.conllu", file, &options()).into_iter().flat_map(|record| record.findings);
        findings.filter(|finding| finding.message.contains("have no roles")).count()
    };
    assert_eq!(
        [&tabbed(ROLES_AFTER_EIGHT), &file, &tabbed(ROLES_AFTER_TEN).repeat(50)].map(|it| notes(it)),
        [0, 1, 1]
    );
}
