//! Where text lies on the screen. Each block is one plain text node, so the browser alone shapes, orders and
//! wraps it, and marking a mention never moves a word along its line.

use goldlens_model::{Offset, Range};
use leptos::prelude::document;
use wasm_bindgen::UnwrapThrowExt;
use web_sys::{HtmlElement, Node};

use super::dom;
use crate::passage::{Grain, Passage};
use crate::selection::Direction;

#[derive(Default)]
pub struct Page {
    pub blocks: Vec<Block>,
}

pub struct Block {
    pub range: Range,
    pub element: HtmlElement,
    /// Holds what is drawn behind and below the text.
    pub canvas: HtmlElement,
    pub is_right_to_left: bool,
    text: Node,
}

/// Measures one block. It holds until the page is changed or scrolled.
pub struct Ruler<'a> {
    block: &'a Block,
    passage: &'a Passage,
    probe: web_sys::Range,
    left: f64,
    top: f64,
    pub width: i32,
    lines: i32,
    line_height: f64,
}

/// Part of a line. Pixels count from the side where the text starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    pub line: i32,
    pub start: i32,
    pub end: i32,
}

impl Page {
    pub fn lay_out(container: &HtmlElement, passage: &Passage, language: Option<&str>) -> Page {
        // A Hebrew sentence may well begin with a Latin name, which would mislead `auto`.
        let language = language.and_then(|tag| tag.split('-').next()).unwrap_or_default();
        let is_rtl_language = ["ar", "ckb", "dv", "fa", "he", "ps", "ur", "yi"].contains(&language);
        let block = |range: Range| {
            let element = dom::append(container, "div", "block");
            let has_rtl =
                || passage.steps_in(range, Grain::Word).iter().any(|&word| passage.is_right_to_left(word));
            element.set_dir(if is_rtl_language && has_rtl() { "rtl" } else { "auto" });
            let words = dom::append(&element, "div", "words");
            // One character for another, so that offsets hold: a lone CR would not break the line.
            let chars = passage.chars(range);
            let shown = |(index, &c): (usize, &char)| match c {
                '\r' if chars.get(index + 1) == Some(&'\n') => ' ',
                '\r' | '\u{2028}' | '\u{2029}' => '\n',
                _ => c,
            };
            let text: String = chars.iter().enumerate().map(shown).collect();
            words.set_text_content(Some(&text));
            let canvas = dom::append(&element, "div", "canvas");
            let _ = canvas.set_attribute("aria-hidden", "true");
            let is_right_to_left = element.matches(":dir(rtl)").unwrap_or(false);
            // Fixed now, or the labels to come could sway `auto`.
            canvas.set_dir(if is_right_to_left { "rtl" } else { "ltr" });
            Block { range, element, canvas, is_right_to_left, text: words.first_child().unwrap_throw() }
        };
        Page { blocks: passage.blocks().into_iter().map(block).collect() }
    }

    pub fn is_right_to_left_at(&self, offset: Offset) -> bool {
        self.blocks.get(self.index_at(offset)).is_some_and(|block| block.is_right_to_left)
    }

    /// The character nearest to a point of the viewport, and how many pixels to its side the point lies.
    pub fn character_at(&self, passage: &Passage, x: f64, y: f64) -> Option<(Range, i32)> {
        let above = self.blocks.partition_point(|block| block.element.get_bounding_client_rect().top() <= y);
        let ruler = self.blocks.get(above.saturating_sub(1))?.ruler(passage);
        let line = (((y - ruler.top) / ruler.line_height) as i32).clamp(0, ruler.lines - 1);
        ruler.nearest(line, ruler.along(x))
    }

    pub fn word_on_next_line(&self, passage: &Passage, from: Range, direction: Direction) -> Option<Range> {
        let index = self.index_at(from.start);
        let mut ruler = self.blocks.get(index)?.ruler(passage);
        let here = *ruler.stretches(from).first()?;
        let step = if direction == Direction::Forward { 1 } else { -1 };
        let mut line = here.line + step;
        if !(0..ruler.lines).contains(&line) {
            ruler = self.blocks.get(index.checked_add_signed(step as isize)?)?.ruler(passage);
            line = if step > 0 { 0 } else { ruler.lines - 1 };
        }
        let mut lines =
            std::iter::successors(Some(line), |line| Some(line + step)).take(ruler.lines as usize);
        let (character, _) = lines.find_map(|line| ruler.nearest(line, (here.start + here.end) / 2))?;
        passage.snap(character, Grain::Word)
    }

    /// The blocks that reach between two heights in the viewport.
    pub fn blocks_between(&self, top: f64, bottom: f64) -> std::ops::Range<usize> {
        let frame = |block: &Block| block.element.get_bounding_client_rect();
        let first = self.blocks.partition_point(|block| frame(block).bottom() < top);
        first..first + self.blocks[first..].partition_point(|block| frame(block).top() <= bottom)
    }

    pub fn index_at(&self, offset: Offset) -> usize {
        self.blocks.partition_point(|block| block.range.end <= offset)
    }
}

impl Block {
    pub fn ruler<'a>(&'a self, passage: &'a Passage) -> Ruler<'a> {
        let frame = self.element.get_bounding_client_rect();
        // The style sheet gives the canvas the height of one line.
        let line_height = self.canvas.get_bounding_client_rect().height().max(1.0);
        Ruler {
            block: self,
            passage,
            probe: document().create_range().unwrap_throw(),
            left: frame.left(),
            top: frame.top(),
            width: frame.width() as i32,
            lines: ((frame.height() / line_height).round() as i32).max(1),
            line_height,
        }
    }
}

impl Ruler<'_> {
    /// The pieces of lines that `range` takes up in this block: several on one line where directions mix.
    pub fn stretches(&self, range: Range) -> Vec<Stretch> {
        let whole = self.block.range;
        let utf16 = |offset: Offset| {
            let before = self.passage.chars(Range { start: whole.start, end: offset.min(whole.end) });
            before.iter().map(|c| c.len_utf16() as u32).sum()
        };
        let _ = self.probe.set_start(&self.block.text, utf16(range.start));
        let _ = self.probe.set_end(&self.block.text, utf16(range.end));
        let mut stretches: Vec<Stretch> = Vec::new();
        let Some(boxes) = self.probe.get_client_rects() else { return stretches };
        for frame in
            (0..boxes.length()).filter_map(|index| boxes.item(index)).filter(|frame| frame.width() > 0.0)
        {
            let line = ((frame.top() + frame.height() / 2.0 - self.top) / self.line_height) as i32;
            let (a, b) = (self.along(frame.left()), self.along(frame.right()));
            let (start, end) = (a.min(b).max(0), a.max(b).min(self.width));
            match stretches.last_mut() {
                Some(last) if last.line == line && start <= last.end + 1 && last.start <= end + 1 => {
                    (last.start, last.end) = (last.start.min(start), last.end.max(end));
                }
                _ => stretches.push(Stretch { line, start, end }),
            }
        }
        stretches
    }

    /// The line and the place on it where `character` begins, or ends.
    pub fn edge(&self, character: Range, at_end: bool) -> Option<(i32, i32)> {
        let stretch = *self.stretches(character).first()?;
        let is_letter = self.passage.chars(character).first()?.is_alphanumeric();
        let runs_against =
            is_letter && self.passage.is_right_to_left(character) != self.block.is_right_to_left;
        Some((stretch.line, if at_end == runs_against { stretch.start } else { stretch.end }))
    }

    fn along(&self, x: f64) -> i32 {
        let from_left = (x - self.left).round() as i32;
        if self.block.is_right_to_left { self.width - from_left } else { from_left }
    }

    fn nearest(&self, line: i32, x: i32) -> Option<(Range, i32)> {
        let characters = self.passage.steps_in(self.block.range, Grain::Character);
        // A character with no width of its own goes by the next ones.
        let line_of = |character: &Range| {
            let onwards = Range { start: character.start, end: character.end + Offset(8) };
            self.stretches(onwards).first().map_or(self.lines, |stretch| stretch.line)
        };
        let characters = &characters[characters.partition_point(|character| line_of(character) < line)..];
        let placed =
            characters.iter().filter_map(|&character| Some((character, *self.stretches(character).first()?)));
        let on_line = placed.take_while(|(_, stretch)| stretch.line == line);
        on_line
            .map(|(character, at)| (character, (at.start - x).max(x - at.end + 1).max(0)))
            .min_by_key(|found| found.1)
    }
}
