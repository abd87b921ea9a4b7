//! How numbers, times and states read.

use goldlens_model::Stage;
use goldlens_workbench::{Roles, Timestamp, UnitStatus};

use crate::blocks::badge;
use crate::view::*;

pub fn number(count: u64) -> String {
    let digits = count.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// "1 unit", "1,200 units".
pub fn amount(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

/// Rounds down, so that 100% means all.
pub fn percent(part: u64, whole: u64) -> String {
    format!("{}%", (part * 100).checked_div(whole).unwrap_or(0))
}

/// In UTC; the page's script puts it in the reader's zone.
pub fn time(at: Timestamp) -> Html {
    let moment = jiff::Timestamp::from_millisecond(at.0).unwrap_or_default();
    view! { <time datetime=at.to_string()>{moment.strftime("%-d %b %Y, %H:%M UTC").to_string()}</time> }
        .rendered()
}

pub fn stage_name(stage: Stage) -> &'static str {
    match stage {
        Stage::Annotate => "Annotation",
        Stage::CrossCheck => "Cross-check",
        Stage::Adjudicate => "Adjudication",
    }
}

pub fn status_name(status: UnitStatus) -> &'static str {
    match status {
        UnitStatus::Waiting => "Waiting for its base",
        UnitStatus::Fresh => "Not begun",
        UnitStatus::Annotating => "Annotating",
        UnitStatus::CrossCheck => "Cross-check",
        UnitStatus::Adjudication => "Adjudication",
        UnitStatus::SetAside => "Set aside",
        UnitStatus::Gold => "Gold",
        UnitStatus::Withdrawn => "Withdrawn",
    }
}

/// The class that colours a stage, in a badge and in the chart.
pub fn status_tone(status: UnitStatus) -> &'static str {
    match status {
        UnitStatus::Fresh | UnitStatus::Withdrawn => "fresh",
        UnitStatus::Waiting => "hue-8",
        UnitStatus::Annotating => "hue-0",
        UnitStatus::CrossCheck => "hue-2",
        UnitStatus::Adjudication => "hue-3",
        UnitStatus::SetAside => "hue-1",
        UnitStatus::Gold => "gold",
    }
}

pub fn status_badge(status: UnitStatus) -> Html {
    badge(status_tone(status), status_name(status))
}

pub fn role_names(roles: Roles) -> String {
    if roles.any() { roles.names().join(", ") } else { "has left".into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_separated() {
        assert_eq!([0, 999, 1000, 1_234_567].map(number), ["0", "999", "1,000", "1,234,567"]);
    }

    #[test]
    fn nearly_all_is_not_all() {
        assert_eq!([percent(999, 1000), percent(3, 3), percent(0, 0)], ["99%", "100%", "0%"]);
    }
}
