//! Markdown as HTML that is safe in any page.

use std::sync::LazyLock;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd, html};

/// Lists, quotations and emphasis inside each other. Sanitising takes time by the square of this.
pub(super) const MOST_NESTED: usize = 32;

static SANITISER: LazyLock<ammonia::Builder<'static>> = LazyLock::new(|| {
    let mut sanitiser = ammonia::Builder::default();
    // A link must not take someone away from the unit in hand.
    sanitiser.rm_tags(["img"]).set_tag_attribute_value("a", "target", "_blank");
    for block in ["p", "ul", "ol", "h3", "h4", "h5", "h6", "th", "td"] {
        sanitiser.set_tag_attribute_value(block, "dir", "auto");
    }
    sanitiser
});

fn parse(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH)
}

/// The outermost headings get the level `top`, and no level is skipped below it. HTML shows as it was typed,
/// and an image becomes a link, so that reading fetches nothing.
pub(super) fn render(markdown: &str, top: usize) -> String {
    if markdown.is_empty() {
        return String::new();
    }
    let mut open: Vec<HeadingLevel> = Vec::new();
    let shifted = |depth: usize| HeadingLevel::try_from(top + depth - 1).unwrap_or(HeadingLevel::H6);
    let events = parse(markdown).flat_map(|event| {
        let event = match event {
            Event::Start(Tag::Heading { level, id, classes, attrs }) => {
                open.retain(|outer| *outer < level);
                open.push(level);
                Event::Start(Tag::Heading { level: shifted(open.len()), id, classes, attrs })
            }
            Event::End(TagEnd::Heading(_)) => Event::End(TagEnd::Heading(shifted(open.len()))),
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
            Event::Html(typed) | Event::InlineHtml(typed) => Event::Text(typed),
            Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
                let link = Event::Start(Tag::Link { link_type, dest_url, title, id });
                return [Some(link), Some(Event::Text("Image: ".into()))];
            }
            Event::End(TagEnd::Image) => Event::End(TagEnd::Link),
            other => other,
        };
        [Some(event), None]
    });
    let mut unchecked = String::new();
    html::push_html(&mut unchecked, events.flatten());
    SANITISER.clean(&unchecked).to_string()
}

/// The number of the first line that is nested too deeply.
pub(super) fn too_deep(markdown: &str) -> Option<usize> {
    let mut depth = 0;
    let (_, place) = parse(markdown).into_offset_iter().find(|(event, _)| {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
        depth > MOST_NESTED
    })?;
    Some(markdown.bytes().take(place.start).filter(|byte| *byte == b'\n').count() + 1)
}

pub(super) fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    html::push_html(&mut escaped, [Event::Text(text.into())].into_iter());
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(markdown: &str) -> String {
        render(markdown, 3).replace(" dir=\"auto\"", "").replace('\n', "")
    }

    #[test]
    fn headings_start_at_the_top_level_and_skip_none() {
        assert_eq!(plain("## a\n#### b\n### c\n# d"), "<h3>a</h3><h4>b</h4><h4>c</h4><h3>d</h3>");
    }

    #[test]
    fn html_shows_as_it_was_typed() {
        assert_eq!(plain("Write <PER>Ada</PER>"), "<p>Write &lt;PER&gt;Ada&lt;/PER&gt;</p>");
        assert_eq!(plain("<script>go()</script>"), "<p>&lt;script&gt;go()&lt;/script&gt;</p>");
    }

    #[test]
    fn nothing_is_fetched_or_run() {
        let html = plain("![tree](https://example.org/tree.png) [go](javascript:go())");
        assert!(html.contains("href=\"https://example.org/tree.png\"") && html.contains(">Image: tree</a>"));
        assert!(!html.contains("<img") && !html.contains("javascript"), "{html}");
    }

    #[test]
    fn a_table_has_no_inline_style() {
        assert_eq!(
            plain("| a |\n|--:|\n| b |"),
            "<table><thead><tr><th>a</th></tr></thead><tbody><tr><td>b</td></tr></tbody></table>"
        );
    }

    #[test]
    fn deep_nesting_is_found_with_its_line() {
        assert_eq!(too_deep("> > - *fine*"), None);
        assert_eq!(too_deep(&format!("é\n\n{} deep", ">".repeat(50_000))), Some(3));
    }
}
