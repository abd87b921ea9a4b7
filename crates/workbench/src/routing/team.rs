//! Who in a layer's group is eligible for what.

use goldlens_model::Stage;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{AccountId, Bucket, Phase, Queue, UnitState};
use crate::db::{Columns, FromRow, from_columns, stored_as_text};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Roles {
    pub annotator: bool,
    pub judge: bool,
    pub manager: bool,
}
from_columns!(Roles { annotator, judge, manager });

/// Who settles disputes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Adjudicators {
    /// Judges, where there are any who may; otherwise a third member.
    #[default]
    Auto,
    Judges,
    /// Any third member, who can pass a hard case to a judge.
    Members,
}
stored_as_text!(Adjudicators);

impl Roles {
    pub const ANNOTATOR: Roles = Roles { annotator: true, judge: false, manager: false };
    pub const JUDGE: Roles = Roles { annotator: false, judge: true, manager: false };
    pub const MANAGER: Roles = Roles { annotator: false, judge: false, manager: true };

    pub fn any(self) -> bool {
        self != Roles::default()
    }

    /// Whether tasks are handed to this person.
    pub fn works(self) -> bool {
        self.annotator || self.judge
    }

    /// Whether this person may look behind the blind.
    pub fn oversees(self) -> bool {
        self.judge || self.manager
    }

    pub fn union(self, other: Roles) -> Roles {
        Roles {
            annotator: self.annotator || other.annotator,
            judge: self.judge || other.judge,
            manager: self.manager || other.manager,
        }
    }

    pub fn names(self) -> Vec<&'static str> {
        let all = [(self.annotator, "annotator"), (self.judge, "judge"), (self.manager, "manager")];
        all.into_iter().filter_map(|(held, name)| held.then_some(name)).collect()
    }

    pub(crate) fn can_take(self, queue: Queue, judges_only: bool) -> bool {
        match queue {
            Queue::Escalated => self.judge,
            Queue::Disputed => self.judge || (self.annotator && !judges_only),
            Queue::OpenDispute | Queue::Agreed => self.works(),
            Queue::HalfDone | Queue::Fresh => self.annotator,
            _ => false,
        }
    }
}

impl Adjudicators {
    pub(crate) fn judges_only(self, has_judges: bool) -> bool {
        self == Adjudicators::Judges || (self == Adjudicators::Auto && has_judges)
    }
}

/// The languages that someone has; none listed means all. Stored as `,el,en,`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Languages(pub Vec<String>);

/// Work is matched to people by the first subtag, so `pt-BR` goes to whoever has `pt`.
pub(crate) fn routing_language(tag: Option<&str>) -> String {
    tag.and_then(|tag| tag.trim().split(['-', '_']).next()).unwrap_or_default().to_ascii_lowercase()
}

impl Languages {
    pub fn parse(tags: &[String]) -> Result<Languages> {
        let mut languages = Vec::new();
        for tag in tags.iter().filter(|tag| !tag.trim().is_empty()) {
            let language = routing_language(Some(tag));
            if !(2..=3).contains(&language.len()) || !language.bytes().all(|b| b.is_ascii_lowercase()) {
                return Err(Error::invalid(format!("\"{tag}\" is not a language code such as en or ko.")));
            }
            languages.push(language);
        }
        languages.sort();
        languages.dedup();
        Ok(Languages(languages))
    }

    /// Text of unknown language goes to everyone.
    pub fn include(&self, language: &str) -> bool {
        self.0.is_empty() || language.is_empty() || self.0.iter().any(|own| own == language)
    }

    pub fn stored(&self) -> String {
        if self.0.is_empty() { String::new() } else { format!(",{},", self.0.join(",")) }
    }
}

impl FromRow for Languages {
    fn from_row(columns: &mut Columns) -> Result<Languages> {
        let stored: String = columns.take()?;
        Ok(Languages(stored.split(',').filter(|tag| !tag.is_empty()).map(String::from).collect()))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Person {
    pub account: AccountId,
    pub roles: Roles,
    pub languages: Languages,
    /// They have annotated as many units as their cap allows.
    pub is_capped: bool,
}
from_columns!(Person { account, roles, languages, is_capped });

#[derive(Clone, Debug)]
pub(crate) struct Team {
    pub people: Vec<Person>,
    pub adjudicators: Adjudicators,
}

impl Team {
    fn judges_only(&self) -> bool {
        self.adjudicators.judges_only(self.people.iter().any(|person| person.roles.judge))
    }

    /// Who could take a unit in this queue and language, were nobody barred from it.
    fn candidates(&self, queue: Queue, language: &str) -> impl Iterator<Item = &Person> {
        let judges_only = self.judges_only();
        let fits = move |person: &&Person| {
            person.roles.can_take(queue, judges_only) && person.languages.include(language)
        };
        self.people.iter().filter(fits)
    }

    pub fn has_role_for(&self, account: AccountId, queue: Queue) -> bool {
        self.candidates(queue, "").any(|person| person.account == account)
    }

    pub fn eligible(
        &self,
        queue: Queue,
        language: &str,
        barred: &[AccountId],
    ) -> impl Iterator<Item = AccountId> {
        let has_room = move |person: &&Person| !person.is_capped || queue.stage() != Some(Stage::Annotate);
        let people = self.candidates(queue, language).filter(has_room);
        people.map(|person| person.account).filter(|account| !barred.contains(account))
    }

    /// How many people annotate a unit of a pilot batch.
    pub fn everyone(&self, language: &str) -> u32 {
        u32::try_from(self.eligible(Queue::Fresh, language, &[]).count()).unwrap_or(u32::MAX).max(2)
    }

    /// Where a dispute over this unit goes.
    pub fn dispute_phase(&self, state: &UnitState, language: &str) -> Phase {
        let no_judge_may = self.judges_only() && !self.has_reviewer(Queue::Disputed, state, language);
        if self.adjudicators == Adjudicators::Auto && no_judge_may {
            Phase::OpenDispute
        } else {
            Phase::Disputed
        }
    }

    pub fn has_reviewer(&self, queue: Queue, state: &UnitState, language: &str) -> bool {
        let barred: Vec<AccountId> = state.unfit_reviewers().chain(state.skippers.iter().copied()).collect();
        self.eligible(queue, language, &barred).next().is_some()
    }

    /// Why nobody can take these units, if nobody can.
    pub fn stuck_reason(&self, bucket: &Bucket) -> Option<String> {
        if bucket.queue == Queue::SetAside {
            return Some("Skipped three times, so it is set aside for a manager.".into());
        }
        bucket.queue.stage()?;
        if self.eligible(bucket.queue, &bucket.language, &bucket.people.0).next().is_some() {
            return None;
        }
        let (need, role) = match bucket.queue {
            Queue::Fresh => ("Needs annotating", "annotator"),
            Queue::HalfDone => ("Needs another annotator", "annotator"),
            Queue::Agreed => ("Needs a cross-check", "annotator or judge"),
            queue if Roles::ANNOTATOR.can_take(queue, self.judges_only()) => {
                ("Needs adjudicating", "annotator or judge")
            }
            _ => ("Needs adjudicating", "judge"),
        };
        Some(if self.candidates(bucket.queue, "").next().is_none() {
            format!("{need}, and the layer has no {role}.")
        } else if self.candidates(bucket.queue, &bucket.language).next().is_none() {
            format!("{need}, and no {role} has the language {}.", bucket.language)
        } else if self
            .candidates(bucket.queue, &bucket.language)
            .any(|free| !bucket.people.0.contains(&free.account))
        {
            format!("{need}, and everyone who could take it has reached their cap.")
        } else {
            format!("{need}, and every {role} has already worked on it, skipped it or seen its answers.")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A claim asks the tally for one range of queues.
    #[test]
    fn whatever_the_roles_the_queues_that_they_draw_from_are_consecutive() {
        for roles in [Roles::ANNOTATOR, Roles::JUDGE, Roles::ANNOTATOR.union(Roles::JUDGE)] {
            for judges_only in [false, true] {
                let open = Queue::all().filter(|queue| roles.can_take(*queue, judges_only));
                let numbers: Vec<i64> = open.map(|queue| queue as i64).collect();
                assert!(numbers.len() > 1 && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1));
            }
        }
    }

    #[test]
    fn languages_match_by_their_first_subtag() {
        let languages = Languages::parse(&["pt_BR".into(), " EL ".into(), String::new()]).unwrap();
        assert_eq!(languages.stored(), ",el,pt,");
        assert!(languages.include(&routing_language(Some("pt-PT"))) && languages.include(""));
        assert!(!languages.include("en"));
        assert!(Languages::parse(&["english".into()]).is_err());
    }
}
