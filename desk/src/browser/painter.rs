//! Keeps the drawing around the text true to the state. Only blocks near the screen are drawn, and only what
//! changed in them, which keeps an edit quick however long the unit is.

use std::cell::RefCell;

use goldlens_model::Offset;
use leptos::prelude::window;
use wasm_bindgen::prelude::*;
use web_sys::ResizeObserver;

use super::dom;
use super::drawing::Drawing;
use super::figures::figures;
use super::geometry::Page;
use super::placing::{place_menu, screen_height};
use super::state::{State, peek};
use crate::editor::Editor;

/// Pixels above and below the screen that are drawn, so that scrolling finds them ready.
const MARGIN: f64 = 600.0;

#[derive(Default)]
struct Painter {
    opened: Option<u32>,
    width: i32,
    page: Page,
    /// For each block.
    drawings: Vec<Drawing>,
}

thread_local! {
    static PAINTER: RefCell<Painter> = RefCell::default();
}

pub fn with_page<T>(look: impl FnOnce(&Page) -> T) -> T {
    PAINTER.with_borrow(|painter| look(&painter.page))
}

pub fn watch() {
    dom::on("scroll", |_| peek(paint));
    dom::on("resize", |_| peek(paint));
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
                painter.drawings.resize_with(painter.page.blocks.len(), Drawing::default);
                window().scroll_to_with_x_and_y(0.0, 0.0);
            }
        }
        let Some(editor) = state.editor() else { return };
        let width = container.client_width();
        painter.update(editor, width);
        place_menu();
        if follow {
            reveal();
            // What has come near the screen may need more lanes, and push the selection off it again.
            if painter.update(editor, width) {
                place_menu();
                reveal();
            }
            follow_in_list();
        }
    });
}

impl Painter {
    /// Says whether anything was drawn.
    fn update(&mut self, editor: &Editor, width: i32) -> bool {
        if std::mem::replace(&mut self.width, width) != width {
            self.drawings.iter_mut().for_each(Drawing::clear);
        }
        let near = self.page.blocks_between(-MARGIN, screen_height() + MARGIN);
        let ends =
            editor.target().map(|at| [at.start, at.end - Offset(1)].map(|end| self.page.index_at(end)));
        let is_wanted = |index: &usize| near.contains(index) || ends.is_some_and(|ends| ends.contains(index));
        // All measuring comes before any drawing, so that the browser lays the page out only once.
        let mut plans = Vec::new();
        for index in (0..self.drawings.len()).filter(is_wanted) {
            let (block, drawing) = (&self.page.blocks[index], &self.drawings[index]);
            let figures = figures(editor, block.range);
            if figures != drawing.figures {
                plans.push((index, drawing.plan(block, &editor.passage, figures)));
            }
        }
        (0..self.drawings.len()).filter(|index| !is_wanted(index)).for_each(|far| self.drawings[far].clear());
        let has_drawn = !plans.is_empty();
        for (index, plan) in plans {
            self.drawings[index].carry_out(&self.page.blocks[index], plan);
        }
        has_drawn
    }
}

fn reveal() {
    let points_of_interest = [".menu", ".canvas .grip.moving", ".canvas .shown"];
    points_of_interest.into_iter().find_map(dom::find).inspect(|element| dom::reveal(element));
}

/// Scrolls the list, and only the list, to the current mention.
fn follow_in_list() -> Option<()> {
    let (list, row) = (dom::find(".mentions")?, dom::find(".mention.current")?);
    let lowest = row.offset_top() + row.offset_height() - list.client_height();
    list.set_scroll_top(list.scroll_top().min(row.offset_top()).max(lowest));
    Some(())
}
