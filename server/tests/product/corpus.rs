//! Takes the `general` partition of In Media Res (Braşoveanu, Weichselbraun and Nixon 2020) to gold, and treebanks
//! of Universal Dependencies through a project.
//! `GOLDLENS_CORPORA` names the folder that holds `in-media-res` and `ud-*`, and `python3` needs rdflib and pynif.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::world::{LAYER, World, installation, lines_of_json};

/// Start, end, label and link.
type Mention = (i64, i64, String, Option<String>);

#[test]
fn the_export_is_what_the_reviewers_decided() {
    let Some(corpus) =
        std::env::var_os("GOLDLENS_CORPORA").map(|folder| PathBuf::from(folder).join("in-media-res"))
    else {
        return;
    };
    let texts = texts(&corpus);
    let truth = published_mentions(&corpus, &texts);
    let site = installation();
    site.run(&["project", "create", "p", "--seed", "1"]).unwrap();
    site.run(&["import", "p", corpus.join("corpora/general.csv").canonicalize().unwrap().to_str().unwrap()])
        .unwrap();
    let world = World { server: site.start(&["serve"]).unwrap(), site };
    let team = [("one", "annotator"), ("two", "annotator"), ("three", "annotator"), ("judge", "judge")];
    let team = team.map(|(name, role)| world.member(name, role));

    let mut random = StdRng::seed_from_u64(2020);
    let mut decided: BTreeMap<(String, i64), Vec<Mention>> = BTreeMap::new();
    let mut stages: BTreeMap<String, usize> = BTreeMap::new();
    while team[0].get(&format!("{LAYER}/waiting")).json()["code"] != "all_gold" {
        let tasks: Vec<_> = team.iter().filter_map(|person| Some((person, person.next()?))).collect();
        assert!(!tasks.is_empty(), "nobody has work, yet not all is gold");
        for (person, task) in tasks {
            let (document, start) = (task["document"].as_str().unwrap(), task["start"].as_i64().unwrap());
            let end = start + task["text"].as_str().unwrap().chars().count() as i64;
            let mut version: Vec<Mention> =
                truth[document].iter().filter(|m| start <= m.0 && m.1 <= end).cloned().collect();
            let stage = task["stage"].as_str().unwrap();
            // Reviewers err too, so that the gold differs from the published mentions.
            make_mistakes(&mut version, &mut random, if stage == "annotate" { 0.12 } else { 0.03 });
            let spans = version
                .iter()
                .map(|m| json!({ "start": m.0 - start, "end": m.1 - start, "label": m.2, "link": m.3 }));
            assert_eq!(
                person
                    .act(&task, "submit", json!({ "spans": spans.collect::<Vec<_>>() }))
                    .ok()
                    .unwrap()
                    .json()["counted"],
                true
            );
            *stages.entry(stage.into()).or_default() += 1;
            if stage != "annotate" {
                decided.insert((document.into(), start), version);
            }
        }
    }
    assert!(stages["cross_check"] > 50 && stages["adjudicate"] > 50, "{stages:?}");

    let exported = lines_of_json(&world.export(&["--to", "jsonl", "--lens", "min"]));
    assert_eq!(exported.len(), 100);
    for document in &exported {
        let (id, layer) = (document["id"].as_str().unwrap(), &document["layers"]["entities"]);
        let wanted: BTreeSet<&Mention> =
            decided.iter().filter(|((document, _), _)| document == id).flat_map(|(_, m)| m).collect();
        let found: Vec<Mention> = layer["spans"].as_array().unwrap().iter().map(mention).collect();
        assert_eq!(
            (document["text"].as_str().unwrap(), &layer["covered"]),
            (texts[id].as_str(), &Value::Null)
        );
        assert_eq!(found.iter().collect::<BTreeSet<_>>(), wanted, "document {id}");
    }
    for lens in ["min", "max", "omax"] {
        world.site.run(&["export", "p", "--to", "jsonl", "--lens", lens, "-o", "lens.jsonl"]).unwrap();
        world.site.run(&["export", "p", "--to", "nif", "--lens", lens, "-o", "lens.ttl"]).unwrap();
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/check_nif.py");
        let checked = Command::new("python3")
            .arg(script)
            .args(["lens.ttl", "lens.jsonl"].map(|name| world.site.path(name)))
            .status();
        assert!(checked.unwrap().success(), "rdflib and pynif read the {lens} lens");
    }
}

#[test]
fn treebanks_come_back_from_a_project_byte_for_byte() {
    let Some(corpora) = std::env::var_os("GOLDLENS_CORPORA").map(PathBuf::from) else { return };
    let treebanks = ["el-gdt", "en-ewt", "en-gum", "es-gsd", "he-iahltwiki", "ko-gsd", "zh-gsd"];
    let files: Vec<PathBuf> =
        treebanks.iter().flat_map(|name| conllu_files(&corpora.join(format!("ud-{name}")))).collect();
    assert!(files.len() > treebanks.len(), "{files:?}");
    let greek = &files[0];
    let every_kind = goldlens_model::LayerKind::ALL.map(|kind| kind.name());
    let usual = files.iter().map(|file| (file, &["morphology", "dependencies", "coreference"][..]));
    let trips: Vec<_> = usual.chain([(greek, &["dependencies"][..]), (greek, &every_kind)]).collect();
    let next = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                while let Some((file, layers)) = trips.get(next.fetch_add(1, Ordering::Relaxed)) {
                    check_round_trip(file, layers);
                }
            });
        }
    });
}

fn conllu_files(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let paths = entries.map(|entry| entry.unwrap().path().canonicalize().unwrap());
    let within = paths.flat_map(|path| if path.is_dir() { conllu_files(&path) } else { vec![path] });
    let found: BTreeSet<_> =
        within.filter(|path| path.extension().is_some_and(|end| end == "conllu")).collect();
    found.into_iter().collect()
}

fn check_round_trip(file: &Path, layers: &[&str]) {
    let (site, name) = (installation(), file.to_str().unwrap());
    let layer_options = layers.iter().flat_map(|layer| ["--layer", layer]);
    site.run(&["project", "create", "p"].into_iter().chain(layer_options).collect::<Vec<_>>()).unwrap();
    site.run(&["import", "p", name, "--as", "gold"]).unwrap();
    site.run(&["export", "p", "--to", "conllu", "-o", "back.conllu"]).unwrap();
    let [given, back] = [file, &site.path("back.conllu")].map(|path| std::fs::read_to_string(path).unwrap());
    let difference = (1..).zip(given.lines().zip(back.lines())).find(|(_, (given, back))| given != back);
    assert!(given == back, "{name} through {layers:?}: {difference:?}");
}

fn mention(span: &Value) -> Mention {
    let text = |field: &str| span[field].as_str().map(String::from);
    (span["start"].as_i64().unwrap(), span["end"].as_i64().unwrap(), text("label").unwrap(), text("link"))
}

fn make_mistakes(version: &mut Vec<Mention>, random: &mut StdRng, rate: f64) {
    version.retain_mut(|mention| {
        match random.random_bool(rate).then(|| random.random_range(0..4)) {
            Some(0) => return false,
            Some(1) if mention.1 - mention.0 > 1 => mention.1 -= 1,
            Some(2) => mention.2 = "OTHER".into(),
            Some(_) => mention.3 = Some("NIL".into()),
            None => {}
        }
        true
    });
}

fn rows(path: PathBuf, separator: char) -> Vec<Vec<String>> {
    let table = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    table.lines().skip(1).map(|line| line.split(separator).map(String::from).collect()).collect()
}

fn texts(corpus: &Path) -> BTreeMap<String, String> {
    rows(corpus.join("corpora/general.csv"), '|')
        .into_iter()
        .map(|row| (row[0].clone(), row[2].clone()))
        .collect()
}

/// The published mentions that stand where they say, have one of the preset's labels, and do not overlap.
fn published_mentions(corpus: &Path, texts: &BTreeMap<String, String>) -> BTreeMap<String, Vec<Mention>> {
    let labels = goldlens_model::Schema::preset("entities").unwrap().label_names();
    let mut mentions: BTreeMap<String, Vec<Mention>> =
        texts.keys().map(|id| (id.clone(), Vec::new())).collect();
    for row in rows(corpus.join("lenses/general - min.tsv"), '\t') {
        let [id, words, label, start, link] = [0, 1, 2, 3, 4].map(|column| row[column].trim());
        let (Ok(start), length) = (start.parse::<usize>(), words.chars().count()) else { continue };
        let link = goldlens_model::Link::parse(link).ok().map(|link| link.to_string());
        let new = (start as i64, (start + length) as i64, label.to_owned(), link);
        let known = mentions.get_mut(id).unwrap();
        let is_placed = texts[id].chars().skip(start).take(length).eq(words.chars());
        if is_placed && labels.contains(&new.2) && known.iter().all(|old| old.1 <= new.0 || new.1 <= old.0) {
            known.push(new);
        }
    }
    assert!(mentions.values().flatten().count() > 400);
    mentions
}
