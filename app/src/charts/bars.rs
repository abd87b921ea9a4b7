//! Horizontal bars, each a whole split into its parts.

use super::axes::percentage;
use super::figure::{figure, look, swatch};
use crate::blocks::{link, words};
use crate::view::*;
use crate::wording::number;

pub struct Bar {
    pub name: String,
    /// Where the name leads.
    pub href: Option<String>,
    /// One for each part.
    pub counts: Vec<u64>,
    /// What the bar says, in a few words.
    pub summary: String,
}

/// One bar of parts, each its tone and its count. The numbers must stand beside it.
pub fn stacked_bar(parts: &[(&str, u64)]) -> Html {
    let total: u64 = parts.iter().map(|(_, count)| count).sum();
    let share = |count: u64| percentage(count as f64 * 100.0 / total as f64);
    let mut before = 0;
    let blocks = parts.iter().enumerate().filter(|(_, part)| part.1 > 0).map(|(position, &(tone, count))| {
        let (class, x) = (format!("chart-fill {}", look(position, tone)), share(before));
        before += count;
        view! { <rect class=class x=x width=share(count) height="100%"></rect> }
    });
    view! { <svg class="chart-bar" aria-hidden="true">{blocks.collect_view()}</svg> }.rendered()
}

/// `kind` says what a bar stands for, and each of `parts` is a name and a tone.
pub fn stacked_bars(title: &str, kind: &str, parts: &[(&str, &str)], bars: &[Bar]) -> Html {
    let rows = bars.iter().map(|bar| {
        let name = bar.href.clone().map_or_else(|| words(&bar.name), |href| link(href, &bar.name));
        let counts: Vec<_> = parts.iter().map(|(_, tone)| *tone).zip(bar.counts.iter().copied()).collect();
        view! { <li>{name}{stacked_bar(&counts)}<span class="muted">{bar.summary.clone()}</span></li> }
    });
    let drawing = view! { <ul class="chart-bars">{rows.collect_view()}</ul> }.rendered();
    let legend = parts.iter().enumerate().map(|(position, (name, tone))| (swatch(position, tone), *name));
    let headings = [kind].into_iter().chain(parts.iter().map(|(name, _)| *name)).map(String::from).collect();
    let numbers = bars
        .iter()
        .map(|bar| [bar.name.clone()].into_iter().chain(bar.counts.iter().copied().map(number)).collect());
    figure(title, legend.collect(), drawing, [headings].into_iter().chain(numbers).collect())
}
