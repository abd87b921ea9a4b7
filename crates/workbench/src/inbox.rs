//! Everything that waits for a judge or a manager, as one list.

use goldlens_model::Stage;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::access::Seat;
use crate::db::{Source, query};
use crate::guidelines::{count_label_requests, open_label_requests};
use crate::lenses::count_proposals;
use crate::progress::all_buckets;
use crate::questions::unanswered;
use crate::routing::{Bucket, Phase, Team};
use crate::unit::{Unit, select_unit};
use crate::{
    Actor, LabelRequest, LayerName, Proposal, ProposalStatus, Question, Result, UnitSummary, Workbench,
};

/// Items of each kind, when all kinds are listed.
const GLIMPSE: usize = 5;
const ITEMS_OF_ONE_KIND: usize = 50;

/// In the inbox's order: first what keeps a person waiting, then what keeps a unit from the gold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum InboxKind {
    Question,
    LabelRequest,
    Dispute,
    CrossCheck,
    Report,
    LensProposal,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Inbox {
    /// Of every kind, in order, whichever is listed.
    pub counts: Vec<InboxCount>,
    /// The first 5 of each kind, or the first 50 of one (25 lens proposals).
    pub items: Vec<InboxItem>,
    /// Lens proposals are still being made, so their count will grow.
    pub is_catching_up: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct InboxCount {
    pub kind: InboxKind,
    pub waiting: u64,
    /// Those that the caller's roles let them settle.
    pub yours: u64,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(tag = "kind", content = "item", rename_all = "snake_case")]
pub enum InboxItem {
    Question(Question),
    LabelRequest(LabelRequest),
    Dispute(InboxUnit),
    CrossCheck(InboxUnit),
    Report(InboxReport),
    LensProposal(Proposal),
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct InboxUnit {
    #[serde(flatten)]
    pub summary: UnitSummary,
    /// A reviewer has passed it to the judges.
    pub passed_on: bool,
    pub can_take: bool,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct InboxReport {
    #[serde(flatten)]
    pub report: Question,
    /// Whether the caller can take the unit, to correct its gold.
    pub can_take: bool,
}

impl InboxItem {
    pub fn kind(&self) -> InboxKind {
        match self {
            InboxItem::Question(_) => InboxKind::Question,
            InboxItem::LabelRequest(_) => InboxKind::LabelRequest,
            InboxItem::Dispute(_) => InboxKind::Dispute,
            InboxItem::CrossCheck(_) => InboxKind::CrossCheck,
            InboxItem::Report(_) => InboxKind::Report,
            InboxItem::LensProposal(_) => InboxKind::LensProposal,
        }
    }
}

impl Workbench {
    pub async fn inbox(&self, actor: &Actor, layer: &LayerName, only: Option<InboxKind>) -> Result<Inbox> {
        let room = |kind| match only {
            None => GLIMPSE,
            Some(only) if only == kind => ITEMS_OF_ONE_KIND,
            Some(_) => 0,
        };
        let (mut reader, seat) = self.read_current(actor, layer).await?;
        let seat = seat.overseeing()?;
        let team = seat.team(&mut reader).await?;
        let asked = query!(
            "SELECT COUNT(task), COUNT(*) - COUNT(task) FROM question WHERE layer = $1 AND answer IS NULL",
            seat.layer
        );
        let (questions, reports) = asked.one(&mut reader).await?;
        let requests = count_label_requests(&mut reader, &seat).await?;
        let buckets = all_buckets(&mut reader, seat.layer).await?;
        let disputes = Reviews::find(&mut reader, &seat, &team, &buckets, Stage::Adjudicate).await?;
        let checks = Reviews::find(&mut reader, &seat, &team, &buckets, Stage::CrossCheck).await?;

        let mut items = Vec::new();
        let listed = unanswered(&mut reader, &seat, Some(false), room(InboxKind::Question)).await?;
        items.extend(listed.into_iter().map(InboxItem::Question));
        let listed = open_label_requests(&mut reader, &seat, room(InboxKind::LabelRequest)).await?;
        items.extend(listed.into_iter().map(InboxItem::LabelRequest));
        let listed = disputes.first(&mut reader, &seat, &team, room(InboxKind::Dispute)).await?;
        items.extend(listed.into_iter().map(InboxItem::Dispute));
        let listed = checks.first(&mut reader, &seat, &team, room(InboxKind::CrossCheck)).await?;
        items.extend(listed.into_iter().map(InboxItem::CrossCheck));
        for report in unanswered(&mut reader, &seat, Some(true), room(InboxKind::Report)).await? {
            let can_take =
                Unit::by_id(&mut reader, report.unit).await?.purpose_of_taking(&seat, &team).is_some();
            items.push(InboxItem::Report(InboxReport { report, can_take }));
        }
        drop(reader);

        // Proposals show gold, which bars an annotator from reopened units, so an annotator has to ask for them.
        let (proposals, is_catching_up);
        if only.map_or(!seat.roles.annotator, |only| only == InboxKind::LensProposal) {
            let queue = self.lens_queue(actor, layer, ProposalStatus::Pending, 0).await?;
            (proposals, is_catching_up) = (queue.pending, queue.is_catching_up);
            let listed = queue.proposals.into_iter().take(room(InboxKind::LensProposal));
            items.extend(listed.map(InboxItem::LensProposal));
        } else {
            let mut reader = self.db.read().await?;
            proposals = count_proposals(&mut reader, seat.layer, ProposalStatus::Pending).await?;
            is_catching_up = false;
        }
        let counts = [
            (InboxKind::Question, questions, questions),
            (InboxKind::LabelRequest, requests, if seat.roles.manager { requests } else { 0 }),
            (InboxKind::Dispute, disputes.waiting(), disputes.yours()),
            (InboxKind::CrossCheck, checks.waiting(), checks.yours()),
            (InboxKind::Report, reports, reports),
            (InboxKind::LensProposal, proposals, proposals),
        ];
        let counts = counts.map(|(kind, waiting, yours)| InboxCount { kind, waiting, yours });
        Ok(Inbox { counts: counts.into(), items, is_catching_up })
    }
}

/// The units that wait for one stage of review.
struct Reviews<'a> {
    /// By the person who is looking.
    held: Vec<Unit>,
    open: Vec<&'a Bucket>,
    for_others: Vec<&'a Bucket>,
}

impl<'a> Reviews<'a> {
    async fn find(
        source: &mut impl Source,
        seat: &Seat,
        team: &Team,
        buckets: &'a [Bucket],
        stage: Stage,
    ) -> Result<Reviews<'a>> {
        let held = query!(
            select_unit!(
                "",
                "JOIN task t ON t.unit = u.id WHERE t.layer = $1 AND t.account = $2
                    AND (t.state = 'held' OR t.state = 'parked') AND t.expires_at IS NOT NULL
                    AND t.stage = $3 AND t.purpose = 'routed'"
            ),
            seat.layer,
            seat.account,
            stage
        );
        let (open, for_others) =
            buckets.iter().filter(|bucket| bucket.queue.stage() == Some(stage)).partition(|bucket| {
                team.eligible(bucket.queue, &bucket.language, &bucket.people.0)
                    .any(|account| account == seat.account)
            });
        Ok(Reviews { held: held.all(source).await?, open, for_others })
    }

    fn yours(&self) -> u64 {
        self.held.len() as u64 + self.open.iter().map(|bucket| bucket.units.unsigned_abs()).sum::<u64>()
    }

    fn waiting(&self) -> u64 {
        self.yours() + self.for_others.iter().map(|bucket| bucket.units.unsigned_abs()).sum::<u64>()
    }

    /// One's own units are left out: which list they are in tells whether the colleague agreed.
    async fn first(
        &self,
        source: &mut impl Source,
        seat: &Seat,
        team: &Team,
        most: usize,
    ) -> Result<Vec<InboxUnit>> {
        let mut units: Vec<Unit> = self.held.iter().take(most).cloned().collect();
        for bucket in self.open.iter().chain(&self.for_others) {
            if units.len() < most && !bucket.people.0.contains(&seat.account) {
                units.extend(Unit::first_in(source, seat.layer, bucket, (most - units.len()) as i64).await?);
            }
        }
        let mut listed = Vec::new();
        for unit in units {
            listed.push(InboxUnit {
                summary: unit.summary(source, team).await?,
                passed_on: unit.state.phase == Phase::Escalated,
                can_take: unit.purpose_of_taking(seat, team).is_some(),
            });
        }
        Ok(listed)
    }
}
