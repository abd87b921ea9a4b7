//! Gathers the rows of one sentence, and adds them to a document.

use goldlens_model::{Document, Offset, Range, Span};

use super::is_gap;
use super::line::Tag;

#[derive(Default)]
pub struct Sentence {
    /// As a comment gives it.
    pub text: Option<String>,
    /// The same with the white space around it.
    pub exact_text: Option<String>,
    /// The tokens, each followed by a space.
    words: String,
    /// In bytes.
    lengths: Vec<usize>,
    /// The first token, the last token and the label.
    mentions: Vec<(usize, usize, String)>,
    is_open: bool,
}

/// A document as far as it has been read.
#[derive(Default)]
pub struct Draft {
    pub document: Document,
    pub spans: Vec<Span>,
    pub end: Offset,
}

impl Sentence {
    pub fn is_empty(&self) -> bool {
        self.lengths.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.words.len()
    }

    pub fn push(&mut self, token: &str, tag: Tag) {
        let position = self.lengths.len();
        let open = self.mentions.last_mut().filter(|_| self.is_open);
        self.is_open = match tag {
            Tag::Outside => false,
            Tag::Within { label, opens, closes } => match open.filter(|open| !opens && open.2 == label) {
                // A token of white space is only a gap between the others.
                open if token.is_empty() => open.is_some() && !closes,
                Some(open) => {
                    open.1 = position;
                    !closes
                }
                None => {
                    self.mentions.push((position, position, label.into()));
                    !closes
                }
            },
        };
        if !token.is_empty() {
            self.words.push_str(token);
            self.words.push(' ');
            self.lengths.push(token.len());
        }
    }

    /// Its text is the one from a comment if the tokens spell that, and otherwise the tokens with spaces.
    pub fn move_to(&mut self, draft: &mut Draft) {
        let first = draft.document.tokens.len();
        let space = if draft.document.text.is_empty() { "" } else { " " };
        let texts = [("", self.exact_text.as_deref()), (space, self.text.as_deref())];
        let texts = texts.into_iter().chain([(space, Some(self.words.trim_end()))]);
        for (space, text) in texts.filter_map(|(space, text)| Some((space, text?))) {
            let Some(end) =
                self.find_tokens(text, draft.end + Offset::end_of(space), &mut draft.document.tokens)
            else {
                draft.document.tokens.truncate(first);
                continue;
            };
            draft.document.text.extend([space, text]);
            draft.end = end;
            break;
        }
        let tokens = &draft.document.tokens[first..];
        draft.document.sentences.extend(tokens.first().zip(tokens.last()).map(|(a, b)| a.union(*b)));
        let span = |(from, to, label): (usize, usize, _)| Span::new(tokens[from].union(tokens[to]), label);
        draft.spans.extend(self.mentions.drain(..).map(span));
        self.clear();
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.lengths.clear();
        self.mentions.clear();
        (self.text, self.exact_text, self.is_open) = (None, None, false);
    }

    /// Returns where `text` ends, given that it starts `at`.
    fn find_tokens(&self, mut text: &str, mut at: Offset, found: &mut Vec<Range>) -> Option<Offset> {
        let mut words = self.words.as_str();
        found.reserve(self.lengths.len());
        for &length in &self.lengths {
            let (token, rest) = (&words[..length], text.trim_start_matches(is_gap));
            let start = at + Offset::end_of(&text[..text.len() - rest.len()]);
            (text, words, at) =
                (rest.strip_prefix(token)?, &words[length + 1..], start + Offset::end_of(token));
            found.push(Range { start, end: at });
        }
        text.chars().all(is_gap).then(|| at + Offset::end_of(text))
    }
}
