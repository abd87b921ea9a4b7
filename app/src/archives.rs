//! Moving projects between installations.

use goldlens_workbench::{ArrivedPerson, OpenedProject, Project};

use crate::blocks::{Column, badge, button_link, empty, heading, link, note, row, section, table, words};
use crate::form::{Input, hidden};
use crate::view::*;
use crate::{Feedback, Page, address};

pub fn page(projects: &[Project], feedback: &Feedback) -> Page {
    let lead =
        "An archive is one project with all its work, to be opened on any Goldlens. It holds no passwords.";
    let body = (
        heading("Archives", lead, None),
        section("Open an archive", upload(feedback)),
        section("Archive a project", downloads(projects)),
        note("To back up the whole installation, run “goldlens backup FILE” on the server."),
    );
    Page::column("Archives", body.rendered())
}

fn upload(feedback: &Feedback) -> Html {
    let form = feedback.form("archive");
    let matching = "Each account here gets the work and the roles of its namesake in the archive. Otherwise everyone \
        gets a new account, which cannot sign in until you invite it.";
    view! {
        <form class="card stack" method="post" enctype="multipart/form-data">
            {form.notice()}
            {hidden("form", "archive")}
            <div class="field">
                <label for="archive-file">"Archive"</label>
                <input id="archive-file" type="file" name="file" required aria-describedby="archive-hint" />
                <small id="archive-hint" class="hint">"Up to 4 GiB. A large project takes a few minutes."</small>
            </div>
            {form.input(Input::optional("name", "New name", "Leave it empty to keep the project’s name."))}
            {form.checkbox("match_names", ("true", "The same name means the same person", matching), false)}
            {row(view! { <button class="button primary">"Open project"</button> })}
        </form>
    }
    .rendered()
}

fn downloads(projects: &[Project]) -> Html {
    if projects.is_empty() {
        return empty("No projects yet", "Each project can be downloaded here.", None);
    }
    let rows = projects.iter().map(|project| {
        let (href, label) = (
            format!("/api/v1{}/archive", address::project(&project.name)),
            format!("Download {}", project.name),
        );
        let download = match project.layers.iter().any(|layer| layer.roles.annotator) {
            true => note("You annotate here, and an archive holds your colleagues’ answers."),
            false => view! { <a class="button" href=href aria-label=label>"Download"</a> }.rendered(),
        };
        [link(address::project(&project.name), &project.name), download]
    });
    table("Projects", [Column::Wide("Project"), Column::Actions], rows)
}

pub fn opened_page(OpenedProject { name, people }: &OpenedProject) -> Page {
    let rows = people.iter().map(|ArrivedPerson { name, account, is_matched, is_disabled }| {
        let standing = match (is_matched, is_disabled) {
            (_, true) => badge("", "disabled"),
            (true, _) => badge("", "was here already"),
            (false, _) => badge("warning", "needs a password link"),
        };
        [words(name), words(account), standing]
    });
    let columns = [Column::Wide("In the archive"), Column::Text("Account here"), Column::Text("Standing")];
    let team = (!people.is_empty()).then(|| section("People", table("People", columns, rows)));
    let needs_links = people.iter().any(|person| !person.is_matched && !person.is_disabled);
    let accounts = needs_links.then(|| button_link("", "/accounts".into(), "Make password links"));
    let body = (
        heading("The project is open", &format!("Work on {name} can go on where it stopped."), None),
        row((button_link("primary", address::project(name), "Go to the project"), accounts)),
        team,
    );
    Page::column("The project is open", body.rendered())
}
