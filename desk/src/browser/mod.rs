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
mod patching;
mod pointer;
mod state;
mod storage;
mod sync;
mod tooling;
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
    match state::peek(|state| state.schema.kind) {
        goldlens_model::LayerKind::Entities => {
            pointer::listen();
            painter::watch();
        }
        _ => tooling::listen(),
    }
    sync::start();
}
