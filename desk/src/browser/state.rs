//! Everything that the desk knows, in one place. Views `read` it; a `write` makes them run again.

use std::cell::{Cell, RefCell, RefMut};

use goldlens_model::{Asking, NewLabelRequest, Range, Schema, Task, Waiting};
use leptos::prelude::*;
use web_sys::{HtmlElement, UrlSearchParams};

use super::api::Failure;
use super::dom::{self, url_escaped};
use super::face::Face;
use super::lookups::{self, Guidance};
use super::storage::LocalShelf;
use crate::editor::{Editor, Outcome};
use crate::json::from_json;
use crate::known_links::KnownLinks;
use crate::outbox::Outbox;
use crate::precedents::PrecedentCache;
use crate::relabelling::{self, Relabelling};
use crate::sitting::Sitting;

pub struct State {
    pub face: &'static Face,
    pub user: String,
    pub is_judge: bool,
    /// A judge or a manager.
    pub can_rule: bool,
    /// The address of the layer's page.
    pub home: String,
    pub layer_api: String,
    /// The one stage to ask for, if the address names one.
    pub stage: Option<String>,
    pub schema: Schema,
    pub outbox: Outbox<LocalShelf>,
    pub known_links: KnownLinks,
    pub sitting: Option<Sitting>,
    /// Counts the tasks that were opened, so that what was drawn for one is not kept for the next.
    pub opened: u32,
    /// Whether the sitting has edits that the browser has not stored yet.
    pub is_keep_due: bool,
    pub upcoming: Option<Task>,
    /// What will be in question when the upcoming task opens.
    pub upcoming_words: Vec<Range>,
    pub guidance: Guidance,
    pub precedents: PrecedentCache,
    /// Word about the labels, until it is dismissed.
    pub news: String,
    /// A task to open before going on with the stream.
    pub wanted: Option<i64>,
    /// The page to go to once everything is sent.
    pub destination: Option<String>,
    pub errand: Option<Errand>,
    pub waiting: Option<Waiting>,
    /// Why the server is out of reach.
    pub trouble: Option<Failure>,
    pub is_lease_lost: bool,
    /// Whether the server has acknowledged any work on this page.
    pub has_saved: bool,
    pub submitted: u32,
    pub clock: Clock,
    pub overlay: Overlay,
    /// The text in the menu's field, or that a dialog starts with.
    pub query: String,
    /// The row of the menu that Enter takes.
    pub highlighted: usize,
    pub outcome: Outcome,
    /// Whether the selection should be scrolled into view.
    pub follow: bool,
}

/// Moments, in milliseconds.
#[derive(Default)]
pub struct Clock {
    pub active: u64,
    pub renewed: u64,
    pub next_poll: u64,
    /// The first and the last edit since a draft was last sent.
    pub edited: Option<(u64, u64)>,
}

/// Ways of leaving a task, and requests, that need the server's answer first.
#[derive(Clone, Debug, PartialEq)]
pub enum Errand {
    Skip,
    Park(Asking),
    RequestLabel(NewLabelRequest),
    Pass,
    Revise,
    StopRevising,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlay {
    None,
    Labels,
    FindLabel,
    Link,
    Features,
    Relations,
    Question,
    Note,
    LabelRequest,
    Help,
}

impl Overlay {
    pub fn unless(self, closed: Overlay) -> Overlay {
        if self == closed { Overlay::None } else { self }
    }
}

thread_local! {
    static STATE: Cell<Option<&'static RefCell<State>>> = const { Cell::new(None) };
    static CHANGED: ArcTrigger = ArcTrigger::new();
    static IS_DRAW_DUE: Cell<bool> = const { Cell::new(false) };
}

pub fn install(state: State) {
    STATE.set(Some(Box::leak(Box::new(RefCell::new(state)))));
}

/// Looks at the state, or changes what no view shows.
pub fn peek<T>(look: impl FnOnce(&mut State) -> T) -> T {
    look(&mut borrow())
}

#[inline(never)]
fn borrow() -> RefMut<'static, State> {
    STATE.get().expect("the state is installed at the start").borrow_mut()
}

pub fn read<T>(look: fn(&State) -> T) -> T {
    CHANGED.with(|changed| changed.track());
    peek(|state| look(state))
}

pub fn write<T>(change: impl FnOnce(&mut State) -> T) -> T {
    redraw();
    peek(change)
}

pub fn redraw() {
    CHANGED.with(|changed| changed.notify());
    if !IS_DRAW_DUE.replace(true) {
        // Queued behind the views' own updates, so that it finds their elements in place.
        wasm_bindgen_futures::spawn_local(async {
            IS_DRAW_DUE.set(false);
            peek(|state| state.face.paint)();
            peek(lookups::catch_up);
        });
    }
}

impl State {
    pub fn from_page(root: &HtmlElement, face: &'static Face) -> Option<State> {
        let data = |name: &str| root.get_attribute(&format!("data-{name}"));
        let (user, project) = (data("user")?, data("project")?);
        let query = UrlSearchParams::new_with_str(&window().location().search().ok()?).ok()?;
        let shelf = LocalShelf::of(&user);
        let tab = format!("{}-{}", dom::now(), (js_sys::Math::random() * 1e9) as u32);
        let roles = data("role")?;
        let has_role = |wanted| roles.split(' ').any(|role| role == wanted);
        Some(State {
            face,
            is_judge: has_role("judge"),
            can_rule: has_role("judge") || has_role("manager"),
            home: data("home")?,
            layer_api: format!(
                "/api/v1/projects/{}/layers/{}",
                url_escaped(&project),
                url_escaped(&data("layer")?)
            ),
            stage: query.get("stage"),
            schema: from_json(&data("schema")?)?,
            known_links: KnownLinks::load(&shelf, &project),
            guidance: Guidance::remembered(&shelf),
            outbox: Outbox::new(shelf, tab),
            wanted: query.get("task").and_then(|id| id.parse().ok()),
            user,
            sitting: None,
            opened: 0,
            is_keep_due: false,
            upcoming: None,
            upcoming_words: Vec::new(),
            precedents: PrecedentCache::default(),
            news: String::new(),
            destination: None,
            errand: None,
            waiting: None,
            trouble: None,
            is_lease_lost: false,
            has_saved: false,
            submitted: 0,
            clock: Clock::default(),
            overlay: Overlay::None,
            query: String::new(),
            highlighted: 0,
            outcome: Ok(String::new()),
            follow: false,
        })
    }

    pub fn editor(&self) -> Option<&Editor> {
        self.sitting.as_ref().map(|sitting| &sitting.editor)
    }

    pub fn task_id(&self) -> Option<i64> {
        self.editor().map(|editor| editor.task.id)
    }

    /// The sitting, unless the person has gone on to another since `opened` was read.
    pub fn sitting_at(&mut self, opened: u32) -> Option<&mut Sitting> {
        self.sitting.as_mut().filter(|_| self.opened == opened)
    }

    pub fn open(&mut self, task: Task) {
        let (kept, text) = (self.outbox.adopt_draft(task.id), task.text.chars().take(300).collect());
        let mut sitting = Sitting::open(task, self.schema.clone(), kept);
        sitting.tool = (self.face.open_tool)(&sitting.editor);
        sitting.turn_tool_to_dispute();
        self.sitting = Some(sitting);
        self.opened += 1;
        (self.waiting, self.is_lease_lost, self.follow) = (None, false, true);
        if self.outcome.is_ok() {
            self.outcome = Ok(text);
        }
        self.keep_draft();
    }

    /// Brings all work in this tab up to a newer schema.
    pub fn follow_schema(&mut self, schema: Schema) {
        if schema.version <= self.schema.version {
            return;
        }
        if let Some(news) = relabelling::news(&self.schema, &schema) {
            self.news = format!("{} {news}", self.news).trim_start().into();
        }
        if let Some(task) = &mut self.upcoming {
            Relabelling::between(&self.schema, &schema).apply_to_task(task);
        }
        self.sitting.iter_mut().for_each(|sitting| sitting.follow(schema.clone()));
        self.precedents.expire();
        self.schema = schema;
    }

    pub fn has_news(&self) -> bool {
        !self.news.is_empty() || !self.guidance.changes.is_empty()
    }

    pub fn clear_news(&mut self) {
        self.news.clear();
        self.guidance.changes.clear();
    }

    pub fn keep_if_due(&mut self) {
        if self.is_keep_due {
            self.keep_draft();
        }
    }

    pub fn keep_draft(&mut self) {
        self.is_keep_due = false;
        if let Some(sitting) = &self.sitting {
            self.outbox.keep_draft(&sitting.keep());
        }
    }

    /// Leaves the task, and shows the prefetched one if it is there.
    pub fn advance(&mut self) {
        (self.sitting, self.errand, self.overlay, self.clock.next_poll) = (None, None, Overlay::None, 0);
        (self.clock.edited, self.is_keep_due) = (None, false);
        self.show_address(None);
        if let Some(task) = self.upcoming.take().filter(|task| !self.outbox.holds(task.id)) {
            self.open(task);
        }
    }

    /// Keeps the address true, so that a reload comes back to the same place.
    pub fn show_address(&self, task: Option<i64>) {
        let stage = self.stage.as_ref().map(|stage| format!("stage={}", url_escaped(stage)));
        let query =
            task.map(|id| format!("task={id}")).into_iter().chain(stage).collect::<Vec<_>>().join("&");
        let address = format!("{}/work{}{query}", self.home, if query.is_empty() { "" } else { "?" });
        // Browsers limit how often the history may be touched.
        if window().location().search().is_ok_and(|search| search.trim_start_matches('?') != query) {
            let _ = window().history().map(|history| {
                history.replace_state_with_url(&wasm_bindgen::JsValue::NULL, "", Some(&address))
            });
        }
    }

    pub fn is_refused(&self, task: i64) -> bool {
        self.outbox.reports().iter().any(|report| report.refused && report.task == task)
    }
}
