//! Charts, drawn on the server as SVG. Positions are percentages, so text keeps its size at any width.
//! A series is told by its dashes or its hatching as well as its colour, and each chart has its table.
//!
//! A chart is a card; several in a `<div class="charts">` stand side by side where there is room.

mod axes;
mod bars;
mod figure;
mod over_time;

pub use axes::Scale;
pub use bars::{Bar, stacked_bar, stacked_bars};
pub use figure::swatch;
pub use over_time::{Point, Series, TimeChart};
