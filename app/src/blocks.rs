//! The pieces that pages are built from.

use crate::view::*;
use crate::wording::number;

/// A page's title, a line about it, and what stands to their right.
pub fn heading(title: &str, lead: &str, beside: Option<Html>) -> Html {
    let lead = (!lead.is_empty()).then(|| view! { <p class="muted">{lead.to_owned()}</p> });
    view! { <div class="page-heading"><div><h1><bdi>{title.to_owned()}</bdi></h1>{lead}</div>{beside}</div> }
        .rendered()
}

pub fn section(title: &str, body: impl Rendered) -> Html {
    view! { <section class="part"><h2>{title.to_owned()}</h2>{body.rendered()}</section> }.rendered()
}

pub fn empty(title: &str, advice: &str, action: Option<Html>) -> Html {
    view! {
        <div class="empty"><p><strong>{title.to_owned()}</strong></p><p>{advice.to_owned()}</p>{action}</div>
    }
    .rendered()
}

pub fn note(text: &str) -> Html {
    view! { <p class="muted note">{text.to_owned()}</p> }.rendered()
}

pub fn notices(texts: &[String]) -> Html {
    let notice = |text: &String| view! { <p class="notice warning">{text.clone()}</p> };
    texts.iter().map(notice).collect_view().rendered()
}

pub fn badge(tone: &str, text: &str) -> Html {
    view! { <span class=format!("badge {tone}")>{text.to_owned()}</span> }.rendered()
}

/// Someone's own words, which must not turn the words around them.
pub fn words(text: &str) -> Html {
    view! { <bdi>{text.to_owned()}</bdi> }.rendered()
}

pub fn link(href: String, text: &str) -> Html {
    view! { <a href=href>{words(text)}</a> }.rendered()
}

/// `look` is a class of `.button`.
pub fn button_link(look: &str, href: String, text: &str) -> Html {
    view! { <a class=format!("button {look}") href=href>{text.to_owned()}</a> }.rendered()
}

pub fn row(items: impl Rendered) -> Html {
    view! { <div class="row">{items.rendered()}</div> }.rendered()
}

pub fn columns(items: impl Rendered) -> Html {
    view! { <div class="columns">{items.rendered()}</div> }.rendered()
}

pub fn tucked_away(summary: &str, is_open: bool, body: impl Rendered) -> Html {
    view! { <details open=is_open><summary>{summary.to_owned()}</summary>{body.rendered()}</details> }
        .rendered()
}

/// Each a count, what it counts, and a line or a button below.
pub fn tiles(tiles: Vec<(u64, &'static str, Option<Html>)>) -> Html {
    let tile = |(count, what, below): (u64, &'static str, Option<Html>)| {
        view! {
            <li class="card">
                <p><strong class=(count == 0).then_some("muted")>{number(count)}</strong>" "{what}</p>
                {below}
            </li>
        }
    };
    view! { <ul class="tiles">{tiles.into_iter().map(tile).collect_view()}</ul> }.rendered()
}

/// Links to views of one list: each its address, its name, and whether it is the one shown.
pub fn switch(label: &'static str, views: Vec<(String, String, bool)>) -> Html {
    let links = views.into_iter().map(
        |(href, name, is_shown)| view! { <a href=href aria-current=is_shown.then_some("true")>{name}</a> },
    );
    view! { <nav class="switch" aria-label=label>{links.collect_view()}</nav> }.rendered()
}

/// The ways back to the first page and on to the next.
pub fn pager(first: Option<String>, next: Option<String>) -> Html {
    let links = [(first, "First page"), (next, "Next page")];
    let links: Vec<_> =
        links.into_iter().filter_map(|(href, name)| Some(button_link("", href?, name))).collect();
    (!links.is_empty()).then(|| view! { <nav class="row pager" aria-label="Pages">{links}</nav> }).rendered()
}

#[derive(Clone, Copy)]
pub enum Column {
    Text(&'static str),
    /// Takes the width that is left.
    Wide(&'static str),
    Number(&'static str),
    Actions,
}

/// On a narrow screen each row becomes a block, and its cells carry their headings.
pub fn table<const N: usize>(
    label: &'static str,
    columns: [Column; N],
    rows: impl Iterator<Item = [Html; N]>,
) -> Html {
    draw_table(label, &columns, rows.map(Vec::from).collect())
}

pub(crate) fn draw_table(label: &'static str, columns: &[Column], rows: Vec<Vec<Html>>) -> Html {
    let describe = |column: &Column| match *column {
        Column::Text(name) => ("text", name),
        Column::Wide(name) => ("wide", name),
        Column::Number(name) => ("number", name),
        Column::Actions => ("actions", "Actions"),
    };
    let headings = columns.iter().map(describe).map(|(class, name)| {
        view! {
            <th scope="col" class=class>
                <span class=(class == "actions").then_some("visually-hidden")>{name}</span>
            </th>
        }
    });
    let rows = rows.into_iter().map(|cells| {
        let cells = columns.iter().map(describe).zip(cells);
        let cells =
            cells.map(|((class, name), cell)| view! { <td class=class data-heading=name>{cell}</td> });
        view! { <tr>{cells.collect_view()}</tr> }
    });
    view! {
        <div class="table">
            <table aria-label=label>
                <thead><tr>{headings.collect_view()}</tr></thead>
                <tbody>{rows.collect_view()}</tbody>
            </table>
        </div>
    }
    .rendered()
}

pub fn gold_bar(gold: u64, total: u64) -> Html {
    view! {
        <progress aria-label="Gold units" value=gold.to_string() max=total.max(1).to_string()></progress>
    }
    .rendered()
}
