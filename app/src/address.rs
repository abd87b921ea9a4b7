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

/// Browsers read `//host` and `/\host` as another site, and drop tabs and line ends before they look.
pub fn on_this_site(next: &str) -> &str {
    let is_plain = next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if is_plain && next.starts_with('/') && !next.starts_with("//") { next } else { "/" }
}

#[cfg(test)]
mod tests {
    use super::on_this_site;

    #[test]
    fn only_paths_of_this_site_are_followed() {
        assert_eq!(on_this_site("/projects/a%20b?x=1"), "/projects/a%20b?x=1");
        for other in ["", "https://example.org", "//example.org", "/\\example.org", "/\t/example.org", "/é"]
        {
            assert_eq!(on_this_site(other), "/", "{other:?}");
        }
    }
}
