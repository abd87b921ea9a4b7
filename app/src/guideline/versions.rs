//! The guideline's versions, and what changed between two of them.

use goldlens_model::GuidelineChange;
use goldlens_workbench::{GUIDELINE_VERSIONS_PER_PAGE, GuidelineVersion, Layer};

use crate::blocks::{Column, button_link, empty, heading, link, pager, row, table, words};
use crate::form::Input;
use crate::frame::Tab;
use crate::view::*;
use crate::wording::time;
use crate::{Feedback, Page, address};

pub fn list(layer: &Layer, versions: &[GuidelineVersion], is_first_page: bool) -> Page {
    let at = |rest: String| address::within(layer, &format!("guideline{rest}"));
    let rows = versions.iter().map(|entry @ GuidelineVersion { version, .. }| {
        [
            link(at(format!("?version={version}")), &format!("Version {version}")),
            link(at(format!("/changes?to={version}")), &entry.summary),
            words(&entry.by),
            time(entry.at),
        ]
    });
    let columns = [Column::Text("Read"), Column::Wide("Change"), Column::Text("By"), Column::Text("When")];
    let last =
        versions.last().filter(|last| versions.len() == GUIDELINE_VERSIONS_PER_PAGE && last.version > 1);
    let lead = "A version never changes, and each submission records the one that was in force.";
    let body = (
        heading("Versions of the guideline", lead, None),
        match versions.first() {
            None => empty("No versions", "Each change to the guideline is listed here.", None),
            Some(newest) => {
                (chooser(layer, newest.version - 1, newest.version), table("Versions", columns, rows))
                    .rendered()
            }
        },
        pager(
            (!is_first_page).then(|| at("/versions".into())),
            last.map(|last| at(format!("/versions?before={}", last.version))),
        ),
    );
    Page::of_layer(layer, Tab::Guideline, "Versions of the guideline", body.rendered())
}

pub fn changes(layer: &Layer, from: u32, change: &GuidelineChange) -> Page {
    let to = change.version;
    let ways = row((
        button_link("", address::within(layer, "guideline/versions"), "Versions"),
        button_link(
            "",
            address::within(layer, &format!("guideline?version={to}")),
            &format!("Read version {to}"),
        ),
    ));
    let shown = match change.html.is_empty() {
        true => empty(
            "Nothing to show",
            "They differ in nothing, or only in examples that are hidden or gone.",
            None,
        ),
        false => super::change(change),
    };
    let body = (heading("Changes to the guideline", "", Some(ways)), chooser(layer, from, to), shown);
    Page::of_layer(layer, Tab::Guideline, "Changes to the guideline", body.rendered())
}

fn chooser(layer: &Layer, from: u32, to: u32) -> Html {
    let feedback = Feedback::default();
    let number = |name, label, version: u32| {
        let value = version.to_string();
        feedback.form("compare").input(Input {
            kind: Some("number"),
            value: &value,
            ..Input::new(name, label)
        })
    };
    view! {
        <form class="row version-chooser" action=address::within(layer, "guideline/changes")>
            {number("from", "From version", from)}
            {number("to", "To version", to)}
            <button class="button">"Compare"</button>
        </form>
    }
    .rendered()
}
