//! The gold's NIL clusters, and what a judge may want to change in them.

mod changes;
mod findings;
mod survey;

use std::collections::HashSet;

use goldlens_linker::names::fold;
use goldlens_model::{Link, Schema};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

pub use self::changes::NilChange;
use self::findings::{Finding, Group};
use self::survey::NilSurvey;
use crate::db::query;
use crate::search::{LinkedMention, MentionUnits, parse_link};
use crate::threads::off_thread;
use crate::{
    Actor, Error, HITS_PER_PAGE, LayerName, MentionLine, MentionTally, Patience, Result, SuggestedLink,
    Workbench,
};

pub const NIL_ROWS_PER_PAGE: usize = 20;
const MOST_GROUPS: usize = 6;
const SPELLINGS_IN_A_LIST: usize = 8;
const MOST_SPELLINGS: usize = 100;
const SAMPLES: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum NilList {
    #[default]
    Clusters,
    /// Plain NILs that could make a cluster, or join one.
    Proposals,
    /// Clusters that seem to be one entity.
    Duplicates,
    /// Clusters that seem to hold several entities, as when two people each began a `NIL:1`.
    Mixed,
    /// The rows of those three lists that were turned down.
    Rejected,
}

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct NilQuery {
    #[param(inline)]
    pub list: NilList,
    /// A part of a cluster's name or of its mentions' words, whatever the case and accents.
    pub find: String,
    /// From 0.
    pub page: u32,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct NilOverview {
    pub counts: NilCounts,
    /// Mentions that are NIL and in no cluster.
    pub plain_mentions: u64,
    /// The largest first.
    pub rows: Vec<NilRow>,
    /// Units whose latest gold has not reached the index. It catches up by itself.
    pub not_yet_searchable: u64,
}

/// The rows of each list that fit what was looked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct NilCounts {
    pub clusters: u64,
    pub proposals: u64,
    pub duplicates: u64,
    pub mixed: u64,
    pub rejected: u64,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct NilRow {
    /// A cluster's link, or what a finding is accepted or rejected by.
    pub id: String,
    /// Where it stands unless it is rejected.
    pub list: NilList,
    /// The first 6.
    pub groups: Vec<NilGroup>,
    pub more_groups: u64,
}

/// Some or all of the mentions that have one link.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct NilGroup {
    pub link: Link,
    /// The link that accepting gives them.
    pub becomes: Option<Link>,
    pub mentions: u64,
    pub documents: u64,
    /// The commonest 8 in a list, and 100 of a cluster by itself.
    pub spellings: Vec<MentionTally>,
    pub more_spellings: u64,
    pub labels: Vec<MentionTally>,
    /// Two samples in a list, and a page of 50 of a cluster by itself.
    pub lines: Vec<MentionLine>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct NilClusterDetail {
    pub cluster: NilGroup,
    /// The linker's, for its longest mention.
    pub candidates: Vec<SuggestedLink>,
    pub not_yet_searchable: u64,
}

impl NilList {
    /// As in JSON.
    pub fn key(self) -> &'static str {
        ["clusters", "proposals", "duplicates", "mixed", "rejected"][self as usize]
    }
}

impl NilCounts {
    pub fn of(self, list: NilList) -> u64 {
        [self.clusters, self.proposals, self.duplicates, self.mixed, self.rejected][list as usize]
    }
}

impl Group {
    fn described(&self, schema: &Schema, most_spellings: usize) -> NilGroup {
        let mut spellings = self.spellings();
        let more_spellings = spellings.len().saturating_sub(most_spellings) as u64;
        spellings.truncate(most_spellings);
        let labels =
            self.members.iter().filter_map(|member| Some(schema.label(member.mention.label)?.name.as_str()));
        NilGroup {
            link: self.link.clone(),
            becomes: None,
            mentions: self.members.len() as u64,
            documents: HashSet::<i64>::from_iter(self.members.iter().map(|member| member.document)).len()
                as u64,
            spellings,
            more_spellings,
            labels: MentionTally::of(labels),
            lines: Vec::new(),
        }
    }

    /// The first and the last, which are the likeliest to differ.
    fn samples(&self) -> impl Iterator<Item = &LinkedMention> {
        let last = self.members.last().filter(|_| self.members.len() >= SAMPLES);
        self.members.first().into_iter().chain(last).map(|member| &member.mention)
    }

    fn fits(&self, folded: &str) -> bool {
        let mut seen = HashSet::new();
        let words = self.members.iter().map(|member| &*member.mention.words);
        let mut names = [self.link.as_str()].into_iter().chain(words.filter(|words| seen.insert(*words)));
        folded.is_empty() || names.any(|name| fold(name).contains(folded))
    }
}

/// A row before it is put in words.
enum Listed<'a> {
    Cluster(&'a Group),
    Finding(&'a Finding),
}

impl Listed<'_> {
    fn groups(&self) -> Vec<(&Group, Option<&Link>)> {
        match self {
            Listed::Cluster(cluster) => vec![(*cluster, None)],
            Listed::Finding(finding) => {
                finding.groups.iter().map(|(group, to)| (group, to.as_ref())).collect()
            }
        }
    }

    fn row(&self, schema: &Schema, units: &MentionUnits) -> NilRow {
        let (id, list) = match self {
            Listed::Cluster(cluster) => (cluster.link.to_string(), NilList::Clusters),
            Listed::Finding(finding) => (finding.id(), finding.list),
        };
        let groups = self.groups();
        let described = groups.iter().take(MOST_GROUPS).map(|(group, becomes)| NilGroup {
            becomes: becomes.cloned(),
            lines: units.lines(group.samples()),
            ..group.described(schema, SPELLINGS_IN_A_LIST)
        });
        NilRow {
            id,
            list,
            groups: described.collect(),
            more_groups: groups.len().saturating_sub(MOST_GROUPS) as u64,
        }
    }
}

impl Workbench {
    pub async fn nil_overview(
        &self,
        actor: &Actor,
        layer: &LayerName,
        query: &NilQuery,
    ) -> Result<NilOverview> {
        let place = self.link_seat(actor, layer).await?;
        let (survey, not_yet_searchable) = self.recent_nil_survey(&place).await?;
        let rejected = query!("SELECT words FROM audit_intended WHERE layer = $1", place.seat.layer);
        let rejected: Vec<i64> = rejected.all(&mut self.db.read().await?).await?;
        let (rejected, folded) = (HashSet::<i64>::from_iter(rejected), fold(query.find.trim()));
        let mut lists: [Vec<Listed>; 5] = Default::default();
        lists[NilList::Clusters as usize]
            .extend(survey.clusters.iter().filter(|cluster| cluster.fits(&folded)).map(Listed::Cluster));
        for finding in survey
            .findings
            .iter()
            .filter(|finding| finding.groups.iter().any(|(group, _)| group.fits(&folded)))
        {
            let list = if rejected.contains(&finding.digest) { NilList::Rejected } else { finding.list };
            lists[list as usize].push(Listed::Finding(finding));
        }
        let shown =
            lists[query.list as usize].chunks(NIL_ROWS_PER_PAGE).nth(query.page as usize).unwrap_or_default();
        let mut units = Vec::new();
        for (group, _) in shown.iter().flat_map(|listed| listed.groups().into_iter().take(MOST_GROUPS)) {
            units.extend(group.samples().map(|mention| mention.hit.unit));
        }
        let units = self.mention_units(&place, units).await?;
        let [clusters, proposals, duplicates, mixed, rejected] =
            lists.each_ref().map(|list| list.len() as u64);
        Ok(NilOverview {
            counts: NilCounts { clusters, proposals, duplicates, mixed, rejected },
            plain_mentions: survey.plain.members.len() as u64,
            rows: shown.iter().map(|listed| listed.row(&place.schema, &units)).collect(),
            not_yet_searchable,
        })
    }

    /// All of them, without samples. It waits until all the gold has been read.
    pub async fn all_nil_clusters(&self, actor: &Actor, layer: &LayerName) -> Result<Vec<NilGroup>> {
        let place = self.link_seat_with_whole_gold(actor, layer).await?;
        let survey = self.survey_nils(&place).await?;
        Ok(survey.clusters.iter().map(|cluster| cluster.described(&place.schema, MOST_SPELLINGS)).collect())
    }

    /// `NIL` gives the mentions that are in no cluster. `page` counts from 0.
    pub async fn nil_cluster(
        &self,
        actor: &Actor,
        layer: &LayerName,
        cluster: &str,
        page: u32,
    ) -> Result<NilClusterDetail> {
        let place = self.link_seat(actor, layer).await?;
        let (survey, not_yet_searchable) = self.recent_nil_survey(&place).await?;
        let group = survey.group(&cluster_named(cluster)?)?;
        let shown = group.members.chunks(HITS_PER_PAGE).nth(page as usize).unwrap_or_default();
        let longest =
            group.members.iter().map(|member| &member.mention).max_by_key(|mention| mention.words.len());
        let longest = longest.filter(|_| group.link.nil_cluster().is_some()).cloned();
        let units = shown
            .iter()
            .map(|member| member.mention.hit.unit)
            .chain(longest.as_ref().map(|mention| mention.hit.unit))
            .collect();
        let units = self.mention_units(&place, units).await?;
        let lines = units.lines(shown.iter().map(|member| &member.mention));
        let cluster = NilGroup { lines, ..group.described(&place.schema, MOST_SPELLINGS) };
        let sources = self.layer_sources(&place.seat, Patience::None).await?;
        let suggesting = move || {
            let candidates =
                longest.map(|mention| SuggestedLink::for_mention(&sources, &units, &cluster.link, &mention));
            NilClusterDetail { cluster, candidates: candidates.unwrap_or_default(), not_yet_searchable }
        };
        off_thread(suggesting).await
    }
}

/// With or without its `NIL:`.
fn cluster_named(name: &str) -> Result<Link> {
    match Link::parse(name) {
        _ if name.trim().is_empty() => Err(Error::invalid("Give the cluster's name.")),
        Ok(link) if link.is_nil() => Ok(link),
        _ => parse_link(&format!("NIL:{name}")),
    }
}
