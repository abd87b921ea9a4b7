//! The page that the desk runs in.

use goldlens_workbench::{Actor, Layer};

use crate::view::*;
use crate::{Page, address};

pub fn page(layer: &Layer, user: &Actor) -> Page {
    let main = view! {
        <main
            id="desk"
            data-project=layer.project.clone()
            data-layer=layer.name.clone()
            data-user=user.name().to_owned()
            data-role=layer.roles.names().join(" ")
            data-schema=serde_json::to_string(&layer.schema).ok()
            data-home=address::home(layer)
        >
            <p class="muted">"Loading…"</p>
            <noscript>
                <p class="notice warning">"The desk needs JavaScript. Every other page works without it."</p>
            </noscript>
        </main>
    };
    Page::desk(layer, main.rendered())
}
