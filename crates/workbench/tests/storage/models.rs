//! A layer's models, which learn from its gold.

mod suggesting;
mod training;

use goldlens_model::{Document, Task};
use goldlens_workbench::*;

use crate::notation::*;
use crate::world::*;

const PEOPLE: [&str; 7] = ["Ada", "Bao", "Chen", "Dara", "Emil", "Farah", "Gus"];
const PLACES: [&str; 5] = ["Oslo", "Rome", "Lima", "Kyiv", "Pune"];
const FRESH: &str = "Ada flew to Oslo today.";
const RIGHT: &str = "Ada|PER; Oslo|LOC";

/// Model-labelled, with two mentions each.
fn trips(numbers: std::ops::Range<usize>) -> Vec<Document> {
    let trip = |number: usize| {
        let (person, place) = (PEOPLE[number % 7], PLACES[number % 5]);
        let text = format!("{person} flew to {place} on day {number}.");
        gold_document(&format!("trip{number}"), &text, &format!("{person}|PER; {place}|LOC"))
    };
    numbers.map(trip).collect()
}

fn suggested(task: &Task) -> Option<String> {
    task.suggestions.as_ref().map(|suggestions| marks(&task.text, suggestions))
}

impl World {
    /// With a model that suggests for every unit.
    async fn with_trained_model() -> World {
        let world = World::new().await;
        world.change(LayerChange { withheld_percent: Some(0), ..LayerChange::default() }).await;
        world.add_gold(&trips(0..200)).await;
        assert!(world.train_entities().await.is_suggesting);
        world
    }

    async fn train_entities(&self) -> ModelStanding {
        self.train_model(&self.admin, &self.entities, |_| {}).await.unwrap()
    }

    async fn standing_of_model(&self) -> ModelStanding {
        self.model_standing(&self.admin, &self.entities).await.unwrap()
    }

    async fn set_model(&self, enabled: Option<bool>, threshold: Option<f64>) -> Result<ModelStanding> {
        self.change_model_settings(&self.admin, &self.entities, ModelSettingsChange { enabled, threshold })
            .await
    }

    /// The first of the units that the latest model has learnt, and its document.
    async fn learnt_unit(&self) -> (i64, String) {
        let units: Vec<(i64, i64)> =
            serde_json::from_str(&self.database.texts("SELECT units FROM model_file").await[0]).unwrap();
        let named = format!(
            "SELECT d.name FROM document d JOIN unit u ON u.document = d.id WHERE u.id = {}",
            units[0].0
        );
        (units[0].0, self.database.texts(&named).await.remove(0))
    }
}
