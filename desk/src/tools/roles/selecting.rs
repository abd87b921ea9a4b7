//! Moving the selection: over phrases, predicates and the subtrees of the base's tree.

use goldlens_drawing::dependencies::Tree;
use goldlens_drawing::roles::{Frame, Stretch, frames, stretch_of};
use goldlens_model::Span;
use goldlens_model::vocabulary::ARGUMENT;

use super::{RolesTool, overlap};
use crate::editor::{Editor, Outcome};

impl RolesTool {
    pub(super) fn selection(&self) -> Stretch {
        (self.anchor.min(self.cursor), self.anchor.max(self.cursor))
    }

    /// One word may be part of a token. A phrase takes its tokens whole.
    pub(super) fn span_over(&self, (first, last): Stretch, label: &str) -> Span {
        match first == last {
            true => self.words[first].span(label),
            false => Span::new(self.words[first].range.union(self.words[last].range), label),
        }
    }

    pub(super) fn is_selected(&self, span: &Span) -> bool {
        stretch_of(&self.words, span).is_some_and(|stretch| overlap(stretch, self.selection()))
    }

    /// The role that the frame at hand gives to any of the selected words.
    pub(super) fn selected_role<'a>(&self, editor: &'a Editor) -> Option<&'a str> {
        Some(self.frame(editor)?.arguments.into_iter().find(|argument| self.is_selected(argument.0))?.1)
    }

    pub(super) fn describe_selection(&self, editor: &Editor) -> Outcome {
        let words = self.wording(editor, &self.span_over(self.selection(), ARGUMENT));
        Ok(words + &self.selected_role(editor).map(|role| format!(", {role}")).unwrap_or_default())
    }

    pub(super) fn select(&mut self, editor: &Editor, stretch: Stretch) -> Outcome {
        (self.anchor, self.cursor) = stretch;
        self.describe_selection(editor)
    }

    pub(super) fn turn_to(&mut self, editor: &Editor, frame: &Frame) -> Outcome {
        self.close();
        self.predicate = Some(frame.predicate.clone());
        (self.anchor, self.cursor) = stretch_of(&self.words, frame.predicate).unwrap_or(self.selection());
        Ok(self.describe_frame(editor, frame))
    }

    pub(super) fn step_predicate(&mut self, editor: &Editor, back: bool) -> Outcome {
        let (frames, present) = (frames(editor.annotation()), self.frame(editor));
        let at = frames.iter().position(|frame| Some(frame) == present.as_ref());
        let next = step(at, frames.len(), back).ok_or("There is no predicate yet. P marks one.")?;
        self.turn_to(editor, &frames[next])
    }

    /// Every phrase that is an argument of any predicate, in reading order.
    pub(super) fn phrases<'a>(&self, editor: &'a Editor) -> Vec<(Stretch, &'a Span)> {
        let arguments = editor.spans().iter().filter(|span| span.label == ARGUMENT);
        arguments.filter_map(|span| Some((stretch_of(&self.words, span)?, span))).collect()
    }

    pub(super) fn step_phrase(&mut self, editor: &Editor, back: bool) -> Outcome {
        let phrases = self.phrases(editor);
        let at = phrases.iter().rposition(|phrase| phrase.0 == self.selection());
        let next = step(at, phrases.len(), back).ok_or("No phrase is an argument yet.")?;
        self.select(editor, phrases[next].0)
    }

    fn tree(&self, editor: &Editor) -> Result<Tree, String> {
        let base = editor.task.base.iter().find(|base| !base.arcs.is_empty());
        Ok(Tree::of(
            &self.words,
            base.ok_or("This sentence has no tree. Shift and an arrow selects more words.")?,
        ))
    }

    /// The selected word that is highest in the tree.
    fn head(&self, tree: &Tree) -> usize {
        let (first, last) = self.selection();
        let depth = |word| tree.ancestry(word).len();
        (first..last + 1).fold(first, |best, word| if depth(word) < depth(best) { word } else { best })
    }

    /// To the smallest subtree that holds more than the selection.
    pub(super) fn grow(&mut self, editor: &Editor) -> Outcome {
        let (tree, (first, last)) = (self.tree(editor)?, self.selection());
        let mut subtrees = tree.ancestry(self.head(&tree)).into_iter().map(|head| self.subtree(&tree, head));
        let larger = subtrees.find(|&(from, to)| from <= first && last <= to && to - from > last - first);
        self.select(editor, larger.unwrap_or((first, last)))
    }

    pub(super) fn shrink(&mut self, editor: &Editor) -> Outcome {
        let head = self.tree(editor).map_or(self.cursor, |tree| self.head(&tree));
        self.select(editor, (head, head))
    }

    /// Without punctuation at its edges, and without the clause of the predicate at hand: in "the man who left",
    /// the argument of "left" is "the man".
    fn subtree(&self, tree: &Tree, head: usize) -> Stretch {
        let predicate = self.predicate.as_ref().and_then(|span| stretch_of(&self.words, span));
        let line = predicate.map(|stretch| tree.ancestry(stretch.0)).unwrap_or_default();
        let clause = line.into_iter().find(|&word| tree.parent(word) == Some(head));
        let belongs = |&word: &usize| {
            let (line, arc) = (tree.ancestry(word), tree.0[word].as_ref());
            line.contains(&head)
                && clause.is_none_or(|clause| !line.contains(&clause))
                && arc.is_none_or(|arc| arc.relation != "punct")
        };
        ((0..head).find(belongs).unwrap_or(head), (head..self.words.len()).rfind(belongs).unwrap_or(head))
    }
}

/// The next or the previous of `count` places, wrapping round.
fn step(from: Option<usize>, count: usize, back: bool) -> Option<usize> {
    let last = count.checked_sub(1)?;
    Some(if back { from.unwrap_or(0) + last } else { from.unwrap_or(last) + 1 } % count)
}
