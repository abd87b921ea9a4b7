//! Merging, splitting, renaming and linking clusters. Each is a bulk fix.

use std::collections::{HashMap, HashSet};

use goldlens_linker::names::fold;
use goldlens_model::Link;
use serde::Deserialize;
use utoipa::ToSchema;

use super::findings::{Finding, Group, Namer};
use super::{NilList, NilSurvey, cluster_named};
use crate::db::query;
use crate::search::{Swaps, parse_link};
use crate::{Actor, AuditRuling, BulkFix, Error, LayerName, Result, Workbench, counted};

/// A cluster is named with or without its `NIL:`.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub enum NilChange {
    /// Does what rows of `proposals`, `duplicates` or `mixed` say.
    Accept {
        rows: Vec<String>,
    },
    Merge {
        clusters: Vec<String>,
        /// Any cluster, or a new name. By default the largest of them.
        into: Option<String>,
    },
    /// Takes mentions out of a cluster, or out of the plain `NIL`s.
    Split {
        cluster: String,
        /// Ids of its lines.
        #[serde(default)]
        mentions: Vec<String>,
        /// Every mention with these words, whatever their case and accents.
        #[serde(default)]
        spellings: Vec<String>,
        /// Any cluster, a new name, or `NIL`. By default a new one that is named after their words.
        into: Option<String>,
    },
    Rename {
        cluster: String,
        name: String,
    },
    /// Gives all its mentions a link.
    Link {
        cluster: String,
        link: String,
    },
}

/// Mentions with the link that each group is to have, and a note for the record.
type Plan = (Vec<(Group, Link)>, String);

impl Workbench {
    pub async fn change_nil_clusters(
        &self,
        actor: &Actor,
        layer: &LayerName,
        change: &NilChange,
    ) -> Result<Vec<BulkFix>> {
        let place = self.link_seat_with_whole_gold(actor, layer).await?;
        let survey = self.survey_nils(&place).await?;
        let ((moves, note), mut swaps) = (survey.plan(change)?, Swaps::default());
        for (group, to) in moves.iter().filter(|(group, to)| group.link != *to) {
            swaps.add(group.members.iter().map(|member| member.mention.hit), group.link.as_str(), to);
        }
        self.swap_links((actor, layer), &place, swaps, &note).await
    }

    /// Rejects a row until it has other clusters or spellings, or brings it back. It shares the audit's record.
    pub async fn rule_on_nil_row(
        &self,
        actor: &Actor,
        layer: &LayerName,
        row: &str,
        ruling: AuditRuling,
    ) -> Result<()> {
        let place = self.link_seat(actor, layer).await?;
        let survey = self.survey_nils(&place).await?;
        let (seat, digest) = (&place.seat, survey.findings_of(&[row.into()])?[0].digest);
        let statement = match ruling.intended {
            true => query!(
                "INSERT INTO audit_intended VALUES ($1, $2, '[]', $3, $4) ON CONFLICT (layer, words) DO NOTHING",
                seat.layer,
                digest,
                seat.account,
                self.clock.now()
            ),
            false => query!("DELETE FROM audit_intended WHERE layer = $1 AND words = $2", seat.layer, digest),
        };
        self.db.execute(statement).await
    }
}

impl NilSurvey {
    fn plan(&self, change: &NilChange) -> Result<Plan> {
        let given = |name: &Option<String>| {
            name.as_deref().filter(|name| !name.trim().is_empty()).map(cluster_named).transpose()
        };
        match change {
            NilChange::Accept { rows } => self.accepting(rows),
            NilChange::Merge { clusters, into } => self.merging(clusters, given(into)?),
            NilChange::Split { cluster, mentions, spellings, into } => {
                let part = chosen(self.group(&cluster_named(cluster)?)?, mentions, spellings)?;
                let into = given(into)?.unwrap_or_else(|| Namer::beside(&self.clusters).name(&part));
                let note = format!("Split off from {}.", part.link);
                Ok((vec![(part, into)], note))
            }
            NilChange::Rename { cluster, name } => {
                let (cluster, name) = (self.cluster(cluster)?, cluster_named(name)?);
                if self.group(&name).is_ok() {
                    return Err(Error::conflict(format!(
                        "The name {name} is taken. Choose another, or merge the clusters."
                    )));
                }
                Ok((vec![(cluster.clone(), name)], format!("Renamed {}.", cluster.link)))
            }
            NilChange::Link { cluster, link } => {
                let cluster = self.cluster(cluster)?;
                Ok((
                    vec![(cluster.clone(), parse_link(link)?)],
                    format!("Linked the cluster {}.", cluster.link),
                ))
            }
        }
    }

    fn accepting(&self, rows: &[String]) -> Result<Plan> {
        let findings = self.findings_of(rows)?;
        let Some(first) =
            findings.first().filter(|first| findings.iter().all(|other| other.list == first.list))
        else {
            return Err(Error::invalid("Choose one or more rows of one list."));
        };
        let note = match (findings.len(), first.list) {
            (1, NilList::Mixed) => {
                format!("Split {}, each part into a cluster of its own.", first.groups[0].0.link)
            }
            (count, NilList::Mixed) => format!("Split {count} mixed clusters."),
            (count, NilList::Duplicates) => {
                format!("Merged {} of duplicate clusters.", counted(count as u64, "set"))
            }
            (count, _) => format!("Accepted {} for plain NILs.", counted(count as u64, "proposal")),
        };
        let groups = findings.iter().flat_map(|finding| &finding.groups);
        Ok((groups.filter_map(|(group, to)| Some((group.clone(), to.clone()?))).collect(), note))
    }

    fn merging(&self, names: &[String], into: Option<Link>) -> Result<Plan> {
        let mut unknown: HashSet<Link> =
            names.iter().map(|name| cluster_named(name)).collect::<Result<_>>()?;
        let mut clusters =
            Vec::from_iter(self.clusters.iter().filter(|cluster| unknown.remove(&cluster.link)));
        if let Some(name) = unknown.iter().min() {
            self.cluster(name.as_str())?;
        }
        let into =
            into.or_else(|| Some(clusters.first()?.link.clone())).filter(|into| into.nil_cluster().is_some());
        clusters.retain(|cluster| Some(&cluster.link) != into.as_ref());
        // One cluster and a name that none has is more likely a slip of the keys than a renaming.
        let into = match (into, clusters.len()) {
            (Some(into), 1) => self.cluster(into.as_str())?.link.clone(),
            (Some(into), 2..) => into,
            _ => return Err(Error::invalid("Choose at least two clusters to merge.")),
        };
        let names = Vec::from_iter(clusters.iter().map(|cluster| cluster.link.as_str())).join(", ");
        let note = format!("Merged {names} into {into}.");
        Ok((clusters.into_iter().map(|cluster| (cluster.clone(), into.clone())).collect(), note))
    }

    fn cluster(&self, name: &str) -> Result<&Group> {
        let group =
            Some(self.group(&cluster_named(name)?)?).filter(|group| group.link.nil_cluster().is_some());
        group.ok_or_else(|| {
            Error::invalid("Plain NIL is no cluster. Split the mentions that you mean off from it.")
        })
    }

    fn findings_of(&self, rows: &[String]) -> Result<Vec<&Finding>> {
        let by_id: HashMap<String, &Finding> =
            self.findings.iter().map(|finding| (finding.id(), finding)).collect();
        let found: Option<_> = rows.iter().map(|row| by_id.get(row).copied()).collect();
        found.ok_or_else(|| {
            Error::conflict("These mentions have changed since they were shown. Look at them again.")
        })
    }
}

/// Each id and each spelling must be in the group, so that a slip does not pass for a smaller split.
fn chosen(group: &Group, ids: &[String], spellings: &[String]) -> Result<Group> {
    let (ids, folded): (HashSet<&String>, HashSet<String>) =
        (ids.iter().collect(), spellings.iter().map(|words| fold(words)).collect());
    let (mut members, mut ids_met, mut words_met) = (Vec::new(), 0, HashSet::new());
    for member in &group.members {
        let (is_named, words) = (ids.contains(&member.mention.hit.to_string()), fold(&member.mention.words));
        ids_met += usize::from(is_named);
        if is_named || folded.contains(&words) {
            members.push(member.clone());
            words_met.insert(words);
        }
    }
    if let Some(words) = spellings.iter().find(|words| !words_met.contains(&fold(words))) {
        Err(Error::invalid(format!("{} has no mention \"{words:.200}\".", group.link)))
    } else if ids_met < ids.len() {
        Err(Error::conflict("Some of these mentions have changed since they were shown. Look at them again."))
    } else if members.is_empty() {
        Err(Error::invalid("Choose the mentions or the spellings to split off."))
    } else if members.len() == group.members.len() && group.link.nil_cluster().is_some() {
        Err(Error::invalid("Those are all of its mentions. Rename or merge the cluster instead."))
    } else {
        Ok(Group { link: group.link.clone(), members })
    }
}
