//! Published systems scored through a project. `GOLDLENS_CORPORA` names the folder that holds `ner-wnut17` and
//! `nif-finegrained`.

use std::path::PathBuf;

use goldlens_bench::Installation;
use serde_json::Value;

use crate::world::{LAYER, Person, World, installation};

fn corpus(name: &str) -> Option<PathBuf> {
    Some(PathBuf::from(std::env::var_os("GOLDLENS_CORPORA")?).join(name).canonicalize().unwrap())
}

fn import(site: &Installation, file: PathBuf, options: &[&str]) {
    site.run(&[&["import", "p", file.to_str().unwrap()], options].concat()).unwrap();
}

fn scores(judge: &Person, call: &str) -> Value {
    judge.get(&format!("{LAYER}/scores{call}")).ok().unwrap().json()
}

#[test]
fn wnut17_gives_the_reference_values() {
    let Some(corpus) = corpus("ner-wnut17") else { return };
    let site = installation();
    site.run(&["project", "create", "p"]).unwrap();
    import(&site, corpus.join("emerging.test.annotated"), &["--as", "gold", "--add-labels"]);
    import(&site, corpus.join("submissions/arcada"), &["--as", "run:arcada"]);
    import(&site, corpus.join("submissions/mic-cis.txt"), &["--as", "run:mic-cis"]);
    let world = World { server: site.start(&["serve"]).unwrap(), site };
    let judge = world.member("judge", "judge");

    for (run, expected) in
        [("arcada", ["0.4740", "0.3457", "0.3998"]), ("mic-cis", ["0.4097", "0.3383", "0.3706"])]
    {
        let report = &scores(&judge, &format!("/run?run={run}"))["report"];
        let typed = report["measures"].as_array().unwrap().iter().find(|it| it["name"] == "typed").unwrap();
        assert_eq!(
            ["precision", "recall", "f1"].map(|it| format!("{:.4}", typed[it].as_f64().unwrap())),
            expected
        );
        assert_eq!(report["headline"], "typed");
    }
}

#[test]
fn the_kore50_systems_are_scored_under_each_lens() {
    let Some(corpus) = corpus("nif-finegrained") else { return };
    let site = installation();
    site.run(&["project", "create", "p", "--style", "nested"]).unwrap();
    let gold = corpus.join("Gold/2019_05_19_KORE50.ttl");
    import(&site, gold, &["--as", "gold", "--add-labels"]);
    let systems = [("aida", "AIDA_KORE50.ttl"), ("spotlight", "DBpediaSpotlight_KORE50.ttl")];
    for (name, file) in systems {
        import(&site, corpus.join("SystemsResults").join(file), &["--as", &format!("run:{name}")]);
    }
    let world = World { server: site.start(&["serve"]).unwrap(), site };
    let table = &scores(&world.member("judge", "judge"), "?measure=linked")["by_lens"];

    // Each cell must be what the command gives for the gold as it is exported under that lens.
    for (column, lens) in ["min", "max", "omax"].into_iter().enumerate() {
        world
            .site
            .run(&["export", "p", "--to", "jsonl", "--lens", lens, "-o", &format!("{lens}.jsonl")])
            .unwrap();
        for (name, file) in systems {
            let run = corpus.join("SystemsResults").join(file);
            let printed = world
                .site
                .run(&["score", &format!("{lens}.jsonl"), run.to_str().unwrap(), "--json"])
                .unwrap();
            let expected = &serde_json::from_str::<Value>(&printed).unwrap()["layers"]["entities"]["linked"];
            let row = table["rows"].as_array().unwrap().iter().find(|row| row["run"] == name).unwrap();
            assert!(expected["f1"].as_f64().unwrap() > 0.0);
            assert_eq!(row["figures"][column]["f1"], expected["f1"], "{name} under {lens}");
        }
    }
}
