//! Stub.

use crate::{Element, Scene, element};

pub fn picture(scene: &Scene) -> Element {
    element("p", "").text(scene.slice(scene.range))
}
