//! The desk's page, and units.

use axum::Form;
use goldlens_app::unit::Unit;
use goldlens_app::{self as app, Done, Fields, address};
use goldlens_model::Range;
use goldlens_workbench::{Mend, Neighbour, Result, UnitFilter};

use super::inbox::answer;
use super::visit::{LayerVisit, Outcome, Reply, unknown_action, when};

pub async fn show_desk(visit: LayerVisit) -> Reply {
    visit.show(app::work::page(&visit.layer, &visit.actor))
}

pub async fn show_units(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let filter = UnitFilter {
        show: visit.query.choice("show").filter(|_| visit.layer.roles.oversees()).unwrap_or_default(),
        document: Some(visit.query.get("document").into()),
        after: visit.query.number("after").ok(),
    };
    let units = workbench.units(actor, layer, &filter).await?;
    visit.show(app::units::page(&visit.layer, &filter, &units))
}

pub async fn show_unit(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let (id, roles) = (visit.unit()?, visit.layer.roles);
    let history = workbench.unit_history(actor, layer, id, false).await?;
    let proposals =
        when(roles.oversees() && history.gold.is_some(), workbench.unit_proposals(actor, layer, id)).await?;
    let members = when(roles.manager, workbench.members(actor, layer)).await?;
    let unit =
        Unit { history, proposals: proposals.unwrap_or_default(), members: members.unwrap_or_default() };
    visit.show(app::unit::page(&visit.layer, &unit, visit.feedback()))
}

pub async fn change_unit(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let outcome = act_on_unit(&visit, &fields).await;
    visit.settle(outcome, fields)?;
    show_unit(visit).await
}

async fn act_on_unit(visit: &LayerVisit, fields: &Fields) -> Result<Outcome> {
    let ((workbench, actor, layer), unit) = (visit.parts(), visit.unit()?);
    let done = match fields.get("do") {
        "take" => {
            return Ok(Outcome::GoTo(address::task(
                &visit.layer,
                workbench.take_unit(actor, layer, unit).await?.id,
            )));
        }
        "join-previous" => return mend(visit, Mend::Join(Neighbour::Previous)).await,
        "join-next" => return mend(visit, Mend::Join(Neighbour::Next)).await,
        "split" => return mend(visit, Mend::SplitBefore(fields.get("opening").into())).await,
        way @ ("test" | "untest") => {
            workbench.set_test_unit(actor, layer, unit, way == "test").await.map(|()| Done::Saved)
        }
        "example" => {
            let range = Range::new(fields.number("start")?, fields.number("end")?);
            workbench.make_example(actor, layer, unit, range, "").await.map(|()| Done::ExampleAdded)
        }
        "reveal" => workbench.unit_history(actor, layer, unit, true).await.map(|_| Done::Revealed),
        "reassign" => {
            workbench.reassign(actor, layer, unit, fields.get("to")).await.map(|()| Done::Reassigned)
        }
        "return" => workbench.return_to_pool(actor, layer, unit).await.map(|()| Done::Returned),
        "reopen" => workbench.reopen(actor, layer, unit, fields.get("note")).await.map(|()| Done::Reopened),
        "report" => {
            workbench.report_error(actor, layer, unit, fields.get("text")).await.map(|()| Done::Reported)
        }
        "answer" => answer(visit, fields).await,
        _ => Err(unknown_action()),
    };
    done.map(Outcome::from)
}

async fn mend(visit: &LayerVisit, mend: Mend) -> Result<Outcome> {
    let ((workbench, actor, layer), unit) = (visit.parts(), visit.unit()?);
    let first = workbench.mend_break(actor, layer, unit, mend).await?.first().copied().unwrap_or(unit);
    Ok(Outcome::confirmed_at(&address::unit(&visit.layer, first), Done::Mended))
}
