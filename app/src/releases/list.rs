//! A project's releases, and the form that freezes one.

use goldlens_formats::Format;
use goldlens_workbench::{Layer, RELEASE_LICENCES, Release, ReleaseProgress};

use super::delete_form;
use crate::blocks::{button_link, empty, heading, note, row, section};
use crate::form::{Input, group, submit};
use crate::frame::Tab;
use crate::view::*;
use crate::wording::{amount, time};
use crate::{Feedback, Page, address};

pub fn page(layer: &Layer, releases: &[Release], under_way: &[ReleaseProgress], feedback: &Feedback) -> Page {
    let since = releases.first().map(|latest| {
        button_link("", address::within(layer, "releases/changes"), &format!("Changes since {}", latest.name))
    });
    let cards =
        releases.iter().enumerate().map(|(at, release)| card(layer, release, releases.get(at + 1), feedback));
    let list = match releases.is_empty() {
        true => empty(
            "No release yet",
            "Freeze the gold to give others a version that they can cite and load.",
            None,
        ),
        false => view! { <ul class="releases">{cards.collect_view()}</ul> }.rendered(),
    };
    let lead = "A release gives the same bytes every time, whatever happens to the gold afterwards.";
    let body = (
        heading("Releases", lead, since),
        progress(under_way),
        list,
        section("New release", new_form(feedback)),
    );
    Page::of_layer(layer, Tab::Corpus, "Releases", body.rendered())
}

fn progress(under_way: &[ReleaseProgress]) -> Html {
    let bar = |ReleaseProgress { name, units_done, units }: &ReleaseProgress| {
        let words =
            format!("Freezing {name}: {} so far. You can leave this page.", amount(*units_done, "unit"));
        view! {
            <div class="card stack job-progress">
                <p>{words}</p>
                <progress aria-label="Progress" value=units_done.to_string() max=(*units).max(1).to_string()></progress>
            </div>
        }
    };
    let bars = under_way.iter().map(bar).collect_view();
    (!under_way.is_empty())
        .then(|| view! { <div id="freezing" data-live="until-done">{bars}</div> })
        .rendered()
}

fn card(layer: &Layer, release: &Release, earlier: Option<&Release>, feedback: &Feedback) -> Html {
    let Release { name, by, at, outline } = release;
    let mut facts =
        vec![amount(outline.documents, "document"), amount(outline.extent().0, outline.extent().1)];
    facts.extend(
        (outline.layers.len() > 1).then(|| outline.layers.keys().cloned().collect::<Vec<_>>().join(", ")),
    );
    facts.push(Format::list(&outline.formats));
    facts.push(if outline.licence.is_empty() { "no licence".into() } else { outline.licence.clone() });
    facts.extend(outline.versions.then(|| "with annotators' versions".to_owned()));
    facts.extend((outline.unverified > 0).then(|| amount(outline.unverified, "unverified lens proposal")));
    let alterations = outline.alterations.iter().map(|purge| {
        let words =
            format!("Altered on {}: a document was purged. The reason given: {}", purge.date, purge.reason);
        view! { <p class="notice">{words}</p> }
    });
    let download =
        format!("/api/v1{}/releases/{}/download", address::project(&layer.project), address::escaped(name));
    let compare = earlier.map(|earlier| {
        let query = format!(
            "releases/changes?from={}&to={}",
            address::escaped(&earlier.name),
            address::escaped(name)
        );
        button_link("", address::within(layer, &query), &format!("Changes from {}", earlier.name))
    });
    let description =
        (!outline.description.is_empty()).then(|| view! { <p dir="auto">{outline.description.clone()}</p> });
    let download = button_link("primary", download, &format!("Download {name}"));
    let actions = row((download, compare, delete_form(feedback, name, "It cannot be made again.")));
    view! {
        <li class="card stack">
            <h2><bdi>{name.clone()}</bdi></h2>
            <p class="muted">{time(*at)}", by "<bdi>{by.clone()}</bdi></p>
            {description}
            <p>{facts.join(" · ")}</p>
            {alterations.collect_view()}
            {actions}
        </li>
    }
    .rendered()
}

fn new_form(feedback: &Feedback) -> Html {
    let form = feedback.form("release");
    let licence = Input {
        suggestions: Some("licences"),
        ..Input::optional(
            "licence",
            "Licence",
            "An id such as cc-by-4.0, or your own words. It must suit the texts too.",
        )
    };
    let licences = RELEASE_LICENCES.into_iter().map(|(id, name)| view! { <option value=id>{name}</option> });
    let formats = Format::WRITABLE
        .into_iter()
        .map(|format| form.checkbox("format", (format.name(), format.title(), ""), format == Format::Jsonl));
    let formats = view! { <div class="release-formats">{formats.collect_view()}</div> }.rendered();
    let versions =
        ("yes", "Include the annotators' own versions", "Of gold units only, under random pseudonyms.");
    let controls = vec![
        form.input(Input { placeholder: Some("v1.0"), ..Input::new("name", "Name") }),
        form.textarea(Input::optional("description", "Description", "For the data card."), 3),
        form.input(licence),
        view! { <datalist id="licences">{licences.collect_view()}</datalist> }.rendered(),
        group("Formats", vec![formats]),
        form.checkbox("versions", versions, false),
        note(
            "The download holds every layer under each of its lenses, the guidelines, checksums and a data card.",
        ),
        row(submit("primary", "freeze", "Freeze the release")),
    ];
    form.post("card stack", controls)
}
