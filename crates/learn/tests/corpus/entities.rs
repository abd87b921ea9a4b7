use goldlens_model::LayerKind;

use crate::{elner, shared};

#[test]
fn the_tagger_is_accurate_and_calibrated_on_elner() {
    let Some([training, test]) = elner::load() else { return };
    let model = shared::train(LayerKind::Entities, &training);
    let outcomes = elner::outcomes(&test, &elner::tag(&model, &test));
    let f1 = elner::f1(&test, &outcomes);
    println!("elNER-18: F1 {f1:.2}");
    assert!(f1 >= 89.0);
    for band in [0.0..0.5, 0.5..0.7, 0.7..0.9, 0.9..1.1] {
        let own: Vec<_> = outcomes.iter().filter(|(confidence, _)| band.contains(confidence)).collect();
        let said = own.iter().map(|(confidence, _)| confidence).sum::<f64>() / own.len() as f64;
        let right = own.iter().filter(|(_, is_right)| *is_right).count() as f64 / own.len() as f64;
        println!("confidence {band:?}: {} mentions, {said:.3} on average, {right:.3} right", own.len());
        assert!((said - right).abs() < 0.12);
    }
}
