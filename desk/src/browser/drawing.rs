//! One block's figures as elements. What has been measured or drawn once is kept for as long as it holds.

use goldlens_model::Range;
use web_sys::HtmlElement;

use super::dom::{append, set_numbers};
use super::figures::{Figure, Kind};
use super::geometry::{Block, Stretch};
use crate::passage::{Grain, Passage};
use crate::stacking::{Stroke, stack};

#[derive(Default)]
pub struct Drawing {
    pub figures: Vec<Figure>,
    /// For each figure. Lines are counted, not measured, so these hold when the lines move apart.
    stretches: Vec<Vec<Stretch>>,
    shapes: Vec<(Shape, HtmlElement)>,
}

/// Figures that have been measured and not yet drawn.
pub struct Plan {
    figures: Vec<Figure>,
    stretches: Vec<Vec<Stretch>>,
    shapes: Vec<Shape>,
    lanes: i32,
}

#[derive(PartialEq)]
struct Shape {
    at: Stretch,
    class: String,
    tag: Option<Tag>,
}

#[derive(PartialEq)]
struct Tag {
    numbers: [(&'static str, i32); 3],
    name: String,
    caption: String,
    link: Option<String>,
}

impl Drawing {
    /// Only reads from the page.
    pub fn plan(&self, block: &Block, passage: &Passage, figures: Vec<Figure>) -> Plan {
        let ruler = block.ruler(passage);
        let measure = |figure: &Figure| match self.figures.iter().position(|old| old.range == figure.range) {
            Some(index) => self.stretches[index].clone(),
            None => ruler.stretches(figure.range),
        };
        let stretches: Vec<Vec<Stretch>> = figures.iter().map(measure).collect();
        let (mut shapes, lanes) = marks(block.range, ruler.width, &figures, &stretches);
        for (figure, stretches) in figures.iter().zip(&stretches) {
            if !matches!(figure.kind, Kind::Mark { .. }) {
                let class = format!("highlight {}", figure.class);
                shapes.extend(stretches.iter().map(|&at| Shape { at, class: class.clone(), tag: None }));
            }
        }
        if let Some(selection) = figures.last().filter(|figure| figure.kind == Kind::Selection) {
            let characters = passage.steps_in(selection.range, Grain::Character);
            for (character, edge) in [(characters.first(), "start"), (characters.last(), "end")] {
                let character = character.filter(|character| block.range.contains(**character));
                let Some((line, x)) = character.and_then(|&at| ruler.edge(at, edge == "end")) else {
                    continue;
                };
                let moving = if selection.class.contains(edge) { "moving" } else { "" };
                let class =
                    format!("grip {edge} {moving}{}", selection.class.trim_start_matches("selection"));
                shapes.push(Shape { at: Stretch { line, start: x, end: x }, class, tag: None });
            }
        }
        Plan { figures, stretches, shapes, lanes }
    }

    pub fn carry_out(&mut self, block: &Block, plan: Plan) {
        let mut old = std::mem::take(&mut self.shapes);
        for shape in plan.shapes {
            self.shapes.push(match old.iter().position(|(drawn, _)| *drawn == shape) {
                Some(index) => old.swap_remove(index),
                None => draw(&block.canvas, shape),
            });
        }
        old.iter().for_each(|(_, element)| element.remove());
        set_numbers(&block.element, &[("--lanes", plan.lanes)]);
        (self.figures, self.stretches) = (plan.figures, plan.stretches);
    }

    /// The block keeps its height.
    pub fn clear(&mut self) {
        std::mem::take(self).shapes.iter().for_each(|(_, element)| element.remove());
    }
}

/// The underlines with their labels, and the lanes that they need.
fn marks(block: Range, width: i32, figures: &[Figure], stretches: &[Vec<Stretch>]) -> (Vec<Shape>, i32) {
    let (mut strokes, mut shapes) = (Vec::new(), Vec::new());
    for (figure, stretches) in figures.iter().zip(stretches) {
        let Kind::Mark { name, caption, link } = &figure.kind else { continue };
        for (index, &at) in stretches.iter().enumerate() {
            // A mention that runs on from the line before says so, and carries its link only once.
            let is_first = index == 0 && figure.range.start >= block.start;
            let caption = if is_first { caption.clone() } else { format!("…{caption}") };
            let label_width = caption.chars().map(|c| if c < '\u{1100}' { 9 } else { 12 }).sum::<i32>() + 6;
            let (Stretch { line, start, end }, length) = (at, figure.range.len());
            strokes.push(Stroke { line, start, end, label_width: label_width.min(width), length });
            let link = link.clone().filter(|_| is_first);
            let tag = Tag { numbers: Default::default(), name: name.clone(), caption, link };
            shapes.push(Shape { at, class: format!("mark {}", figure.class), tag: Some(tag) });
        }
    }
    let places = stack(&strokes, width);
    for (shape, place) in shapes.iter_mut().zip(&places) {
        let shift = place.label_start - shape.at.start;
        let numbers = [("--lane", place.lane), ("--room", place.room), ("--shift", shift)];
        shape.tag.iter_mut().for_each(|tag| tag.numbers = numbers);
    }
    (shapes, places.iter().map(|place| place.lane + 1).max().unwrap_or(1))
}

fn draw(canvas: &HtmlElement, shape: Shape) -> (Shape, HtmlElement) {
    let (element, Stretch { line, start, end }) = (append(canvas, "div", &shape.class), shape.at);
    set_numbers(&element, &[("--line", line), ("--x", start), ("--width", end - start)]);
    if let Some(Tag { numbers, name, caption, link }) = &shape.tag {
        set_numbers(&element, numbers);
        let _ = element.set_attribute("data-name", name);
        let tag = append(&element, "span", "tag");
        append(&tag, "b", "").set_text_content(Some(caption));
        if let Some(link) = link {
            append(&tag, "bdi", "").set_text_content(Some(link));
        }
    }
    (shape, element)
}
