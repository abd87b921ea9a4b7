//! Drawing samples, splits and core sets.

use goldlens_formats::Format;
use goldlens_metrics::{CoreCandidates, CoreReport, DocumentPool};
use goldlens_model::Document;
use serde_json::{Map, Value};

use super::census::windows;
use super::changes::SetContents;
use super::sets::members;
use super::{DocumentSet, SetRecipe, SetSize};
use crate::access::Seat;
use crate::db::{Json, json, query};
use crate::threads::off_thread;
use crate::{Actor, Error, ExportOptions, LayerName, Result, Workbench, counted};

const MOST_SETS: usize = 200;
const NAMES_AT_ONCE: usize = 4096;

struct Drawn {
    /// One list for each of the recipe's names.
    documents: Vec<Vec<i64>>,
    candidates: usize,
    report: Option<CoreReport>,
}

impl Workbench {
    /// Gives the new sets. A name that is in use is refused, unless `replace` is set.
    pub async fn draw_sets(
        &self,
        actor: &Actor,
        project: &str,
        recipe: SetRecipe,
        replace: bool,
    ) -> Result<Vec<DocumentSet>> {
        let project_id = Seat::managing_project(&mut self.db.read().await?, actor, project).await?[0].project;
        let (names, existing) = (recipe.names()?, self.sets(actor, project).await?);
        let new = names.iter().filter(|name| !existing.iter().any(|set| set.name == **name)).count();
        if let Some(set) = existing.iter().find(|set| !replace && names.contains(&set.name)) {
            return Err(in_use(&set.name));
        } else if new > 0 && existing.len() + new > MOST_SETS {
            return Err(Error::invalid(format!(
                "A project has at most {MOST_SETS} sets. Delete some first."
            )));
        }
        if let Some(source) = recipe.source() {
            self.set_named(actor, project, source).await?;
            if names.iter().any(|name| name == source) {
                return Err(Error::invalid(format!(
                    "\"{source}\" cannot be drawn from itself. Choose another name."
                )));
            }
        }
        let Drawn { documents, candidates, report } =
            self.draw(actor, (project_id, project), &recipe).await?;
        let mut sets: Vec<SetContents> = names.iter().cloned().zip(documents).collect();
        sets.iter_mut().for_each(|(_, documents)| documents.sort_unstable());
        let made: Vec<String> =
            sets.iter().filter(|set| !set.1.is_empty()).map(|set| set.0.clone()).collect();

        let mut tx = self.db.write().await?;
        let rival =
            query!("SELECT name FROM set_record WHERE project = $1 AND name = ANY($2)", project_id, names);
        if let Some(name) = rival.optional::<String>(&mut tx).await?.filter(|_| !replace) {
            return Err(in_use(&name));
        }
        let record = |tx: &mut crate::db::Tx| {
            for name in &made {
                tx.stage(query!(
                    "INSERT INTO set_record VALUES ($1, $2, $3, $4, $5, $6, $7)",
                    project_id,
                    name,
                    json(&recipe),
                    candidates,
                    report.as_ref().map(json),
                    actor.id,
                    self.clock.now()
                ));
            }
        };
        self.change_sets(tx, project_id, sets, record).await?;
        let all = self.sets(actor, project).await?;
        Ok(made.iter().filter_map(|name| all.iter().find(|set| set.name == *name)).cloned().collect())
    }

    async fn draw(
        &self,
        actor: &Actor,
        (project, project_name): (i64, &str),
        recipe: &SetRecipe,
    ) -> Result<Drawn> {
        match recipe {
            SetRecipe::Sample { size, seed, from, field, .. } => {
                let pool = self.fill_pool(DocumentPool::new(*seed, "sample"), project, from, field).await?;
                let candidates = pool.documents();
                let size = size.of(candidates, "document")?;
                Ok(Drawn {
                    documents: vec![off_thread(move || pool.sample(size)).await?],
                    candidates,
                    report: None,
                })
            }
            SetRecipe::Split { shares, seed, from, field, .. } => {
                let weights = shares.sides().map(|(_, percent)| percent as usize);
                if weights.iter().sum::<usize>() != 100 {
                    return Err(Error::invalid(format!("The shares {shares} do not add up to 100.")));
                }
                let pool = self.fill_pool(DocumentPool::new(*seed, "split"), project, from, field).await?;
                let candidates = pool.documents();
                let documents = off_thread(move || pool.split(&weights)).await?;
                let mut sides = shares.sides().into_iter().zip(&documents);
                if let Some(((side, _), _)) =
                    sides.find(|((_, percent), given)| *percent > 0 && given.is_empty())
                {
                    return Err(Error::invalid(format!(
                        "Of {}, with identical texts kept together, none is left for {side}. Give it a larger share, or 0.",
                        counted(candidates as u64, "document")
                    )));
                }
                Ok(Drawn { documents, candidates, report: None })
            }
            SetRecipe::Core { layer, size, seed, from, .. } => {
                let seat =
                    Seat::find(&mut self.db.read().await?, actor, &LayerName::new(project_name, layer))
                        .await?;
                self.choose_core(&seat, *size, *seed, from.clone()).await
            }
        }
    }

    async fn fill_pool(
        &self,
        mut pool: DocumentPool<i64>,
        project: i64,
        from: &Option<String>,
        field: &Option<String>,
    ) -> Result<DocumentPool<i64>> {
        type Row = (i64, String, Vec<u8>, String, String, Option<Json<Map<String, Value>>>);
        let mut snapshot = self.db.snapshot().await?;
        let within = match from {
            Some(set) => Some(members(&mut snapshot, project, set).await?),
            None => None,
        };
        let mut has_field = false;
        for (first, last) in windows(&mut snapshot, project).await? {
            let documents = query!(
                "SELECT id, name, digest, COALESCE(partition, ''), COALESCE(language, ''), CASE WHEN $4 = 1 THEN meta END
                 FROM document WHERE id BETWEEN $1 AND $2 AND project + 0 = $3 AND standing = 'present'",
                first, last, project, field.is_some()
            );
            for (id, name, digest, partition, language, meta) in documents.all::<Row>(&mut snapshot).await? {
                if within.as_ref().is_none_or(|within| within.binary_search(&id).is_ok()) {
                    let value = meta.zip(field.as_ref()).and_then(|(mut meta, field)| meta.0.remove(field));
                    has_field |= value.is_some();
                    let value =
                        value.map(|value| value.as_str().map_or_else(|| value.to_string(), String::from));
                    pool.add(
                        id,
                        &name,
                        &digest,
                        vec![partition, language.to_lowercase(), value.unwrap_or_default()],
                    );
                }
            }
        }
        match field {
            _ if pool.documents() == 0 => Err(Error::invalid("There are no documents to draw from.")),
            Some(field) if !has_field => {
                Err(Error::invalid(format!("No document has a field \"{field}\" in its metadata.")))
            }
            _ => Ok(pool),
        }
    }

    async fn choose_core(&self, seat: &Seat, size: SetSize, seed: u32, set: Option<String>) -> Result<Drawn> {
        let (options, layer) =
            (ExportOptions { set, ..ExportOptions::new(Format::Jsonl, None) }, seat.layer_name.clone());
        let add = move |gold: &mut CoreCandidates, document: &Document| gold.add(document, &layer);
        let gold = self.fold_gold(seat, options, CoreCandidates::default(), add).await?;
        let candidates = gold.documents();
        if candidates == 0 {
            return Err(Error::invalid(
                "A core set is chosen from documents that are wholly gold, and there are none yet.",
            ));
        }
        let size = size.of(candidates, "wholly gold document")?;
        let core = off_thread(move || gold.choose(size, seed)).await?;
        let (mut reader, mut documents) = (self.db.read().await?, Vec::new());
        for names in core.documents.chunks(NAMES_AT_ONCE) {
            let ids = query!(
                "SELECT id FROM document WHERE project = $1 AND name = ANY($2)",
                seat.project,
                names.to_vec()
            );
            documents.extend(ids.all::<i64>(&mut reader).await?);
        }
        Ok(Drawn { documents: vec![documents], candidates, report: Some(core.report) })
    }
}

fn in_use(name: &str) -> Error {
    Error::conflict(format!(
        "There is already a set named \"{name}\". Choose another name, or ask to replace it."
    ))
}
