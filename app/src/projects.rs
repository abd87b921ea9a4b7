//! The first page: a person's layers with what waits in each. And the form for a new project.

use goldlens_model::{Schema, Style, UnitKind};
use goldlens_workbench::{Actor, Layer, LayerPreparation, LayerProgress, Workload};

use crate::blocks::{button_link, empty, gold_bar, heading, link, note, notices, row, section, words};
use crate::form::{Input, submit};
use crate::layers::presets;
use crate::overview::{start_button, waiting_line};
use crate::settings::{style_choice, unit_choice};
use crate::view::*;
use crate::wording::{amount, number, role_names};
use crate::{Feedback, Page, address, stage_chart};

pub fn page(user: &Actor, layers: &[(Layer, Workload)]) -> Page {
    let create = |look| user.is_admin().then(|| button_link(look, "/projects/new".into(), "New project"));
    let archives = || button_link("quiet", "/archives".into(), "Archives");
    let body = match layers {
        [] if user.is_admin() => (
            heading("Projects", "", Some(archives())),
            empty("No projects yet", "A project holds texts, their labels and a team.", create("primary")),
        ),
        [] => (
            heading("Projects", "", None),
            empty(
                "You are not in a project yet",
                &format!("Ask its manager to add you. Your name here is {}.", user.name()),
                None,
            ),
        ),
        _ => (heading("Projects", "", create("").map(|create| row((archives(), create)))), projects(layers)),
    };
    Page::wide("Projects", body.rendered())
}

/// One project's layers, and how far those that the person oversees have come.
pub fn project_page(
    name: &str,
    layers: &[(Layer, Workload)],
    progress: &[LayerProgress],
    advice: &[String],
) -> Page {
    let chart = (!progress.is_empty()).then(|| section("Progress", stage_chart::of_layers(name, progress)));
    let is_live = chart.is_some().then_some("");
    let body = view! { <div id="layers" data-live=is_live>{cards(layers, false)}{chart}</div> };
    let managed = layers.iter().map(|(layer, _)| layer).find(|layer| layer.roles.manager);
    let add = managed.map(|layer| button_link("", address::within(layer, "add-layer"), "Add a layer"));
    Page::wide(name, (heading(name, "", add), notices(advice), body).rendered())
}

/// A project of one layer is one card. Several layers stand under their project's name.
fn projects(layers: &[(Layer, Workload)]) -> Html {
    let project = |layers: &[(Layer, Workload)]| match layers {
        [(layer, workload)] => {
            let title = view! { <h2>{link(address::home(layer), &layer.project)}</h2> }.rendered();
            view! { <ul class="layers">{card(layer, workload, title, words(&layer.name))}</ul> }.rendered()
        }
        _ => {
            let name = &layers[0].0.project;
            view! { <section><h2>{link(address::project(name), name)}</h2>{cards(layers, true)}</section> }
                .rendered()
        }
    };
    let projects = layers.chunk_by(|one, other| one.0.project == other.0.project).map(project);
    view! { <div class="projects">{projects.collect_view()}</div> }.rendered()
}

fn cards(layers: &[(Layer, Workload)], is_under_heading: bool) -> Html {
    let cards = layers.iter().map(|(layer, workload)| {
        let name = link(address::home(layer), &layer.name);
        let title = match is_under_heading {
            true => view! { <h3>{name}</h3> }.rendered(),
            false => view! { <h2>{name}</h2> }.rendered(),
        };
        card(layer, workload, title, words(&format!("By {}", layer.unit.name())))
    });
    view! { <ul class="layers">{cards.collect_view()}</ul> }.rendered()
}

fn card(layer: &Layer, workload: &Workload, title: Html, about: Html) -> Html {
    let home = address::home(layer);
    let action = start_button(layer, workload).unwrap_or_else(|| match workload.total {
        0 if layer.roles.manager => button_link("primary", home.clone(), "Set up"),
        _ => button_link("", home.clone(), "Open"),
    });
    let gold = match workload.total {
        0 => "No texts yet".into(),
        total => format!("{} of {} gold", number(workload.gold), amount(total, "unit")),
    };
    let share = match layer.preparing {
        None => (gold_bar(workload.gold, workload.total), note(&gold)),
        Some(LayerPreparation { done, documents }) => (
            view! { <progress aria-label="Documents with units" value=done.to_string() max=documents.to_string()></progress> }.rendered(),
            note(&format!("Making units: {} of {}", number(done), amount(documents, "document"))),
        ),
    };
    let base = layer.requires.as_ref().map(|base| (" · builds on ", words(base)));
    view! {
        <li class="card">
            <div>
                {title}
                <p class="muted note">{about}{base}" · "{role_names(layer.roles)}</p>
                {layer.roles.works().then(|| view! { <p>{waiting_line(workload)}</p> })}
            </div>
            <div class="share">{share}</div>
            {action}
        </li>
    }
    .rendered()
}

pub fn new_page(feedback: &Feedback) -> Page {
    let form = feedback.form("project");
    let labels = Schema::preset("entities").unwrap_or_default().label_names().join(", ");
    let hint = "Separated by commas. You can rename, describe and add labels later.";
    let of_entities = (
        form.input(Input { value: &labels, ..Input::optional("labels", "Labels of entities", hint) }),
        style_choice(&form, Style::default()),
    );
    let controls = view! {
        {form.input(Input { focus: true, ..Input::new("name", "Name") })}
        {presets::several(&form)}
        <div class="stack for-entities">{of_entities}</div>
        <div class="stack for-any-unit">
            {unit_choice(&form, UnitKind::default(), &UnitKind::ALL)}
            {note("Dependencies always go by sentence, and coreference by document.")}
        </div>
        {row((submit("primary", "create", "Create project"), button_link("quiet", "/".into(), "Cancel")))}
    };
    let lead =
        "Its layers share the texts, and each has its own team. You can add more later, and define your own.";
    Page::column(
        "New project",
        (heading("New project", lead, None), form.post("card stack presets", controls)).rendered(),
    )
}
