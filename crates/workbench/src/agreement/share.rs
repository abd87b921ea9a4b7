//! What one unit adds to the sums.

use goldlens_metrics::agreement::{Counts, Marking, compare, compare_with_reference};
use goldlens_model::{Schema, agree};

use super::evidence::{Answer, Evidence};
use super::sums::{Check, Prompting, Slot, Topic};
use crate::routing::Phase;
use crate::{DecisionKind, Result};

pub(super) const HOUR: i64 = 3_600_000;

#[derive(Debug, Default)]
pub(super) struct Share(pub Vec<(Slot, Counts)>);

impl Share {
    pub fn of(evidence: &Evidence, schema: &Schema) -> Result<Share> {
        let Evidence { unit, tokens, answers, verdicts } = evidence;
        let (key, is_gold) = (unit.id.cast_unsigned(), unit.state.phase == Phase::Gold);
        let mut share = Share::default();
        let mut add = |topic, counts| share.0.push((Slot::new(topic, is_gold), counts));
        let authors = evidence.authors();
        let versions: Vec<Marking> =
            authors.iter().map(|author| author.body.marking(schema)).collect::<Result<_>>()?;

        if let [_, _, ..] = versions[..] {
            let comparison = compare(key, tokens, &versions);
            let hour = authors.iter().map(|author| author.submitted_at.0 / HOUR).max().unwrap_or_default();
            add(Topic::Hour(hour), comparison.overall.for_span_f1());
            add(Topic::Day(hour / 24), comparison.overall.for_span_f1());
            add(Topic::Overall(prompting(&authors)), comparison.overall);
            for (pair, counts) in comparison.pairs {
                add(Topic::Pair(pair.map(|version| authors[version].account)), counts);
            }
            if let Some(outcome) = check(evidence, authors[0], schema)? {
                add(Topic::Check(outcome), Counts::of_unit(key));
            }
        }
        for (author, version) in authors.iter().zip(&versions) {
            if let Some(suggested) = &author.suggested {
                add(Topic::Suggested, compare_with_reference(key, version, &suggested.marking(schema)?));
            }
        }
        if let Some(gold) = verdicts.iter().find(|verdict| is_gold && Some(verdict.id) == unit.decision) {
            let gold = gold.body.marking(schema)?;
            for (author, version) in authors.iter().zip(&versions) {
                add(Topic::Gold(author.account), compare_with_reference(key, version, &gold));
            }
            for test in answers.iter().filter(|answer| answer.is_test) {
                add(
                    Topic::Test(test.account),
                    compare_with_reference(key, &test.body.marking(schema)?, &gold),
                );
            }
        }
        Ok(share)
    }

    /// For each part, its slot in 8 bytes, its length in 4, and its counts.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (slot, counts) in &self.0 {
            let counts = counts.to_bytes();
            bytes.extend(slot.number.to_le_bytes());
            bytes.extend((counts.len() as u32).to_le_bytes());
            bytes.extend(counts);
        }
        bytes
    }

    pub fn from_bytes(mut bytes: &[u8]) -> Share {
        let parts = std::iter::from_fn(|| {
            let slot = Slot { number: i64::from_le_bytes(*bytes.split_off(..8)?.first_chunk()?) };
            let length = u32::from_le_bytes(*bytes.split_off(..4)?.first_chunk()?);
            Some((slot, Counts::from_bytes(bytes.split_off(..length as usize)?)))
        });
        Share(parts.collect())
    }
}

fn prompting(authors: &[&Answer]) -> Prompting {
    let all_had = |shown| authors.iter().all(|author| author.was_prompted == Some(shown));
    match (all_had(true), all_had(false)) {
        (true, _) => Prompting::Shown,
        (_, true) => Prompting::Withheld,
        _ => Prompting::Other,
    }
}

/// What came of this round's cross-check, if there was one. Later corrections do not change it.
fn check(
    Evidence { unit, verdicts, .. }: &Evidence,
    author: &Answer,
    schema: &Schema,
) -> Result<Option<Check>> {
    let Some(verdict) = verdicts.iter().find(|verdict| verdict.round == unit.state.round) else {
        return Ok(unit.state.challenge.map(|_| Check::InDispute));
    };
    if unit.state.challenge.is_none() {
        return Ok((verdict.kind == DecisionKind::Confirmed).then_some(Check::Confirmed));
    }
    let stood = agree(schema, &[author.body.annotation(schema)?, verdict.body.annotation(schema)?]);
    Ok(Some(if stood { Check::Upheld } else { Check::Overturned }))
}
