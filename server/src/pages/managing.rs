//! A layer's people and its settings.

use axum::Form;
use goldlens_app::{self as app, Done, Fields};
use goldlens_workbench::{Error, LayerChange, MemberChange, Result, Roles};

use super::accounts::password_link;
use super::layers::layers_of_project;
use super::visit::{Detour, LayerVisit, Outcome, Reply, when};
use crate::http::BaseUrl;

pub async fn show_people(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.managing()?.parts();
    let progress = workbench.progress(actor, layer).await?;
    let accounts = when(actor.is_admin(), workbench.accounts(actor)).await?.unwrap_or_default();
    let names = accounts.into_iter().filter(|account| !account.disabled).map(|account| account.name);
    visit.show(app::people::page(&visit.layer, &progress, names.collect(), visit.feedback()))
}

pub async fn change_people(mut visit: LayerVisit, base: BaseUrl, Form(fields): Form<Fields>) -> Reply {
    let outcome = change_member(&visit, &base, &fields).await;
    visit.settle(outcome, fields)?;
    show_people(visit).await
}

async fn change_member(visit: &LayerVisit, base: &BaseUrl, fields: &Fields) -> Result<Outcome> {
    let (workbench, actor, layer) = visit.parts();
    let (name, roles, languages) =
        (fields.get("name").trim(), app::people::ticked_roles(fields), fields.list("languages"));
    let (change, done) = match fields.get("do") {
        "remove" => (MemberChange::roles(Roles::default()), Done::Removed),
        _ if !roles.any() => return Err(Error::invalid("Choose at least one role.")),
        "add" => (
            MemberChange {
                roles,
                add: true,
                invite: true,
                cap: None,
                languages: Some(languages).filter(|given| !given.is_empty()),
            },
            Done::Added,
        ),
        _ => (
            MemberChange {
                languages: Some(languages),
                cap: Some(if fields.has("cap") { fields.number("cap")? } else { 0 }),
                ..MemberChange::roles(roles)
            },
            Done::Saved,
        ),
    };
    let steps_down = name == actor.name() && !actor.is_admin() && !change.add && !change.roles.manager;
    Ok(match workbench.set_member(actor, &layer.project, Some(&layer.layer), name, change).await? {
        Some(secret) => password_link(base, name, &secret),
        None if steps_down => Outcome::confirmed_at("/", Done::Saved),
        None => done.into(),
    })
}

pub async fn show_settings(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.managing()?.parts();
    let test_units = workbench.test_unit_count(actor, layer).await?;
    let layers = layers_of_project(&visit).await?;
    visit.show(app::settings::page(&visit.layer, &layers, test_units, visit.feedback()))
}

pub async fn change_settings(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    if refuse_stale(&mut visit, &fields)? {
        return show_settings(visit).await;
    }
    let outcome = apply_settings(&visit, &fields).await;
    visit.settle(outcome.map(|()| Done::Saved.into()), fields)?;
    show_settings(visit).await
}

/// A form that lists every label or tag would, if stale, remove those added since.
pub fn refuse_stale(visit: &mut LayerVisit, fields: &Fields) -> Result<bool, Detour> {
    let is_stale = fields.has("version") && fields.number("version") != Ok(visit.layer.schema.version);
    if is_stale {
        let stale = "The labels have changed since you opened this page, so nothing was saved. \
                     Here they are as they stand.";
        visit.settle(Err(Error::Conflict(stale.into())), Fields::default())?;
    }
    Ok(is_stale)
}

async fn apply_settings(visit: &LayerVisit, fields: &Fields) -> Result<()> {
    let (workbench, actor, layer) = visit.parts();
    let mut change = LayerChange::default();
    match fields.get("form") {
        "labels" => change.labels = Some(app::settings::wanted_labels(fields)),
        "merge" => change.merge = [(fields.get("from").into(), fields.get("into").into())].into(),
        "unmerge" => change.unmerge = vec![fields.get("label").into()],
        "arc-labels" => change.arcs.labels = Some(app::settings::wanted_labels(fields)),
        "arc-merge" => change.arcs.merge = [(fields.get("from").into(), fields.get("into").into())].into(),
        "arc-unmerge" => change.arcs.unmerge = vec![fields.get("label").into()],
        form if form.starts_with("tags-") => change = app::settings::wanted_tags(fields),
        "tests" => {
            workbench.draw_test_units(actor, layer, fields.number("count")?).await?;
            change.test_percent = Some(fields.number("share")?);
        }
        "suggestions" => change.withheld_percent = Some(fields.number("share")?),
        _ => {
            change.requires = app::layers::typed_base(fields);
            (change.unit, change.adjudicators, change.style) =
                (fields.choice("unit"), fields.choice("adjudicators"), fields.choice("style"))
        }
    }
    workbench.change_layer(actor, layer, change).await.map(drop)
}
