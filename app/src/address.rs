//! Where things are. Names are people's own text, so they are always escaped.

use goldlens_model::Offset;
use goldlens_workbench::Layer;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub fn escaped(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

pub fn project(name: &str) -> String {
    format!("/projects/{}", escaped(name))
}

pub fn home(layer: &Layer) -> String {
    format!("{}/layers/{}", project(&layer.project), escaped(&layer.name))
}

/// A page below the layer's home.
pub fn within(layer: &Layer, rest: &str) -> String {
    format!("{}/{rest}", home(layer))
}

pub fn unit(layer: &Layer, unit: i64) -> String {
    within(layer, &format!("units/{unit}"))
}

pub fn task(layer: &Layer, task: i64) -> String {
    within(layer, &format!("work?task={task}"))
}

pub fn proposal(layer: &Layer, id: &str) -> String {
    within(layer, &format!("lenses/{id}"))
}

/// A proposal, opened for the mention at `start` in one unit.
pub fn occurrence(layer: &Layer, id: &str, unit: i64, start: Offset) -> String {
    format!("{}?unit={unit}&start={start}", proposal(layer, id))
}

/// Where a manager withdraws, restores or purges it.
pub fn document(layer: &Layer, id: &str) -> String {
    within(layer, &format!("documents?id={}", escaped(id)))
}
