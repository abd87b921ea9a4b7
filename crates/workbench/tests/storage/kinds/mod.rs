//! Layers of every kind, with their arcs, chains and features, on their way into and out of a project.

mod exporting;
mod importing;
mod mending;
mod reading;
mod searching;
mod treebanks;

use goldlens_formats::Format;
use goldlens_model::{Annotation, Document, IndexedText};
use goldlens_workbench::*;
use serde_json::{Value, json};

use crate::world::*;

const TEXT: &str = "Mina came home. Slept well. Woke up.";
const TOKENS: [(u32, u32); 10] =
    [(0, 4), (5, 9), (10, 14), (14, 15), (16, 21), (22, 26), (26, 27), (28, 32), (33, 35), (35, 36)];
pub const ALL_KINDS: [&str; 7] =
    ["entities", "morphology", "syntax=dependencies", "senses", "roles", "zero-anaphora", "coreference"];

pub async fn project_of(layers: &[&str]) -> World {
    let layers = layers.iter().map(|layer| layer.to_string()).collect();
    World::with_project(NewProject { layers, ..NewProject::default() }).await
}

fn span(id: &str, (start, end): (u32, u32), label: &str) -> Value {
    json!({ "id": id, "start": start, "end": end, "label": label })
}

fn arc(from: &str, label: &str, to: &str) -> Value {
    json!({ "from": from, "to": to, "label": label })
}

fn words() -> Vec<Value> {
    TOKENS.iter().enumerate().map(|(at, token)| span(&format!("w{at}"), *token, "word")).collect()
}

/// Three sentences, annotated in all seven kinds. Both dropped subjects point to "Mina".
fn story() -> Value {
    let tags = ["PROPN", "VERB", "ADV", "PUNCT", "VERB", "ADV", "PUNCT", "VERB", "ADP", "PUNCT"];
    let mut tagged = words();
    for ((word, tag), (start, end)) in tagged.iter_mut().zip(tags).zip(TOKENS) {
        word["features"] =
            json!({ "morphemes": [{ "form": &TEXT[start as usize..end as usize], "tag": tag }] });
    }
    let heads = ["w1", "root", "w1", "w1", "root", "w4", "w4", "root", "w7", "w7"];
    let relations =
        ["nsubj", "root", "advmod", "punct", "root", "advmod", "punct", "root", "compound:prt", "punct"];
    let tree: Vec<Value> = (0..10).map(|at| arc(heads[at], relations[at], &format!("w{at}"))).collect();
    json!({
        "id": "story", "text": TEXT, "sentences": [[0, 15], [16, 27], [28, 36]], "tokens": TOKENS,
        "kept": { "other": "# a comment\n".repeat(500) },
        "layers": {
            "entities": { "spans": [span("e", TOKENS[0], "PER")] },
            "morphology": { "spans": tagged },
            "dependencies": { "spans": words(), "arcs": tree },
            "senses": { "spans": [{ "start": 10, "end": 14, "label": "sense", "features": { "sense": "home.1" } }] },
            "roles": {
                "spans": [span("a", TOKENS[0], "argument"), span("p", TOKENS[1], "predicate")],
                "arcs": [arc("p", "ARG1", "a")],
            },
            "zero-anaphora": {
                "spans": [span("m", TOKENS[0], "antecedent"), span("x", (16, 16), "subject"), span("y", (28, 28), "subject")],
                "arcs": [arc("x", "refers-to", "m"), arc("y", "refers-to", "m")],
            },
            "coreference": {
                "spans": [span("z", (28, 28), "person"), span("m", TOKENS[0], "person"), span("h", TOKENS[2], "place")],
                "chains": [{ "spans": ["z", "m"] }],
            },
        },
    })
}

fn story_with(change: impl FnOnce(&mut Value)) -> Document {
    let mut story = story();
    change(&mut story);
    serde_json::from_value(story).unwrap()
}

pub fn whole_story() -> Document {
    story_with(|_| {})
}

pub fn bare_story() -> Document {
    Document { layers: Default::default(), kept: Default::default(), ..whole_story() }
}

/// Its spans, then its arcs, then its chains, by their words. An empty span is its offset.
fn told(text: &str, annotation: &Annotation) -> Vec<String> {
    let text = IndexedText::new(text);
    let name = |id: &String| match annotation.span(id) {
        Some(span) if span.range().is_empty() || span.start.0 < 0 => format!("@{}", span.start),
        Some(span) => text.slice(span.range()).unwrap().to_owned(),
        None => id.clone(),
    };
    let spans = annotation.spans.iter().map(|span| format!("{} {}", span.range(), span.label));
    let arcs =
        annotation.arcs.iter().map(|arc| format!("{}({}, {})", arc.label, name(&arc.from), name(&arc.to)));
    let chains =
        annotation.chains.iter().map(|chain| chain.spans.iter().map(name).collect::<Vec<_>>().join("="));
    spans.chain(arcs).chain(chains).collect()
}

impl World {
    /// A layer's gold units, and all its units.
    async fn gold_of(&self, layer: &str) -> (u64, u64) {
        let options = ExportOptions { layer: Some(layer.into()), ..ExportOptions::new(Format::Jsonl, None) };
        let summary = self.export_summary(&self.admin, PROJECT, &options).await.unwrap();
        (summary.units, summary.units + summary.not_gold)
    }

    async fn member_of(&self, layer: &str, name: &str, roles: Roles) -> Actor {
        let change = MemberChange { invite: true, ..MemberChange::roles(roles) };
        self.set_member(&self.admin, PROJECT, Some(layer), name, change).await.unwrap();
        self.act_as(&self.admin, name).await.unwrap()
    }

    /// What a new annotator is offered in each unit of the layer, by its text.
    async fn offers(&self, layer: &str) -> Vec<(String, Vec<String>)> {
        let (name, person) =
            (LayerName::new(PROJECT, layer), self.member_of(layer, "newcomer", Roles::ANNOTATOR).await);
        let mut offers = Vec::new();
        while let Some(task) = self.next_task(&person, &name, ANNOTATING).await.unwrap() {
            assert!(!serde_json::to_string(&task).unwrap().contains("a comment"));
            offers.push((task.text.clone(), told(&task.text, &task.suggestions.clone().unwrap_or_default())));
            self.skip(&person, task.id).await.unwrap();
        }
        offers.sort();
        offers
    }

    async fn show_all_suggestions(&self, layer: &str) {
        let change = LayerChange { withheld_percent: Some(0), ..LayerChange::default() };
        self.change_layer(&self.admin, &LayerName::new(PROJECT, layer), change).await.unwrap();
    }
}
