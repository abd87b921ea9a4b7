//! A layer's group.

use goldlens_workbench::{Layer, Member, Progress, Roles};

use crate::blocks::{badge, columns, heading, row, section, words};
use crate::form::{Choice, Input, group, hidden, submit};
use crate::frame::Tab;
use crate::view::*;
use crate::{Feedback, Fields, Page};

const ROLES: [Choice; 3] = [
    ("annotator", "Annotator", "Marks units, and reviews those that others annotated."),
    ("judge", "Judge", "Settles disputes, answers questions and verifies the lenses."),
    ("manager", "Manager", "Adds people, sets labels, imports and exports."),
];

pub fn ticked_roles(fields: &Fields) -> Roles {
    let [annotator, judge, manager] = ROLES.map(|(role, ..)| fields.all("role").any(|ticked| ticked == role));
    Roles { annotator, judge, manager }
}

/// `accounts` are the names to suggest, for someone who may know them.
pub fn page(layer: &Layer, progress: &Progress, accounts: Vec<String>, feedback: &Feedback) -> Page {
    let members: Vec<&Member> = progress.people.iter().filter(|person| person.roles.any()).collect();
    let others = accounts.into_iter().filter(|name| members.iter().all(|member| member.name != *name));
    let form = feedback.form("add");
    let hint = "If there is no such account yet, you get an invitation link to send.";
    let who = (
        form.input(Input { hint, suggestions: Some("accounts"), ..Input::new("name", "Name") }),
        form.input(Input::optional("languages", "Languages", "Such as en, el. Empty means all.")),
    );
    let roles = ROLES.map(|choice| form.checkbox("role", choice, choice.0 == "annotator"));
    let add = (
        columns(who),
        group("Roles", vec![columns(Vec::from(roles))]),
        submit("primary", "add", "Add person"),
    );
    let list = (!members.is_empty()).then(|| {
        view! {
            <ul class="members">{members.iter().map(|person| member(person, feedback)).collect_view()}</ul>
        }
    });
    let body = view! {
        {heading("People", "Two annotators and a judge are a complete team, and so are three annotators. \
                            A cap is the most units that someone annotates; reviews do not count.", None)}
        {progress.team_warning.clone().map(|warning| view! { <p class="notice warning">{warning}</p> })}
        {list}
        {section("Add someone", form.post("card stack", add))}
        <datalist id="accounts">
            {others.map(|name| view! { <option value=name></option> }).collect_view()}
        </datalist>
    };
    Page::of_layer(layer, Tab::People, "People", body.rendered())
}

fn member(person: &Member, feedback: &Feedback) -> Html {
    let form = feedback.form(format!("member-{}", person.name));
    let held = person.roles.names();
    let roles = ROLES.map(|(role, name, _)| form.checkbox("role", (role, name, ""), held.contains(&role)));
    let languages = person.languages.join(", ");
    let languages = Input {
        value: &languages,
        placeholder: Some("All languages"),
        hide_label: true,
        ..Input::optional("languages", "Languages", "")
    };
    let cap = person.cap.map(|cap| cap.to_string()).unwrap_or_default();
    let cap = Input {
        value: &cap,
        kind: Some("number"),
        placeholder: Some("No cap"),
        hide_label: true,
        ..Input::optional("cap", "Most units to annotate", "")
    };
    let warning = format!("Remove {} from this layer? Their work stays.", person.name);
    let controls = view! {
        {hidden("name", &person.name)}
        <div class="row">
            <strong>{words(&person.name)}</strong>
            {person.invited.then(|| badge("", "invited"))}
        </div>
        {row(Vec::from(roles))}
        {form.input(languages)}
        {form.input(cap)}
        <div class="row">
            {submit("", "save", "Save")}
            <button class="button quiet danger" name="do" value="remove" data-confirm=warning>
                "Remove"
            </button>
        </div>
    };
    view! { <li><div role="group" aria-label=person.name.clone()>{form.post("", controls)}</div></li> }
        .rendered()
}
