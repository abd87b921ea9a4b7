//! Sense inventories: what a layer of senses or of roles offers for a word.

mod in_memory;
mod lemmas;
mod loading;

use std::collections::BTreeMap;

use goldlens_model::{Annotation, Entry, IndexedText, LayerKind, Range, Schema, SenseOffer, words};
use serde::Serialize;
use utoipa::ToSchema;

pub use self::in_memory::senses_of;
pub(crate) use self::lemmas::of_segment as dictionary_forms;
use self::lemmas::{guesses, lookup_key};
pub use self::loading::{INVENTORY_BYTES, InventoryReport, NewInventory};
use crate::access::Seat;
use crate::db::{Json, Source, from_columns, query};
use crate::unit::Unit;
use crate::{Actor, LayerName, Result, Timestamp, Workbench};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Inventory {
    pub id: i64,
    /// Of its file.
    pub name: String,
    /// Empty where it serves every language.
    pub language: String,
    /// False while it is being loaded. The counts then show how far that has come.
    pub is_ready: bool,
    pub entries: u64,
    pub senses: u64,
    pub loaded_at: Timestamp,
}
from_columns!(Inventory { id, name, language, is_ready, entries, senses, loaded_at });

pub fn has_inventory(schema: &Schema) -> bool {
    matches!(schema.kind, LayerKind::Senses | LayerKind::Roles)
}

impl Workbench {
    pub async fn inventories(&self, actor: &Actor, layer: &LayerName) -> Result<Vec<Inventory>> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?;
        query!(
            "SELECT id, name, language, state = 'ready', entries, senses, touched_at FROM inventory
             WHERE layer = $1 AND state <> 'replaced' ORDER BY id",
            seat.layer
        )
        .all(&mut reader)
        .await
    }

    /// A lemma's entries in all the layer's inventories, whatever its case. An inflected word finds its lemma's.
    pub async fn inventory_entries(
        &self,
        actor: &Actor,
        layer: &LayerName,
        lemma: &str,
    ) -> Result<Vec<Entry>> {
        let lemma = crate::short_text("A lemma", lemma, 200)?;
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?;
        let keys = lemmas::of_surface(&lookup_key(lemma));
        let found = look_up(&mut reader, seat.layer, None, keys.clone()).await?;
        Ok(keys.iter().find_map(|key| found.get(key)).cloned().unwrap_or_default())
    }
}

/// What the layer's inventory has for a unit's words.
pub(crate) async fn offers(
    source: &mut impl Source,
    schema: &Schema,
    unit: &Unit,
    (text, tokens): (&str, &[Range]),
    base: &[Annotation],
) -> Result<Vec<SenseOffer>> {
    if !has_inventory(schema) {
        return Ok(Vec::new());
    }
    let guesses = guesses(&words(&IndexedText::new(text), tokens, &base.iter().collect::<Vec<_>>()));
    let mut keys: Vec<String> = guesses.iter().flat_map(|guess| guess.keys.clone()).collect();
    keys.sort();
    keys.dedup();
    let found = look_up(source, unit.layer, Some(&unit.language), keys).await?;
    Ok(guesses.into_iter().filter_map(|guess| guess.offer(&found)).collect())
}

/// A text of no known language is looked up in every inventory.
async fn look_up(
    source: &mut impl Source,
    layer: i64,
    language: Option<&str>,
    keys: Vec<String>,
) -> Result<BTreeMap<String, Vec<Entry>>> {
    let rows = query!(
        "SELECT lookup, inventory, position, body FROM inventory_entry WHERE lookup = ANY($3) AND inventory IN
            (SELECT id FROM inventory WHERE layer = $1 AND state = 'ready' AND ($2 = '' OR language = '' OR language = $2))",
        layer,
        language.unwrap_or_default(),
        keys
    );
    let mut rows: Vec<(String, i64, i64, Json<Entry>)> = rows.all(source).await?;
    rows.sort_by_key(|(_, inventory, position, _)| (*inventory, *position));
    let mut found: BTreeMap<String, Vec<Entry>> = BTreeMap::new();
    rows.into_iter().for_each(|(key, _, _, Json(entry))| found.entry(key).or_default().push(entry));
    Ok(found)
}
