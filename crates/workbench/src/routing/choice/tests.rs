use std::collections::BTreeMap;

use super::*;

fn bucket(queue: Queue, people: &[AccountId], units: i64) -> Bucket {
    Bucket { queue, priority: 0, batch: 1, language: String::new(), people: People(people.into()), units }
}

fn colleagues(met: &[i64]) -> Vec<Colleague> {
    (1..).zip(met).map(|(account, &met)| Colleague { account, met, is_working: true }).collect()
}

/// How many of a hundred claims take the first bucket.
fn share_of_first(buckets: &[Bucket], met: &[i64]) -> usize {
    (0..100).filter(|claim| choose(buckets, &colleagues(met), *claim) == buckets.first()).count()
}

#[test]
fn a_partner_met_too_often_is_mostly_passed_over_until_their_units_pile_up() {
    let waiting = |units| [bucket(Queue::HalfDone, &[1], units), bucket(Queue::Fresh, &[], 50)];
    assert_eq!(share_of_first(&waiting(1), &[PAIR_SLACK, 0]), 100);
    assert!(share_of_first(&waiting(1), &[9, 0]) < 25);
    assert_eq!(share_of_first(&waiting(BACKLOG), &[9, 0]), 100);
    assert_eq!(share_of_first(&waiting(1)[..1], &[9, 0]), 100);
}

#[test]
fn urgent_work_is_never_passed_over_for_other_work() {
    let urgent = Bucket { priority: 1, ..bucket(Queue::HalfDone, &[1], 1) };
    let buckets = [urgent, bucket(Queue::HalfDone, &[2], 1), bucket(Queue::Fresh, &[], 50)];
    assert_eq!(share_of_first(&buckets, &[9, 0]), 100);
}

#[test]
fn the_languages_of_a_batch_go_out_in_proportion() {
    let fresh =
        |language: &str, units| Bucket { language: language.into(), ..bucket(Queue::Fresh, &[], units) };
    let later = Bucket { batch: 2, ..fresh("ko", 9000) };
    assert!((15..35).contains(&share_of_first(&[fresh("el", 100), fresh("en", 300), later], &[])));
    assert_eq!(share_of_first(&[bucket(Queue::Fresh, &[7], 1), fresh("en", 300)], &[]), 100);
}

#[test]
fn a_unit_stays_within_the_window_of_its_document() {
    let start_of = |position| position << 16;
    for unit in 0..200 {
        assert!((start_of(100)..start_of(100 + WINDOW)).contains(&rank(1, 100, "d", unit)));
    }
}

/// The order of claims. A claim holds its slot at once, so it does not matter when people submit: working
/// in turn and in lockstep (all claim, then all submit) are the same.
#[derive(Clone, Copy, Debug)]
enum Rhythm {
    InTurn,
    /// Everyone takes a second task at the start, and one more with each submission.
    Prefetching,
    TwoAtATime,
    Random,
}

/// The fewest and the most units shared by any two of `people`, once they average about forty. One more
/// colleague takes a unit for every `slower` that each of them does.
fn spread(people: i64, rhythm: Rhythm, slower: Option<i64>) -> (i64, i64) {
    let everyone = 0..people + i64::from(slower.is_some());
    let (mut met, mut piles) = (BTreeMap::<_, i64>::new(), BTreeMap::<AccountId, i64>::new());
    let pair = |a: i64, b: i64| (a.min(b), a.max(b));
    let mut random = StdRng::seed_from_u64(1);
    let claims = (0..40 * people * (people - 1)).flat_map(|step| {
        let person = match rhythm {
            Rhythm::Prefetching if step >= 2 * people => step % people,
            Rhythm::Prefetching | Rhythm::TwoAtATime => step / 2 % people,
            Rhythm::InTurn => step % people,
            Rhythm::Random => random.random_range(0..people),
        };
        [Some(person), slower.filter(|slower| step % (slower * people) == 0).map(|_| people)]
    });
    for (claim, person) in (0..).zip(claims.flatten()) {
        let open = piles.iter().rev().filter(|(partner, units)| **partner != person && **units > 0);
        let mut buckets: Vec<_> =
            open.map(|(partner, units)| bucket(Queue::HalfDone, &[*partner], *units)).collect();
        buckets.push(bucket(Queue::Fresh, &[], 1));
        let colleagues = everyone.clone().filter(|account| *account != person).map(|account| Colleague {
            account,
            met: met.get(&pair(person, account)).copied().unwrap_or(0),
            is_working: true,
        });
        match choose(&buckets, &Vec::from_iter(colleagues), claim).unwrap().people.0[..] {
            [partner] => {
                *piles.entry(partner).or_default() -= 1;
                *met.entry(pair(person, partner)).or_default() += 1;
            }
            _ => *piles.entry(person).or_default() += 1,
        }
    }
    let pairs = (0..people).flat_map(|a| (0..a).map(move |b| (b, a)));
    let counts: Vec<i64> = pairs.map(|pair| met.get(&pair).copied().unwrap_or(0)).collect();
    (*counts.iter().min().unwrap(), *counts.iter().max().unwrap())
}

#[test]
fn among_people_at_one_pace_every_pair_meets_about_equally_often() {
    for people in [3, 4, 6, 16] {
        for rhythm in [Rhythm::InTurn, Rhythm::Prefetching, Rhythm::TwoAtATime, Rhythm::Random] {
            for slower in [None, Some(5), Some(1000)] {
                let (fewest, most) = spread(people, rhythm, slower);
                let case = format!("{people} people, {rhythm:?}, slower {slower:?}: {fewest} to {most}");
                println!("{case}");
                // In random order, some people do more than others by chance.
                let allowed = if matches!(rhythm, Rhythm::Random) { 20 } else { 8 };
                assert!(fewest >= 30 && most - fewest <= allowed, "{case}");
            }
        }
    }
}
