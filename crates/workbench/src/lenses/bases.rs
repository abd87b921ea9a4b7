//! The names in a project's knowledge bases, as parts of mentions.

use goldlens_lenses::{self as lenses, Name};
use goldlens_linker::{Hit, Linker, Matching, NameQuery, Settings};
use goldlens_model::{Document, Link, Range};

use super::refresh::has_stale;
use crate::db::{json, query};
use crate::linking::{LinkResolver, base_ids};
use crate::{Result, Workbench};

const MEANINGS: usize = 16;
/// Mentions that one step looks at.
const STEP: usize = 4096;

/// By the first base that has the name.
pub(super) fn name_in(
    bases: &LinkResolver,
    surface: &str,
    language: &str,
    labels: &[String],
) -> Option<Name> {
    let language = Some(language).filter(|language| !language.is_empty());
    let query = NameQuery { name: surface, matching: Matching::Exact, language, limit: MEANINGS };
    let (base, hits) = bases.bases().iter().find_map(|base| {
        let mut hits = base.find(&query).ok()?;
        hits.retain(|hit| !hit.entity.is_disambiguation);
        (!hits.is_empty()).then_some((base, hits))
    })?;
    let document =
        Document { text: surface.into(), language: language.map(String::from), ..Document::default() };
    let found =
        Linker::new(vec![base.clone()], Settings::default()).find_mentions(&document, Range::of(surface));
    let coarse = found.first().map_or("OTHER", |span| &span.label);
    let label = match labels {
        [] => coarse.into(),
        _ => crate::services::label_for(&[hits[0].entity.kind.as_str(), coarse], labels),
    };
    let has_counts = hits.iter().any(|hit| hit.uses > 0);
    let weighed = |hit: &Hit| {
        let weight = if has_counts { hit.uses } else { hit.entity.popularity.max(1) };
        (Name { label: label.clone(), link: Link::parse(&hit.entity.id).ok() }, weight.into())
    };
    lenses::best_name(hits.iter().map(weighed))
}

impl Workbench {
    /// Has the proposals that nobody has ruled on made again, if the bases have changed. It gives the bases at hand.
    pub(super) async fn follow_bases(&self, layer: i64) -> Result<LinkResolver> {
        let mut reader = self.db.read().await?;
        let followed = query!(
            "SELECT l.project, COALESCE(k.bases, '[]'), k.reached FROM layer l
                LEFT JOIN lens_knowledge k ON k.layer = l.id WHERE l.id = $1",
            layer
        );
        let (project, then, reached): (i64, String, Option<i64>) = followed.one(&mut reader).await?;
        let ids = base_ids(&mut reader, project).await?;
        drop(reader);
        let bases =
            if ids.is_empty() { LinkResolver::default() } else { self.links_at_hand(project, layer).await? };
        let now = json(&ids);
        if bases.bases().len() == ids.len() {
            let mut reached = if now == then { reached } else { Some(-1) };
            while let Some(from) = reached {
                reached = self.mark_unruled(layer, &now, from).await?;
            }
        } else if then != "[]" && has_stale(&mut self.db.read().await?, layer).await? {
            // One is still being fetched, so what is proposed now must be proposed again.
            self.db.execute(query!("DELETE FROM lens_knowledge WHERE layer = $1", layer)).await?;
        }
        Ok(bases)
    }

    /// One step. It gives the last mention that it reached, if there may be more.
    async fn mark_unruled(&self, layer: i64, bases: &str, after: i64) -> Result<Option<i64>> {
        let mut tx = self.db.write().await?;
        let pace = self.pace(&mut tx).await?;
        let last = query!("SELECT id FROM mention WHERE id > $1 ORDER BY id LIMIT 1 OFFSET $2", after, STEP);
        let last: Option<i64> = last.optional(&mut tx).await?;
        tx.stage(query!(
            "UPDATE mention SET stale = 1 WHERE id > $2 AND id <= $3 AND layer + 0 = $1 AND uses > 0
                AND status IN ('whole', 'pending')",
            layer,
            after,
            last.unwrap_or(i64::MAX)
        ));
        tx.stage(query!(
            "INSERT INTO lens_knowledge VALUES ($1, $2, $3) ON CONFLICT (layer) DO UPDATE SET bases = $2, reached = $3",
            layer,
            bases,
            last
        ));
        pace.commit(tx).await.map(|()| last)
    }
}
