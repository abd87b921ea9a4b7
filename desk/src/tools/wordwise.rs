//! What the tools that go from word to word have in common.

use goldlens_drawing::{Element, Scene, element, runs_right_to_left};
use goldlens_model::{Annotation, Dispute, IndexedText, Range, Span};

use crate::adjudication::{says_the_same, version_name};
use crate::editor::{Editor, Outcome};
use crate::keys::Press;

pub fn with_scene(editor: &Editor, draw: &dyn Fn(&Scene) -> Element) -> Element {
    let (text, annotation) = (&IndexedText::new(&editor.task.text), editor.annotation());
    let words = &editor.task.words(annotation);
    draw(&Scene { schema: &editor.schema, text, range: text.range(), words, annotation, stressed: &[] })
}

/// Whether an arrow across goes forward in the text.
pub fn is_forward(editor: &Editor, press: Press) -> bool {
    (press.name() == "ArrowLeft") == runs_right_to_left(&editor.task.text)
}

/// The neighbour of `at` among `count`, wrapping round.
pub fn turn(at: usize, count: usize, forward: bool) -> usize {
    (at + if forward { 1 } else { count.max(1) - 1 }) % count.max(1)
}

pub fn text(tag: &'static str, class: &str, text: &str) -> Element {
    element(tag, class).text(text)
}

/// Each has a key, so Tab passes it by.
pub fn pressable(class: &str, name: &str) -> Element {
    element("button", class).set("type", &"button").set("tabindex", &"-1").set("data-name", &name)
}

pub fn button(name: &str, caption: &str, key: &str) -> Element {
    pressable("button quiet", name).text(caption).child(text("kbd", "", key))
}

/// `described_by` is the id of what explains it.
pub fn field(name: &str, label: &str, value: &str, described_by: &str) -> Element {
    element("input", "")
        .set("data-field", &name)
        .set("aria-label", &label)
        .set("aria-describedby", &described_by)
        .set("value", &value)
        .set("dir", &"auto")
        .set("autocomplete", &"off")
        .set("autocapitalize", &"off")
        .set("spellcheck", &"false")
}

/// Keys, each with what it does.
pub fn hints(hints: &[(&str, &str)]) -> Element {
    let mut line = element("p", "wordwise-hints hint");
    for (key, does) in hints {
        line = line.child(element("span", "").child(text("kbd", "", key)).text(does));
    }
    line
}

/// Whether the dispute on show is over this token, and whether an open one is.
pub fn disputed(editor: &Editor, token: Range) -> (bool, bool) {
    let Some(review) = &editor.review else { return (false, false) };
    let mut disputes = review.diff.disputes.iter().zip(&editor.work().decided);
    let is_open = disputes.any(|(dispute, decided)| !decided && dispute.range.overlaps(token));
    (review.dispute().is_some_and(|dispute| dispute.range.overlaps(token)), is_open)
}

pub fn with_dispute_marks(editor: &Editor, token: Range, cell: Element) -> Element {
    let (is_on_show, is_open) = disputed(editor, token);
    cell.class_if(is_open, "in-dispute").class_if(is_on_show, "on-show")
}

/// The options of the dispute on show, each under its letter, if it starts in this token.
pub fn versions(editor: &Editor, token: Range, draw: &dyn Fn(&[Span]) -> Element) -> Vec<Element> {
    let starts_here = |dispute: &&Dispute| (token.start..token.end).contains(&dispute.range.start);
    let options: &[Annotation] = editor.dispute().filter(starts_here).map_or(&[], |dispute| &dispute.options);
    let mut versions = Vec::new();
    for (version, option) in options.iter().enumerate() {
        if !options[..version].iter().any(|earlier| says_the_same(earlier, option)) {
            let said = if option.is_empty() { text("span", "muted", "nothing") } else { draw(&option.spans) };
            let name = text("span", "wordwise-letter", &version_name(version));
            versions.push(element("div", "wordwise-version").child(name).child(said));
        }
    }
    versions
}

/// After an answer of the judge's own, shows the next open dispute, and gives its words.
pub fn next_dispute(editor: &mut Editor, answered: Range) -> Option<Range> {
    let review = editor.review.as_ref().filter(|_| disputed(editor, answered).0)?;
    let (at, open) = (review.at, review.next_open(editor.work())?);
    editor.show_dispute(open).ok()?;
    editor.review.as_mut()?.just_decided = Some(at).filter(|&at| at != open);
    Some(editor.dispute()?.range)
}

/// Used, with nothing to announce.
pub fn quietly() -> Outcome {
    Ok(String::new())
}

pub fn panel(title: &str, content: Vec<Element>) -> Element {
    let body = element("div", "body").set("tabindex", &"0").children(content);
    element("section", "panel").set("aria-label", &title).child(text("h2", "", title)).child(body)
}
