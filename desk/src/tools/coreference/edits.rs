//! The changes to mentions and chains. Each is one step to undo.

use goldlens_drawing::coreference::NumberedChain;
use goldlens_model::{Annotation, Chain, Link, Range, Span};

use super::CoreferenceTool;
use crate::editor::{Editor, Outcome};

impl CoreferenceTool {
    /// Makes the selection a mention of the chain with this number, or of a new one.
    pub(super) fn assign(&mut self, editor: &mut Editor, number: Option<usize>) -> Outcome {
        let (range, mention) = (self.cursor.range(), self.selected(editor));
        if mention.is_none() && range.is_empty() {
            return Err("Select some words first.".into());
        }
        let added = if mention.is_some() { &[][..] } else { &[range] };
        self.regroup(editor, mention.as_slice(), added, number)?;
        Ok(self.describe_selection(editor))
    }

    pub(super) fn merge(&mut self, editor: &mut Editor, moving: &[usize], number: usize) -> Outcome {
        self.regroup(editor, moving, &[], Some(number))?;
        Ok(format!("Merged into {}", self.describe_hand(editor)))
    }

    pub(super) fn split(&mut self, editor: &mut Editor) -> Outcome {
        let (from, chains) = (self.mention(editor)?, self.chains(editor));
        let members = &chains.around(from).members;
        if members[0] == from {
            return Err("This is the first mention of its chain. Split at a later one.".into());
        }
        self.regroup(editor, &members[members.partition_point(|&span| span < from)..], &[], None)?;
        Ok(format!("Split off as {}", self.describe_hand(editor)))
    }

    /// Those that are already in a chain with others stay there.
    pub(super) fn mark_occurrences(&mut self, editor: &mut Editor) -> Outcome {
        let (mention, chains) = (self.mention(editor)?, self.chains(editor));
        let (mut moving, mut added) = (Vec::new(), Vec::new());
        for range in editor.passage.occurrences(editor.spans()[mention].range()) {
            match super::stack_at(editor, range).next() {
                Some(span) => moving.extend(chains.around(span).is_lone().then_some(span)),
                None => added.push(range),
            }
        }
        let count = moving.len() + added.len();
        if count == 0 {
            return Err("These words are nowhere else, or only in chains already.".into());
        }
        self.regroup(editor, &moving, &added, Some(chains.around(mention).number))?;
        Ok(format!("Added {count} to {}", self.describe_hand(editor)))
    }

    pub(super) fn remove(&mut self, editor: &mut Editor) -> Outcome {
        let index = self.mention(editor)?;
        let words = editor.words(&editor.spans()[index]);
        editor.edit(&|work| drop(work.spans.remove(index)))?;
        Ok(format!("Removed the mention {words}"))
    }

    /// Fits a mention to the selection. It keeps the gaps that lie inside that.
    pub(super) fn resize(&mut self, editor: &mut Editor, index: usize) -> Outcome {
        let range = self.cursor.range();
        if editor.spans()[index].range() != range {
            editor.edit(&|work| {
                let span = &mut work.spans[index];
                (span.start, span.end, span.parts) = (range.start, range.end, None);
                span.fragments.retain(|fragment| fragment.overlaps(range));
                match &mut span.fragments[..] {
                    [first, .., last] => (first.start, last.end) = (range.start, range.end),
                    _ => span.fragments.clear(),
                }
            })?;
            self.numbering.get_mut().resize(index, range);
        }
        Ok(self.describe_selection(editor))
    }

    pub(super) fn set_type(&self, editor: &mut Editor, spans: &[usize], label: &str) -> Outcome {
        editor.edit(&|work| spans.iter().for_each(|&span| work.spans[span].label = label.into()))?;
        Ok(format!("The type is {label}"))
    }

    /// A chain is looked up by its first mention that has words.
    pub(super) fn ask_for_link(&self, editor: &mut Editor, whole_chain: bool) -> Outcome {
        let mention = self.mention(editor)?;
        let mut spans =
            if whole_chain { self.chains(editor).around(mention).members.clone() } else { vec![mention] };
        let named = spans.iter().position(|&span| !editor.spans()[span].range().is_empty());
        spans.swap(0, named.unwrap_or(0));
        editor.to_link = spans;
        Ok(String::new())
    }

    pub(super) fn set_link(&self, editor: &mut Editor, spans: &[usize], link: Option<Link>) -> Outcome {
        editor.edit(&|work| spans.iter().for_each(|&span| relink(&mut work.spans[span], &link)))?;
        Ok(link.map_or("Unlinked".into(), |link| format!("Linked to {}", editor.names.of(&link))))
    }

    /// Puts mentions, and new ones over `added`, into a chain or a new one, which is then in hand.
    pub(super) fn regroup(
        &mut self,
        editor: &mut Editor,
        moving: &[usize],
        added: &[Range],
        number: Option<usize>,
    ) -> Result<(), String> {
        let chains = self.chains(editor);
        let find = |number| chains.numbered(number).ok_or_else(|| format!("There is no chain {number}."));
        let target = number.map(find).transpose()?;
        if let ([only], None) = (moving, target)
            && chains.around(*only).is_lone()
        {
            self.hand = chains.around(*only).number;
            return Ok(());
        }
        let plain = editor.schema.usable_labels().next().ok_or("This layer has no labels.")?.name.clone();
        let (label, link) = target.map(|chain| shared_facts(editor.spans(), chain)).unwrap_or_default();
        let label = label.filter(|label| *label != plain);
        let first = added.first().copied().or(moving.first().map(|&span| editor.spans()[span].range()));
        editor.edit(&|work| {
            let count = work.spans.len();
            work.spans.extend(added.iter().map(|&range| Span::new(range, &plain)));
            let mut ids = Vec::new();
            for index in moving.iter().copied().chain(count..work.spans.len()) {
                ids.push(id_of(work, index));
                let span = &mut work.spans[index];
                label.iter().for_each(|label| span.label.clone_from(label));
                link.is_some().then(|| relink(span, &link));
            }
            // The mention that stands for the target must be one that stays in it.
            let staying = target.and_then(|chain| chain.members.iter().find(|span| !moving.contains(span)));
            let staying = staying.map(|&span| id_of(work, span));
            work.chains.iter_mut().for_each(|chain| chain.spans.retain(|id| !ids.contains(id)));
            ids.extend(staying);
            work.chains.push(Chain { spans: ids });
        })?;
        moving.iter().for_each(|&span| self.numbering.get_mut().assign(span, number.unwrap_or(0)));
        let first = first.and_then(|range| self.in_stack(editor, range));
        self.hand = number.or(first.map(|span| self.chains(editor).around(span).number)).unwrap_or(0);
        Ok(())
    }
}

/// The type and the link that all of a chain's mentions have, which those that join it take.
fn shared_facts(spans: &[Span], chain: &NumberedChain) -> (Option<String>, Option<Link>) {
    let (first, members) = (&spans[chain.members[0]], chain.members.iter().map(|&span| &spans[span]));
    let label = members.clone().all(|span| span.label == first.label).then(|| first.label.clone());
    (label, first.link.clone().filter(|_| members.clone().all(|span| span.link == first.link)))
}

fn relink(span: &mut Span, link: &Option<Link>) {
    if span.link != *link {
        span.set_link(link.clone());
        span.other_links.clear();
    }
}

fn id_of(work: &mut Annotation, index: usize) -> String {
    work.spans[index].id.clone().unwrap_or_else(|| work.intern(work.spans[index].clone()))
}
