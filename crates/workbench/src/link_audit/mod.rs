//! Gold links that are dead, redirected or ambiguous.

mod mending;
mod suggestions;
mod survey;
mod verdicts;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use goldlens_metrics::scoring::{ScoreTable, TableCell, TableFormat};
use goldlens_model::Link;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

pub use self::mending::{LinkReplacement, RedirectMend};
pub use self::suggestions::SuggestedLink;
use self::survey::{JudgedLink, LinkSurvey};
pub(crate) use self::survey::{KeptVerdicts, PerLayer};
use crate::search::{LinkSeat, LinkedMention, parse_link};
use crate::threads::off_thread;
use crate::{Actor, LayerName, MentionLine, MentionTally, Result, ScoreFile, Workbench};

pub const AUDITED_LINKS_PER_PAGE: usize = 20;
const MOST_SPELLINGS: usize = 8;
const SAMPLES: usize = 2;

/// In the order in which they are worked through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum LinkState {
    /// An old or secondary name of an entity.
    Redirected,
    /// It leads to a disambiguation page.
    Ambiguous,
    /// Every base that holds such links lacks it.
    Dead,
    /// No base holds such links, or one that might has not answered.
    Unjudged,
    Fine,
}

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct LinkAuditQuery {
    /// By default the first of `redirected`, `ambiguous` and `dead` that has any.
    #[param(inline)]
    pub list: Option<LinkState>,
    /// Only this link, in any spelling and whatever its state.
    pub link: String,
    /// From 0.
    pub page: u32,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct LinkAudit {
    /// The names of the bases on this machine.
    pub local_bases: Vec<String>,
    /// Of these only the cached answers count.
    pub remote_bases: Vec<String>,
    pub counts: LinkCounts,
    /// The state of the rows, where they are of one list.
    pub list: Option<LinkState>,
    /// The most used first.
    pub rows: Vec<AuditedLink>,
    /// Units whose latest gold has not reached the index. It catches up by itself.
    pub not_yet_searchable: u64,
}

/// Distinct links. NILs are not among them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct LinkCounts {
    pub redirected: u64,
    pub ambiguous: u64,
    pub dead: u64,
    pub unjudged: u64,
    pub fine: u64,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct AuditedLink {
    pub link: Link,
    pub state: LinkState,
    /// The state in words, with the bases that say so.
    pub finding: String,
    /// Where a redirect leads.
    pub target: Option<SuggestedLink>,
    pub mentions: u64,
    /// The commonest 8 of its mentions' words.
    pub spellings: Vec<MentionTally>,
    /// Only in a page of the audit.
    pub samples: Vec<MentionLine>,
    /// The linker's, for the first sample of a link that is dead or ambiguous. Only in a page of the audit.
    pub candidates: Vec<SuggestedLink>,
}

impl LinkState {
    pub const FAULTS: [LinkState; 3] = [LinkState::Redirected, LinkState::Ambiguous, LinkState::Dead];

    /// As in JSON.
    pub fn key(self) -> &'static str {
        ["redirected", "ambiguous", "dead", "unjudged", "fine"][self as usize]
    }
}

impl LinkCounts {
    pub fn of(self, state: LinkState) -> u64 {
        [self.redirected, self.ambiguous, self.dead, self.unjudged, self.fine][state as usize]
    }

    pub fn total(self) -> u64 {
        self.redirected + self.ambiguous + self.dead + self.unjudged + self.fine
    }
}

impl LinkAudit {
    /// Its rows, as a table in which no cell runs as a formula.
    pub fn csv(&self) -> ScoreFile {
        let cells = |row: &AuditedLink| {
            let target = row.target.as_ref().map(|target| target.link.to_string()).unwrap_or_default();
            let spellings =
                Vec::from_iter(row.spellings.iter().map(|spelling| spelling.name.as_str())).join(" | ");
            let texts =
                [row.link.to_string(), row.state.key().into(), row.finding.clone(), target, spellings];
            texts.into_iter().map(TableCell::Text).chain([TableCell::Count(row.mentions)]).collect()
        };
        let columns =
            ["link", "state", "finding", "target", "spellings", "mentions"].map(String::from).into();
        let table =
            ScoreTable { columns, rows: self.rows.iter().map(cells).collect(), ..ScoreTable::default() };
        let content = table.write(TableFormat::Csv);
        ScoreFile { name: "link-audit.csv".into(), media_type: "text/csv; charset=utf-8", content }
    }
}

impl Workbench {
    pub async fn link_audit(
        &self,
        actor: &Actor,
        layer: &LayerName,
        query: &LinkAuditQuery,
    ) -> Result<LinkAudit> {
        let place = self.link_seat(actor, layer).await?;
        let only = Some(query.link.trim()).filter(|link| !link.is_empty()).map(parse_link).transpose()?;
        let survey = self.survey_links(&place).await?;
        let mut audit = survey.summary();
        let shown = match only.map(|link| link.resolved()) {
            Some(id) => survey.listed(|link| link.id == id),
            None => {
                let first = LinkState::FAULTS.into_iter().find(|state| audit.counts.of(*state) > 0);
                let list = *audit.list.insert(query.list.or(first).unwrap_or(LinkState::Redirected));
                let skipped = (query.page as usize).saturating_mul(AUDITED_LINKS_PER_PAGE);
                let listed = survey.listed(|link| link.verdict.state == list);
                listed.into_iter().skip(skipped).take(AUDITED_LINKS_PER_PAGE).collect()
            }
        };
        let rows = self.audited(&place, &survey, shown).await?;
        let units = rows
            .iter()
            .flat_map(|(_, mentions)| mentions.iter().take(SAMPLES))
            .map(|mention| mention.hit.unit);
        let (units, sources) = (units.collect(), survey.sources);
        let units = self.mention_units(&place, units).await?;
        let illustrating = move || {
            let illustrated = rows.into_iter().map(|(mut row, mentions)| {
                row.samples = units.lines(mentions.iter().take(SAMPLES));
                if matches!(row.state, LinkState::Ambiguous | LinkState::Dead) {
                    row.candidates = SuggestedLink::for_mention(&sources, &units, &row.link, &mentions[0]);
                }
                row
            });
            LinkAudit { rows: illustrated.collect(), ..audit }
        };
        off_thread(illustrating).await
    }

    /// Every link that is redirected, ambiguous or dead. It waits until all the gold has been read.
    pub async fn whole_link_audit(&self, actor: &Actor, layer: &LayerName) -> Result<LinkAudit> {
        let place = self.link_seat_with_whole_gold(actor, layer).await?;
        let survey = self.survey_links(&place).await?;
        let faulty = survey.listed(|link| LinkState::FAULTS.contains(&link.verdict.state));
        let rows = self.audited(&place, &survey, faulty).await?;
        Ok(LinkAudit { rows: rows.into_iter().map(|(row, _)| row).collect(), ..survey.summary() })
    }

    async fn audited(
        &self,
        place: &LinkSeat,
        survey: &LinkSurvey,
        links: Vec<&JudgedLink>,
    ) -> Result<Vec<(AuditedLink, Vec<LinkedMention>)>> {
        let ids: HashSet<String> = links.iter().map(|link| link.id.clone()).collect();
        let (uses, _) = self.uses_of_links(place, move |id| ids.contains(id)).await?;
        let mut uses: HashMap<_, _> =
            uses.into_iter().map(|used| (used.id, (used.link, used.mentions))).collect();
        let rows = links.into_iter().filter_map(|judged| {
            let (link, mentions) = uses.remove(&judged.id)?;
            let mut spellings = MentionTally::of(mentions.iter().map(|mention| &*mention.words));
            spellings.truncate(MOST_SPELLINGS);
            let row = AuditedLink {
                state: judged.verdict.state,
                finding: survey.finding(judged),
                target: judged
                    .verdict
                    .target
                    .as_ref()
                    .and_then(|entity| SuggestedLink::in_place_of(&link, entity)),
                link,
                mentions: mentions.len() as u64,
                spellings,
                samples: Vec::new(),
                candidates: Vec::new(),
            };
            Some((row, mentions))
        });
        Ok(rows.collect())
    }
}

impl LinkSurvey {
    fn summary(&self) -> LinkAudit {
        let names = |is_remote| {
            self.bases
                .iter()
                .filter(|base| base.is_remote() == is_remote)
                .map(|base| base.name().to_owned())
                .collect()
        };
        let mut counts = [0; 5];
        self.links.iter().for_each(|link| counts[link.verdict.state as usize] += 1);
        let [redirected, ambiguous, dead, unjudged, fine] = counts;
        LinkAudit {
            local_bases: names(false),
            remote_bases: names(true),
            counts: LinkCounts { redirected, ambiguous, dead, unjudged, fine },
            list: None,
            rows: Vec::new(),
            not_yet_searchable: self.behind,
        }
    }

    fn listed(&self, is_wanted: impl Fn(&JudgedLink) -> bool) -> Vec<&JudgedLink> {
        let mut listed = Vec::from_iter(self.links.iter().filter(|link| is_wanted(link)));
        listed.sort_unstable_by_key(|link| (link.verdict.state, Reverse(link.mentions), link.id.as_str()));
        listed
    }

    /// A local base may hold only a part of its source, so a link is never said not to exist.
    fn finding(&self, JudgedLink { verdict, .. }: &JudgedLink) -> String {
        let names = |bases: &[usize], joint: &str| {
            Vec::from_iter(bases.iter().map(|at| self.bases[*at].name())).join(joint)
        };
        let (bases, silent) = (names(&verdict.bases, " or "), names(&verdict.silent, " or "));
        match verdict.state {
            LinkState::Redirected => format!("A redirect in {bases}"),
            LinkState::Ambiguous => format!("A disambiguation page in {bases}"),
            LinkState::Dead => format!("Not in {bases}"),
            LinkState::Fine => format!("In {}", names(&verdict.bases, " and ")),
            LinkState::Unjudged if silent.is_empty() => "No base holds links of this kind".into(),
            LinkState::Unjudged if bases.is_empty() => format!("No answer yet from {silent}"),
            LinkState::Unjudged => format!("Not in {bases}, and no answer yet from {silent}"),
        }
    }
}
