//! The guideline as people read it, and what each of them has yet to see.

use std::sync::Arc;
use std::time::{Duration, Instant};

use goldlens_model::{Guideline, GuidelineChange, LabelGuide, LabelId, Schema};

use super::examples::{StoredExample, shown_examples};
use super::versions::{Wording, existing};
use super::{changes, markdown};
use crate::access::Seat;
use crate::db::{Source, query};
use crate::threads::off_thread;
use crate::{Actor, Error, LayerName, Result, Workbench, counted};

/// Older changes than these are shown as one.
const MOST_UNSEEN: usize = 8;
/// After this, a comparison settles for a coarser result.
pub(super) const COMPARING: Duration = Duration::from_millis(500);

impl Workbench {
    pub async fn guideline(&self, actor: &Actor, layer: &LayerName) -> Result<Guideline> {
        let mut reader = self.db.snapshot().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?;
        let schema = self.choices_of(&mut reader, &seat).await?;
        let unseen = unseen(&mut reader, &seat, &schema).await?;
        Ok(Guideline { unseen, ..read(&mut reader, &seat, schema, seat.guideline_version).await? })
    }

    /// Any version, under today's label names.
    pub async fn guideline_at(&self, actor: &Actor, layer: &LayerName, version: u32) -> Result<Guideline> {
        let mut reader = self.db.snapshot().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?;
        let schema = self.choices_of(&mut reader, &seat).await?;
        read(&mut reader, &seat, schema, existing(&seat, version)?).await
    }

    /// What changed after `from`, up to `to`. By default, `to` is the latest and `from` the one before it.
    pub async fn guideline_change(
        &self,
        actor: &Actor,
        layer: &LayerName,
        from: Option<u32>,
        to: Option<u32>,
    ) -> Result<GuidelineChange> {
        let mut reader = self.db.snapshot().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?;
        let schema = self.choices_of(&mut reader, &seat).await?;
        let to = existing(&seat, to.unwrap_or(seat.guideline_version))?;
        let from = from.unwrap_or(to.saturating_sub(1));
        if from > to {
            return Err(Error::invalid(format!("Version {from} is later than version {to}: swap them.")));
        }
        change(&mut reader, &seat, &schema, from, to).await
    }

    /// The changes up to this version are not shown to the actor again.
    pub async fn mark_guideline_seen(&self, actor: &Actor, layer: &LayerName, version: u32) -> Result<()> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?;
        if existing(&seat, version)? <= last_seen(&mut reader, &seat).await? {
            return Ok(());
        }
        drop(reader);
        let seen = query!(
            "INSERT INTO guideline_reader VALUES ($1, $2, $3)
             ON CONFLICT (layer, account) DO UPDATE SET version = $3 WHERE guideline_reader.version < $3",
            seat.layer,
            seat.account,
            version
        );
        self.db.execute(seen).await
    }
}

async fn read(source: &mut impl Source, seat: &Seat, schema: Arc<Schema>, version: u32) -> Result<Guideline> {
    let wording = Wording::at(source, seat, &schema, version).await?;
    let examples = shown_examples(source, seat, &schema, version, version).await?;
    off_thread(move || Guideline { version, ..present(&schema, &wording, &examples) }).await
}

pub(super) fn present(schema: &Schema, wording: &Wording, examples: &[StoredExample]) -> Guideline {
    let labelled: Vec<_> =
        examples.iter().map(|example| (example.label_in(schema).map(|label| label.id), example)).collect();
    let examples_of = |wanted: Option<LabelId>| {
        labelled.iter().filter(|(label, _)| *label == wanted).map(|(_, example)| example.present()).collect()
    };
    let labels = schema.usable_labels().map(|label| LabelGuide {
        name: label.name.clone(),
        description: label.description.clone(),
        html: markdown::render(wording.help_for(label.id), 4),
        examples: examples_of(Some(label.id)),
    });
    Guideline {
        html: markdown::render(&wording.text, 3),
        labels: labels.collect(),
        unmarked: examples_of(None),
        ..Guideline::default()
    }
}

/// 0 for a newcomer.
async fn last_seen(source: &mut impl Source, seat: &Seat) -> Result<u32> {
    let seen = query!(
        "SELECT version FROM guideline_reader WHERE layer = $1 AND account = $2",
        seat.layer,
        seat.account
    );
    Ok(seen.optional(source).await?.unwrap_or(0))
}

async fn unseen(source: &mut impl Source, seat: &Seat, schema: &Arc<Schema>) -> Result<Vec<GuidelineChange>> {
    let seen = last_seen(source, seat).await?;
    let by_others = query!(
        "SELECT version FROM guideline WHERE layer = $1 AND version > $2 AND account <> $3
         ORDER BY version DESC LIMIT $4",
        seat.layer,
        seen,
        seat.account,
        MOST_UNSEEN
    );
    let by_others: Vec<u32> = by_others.all(source).await?;
    if seen == 0 && !by_others.is_empty() {
        let summary = "This layer has a guideline. Please read it before you go on.".into();
        return Ok(vec![GuidelineChange { version: seat.guideline_version, summary, html: String::new() }]);
    }
    let mut unseen = Vec::new();
    for (count, version) in (1..).zip(by_others) {
        let from = if count == MOST_UNSEEN { seen } else { version - 1 };
        unseen.push(change(source, seat, schema, from, version).await?);
    }
    // Such a change was to an example that may no longer be shown.
    unseen.retain(|change| !change.html.is_empty());
    Ok(unseen)
}

async fn change(
    source: &mut impl Source,
    seat: &Seat,
    schema: &Arc<Schema>,
    from: u32,
    to: u32,
) -> Result<GuidelineChange> {
    let summary = match to - from {
        1 => {
            let summary = "SELECT summary FROM guideline WHERE layer = $1 AND version = $2";
            query!(summary, seat.layer, to).one(source).await?
        }
        changes => format!("{} since version {from}", counted(changes.into(), "change")),
    };
    let old = Wording::at(source, seat, schema, from).await?;
    let new = Wording::at(source, seat, schema, to).await?;
    let examples = shown_examples(source, seat, schema, from, to).await?;
    let schema = schema.clone();
    let html = off_thread(move || {
        changes::of_wording(&schema, &old, &new, Instant::now() + COMPARING)
            + &changes::of_examples(&schema, &examples, from, to)
    });
    Ok(GuidelineChange { version: to, summary, html: html.await? })
}
