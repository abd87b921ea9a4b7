use goldlens_metrics::DocumentPool;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// A partition, a language and a text.
type Row = (u8, u8, usize);

fn pool<'a>(seed: u32, rows: impl Iterator<Item = (usize, &'a Row)>) -> DocumentPool<usize> {
    let mut pool = DocumentPool::new(seed, "test");
    for (id, (partition, language, text)) in rows {
        let stratum = vec![partition.to_string(), language.to_string()];
        pool.add(id, &format!("d{id}"), text.to_string().as_bytes(), stratum);
    }
    pool
}

fn distinct(partitions: &[usize]) -> Vec<Row> {
    let rows = partitions.iter().zip(0..).flat_map(|(size, partition)| vec![partition; *size]);
    rows.enumerate().map(|(text, partition)| (partition, 0, text)).collect()
}

fn in_partition(rows: &[Row], ids: &[usize], partition: u8) -> usize {
    ids.iter().filter(|id| rows[**id].0 == partition).count()
}

#[test]
fn strata_get_the_largest_remainders() {
    let rows = distinct(&[56, 27, 17]);
    let sample = pool(1, rows.iter().enumerate()).sample(7);
    assert_eq!([0, 1, 2].map(|partition| in_partition(&rows, &sample, partition)), [4, 2, 1]);

    let rows = distinct(&[60, 30, 10]);
    let sides = pool(1, rows.iter().enumerate()).split(&[80, 10, 10]);
    let counts = sides.iter().map(|side| [0, 1, 2].map(|partition| in_partition(&rows, side, partition)));
    assert_eq!(counts.collect::<Vec<_>>(), [[48, 24, 8], [6, 3, 1], [6, 3, 1]]);
}

/// People publish their seeds, so what a seed draws must never change.
#[test]
fn a_seed_keeps_its_sets() {
    let rows = distinct(&[10, 10]);
    let sample = pool(1, rows.iter().enumerate()).sample(4);
    let sides = pool(1, rows.iter().enumerate()).split(&[80, 10, 10]);
    assert_eq!((sample, &sides[1..]), (vec![3, 2, 14, 12], &[vec![17, 2], vec![15, 0]][..]));
}

#[test]
fn every_document_has_the_same_chance() {
    let (rows, mut sampled, mut tested) = (distinct(&[10, 10]), [0; 20], [0; 20]);
    for seed in 0..2000 {
        pool(seed, rows.iter().enumerate()).sample(5).into_iter().for_each(|id| sampled[id] += 1);
        pool(seed, rows.iter().enumerate()).split(&[75, 25])[1].iter().for_each(|id| tested[*id] += 1);
    }
    // 500 are expected, and 80 is four standard deviations.
    assert!(sampled.iter().chain(&tested).all(|count| (420..=580).contains(count)), "{sampled:?} {tested:?}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_sample_is_exact_in_any_order(
        rows in prop::collection::vec((0..4u8, 0..3u8, 0..40usize), 1..120), percent in 0..=100usize, seed: u32,
    ) {
        let size = rows.len() * percent / 100;
        let sample = pool(seed, rows.iter().enumerate()).sample(size);
        prop_assert_eq!(&sample, &pool(seed, rows.iter().enumerate().rev()).sample(size));
        prop_assert_eq!(sample.iter().collect::<std::collections::BTreeSet<_>>().len(), size);
        for partition in 0..4 {
            let due = size * rows.iter().filter(|row| row.0 == partition).count();
            prop_assert!((in_partition(&rows, &sample, partition) * rows.len()).abs_diff(due) < rows.len());
        }
    }

    #[test]
    fn a_split_places_each_text_once_in_any_order(
        rows in prop::collection::vec((0..4u8, 0..3u8, 0..150usize), 1..120), dev in 0..30usize, seed: u32,
    ) {
        let weights = [80 - dev, dev, 20];
        let sides = pool(seed, rows.iter().enumerate()).split(&weights);
        prop_assert_eq!(&sides, &pool(seed, rows.iter().enumerate().rev()).split(&weights));
        let mut all = sides.concat();
        all.sort_unstable();
        prop_assert_eq!(all, (0..rows.len()).collect::<Vec<_>>());
        prop_assert!(dev > 0 || sides[1].is_empty());
        let mut side_of = std::collections::BTreeMap::new();
        for (side, ids) in sides.iter().enumerate() {
            prop_assert!(ids.iter().all(|id| *side_of.entry(rows[*id].2).or_insert(side) == side));
        }
        let copies = rows.len() - side_of.len();
        for (ids, weight) in sides.iter().zip(weights) {
            prop_assert!((ids.len() * 100).abs_diff(weight * rows.len()) < 100 * (1 + copies));
        }
    }
}
