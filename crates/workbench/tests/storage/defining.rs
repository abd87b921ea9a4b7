//! Presets, definitions, and what may change in them.

use goldlens_model::{NewLabelRequest, Range, Schema, Submission, UnitKind};
use goldlens_workbench::*;
use serde_json::json;

use crate::notation::documents;
use crate::world::*;

const MEDICAL: &str = r#"{
  "labels": [{"name": "DRUG", "description": "A \"medicine\",\n  [any]"}, "SYMPTOM", "OLD"],
  "features": [{"name": "severity", "tags": ["mild", "severe", ","], "labels": ["SYMPTOM", "OLD"]}],
  "arc_labels": ["treats", "causes"],
  "referents": ["unknown"],
  "constraints": {"arcs": [{"labels": ["treats"], "from": ["DRUG"], "to": ["SYMPTOM"]}]}
}"#;

pub fn project_of(layers: &[&str]) -> NewProject {
    NewProject { layers: layers.iter().map(|&layer| layer.into()).collect(), ..NewProject::default() }
}

pub fn named(layer: &str) -> LayerName {
    LayerName::new(PROJECT, layer)
}

impl World {
    pub async fn define(&self, name: &str, file: &str) -> Result<Layer> {
        let new = NewLayer { name: name.into(), definition: Some(LayerDefinition::read(file.as_bytes())?) };
        self.add_layer(&self.admin, PROJECT, new).await
    }

    async fn alter(&self, layer: &str, change: serde_json::Value) -> Result<Layer> {
        self.change_layer(&self.admin, &named(layer), serde_json::from_value(change).unwrap()).await
    }

    /// Gives the first unit this gold, by three members, and returns that unit.
    async fn agree_on(&self, layer: &str, work: serde_json::Value) -> i64 {
        let mut unit = 0;
        for name in ["first", "second", "third"] {
            let joining = MemberChange { invite: true, ..MemberChange::roles(Roles::ANNOTATOR) };
            self.set_member(&self.admin, PROJECT, Some(layer), name, joining).await.unwrap();
            let person = self.act_as(&self.admin, name).await.unwrap();
            let task = self.next_task(&person, &named(layer), NextOptions::default()).await.unwrap().unwrap();
            let submission = Submission::new(serde_json::from_value(work.clone()).unwrap(), None);
            self.submit(&person, task.id, submission).await.unwrap();
            unit = task.unit;
        }
        unit
    }
}

#[tokio::test]
async fn each_kind_gets_its_unit_and_its_base() {
    let all =
        project_of(&["roles", "dependencies", "senses", "words=morphology-ud", "coreference", "entities"]);
    let world =
        World::with_project(NewProject { unit: Some(UnitKind::Paragraph), labels: vec!["X".into()], ..all })
            .await;
    let layers = world.project(&world.admin, PROJECT).await.unwrap().layers;
    let line = |layer: &Layer| {
        format!("{} {} {}", layer.name, layer.unit.name(), layer.requires.as_deref().unwrap_or("-"))
    };
    assert_eq!(
        layers.iter().map(line).collect::<Vec<_>>(),
        [
            "roles paragraph dependencies",
            "dependencies sentence words",
            "senses paragraph words",
            "words paragraph -",
            "coreference document -",
            "entities paragraph -"
        ]
    );
    assert_eq!(layers[5].schema.label_names(), ["X"]);
    for (layer, preset) in
        layers.iter().zip(["roles", "dependencies", "senses", "morphology-ud", "coreference"])
    {
        assert_eq!(Some(&layer.schema), Schema::preset(preset).as_ref());
    }
    assert_refused(
        world.alter("words", json!({"requires": "roles"})).await,
        "Invalid",
        "words → roles → dependencies → words",
    );
    assert_refused(world.alter("words", json!({"requires": "words"})).await, "Invalid", "circle");
    assert_refused(
        world.alter("dependencies", json!({"unit": "document"})).await,
        "Invalid",
        "always the sentence",
    );
    assert_eq!(world.alter("roles", json!({})).await.unwrap().requires.as_deref(), Some("dependencies"));
    assert_eq!(world.alter("roles", json!({"requires": null})).await.unwrap().requires, None);

    let create = async |name: &str, layers: &[&str], unit, labels: &[&str]| {
        let labels = labels.iter().map(|&label| label.into()).collect();
        let new = NewProject { name: name.into(), unit, labels, ..project_of(layers) };
        world.create_project(&world.admin, new).await.map(|project| project.layers)
    };
    assert_eq!(
        create("a", &["morphology", "roles"], None, &[]).await.unwrap()[1].requires.as_deref(),
        Some("morphology")
    );
    let own_relations = create("b", &["dependencies"], None, &["subj"]).await.unwrap().remove(0).schema;
    assert_eq!(
        own_relations.arc_labels.iter().map(|label| &label.name).collect::<Vec<_>>(),
        ["root", "subj"]
    );
    assert_eq!(
        create("c", &["morphology"], None, &["N", "V"]).await.unwrap()[0].schema.features[0].tags,
        ["N", "V"]
    );
    assert_refused(
        create("d", &["coreference"], Some(UnitKind::Sentence), &[]).await,
        "Invalid",
        "a chain stays",
    );
    assert_refused(
        create("d", &["coreference", "dependencies"], Some(UnitKind::Paragraph), &[]).await,
        "Invalid",
        "a unit of its own",
    );
    assert_refused(create("d", &["roles", "dependencies"], None, &["X"]).await, "Invalid", "only layer");
    assert_refused(create("d", &["senses"], None, &["X"]).await, "Invalid", "no list of labels");
}

#[tokio::test]
async fn every_definition_downloads_and_loads_back_equal() {
    let world = World::with_project(project_of(&Schema::PRESETS)).await;
    world.define("medical", MEDICAL).await.unwrap();
    world.alter("medical", json!({"labels": [{"name": "SYMPTOM"}, {"name": "DRUG"}]})).await.unwrap();
    let relations = json!([{"name": "root"}, {"name": "obj", "description": ""}]);
    world
        .alter("dependencies", json!({"arcs": {"labels": relations, "rename": {"root": "root"}}}))
        .await
        .unwrap();
    world.alter("entities", json!({"merge": {"TV": "WORK"}})).await.unwrap();
    for layer in world.project(&world.admin, PROJECT).await.unwrap().layers {
        let file = layer.definition().to_file();
        let saved_on_windows = format!("\u{feff}{}", file.replace('\n', "\r\n"));
        let copy = world.define(&format!("copy of {}", layer.name), &saved_on_windows).await.unwrap();
        assert_eq!(copy.definition().to_file(), file);
        let definition = Some(LayerDefinition::read(file.as_bytes()).unwrap());
        let change = LayerChange { definition, ..LayerChange::default() };
        assert_eq!(
            world.change_layer(&world.admin, &named(&layer.name), change).await.unwrap().schema,
            layer.schema
        );
    }
}

#[tokio::test]
async fn a_faulty_definition_is_refused_with_its_place() {
    let world = World::new().await;
    for (file, words) in [
        ("{\n\"lables\": []}", "line 2, column 8: unknown key `lables`, expected one of"),
        (r#"{"labels": [{"name": "A", "id": 1}]}"#, "unknown key `id`"),
        (r#"{"labels": [1]}"#, "expected a label"),
        (r#"{"labels": ["A",]}"#, "no comma before"),
        (r#"{"labels": ["A"], "constraints": {"arcs": [{"too": []}]}}"#, "unknown key `too`"),
        ("{}", "labels: A layer needs 1 to 500 labels"),
        (r#"{"preset": "syntax"}"#, "no preset \"syntax\"; choose from"),
        (r#"{"labels": ["A", "a"]}"#, "labels: The label a is there twice"),
        (
            r#"{"labels": ["A"], "features": [{"name": "f", "labels": ["B"]}]}"#,
            "features[0].labels: \"B\" is not defined",
        ),
        (
            r#"{"labels": ["A"], "features": [{"name": "f", "kind": "tag"}]}"#,
            "features[0].tags: there are none",
        ),
        (
            r#"{"labels": ["A"], "features": [{"name": "f", "kind": "segments", "tags": ["a/b"]}]}"#,
            "without spaces",
        ),
        (r#"{"labels": ["A"], "chains": true, "style": "min"}"#, "style: arcs, chains"),
        (
            r#"{"labels": ["A"], "constraints": {"attached": ["A"]}}"#,
            "constraints.attached: this is about arcs",
        ),
        (r#"{"labels": ["A"], "arc_labels": ["r"], "constraints": {"tree": true}}"#, "the first referent"),
        (r#"{"labels": ["A"], "arc_labels": ["r"], "referents": ["s1"]}"#, "how spans are numbered"),
        (
            r#"{"labels": ["A"], "arc_labels": ["r"], "constraints": {"arcs": [{"to": ["B"]}]}}"#,
            "constraints.arcs[0].to",
        ),
        (r#"{"labels": ["A"], "requires": "nothing"}"#, "choose \"entities\", or null"),
        (r#"{"preset": "dependencies", "labels": ["token"]}"#, "needs the label \"word\""),
        (r#"{"preset": "dependencies", "arc_labels": ["obj"]}"#, "needs the label \"root\""),
        (r#"{"preset": "morphology", "features": []}"#, "needs the feature \"morphemes\""),
        (r#"{"preset": "coreference", "chains": false}"#, "chains: the editor"),
    ] {
        assert_refused(world.define("new", file).await, "Invalid", words);
    }
    assert_refused(world.define("new", &" ".repeat(DEFINITION_BYTES + 1)).await, "TooLarge", "1 MiB");
    assert_refused(world.define("entities", MEDICAL).await, "Conflict", "already has");
    assert_eq!(world.project(&world.admin, PROJECT).await.unwrap().layers.len(), 1);
}

#[tokio::test]
async fn once_work_has_begun_a_definition_can_only_loosen() {
    let world = World::new().await;
    world.define("medical", MEDICAL).await.unwrap();
    world.add(&documents("d", 1)).await;
    let edited = |from: &str, to: &str| {
        assert!(MEDICAL.contains(from));
        json!({"definition": serde_json::from_str::<serde_json::Value>(&MEDICAL.replace(from, to)).unwrap()})
    };
    let tighter = [
        (edited(r#""mild", "#, ""), "remove the tag mild"),
        (edited("severity", "degree"), "remove the feature severity"),
        (edited(r#""tags""#, r#""required": true, "tags""#), "require severity of SYMPTOM"),
        (edited(r#"["SYMPTOM", "OLD"]}"#, r#"["SYMPTOM"]}"#), "take severity away from OLD"),
        (edited(r#"["unknown"]"#, "[]"), "remove the referent unknown"),
        (edited(r#"{"arcs""#, r#"{"flat": true, "arcs""#), "forbid overlaps"),
        (edited(r#"{"arcs""#, r#"{"attached": ["OLD"], "arcs""#), "require an arc of OLD"),
        (edited(r#"["treats"], "from""#, r#"[], "from""#), "narrow where causes may run"),
        (json!({"arcs": {"merge": {"causes": "treats"}}}), "narrow where causes may run"),
    ];
    for (change, _) in &tighter[..8] {
        world.alter("medical", change.clone()).await.unwrap();
        world.alter("medical", edited("DRUG", "DRUG")).await.unwrap();
    }
    let spans = json!([{"id": "a", "start": 0, "end": 4, "label": "DRUG"}, {"id": "b", "start": 10, "end": 14, "label": "SYMPTOM"}]);
    let unit = world
        .agree_on("medical", json!({"spans": spans, "arcs": [{"from": "a", "to": "b", "label": "treats"}]}))
        .await;
    for (change, words) in tighter {
        assert_refused(world.alter("medical", change).await, "Conflict", words);
    }
    world.alter("medical", edited(r#""from": ["DRUG"]"#, r#""from": ["DRUG", "unknown"]"#)).await.unwrap();
    let looser = json!({"add_tags": {"severity": ["mild", "fatal"]}, "rename": {"DRUG": "PILL"}, "arcs": {"rename": {"treats": "heals"}}});
    let schema = world.alter("medical", looser).await.unwrap().schema;
    assert_eq!(schema.features[0].tags, ["mild", "severe", ",", "fatal"]);
    assert!(
        schema.constraints.allows_arc("heals", "PILL", "SYMPTOM")
            && !schema.constraints.allows_arc("heals", "OLD", "OLD")
    );
    let record = world.unit_history(&world.admin, &named("medical"), unit, true).await.unwrap();
    assert_eq!(record.gold.unwrap().arcs[0].label, "heals");

    world.alter("medical", json!({"merge": {"SYMPTOM": "OLD"}})).await.unwrap();
    let schema = world.alter("medical", json!({"unmerge": ["SYMPTOM"]})).await.unwrap().schema;
    assert!(
        schema.features[0].is_for("SYMPTOM") && schema.constraints.allows_arc("heals", "PILL", "SYMPTOM")
    );
}

#[tokio::test]
async fn a_guideline_is_about_what_annotators_choose() {
    let world =
        World::with_project(project_of(&["morphology-ud", "dependencies", "zero-anaphora", "senses"])).await;
    world.alter("dependencies", json!({"requires": null})).await.unwrap();
    world.add(&documents("d", 1)).await;
    let words = [(0, 4), (5, 9), (10, 14), (14, 15)];
    let word = |(start, end), features| json!({"id": format!("w{start}"), "start": start, "end": end, "label": "word", "features": features});
    let tagged = words.map(|place| word(place, json!({"morphemes": [{"form": "x", "tag": "PROPN"}]})));
    let arcs =
        [("root", "w5", "root"), ("w5", "w0", "nsubj:pass"), ("w5", "w10", "obj"), ("w5", "w14", "punct")];
    let arcs = arcs.map(|(from, to, label)| json!({"from": from, "to": to, "label": label}));
    let tree = json!({"spans": words.map(|place| word(place, json!({}))), "arcs": arcs});
    for (layer, work, chosen) in
        [("morphology-ud", json!({"spans": tagged}), "PROPN"), ("dependencies", tree, "nsubj")]
    {
        let (unit, layer) = (world.agree_on(layer, work).await, named(layer));
        world.make_example(&world.admin, &layer, unit, Range::new(0, 4), "").await.unwrap();
        let edit =
            GuidelineEdit { help: [(chosen.into(), "Like so.".into())].into(), ..GuidelineEdit::default() };
        world.publish_guideline(&world.admin, &layer, &edit).await.unwrap();
        let labels = world.guideline(&world.admin, &layer).await.unwrap().labels;
        let guide = labels.iter().find(|guide| guide.name == chosen).unwrap();
        assert_eq!(
            (guide.html.trim().contains("Like so."), guide.examples[0].quotation.words.as_str()),
            (true, "Oslo")
        );
        assert!(labels.iter().all(|guide| guide.name != "word"));
    }
    let request = NewLabelRequest { name: "reader".into(), reason: String::new() };
    for layer in ["morphology-ud", "dependencies", "zero-anaphora"].map(named) {
        world.request_label(&world.admin, &layer, &request).await.unwrap();
        let id = world.label_requests(&world.admin, &layer, false).await.unwrap()[0].id;
        let grant = LabelAnswer::Grant { name: None, description: String::new() };
        world.answer_label_request(&world.admin, &layer, id, &grant).await.unwrap();
        assert_eq!(
            world.guideline(&world.admin, &layer).await.unwrap().labels.last().unwrap().name,
            "reader"
        );
        assert!(
            !world.layer(&world.admin, &layer).await.unwrap().schema.label_names().contains(&request.name)
        );
        assert_refused(world.request_label(&world.admin, &layer, &request).await, "Conflict", "already has");
    }
    assert_refused(
        world.request_label(&world.admin, &named("senses"), &request).await,
        "Invalid",
        "inventory",
    );
}
