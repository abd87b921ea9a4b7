//! Stub.

use goldlens_drawing::{Element, element};
use goldlens_model::{Annotation, Dispute, Range};

use super::{Input, Tool};
use crate::editor::{Editor, Outcome};

pub struct SensesTool;

impl SensesTool {
    pub fn new(_: &Editor) -> Self {
        Self
    }
}

impl Tool for SensesTool {
    fn draw(&self, editor: &Editor) -> Element {
        element("p", "").text(&editor.task.text)
    }
    fn draw_side(&self, _: &Editor) -> Option<Element> {
        None
    }
    fn handle(&mut self, _: &mut Editor, _: Input) -> Option<Outcome> {
        None
    }
    fn place(&self, _: &Editor) -> Option<Range> {
        None
    }
    fn go_to(&mut self, _: &Editor, _: Range) {}
    fn begin_answer(&mut self, _: &mut Editor) -> Outcome {
        Ok(String::new())
    }
    fn question(&self, _: &Editor, _: &Dispute) -> String {
        String::new()
    }
    fn describe(&self, _: &Editor, _: &Dispute, _: &Annotation) -> String {
        String::new()
    }
    fn keys(&self) -> (&'static str, &'static [(&'static str, &'static str)]) {
        ("", &[])
    }
}
