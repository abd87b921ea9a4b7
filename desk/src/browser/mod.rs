//! The desk in a browser. Input becomes commands, commands change the one `State`, and the page follows it.

mod api;
mod commands;
mod dom;
mod drawing;
mod figures;
mod geometry;
mod keyboard;
mod lookups;
mod painter;
mod pointer;
mod state;
mod storage;
mod sync;
mod views;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn start() {
    let Some(root) = dom::find("#desk") else { return };
    let Some(state) = state::State::from_page(&root) else {
        root.set_text_content(Some("The desk could not start. Reload the page."));
        return;
    };
    state::install(state);
    root.set_text_content(None);
    leptos::mount::mount_to(root, views::desk).forget();
    keyboard::listen();
    pointer::listen();
    painter::watch();
    sync::start();
}
