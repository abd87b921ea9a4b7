//! The words that the gold treats in more than one way.

use std::collections::HashMap;

use goldlens_model::{LabelId, LayerKind};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::index::{Index, Labels, Name, Way, literally};
use super::{HitStanding, TreatmentCount, digest};
use crate::db::{Json, json, query};
use crate::doubts::count_contradictions;
use crate::{Actor, ContradictionCounts, Error, LayerName, Result, Workbench};

pub const AUDIT_ROWS_PER_PAGE: usize = 30;
const MOST_TREATMENTS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AuditList {
    /// All that are not set aside.
    #[default]
    Open,
    /// Labelled, or in morphology analysed, in different ways.
    Labels,
    /// Linked in different ways.
    Links,
    /// Marked in some places, and in others not or only partly.
    Unmarked,
    /// Set aside.
    Intended,
}

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct GoldAudit {
    /// False in a layer whose choices rightly follow the sentence. It has no rows.
    pub applies: bool,
    pub counts: AuditCounts,
    /// The likeliest slips first.
    pub rows: Vec<AuditRow>,
    /// Units whose latest gold has not reached the index. It catches up by itself.
    pub not_yet_searchable: u64,
    /// Units that a model contradicts, in a layer of any kind. They are listed under `contradictions`.
    pub contradicted: ContradictionCounts,
}

/// The rows in each list. A row can be in several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct AuditCounts {
    pub open: u64,
    pub labels: u64,
    pub links: u64,
    pub unmarked: u64,
    pub intended: u64,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct AuditRow {
    /// Stands for these words with these treatments.
    pub id: String,
    pub words: String,
    /// The `words` of a search that finds them.
    pub search: String,
    /// Which of `labels`, `links` and `unmarked` apply.
    pub differs: Vec<AuditList>,
    /// The commonest first.
    pub treatments: Vec<TreatmentCount>,
    /// How many rarer treatments are not listed.
    pub more_treatments: u64,
    /// Who set it aside. In an open list, it has come back with a new treatment.
    pub set_aside_by: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, ToSchema)]
pub struct AuditRuling {
    /// True sets the row aside until a new treatment appears, and false brings it back.
    pub intended: bool,
}

/// A treatment in a form that lasts: its standing, its label's id, and a hash of its entity.
type Stored = (HitStanding, Option<LabelId>, i64);
/// By the hash of the words: the treatments that were set aside, and by whom.
type Intended = HashMap<i64, (Json<Vec<Stored>>, String)>;

struct Finding<'a> {
    name: &'a Name,
    ways: Vec<(Way, u64)>,
}

/// Whether the same words treated in another way suggest a slip. A sense, a relation or an antecedent does not.
pub fn is_audited(kind: LayerKind) -> bool {
    matches!(kind, LayerKind::Entities | LayerKind::Morphology)
}

impl Workbench {
    /// `page` counts from 0.
    pub async fn audit(
        &self,
        actor: &Actor,
        layer: &LayerName,
        list: AuditList,
        page: u32,
    ) -> Result<GoldAudit> {
        let (seat, schema) = self.searcher(actor, layer).await?;
        let contradicted = count_contradictions(&mut self.db.read().await?, seat.layer).await?;
        if !is_audited(schema.kind) {
            return Ok(GoldAudit { contradicted, ..GoldAudit::default() });
        }
        let intended = query!(
            "SELECT i.words, i.treatments, a.name FROM audit_intended i JOIN account a ON a.id = i.account WHERE i.layer = $1",
            seat.layer
        );
        let intended = Intended::from_iter(intended.all(&mut self.db.read().await?).await?);
        let index = self.current_index(seat.layer).await?;
        let not_yet_searchable = index.behind;
        let reading = index.read(move |index| {
            index.count_new_names();
            (audit(index, &Labels::new(&schema), &intended, list, page), index.newest)
        });
        let (audit, newest) = reading.await?;
        self.note_gold_seen_up_to(&seat, newest.filter(|_| !audit.rows.is_empty())).await?;
        Ok(GoldAudit { not_yet_searchable, contradicted, ..audit })
    }

    /// The audit without its rows.
    pub async fn audit_counts(&self, actor: &Actor, layer: &LayerName) -> Result<GoldAudit> {
        self.audit(actor, layer, AuditList::Intended, u32::MAX).await
    }

    /// Sets a row aside, or brings it back. It is refused if the row is no longer as it was shown.
    pub async fn rule_on_audit(
        &self,
        actor: &Actor,
        layer: &LayerName,
        row: &str,
        ruling: AuditRuling,
    ) -> Result<()> {
        let (seat, schema) = self.searcher(actor, layer).await?;
        let words = row.split_once('-').and_then(|(words, _)| i64::from_str_radix(words, 16).ok());
        let words = words.ok_or_else(|| Error::not_found("The audit has no such row."))?;
        if !ruling.intended {
            let back =
                query!("DELETE FROM audit_intended WHERE layer = $1 AND words = $2", seat.layer, words);
            return self.db.execute(back).await;
        }
        let reading = self.current_index(seat.layer).await?.read(move |index| {
            index.count_new_names();
            let name = index.names().iter().find(|name| name.digest == words)?;
            let finding = Finding { name, ways: name.differing_ways(&Labels::new(&schema))? };
            Some((finding.id(index), finding.stored(index)))
        });
        let (_, treatments) = reading.await?.filter(|(id, _)| id == row).ok_or_else(|| {
            Error::conflict("The gold treats these words differently now. Look at them again.")
        })?;
        let aside = query!(
            "INSERT INTO audit_intended VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (layer, words) DO UPDATE SET treatments = $3, account = $4, created_at = $5",
            seat.layer,
            words,
            json(&treatments),
            seat.account,
            self.clock.now()
        );
        self.db.execute(aside).await
    }
}

fn audit(index: &Index, labels: &Labels, intended: &Intended, list: AuditList, page: u32) -> GoldAudit {
    let (mut counts, mut listed) = (AuditCounts::default(), Vec::new());
    for name in index.names() {
        let Some(ways) = name.differing_ways(labels) else {
            continue;
        };
        let finding = Finding { name, ways };
        let is_intended = intended.get(&name.digest).is_some_and(|(Json(known), _)| {
            let known = known
                .iter()
                .map(|&(standing, label, entity)| (standing, label.map(|id| labels.today(id)), entity));
            finding.stored(index).iter().all(|way| known.clone().any(|known| known == *way))
        });
        let own = if is_intended { AuditList::Intended } else { AuditList::Open };
        let mut is_listed = false;
        for among in finding.differs(index.kind).filter(|_| !is_intended).chain([own]) {
            *counts.of(among) += 1;
            is_listed |= among == list;
        }
        if is_listed {
            listed.push((worth(&finding.ways), name.digest, finding));
        }
    }
    listed.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let shown =
        listed.iter().skip((page as usize).saturating_mul(AUDIT_ROWS_PER_PAGE)).take(AUDIT_ROWS_PER_PAGE);
    let rows = shown.map(|(_, words, finding)| {
        let treatments = finding.ways.iter().take(MOST_TREATMENTS);
        AuditRow {
            id: finding.id(index),
            words: finding.name.surface.to_string(),
            search: literally(&finding.name.surface),
            differs: finding.differs(index.kind).collect(),
            treatments: treatments.map(|(way, count)| way.counted(index, labels, *count)).collect(),
            more_treatments: finding.ways.len().saturating_sub(MOST_TREATMENTS) as u64,
            set_aside_by: intended.get(words).map(|(_, by)| by.clone()),
        }
    });
    GoldAudit { applies: true, counts, rows: rows.collect(), ..GoldAudit::default() }
}

/// Exceptions are likelier to be slips where one treatment dominates and the words are often marked, and more of
/// them are more to gain. `ways` has the commonest first.
fn worth(ways: &[(Way, u64)]) -> f64 {
    let (usual, all) = (ways[0].1 as f64, ways.iter().map(|(_, count)| count).sum::<u64>() as f64);
    let marked = ways.iter().find(|(way, _)| way.label.is_some()).map_or(0, |(_, count)| *count) as f64;
    (all - usual).sqrt() * marked.ln_1p() * (usual / all).powi(2)
}

impl Finding<'_> {
    fn differs(&self, layer: LayerKind) -> impl Iterator<Item = AuditList> + use<> {
        let mut marked = self.ways.iter().map(|(way, _)| way).filter(|way| way.label.is_some());
        let (first, is_analysis) = (marked.next(), layer != LayerKind::Entities);
        let kinds = [
            (
                AuditList::Labels,
                is_analysis || marked.clone().any(|way| first.is_some_and(|first| way.label != first.label)),
            ),
            (
                AuditList::Links,
                !is_analysis && marked.any(|way| first.is_some_and(|first| way.entity != first.entity)),
            ),
            (AuditList::Unmarked, self.ways.iter().any(|(way, _)| way.label.is_none())),
        ];
        kinds.into_iter().filter_map(|(kind, applies)| applies.then_some(kind))
    }

    fn stored(&self, index: &Index) -> Vec<Stored> {
        let ways =
            self.ways.iter().map(|(way, _)| (way.standing, way.label, index.entity_digest(way.entity)));
        let mut ways = Vec::from_iter(ways);
        ways.sort_unstable();
        ways
    }

    fn id(&self, index: &Index) -> String {
        format!("{:x}-{:x}", self.name.digest, digest([json(&self.stored(index)).as_str()]))
    }
}

impl AuditCounts {
    fn of(&mut self, list: AuditList) -> &mut u64 {
        match list {
            AuditList::Open => &mut self.open,
            AuditList::Labels => &mut self.labels,
            AuditList::Links => &mut self.links,
            AuditList::Unmarked => &mut self.unmarked,
            AuditList::Intended => &mut self.intended,
        }
    }
}
