//! The guideline's examples. One that quotes gold is shown only while the gold still says the same.

use goldlens_model::{Annotation, GuideExample, Label, LabelId, Link, Quotation, Range, Schema};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::choices::chosen_for;
use super::editing::label_named;
use super::optional_text;
use super::quoting::spans_ruled_on;
use crate::access::Seat;
use crate::db::{Columns, FromRow, Json, Source, Tx, json, query};
use crate::{Actor, Error, LayerName, Result, Workbench};

const MOST_EXAMPLES: usize = 1000;
pub(super) const QUOTED_CHARS: usize = 1000;
pub(super) const NOTE_CHARS: usize = 4000;

/// An example that is written out, rather than taken from gold.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewGuideExample {
    pub quotation: Quotation,
    /// Null for words that are not marked.
    pub label: Option<String>,
    pub link: Option<Link>,
    #[serde(default)]
    pub note: String,
}

/// An example that readers are not shown. Its words are left out, since they could give an answer away.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct HiddenExample {
    pub id: i64,
    pub unit: Option<i64>,
    pub reason: &'static str,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct StoredExample {
    pub id: i64,
    pub added_in: u32,
    pub removed_in: Option<u32>,
    pub label: Option<LabelId>,
    pub link: Option<Link>,
    pub quotation: Quotation,
    pub note: String,
    pub unit: Option<i64>,
    /// In the unit's document.
    pub range: Range,
}

/// How the quoted unit stands today.
struct Standing {
    is_gold: bool,
    is_test: bool,
    /// Only where there has been another decision.
    newer_gold: Option<Json<Annotation>>,
}
crate::db::from_columns!(Standing { is_gold, is_test, newer_gold });

macro_rules! select_examples {
    ($more:expr, $rest:expr) => {
        concat!(
            "SELECT e.id, e.added_in, e.removed_in, e.label, e.link, e.quotation, e.note, e.unit, e.start_at, e.end_at",
            $more,
            " FROM guideline_example e ",
            $rest
        )
    };
}

impl FromRow for StoredExample {
    fn from_row(columns: &mut Columns) -> Result<StoredExample> {
        let (id, added_in, removed_in, label) = columns.take()?;
        let link = columns.take::<Option<String>>()?.and_then(|link| Link::parse(&link).ok());
        let (Json(quotation), note, unit, range) = columns.take()?;
        Ok(StoredExample { id, added_in, removed_in, label, link, quotation, note, unit, range })
    }
}

impl StoredExample {
    pub fn is_in(&self, version: u32) -> bool {
        self.added_in <= version && self.removed_in.is_none_or(|removed_in| version < removed_in)
    }

    pub fn label_in<'a>(&self, schema: &'a Schema) -> Option<&'a Label> {
        schema.label(self.label?)
    }

    pub fn present(&self) -> GuideExample {
        let StoredExample { id, quotation, link, note, .. } = self.clone();
        GuideExample { id, quotation, link, note }
    }

    fn why_hidden(&self, schema: &Schema, standing: &Standing) -> Option<&'static str> {
        let Standing { is_gold, is_test, newer_gold } = standing;
        let reasons = [
            (self.unit.is_some() && !is_gold, "Its unit is not gold at present."),
            (*is_test, "Its unit has become a hidden test unit."),
            (
                newer_gold.as_ref().is_some_and(|gold| !self.holds_in(schema, &gold.0)),
                "Its gold has changed.",
            ),
            (
                self.label.is_some() && self.label_in(schema).is_none_or(|label| label.retired),
                "Its label is retired.",
            ),
        ];
        reasons.into_iter().find_map(|(holds, reason)| holds.then_some(reason))
    }

    fn holds_in(&self, schema: &Schema, gold: &Annotation) -> bool {
        let spans = spans_ruled_on(gold, self.range);
        let Some(label) = self.label_in(schema) else { return spans.is_empty() };
        spans.iter().any(|span| {
            span.range() == self.range
                && chosen_for(schema.kind, gold, span).into_iter().any(|id| schema.label(id) == Some(label))
                && self
                    .link
                    .as_ref()
                    .is_none_or(|link| span.link.as_ref().map(Link::resolved) == Some(link.resolved()))
        })
    }

    /// Whether this one would stand where `other` does.
    fn has_place_of(&self, other: &StoredExample) -> bool {
        self.unit == other.unit && self.range == other.range && self.quotation == other.quotation
    }
}

impl Workbench {
    /// Sending the same again is harmless.
    pub async fn write_example(&self, actor: &Actor, layer: &LayerName, new: NewGuideExample) -> Result<()> {
        let NewGuideExample { quotation, label, link, note } = new;
        let mut tx = self.db.write().await?;
        let seat = Seat::find(&mut tx, actor, layer).await?.overseeing()?;
        let schema = self.choices_of(&mut tx, &seat).await?;
        crate::short_text("The marked part of an example", &quotation.words, QUOTED_CHARS)?;
        let Quotation { before, after, .. } = &quotation;
        if before.chars().chain(after.chars()).count() > QUOTED_CHARS {
            return Err(Error::invalid(format!(
                "An example can have at most {QUOTED_CHARS} characters around its marked part."
            )));
        }
        let label = label.map(|name| label_named(&schema, &name)).transpose()?;
        match label {
            Some(Label { retired: true, name, .. }) => {
                return Err(Error::invalid(format!("The label {name} is retired.")));
            }
            None if link.is_some() => return Err(Error::invalid("Words that are not marked have no link.")),
            _ => {}
        }
        let note = optional_text("A note", &note, NOTE_CHARS)?.into();
        let label = label.map(|label| label.id);
        let example = StoredExample { label, link, quotation, note, ..StoredExample::default() };
        self.store_examples(&mut tx, &seat, vec![example]).await?;
        tx.commit().await
    }

    /// Earlier versions keep it.
    pub async fn remove_example(&self, actor: &Actor, layer: &LayerName, example: i64) -> Result<()> {
        let mut tx = self.db.write().await?;
        let seat = Seat::find(&mut tx, actor, layer).await?.overseeing()?;
        let is_there = query!(
            "SELECT removed_in IS NULL FROM guideline_example WHERE id = $1 AND layer = $2",
            example,
            seat.layer
        );
        let missing = || Error::not_found(format!("The guideline has no example {example}."));
        if is_there.optional(&mut tx).await?.ok_or_else(missing)? {
            let version = self.add_guideline_version(&mut tx, &seat, "Removed an example", None).await?;
            tx.stage(query!("UPDATE guideline_example SET removed_in = $2 WHERE id = $1", example, version));
        }
        tx.commit().await
    }

    /// The latest version's examples that readers are not shown, for judges and managers.
    pub async fn hidden_examples(&self, actor: &Actor, layer: &LayerName) -> Result<Vec<HiddenExample>> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.overseeing()?;
        let schema = self.choices_of(&mut reader, &seat).await?;
        let all = with_standing(&mut reader, &seat, seat.guideline_version, seat.guideline_version).await?;
        let hidden = all.iter().filter_map(|(example @ StoredExample { id, unit, .. }, standing)| {
            Some(HiddenExample { id: *id, unit: *unit, reason: example.why_hidden(&schema, standing)? })
        });
        Ok(hidden.collect())
    }

    /// Adds what is new in one version. An example replaces an earlier one of the same words in the same place.
    pub(super) async fn store_examples(
        &self,
        tx: &mut Tx,
        seat: &Seat,
        mut new: Vec<StoredExample>,
    ) -> Result<()> {
        let there = query!(select_examples!("", "WHERE e.layer = $1 AND e.removed_in IS NULL"), seat.layer);
        let there: Vec<StoredExample> = there.all(tx).await?;
        new.retain(|new| {
            !there.iter().any(|old| {
                new.has_place_of(old)
                    && (new.label, &new.link) == (old.label, &old.link)
                    && (new.note.is_empty() || new.note == old.note)
            })
        });
        let replaced = there.iter().filter(|old| new.iter().any(|new| new.has_place_of(old)));
        let replaced: Vec<i64> = replaced.map(|old| old.id).collect();
        let summary = match new.len() {
            0 => return Ok(()),
            count if there.len() - replaced.len() + count > MOST_EXAMPLES => {
                return Err(Error::invalid(format!(
                    "Nothing was saved: a guideline holds at most {MOST_EXAMPLES} examples. Remove some first."
                )));
            }
            1 => "Added an example".into(),
            count => format!("Added {count} examples"),
        };
        let version = self.add_guideline_version(tx, seat, &summary, None).await?;
        for old in replaced {
            tx.stage(query!("UPDATE guideline_example SET removed_in = $2 WHERE id = $1", old, version));
        }
        for StoredExample { label, link, quotation, note, unit, range, .. } in new {
            tx.stage(query!(
                "INSERT INTO guideline_example VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM guideline_example),
                    $1, $2, NULL, $3, $4, $5, $6, $7, $8, $9, COALESCE((SELECT decision FROM unit WHERE id = $7), 0))",
                seat.layer, version, label.map(i64::from), link.as_ref().map(Link::as_str), json(&quotation), note,
                unit, range.start, range.end
            ));
        }
        Ok(())
    }
}

/// The examples of any version from `first` to `last` that may be shown today.
pub(super) async fn shown_examples(
    source: &mut impl Source,
    seat: &Seat,
    schema: &Schema,
    first: u32,
    last: u32,
) -> Result<Vec<StoredExample>> {
    let all = with_standing(source, seat, first, last).await?.into_iter();
    let shown = all.filter(|(example, standing)| example.why_hidden(schema, standing).is_none());
    Ok(shown.map(|(example, _)| example).collect())
}

async fn with_standing(
    source: &mut impl Source,
    seat: &Seat,
    first: u32,
    last: u32,
) -> Result<Vec<(StoredExample, Standing)>> {
    query!(
        select_examples!(
            ", u.decision IS NOT NULL, COALESCE(u.test, 0),
             (SELECT body FROM decision WHERE id = u.decision AND u.decision <> e.decision)",
            "LEFT JOIN unit u ON u.id = e.unit
             WHERE e.layer = $1 AND e.added_in <= $3 AND (e.removed_in IS NULL OR e.removed_in > $2) ORDER BY e.id"
        ),
        seat.layer,
        first,
        last
    )
    .all(source)
    .await
}
