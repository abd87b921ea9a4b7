//! Picks a page's content from among its furniture.

use std::ops::Range;

use super::elements::Role;
use super::page::{Item, Page, Region};
use super::prose::Prose;

/// With this much text, and most of the page's, something that looks like furniture is the content.
const LONG: usize = 500;

pub fn text(page: &Page) -> String {
    let is_furniture = |Region { role, held, .. }: &Region| match role {
        _ if held.mains > 0 => false,
        Role::Furniture => true,
        Role::Suspect => held.headlines == 0 && held.letters < LONG.max(page.tally.letters / 2),
        _ => false,
    };
    let mut is_kept = vec![true; page.items.len()];
    outermost(page, is_furniture).for_each(|items| is_kept[items].fill(false));
    let of_role = |role| written(page, outermost(page, |region| region.role == role), &is_kept);
    let main = of_role(Role::Main);
    if !main.is_empty() {
        return main;
    }
    let whole = |is_kept: &[bool]| written(page, std::iter::once(0..page.items.len()), is_kept);
    match (of_role(Role::Article), whole(&is_kept)) {
        (_, body) if body.is_empty() => whole(&vec![true; page.items.len()]),
        // Articles that are a small part of the page are teasers or comments.
        (articles, body) if articles.len() * 4 < body.len() => body,
        (articles, _) => articles,
    }
}

fn outermost(page: &Page, wanted: impl Fn(&Region) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    let is_outermost = move |region: &&Region| {
        let is_taken = region.items.start >= end && wanted(region);
        end = if is_taken { region.items.end } else { end };
        is_taken
    };
    page.regions.iter().filter(is_outermost).map(|region| region.items.clone())
}

fn written(page: &Page, stretches: impl Iterator<Item = Range<usize>>, is_kept: &[bool]) -> String {
    let mut prose = Prose::default();
    for stretch in stretches {
        for at in stretch.filter(|at| is_kept[*at]) {
            match &page.items[at] {
                Item::Text(text) => prose.push_collapsed(text),
                Item::Preformatted(text) => prose.push(text),
                Item::Line => prose.push("\n"),
                Item::Cell => prose.start_cell(),
                Item::Paragraph => prose.end_paragraph(),
            }
        }
        prose.end_paragraph();
    }
    prose.finish()
}
