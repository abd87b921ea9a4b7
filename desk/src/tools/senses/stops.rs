//! The places that the cursor stops at: every word, and each phrase or morpheme that has an offer or an answer.

use goldlens_drawing::morphology::spans_on;
use goldlens_drawing::senses::is_outside_inventory;
use goldlens_model::{Entry, Range, Span, Word};

use crate::editor::Editor;

/// A word, a phrase or a morpheme.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Target {
    pub range: Range,
    pub morpheme: Option<u16>,
}

pub struct Stop<'a> {
    pub target: Target,
    /// The token where it starts.
    pub token: Range,
    pub entries: &'a [Entry],
    pub answer: Option<&'a Span>,
    /// Whether it has an offer that nothing has dealt with.
    pub is_open: bool,
}

impl Target {
    pub fn of(span: &Span) -> Target {
        Target { range: span.range(), morpheme: span.morpheme }
    }

    pub fn whole(range: Range) -> Target {
        Target { range, morpheme: None }
    }

    pub fn answer(self, editor: &Editor) -> Option<&Span> {
        spans_on(editor.spans(), self.range).iter().find(|span| Target::of(span) == self)
    }

    pub fn entries(self, editor: &Editor) -> &[Entry] {
        let mut offers = editor.task.senses.iter();
        let offer = offers.find(|offer| (offer.range, offer.morpheme) == (self.range, self.morpheme));
        offer.map_or(&[], |offer| &offer.entries)
    }

    fn covers(self, other: Target) -> bool {
        self.morpheme.is_none() && self.range.contains(other.range)
    }

    fn order(self) -> (i32, i32, Option<u16>) {
        (self.range.start.0, -self.range.end.0, self.morpheme)
    }
}

/// In reading order, a phrase before its words. The `cursor` is always among them.
pub fn stops<'a>(editor: &'a Editor, words: &[Word], cursor: Target) -> Vec<Stop<'a>> {
    let (spans, mut offers, mut stops) = (editor.spans(), &editor.task.senses[..], Vec::<Stop>::new());
    let longest = spans.iter().map(|span| span.end.0 - span.start.0).max().unwrap_or(0);
    // A phrase's sense answers for its words, and an answer on one of them says that it is no phrase here.
    let is_dealt_with = |target: Target| {
        let near = spans_on(spans, Range::new(target.range.start.0 - longest, target.range.end.0));
        let settles = |span: &Span| {
            target.covers(Target::of(span)) || Target::of(span).covers(target) && !is_outside_inventory(span)
        };
        near.iter().any(|span| Target::of(span) == target || settles(span))
    };
    for words in words.chunk_by(|a, b| a.range == b.range) {
        let (token, first) = (words[0].range, stops.len());
        let here;
        (here, offers) =
            offers.split_at(offers.iter().take_while(|offer| offer.range.start < token.end).count());
        let mut wanted: Vec<(Target, &[Entry])> = Vec::new();
        for offer in here {
            wanted.push((Target { range: offer.range, morpheme: offer.morpheme }, &offer.entries));
        }
        for span in spans_on(spans, token) {
            wanted.push((Target::of(span), &[]));
        }
        if words.len() > 1 || wanted.iter().all(|(target, _)| target.range != token) {
            for word in words {
                wanted.push((Target { range: token, morpheme: word.part }, &[]));
            }
        }
        if (token.start..token.end).contains(&cursor.range.start) {
            wanted.push((cursor, &[]));
        }
        for (target, entries) in wanted {
            let at =
                first + stops[first..].iter().take_while(|stop| stop.target.order() < target.order()).count();
            if stops.get(at).is_none_or(|stop| stop.target != target) {
                let is_open = !entries.is_empty() && !is_dealt_with(target);
                stops.insert(at, Stop { target, token, entries, answer: target.answer(editor), is_open });
            }
        }
    }
    stops
}
