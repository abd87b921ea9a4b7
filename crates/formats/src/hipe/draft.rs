//! One document, as far as it has been read.

use goldlens_model::{Offset, Range, Span};

use crate::iob::Tag;
use crate::{Fault, Record};

#[derive(Default)]
pub struct Draft {
    pub record: Record,
    /// Its first fault. Its other lines are still passed over, so that the next document is whole.
    pub fault: Option<Fault>,
    /// Some token has a tag. In a masked test file all have `_`.
    pub is_annotated: bool,
    pub end: Offset,
    needs_space: bool,
    /// The first token of the sentence at hand.
    sentence: usize,
    mentions: Vec<Mention>,
    /// For each column of tags, its mention that is still open.
    open: Vec<Option<usize>>,
}

struct Mention {
    span: Span,
    line: u64,
    /// As the file gives it.
    link: Option<String>,
}

impl Draft {
    pub fn has_rows(&self) -> bool {
        !self.record.document.tokens.is_empty() || self.fault.is_some()
    }

    pub fn add_token(&mut self, token: &str, has_space_after: bool) -> Range {
        let document = &mut self.record.document;
        let space = if std::mem::replace(&mut self.needs_space, has_space_after) { " " } else { "" };
        let range = Range::of(token).shifted(self.end + Offset::end_of(space));
        document.text.extend([space, token]);
        document.tokens.push(range);
        self.end = range.end;
        range
    }

    pub fn add_space(&mut self) {
        self.needs_space = self.end > Offset::ZERO;
    }

    /// Returns whether the `link` found a place: in a mention that had none, or the same.
    pub fn add_tag(&mut self, depth: usize, tag: Tag, token: Range, link: Option<&str>, line: u64) -> bool {
        self.open.resize(self.open.len().max(depth + 1), None);
        let open = self.open[depth].take();
        let Tag::Within { label, opens, closes } = tag else { return link.is_none() };
        let at = open.filter(|at| !opens && self.mentions[*at].span.label == label).unwrap_or_else(|| {
            self.mentions.push(Mention { span: Span::new(token, label), line, link: None });
            self.mentions.len() - 1
        });
        self.open[depth] = (!closes).then_some(at);
        let mention = &mut self.mentions[at];
        mention.span.end = token.end;
        link.is_none_or(|link| mention.link.get_or_insert_with(|| link.into()) == link)
    }

    pub fn end_sentence(&mut self) {
        let document = &mut self.record.document;
        let tokens = &document.tokens[std::mem::replace(&mut self.sentence, document.tokens.len())..];
        document.sentences.extend(tokens.first().zip(tokens.last()).map(|(first, last)| first.union(*last)));
    }

    pub fn finish(mut self, layer: Option<&str>) -> Result<Record, Fault> {
        // Without a single mark, the sentences are left for the segmenter to find.
        if self.sentence > 0 {
            self.end_sentence();
        }
        let Draft { mut record, mut mentions, fault, .. } = self;
        fault.map_or(Ok(()), Err)?;
        let Some(layer) = layer.filter(|_| self.is_annotated) else { return Ok(record) };
        record.document.layers.entry(layer.into()).or_default();
        mentions.sort_by_key(|mention| mention.span.range().reading_order());
        // A mention must lie in one sentence, and OCR's full stops end some too early.
        let (mut ahead, mut reach) =
            (mentions.iter().map(|mention| mention.span.range()).peekable(), Offset::ZERO);
        record.document.sentences.dedup_by(|next, kept| {
            while let Some(mention) = ahead.next_if(|mention| mention.start < kept.end) {
                reach = reach.max(mention.end);
            }
            let is_crossed = reach > next.start;
            kept.end = if is_crossed { next.end } else { kept.end };
            is_crossed
        });
        for Mention { span, line, link } in mentions {
            if let Ok(link) = record.link(&link.unwrap_or_default(), line) {
                record.add_span(layer, span.linked(link), line);
            }
        }
        Ok(record)
    }
}
