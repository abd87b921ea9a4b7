//! What differs between two versions, as HTML with `ins` and `del`.

use std::time::Instant;

use goldlens_model::{Quotation, Schema};
use similar::{Algorithm, DiffTag, TextDiff};

use super::examples::StoredExample;
use super::markdown::escaped;
use super::versions::Wording;

/// Words and spaces that are kept on each side of a change.
const CONTEXT: usize = 16;

pub(super) fn of_wording(schema: &Schema, old: &Wording, new: &Wording, deadline: Instant) -> String {
    let help = schema
        .labels
        .iter()
        .map(|label| (format!("Help for {}", label.name), old.help_for(label.id), new.help_for(label.id)));
    let parts = [("Rules".to_owned(), old.text.as_str(), new.text.as_str())].into_iter().chain(help);
    let changed = parts.filter(|(_, old, new)| old != new);
    changed.map(|(title, old, new)| titled(&title, passages(old, new, deadline))).collect()
}

/// `examples` are those that may be shown.
pub(super) fn of_examples(schema: &Schema, examples: &[StoredExample], from: u32, to: u32) -> String {
    let describe = |example: &StoredExample| {
        let (verb, tag) = if example.is_in(to) { ("New", "ins") } else { ("Removed", "del") };
        let title = match example.label_in(schema) {
            Some(label) => format!("{verb} example of {}", label.name),
            None => format!("{verb} example of what is not marked"),
        };
        let Quotation { before, words, after } = &example.quotation;
        let [before, words, after] = [before, words, after].map(|text| escaped(text));
        let note = Some(&example.note).filter(|note| !note.is_empty());
        let note = note.map(|note| format!(" — {}", escaped(note))).unwrap_or_default();
        titled(&title, vec![format!("<{tag}>{before}<b>{words}</b>{after}{note}</{tag}>")])
    };
    examples.iter().filter(|example| example.is_in(from) != example.is_in(to)).map(describe).collect()
}

fn titled(title: &str, passages: Vec<String>) -> String {
    let passages: String =
        passages.iter().map(|html| format!("<p class=\"changed-words\" dir=\"auto\">{html}</p>")).collect();
    format!("<p class=\"changed-part\"><strong>{}</strong></p>{passages}", escaped(title))
}

fn passages(old: &str, new: &str, deadline: Instant) -> Vec<String> {
    let diff = TextDiff::configure().algorithm(Algorithm::Patience).deadline(deadline).diff_words(old, new);
    let (old, new) = (diff.old_slices(), diff.new_slices());
    let passage = |steps: Vec<similar::DiffOp>| {
        let (mut html, mut removed, mut added) = (String::new(), String::new(), String::new());
        for (position, step) in steps.iter().enumerate() {
            let (was, is) = (old[step.old_range()].concat(), new[step.new_range()].concat());
            let is_inside = position > 0 && position + 1 < steps.len();
            // A shared space between changed words would cut one rewording into many.
            if step.tag() != DiffTag::Equal || (is_inside && was == " ") {
                removed += &was;
                added += &is;
                continue;
            }
            html += &replacement(&std::mem::take(&mut removed), &std::mem::take(&mut added));
            let cut = |is_cut: bool| if is_cut { "…" } else { "" };
            html += cut(position == 0 && step.old_range().start > 0);
            html += &escaped(&was);
            html += cut(position + 1 == steps.len() && step.old_range().end < old.len());
        }
        html + &replacement(&removed, &added)
    };
    diff.grouped_ops(CONTEXT).into_iter().map(passage).collect()
}

fn replacement(removed: &str, added: &str) -> String {
    let parts = [("del", removed), ("ins", added)].into_iter().filter(|(_, text)| !text.is_empty());
    parts.map(|(tag, text)| format!("<{tag}>{}</{tag}>", escaped(text))).collect()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn changes(old: &str, new: &str) -> Vec<String> {
        passages(old, new, Instant::now() + Duration::from_secs(60))
    }

    #[test]
    fn a_rewording_is_one_change_and_stays_text() {
        assert_eq!(
            changes("Leave out the title here", "Leave in <every> title here"),
            ["Leave <del>out the</del><ins>in &lt;every&gt;</ins> title here"]
        );
    }

    #[test]
    fn what_is_far_from_any_change_is_left_out() {
        let middle: String = (0..40).map(|number| format!("{number} ")).collect();
        assert_eq!(
            changes(&format!("a {middle}b"), &format!("x {middle}y")),
            [
                "<del>a</del><ins>x</ins> 0 1 2 3 4 5 6 7…",
                "…32 33 34 35 36 37 38 39 <del>b</del><ins>y</ins>"
            ]
        );
    }
}
