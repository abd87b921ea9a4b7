//! Hidden test units, and the share of units that go out without suggestions.

use goldlens_workbench::Layer;

use crate::blocks::{columns, link, note, row};
use crate::form::{Input, submit};
use crate::view::*;
use crate::wording::amount;
use crate::{Feedback, address};

pub(super) fn draw(layer: &Layer, test_units: u64, feedback: &Feedback) -> Html {
    columns((tests(layer, test_units, feedback), suggestions(layer, feedback)))
}

fn tests(layer: &Layer, test_units: u64, feedback: &Feedback) -> Html {
    let form = feedback.form("tests");
    let percent = layer.test_percent.unwrap_or_default();
    let (share, count) = (percent.to_string(), test_units.to_string());
    let idle = match (test_units, percent) {
        (0, 1..) => Some("There are no test units yet, so none go out."),
        (1.., 0) => Some("The share is 0, so no test units go out."),
        _ => None,
    };
    let controls = view! {
        <h3>"Hidden test units"</h3>
        {note("Gold units that go out among the ordinary work, once to each annotator who has not seen them. \
               They stay out of routing and agreement. If other units have suggestions, import some for these too.")}
        {idle.map(|reason| view! { <p class="notice warning">{reason}</p> })}
        {form.input(number("share", "Share of tasks that are tests, in per cent", "From 0 to 50. About 5 is usual.", &share))}
        {form.input(number("count", "Test units", "Raise it to draw more from the gold at random.", &count))}
        {row((
            submit("", "tests", "Save tests"),
            (test_units > 0).then(|| link(address::within(layer, "units?show=tests"), &format!("See the {}", amount(test_units, "test unit")))),
        ))}
    };
    form.post("card stack", controls)
}

fn suggestions(layer: &Layer, feedback: &Feedback) -> Html {
    let form = feedback.form("suggestions");
    let share = layer.withheld_percent.to_string();
    let controls = view! {
        <h3>"Withheld suggestions"</h3>
        {note("Two people who accept the same suggestion agree without having judged. \
               So some units go out without, and the Agreement page compares the two kinds.")}
        {form.input(number("share", "Share of units without suggestions, in per cent", "From 0 to 100. They are chosen at random.", &share))}
        {row(submit("", "suggestions", "Save share"))}
    };
    form.post("card stack", controls)
}

fn number<'a>(name: &'a str, label: &'a str, hint: &'a str, value: &'a str) -> Input<'a> {
    Input { kind: Some("number"), hint, value, ..Input::new(name, label) }
}
