//! Connects the link picker to the page and the server. Its requests go beside the queue in `sync`, since no
//! work waits for them.

use std::cell::{RefCell, RefMut};

use goldlens_drawing::Node;
use goldlens_model::{Link, LinkOffers, Span};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Event, HtmlInputElement, KeyboardEvent};

use super::api::{consult, parse, task_url};
use super::commands::act;
use super::dom::{self, now};
use super::keyboard::is_composing;
use super::patching::patch;
use super::placing::place_menu;
use super::state::{Overlay, State, redraw, write};
use crate::editor::{Editor, Outcome};
use crate::json::to_json;
use crate::linking::Sources;
use crate::linking::answers::{Answers, Question};
use crate::linking::picker::{PAUSES_MS, Picker};
use crate::tools::Input;

const PICKER: &str = ".link-picker";
const FIELD: &str = ".link-picker input";
/// What the field holds when it lists the NIL clusters.
pub const CLUSTERS: &str = "NIL:";
/// The most links of one task whose names are asked for.
const NAMED: usize = 60;

#[derive(Default)]
struct Linking {
    opened: u32,
    answers: Answers,
    picker: Option<Picker>,
    /// Whether the picker has yet to be given the focus.
    is_new: bool,
    drawing: Vec<Node>,
    /// The editor's edits when its links were last gone through for names.
    named_at: Option<u32>,
    unnamed: Vec<Span>,
}

thread_local! {
    static LINKING: &'static RefCell<Linking> = Box::leak(Box::default());
}

#[inline(never)]
fn linking() -> RefMut<'static, Linking> {
    LINKING.with(|linking| *linking).borrow_mut()
}

fn sources<'a>(state: &'a State, answers: &'a Answers) -> Option<Sources<'a>> {
    Some(Sources { editor: state.editor()?, known: &state.known_links, answers })
}

pub fn listen() {
    dom::on("keydown", on_key);
    dom::on("input", |event| {
        if dom::target_in(&event, FIELD).is_some() {
            respond("type");
        }
    });
    // The field keeps the focus.
    dom::on("mousedown", |event| {
        if dom::target_in(&event, PICKER).is_some() && dom::target_in(&event, FIELD).is_none() {
            event.prevent_default();
        }
    });
    dom::on("pointerdown", |event| {
        let is_beside = dom::target_in(&event, "body").is_some() && dom::target_in(&event, PICKER).is_none();
        if is_beside && linking().picker.is_some() {
            respond("Escape");
        }
    });
    dom::on("click", |event| {
        if let Some(name) = dom::target_in(&event, "[data-pick]").and_then(|it| it.get_attribute("data-pick"))
        {
            respond(&name);
        }
    });
}

fn on_key(event: Event) {
    let press = event.dyn_ref::<KeyboardEvent>().filter(|_| dom::target_in(&event, FIELD).is_some());
    let Some(press) = press.filter(|press| !is_composing(press)) else { return };
    match press.key().as_str() {
        "Enter" if press.repeat() => {}
        "Enter" if press.shift_key() => respond("nil"),
        "Enter" if press.ctrl_key() || press.meta_key() => {
            dom::find(".link-picker .highlighted a").inspect(|page| page.click());
        }
        key @ ("Enter" | "Escape" | "Tab" | "ArrowDown" | "ArrowUp") => respond(key),
        _ => return,
    }
    event.prevent_default();
}

/// To a key, a button, or a row's number.
fn respond(name: &str) {
    act(&|state| {
        state.follow = false;
        let Linking { answers, picker, .. } = &mut *linking();
        let picker = picker.as_mut().ok_or("")?;
        let link = match name {
            "unlink" => None,
            "Escape" | "Tab" => {
                state.overlay = state.overlay.unless(Overlay::Link);
                return Ok(String::new());
            }
            "ArrowDown" | "ArrowUp" => {
                picker.step(name == "ArrowDown");
                return Ok(String::new());
            }
            "type" | "nil" => {
                let typed = if name == "nil" { CLUSTERS.into() } else { dom::value(FIELD) };
                picker.type_in(sources(state, answers).ok_or("")?, &typed, now());
                wake_after_pauses();
                return Ok(String::new());
            }
            _ => picker.choice(name.parse().ok(), now())?,
        };
        let said = give_link(state, &picker.spans, link)?;
        answers.outdate_around(picker.mention.range());
        Ok(said)
    });
}

fn wake_after_pauses() {
    for pause in PAUSES_MS {
        spawn_local(async move {
            // Browsers round their clocks.
            dom::sleep(pause as i32 + 20).await;
            redraw();
        });
    }
}

/// Links mentions, of which only a tool has several, and remembers the link for the words of the first.
pub fn give_link(state: &mut State, spans: &[usize], link: Option<Link>) -> Outcome {
    let sitting = state.sitting.as_mut().ok_or("")?;
    let words = sitting.editor.words(&sitting.editor.spans()[spans[0]]);
    let by_tool = sitting.give(Input::Link { spans, link: link.as_ref() });
    let said = by_tool.unwrap_or_else(|| sitting.editor.link(link.clone()))?;
    if let Some(link) = link.filter(|link| *link != Link::nil()) {
        let name = sitting.editor.names.learnt(&link);
        state.known_links.remember(&mut state.outbox.shelf, words, link, name);
    }
    state.overlay = Overlay::None;
    Ok(said)
}

/// The name of the gold's NIL cluster that a mention most likely belongs to.
pub fn likely_cluster(editor: &Editor, span: &Span) -> Option<String> {
    Some(linking().answers.to(&Question::about(editor, span, ""))?.offers.nil_clusters.first()?.name.clone())
}

/// Opens or closes the picker, and asks for what it needs or soon may.
pub fn follow(state: &mut State) {
    let linking = &mut *linking();
    if std::mem::replace(&mut linking.opened, state.opened) != state.opened {
        (linking.picker, linking.named_at) = (None, None);
        linking.answers.clear();
        linking.unnamed.clear();
    }
    linking.recall_names(state);
    let wanted = state.sitting.as_mut().map(|sitting| std::mem::take(&mut sitting.editor.to_link));
    if let Some(spans) = wanted.filter(|spans| !spans.is_empty()) {
        linking.answers.forgive();
        linking.is_new = true;
        linking.picker = sources(state, &linking.answers).map(|sources| {
            let mut picker = Picker::open(sources, spans);
            if state.overlay == Overlay::Link && !state.query.is_empty() {
                picker.type_in(sources, &state.query, 0);
            }
            picker
        });
        state.overlay = Overlay::Link;
    }
    let is_open = |picker: &Picker| state.editor().is_some_and(|editor| picker.is_for(editor));
    if state.overlay != Overlay::Link || !linking.picker.as_ref().is_some_and(is_open) {
        (linking.picker, state.overlay) = (None, state.overlay.unless(Overlay::Link));
    }
    if let Some(editor) = state.editor().filter(|editor| editor.schema.links) {
        linking.ask(editor);
    }
}

impl Linking {
    /// Gives new links the names that the person knows them by, and notes the ids among the rest.
    fn recall_names(&mut self, state: &mut State) {
        let Some(editor) = state.sitting.as_mut().map(|sitting| &mut sitting.editor) else { return };
        if self.named_at.replace(editor.edits()) == Some(editor.edits()) {
            return;
        }
        let mut names = std::mem::take(&mut editor.names);
        let mut meet = |spans: &[Span]| {
            for span in spans {
                let Some(link) = span.link.as_ref().filter(|link| !names.has_met(link)) else { continue };
                let name = state.known_links.name(link);
                names.learn(link, name.unwrap_or_default());
                let is_id = || !link.is_nil() && link.short_name().bytes().any(|byte| byte.is_ascii_digit());
                if name.is_some() {
                    redraw();
                } else if self.unnamed.len() < NAMED && is_id() {
                    self.unnamed.push(span.clone());
                }
            }
        };
        meet(editor.spans());
        meet(&editor.suggestions.spans);
        editor.task.versions.iter().for_each(|version| meet(&version.spans));
        editor.names = names;
    }

    fn ask(&mut self, editor: &Editor) {
        let answers = &mut self.answers;
        if let Some(picker) = &self.picker {
            if let [true, may_go_remote] = picker.has_paused(now()) {
                send(answers, editor, picker.question(editor), true, may_go_remote);
            }
        } else if let Some(span) = editor.next_to_link() {
            send(answers, editor, Question::about(editor, span, ""), false, span.link.is_none());
        }
        while let Some(span @ Span { link: Some(link), .. }) = self.unnamed.first() {
            let question = Question::about(editor, span, link.as_str());
            if editor.names.learnt(link).is_none() && !answers.to(&question).is_some_and(|it| it.is_final()) {
                return send(answers, editor, question, false, true);
            }
            self.unnamed.remove(0);
        }
    }
}

fn send(answers: &mut Answers, editor: &Editor, question: Question, is_awaited: bool, may_go_remote: bool) {
    let Some(remote) = answers.begin(&question, is_awaited, may_go_remote) else { return };
    let body = to_json(&question.query(editor, remote));
    spawn_local(async move {
        let patience = if remote { 15_000 } else { 6_000 };
        let reply = consult(task_url(question.task, "/candidates"), body, patience).await;
        let reply = reply.and_then(|reply| parse::<LinkOffers>(&reply)).ok();
        write(|state| {
            let Linking { answers, picker, .. } = &mut *linking();
            if let (Some(sitting), Some(offers)) = (&mut state.sitting, &reply) {
                sitting.editor.names.learn_from(offers, &question.typed);
            }
            answers.finish(&question, remote, reply);
            if let (Some(picker), Some(sources)) = (picker, sources(state, answers)) {
                let was_waiting = picker.is_waiting();
                picker.update(sources, now());
                // The list is here, so word that it was not is out of date.
                if was_waiting && !picker.is_waiting() && state.outcome.is_err() {
                    state.outcome = Ok(String::new());
                }
            }
        });
    });
}

pub fn paint(state: &mut State) {
    let Some(slot) = dom::find(".link-slot") else { return };
    let (drawing, typed, is_new) = {
        let Linking { answers, picker, is_new, .. } = &mut *linking();
        let refusal = state.outcome.as_ref().err().map_or("", String::as_str);
        let drawn =
            picker.as_ref().zip(sources(state, answers)).map(|(it, sources)| it.draw(sources, refusal));
        let typed = picker.as_ref().map(|picker| picker.typed.clone()).unwrap_or_default();
        (Vec::from_iter(drawn.map(Node::Element)), typed, std::mem::take(is_new))
    };
    let old = std::mem::take(&mut linking().drawing);
    let highlighted = || dom::find(FIELD)?.get_attribute("aria-activedescendant");
    let was_highlighted = highlighted();
    patch(&slot, &old, &drawing);
    let has_changed = old != drawing || is_new;
    linking().drawing = drawing;
    let (Some(picker), Some(field)) = (dom::find(PICKER), dom::find(FIELD)) else { return };
    let field: HtmlInputElement = field.unchecked_into();
    // Setting it needlessly would end what an input method is composing.
    if field.value() != typed {
        field.set_value(&typed);
    }
    if is_new {
        dom::focus(FIELD);
        (typed != CLUSTERS).then(|| field.select());
    }
    let has_moved_on = is_new || highlighted() != was_highlighted;
    if has_changed {
        place_menu();
        // Rows that are only added must not move the page under the pointer.
        if has_moved_on || picker.matches(":hover") != Ok(true) {
            dom::reveal(&picker);
        }
    }
    if has_moved_on {
        dom::find(".link-picker .highlighted").inspect(|row| dom::reveal(row));
    }
}
