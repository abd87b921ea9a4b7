//! The linker on GUM's test documents, with a base made from the map of titles and the training documents.

#[path = "gum/case.rs"]
mod case;

use case::{Gum, Tally, base};
use goldlens_linker::{Linker, Settings};

#[test]
fn the_right_entity_is_first_for_three_mentions_in_four() {
    let Some(gum) = Gum::find() else { return };
    let linker = Linker::new(vec![base(&gum.titles(), gum.examples("train").iter())], Settings::default());
    let mut tally = Tally::default();
    gum.examples("en_gum-ud-test.conllu").iter().for_each(|example| tally.add(&linker, example));
    assert_eq!(tally.mentions, 1000);
    assert!(tally.first >= 750 && tally.in_five >= 900, "{} first, {} in five", tally.first, tally.in_five);
}
