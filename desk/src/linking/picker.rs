//! The open picker. Its one rule is that nothing is taken unseen: once a list is answered or walked, replies
//! only add to its end, and a list that has only just arrived cannot be taken from.

use goldlens_model::{Link, LinkOffers, Span};

use super::Sources;
use super::answers::{Progress, Question};
use super::rows::{Row, Wish, add, rows};
use crate::editor::Editor;

/// The pauses in typing after which the server, and then the remote knowledge bases, are asked.
pub const PAUSES_MS: [u64; 2] = [100, 400];
/// A key that comes sooner than this after a list was on its way before the list could be read.
const REACTION_MS: u64 = 250;

pub struct Picker {
    /// The mentions that take the link, by index. The first is the one that is looked up.
    pub spans: Vec<usize>,
    pub mention: Span,
    pub typed: String,
    pub(super) wish: Wish,
    pub(super) rows: Vec<Row>,
    pub(super) highlighted: Option<usize>,
    /// The editor's edits and mentions at the opening, which `spans` depends on.
    version: (u32, usize),
    is_order_fixed: bool,
    typed_at: u64,
    arrived_at: u64,
}

impl Picker {
    /// The field starts with the present link, so that emptying it takes the link away.
    pub fn open(sources: Sources, spans: Vec<usize>) -> Picker {
        let all = sources.editor.spans();
        let link = spans.iter().find_map(|&span| all[span].link.clone());
        let mut picker = Picker {
            typed: link.as_ref().map_or("", Link::as_str).into(),
            mention: all[spans[0]].clone().linked(link.clone()),
            wish: Wish::Candidates(link),
            spans,
            rows: Vec::new(),
            highlighted: None,
            version: (sources.editor.edits(), all.len()),
            is_order_fixed: false,
            typed_at: 0,
            arrived_at: 0,
        };
        picker.update(sources, 0);
        picker
    }

    pub fn is_for(&self, editor: &Editor) -> bool {
        self.version == (editor.edits(), editor.spans().len())
    }

    pub fn is_waiting(&self) -> bool {
        self.highlighted.is_none()
    }

    pub fn question(&self, editor: &Editor) -> Question {
        Question::about(editor, &self.mention, self.wish.sought())
    }

    /// Whether the server may be asked by now, and whether the remote knowledge bases may.
    pub fn has_paused(&self, now: u64) -> [bool; 2] {
        let since = now.abs_diff(self.typed_at);
        [since >= PAUSES_MS[0], since >= PAUSES_MS[1] && !matches!(self.wish, Wish::Nil(_))]
    }

    pub fn type_in(&mut self, sources: Sources, typed: &str, now: u64) {
        let wish = Wish::of(typed, self.mention.link.is_some());
        self.typed = typed.into();
        if wish != self.wish {
            // The last candidates stay until the next come, so that the list does not flicker.
            if self.wish.is_definite() {
                self.rows.clear();
            }
            (self.wish, self.highlighted, self.is_order_fixed) = (wish, None, false);
            (self.typed_at, self.arrived_at) = (now, 0);
            self.update(sources, 0);
        }
    }

    /// Follows the answers. `now` is 0 where the person's own key is the cause.
    pub fn update(&mut self, sources: Sources, now: u64) {
        let answer = sources.answers.to(&self.question(sources.editor));
        let offers = answer.filter(|answer| answer.progress != Progress::Asked).map(|answer| &answer.offers);
        let fresh = rows(sources, &self.mention, &self.wish, offers.unwrap_or(&LinkOffers::default()));
        if self.is_order_fixed {
            fresh.into_iter().for_each(|row| add(&mut self.rows, row, true));
        } else if offers.is_some() || !fresh.is_empty() {
            (self.rows, self.is_order_fixed) = (fresh, offers.is_some());
            self.arrived_at = if offers.is_some() { now } else { 0 };
        }
        if self.highlighted.is_none()
            && !self.rows.is_empty()
            && (offers.is_some() || self.wish.is_definite())
        {
            (self.highlighted, self.arrived_at) = (Some(0), now);
        }
    }

    pub fn step(&mut self, is_down: bool) {
        let Some(last) = self.rows.len().checked_sub(1) else { return };
        self.is_order_fixed = true;
        self.highlighted = Some(match (self.highlighted, is_down) {
            (Some(row), true) if row < last => row + 1,
            (_, true) => 0,
            (Some(row @ 1..), false) => row - 1,
            (_, false) => last,
        });
    }

    /// The link of the row that was clicked, or else of the highlighted one. `None` takes the link away.
    pub fn choice(&self, clicked: Option<usize>, now: u64) -> Result<Option<Link>, &'static str> {
        let at = clicked.or(self.highlighted).filter(|&at| at < self.rows.len());
        match at {
            Some(0) if self.wish.is_definite() => Ok(self.rows[0].link.clone()),
            Some(_) if now.abs_diff(self.arrived_at) < REACTION_MS => {
                Err("The list has only just arrived. Check it, and choose again.")
            }
            Some(at) => Ok(self.rows[at].link.clone()),
            None if self.is_order_fixed => Err("There is nothing to take."),
            None => Err("Nothing was taken, since the list had not arrived."),
        }
    }
}
