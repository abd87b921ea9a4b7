//! Counts the attributes of a tag that is still being read. The tokenizer compares each with all before it, and
//! says nothing until the tag ends.

const PART_BYTES: usize = 16 << 10;

#[derive(Default)]
pub struct LongTag {
    pub attributes: usize,
    is_open: bool,
    is_comment: bool,
    quote: Option<u8>,
    follows_equals: bool,
    is_in_word: bool,
}

/// Short parts, in which a tag can start only at the start.
pub fn parts(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let most = &text.as_bytes()[..text.floor_char_boundary(PART_BYTES)];
        let length = memchr::memchr(b'<', most.get(1..)?).map_or(most.len(), |at| at + 1);
        let part;
        (part, text) = text.split_at(length);
        Some(part)
    })
}

impl LongTag {
    /// `gave_token` is whether the tokenizer finished anything within this part.
    pub fn follow(&mut self, part: &str, gave_token: bool) {
        if gave_token || !(self.is_open || self.is_comment) {
            let is_open = part.starts_with('<') && !part.starts_with("<!");
            *self =
                LongTag { is_open, is_comment: part.starts_with("<!") && !gave_token, ..LongTag::default() };
        }
        for byte in part.bytes() {
            match (self.quote, byte) {
                _ if !self.is_open => return,
                (Some(quote), _) => self.quote = (byte != quote).then_some(quote),
                (None, b'>') => *self = LongTag::default(),
                (None, b'"' | b'\'') if self.follows_equals => {
                    (self.quote, self.follows_equals, self.is_in_word) = (Some(byte), false, false)
                }
                (None, _) if byte.is_ascii_whitespace() || byte == b'/' => self.is_in_word = false,
                (None, _) => {
                    self.attributes += usize::from(!self.is_in_word);
                    (self.follows_equals, self.is_in_word) = (byte == b'=', true);
                }
            }
        }
    }
}
