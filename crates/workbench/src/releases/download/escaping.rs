//! Keeps people's text as text, in Markdown and in YAML.

/// One line of plain text, which can stand in a paragraph, a heading, a list or a table.
pub(crate) fn markdown_text(text: &str) -> String {
    let words: Vec<&str> =
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).collect();
    let line = words.join(" ");
    // A list or a rule can begin only with the first character that is no digit.
    let first = line.find(|c: char| !c.is_ascii_digit());
    let mut escaped = String::new();
    for (at, letter) in line.char_indices() {
        if "\\`*_[]<>|~&$#".contains(letter) || (Some(at) == first && "-+=.)".contains(letter)) {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}

/// Quoted, so that `no` is not false and `1.10` is no number.
pub(super) fn yaml_text(text: &str) -> String {
    let escape = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_control() || "\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(letter) => {
            format!("\\u{:04x}", letter as u32)
        }
        _ => letter.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::*;

    proptest::proptest! {
        #[test]
        fn markdown_reads_back_as_the_text(text in "[ -~\n\té]{0,12}") {
            let (escaped, mut read) = (markdown_text(&text), String::new());
            for event in Parser::new_ext(&escaped, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
                match event {
                    Event::Text(words) => read += &words,
                    Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => {}
                    other => panic!("{escaped} gave {other:?}"),
                }
            }
            proptest::prop_assert_eq!(read, text.split_whitespace().collect::<Vec<_>>().join(" "));
        }
    }

    #[test]
    fn yaml_stays_on_its_line_and_in_its_quotes() {
        assert_eq!(yaml_text("a\"\n---\\\u{2028}"), r#""a\"\u000a---\\\u2028""#);
    }
}
