//! What the tools for trees and roles share: names, arrows, the walk through disputes, and the list of keys.

use goldlens_drawing::{Element, element};
use goldlens_model::{Range, Word};

use super::Tool;
use super::wordwise::{is_forward, next_dispute, panel, text};
use crate::adjudication::version_name;
use crate::editor::Editor;
use crate::keys::Press;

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
    Some(match press.name() {
        "Home" => 0,
        "End" => words.len() - 1,
        "ArrowLeft" | "ArrowRight" if is_forward(editor, press) => (from + 1).min(words.len() - 1),
        "ArrowLeft" | "ArrowRight" => from.saturating_sub(1),
        _ => return None,
    })
}

/// After an answer to the dispute on show, takes the tool to the next open one, and says what that is about.
pub fn turn_to_open_dispute(tool: &mut dyn Tool, editor: &mut Editor) -> Option<String> {
    next_dispute(editor, tool.place(editor)?)?;
    let dispute = editor.dispute()?;
    tool.show_dispute(editor, dispute);
    let mut said = format!(". {} open. {}", editor.undecided(), tool.question(editor, dispute));
    for (version, option) in dispute.options.iter().enumerate() {
        said += &format!(" {}, {}.", version_name(version), tool.describe(editor, dispute, option));
    }
    Some(said)
}

/// The start of a row of controls, which says what they are about.
pub fn word_bar(about: &str) -> Element {
    element("div", "word-bar").child(text("span", "about", about))
}

pub fn key_panel((title, keys): (&str, &[(&str, &str)])) -> Element {
    let row = |(names, about): &(&str, &str)| {
        let names = names.split(' ').map(|name| text("kbd", "", name)).collect();
        element("p", "").child(element("span", "").children(names)).text(about)
    };
    panel(title, keys.iter().map(row).collect()).class_if(true, "key-panel")
}
