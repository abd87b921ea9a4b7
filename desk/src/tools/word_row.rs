//! What the tools that work on a sentence's numbered words share: names, arrows, the scene, and the list of keys.

use goldlens_drawing::{Element, Scene, element};
use goldlens_model::{IndexedText, Range, Word};

use crate::editor::Editor;
use crate::keys::Press;

pub fn with_scene<T>(editor: &Editor, words: &[Word], draw: impl FnOnce(&Scene) -> T) -> T {
    let text = IndexedText::new(&editor.task.text);
    let (schema, annotation) = (&editor.schema, editor.annotation());
    draw(&Scene { schema, text: &text, range: text.range(), words, annotation, stressed: &[] })
}

/// The number in a name such as `w3`, if it is below `count`.
pub fn number_in(name: &str, prefix: &str, count: usize) -> Option<usize> {
    name.strip_prefix(prefix)?.parse().ok().filter(|&number| number < count)
}

/// The first word that does not end before `range` starts.
pub fn word_at(words: &[Word], range: Range) -> usize {
    words.partition_point(|word| word.range.end <= range.start).min(words.len().saturating_sub(1))
}

/// Where ←, →, Home or End leads from a word.
pub fn after_arrow(editor: &Editor, words: &[Word], from: usize, press: Press) -> Option<usize> {
    let is_forward = match press.name() {
        "Home" => return Some(0),
        "End" => return Some(words.len() - 1),
        name @ ("ArrowLeft" | "ArrowRight") => {
            (name == "ArrowLeft") == with_scene(editor, words, |scene| scene.is_right_to_left())
        }
        _ => return None,
    };
    Some(if is_forward { (from + 1).min(words.len() - 1) } else { from.saturating_sub(1) })
}

pub fn key_panel((title, keys): (&str, &[(&str, &str)])) -> Element {
    let mut body = element("div", "body").set("tabindex", &0);
    for (names, about) in keys {
        let names = names.split(' ').map(|name| element("kbd", "").text(name)).collect();
        body = body.child(element("p", "").child(element("span", "").children(names)).text(about));
    }
    element("section", "panel key-panel")
        .set("aria-label", &title)
        .child(element("h2", "").text(title))
        .child(body)
}
