//! Selecting with a mouse, a pen or a finger.

use std::cell::Cell;

use goldlens_model::Range;
use wasm_bindgen::JsCast;
use web_sys::{Event, MouseEvent};

use super::commands::{act, show};
use super::figures::{mention_name, suggestion_name};
use super::state::{Overlay, State, peek};
use super::{dom, painter};
use crate::editor::{Editor, Outcome};
use crate::passage::Grain;
use crate::selection::Selection;

#[derive(Clone, Copy)]
struct Gesture {
    /// The task that it began on.
    opened: u32,
    origin: (i32, i32),
    /// The character that stays put.
    anchor: Range,
    hold: Hold,
    has_moved: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Hold {
    Text,
    /// The margin, or the empty end of a line.
    Blank,
    Label(usize),
    Suggestion(usize),
    /// An edge of the selection.
    Edge,
}

/// Pixels that a press may wander and still be a click.
const SLACK: i32 = 4;
/// Pixels from the nearest character past which a press is on nothing.
const REACH: i32 = 12;

thread_local! {
    static GESTURE: Cell<Option<Gesture>> = const { Cell::new(None) };
}

pub fn listen() {
    dom::on("pointerdown", |event| on_press(&event).unwrap_or_default());
    dom::on("pointermove", |event| on_move(&event).unwrap_or_default());
    dom::on("pointerup", |event| on_release(&event).unwrap_or_default());
    // The browser has taken the gesture for scrolling.
    dom::on("pointercancel", |_| {
        if GESTURE.take().is_some_and(|gesture| gesture.has_moved) {
            gesture_step(
                &|editor| {
                    editor.deselect();
                    Ok(String::new())
                },
                Overlay::None,
            );
        }
    });
    dom::on("dblclick", |event| {
        let is_on_text =
            dom::target_in(&event, ".passage").is_some() && dom::target_in(&event, ".tag").is_none();
        if let Some((character, 0..REACH)) = is_on_text.then(|| character_under(&event)).flatten() {
            gesture_step(&|editor| select(editor, character, grain(&event)), Overlay::Labels);
        }
    });
}

fn on_press(event: &Event) -> Option<()> {
    let mouse: &MouseEvent = event.unchecked_ref();
    if dom::target_in(event, ".passage").is_none() || mouse.button() != 0 {
        let has_menu = peek(|state| {
            matches!(
                state.overlay,
                Overlay::Labels | Overlay::FindLabel | Overlay::Features | Overlay::Relations
            )
        });
        if has_menu && dom::target_in(event, ".menu, button").is_none() {
            gesture_step(&|_| Ok(String::new()), Overlay::None);
        }
        return None;
    }
    let (character, distance) = character_under(event)?;
    let named = dom::target_in(event, ".mark").and_then(|mark| mark.get_attribute("data-name"));
    let gesture = peek(|state| {
        let editor = state.editor()?;
        let selected =
            editor.selection.map_or(&[][..], |at| editor.passage.steps_in(at.range, Grain::Character));
        let labelled = named.and_then(|name| {
            let mention = editor.spans().iter().position(|span| mention_name(span) == name);
            let suggestion = editor.open_suggestions().find(|(index, _)| suggestion_name(*index) == name);
            mention.map(Hold::Label).or(suggestion.map(|(index, _)| Hold::Suggestion(index)))
        });
        let (anchor, hold) = match (dom::target_in(event, ".grip"), labelled) {
            (Some(grip), _) if grip.class_list().contains("start") => (*selected.last()?, Hold::Edge),
            (Some(_), _) => (*selected.first()?, Hold::Edge),
            (_, Some(hold)) => (character, hold),
            _ => (character, if distance < REACH { Hold::Text } else { Hold::Blank }),
        };
        // Shift and a click extends the selection, as in any editor.
        let extended = editor.selection.filter(|_| mouse.shift_key()).map(|selection| selection.range);
        let (origin, has_moved) = ((mouse.client_x(), mouse.client_y()), extended.is_some());
        let (anchor, hold) = extended.map_or((anchor, hold), |range| (range, Hold::Edge));
        Some(Gesture { opened: state.opened, origin, anchor, hold, has_moved })
    });
    GESTURE.set(gesture);
    on_move(event)
}

fn on_move(event: &Event) -> Option<()> {
    let (gesture, mouse): (Gesture, &MouseEvent) = (live_gesture()?, event.unchecked_ref());
    let distance =
        (mouse.client_x() - gesture.origin.0).abs().max((mouse.client_y() - gesture.origin.1).abs());
    if !gesture.has_moved && distance <= SLACK {
        return None;
    }
    GESTURE.set(Some(Gesture { has_moved: true, ..gesture }));
    let (character, _) = character_under(event)?;
    let (range, shown) = peek(|state| {
        let editor = state.editor()?;
        let range = match gesture.hold {
            // The other edge stays where it is, even inside a word.
            Hold::Edge => gesture.anchor.union(editor.passage.snap(character, grain(event))?),
            _ => editor.passage.snap(gesture.anchor.union(character), grain(event))?,
        };
        Some((range, editor.selection.map(|selection| selection.range)))
    })?;
    if shown != Some(range) || !gesture.has_moved {
        let preview = |editor: &mut Editor| {
            editor.selection = Some(Selection::of(range));
            editor.focus.take_if(|_| gesture.hold != Hold::Edge);
            Ok(String::new())
        };
        gesture_step(&preview, Overlay::None);
    }
    Some(())
}

fn on_release(event: &Event) -> Option<()> {
    let gesture = live_gesture();
    GESTURE.set(None);
    let Gesture { anchor, hold, has_moved, .. } = gesture?;
    let is_resizing = hold == Hold::Edge && peek(|state| state.editor()?.focus).is_some();
    let finish =
        |editor: &mut Editor| match (hold, editor.selection.filter(|_| has_moved || hold == Hold::Edge)) {
            (_, Some(Selection { range, .. })) => match editor.focus {
                Some(index) => editor.resize(index, range),
                None => Ok(editor.select(range)),
            },
            (Hold::Label(index), _) => Ok(editor.focus_on(index)),
            (Hold::Suggestion(index), _) => Ok(editor.show_suggestion(index)),
            (Hold::Blank, _) => {
                editor.deselect();
                Ok(String::new())
            }
            _ => click(editor, anchor, grain(event)),
        };
    let is_done = is_resizing || (hold == Hold::Blank && !has_moved);
    gesture_step(&finish, if is_done { Overlay::None } else { Overlay::Labels });
    Some(())
}

fn gesture_step(step: &dyn Fn(&mut Editor) -> Outcome, overlay: Overlay) {
    act(&|state: &mut State| {
        show(state, overlay)?;
        // The page must hold still under the pointer.
        state.follow = false;
        step(&mut state.sitting.as_mut().ok_or("")?.editor)
    });
}

fn live_gesture() -> Option<Gesture> {
    GESTURE.get().filter(|gesture| peek(|state| state.sitting_at(gesture.opened).is_some()))
}

/// Takes the innermost mention there, or else the innermost suggestion, or else the word.
fn click(editor: &mut Editor, character: Range, grain: Grain) -> Outcome {
    let mention = editor.spans().iter().rposition(|span| span.range().contains(character));
    let suggestion = editor.open_suggestions().rfind(|(_, span)| span.range().contains(character));
    match (grain, mention, suggestion.map(|(index, _)| index)) {
        (Grain::Word, Some(index), _) => Ok(editor.focus_on(index)),
        (Grain::Word, _, Some(index)) => Ok(editor.show_suggestion(index)),
        _ => select(editor, character, grain),
    }
}

fn select(editor: &mut Editor, character: Range, grain: Grain) -> Outcome {
    Ok(editor.select(editor.passage.snap(character, grain).ok_or("")?))
}

fn grain(event: &Event) -> Grain {
    if event.unchecked_ref::<MouseEvent>().alt_key() { Grain::Character } else { Grain::Word }
}

fn character_under(event: &Event) -> Option<(Range, i32)> {
    let mouse: &MouseEvent = event.unchecked_ref();
    let (x, y) = (f64::from(mouse.client_x()), f64::from(mouse.client_y()));
    peek(|state| painter::with_page(|page| page.character_at(&state.editor()?.passage, x, y)))
}
