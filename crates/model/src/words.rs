//! A text's words. They are its tokens, until morphology or a tree says that a token holds several.

use crate::vocabulary::{FORM, MORPHEMES, WORD};
use crate::{Annotation, IndexedText, Range, Segment, Span};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Word {
    /// Its token.
    pub range: Range,
    /// Its number in a multiword token, which a span holds as `morpheme`.
    pub part: Option<u16>,
    pub form: String,
    /// Empty where no morphology is known.
    pub segments: Vec<Segment>,
}

/// In reading order. Where the `sources` mark words, the earliest that does so decides; elsewhere a token is a word.
pub fn words(text: &IndexedText, tokens: &[Range], sources: &[&Annotation]) -> Vec<Word> {
    let surface = |range| text.slice(range).unwrap_or_default();
    let of_span = |span: &Span| Word {
        range: span.range(),
        part: span.morpheme,
        form: span.feature(FORM).unwrap_or(surface(span.range())).into(),
        segments: span.segments(MORPHEMES).to_vec(),
    };
    let marked = sources.iter().map(|source| {
        let spans =
            source.spans.iter().filter(|span| span.label == WORD && text.range().contains(span.range()));
        spans.map(of_span).collect::<Vec<_>>()
    });
    let bare = tokens.iter().map(|&range| Word { range, form: surface(range).into(), ..Word::default() });
    let mut words: Vec<Word> = Vec::new();
    for mut more in marked.chain([bare.collect()]) {
        more.retain_mut(|word| {
            let from = words.partition_point(|known| known.range.end <= word.range.start);
            let mut rivals =
                words[from..].iter_mut().take_while(|known| known.range.start < word.range.end).peekable();
            let is_new = rivals.peek().is_none();
            let twin = rivals.find(|known| (known.range, known.part) == (word.range, word.part));
            if let Some(twin) = twin.filter(|twin| twin.segments.is_empty()) {
                twin.segments = std::mem::take(&mut word.segments);
            }
            is_new
        });
        words.append(&mut more);
        words.sort_by_key(|word| (word.range, word.part));
    }
    words
}

impl Word {
    /// A span on it. As a `WORD` of a multiword token, it has its form.
    pub fn span(&self, label: &str) -> Span {
        let mut span = Span { morpheme: self.part, ..Span::new(self.range, label) };
        if self.part.is_some() && label == WORD {
            span.set_feature(FORM, &self.form);
        }
        span
    }

    pub fn is_under(&self, span: &Span) -> bool {
        (self.range, self.part) == (span.range(), span.morpheme)
    }
}
