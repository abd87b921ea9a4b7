//! The desk in a browser. Input becomes commands, commands change the one `State`, and the page follows it.

mod api;
mod commands;
mod dom;
mod drawing;
pub mod face;
mod figures;
mod geometry;
mod keyboard;
mod linking;
mod lookups;
mod marking;
mod painter;
mod patching;
mod placing;
mod pointer;
mod state;
mod storage;
mod sync;
mod tooling;
mod views;

pub fn start(face: &'static face::Face) {
    let Some(root) = dom::find("#desk") else { return };
    let Some(state) = state::State::from_page(&root, face) else {
        root.set_text_content(Some("The desk could not start. Reload the page."));
        return;
    };
    state::install(state);
    root.set_text_content(None);
    leptos::mount::mount_to(root, || views::desk(face)).forget();
    keyboard::listen();
    (face.listen)();
    sync::start();
}
