//! Values over time, as lines or as stacked columns.

use std::fmt::Write;

use super::axes::{Scale, ValueAxis, percentage, time_axis, x};
use super::figure::{figure, line_swatch, look, swatch};
use crate::view::*;

/// With more steps, a dot on each would blur the line.
const MOST_DOTS: usize = 31;

pub struct TimeChart<'a> {
    pub title: &'a str,
    /// What a step is, as a table's heading: "Day".
    pub step_name: &'a str,
    /// The names of the steps, which are drawn evenly spaced. Up to about ten characters fit.
    pub steps: Vec<String>,
    pub series: Vec<Series>,
    pub scale: Scale,
}

pub struct Series {
    pub name: String,
    /// The class that colours it: `gold`, or `hue-0` to `hue-11`.
    pub tone: &'static str,
    /// One for each step. `None` leaves a gap.
    pub points: Vec<Option<Point>>,
}

#[derive(Clone, Copy)]
pub struct Point {
    pub value: f64,
    /// From low to high. A line is drawn with it as a band.
    pub interval: Option<(f64, f64)>,
}

impl Series {
    pub fn of_counts(name: &str, tone: &'static str, counts: impl Iterator<Item = u64>) -> Series {
        let points = counts.map(|count| Some(Point { value: count as f64, interval: None }));
        Series { name: name.into(), tone, points: points.collect() }
    }

    fn at(&self, step: usize) -> Option<Point> {
        self.points.get(step).copied().flatten().filter(|point| point.value.is_finite())
    }
}

impl Point {
    fn bounds(self) -> (f64, f64) {
        self.interval.unwrap_or((self.value, self.value))
    }
}

impl TimeChart<'_> {
    pub fn lines(&self) -> Html {
        let points = self.series.iter().flat_map(|series| series.points.iter().flatten());
        let axis = ValueAxis::new(self.scale, points.flat_map(|p| [p.value, p.bounds().0, p.bounds().1]));
        let lines =
            self.series.iter().enumerate().map(|(position, series)| self.line(&axis, position, series));
        self.frame(&axis, lines.collect(), line_swatch)
    }

    /// The series are stacked, the first at the bottom.
    pub fn columns(&self) -> Html {
        let steps = self.steps.len();
        let stack = |step, series: usize| -> f64 {
            self.series[..series].iter().filter_map(|series| series.at(step)).map(|point| point.value).sum()
        };
        let axis = ValueAxis::new(self.scale, (0..steps).map(|step| stack(step, self.series.len())));
        let width = (75.0 / steps as f64).min(10.0);
        let mut blocks = Vec::new();
        for (position, series) in self.series.iter().enumerate() {
            for step in (0..steps).filter(|step| series.at(*step).is_some_and(|point| point.value > 0.0)) {
                let (top, bottom) = (axis.y(stack(step, position + 1)), axis.y(stack(step, position)));
                let [x, y, width, height] =
                    [x(step, steps) - width / 2.0, top, width, bottom - top].map(percentage);
                let class = format!("chart-fill {}", look(position, series.tone));
                blocks.push(view! { <rect class=class x=x y=y width=width height=height></rect> }.rendered());
            }
        }
        self.frame(&axis, blocks, swatch)
    }

    fn line(&self, axis: &ValueAxis, position: usize, series: &Series) -> Html {
        let steps = self.steps.len();
        let points: Vec<(usize, Point)> =
            (0..steps).filter_map(|step| Some((step, series.at(step)?))).collect();
        let (mut line, mut band, mut marks) = (String::new(), String::new(), Vec::new());
        for run in points.chunk_by(|a, b| a.0 + 1 == b.0) {
            let place = |step, value| (x(step, steps), axis.y(value));
            trace(&mut line, run.iter().map(|&(step, point)| place(step, point.value)));
            if run.iter().any(|(_, point)| point.interval.is_some()) {
                let upper = run.iter().map(|&(step, point)| place(step, point.bounds().1));
                trace(
                    &mut band,
                    upper.chain(run.iter().rev().map(|&(step, point)| place(step, point.bounds().0))),
                );
            }
            for &(step, point) in run.iter().filter(|_| steps <= MOST_DOTS || run.len() == 1) {
                let (at, y) = (percentage(x(step, steps)), |value| percentage(axis.y(value)));
                // A band needs two points.
                let whisker = point.interval.filter(|_| run.len() == 1).map(|(low, high)| {
                    view! { <line class="chart-whisker" x1=at.clone() x2=at.clone() y1=y(low) y2=y(high)></line> }
                });
                marks.push(
                    view! { {whisker}<circle class="chart-dot" cx=at cy=y(point.value) r="3"></circle> },
                );
            }
        }
        view! {
            <g class=series.tone>
                <svg viewBox="0 0 100 100" preserveAspectRatio="none">
                    <path class="chart-band" d=band></path>
                    <path class=format!("chart-line {}", look(position, series.tone)) d=line></path>
                </svg>
                {marks}
            </g>
        }
        .rendered()
    }

    fn frame(&self, axis: &ValueAxis, marks: Vec<Html>, key: fn(usize, &str) -> Html) -> Html {
        let steps = self.steps.len();
        let row = |(step, name): (usize, &String)| {
            [name.clone()]
                .into_iter()
                .chain(self.series.iter().map(|series| self.show(series.at(step))))
                .collect()
        };
        let names = self.series.iter().map(|series| series.name.clone());
        let headings: Vec<String> = [self.step_name.into()].into_iter().chain(names).collect();
        let rows: Vec<Vec<String>> = self.steps.iter().enumerate().map(row).collect();
        // Pointing at a step shows its row.
        let tips = rows.iter().enumerate().map(|(step, row)| {
            let tip: Vec<_> = headings.iter().zip(row).map(|(name, value)| format!("{name}: {value}")).collect();
            let [x, width] = [step as f64, 1.0].map(|share| percentage(100.0 * share / steps as f64));
            view! { <rect class="chart-step" x=x width=width height="100%"><title>{tip.join("\n")}</title></rect> }
        });
        let drawing = view! {
            <svg class="chart-plot" aria-hidden="true">{axis.draw()}{time_axis(&self.steps)}{marks}{tips.collect_view()}</svg>
        };
        let legend =
            self.series.iter().enumerate().map(|(position, s)| (key(position, s.tone), s.name.as_str()));
        figure(self.title, legend.collect(), drawing.rendered(), [headings].into_iter().chain(rows).collect())
    }

    fn show(&self, point: Option<Point>) -> String {
        let show = |value| self.scale.show(value);
        match point {
            None => "none".into(),
            Some(Point { value, interval: None }) => show(value),
            Some(Point { value, interval: Some((low, high)) }) => {
                format!("{} ({} to {})", show(value), show(low), show(high))
            }
        }
    }
}

fn trace(path: &mut String, points: impl Iterator<Item = (f64, f64)>) {
    for (position, (x, y)) in points.enumerate() {
        _ = write!(path, "{}{x:.2} {y:.2}", if position == 0 { 'M' } else { 'L' });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chart(points: Vec<Option<Point>>) -> TimeChart<'static> {
        let steps = (1..=points.len()).map(|day| format!("{day} Jan")).collect();
        let series = vec![Series { name: "<F1>".into(), tone: "hue-0", points }];
        TimeChart { title: "Agreement", step_name: "Day", steps, series, scale: Scale::Fraction }
    }

    #[test]
    fn a_line_breaks_where_a_value_is_missing() {
        let point = |value| Some(Point { value, interval: Some((value - 0.25, value + 0.25)) });
        let html = chart(vec![point(0.5), point(0.75), None, point(0.25)]).lines().to_html();
        assert!(html.contains(r#"d="M12.50 50.00L37.50 25.00M87.50 75.00""#), "{html}");
        assert!(html.contains("M12.50 25.00L37.50 0.00L37.50 50.00L12.50 75.00"), "{html}");
        assert!(html.contains("0.75 (0.50 to 1.00)") && html.contains("chart-whisker"));
        assert!(!html.contains("<F1>"));
    }

    #[test]
    fn a_chart_without_values_has_no_faulty_number() {
        for points in [vec![], vec![None], vec![Some(Point { value: f64::NAN, interval: None })]] {
            let chart = chart(points);
            assert!(!(chart.lines(), chart.columns()).to_html().contains("NaN"));
        }
    }
}
