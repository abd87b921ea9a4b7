//! CoNLL-U in projects that have only some of its layers. The sample annotations are model-labelled.

use super::*;
use crate::notation::file;

const SPANISH: &str = "# newdoc id = sea
# global.Entity = eid-etype-head-other
# sent_id = 1
# text = Viene del mar
1 Viene venir VERB _ _ 0 root _ _
2-3 del _ _ _ _ _ _ _ _
2 de de ADP _ _ 4 case _ _
3 el el DET _ _ 4 det _ _
4 mar mar NOUN _ _ 1 obl _ Entity=(e1-place-1)";
const KOREAN: &str =
    "1 바다를 바다+를 NOUN NNG+JKO _ 2 obj _ _\n2 보았다 보+았+다 VERB VV+EP+EF _ 0 root _ _";

fn tabbed(sample: &str) -> String {
    let line = |line: &str| if line.starts_with('#') { line.into() } else { line.replace(' ', "\t") } + "\n";
    sample.lines().map(line).collect::<String>() + "\n"
}

impl World {
    async fn take(&self, sample: &str, kind: ImportAs) -> Result<ImportReport> {
        self.try_import(file("a.conllu", &tabbed(sample)), ImportOptions { kind, ..Default::default() }).await
    }

    /// The file, its losses and its notes.
    async fn treebank(&self) -> [String; 3] {
        let mut export =
            self.export(&self.admin, PROJECT, ExportOptions::new(Format::Conllu, None)).await.unwrap();
        let mut bytes = Vec::new();
        while let Some(chunk) = export.next_chunk().await.unwrap() {
            bytes.extend(chunk);
        }
        [String::from_utf8(bytes).unwrap(), export.losses.join("\n"), export.notes.join("\n")]
    }

    async fn advice_on_new(&self, layer: &str) -> String {
        self.add_layer(&self.admin, PROJECT, NewLayer { name: layer.into(), definition: None })
            .await
            .unwrap();
        let name = LayerName::new(PROJECT, layer);
        self.prepare_layer(&self.admin, &name, |_| {}).await.unwrap();
        self.advice_on_layer(&self.admin, &name).await.unwrap().join("\n")
    }
}

#[tokio::test]
async fn unchecked_trees_never_come_out_beside_gold() {
    let gold = project_of(&["morphology"]).await;
    gold.take(SPANISH, ImportAs::Gold).await.unwrap();
    let [whole, _, notes] = gold.treebank().await;
    assert_eq!(whole, tabbed(SPANISH));
    assert!(
        notes.contains("HEAD, DEPREL and DEPS come from") && notes.contains("coreference chains"),
        "{notes}"
    );

    let analysed = Document { kept: Default::default(), ..gold.exported(None).await.remove(0) };
    for kind in [ImportAs::Text, ImportAs::Suggestions] {
        let world = project_of(&["morphology"]).await;
        world.take(SPANISH, kind).await.unwrap();
        world.add_gold(std::slice::from_ref(&analysed)).await;
        let [file, _, notes] = world.treebank().await;
        assert!(file.contains("\tmar\tNOUN\t_\t_\t_\t_\t_\t_\n") && notes.is_empty(), "{file}{notes}");
    }
}

#[tokio::test]
async fn an_added_layer_says_how_to_fill_it_and_what_could_build_on_it() {
    let world = project_of(&["dependencies"]).await;
    world.take(SPANISH, ImportAs::Gold).await.unwrap();
    assert_eq!(world.advice_on_new("senses").await, "");
    let advice = world.advice_on_new("morphology").await;
    for words in ["have LEMMA, UPOS", "import the files again", "dependencies still builds on no other layer"]
    {
        assert!(advice.contains(words), "{advice}");
    }
    let [_, losses, _] = world.treebank().await;
    assert!(losses.contains("FEATS of the imported files are left out of 1 document"), "{losses}");
    world.take(SPANISH, ImportAs::Gold).await.unwrap();
    assert_eq!(world.treebank().await[..2], [tabbed(SPANISH), String::new()]);

    let roles = project_of(&["morphology", "roles"]).await;
    assert!(roles.advice_on_new("dependencies").await.starts_with("roles still builds on morphology."));
}

#[tokio::test]
async fn multiword_tokens_need_a_layer_that_can_split_them() {
    let world = project_of(&["dependencies"]).await;
    let refusal = format!("{:?}", world.take(SPANISH, ImportAs::Text).await.unwrap_err());
    assert!(refusal.contains("add a morphology layer"), "{refusal}");
    world.take(KOREAN, ImportAs::Text).await.unwrap();
    world.advice_on_new("morphology").await;
    world.take(SPANISH, ImportAs::Text).await.unwrap();
}

#[tokio::test]
async fn the_other_tag_set_is_one_message() {
    for (preset, sample, right) in
        [("morphology-ud", KOREAN, "morphology-sejong"), ("morphology-sejong", SPANISH, "morphology-ud")]
    {
        let refusal =
            format!("{:?}", project_of(&[preset]).await.take(sample, ImportAs::Gold).await.unwrap_err());
        assert_eq!(
            refusal.matches(&format!("use the preset {right} or morphology,")).count(),
            1,
            "{refusal}"
        );
        assert!(!refusal.contains("--map-label"), "{refusal}");
    }
}

#[tokio::test]
async fn the_words_of_a_multiword_token_are_found() {
    let world = project_of(&["morphology", "dependencies"]).await;
    world.take(SPANISH, ImportAs::Gold).await.unwrap();
    let cases: [(&str, &str, &[&str]); 5] = [
        ("dependencies", "de", &["case"]),
        ("dependencies", "el", &["det"]),
        ("dependencies", "del", &["case", "det"]),
        ("dependencies", "el mar", &[""]),
        ("morphology", "el", &["de/ADP+el/DET"]),
    ];
    for (layer, words, expected) in cases {
        let query = SearchQuery { words: words.into(), ..SearchQuery::default() };
        let found = world.concordance(&world.admin, &LayerName::new(PROJECT, layer), &query).await.unwrap();
        let labels: Vec<String> =
            found.lines.into_iter().map(|line| line.label.unwrap_or_default()).collect();
        assert_eq!(labels, expected, "{words} in {layer}");
    }
}
