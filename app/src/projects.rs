//! The first page: a person's layers with what waits in each. And the form for a new project.

use goldlens_model::{Schema, Style, UnitKind};
use goldlens_workbench::{Actor, Layer, LayerProgress, Workload};
use leptos::prelude::*;

use crate::blocks::{button_link, empty, gold_bar, heading, row, section};
use crate::form::{Input, submit};
use crate::overview::{start_button, waiting_line};
use crate::settings::{style_choice, unit_choice};
use crate::wording::{amount, number, role_names};
use crate::{Feedback, Page, address, stage_chart};

pub fn page(user: &Actor, layers: &[(Layer, Workload)]) -> Page {
    let create = |look| user.is_admin().then(|| button_link(look, "/projects/new".into(), "New project"));
    let body = match layers {
        [] if user.is_admin() => (
            heading("Projects", "", None),
            empty(
                "No projects yet",
                "A project holds texts, the labels to mark in them, and the people who do it.",
                create("primary"),
            ),
        ),
        [] => (
            heading("Projects", "", None),
            empty(
                "You are not in a project yet",
                &format!("Ask its manager to add you. Your name here is {}.", user.name()),
                None,
            ),
        ),
        _ => (heading("Projects", "", create("")), cards(layers)),
    };
    Page::wide("Projects", body.into_any())
}

/// One project's layers, and how far those that the person oversees have come.
pub fn project_page(name: &str, layers: &[(Layer, Workload)], progress: &[LayerProgress]) -> Page {
    let chart = (!progress.is_empty()).then(|| section("Progress", stage_chart::of_layers(name, progress)));
    let is_live = chart.is_some().then_some("");
    let body = view! { <div id="layers" data-live=is_live>{cards(layers)}{chart}</div> };
    Page::wide(name, (heading(name, "", None), body).into_any())
}

fn cards(layers: &[(Layer, Workload)]) -> AnyView {
    view! { <ul class="layers">{layers.iter().map(card).collect_view()}</ul> }.into_any()
}

fn card((layer, workload): &(Layer, Workload)) -> AnyView {
    let home = address::home(layer);
    let action = start_button(layer, workload).unwrap_or_else(|| match workload.total {
        0 if layer.roles.manager => button_link("primary", home.clone(), "Set up"),
        _ => button_link("", home.clone(), "Open"),
    });
    let gold = match workload.total {
        0 => "No texts yet".into(),
        total => format!("{} of {} gold", number(workload.gold), amount(total, "unit")),
    };
    view! {
        <li class="card">
            <div>
                <h2><a href=home><bdi>{layer.project.clone()}</bdi></a></h2>
                <p class="muted note"><bdi>{layer.name.clone()}</bdi>" · "{role_names(layer.roles)}</p>
                {layer.roles.works().then(|| view! { <p>{waiting_line(workload)}</p> })}
            </div>
            <div class="share">{gold_bar(workload.gold, workload.total)}<p class="muted note">{gold}</p></div>
            {action}
        </li>
    }
    .into_any()
}

pub fn new_page(feedback: &Feedback) -> Page {
    let form = feedback.form("project");
    let labels = Schema::preset("entities").unwrap_or_default().label_names().join(", ");
    let hint = "Separated by commas. You can rename, describe and add labels later.";
    let controls = (
        form.input(Input { focus: true, ..Input::new("name", "Name") }),
        form.input(Input { value: &labels, hint, ..Input::new("labels", "Labels") }),
        unit_choice(&form, UnitKind::default()),
        style_choice(&form, Style::default()),
        row((submit("primary", "create", "Create project"), button_link("quiet", "/".into(), "Cancel"))),
    );
    let lead = "It starts with one layer, for marking and linking entities.";
    Page::column(
        "New project",
        (heading("New project", lead, None), form.post("card stack", controls)).into_any(),
    )
}
