//! Labels the arcs of a finished tree.

use goldlens_model::limits::LABELS;
use goldlens_model::vocabulary::ROOT;
use serde::{Deserialize, Serialize};

use super::traits::{Line, NOWHERE, offset};
use super::tree::Tree;
use crate::linear::{Classes, Feature, Scorer, Trainer, best, feature, softmax};
use crate::sentences::{Sentence, Word};

/// For an arc, where the gold had none but the root's.
const UNSPECIFIED: &str = "dep";

#[derive(Serialize, Deserialize)]
pub struct Relations {
    /// A layer with relations of its own may have another name for it.
    of_root: String,
    others: Classes<String>,
}

impl Relations {
    pub fn of(sentences: &[Sentence]) -> Relations {
        let arcs =
            || sentences.iter().flat_map(|sentence| &sentence.words).filter_map(|word| word.attachment);
        let of_roots = Classes::of(arcs().filter(|arc| arc.0.is_none()).map(|arc| arc.1), 1);
        let others = arcs().filter(|arc| arc.0.is_some() && arc.1 != ROOT).map(|arc| arc.1.to_owned());
        Relations {
            of_root: (*of_roots.first().unwrap_or(&ROOT)).into(),
            others: Classes::of(others, LABELS),
        }
    }

    pub fn learn(&self, trainer: &mut Trainer, line: &Line, words: &[Word]) {
        let tree = Tree::of(words);
        for (place, word) in words.iter().enumerate() {
            let Some((head, (_, label))) = tree.heads[place].zip(word.attachment) else { continue };
            let Some(right) = self.others.iter().position(|known| known == label) else { continue };
            let (features, mut scores) = (features(line, &tree, place, head), vec![0.0; self.others.len()]);
            trainer.add_scores(&features, &mut scores);
            trainer.learn_class(&features, &mut scores, |class| class == right);
        }
        trainer.step();
    }

    /// With its probability.
    pub fn choose(&self, weights: &impl Scorer, line: &Line, tree: &Tree, word: usize) -> (&str, f32) {
        let Some(head) = tree.heads[word] else { return (&self.of_root, 1.0) };
        if self.others.is_empty() {
            return (UNSPECIFIED, 0.0);
        }
        let mut scores = vec![0.0; self.others.len()];
        weights.add_scores(&features(line, tree, word, head), &mut scores);
        softmax(&mut scores);
        let choice = best(&scores);
        (&self.others[choice], scores[choice])
    }
}

fn features(line: &Line, tree: &Tree, word: usize, head: usize) -> Vec<Feature> {
    let (d, h, above) = (line.at(word), line.at(head), line.at(tree.heads[head].unwrap_or(NOWHERE)));
    let (side, [first, last]) = (word < head, tree.edges[word]);
    let tail = line.at(if last > word && line.at(last).is_mark { last - 1 } else { last });
    let (tags, lead) = (feature!(side, d.tag, h.tag), line.at(first));
    let mut features = vec![
        feature!(1, d.form, side),
        feature!(2, d.lemma, h.tag, side),
        feature!(3, d.class, side),
        feature!(4, d.class, h.class, side),
        feature!(5, d.ending, h.tag, side),
        feature!(6, d.feats, tags),
        feature!(7, h.feats, tags),
        feature!(8, h.lemma, d.tag, side),
        feature!(9, h.lemma, d.lemma),
        feature!(10, tags, offset(word, head)),
        feature!(11, tail.ending, side),
        feature!(12, tail.ending, h.lemma),
        feature!(13, tail.fine, h.class, d.tag, side),
        feature!(14, lead.ending, tags),
        feature!(15, lead.ending, h.lemma, side),
        feature!(16, line.before(first).ending, tags),
        feature!(17, line.after(last).ending, tags),
        feature!(18, above.tag, tags),
        feature!(19, d.suffixes[1], d.shape, side),
        feature!(20, d.shape, h.shape, tags, tree.children[word].is_empty()),
        feature!(21, h.ending, tail.fine, side),
        feature!(22, line.before(word).fine, line.after(word).fine, d.fine),
        feature!(23, h.suffixes[1], tail.fine, side),
    ];
    for &child in tree.children_near(word, word, 5) {
        let (it, child_side) = (line.at(child), child < word);
        features.extend([feature!(24, it.ending, d.tag, child_side), feature!(25, it.tag, tags, child_side)]);
    }
    for &sibling in tree.children_near(head, word, 3).iter().filter(|&&sibling| sibling != word) {
        features.push(feature!(26, line.at(sibling).ending, d.tag, side, sibling < word, sibling < head));
    }
    features
}
