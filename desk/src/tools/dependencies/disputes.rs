//! What the versions say about a word's head, and the way out when their heads do not make one tree.

use goldlens_drawing::dependencies::{Head, Tree};
use goldlens_model::vocabulary::FORM;
use goldlens_model::{Annotation, Dispute, Span, Subject};

use super::{DependenciesTool, Sentence};
use crate::adjudication::{marks, version_name};
use crate::editor::{Editor, Outcome};

impl Sentence {
    /// The word whose head is in question.
    pub(super) fn disputed_word(&self, editor: &Editor, dispute: &Dispute) -> Option<usize> {
        let Subject::ArcsInto(id) = &dispute.subject else { return None };
        let span = editor.annotation().span(id)?;
        self.words.iter().position(|word| word.is_under(span))
    }

    pub(super) fn offered_head(
        &self,
        editor: &Editor,
        dispute: &Dispute,
        option: &Annotation,
    ) -> Option<Head> {
        let (arc, work) = (option.arcs.first()?, editor.annotation());
        self.disputed_word(editor, dispute)?;
        let word = match editor.schema.referents.contains(&arc.from) {
            true => None,
            false => {
                Some(work.span(&arc.from).and_then(|span| self.words.iter().position(|w| w.is_under(span)))?)
            }
        };
        Some(Head { word, relation: arc.label.clone() })
    }

    /// By version.
    pub(super) fn offered_heads(&self, editor: &Editor, dispute: &Dispute) -> Vec<Option<Head>> {
        dispute.options.iter().map(|option| self.offered_head(editor, dispute, option)).collect()
    }

    /// Which words have a dispute that is still open.
    pub(super) fn in_open_disputes(&self, editor: &Editor) -> Vec<bool> {
        let mut open = vec![false; self.words.len()];
        let disputes = editor.review.iter().flat_map(|review| &review.diff.disputes);
        for (dispute, _) in disputes.zip(&editor.work().decided).filter(|(_, decided)| !**decided) {
            let disputed = self.disputed_word(editor, dispute);
            for (index, word) in self.words.iter().enumerate() {
                open[index] |=
                    disputed == Some(index) || marks(dispute).any(|span| span.range().overlaps(word.range));
            }
        }
        open
    }
}

pub fn describe_words(editor: &Editor, option: &Annotation) -> String {
    let form = |span: &Span| span.feature(FORM).map_or_else(|| editor.words(span), String::from);
    let forms: Vec<String> = option.spans.iter().map(form).collect();
    if forms.is_empty() { "No word".into() } else { forms.join(" + ") }
}

impl DependenciesTool {
    /// `None` where the version's head clashes with nothing, and the desk can take it as usual. If `insists`, the
    /// words in the way get that version's heads too, which ends because the version is itself a tree.
    pub(super) fn take_despite_clash(
        &mut self,
        editor: &mut Editor,
        sentence: &Sentence,
        version: usize,
        insists: bool,
    ) -> Option<Outcome> {
        let (dispute, name) = (editor.dispute()?, version_name(version));
        let word = sentence.disputed_word(editor, dispute)?;
        let head = sentence.offered_head(editor, dispute, dispute.options.get(version)?)?;
        let clash = sentence.clash(word, head.word)?;
        if !insists {
            return Some(Err(format!("{clash} Shift+{name} takes {name} there too.")));
        }
        // Options are not always in the order of the versions.
        let trees = editor.task.versions.iter().map(|version| Tree::of(&sentence.words, version));
        let source = trees
            .cycle()
            .skip(version)
            .take(dispute.options.len())
            .find(|tree| tree.0[word].as_ref() == Some(&head))?;
        let (mut tree, mut waiting, mut changes) = (sentence.tree.clone(), vec![word], Vec::new());
        while let Some(word) = waiting.pop() {
            let wanted = &source.0[word];
            for other in wanted.iter().flat_map(|head| tree.obstacles(word, head.word)).collect::<Vec<_>>() {
                if tree.0[other] != source.0[other] {
                    tree.0[other] = None;
                    waiting.push(other);
                }
            }
            tree.0[word].clone_from(wanted);
            changes.push((word, wanted.clone()));
        }
        let names: Vec<String> = changes.iter().map(|change| sentence.name(change.0)).collect();
        self.cursor = word;
        let taken = sentence.attach(editor, &changes).and_then(|()| self.go_on(editor));
        Some(taken.map(|next| format!("Took {name} for {}. {next}", names.join(", "))))
    }
}
