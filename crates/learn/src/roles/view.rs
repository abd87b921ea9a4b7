//! A sentence as the learner of roles sees it, with its tree or without.

use crate::dependencies::traits::{Line, NOWHERE, Traits};
use crate::dependencies::tree::Tree;
use crate::linear::{Feature, feature, hash};
use crate::sentences::Word;

/// Dependents on each side.
const FAMILY: usize = 6;

pub struct View<'a> {
    pub words: &'a [Word<'a>],
    pub line: &'a Line,
    /// Without a tree, each word stands alone.
    pub tree: Tree,
    pub has_tree: bool,
    relations: Vec<Feature>,
}

impl<'a> View<'a> {
    /// With the tree, if at least half of the words are in it.
    pub fn of(words: &'a [Word<'a>], line: &'a Line) -> View<'a> {
        if 2 * words.iter().filter(|word| word.attachment.is_some()).count() < words.len() {
            return View::flat(words, line);
        }
        let relations =
            words.iter().map(|word| word.attachment.map_or(0, |(_, label)| hash(label))).collect();
        View { words, line, tree: Tree::of(words), has_tree: true, relations }
    }

    pub fn flat(words: &'a [Word<'a>], line: &'a Line) -> View<'a> {
        View { words, line, tree: Tree::new(vec![None; words.len()]), has_tree: false, relations: Vec::new() }
    }

    pub fn at(&self, place: usize) -> &'a Traits {
        self.line.at(place)
    }

    pub fn relation(&self, place: usize) -> Feature {
        self.relations.get(place).copied().unwrap_or_default()
    }

    pub fn head(&self, place: usize) -> usize {
        self.tree.heads[place].unwrap_or(NOWHERE)
    }

    /// The nearest ones.
    pub fn children(&self, place: usize) -> impl Iterator<Item = usize> {
        self.tree.children_near(place, place, FAMILY).iter().copied()
    }

    /// The set of the relations of the dependents that pass the test.
    pub fn frame(&self, place: usize, counts: impl Fn(&str) -> bool) -> Feature {
        let counted = |&child: &usize| self.words[child].attachment.is_some_and(|(_, label)| counts(label));
        let mut relations: Vec<_> =
            self.children(place).filter(counted).map(|it| self.relation(it)).collect();
        relations.sort_unstable();
        relations.dedup();
        relations.into_iter().fold(0, |frame, relation| feature!(frame, relation))
    }

    /// Features weigh differently with a tree and without, so each has its own.
    pub fn own(&self, mut features: Vec<Feature>) -> Vec<Feature> {
        features.iter_mut().for_each(|it| *it = feature!(self.has_tree, *it));
        features
    }
}
