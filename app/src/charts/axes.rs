//! The value axis and the time axis.

use crate::view::*;
use crate::wording::number;

#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    /// Whole numbers, from 0.
    Count,
    /// Up to 1, with two decimals. It starts at 0 unless a value is negative, as κ can be.
    Fraction,
}

/// Round values that enclose the data, from the lowest up.
pub(super) struct ValueAxis {
    scale: Scale,
    ticks: Vec<f64>,
}

impl Scale {
    pub(super) fn show(self, value: f64) -> String {
        match self {
            Scale::Count => number(value.round() as u64),
            Scale::Fraction => format!("{value:.2}").replace('-', "−"),
        }
    }

    /// Short enough for the margin.
    fn show_tick(self, value: f64) -> String {
        match self {
            Scale::Count if value >= 1e6 => format!("{}M", value / 1e6),
            Scale::Count if value >= 1e4 => format!("{}k", value / 1e3),
            _ => self.show(value),
        }
    }
}

impl ValueAxis {
    pub fn new(scale: Scale, values: impl Iterator<Item = f64>) -> ValueAxis {
        let finite = values.filter(|value| value.is_finite());
        let (low, high) = finite.fold((0.0, 1.0), |(low, high), value| (value.min(low), value.max(high)));
        let least = (high - low) / 4.0;
        let power = 10_f64.powf(least.log10().floor());
        let step = match scale {
            Scale::Fraction if least <= 0.25 => 0.25,
            _ => [1.0, 2.0, 5.0]
                .map(|n| n * power)
                .into_iter()
                .find(|step| *step >= least)
                .unwrap_or(10.0 * power),
        };
        let step = if scale == Scale::Count { step.max(1.0) } else { step };
        let ticks = ((low / step).floor() as i32..=(high / step).ceil() as i32).map(|n| f64::from(n) * step);
        ValueAxis { scale, ticks: ticks.collect() }
    }

    /// In percent from the top.
    pub fn y(&self, value: f64) -> f64 {
        let (low, high) = (self.ticks[0], self.ticks[self.ticks.len() - 1]);
        100.0 * (high - value) / (high - low)
    }

    pub fn draw(&self) -> Html {
        let tick = |&value: &f64| {
            let y = percentage(self.y(value));
            view! {
                <line class=if value == 0.0 { "grid zero" } else { "grid" } x2="100%" y1=y.clone() y2=y.clone()></line>
                <text class="value" x="-8" y=y>{self.scale.show_tick(value)}</text>
            }
        };
        self.ticks.iter().map(tick).collect_view().rendered()
    }
}

/// The middle of a step, in percent from the left.
pub(super) fn x(step: usize, steps: usize) -> f64 {
    100.0 * (step as f64 + 0.5) / steps as f64
}

/// Names the first, the middle and the last step, which fit on a phone.
pub(super) fn time_axis(steps: &[String]) -> Html {
    let last = steps.len().saturating_sub(1);
    let named = steps.iter().enumerate().filter(|(step, _)| [0, last / 2, last].contains(step));
    let name = |(step, name): (usize, &String)| {
        let (at, anchor) = match step {
            0 if last > 4 => (0.0, "start"),
            _ if last > 4 && step == last => (100.0, "end"),
            _ => (x(step, steps.len()), "middle"),
        };
        view! { <text x=percentage(at) y="100%" dy="1.4em" text-anchor=anchor>{name.clone()}</text> }
    };
    named.map(name).collect_view().rendered()
}

pub(super) fn percentage(value: f64) -> String {
    format!("{value:.2}%")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(scale: Scale, values: &[f64]) -> String {
        let axis = ValueAxis::new(scale, values.iter().copied());
        axis.ticks.iter().map(|tick| scale.show_tick(*tick)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_and_enclose_the_values() {
        assert_eq!(ticks(Scale::Count, &[]), "0 1");
        assert_eq!(ticks(Scale::Count, &[3.0]), "0 1 2 3");
        assert_eq!(ticks(Scale::Count, &[12.0, 170.0]), "0 50 100 150 200");
        assert_eq!(ticks(Scale::Count, &[1_200_000.0]), "0 500k 1M 1.5M");
        assert_eq!(ticks(Scale::Fraction, &[0.8, f64::NAN]), "0.00 0.25 0.50 0.75 1.00");
        assert_eq!(ticks(Scale::Fraction, &[-0.1]), "−0.50 0.00 0.50 1.00");
    }
}
