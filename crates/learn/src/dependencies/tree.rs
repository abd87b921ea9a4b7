//! The shape of a sentence's tree, or of the pieces of one that is not whole.

use crate::sentences::Word;

pub struct Tree {
    pub heads: Vec<Option<usize>>,
    /// In reading order.
    pub children: Vec<Vec<usize>>,
    /// The first and the last word under each word, itself included.
    pub edges: Vec<[usize; 2]>,
    /// Each word comes just before all that is under it.
    order: Vec<usize>,
    /// Each word's stretch of `order`.
    stretches: Vec<std::ops::Range<usize>>,
}

impl Tree {
    pub fn of(words: &[Word]) -> Tree {
        Tree::new(words.iter().map(|word| word.attachment?.0).collect())
    }

    /// A word in or under a cycle loses its head.
    pub fn new(heads: Vec<Option<usize>>) -> Tree {
        let count = heads.len();
        let (mut children, mut waiting) = (vec![Vec::new(); count], Vec::new());
        for (word, head) in heads.iter().enumerate() {
            head.map_or(&mut waiting, |head| &mut children[head]).push(word);
        }
        let (mut order, mut stretches) = (Vec::with_capacity(count), vec![0..0; count]);
        while let Some(word) = waiting.pop() {
            stretches[word] = order.len()..order.len() + 1;
            order.push(word);
            waiting.extend(&children[word]);
        }
        if order.len() < count {
            let reached = heads.iter().zip(&stretches);
            return Tree::new(reached.map(|(head, stretch)| head.filter(|_| !stretch.is_empty())).collect());
        }
        let mut edges: Vec<_> = (0..count).map(|word| [word; 2]).collect();
        for (word, head) in order.iter().rev().filter_map(|&word| Some((word, heads[word]?))) {
            stretches[head].end = stretches[head].end.max(stretches[word].end);
            edges[head] = [edges[head][0].min(edges[word][0]), edges[head][1].max(edges[word][1])];
        }
        Tree { heads, children, edges, order, stretches }
    }

    pub fn is_whole(&self) -> bool {
        self.heads.iter().filter(|head| head.is_none()).count() == 1
    }

    /// A word is under itself.
    pub fn is_under(&self, word: usize, ancestor: usize) -> bool {
        self.stretches[ancestor].contains(&self.stretches[word].start)
    }

    /// A head's children that lie nearest to a word, up to `reach` on each side.
    pub fn children_near(&self, head: usize, word: usize, reach: usize) -> &[usize] {
        let children = &self.children[head];
        let middle = children.partition_point(|&child| child < word);
        &children[middle.saturating_sub(reach)..children.len().min(middle + reach + 1)]
    }

    /// The heads once each crossing arc is lifted to the nearest ancestor that it can reach without crossing.
    pub fn lifted(&self) -> Vec<Option<usize>> {
        let count = self.heads.len();
        let mut heads = vec![None; count];
        // Each finished phrase is known at both of its ends, by its head and its other end.
        let mut phrases: Vec<_> = (0..count).map(|word| (word, word)).collect();
        for &head in self.order.iter().rev() {
            let (mut first, mut last) = (head, head);
            while first > 0 && self.is_under(first - 1, head) {
                let (child, end) = phrases[first - 1];
                (heads[child], first) = (Some(head), end);
            }
            while last + 1 < count && self.is_under(last + 1, head) {
                let (child, end) = phrases[last + 1];
                (heads[child], last) = (Some(head), end);
            }
            (phrases[first], phrases[last]) = ((head, last), (head, first));
        }
        heads
    }
}
