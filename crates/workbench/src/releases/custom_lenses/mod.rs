//! The lenses that a layer's managers define. People give labels by name, and storage holds their ids.

mod pairs;
mod preview;

use std::collections::BTreeMap;

use goldlens_lenses::{Lens, LensMapping, LensRule, LinkForm, LinkPairs};
use goldlens_model::{LabelId, Schema, limits};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use pairs::LINK_TABLE_BYTES;
pub use preview::{CustomLensExample, CustomLensPreview};

use super::plain_name;
use crate::access::Seat;
use crate::db::{Json, Source, json, query};
use crate::export::GoldDocument;
use crate::threads::try_off_thread;
use crate::{Actor, Error, LayerName, LinkResolver, Result, Workbench, counted, short_text};

const MOST_LENSES: usize = 32;
/// Names that the built-in views have, in an export or in a release.
const RESERVED: [&str; 5] = ["min", "max", "omax", "gold", "default"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct CustomLensRule {
    /// `min`, `max` or `omax`. Without one, it starts from the gold as it was decided.
    #[schema(value_type = Option<String>)]
    pub base: Option<Lens>,
    /// The labels to keep. Without it, all.
    pub keep: Option<Vec<String>>,
    /// From a label to its new name. Several labels can get the same one.
    pub map: BTreeMap<String, String>,
    /// Drop mentions that have neither a link nor NIL.
    pub drop_unlinked: bool,
    pub drop_nil: bool,
    /// `as_given`, `wikipedia`, `dbpedia`, `wikidata`, or `table` for a lens that has a table of pairs.
    #[schema(value_type = String)]
    pub links: LinkForm,
    /// Which language's Wikipedia or DBpedia, such as `de`. The project's knowledge bases give the counterparts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link_language: Option<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct CustomLens {
    pub name: String,
    pub rule: CustomLensRule,
    /// The rows of its table.
    pub pairs: u64,
    /// What it does, in a sentence.
    pub summary: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredLens {
    pub name: String,
    pub rule: LensRule,
    pub pair_count: u64,
    pub pairs: LinkPairs,
}

impl StoredLens {
    /// The one that is named, or all.
    pub async fn load(
        source: &mut impl Source,
        layer: i64,
        name: Option<&String>,
    ) -> Result<Vec<StoredLens>> {
        let mut lenses = StoredLens::outlines(source, layer).await?;
        lenses.retain(|lens| name.is_none_or(|name| lens.name == *name));
        for lens in lenses.iter_mut().filter(|lens| lens.rule.links == LinkForm::Table) {
            let pairs =
                query!("SELECT pairs FROM custom_lens WHERE layer = $1 AND name = $2", layer, &lens.name);
            let pairs: String = pairs.optional(source).await?.ok_or_else(|| no_lens(&lens.name))?;
            lens.pairs = try_off_thread(move || serde_json::from_str(&pairs).map_err(Error::storage)).await?;
        }
        Ok(lenses)
    }

    /// By name, and without their tables.
    pub async fn outlines(source: &mut impl Source, layer: i64) -> Result<Vec<StoredLens>> {
        let rows = query!("SELECT name, rule, pair_count FROM custom_lens WHERE layer = $1", layer);
        let lens =
            |(name, Json(rule), pair_count)| StoredLens { name, rule, pair_count, pairs: LinkPairs::new() };
        let mut lenses: Vec<StoredLens> = rows.all(source).await?.into_iter().map(lens).collect();
        // The two databases sort text differently.
        lenses.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(lenses)
    }

    /// Whether knowledge bases have a say in its links.
    pub fn follows_bases(&self) -> bool {
        !matches!(self.rule.links, LinkForm::AsGiven | LinkForm::Table)
    }

    /// For a release, which must not change with the bases: keeps what they say of these documents' links.
    pub fn freeze_links(
        &mut self,
        (layer, schema): (&str, &Schema),
        documents: &[GoldDocument],
        bases: &LinkResolver,
    ) {
        let mapping = LensMapping::new(&self.rule, LinkPairs::new(), schema).with_bases(bases.other_ids());
        for gold in documents {
            let decided = gold.document.layers.get(layer).map(|layer| &layer.annotation);
            for view in decided.into_iter().chain(gold.split.get(layer).into_iter().flatten()) {
                mapping.note_pairs(view, &mut self.pairs);
            }
        }
    }

    /// Pairs that came from the bases are no part of what its manager defined.
    pub fn is_defined_as(&self, other: &StoredLens) -> bool {
        self.rule == other.rule && (self.follows_bases() || self == other)
    }

    pub fn present(&self, schema: &Schema) -> CustomLens {
        let LensRule { base, keep, rename, drop_unlinked, drop_nil, links, link_language } =
            self.rule.under(schema);
        let name = |id: LabelId| schema.label(id).map(|label| label.name.clone()).unwrap_or_default();
        let keep = keep.map(|ids| ids.into_iter().map(name).collect());
        let map = rename.into_iter().map(|(id, to)| (name(id), to)).collect();
        let rule = CustomLensRule { base, keep, map, drop_unlinked, drop_nil, links, link_language };
        CustomLens {
            name: self.name.clone(),
            summary: rule.summary(self.pair_count),
            rule,
            pairs: self.pair_count,
        }
    }
}

impl CustomLensRule {
    fn stored(&self, schema: &Schema) -> Result<LensRule> {
        let id = |name: &String| {
            let found =
                schema.labels.iter().find(|label| label.name == name.trim() && label.merged_into.is_none());
            let choices = || schema.label_names().join(", ");
            let missing =
                || Error::invalid(format!("The layer has no label \"{name}\"; it has {}.", choices()));
            found.map(|label| label.id).ok_or_else(missing)
        };
        if self.keep.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::invalid("A lens must keep at least one label."));
        }
        let mut rename = BTreeMap::new();
        for (from, to) in &self.map {
            let to = short_text("A label's new name", to, limits::LABEL_CHARS)?;
            if to.contains(char::is_control) {
                return Err(Error::invalid(format!(
                    "The new name for {from} cannot hold a tab or a line break."
                )));
            }
            rename.insert(id(from)?, to.to_owned());
        }
        let keep = self.keep.as_ref().map(|names| names.iter().map(id).collect()).transpose()?;
        let CustomLensRule { base, drop_unlinked, drop_nil, links, .. } = *self;
        Ok(LensRule { base, keep, rename, drop_unlinked, drop_nil, links, link_language: self.edition()? })
    }

    /// The language of the links, as Wikipedia's addresses have it.
    fn edition(&self) -> Result<Option<String>> {
        let given = self.link_language.as_deref().unwrap_or_default().trim().to_ascii_lowercase();
        let is_code =
            (2..=12).contains(&given.len()) && given.chars().all(|c| c.is_ascii_lowercase() || c == '-');
        match self.links {
            _ if given.is_empty() => Ok(None),
            LinkForm::Wikipedia | LinkForm::Dbpedia if is_code => Ok(Some(given)),
            LinkForm::Wikipedia | LinkForm::Dbpedia => {
                Err(Error::invalid("Give the language of the links as in Wikipedia's addresses, such as de."))
            }
            _ => Err(Error::invalid("Only links to Wikipedia or DBpedia have a language.")),
        }
    }

    fn summary(&self, pairs: u64) -> String {
        let mut groups: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        self.map.iter().for_each(|(from, to)| groups.entry(to).or_default().push(from));
        let mut clauses = vec![self.base.map_or("The gold".into(), |lens| lens.name().to_uppercase())];
        clauses.extend(self.keep.as_ref().map(|names| format!("only {}", names.join(", "))));
        clauses.extend(groups.iter().map(|(to, from)| format!("{} as {to}", from.join(", "))));
        clauses.extend(self.drop_unlinked.then(|| "no unlinked mentions".into()));
        clauses.extend(self.drop_nil.then(|| "no NIL mentions".into()));
        let language = self.link_language.as_ref().map(|code| format!(" ({code})")).unwrap_or_default();
        clauses.extend(match self.links {
            LinkForm::AsGiven => None,
            LinkForm::Wikipedia => Some(format!("links as Wikipedia addresses{language}")),
            LinkForm::Dbpedia => Some(format!("links as DBpedia URIs{language}")),
            LinkForm::Wikidata => Some("links as Wikidata URIs".into()),
            LinkForm::Table => Some(format!("links mapped through {}", counted(pairs, "pair"))),
        });
        clauses.join("; ") + "."
    }
}

impl Workbench {
    pub async fn custom_lenses(&self, actor: &Actor, layer: &LayerName) -> Result<Vec<CustomLens>> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.overseeing()?;
        let schema = self.schema_of(&mut reader, &seat).await?;
        Ok(StoredLens::outlines(&mut reader, seat.layer)
            .await?
            .iter()
            .map(|lens| lens.present(&schema))
            .collect())
    }

    pub async fn custom_lens(&self, actor: &Actor, layer: &LayerName, name: &str) -> Result<CustomLens> {
        self.custom_lenses(actor, layer)
            .await?
            .into_iter()
            .find(|lens| lens.name == name)
            .ok_or_else(|| no_lens(name))
    }

    /// Makes the lens or replaces its rule. `table` is a file of pairs, through which the lens then maps links;
    /// without one, it keeps the table that it has.
    pub async fn save_custom_lens(
        &self,
        actor: &Actor,
        layer: &LayerName,
        name: &str,
        rule: &CustomLensRule,
        table: Option<Vec<u8>>,
    ) -> Result<CustomLens> {
        Seat::find(&mut self.db.read().await?, actor, layer).await?.managing()?;
        let name = plain_name("A lens's name", name)?;
        let folded = name.to_lowercase();
        if RESERVED.contains(&folded.as_str()) {
            return Err(Error::invalid(format!(
                "\"{name}\" is the name of a built-in view; choose another."
            )));
        }
        let read =
            move || table.map(|file| pairs::read(&file).map(|pairs| (pairs.len(), json(&pairs)))).transpose();
        let table = try_off_thread(read).await?;

        let mut tx = self.db.write().await?;
        let seat = Seat::find(&mut tx, actor, layer).await?.managing()?;
        let schema = self.schema_of(&mut tx, &seat).await?;
        if schema.kind != goldlens_model::LayerKind::Entities {
            return Err(Error::invalid("Only a layer of the entities kind has lenses."));
        }
        let mut rule = rule.stored(&schema)?;
        let lenses = StoredLens::outlines(&mut tx, seat.layer).await?;
        let earlier = lenses.iter().find(|lens| lens.name.to_lowercase() == folded);
        if let Some(StoredLens { name: other, .. }) = earlier.filter(|lens| lens.name != name) {
            return Err(Error::conflict(format!(
                "There is a lens \"{other}\", and names must differ in more than case."
            )));
        } else if earlier.is_none() && lenses.len() >= MOST_LENSES {
            return Err(Error::invalid(format!(
                "A layer has at most {MOST_LENSES} lenses of its own. Delete one first."
            )));
        } else if table.is_some() {
            (rule.links, rule.link_language) = (LinkForm::Table, None);
        } else if rule.links == LinkForm::Table && earlier.is_none_or(|lens| lens.pair_count == 0) {
            return Err(Error::invalid(
                "The lens has no table of links yet. Save it without one, then upload the table.",
            ));
        }
        tx.stage(query!(
            "INSERT INTO custom_lens VALUES ($1, $2, $3, 0, '{}') ON CONFLICT (layer, name) DO UPDATE SET rule = $3",
            seat.layer, name, json(&rule)
        ));
        if let Some((count, pairs)) = table {
            let replace = "UPDATE custom_lens SET pair_count = $3, pairs = $4 WHERE layer = $1 AND name = $2";
            tx.stage(query!(replace, seat.layer, name, count, pairs));
        }
        self.record(&mut tx, actor.id, seat.layer, None, "lens saved", name);
        tx.commit().await?;
        self.custom_lens(actor, layer, name).await
    }

    /// Releases keep their own copies.
    pub async fn delete_custom_lens(&self, actor: &Actor, layer: &LayerName, name: &str) -> Result<()> {
        let mut tx = self.db.write().await?;
        let seat = Seat::find(&mut tx, actor, layer).await?.managing()?;
        if StoredLens::outlines(&mut tx, seat.layer).await?.iter().all(|lens| lens.name != name) {
            return Err(no_lens(name));
        }
        tx.stage(query!("DELETE FROM custom_lens WHERE layer = $1 AND name = $2", seat.layer, name));
        self.record(&mut tx, actor.id, seat.layer, None, "lens deleted", name);
        tx.commit().await
    }
}

fn no_lens(name: &str) -> Error {
    Error::not_found(format!("The layer has no lens \"{name}\"."))
}
