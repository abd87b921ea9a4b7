//! What a reviewer is shown.

use goldlens_model::{Annotation, Purpose, Schema, Stage, diff};
use rand::SeedableRng;
use rand::seq::SliceRandom;

use super::Work;
use crate::Result;
use crate::db::{Json, Source, query};
use crate::routing::Author;
use crate::unit::Unit;

/// Nothing for an annotator, and nothing once the unit has moved on from what the task was about.
pub(super) async fn versions_to_review(
    source: &mut impl Source,
    schema: &Schema,
    work: &Work,
) -> Result<Vec<Annotation>> {
    let Work { task, unit, .. } = work;
    if task.stage == Stage::Annotate || task.turn != unit.state.turn {
        return Ok(Vec::new());
    }
    let mut versions = if task.purpose == Purpose::Correction {
        unit.gold(source).await?.into_iter().map(|gold| unit.present(schema, gold)).collect()
    } else if task.stage == Stage::CrossCheck {
        vec![agreed_version(source, schema, unit).await?]
    } else if let Some(challenge) = unit.state.challenge {
        let mut versions = authors_versions(source, schema, unit, &[challenge]).await?;
        versions.push(agreed_version(source, schema, unit).await?);
        versions
    } else {
        authors_versions(source, schema, unit, &unit.state.authors).await?
    };
    versions.shuffle(&mut rand::rngs::StdRng::seed_from_u64(task.shuffle.into()));
    versions.iter_mut().flat_map(|version| &mut version.spans).for_each(|span| span.parts = None);
    Ok(versions)
}

/// What the annotators agree on, with the parts that any of them marked.
pub(super) async fn agreed_version(
    source: &mut impl Source,
    schema: &Schema,
    unit: &Unit,
) -> Result<Annotation> {
    let versions = authors_versions(source, schema, unit, &unit.state.authors).await?;
    let mut settled = diff(schema, &versions).settled;
    unit.state.same_links.choose_spellings(&mut settled, &versions);
    Ok(unit.comparable(schema, unit.store(schema, settled)))
}

/// The latest revision by each, as a review shows it.
pub(super) async fn authors_versions(
    source: &mut impl Source,
    schema: &Schema,
    unit: &Unit,
    authors: &[Author],
) -> Result<Vec<Annotation>> {
    let stored = stored_versions(source, unit, authors).await?;
    Ok(stored.into_iter().map(|version| unit.comparable(schema, version)).collect())
}

pub(super) async fn stored_versions(
    source: &mut impl Source,
    unit: &Unit,
    authors: &[Author],
) -> Result<Vec<Annotation>> {
    let latest = query!(
        "SELECT t.id, v.body FROM task t JOIN version v ON v.task = t.id AND v.revision = t.revision
         WHERE t.unit = $1 ORDER BY t.id",
        unit.id
    );
    let mut versions: Vec<(i64, Json<Annotation>)> = latest.all(source).await?;
    versions.retain(|(task, _)| authors.iter().any(|author| author.task == *task));
    Ok(versions.into_iter().map(|(_, Json(version))| version).collect())
}
