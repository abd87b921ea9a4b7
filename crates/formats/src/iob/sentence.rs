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
    mentions: Vec<Mention>,
    /// For each column of tags, its mention that is still open.
    open: Vec<Option<usize>>,
}

struct Mention {
    first_token: usize,
    last_token: usize,
    label: String,
    line: u64,
}

/// A document as far as it has been read.
#[derive(Default)]
pub struct Draft {
    pub document: Document,
    /// With their lines.
    pub spans: Vec<(Span, u64)>,
    pub end: Offset,
}

impl Sentence {
    pub fn is_empty(&self) -> bool {
        self.lengths.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.words.len()
    }

    /// `tags` has one for each column of tags.
    pub fn push(&mut self, token: &str, tags: &[Tag], line: u64) {
        let position = self.lengths.len();
        self.open.resize(tags.len(), None);
        for (open, tag) in self.open.iter_mut().zip(tags) {
            let was_open = open.take();
            let Tag::Within { label, opens, closes } = *tag else { continue };
            *open = was_open.filter(|at| !opens && self.mentions[*at].label == label);
            match *open {
                // A token of white space is only a gap between the others.
                _ if token.is_empty() => {}
                Some(at) => self.mentions[at].last_token = position,
                None => {
                    *open = Some(self.mentions.len());
                    self.mentions.push(Mention {
                        first_token: position,
                        last_token: position,
                        label: label.into(),
                        line,
                    });
                }
            }
            open.take_if(|_| closes);
        }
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
        let span = |Mention { first_token, last_token, label, line }| {
            (Span::new(tokens[first_token].union(tokens[last_token]), label), line)
        };
        self.mentions.sort_by_key(|mention| (mention.first_token, std::cmp::Reverse(mention.last_token)));
        draft.spans.extend(self.mentions.drain(..).map(span));
        self.clear();
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.lengths.clear();
        self.mentions.clear();
        self.open.clear();
        (self.text, self.exact_text) = (None, None);
    }

    /// Returns where `text` ends, given that it starts `at`.
    fn find_tokens(&self, mut text: &str, mut at: Offset, found: &mut Vec<Range>) -> Option<Offset> {
        let mut words = self.words.as_str();
        found.reserve(self.lengths.len());
        // Tokens with spaces need no search, and in ASCII no counting.
        if std::ptr::eq(text.as_ptr(), words.as_ptr()) && text.is_ascii() {
            let end = at + Offset::from_count(text.len());
            found.extend(self.lengths.iter().map(|&length| {
                let token = Range { start: at, end: at + Offset::from_count(length) };
                at = token.end + Offset(1);
                token
            }));
            return Some(end);
        }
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
