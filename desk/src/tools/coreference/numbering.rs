//! Keeps each chain's number while the work changes. The work holds no numbers, so they are remembered by place.

use std::rc::Rc;

use goldlens_drawing::coreference::Chains;
use goldlens_model::Range;

use crate::editor::Editor;

#[derive(Default)]
pub struct Numbering {
    chains: Rc<Chains>,
    /// The editor's edits, and its schema's version.
    as_of: Option<(u32, u32)>,
    /// One for each span that there was then.
    known: Vec<Known>,
}

#[derive(Clone, Copy, Default)]
struct Known {
    range: Range,
    number: usize,
    /// The number before that, to which undoing a merge returns.
    former: usize,
}

impl Numbering {
    pub fn chains(&mut self, editor: &Editor) -> Rc<Chains> {
        let now = Some((editor.edits(), editor.schema.version));
        if std::mem::replace(&mut self.as_of, now) != now {
            let mut earlier = self.known.iter().copied().peekable();
            let mut known = Vec::new();
            for range in editor.spans().iter().map(|span| span.range()) {
                while earlier.next_if(|old| old.range.reading_order() < range.reading_order()).is_some() {}
                known.push(
                    earlier.next_if(|old| old.range == range).unwrap_or(Known { range, ..Known::default() }),
                );
            }
            let mut chains = Chains::of(editor.annotation());
            inherit(&mut chains, &known);
            chains.number_the_rest();
            self.known = known;
            (0..self.known.len()).for_each(|span| self.assign(span, chains.around(span).number));
            self.chains = Rc::new(chains);
        }
        self.chains.clone()
    }

    /// Says which number a span has after the edit just made: 0 for a new one. `span` is its index before.
    pub fn assign(&mut self, span: usize, number: usize) {
        if let Some(known) = self.known.get_mut(span).filter(|known| known.number != number) {
            known.former = if known.number == 0 { known.former } else { known.number };
            known.number = number;
        }
    }

    /// The same for a span that has been resized.
    pub fn resize(&mut self, span: usize, range: Range) {
        let known = Known { range, ..self.known.remove(span) };
        let at = self.known.iter().take_while(|other| other.range.reading_order() <= range.reading_order());
        self.known.insert(at.count(), known);
    }
}

/// A number stays with the chain that has most of the mentions that had it.
fn inherit(chains: &mut Chains, known: &[Known]) {
    let limit = known.iter().map(|known| known.number.max(known.former)).max().unwrap_or(0) + 1;
    let (mut holders, mut counts) = (vec![0; limit], vec![0; limit]);
    known.iter().for_each(|known| holders[known.number] += 1);
    // For each number, the best claim so far and whose it is.
    let mut heirs = vec![((0, 0), usize::MAX); limit];
    for (index, chain) in chains.all.iter_mut().enumerate() {
        let (members, size) = (chain.members.iter().map(|&span| known[span]), chain.members.len());
        let Known { number, former, .. } = known[chain.members[0]];
        let has_left = members.clone().all(|known| (known.number, known.former) == (number, former));
        if has_left && holders[number] > size && former > 0 && holders[former] == 0 {
            (chain.number, holders[former]) = (former, size);
            continue;
        }
        members.clone().for_each(|known| counts[known.number] += 1);
        for Known { number, .. } in members {
            let claim = (std::mem::take(&mut counts[number]), usize::MAX - size);
            if claim.0 > 0 && claim > heirs[number].0 {
                heirs[number] = (claim, index);
            }
        }
    }
    // Of several, a chain keeps the one that most of its mentions have or had.
    let mut support = vec![0; chains.all.len()];
    for (number, &((count, _), heir)) in heirs.iter().enumerate().skip(1).filter(|(_, heir)| heir.0.0 > 0) {
        let chain = &mut chains.all[heir];
        let count = count + chain.members.iter().filter(|&&span| known[span].former == number).count();
        if count > support[heir] {
            (support[heir], chain.number) = (count, number);
        }
    }
}
