//! A layer's figures.

use std::collections::{BTreeMap, HashMap};

use goldlens_metrics::agreement::{
    Accuracy, Agreement, Counts, Figure, LayerFigure, Measures, RunningCounts,
};
use goldlens_model::Schema;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Audience;
use super::share::HOUR;
use super::sums::{Check, Prompting, Sums, Topic};
use crate::db::query;
use crate::routing::AccountId;
use crate::threads::off_thread;
use crate::{Actor, LayerName, Result, Timestamp, Workbench};

const MOST_PERIODS: i64 = 72;

#[derive(Clone, Copy, Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AgreementFilter {
    /// Only the units of the batch with this id.
    pub batch: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct AgreementReport {
    #[serde(flatten)]
    pub agreement: Agreement,
    /// The figures leave out units that are not gold yet, since the caller annotates in this layer, or has.
    pub gold_only: bool,
    /// Units of the layer whose latest change is not in the figures yet.
    pub uncounted: u64,
    /// Oldest first, by when a unit's last version came. Periods without units are left out.
    pub periods: Vec<AgreementPeriod>,
    /// The length of each period.
    pub period_hours: u32,
    /// Each person's versions against the gold that came of them.
    pub against_gold: Vec<PersonAccuracy>,
    /// Each person on hidden test units. These versions are in no other figure.
    pub on_tests: Vec<PersonAccuracy>,
    pub cross_checks: CrossCheckOutcomes,
    /// Null where no annotated unit had suggestions.
    pub suggestions: Option<SuggestionEffect>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct AgreementPeriod {
    pub start: Timestamp,
    pub units: u64,
    pub headline: LayerFigure,
    pub exact_f1: Figure,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct PersonAccuracy {
    pub person: String,
    #[serde(flatten)]
    pub accuracy: Accuracy,
}

/// What came of the units on which the annotators agreed.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct CrossCheckOutcomes {
    pub confirmed: u64,
    /// The checker changed something, and the adjudicator kept the agreed version.
    pub upheld: u64,
    /// The gold differs from the agreed version.
    pub overturned: u64,
    /// The checker changed something, and no decision has come yet.
    pub in_dispute: u64,
    /// Among the first three.
    pub overturned_share: Figure,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct SuggestionEffect {
    /// Units on which every annotator saw suggestions.
    pub shown: Measures,
    /// Units that had suggestions, which no annotator saw.
    pub withheld: Measures,
    /// The share of suggested mentions that those who saw them submitted with the same words and label.
    /// In other kinds of layer, the recall of the suggestions by the headline measure.
    pub kept: Figure,
}

impl Workbench {
    /// For judges and managers.
    pub async fn agreement(
        &self,
        actor: &Actor,
        layer: &LayerName,
        filter: AgreementFilter,
    ) -> Result<AgreementReport> {
        let audience = Audience::find(&mut self.db.read().await?, actor, layer, filter.batch).await?;
        let uncounted = self.catch_up_agreement(&audience.seat).await?;
        let mut reader = self.db.read().await?;
        let schema = self.schema_of(&mut reader, &audience.seat).await?;
        let sums =
            Sums::read(&mut reader, &audience, Topic::Overall(Prompting::Other)..Topic::Hour(0)).await?;

        let (mut days, mut accounts) = (Vec::new(), Vec::new());
        for topic in sums.topics() {
            match topic {
                Topic::Day(day) => days.push(day),
                Topic::Pair(pair) => accounts.extend(pair),
                Topic::Gold(account) | Topic::Test(account) => accounts.push(account),
                _ => {}
            }
        }
        accounts.sort_unstable();
        accounts.dedup();
        let names = query!("SELECT id, name FROM account WHERE id = ANY($1)", accounts);
        let names: HashMap<AccountId, String> = names.all(&mut reader).await?.into_iter().collect();
        let hours = days.first().zip(days.last()).map_or(0..0, |(first, last)| first * 24..(last + 1) * 24);
        let period_hours = period_hours(hours.end - hours.start);
        let mut by_hour = None;
        if period_hours == 1 {
            by_hour = Some(
                Sums::read(&mut reader, &audience, Topic::Hour(hours.start)..Topic::Hour(hours.end)).await?,
            );
        }
        drop(reader);

        let derive = move || {
            let sums = sums.unpack();
            let periods =
                periods(by_hour.map(|hours| hours.unpack()).as_ref().unwrap_or(&sums), period_hours, &schema);
            AgreementReport {
                gold_only: audience.gold_only,
                uncounted,
                periods,
                period_hours: period_hours as u32,
                against_gold: people(&sums, &names, &schema, Topic::Gold),
                on_tests: people(&sums, &names, &schema, Topic::Test),
                cross_checks: cross_checks(&sums),
                suggestions: suggestions(&sums, &schema),
                agreement: agreement(sums, &names, &schema),
            }
        };
        off_thread(derive).await
    }
}

type ByTopic = BTreeMap<Topic, Counts>;

fn sum(sums: &ByTopic, topics: &[Topic]) -> Counts {
    topics.iter().filter_map(|topic| sums.get(topic)).sum()
}

fn agreement(sums: ByTopic, names: &HashMap<AccountId, String>, schema: &Schema) -> Agreement {
    let overall = sum(&sums, &[Prompting::Other, Prompting::Shown, Prompting::Withheld].map(Topic::Overall));
    let pairs = sums.into_iter().filter_map(|(topic, counts)| {
        let Topic::Pair(accounts) = topic else { return None };
        let mut people = accounts.map(|account| names.get(&account).cloned().unwrap_or_default());
        people.sort();
        Some((people, counts))
    });
    let mut pairs: Vec<([String; 2], Counts)> = pairs.collect();
    pairs.sort_by(|a, b| a.0.cmp(&b.0));
    // Until its units are counted again, a merged label keeps its own name.
    let name = |id| schema.labels.iter().find(|label| label.id == id).map(|label| label.name.clone());
    Agreement::new(schema, &overall, &pairs, |id| name(id).unwrap_or_default())
}

/// An hour, a day, or whole weeks.
fn period_hours(span: i64) -> i64 {
    let weeks = (1..).map(|weeks| weeks * 7 * 24);
    [1, 24].into_iter().chain(weeks).find(|hours| span <= hours * MOST_PERIODS).unwrap_or(1)
}

fn periods(sums: &ByTopic, hours: i64, schema: &Schema) -> Vec<AgreementPeriod> {
    // 1970 began on a Thursday, and weeks begin on Monday.
    const TO_MONDAY: i64 = 3 * 24;
    let mut periods: BTreeMap<i64, RunningCounts> = BTreeMap::new();
    for (topic, counts) in sums {
        let hour = match *topic {
            Topic::Hour(hour) => hour,
            Topic::Day(day) => day * 24,
            _ => continue,
        };
        periods.entry(hour - (hour + TO_MONDAY) % hours).or_default().add(counts);
    }
    let period = |(hour, counts): (i64, RunningCounts)| {
        let counts = counts.total();
        AgreementPeriod {
            start: Timestamp(hour * HOUR),
            units: counts.units(),
            headline: LayerFigure::headline(schema, &counts),
            exact_f1: counts.exact_f1(),
        }
    };
    periods.into_iter().map(period).collect()
}

fn people(
    sums: &ByTopic,
    names: &HashMap<AccountId, String>,
    schema: &Schema,
    topic: fn(AccountId) -> Topic,
) -> Vec<PersonAccuracy> {
    let people = names.iter().filter_map(|(account, name)| {
        Some(PersonAccuracy {
            person: name.clone(),
            accuracy: Accuracy::new(schema, sums.get(&topic(*account))?),
        })
    });
    let mut people: Vec<PersonAccuracy> = people.collect();
    people.sort_by(|a, b| a.person.cmp(&b.person));
    people
}

fn cross_checks(sums: &ByTopic) -> CrossCheckOutcomes {
    let of = |outcome| sum(sums, &[Topic::Check(outcome)]);
    let decided = [Check::Confirmed, Check::Upheld, Check::Overturned].map(of);
    let [confirmed, upheld, overturned] = decided.each_ref().map(Counts::units);
    let overturned_share = Figure::share_of_units(&decided[2], &decided.iter().sum());
    CrossCheckOutcomes {
        confirmed,
        upheld,
        overturned,
        in_dispute: of(Check::InDispute).units(),
        overturned_share,
    }
}

fn suggestions(sums: &ByTopic, schema: &Schema) -> Option<SuggestionEffect> {
    let topics = [Topic::Overall(Prompting::Shown), Topic::Overall(Prompting::Withheld), Topic::Suggested];
    let all = topics.map(|topic| sum(sums, &[topic]));
    let [shown, withheld, suggested] = &all;
    all.iter().any(|counts| !counts.is_empty()).then(|| SuggestionEffect {
        shown: Measures::new(schema, shown),
        withheld: Measures::new(schema, withheld),
        kept: Accuracy::new(schema, suggested).recall,
    })
}
