//! The list of the unit's mentions, beside the text.

use goldlens_model::Link;
use leptos::prelude::*;

use super::controls::{Button, anchor, badge, group, key, section, text, words};
use crate::browser::commands::run;
use crate::browser::linking::likely_cluster;
use crate::browser::state::State;
use crate::editor::Editor;
use crate::keys::Command;
use crate::linking::web_address;

/// A list longer than this is shown a page at a time, around the selection.
const LONG: usize = 25;
const PAGE: usize = 10;

pub fn mentions(state: &State) -> Option<AnyView> {
    let editor = state.editor()?;
    let (spans, current) = (editor.spans(), editor.current());
    if spans.is_empty() {
        let hints = [
            ("Space", "or a drag selects words"),
            ("1", "and the other digits label them"),
            ("Enter", "submits"),
        ];
        let mut content = vec![text("muted", "None yet.")];
        let hints = hints.into_iter().filter(|_| editor.task.versions.is_empty() && editor.undecided() == 0);
        content.extend(hints.map(|(name, effect)| group("hint muted", vec![key(name), text("", effect)])));
        return Some(section("mentions", "Mentions", content));
    }
    let near = || editor.target().map_or(0, |at| spans.partition_point(|span| span.start < at.start));
    let page = if spans.len() > LONG { PAGE } else { LONG };
    let first = current.unwrap_or_else(near).min(spans.len() - 1) / page * page;
    let last = spans.len().min(first + page);
    let rows: Vec<AnyView> =
        (first..last).map(|index| row(state, editor, index, current == Some(index))).collect();
    let mut content = vec![view! { <ol>{rows}</ol> }.into_any()];
    if spans.len() > page {
        let turn = |caption, to: Option<usize>| {
            Button::keyed("button quiet", caption, "")
                .enabled(to.is_some())
                .runs(Command::Focus(to.unwrap_or(first)))
        };
        let shown = text("muted", &format!("{}–{last}", first + 1));
        let later = Some(last).filter(|&last| last < spans.len());
        content.insert(
            0,
            group("pages", vec![turn("Earlier", first.checked_sub(1)), shown, turn("Later", later)]),
        );
    }
    Some(section("mentions", &format!("Mentions · {}", spans.len()), content))
}

fn row(state: &State, editor: &Editor, index: usize, is_current: bool) -> AnyView {
    let span = &editor.spans()[index];
    let on_it = |command| -> Box<dyn Fn() + Send> {
        Box::new(move || {
            run(Command::Focus(index));
            run(command);
        })
    };
    let surface = editor.words(span);
    let mut name = vec![words("surface", &surface), badge(&editor.schema, span)];
    if editor.review.as_ref().is_some_and(|review| review.is_settled(span)) {
        name.insert(1, text("agreed", "agreed"));
    }
    let mut cells = vec![
        Button::new("name", name).pressed(is_current).runs(Command::Focus(index)),
        Button::new("remove once", vec![text("", "×")])
            .named(&format!("Remove {surface}"))
            .does(on_it(Command::Remove)),
    ];
    if editor.schema.links {
        let hint = |name| key(if is_current { name } else { "" });
        let link = |class, caption: &str, name| Button::new(class, vec![words("", caption), hint(name)]);
        let mut links = match &span.link {
            Some(given) => vec![
                link("link", &editor.names.of(given), "L")
                    .title(given.as_str())
                    .does(on_it(Command::EditLink)),
            ],
            None => vec![
                link("link unset", "Add link", "L").does(on_it(Command::EditLink)),
                link("link unset", "Set NIL", "N").does(on_it(Command::Nil)),
            ],
        };
        let known = state.known_links.offers(&surface).next().filter(|_| span.link.is_none());
        links.extend(known.map(|known| {
            let name = state.known_links.name(known).map_or_else(|| editor.names.of(known), String::from);
            link("link known", &format!("Use {name}"), "V")
                .title(known.as_str())
                .does(on_it(Command::KnownLink))
        }));
        if is_current && span.link == Some(Link::nil()) {
            let caption =
                likely_cluster(editor, span).map_or("Cluster".into(), |name| format!("Same as {name}?"));
            links.push(link("link known", &caption, "⇧N").does(on_it(Command::NilCluster)));
        }
        links.extend(
            span.link.as_ref().and_then(web_address).map(|address| anchor("visit", "Open", address, true)),
        );
        cells.push(group("links", links));
    }
    let is_inner = editor.spans()[..index].iter().any(|outer| outer.range().contains(span.range()));
    let class = format!(
        "mention{}{}",
        if is_current { " current" } else { "" },
        if is_inner { " inner" } else { "" }
    );
    view! { <li class=class>{cells}</li> }.into_any()
}
