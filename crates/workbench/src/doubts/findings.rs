//! The gold that a model contradicts, as judges see it and rule on it.

use goldlens_model::{Annotation, Schema};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::contradicting::{Sides, unlinked};
use crate::access::Seat;
use crate::db::{Json, Source, from_columns, query};
use crate::unit::{Unit, select_unit};
use crate::{Actor, Backdrop, Error, GoldDifference, LayerName, Result, Timestamp, Workbench};

pub const CONTRADICTIONS_PER_PAGE: usize = 20;

#[derive(Clone, Copy, Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub struct ContradictionQuery {
    /// Those in which a judge has said that the gold is right, in place of the open ones.
    pub upheld: bool,
    /// From 0.
    pub page: u32,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Contradictions {
    pub counts: ContradictionCounts,
    /// The most confident first.
    pub units: Vec<ContradictedUnit>,
    /// Whether the layer's latest model is good enough to be set against the gold.
    pub has_good_model: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct ContradictionCounts {
    pub open: u64,
    pub upheld: u64,
}
from_columns!(ContradictionCounts { open, upheld });

/// Offsets count from the start of the unit, and links are left out.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ContradictedUnit {
    /// Stands for this unit with this gold.
    pub id: String,
    pub unit: i64,
    pub document: String,
    pub language: Option<String>,
    pub is_test: bool,
    /// Of the surest contradiction: from 0.9 to 1.
    pub confidence: f64,
    pub found_at: Timestamp,
    /// Who has said that the gold is right.
    pub upheld_by: Option<String>,
    #[serde(flatten)]
    pub backdrop: Backdrop,
    pub gold: Annotation,
    pub model: Annotation,
    /// Only the confident contradictions. `own` is the model's side.
    pub differences: Vec<GoldDifference>,
}

#[derive(Clone, Copy, Debug, Deserialize, ToSchema)]
pub struct ContradictionRuling {
    /// True says that the gold is right, for as long as it stays as it is. False brings the finding back.
    pub upheld: bool,
}

struct Finding {
    unit: Unit,
    digest: i64,
    confidence: u32,
    model: Json<Annotation>,
    found_at: Timestamp,
    upheld_by: Option<String>,
}
from_columns!(Finding { unit, digest, confidence, model, found_at, upheld_by });

/// The findings `c` of the layer `$1` whose gold still stands.
macro_rules! standing {
    () => {
        " FROM contradiction c WHERE c.layer = $1 AND c.decision = (SELECT decision FROM unit WHERE id = c.unit) "
    };
}

pub(crate) async fn count_contradictions(
    source: &mut impl Source,
    layer: i64,
) -> Result<ContradictionCounts> {
    query!(concat!("SELECT COUNT(*) - COUNT(c.upheld_by), COUNT(c.upheld_by)", standing!()), layer)
        .one(source)
        .await
}

impl Workbench {
    /// For judges and managers, who are recorded as having seen the gold.
    pub async fn contradictions(
        &self,
        actor: &Actor,
        layer: &LayerName,
        asked: ContradictionQuery,
    ) -> Result<Contradictions> {
        let (seat, schema) = self.searcher(actor, layer).await?;
        let mut units = loop {
            let (shown, empty): (Vec<_>, Vec<_>) =
                (self.page_of_findings(&seat, &schema, asked).await?.into_iter())
                    .partition(|(_, shown)| !shown.differences.is_empty());
            if empty.is_empty() {
                break shown;
            }
            // Labels have been merged since, and the two sides now agree.
            let settled: Vec<i64> = empty.iter().map(|(unit, _)| unit.id).collect();
            self.db.execute(query!("DELETE FROM contradiction WHERE unit = ANY($1)", settled)).await?;
        };
        if !units.is_empty() {
            self.note_gold_seen(&seat).await?;
            let seen: Vec<&Unit> = units.iter().map(|(unit, _)| unit).collect();
            let gone = self.note_units_seen(&seat, &seen).await?;
            units.retain(|(unit, _)| !gone.contains(&unit.id));
        }
        let has_good_model = self.latest_model(seat.layer).await?.is_some_and(|model| model.is_good_enough);
        let counts = count_contradictions(&mut self.db.read().await?, seat.layer).await?;
        Ok(Contradictions {
            counts,
            units: units.into_iter().map(|(_, shown)| shown).collect(),
            has_good_model,
        })
    }

    /// It is refused if the gold is no longer as it was shown.
    pub async fn rule_on_contradiction(
        &self,
        actor: &Actor,
        layer: &LayerName,
        finding: &str,
        ruling: ContradictionRuling,
    ) -> Result<()> {
        let mut tx = self.db.write().await?;
        let seat = Seat::find(&mut tx, actor, layer).await?.overseeing()?;
        let id = finding.split_once('-');
        let id = id.and_then(|(unit, gold)| unit.parse::<i64>().ok().zip(i64::from_str_radix(gold, 16).ok()));
        let (unit, gold) =
            id.ok_or_else(|| Error::not_found(format!("The audit has no finding \"{finding}\".")))?;
        let stands = query!(
            concat!("SELECT COUNT(*)", standing!(), "AND c.unit = $2 AND c.gold = $3"),
            seat.layer,
            unit,
            gold
        );
        if !stands.one::<bool>(&mut tx).await? {
            return Err(Error::conflict("This finding is gone, since the unit's gold has changed."));
        }
        let by = ruling.upheld.then_some(seat.account);
        tx.stage(query!("UPDATE contradiction SET upheld_by = $2 WHERE unit = $1", unit, by));
        tx.commit().await
    }

    async fn page_of_findings(
        &self,
        seat: &Seat,
        schema: &Schema,
        ContradictionQuery { upheld, page }: ContradictionQuery,
    ) -> Result<Vec<(Unit, ContradictedUnit)>> {
        let mut snapshot = self.db.snapshot().await?;
        let findings = query!(
            select_unit!(
                ", f.gold, f.confidence, f.body, f.found_at, (SELECT name FROM account WHERE id = f.upheld_by)",
                concat!(
                    "JOIN contradiction f ON f.unit = u.id WHERE u.id IN (SELECT c.unit",
                    standing!(),
                    "AND (c.upheld_by IS NOT NULL) = ($2 = 1) ORDER BY c.confidence DESC, c.unit LIMIT $3 OFFSET $4)
                     ORDER BY f.confidence DESC, u.id"
                )
            ),
            seat.layer,
            upheld,
            CONTRADICTIONS_PER_PAGE,
            page as usize * CONTRADICTIONS_PER_PAGE
        );
        let mut shown = Vec::new();
        for finding in findings.all::<Finding>(&mut snapshot).await? {
            shown.push(self.show_finding(&mut snapshot, (seat, schema), finding).await?);
        }
        Ok(shown)
    }

    async fn show_finding(
        &self,
        source: &mut impl Source,
        (seat, schema): (&Seat, &Schema),
        Finding { unit, digest, confidence, model, found_at, upheld_by }: Finding,
    ) -> Result<(Unit, ContradictedUnit)> {
        let gold = unit.gold(source).await?.unwrap_or_default();
        let [model, gold] = [model.0, gold].map(|side| unlinked(unit.present(schema, side)));
        let backdrop = self.backdrop(source, (seat, schema), &unit, &[&model, &gold]).await?;
        let backdrop = match backdrop {
            Some(backdrop) => backdrop,
            None => {
                let around = unit.text(source).await?;
                Backdrop { text: around.split().0, tokens: around.tokens(), ..Backdrop::default() }
            }
        };
        let sides = Sides::new(schema, &model, &gold);
        let differences = GoldDifference::between(schema, Some(&backdrop), &sides.model, &sides.gold);
        let judged = differences.into_iter().zip(sides.verdicts(schema));
        let shown = ContradictedUnit {
            id: format!("{}-{digest:x}", unit.id),
            unit: unit.id,
            document: unit.document_name.clone(),
            language: unit.document_language.clone(),
            is_test: unit.is_test,
            confidence: f64::from(confidence) / 1000.0,
            found_at,
            upheld_by,
            differences: judged.filter_map(|(difference, verdict)| verdict.map(|_| difference)).collect(),
            backdrop,
            gold,
            model,
        };
        Ok((unit, shown))
    }
}
