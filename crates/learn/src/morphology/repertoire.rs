//! The edits that were seen, and the letters that each may be tried on.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Role;
use super::edits::{Edit, Stroke};
use crate::linear::Classes;

const MOST_EDITS: usize = 4000;
/// An edit is tried on any letter if one letter in so many showed it on a new one.
const OPENNESS: usize = 10_000;

#[derive(Serialize, Deserialize)]
pub struct Repertoire {
    /// Each with its class. Edits that write different letters in the same roles share one.
    pub edits: Vec<(Edit, u32)>,
    pub classes: usize,
    /// Beside the open ones.
    by_letter: BTreeMap<char, Vec<u32>>,
    open: Vec<u32>,
    /// The first edits go on with a piece in each of these.
    pub roles: Vec<Role>,
    /// Starts the commonest first piece.
    start: u32,
}

impl Repertoire {
    /// `counts` has how often each edit was made to each letter. The role `first` must be able to stand first.
    pub fn of(counts: &BTreeMap<(Edit, char), usize>, roles: &[Role], first: u32) -> Repertoire {
        let copy = |role, begins| vec![Stroke { role, begins, letter: None }];
        let mut edits: Vec<Edit> = (0..roles.len() as u32).map(|role| copy(role, false)).collect();
        edits.push(copy(first, true));
        let seen = counts.iter().flat_map(|((edit, _), &count)| std::iter::repeat_n(edit, count.min(9)));
        let seen = Classes::of(seen.filter(|edit| !edits.contains(edit)), MOST_EDITS);
        edits.extend(seen.iter().copied().cloned());

        let numbers: BTreeMap<&Edit, u32> = edits.iter().zip(0..).collect();
        let (mut by_letter, mut novelties) = (BTreeMap::<char, Vec<u32>>::new(), vec![0; edits.len()]);
        for ((edit, letter), &count) in counts {
            let Some(&number) = numbers.get(edit) else { continue };
            by_letter.entry(*letter).or_default().push(number);
            let copies = edit.iter().any(|stroke| stroke.letter.is_none());
            novelties[number as usize] += usize::from(count == 1 && copies);
        }
        let (start, least) = (roles.len() as u32, (counts.values().sum::<usize>() / OPENNESS).max(2));
        let open: Vec<u32> = (start..edits.len() as u32)
            .filter(|&edit| edit == start || novelties[edit as usize] >= least)
            .collect();
        by_letter.values_mut().for_each(|own| own.retain(|edit| *edit > start && !open.contains(edit)));

        let mut classes = BTreeMap::new();
        let with_class = |edit: Edit| {
            let outline: Vec<_> = edit.iter().map(|it| (it.role, it.begins, it.letter.is_some())).collect();
            let next = classes.len() as u32;
            (edit, *classes.entry(outline).or_insert(next))
        };
        let edits = edits.into_iter().map(with_class).collect();
        Repertoire { edits, classes: classes.len(), by_letter, open, roles: roles.to_vec(), start }
    }

    /// Those that can follow a piece in this role, or start a token. The first is a plain copy.
    pub fn choices(&self, letter: char, open_role: Option<u32>) -> impl Iterator<Item = u32> + '_ {
        let plain = open_role.unwrap_or(self.start);
        let fits = move |&edit: &u32| {
            edit != plain
                && self.edits[edit as usize].0.first().map_or(open_role.is_some(), |stroke| {
                    match stroke.begins {
                        true => self.roles[stroke.role as usize]
                            .may_follow(open_role.map(|role| &self.roles[role as usize])),
                        false => open_role == Some(stroke.role),
                    }
                })
        };
        let others = self.open.iter().chain(self.by_letter.get(&letter).into_iter().flatten());
        [plain].into_iter().chain(others.copied().filter(fits))
    }
}
