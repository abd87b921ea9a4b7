//! What the server has been asked about one task's mentions, and what it has said.

use goldlens_model::{Link, LinkOffer, LinkOffers, LinkQuery, Range, Span};

use crate::editor::Editor;

const CAPACITY: usize = 200;
/// The mentions on either side that go with a question.
const NEIGHBOURS: usize = 30;

#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub task: i64,
    pub range: Range,
    pub label: String,
    pub typed: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Asked,
    /// A slower search, which asks the remote knowledge bases, may find more.
    Partial,
    AskedRemotely,
    Done,
    Failed,
}

pub struct Answer {
    question: Question,
    pub offers: LinkOffers,
    pub progress: Progress,
}

#[derive(Default)]
pub struct Answers {
    entries: Vec<Answer>,
    /// Local and remote requests that are under way.
    pending: [usize; 2],
}

impl Question {
    pub fn about(editor: &Editor, span: &Span, typed: &str) -> Question {
        Question { task: editor.task.id, range: span.range(), label: span.label.clone(), typed: typed.into() }
    }

    pub fn query(&self, editor: &Editor, remote: bool) -> LinkQuery {
        let (Range { start, end }, all) = (self.range, editor.spans());
        let here = all.iter().take_while(|span| span.start < start).count();
        let mut spans = Vec::new();
        for span in &all[here.saturating_sub(NEIGHBOURS)..all.len().min(here + NEIGHBOURS + 1)] {
            if span.range() != self.range && !span.range().is_empty() {
                spans.push(Span::new(span.range(), span.label.clone()).linked(span.link.clone()));
            }
        }
        LinkQuery { start, end, label: self.label.clone(), typed: self.typed.clone(), spans, remote }
    }
}

impl Answers {
    pub fn to(&self, question: &Question) -> Option<&Answer> {
        self.entries.iter().find(|answer| answer.question == *question)
    }

    /// What any answer has said of this entity.
    pub fn about(&self, link: &Link) -> Option<&LinkOffer> {
        let find = |answer| Answer::offer_of(answer, link);
        self.entries.iter().find_map(find)
    }

    /// Says whether to send a request now, and whether a remote one. Few go at once, which leaves a browser's
    /// connections free for saving, and one is always kept for what the person is waiting for.
    pub fn begin(&mut self, question: &Question, is_awaited: bool, may_go_remote: bool) -> Option<bool> {
        let at = self.entries.iter().position(|answer| answer.question == *question);
        let remote = at.is_some();
        let is_due = at.is_none_or(|at| may_go_remote && self.entries[at].progress == Progress::Partial);
        let pending = &mut self.pending[usize::from(remote)];
        if !is_due || *pending > usize::from(is_awaited) {
            return None;
        }
        *pending += 1;
        match at {
            Some(at) => self.entries[at].progress = Progress::AskedRemotely,
            None => {
                let (question, offers) = (question.clone(), LinkOffers::default());
                self.entries.insert(0, Answer { question, offers, progress: Progress::Asked });
                self.entries.truncate(CAPACITY);
            }
        }
        Some(remote)
    }

    pub fn finish(&mut self, question: &Question, remote: bool, reply: Option<LinkOffers>) {
        self.pending[usize::from(remote)] -= 1;
        let awaited = if remote { Progress::AskedRemotely } else { Progress::Asked };
        let is_it = |answer: &&mut Answer| answer.question == *question && answer.progress == awaited;
        let Some(answer) = self.entries.iter_mut().find(is_it) else { return };
        answer.progress = match &reply {
            Some(offers) if offers.more && !remote => Progress::Partial,
            None if !remote => Progress::Failed,
            _ => Progress::Done,
        };
        match reply {
            Some(mut offers) => {
                offers.entities.append(&mut answer.offers.entities);
                offers.nil_clusters.append(&mut answer.offers.nil_clusters);
                answer.offers = offers;
            }
            None if remote => answer.offers.unavailable = vec!["The wider search".into()],
            None => {}
        }
    }

    /// Lets whoever did not answer be asked again.
    pub fn forgive(&mut self) {
        self.forget(&|answer| answer.progress == Progress::Failed);
        for answer in &mut self.entries {
            if answer.progress == Progress::Done && !answer.offers.unavailable.is_empty() {
                answer.progress = Progress::Partial;
            }
        }
    }

    /// A new link here bears on what the other mentions are likely to be.
    pub fn outdate_around(&mut self, range: Range) {
        self.forget(&|Answer { question, .. }| question.typed.is_empty() && question.range != range);
    }

    pub fn clear(&mut self) {
        self.entries.clear();
    }

    fn forget(&mut self, is_void: &dyn Fn(&Answer) -> bool) {
        self.entries.retain(|answer| !is_void(answer));
    }
}

impl Answer {
    pub fn is_final(&self) -> bool {
        matches!(self.progress, Progress::Done | Progress::Failed)
    }

    fn offer_of(&self, link: &Link) -> Option<&LinkOffer> {
        let address = link.expanded();
        self.offers.entities.iter().find(|offer| !offer.source.is_empty() && offer.link.expanded() == address)
    }
}
