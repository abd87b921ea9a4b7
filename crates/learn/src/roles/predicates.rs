//! What tells whether a word is a predicate, and in which sense.

use super::view::View;
use crate::linear::{Feature, feature};

pub fn features(view: &View, word: usize) -> Vec<Feature> {
    let (it, before, after) = (view.at(word), view.line.before(word), view.line.after(word));
    let mut features = vec![
        feature!(1),
        feature!(2, it.form),
        feature!(3, it.lemma),
        feature!(4, it.lemma, it.tag),
        feature!(5, it.tag),
        feature!(6, it.class),
        feature!(7, it.feats, it.tag),
        feature!(8, it.suffixes[1], it.tag),
        feature!(9, it.suffixes[2], it.tag),
        feature!(10, it.prefixes[1], it.tag),
        feature!(11, it.shape, it.tag),
        feature!(12, before.ending, it.tag),
        feature!(13, after.ending, it.tag),
        feature!(14, before.tag, it.tag, after.tag),
        feature!(15, after.class, it.ending),
        feature!(16, view.at(word + 2).class, it.ending),
    ];
    if view.has_tree {
        let (relation, head) = (view.relation(word), view.at(view.head(word)));
        features.extend([
            feature!(20, relation, it.tag),
            feature!(21, relation, it.lemma),
            feature!(22, relation, head.lemma, it.tag),
            feature!(23, relation, head.class, it.ending),
            feature!(24, view.frame(word, |_| true), it.tag),
        ]);
        for child in view.children(word) {
            let relation = view.relation(child);
            features.extend([feature!(25, relation, it.tag), feature!(26, relation, view.at(child).lemma)]);
        }
    }
    view.own(features)
}
