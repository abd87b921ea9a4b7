//! Text with its mentions drawn in it.

pub mod picture;

use goldlens_model::{IndexedText, Link, Offset, Quotation, Range, Schema, Span};

use crate::blocks::badge;
use crate::view::*;

/// A stretch of a span. Only the last one carries the label.
#[derive(Clone, Copy)]
struct Piece<'a> {
    range: Range,
    span: &'a Span,
    is_last: bool,
    stands_out: bool,
}

pub struct Marker<'a> {
    pub schema: &'a Schema,
    pub shows_links: bool,
}

impl Marker<'_> {
    pub fn draw(&self, text: &str, spans: &[Span]) -> Html {
        let text = IndexedText::new(text);
        self.draw_stretch(&text, text.range(), spans, |_| false)
    }

    /// One stretch of a text, with as much of each span as lies within it.
    pub fn draw_stretch(
        &self,
        text: &IndexedText,
        stretch: Range,
        spans: &[Span],
        stands_out: impl Fn(&Span) -> bool,
    ) -> Html {
        let pieces = spans.iter().filter(|span| span.start <= stretch.end && stretch.start <= span.end);
        let pieces = pieces.flat_map(|span| {
            let stands_out = stands_out(span);
            let ranges = if span.fragments.is_empty() { vec![span.range()] } else { span.fragments.clone() };
            ranges.into_iter().map(move |range| Piece {
                range,
                span,
                is_last: range.end == span.end,
                stands_out,
            })
        });
        let pieces = pieces.filter(|piece| stretch.contains(piece.range) || stretch.overlaps(piece.range));
        let cut = pieces.map(|piece| {
            let (start, end) = (piece.range.start.max(stretch.start), piece.range.end.min(stretch.end));
            Piece { range: Range { start, end }, ..piece }
        });
        self.draw_within(text, stretch, cut.collect())
    }

    /// Elements cannot cross, so a piece that leaves the one it starts in is cut in two there.
    fn draw_within(&self, text: &IndexedText, whole: Range, mut pieces: Vec<Piece>) -> Html {
        let plain = |start: Offset, end: Offset| {
            text.slice(Range { start, end })
                .filter(|words| !words.is_empty())
                .map(|words| words.to_owned().rendered())
        };
        let last_first = |piece: &Piece| std::cmp::Reverse(piece.range.reading_order());
        pieces.reverse();
        pieces.sort_by_key(last_first);
        let (mut drawn, mut reached) = (Vec::new(), whole.start);
        while let Some(outer) = pieces.pop() {
            let end = outer.range.end;
            let mut inner = Vec::new();
            while let Some(piece) = pieces.pop_if(|piece| piece.range.start < end) {
                let leaves = piece.range.end > end;
                let range = Range { end: piece.range.end.min(end), ..piece.range };
                inner.push(Piece { range, is_last: piece.is_last && !leaves, ..piece });
                if leaves {
                    let rest = Piece { range: Range { start: end, ..piece.range }, ..piece };
                    pieces
                        .insert(pieces.partition_point(|other| last_first(other) < last_first(&rest)), rest);
                }
            }
            drawn.extend(plain(reached, outer.range.start));
            drawn.push(self.mention(outer, self.draw_within(text, outer.range, inner)));
            reached = end;
        }
        drawn.extend(plain(reached, whole.end));
        drawn.rendered()
    }

    fn mention(&self, Piece { span, is_last, stands_out, .. }: Piece, inside: Html) -> Html {
        let link = span.link.as_ref().filter(|_| self.shows_links);
        let link = link.map(|link| view! { <span class="target">" → "{link.short_name()}</span> });
        let tag = is_last.then(|| view! { <bdi class="label-tag">{span.label.clone()}{link}</bdi> });
        let class = self.schema.hue(&span.label) + if stands_out { " stands-out" } else { "" };
        view! {
            <mark class=class title=span.link.as_ref().map(Link::to_string)>
                {inside}
                {tag}
            </mark>
        }
        .rendered()
    }
}

/// `tone` is a class for the quoted words, such as a label's hue.
pub fn quoted(quotation: &Quotation, tone: &str) -> Html {
    let side = |words: &String| (!words.is_empty()).then(|| words.clone());
    view! {
        <p class="marked" dir="auto">
            {side(&quotation.before)}
            <mark class=tone.to_owned()>{quotation.words.clone()}</mark>
            {side(&quotation.after)}
        </p>
    }
    .rendered()
}

pub fn label_badge(schema: &Schema, label: &str) -> Html {
    badge(&schema.hue(label), label)
}

/// Only a web address becomes something to click.
pub fn entity(link: Option<&Link>) -> Html {
    let Some(link) = link else { return view! { <span class="muted">"unlinked"</span> }.rendered() };
    match link.expanded() {
        uri if uri.starts_with("http://") || uri.starts_with("https://") => {
            view! { <a href=uri.into_owned() rel="noreferrer" dir="auto">{link.short_name()}</a> }.rendered()
        }
        _ => crate::blocks::words(link.as_str()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str, spans: &[(i32, i32, &str)], expected: &str) {
        let spans: Vec<Span> =
            spans.iter().map(|&(start, end, label)| Span::new(Range::new(start, end), label)).collect();
        let html = Marker { schema: &Schema::default(), shows_links: false }.draw(text, &spans).to_html();
        let signs = [
            ("<!>", ""),
            ("<mark class=\"hue-8\">", "["),
            ("<bdi class=\"label-tag\">", "|"),
            ("</bdi>", ""),
            ("</mark>", "]"),
        ];
        assert_eq!(signs.iter().fold(html, |html, (markup, sign)| html.replace(markup, sign)), expected);
    }

    #[test]
    fn mentions_nest_and_count_code_points() {
        check("🎉 Bank of Spain won", &[(10, 15, "LOC"), (2, 15, "ORG")], "🎉 [Bank of [Spain|LOC]|ORG] won");
    }

    #[test]
    fn a_crossing_mention_is_drawn_in_two_stretches() {
        check("a b c d", &[(0, 3, "X"), (2, 5, "Y"), (6, 7, "Z")], "[a [b]|X][ c|Y] [d|Z]");
    }

    #[test]
    fn a_mention_that_leaves_the_stretch_is_still_drawn() {
        check("a b", &[(2, 9, "X"), (3, 5, "Y")], "a [b|X]");
    }

    #[test]
    fn markup_stays_text() {
        check("<b>", &[(0, 3, "<i>")], "[&lt;b&gt;|&lt;i&gt;]");
    }
}
