//! A CoNLL-U file on its way through a project. The sample is model-labelled.

use goldlens_bench::Installation;

use crate::world::{installation, refusal, write};

const TREEBANK: &str = "\
# newdoc id = harbour
# global.Entity = eid-etype-head-other
# sent_id = harbour-1
# text = Ships leave.
1\tShips\tship\tNOUN\tNNS\tNumber=Plur\t2\tnsubj\t_\tEntity=(e1-object-1)
2\tleave\tleave\tVERB\tVBP\t_\t0\troot\t_\tSpaceAfter=No
3\t.\t.\tPUNCT\t.\t_\t2\tpunct\t_\t_

# sent_id = harbour-2
# text = They return.
1\tThey\tthey\tPRON\tPRP\t_\t2\tnsubj\t_\tEntity=(e1-object-1)
2\treturn\treturn\tVERB\tVBP\t_\t0\troot\t_\tGloss=come-back|SpaceAfter=No
3\t.\t.\tPUNCT\t.\t_\t2\tpunct\t_\t_

";

fn project_with(layers: &[&str], treebank: &str) -> Installation {
    let site = installation();
    let options = layers.iter().flat_map(|layer| ["--layer", layer]);
    site.run(&["project", "create", "p"].into_iter().chain(options).collect::<Vec<_>>()).unwrap();
    write(&site, "t.conllu", treebank);
    site
}

fn exported(site: &Installation, options: &[&str]) -> String {
    site.run(&[&["export", "p", "--to", "conllu", "-o", "-"], options].concat()).unwrap()
}

#[test]
fn kept_columns_come_back_but_never_as_the_gold_of_a_layer() {
    let site = project_with(&["syntax=dependencies"], TREEBANK);
    site.run(&["import", "p", "t.conllu", "--as", "gold"]).unwrap();
    assert_eq!(exported(&site, &[]), TREEBANK);

    let site = project_with(&["entities", "morphology", "syntax=dependencies", "coreference"], TREEBANK);
    site.run(&["import", "p", "t.conllu", "--as", "gold", "--layer", "morphology"]).unwrap();
    let tagged = exported(&site, &[]);
    assert!(tagged.contains("NOUN") && tagged.contains("Gloss=come-back"), "{tagged}");
    assert!(!tagged.contains("nsubj") && !tagged.contains("Entity=("), "{tagged}");

    site.run(&["import", "p", "t.conllu", "--as", "gold"]).unwrap();
    site.run(&["release", "create", "p", "v1", "--formats", "conllu"]).unwrap();
    site.run(&["release", "download", "p", "v1", "-o", "v1/"]).unwrap();
    let released = std::fs::read_to_string(site.path("v1/conllu/gold+all.conllu")).unwrap();
    assert_eq!(
        [exported(&site, &["--lens", "max"]), exported(&site, &["--release", "v1"]), released],
        [TREEBANK; 3]
    );
    let trees = exported(&site, &["--layer", "syntax"]);
    assert!(trees.contains("nsubj") && !trees.contains("NOUN") && !trees.contains("Entity=("), "{trees}");
}

#[test]
fn a_faulty_tree_is_named_by_its_line_and_the_rest_can_become_gold() {
    let site = project_with(
        &["morphology", "dependencies"],
        &TREEBANK.replace("PRP\t_\t2\tnsubj", "PRP\t_\t2\tactor"),
    );
    let said = refusal(&site, &["import", "p", "t.conllu", "--as", "gold"]);
    assert!(said.contains("t.conllu line 11: the arc label \"actor\""), "{said}");
    site.run(&["import", "p", "t.conllu", "--as", "gold", "--skip-bad"]).unwrap();
    let back = exported(&site, &[]);
    assert_eq!((back.matches("\troot\t").count(), back.matches("\tVERB\t").count()), (1, 2), "{back}");
}
