//! Draws mentions, disputes and the selection around the text. Only blocks whose drawing changed are
//! measured and drawn again, which keeps an edit quick however long the unit is.

use std::cell::RefCell;

use goldlens_model::{Link, Range};
use leptos::prelude::window;
use wasm_bindgen::prelude::*;
use web_sys::ResizeObserver;

use super::dom::{self, append, set_numbers};
use super::geometry::{Block, Page, Stretch};
use super::state::{State, peek};
use crate::editor::Editor;
use crate::passage::{Grain, Passage};
use crate::selection::Edge;
use crate::stacking::{Stroke, stack};

#[derive(Default)]
struct Painter {
    opened: Option<u32>,
    width: i32,
    page: Page,
    drawn: Vec<Vec<Figure>>,
}

#[derive(Clone, PartialEq)]
struct Figure {
    range: Range,
    class: String,
    kind: Kind,
}

#[derive(Clone, PartialEq)]
enum Kind {
    Mention {
        label: String,
        link: Option<Link>,
    },
    Highlight,
    /// A highlight with a grip at each end.
    Selection,
}

/// A block's figures, measured.
struct Plan {
    width: i32,
    stretches: Vec<Vec<Stretch>>,
    /// For the selection's start and end: the line and the place on it.
    grips: [Option<(i32, i32)>; 2],
}

thread_local! {
    static PAINTER: RefCell<Painter> = RefCell::default();
}

pub fn with_page<T>(look: impl FnOnce(&Page) -> T) -> T {
    PAINTER.with_borrow(|painter| look(&painter.page))
}

pub fn watch_width() {
    // Not from within the observer: drawing can change the height, which it would report as a loop.
    let repaint = Closure::<dyn Fn()>::new(|| peek(paint)).into_js_value();
    let on_resize =
        Closure::<dyn Fn()>::new(move || drop(window().request_animation_frame(repaint.unchecked_ref())));
    if let (Ok(observer), Some(passage)) =
        (ResizeObserver::new(on_resize.into_js_value().unchecked_ref()), dom::find(".passage"))
    {
        observer.observe(&passage);
    }
}

pub fn paint(state: &mut State) {
    let Some(container) = dom::find(".passage") else { return };
    let follow = std::mem::take(&mut state.follow);
    PAINTER.with_borrow_mut(|painter| {
        let opened = state.editor().map(|_| state.opened);
        if painter.opened != opened {
            container.set_text_content(None);
            *painter = Painter { opened, ..Painter::default() };
            if let Some(Editor { passage, task, .. }) = state.editor() {
                container.set_lang(task.language.as_deref().unwrap_or_default());
                painter.page = Page::lay_out(&container, passage, task.language.as_deref());
                window().scroll_to_with_x_and_y(0.0, 0.0);
            }
        }
        if let Some(editor) = state.editor() {
            painter.update(editor, container.client_width());
            place_menu();
            let points_of_interest = [".menu", ".canvas .grip.moving", ".canvas .dispute.shown"];
            if let Some(element) = points_of_interest.into_iter().filter(|_| follow).find_map(dom::find) {
                dom::reveal(&element);
                follow_in_list();
            }
        }
    });
}

impl Painter {
    fn update(&mut self, editor: &Editor, width: i32) {
        if self.width != width {
            (self.width, self.drawn) = (width, Vec::new());
        }
        let mut wanted = vec![Vec::new(); self.page.blocks.len()];
        for figure in figures(editor) {
            let first = self.page.blocks.partition_point(|block| block.range.end <= figure.range.start);
            let blocks =
                self.page.blocks[first..].iter().take_while(|block| block.range.overlaps(figure.range));
            blocks.zip(&mut wanted[first..]).for_each(|(_, figures)| figures.push(figure.clone()));
        }
        // All measuring comes before any drawing, so that the browser lays the page out only once.
        let changed = (0..wanted.len()).filter(|&index| self.drawn.get(index) != Some(&wanted[index]));
        let plans: Vec<(usize, Plan)> = changed
            .map(|index| (index, measure(&self.page.blocks[index], &editor.passage, &wanted[index])))
            .collect();
        for (index, plan) in plans {
            draw(&self.page.blocks[index], &wanted[index], &plan);
        }
        self.drawn = wanted;
    }
}

fn figures(editor: &Editor) -> Vec<Figure> {
    let mut figures = Vec::new();
    if let Some(review) = &editor.review {
        for (index, (dispute, &decided)) in
            review.diff.disputes.iter().zip(&editor.work().decided).enumerate()
        {
            let (state, shown) =
                (if decided { "decided" } else { "open" }, if index == review.at { "shown" } else { "" });
            figures.push(Figure {
                range: dispute.range,
                class: format!("dispute {state} {shown}"),
                kind: Kind::Highlight,
            });
        }
    }
    let current = editor.current();
    for (index, span) in editor.spans().iter().enumerate() {
        let class = editor.schema.hue(&span.label) + if current == Some(index) { " current" } else { "" };
        figures.push(Figure {
            range: span.range(),
            class,
            kind: Kind::Mention { label: span.label.clone(), link: span.link.clone() },
        });
    }
    if let Some(selection) = editor.selection {
        let hue =
            editor.focus.map(|index| editor.schema.hue(&editor.spans()[index].label)).unwrap_or_default();
        let edge = if selection.edge == Edge::Start { "from-start" } else { "from-end" };
        figures.push(Figure {
            range: selection.range,
            class: format!("{edge} {hue}"),
            kind: Kind::Selection,
        });
    }
    figures
}

fn measure(block: &Block, passage: &Passage, figures: &[Figure]) -> Plan {
    let ruler = block.ruler(passage);
    let selection = figures.iter().find(|figure| figure.kind == Kind::Selection);
    let characters = selection.map_or(&[][..], |figure| passage.steps_in(figure.range, Grain::Character));
    let grip = |character: Option<&Range>, at_end| {
        ruler.edge(*character.filter(|c| block.range.contains(**c))?, at_end)
    };
    Plan {
        width: ruler.width,
        stretches: figures.iter().map(|figure| ruler.stretches(figure.range)).collect(),
        grips: [grip(characters.first(), false), grip(characters.last(), true)],
    }
}

fn draw(block: &Block, figures: &[Figure], plan: &Plan) {
    block.canvas.set_text_content(None);
    let put = |class: &str, Stretch { line, start, end }| {
        let element = append(&block.canvas, "div", class);
        set_numbers(&element, &[("--line", line), ("--x", start), ("--width", end - start)]);
        element
    };
    let (mut strokes, mut tags) = (Vec::new(), Vec::new());
    for (figure, stretches) in figures.iter().zip(&plan.stretches) {
        for (index, &stretch) in stretches.iter().enumerate() {
            let Kind::Mention { label, link } = &figure.kind else {
                let class = if figure.kind == Kind::Selection { "selection" } else { "" };
                put(&format!("highlight {class} {}", figure.class), stretch);
                continue;
            };
            // A mention that runs on from the line before says so, and carries its link only once.
            let is_first = index == 0 && figure.range.start >= block.range.start;
            let caption = if is_first { label.clone() } else { format!("…{label}") };
            let label_width = caption.chars().map(|c| if c < '\u{1100}' { 9 } else { 12 }).sum::<i32>() + 6;
            let Stretch { line, start, end } = stretch;
            strokes.push(Stroke {
                line,
                start,
                end,
                label_width: label_width.min(plan.width),
                length: figure.range.len(),
            });
            tags.push((figure, stretch, label, caption, link.as_ref().filter(|_| is_first)));
        }
    }
    let places = stack(&strokes, plan.width);
    for ((figure, stretch, label, caption, link), place) in tags.into_iter().zip(&places) {
        let mark = put(&format!("mark {}", figure.class), stretch);
        set_numbers(
            &mark,
            &[("--lane", place.lane), ("--room", place.room), ("--shift", place.label_start - stretch.start)],
        );
        let _ = mark.set_attribute("data-mention", &format!("{} {label}", figure.range));
        let tag = append(&mark, "span", "tag");
        append(&tag, "b", "").set_text_content(Some(&caption));
        if let Some(link) = link {
            append(&tag, "bdi", "").set_text_content(Some(&link.short_name()));
        }
    }
    set_numbers(&block.element, &[("--lanes", places.iter().map(|place| place.lane + 1).max().unwrap_or(1))]);
    let class = figures.last().map_or("", |selection| &selection.class);
    for (grip, edge) in plan.grips.into_iter().zip(["start", "end"]) {
        if let Some((line, x)) = grip {
            let moving = if class.contains(edge) { "moving" } else { "" };
            put(&format!("grip {edge} {moving} {class}"), Stretch { line, start: x, end: x });
        }
    }
}

/// Scrolls the list, and only the list, to the current mention.
fn follow_in_list() -> Option<()> {
    let (list, row) = (dom::find(".mentions")?, dom::find(".mention.current")?);
    let lowest = row.offset_top() + row.offset_height() - list.client_height();
    list.set_scroll_top(list.scroll_top().min(row.offset_top()).max(lowest));
    Some(())
}

/// Puts the menu under the end of the selection, or over it at the foot of the screen.
fn place_menu() -> Option<()> {
    let (menu, sheet) = (dom::find(".menu")?, dom::find(".sheet")?);
    let anchor = dom::find(".canvas .grip.end").or_else(|| dom::find(".canvas .dispute.shown"))?;
    let (frame, at) = (sheet.get_bounding_client_rect(), anchor.get_bounding_client_rect());
    let width = f64::from(menu.offset_width());
    let x = (at.left() - frame.left() - width / 2.0).min(frame.width() - width - 8.0).max(8.0);
    // The canvas is as high as a line with all its lanes.
    let below = at.top() + anchor.parent_element()?.get_bounding_client_rect().height();
    let (height, screen) = (f64::from(menu.offset_height()), window().inner_height().ok()?.as_f64()?);
    let above = at.top() - height - 12.0;
    let y = if below + height > screen && above > 0.0 { above } else { below } - frame.top();
    set_numbers(&menu, &[("--x", x as i32), ("--y", y as i32)]);
    Some(())
}
