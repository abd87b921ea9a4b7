//! Running text with marks around its words. Marks nest as elements do, and one that crosses another, or the end
//! of a block, is drawn in pieces.

use goldlens_model::{IndexedText, Offset, Range};

use crate::{Element, Node, element};

/// Marks with more than this inside them share the lowest line.
const LINES: usize = 5;
/// Text is grouped about every so many code points, so that a new mark displaces few elements on the page.
const GROUP: i32 = 128;

pub struct Prose<'a> {
    text: &'a IndexedText<'a>,
    /// In order. Each is named for the pointer by `word_name`; a picture that is only looked at needs none.
    pub words: &'a [Range],
    /// Its first word gets `data-follow`, or its last if `follows_end`.
    pub selection: Option<Range>,
    pub follows_end: bool,
    marks: Vec<Mark>,
}

struct Mark {
    range: Range,
    class: String,
    tag: Option<Element>,
}

/// A piece of a mark that is being filled, and how many lines lie inside it.
struct Piece {
    mark: usize,
    element: Element,
    height: usize,
}

impl<'a> Prose<'a> {
    pub fn new(text: &'a IndexedText<'a>) -> Prose<'a> {
        Prose { text, words: &[], selection: None, follows_end: false, marks: Vec::new() }
    }

    /// Underlines `range`, with the `tag` after its last word. Of an empty range only the tag is drawn, before the
    /// marks that start there. It is quickest in reading order.
    pub fn mark(&mut self, range: Range, class: &str, tag: Option<Element>) {
        let order = |range: Range| (range.start, !range.is_empty(), -range.end);
        let at = self.marks.partition_point(|mark| order(mark.range) <= order(range));
        self.marks.insert(at, Mark { range, class: class.into(), tag });
    }

    /// A paragraph for each of the `blocks`, which are in order. They belong in an element of the class `running`.
    pub fn draw(mut self, blocks: &[Range]) -> Vec<Element> {
        let (mut drawn, mut waiting, mut next) = (Vec::new(), Vec::new(), 0);
        for (index, block) in blocks.iter().enumerate() {
            let mut open = vec![Piece { mark: 0, element: element("span", ""), height: 0 }];
            let (mut paragraph, mut at, mut group) = (element("p", ""), block.start, block.start.0 / GROUP);
            loop {
                let is_over = at >= block.end;
                while open[1..].iter().any(|piece| is_over || self.marks[piece.mark].range.end <= at) {
                    waiting.push(self.close(&mut open, at));
                }
                if is_over && index + 1 < blocks.len() {
                    break;
                }
                if open.len() == 1 && std::mem::replace(&mut group, at.0 / GROUP) != group {
                    paragraph = paragraph.child(std::mem::replace(&mut open[0].element, element("span", "")));
                }
                while let Some(mark) = waiting.pop() {
                    open.extend(self.piece(mark, at).filter(|_| !is_over));
                }
                while let Some(mark) = self.marks.get_mut(next).filter(|mark| mark.range.start <= at) {
                    if mark.range.is_empty() && mark.range.start == at {
                        add(&mut open, mark.tag.take().map(Node::Element));
                    }
                    open.extend(self.piece(next, at).filter(|_| !is_over));
                    next += 1;
                }
                if is_over {
                    break;
                }
                let ends = open[1..].iter().map(|piece| self.marks[piece.mark].range.end);
                let start = self.marks.get(next).map(|mark| mark.range.start);
                let (node, end) = self.stretch(at, ends.chain(start).fold(block.end, Ord::min), block.end);
                add(&mut open, Some(node));
                at = end;
            }
            drawn.push(paragraph.child(open.remove(0).element));
        }
        drawn
    }

    fn piece(&self, index: usize, at: Offset) -> Option<Piece> {
        let Mark { range, class, .. } = &self.marks[index];
        let element = || element("span", class).class_if(range.start == at, "opens");
        (range.end > at).then(|| Piece { mark: index, element: element(), height: 0 })
    }

    /// Ends the innermost piece, and gives its mark, which may go on.
    fn close(&mut self, open: &mut Vec<Piece>, at: Offset) -> usize {
        let Some(Piece { mark, mut element, height }) = open.pop() else { return 0 };
        let is_last = self.marks[mark].range.end <= at;
        element.children.extend(self.marks[mark].tag.take_if(|_| is_last).map(Node::Element));
        let line = ["run", "run line-1", "run line-2", "run line-3", "run line-4"][height.min(LINES - 1)];
        add(open, Some(Node::Element(element.class_if(true, line).class_if(is_last, "closes"))));
        if let Some(outer) = open.last_mut() {
            outer.height = outer.height.max(height + 1);
        }
        mark
    }

    /// The text from `start` to the next edge of a word or of the selection, and no further than `limit`.
    fn stretch(&self, start: Offset, limit: Offset, block_end: Offset) -> (Node, Offset) {
        let word = self.words.get(self.words.partition_point(|word| word.end <= start)).copied();
        let edges = [word, self.selection].into_iter().flatten().flat_map(|range| [range.start, range.end]);
        let end = edges.filter(|&edge| edge > start).fold(limit, Ord::min);
        let text = self.text.slice(Range { start, end }).unwrap_or_default();
        let text = if end == block_end { text.trim_end() } else { text };
        let selection = self.selection.filter(|selection| selection.contains(Range { start, end }));
        let mut drawn = match word.filter(|word| word.start <= start) {
            Some(word) => element("span", "").set("data-name", &word_name(word)),
            None if selection.is_some() => element("span", ""),
            None => return (Node::Text(text.into()), end),
        };
        if let Some(selection) = selection {
            drawn = drawn.class_if(true, "selected");
            if if self.follows_end { selection.end == end } else { selection.start == start } {
                drawn = drawn.set("data-follow", &"");
            }
        }
        (Node::Element(drawn.text(text)), end)
    }
}

fn add(open: &mut [Piece], node: Option<Node>) {
    if let Some(piece) = open.last_mut() {
        piece.element.children.extend(node);
    }
}

/// Such as `w4..7`.
pub fn word_name(word: Range) -> String {
    format!("w{word}")
}

/// The range in a name such as `w4..7`, whose prefix is `w`.
pub fn named_range(name: &str, prefix: &str) -> Option<Range> {
    let (start, end) = name.strip_prefix(prefix)?.split_once("..")?;
    Some(Range::new(start.parse().ok()?, end.parse().ok()?))
}

/// `range` with up to `reach` code points on either side, cut at spaces where there are any.
pub fn surroundings(text: &IndexedText, range: Range, reach: i32) -> Range {
    let whole = text.range();
    let (start, end) =
        ((range.start - Offset(reach)).max(whole.start), (range.end + Offset(reach)).min(whole.end));
    let slice = |start, end| text.slice(Range { start, end }).unwrap_or_default().chars();
    let before = slice(start, range.start).position(char::is_whitespace).filter(|_| start > whole.start);
    let after = slice(range.end, end).rev().position(char::is_whitespace).filter(|_| end < whole.end);
    let cut = |count: Option<usize>| Offset::from_count(count.map_or(0, |count| count + 1));
    Range { start: start + cut(before), end: end - cut(after) }
}

/// The words of `range` in quotation marks, shortened in the middle if they are many.
pub fn quotation(text: &IndexedText, range: Range) -> String {
    let slice = |start, end| text.slice(Range { start, end }).unwrap_or_default();
    let Range { start, end } = range;
    match range.len() {
        0 => "∅".into(),
        1..=48 => format!("“\u{2068}{}\u{2069}”", slice(start, end)),
        _ => {
            format!("“\u{2068}{}…{}\u{2069}”", slice(start, start + Offset(28)), slice(end - Offset(16), end))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(marks: &[(i32, i32, &str)], blocks: &[Range]) -> Vec<Element> {
        let text = IndexedText::new("his old dog ran");
        let mut prose = Prose::new(&text);
        for &(start, end, tag) in marks {
            prose.mark(Range::new(start, end), tag, Some(element("b", "").text(tag)));
        }
        prose.draw(blocks)
    }

    #[test]
    fn marks_nest_cross_and_run_over_blocks_and_each_has_its_tag_once() {
        let marks = [(4, 15, "3"), (0, 3, "1"), (0, 11, "2"), (8, 8, "0"), (15, 15, "9")];
        let blocks = drawn(&marks, &[Range::new(0, 8), Range::new(8, 15)]);
        assert_eq!(blocks.iter().map(Element::text_content).collect::<Vec<_>>(), ["his1 old", "0dog2 ran39"]);
        assert_eq!(blocks[0].with_class("line-1")[0].text_content(), "his1 old");
        let pieces: Vec<String> =
            blocks[1].with_class("3").iter().map(|piece| piece.text_content()).collect();
        assert_eq!(pieces, ["0dog", " ran3"]);
    }

    #[test]
    fn part_of_a_word_is_selected_under_the_name_of_the_whole() {
        let (text, words) = (IndexedText::starting_at("철수가 왔다", Offset(-4)), [Range::new(-4, -1)]);
        let prose = Prose { words: &words, selection: Some(Range::new(-4, -2)), ..Prose::new(&text) };
        let block = &prose.draw(&[text.range()])[0];
        let selected = block.with_class("selected")[0];
        assert_eq!(selected.text_content(), "철수");
        assert_eq!(named_range(selected.attribute("data-name").unwrap(), "w"), Some(words[0]));
    }

    #[test]
    fn surroundings_are_whole_words() {
        let text = IndexedText::new("one two three four five");
        assert_eq!(text.slice(surroundings(&text, Range::new(8, 13), 6)), Some("two three four"));
    }
}
