//! What one unit adds to the sums.

use goldlens_metrics::agreement::{Counts, Marking, compare, compare_with_reference};
use goldlens_metrics::measures::Measure;
use goldlens_model::{Annotation, Schema, agree};

use super::evidence::{Answer, Body, Evidence};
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
        let is_measured = !Measure::of(schema).is_empty();
        // A layer of plain mentions needs only its markings.
        let read = |body: &Body| -> Result<(Marking, Annotation)> {
            let annotation = if is_measured { body.annotation(schema)? } else { Annotation::default() };
            Ok((body.marking(schema)?, annotation))
        };
        let against = |(marking, annotation): (&Marking, &Annotation), reference: &(Marking, Annotation)| {
            let counts = compare_with_reference(key, marking, &reference.0);
            if is_measured { counts.with_layer(key, schema, annotation, &reference.1) } else { counts }
        };
        let (markings, annotations): (Vec<Marking>, Vec<Annotation>) =
            authors.iter().map(|author| read(&author.body)).collect::<Result<_>>()?;
        let versions = || authors.iter().zip(markings.iter().zip(&annotations));

        if let [_, _, ..] = markings[..] {
            let mut comparison = compare(key, tokens, &markings);
            if is_measured {
                comparison.add_layer(key, schema, &annotations);
            }
            let hour = authors.iter().map(|author| author.submitted_at.0 / HOUR).max().unwrap_or_default();
            add(Topic::Hour(hour), comparison.overall.for_headline(schema));
            add(Topic::Day(hour / 24), comparison.overall.for_headline(schema));
            add(Topic::Overall(prompting(&authors)), comparison.overall);
            for (pair, counts) in comparison.pairs {
                add(Topic::Pair(pair.map(|version| authors[version].account)), counts);
            }
            if let Some(outcome) = check(evidence, authors[0], schema)? {
                add(Topic::Check(outcome), Counts::of_unit(key));
            }
        }
        for (author, version) in versions() {
            if let Some(suggested) = &author.suggested {
                add(Topic::Suggested, against(version, &read(suggested)?));
            }
        }
        if let Some(gold) = verdicts.iter().find(|verdict| is_gold && Some(verdict.id) == unit.decision) {
            let gold = read(&gold.body)?;
            versions()
                .for_each(|(author, version)| add(Topic::Gold(author.account), against(version, &gold)));
            for test in answers.iter().filter(|answer| answer.is_test) {
                let (marking, annotation) = read(&test.body)?;
                add(Topic::Test(test.account), against((&marking, &annotation), &gold));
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
