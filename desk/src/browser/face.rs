//! The desk comes in three downloads, which keeps each within its budget. What only one of them needs is reached
//! through its `Face`, so that the linker leaves it out of the others.

use leptos::prelude::AnyView;
use web_sys::Event;

use super::state::{State, peek};
use super::{keyboard, linking, marking, painter, pointer, tooling, views};
use crate::editor::{Editor, Outcome};
use crate::keys::{Command, Press};
use crate::tools::{self, Tool};

pub type Region = fn(&State) -> Option<AnyView>;

pub struct Face {
    pub listen: fn(),
    /// After the views have followed the state.
    pub paint: fn(),
    pub open_tool: fn(&Editor) -> Option<Box<dyn Tool>>,
    /// Says whether it had a use for the key, which it may also tell the direction of the text.
    pub take_key: fn(&Event, &mut Press) -> bool,
    /// For the commands that are about mentions.
    pub mark: fn(&mut State, Command) -> Outcome,
    pub palette: Region,
    pub menu: Region,
    pub relations: Region,
    pub mentions: Region,
}

pub static MENTIONS: Face = Face {
    listen: || {
        keyboard::listen_for_links();
        linking::listen();
        pointer::listen();
        painter::watch();
    },
    paint: || {
        peek(linking::follow);
        peek(painter::paint);
        views::settle_focus();
        peek(linking::paint);
    },
    open_tool: |_| None,
    take_key: |_, press| {
        let target = peek(|state| state.editor()?.target()).unwrap_or_default();
        press.right_to_left = painter::with_page(|page| page.is_right_to_left_at(target.start));
        false
    },
    mark: marking::mark,
    palette: views::menu::palette,
    menu: views::menu::menu,
    relations: views::relations::relations,
    mentions: views::mentions::mentions,
};

pub static WORDS: Face = Face { open_tool: tools::open_for_words, ..WITH_A_TOOL };
pub static ANAPHORA: Face = Face {
    listen: || {
        linking::listen();
        tooling::listen();
    },
    paint: || {
        peek(linking::follow);
        (WITH_A_TOOL.paint)();
        peek(linking::paint);
    },
    open_tool: tools::open_for_anaphora,
    ..WITH_A_TOOL
};

const WITH_A_TOOL: Face = Face {
    listen: tooling::listen,
    paint: || {
        views::settle_focus();
        peek(tooling::paint);
    },
    open_tool: |_| None,
    take_key: |event, press| keyboard::offer_to_tool(event, *press),
    mark: |_, _| Ok(String::new()),
    palette: |_| None,
    menu: |_| None,
    relations: |_| None,
    mentions: |_| None,
};
