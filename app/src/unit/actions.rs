//! What the person can do to a unit.

use goldlens_model::Purpose;
use goldlens_workbench::{Layer, UnitHistory, UnitStatus};

use super::Unit;
use crate::Feedback;
use crate::blocks::{note, row, tucked_away};
use crate::form::{Input, submit};
use crate::view::*;

pub fn draw(layer: &Layer, unit: &Unit, feedback: &Feedback) -> Html {
    let history = &unit.history;
    let is_gold = history.summary.status == UnitStatus::Gold;
    let is_live = history.summary.status != UnitStatus::Withdrawn;
    let can_return = layer.roles.manager
        && (history.summary.status == UnitStatus::SetAside || !history.holders.is_empty());
    let actions = [
        history.can_take.map(|purpose| take(purpose, feedback)),
        (is_live && !is_gold).then(|| reassign(unit, feedback)).flatten(),
        can_return.then(|| return_to_pool(&history.holders, feedback)),
        (is_gold && layer.roles.oversees()).then(|| reopen(feedback)),
        is_gold.then(|| report(feedback)),
        (is_gold && layer.roles.manager).then(|| test_choice(history.summary.is_test, feedback)),
        (is_live && layer.roles.manager).then(|| mending(history, feedback)),
    ];
    let actions: Vec<Html> = actions.into_iter().flatten().collect();
    (!actions.is_empty()).then(|| view! { <div class="unit-actions">{actions}</div> }).rendered()
}

fn take(purpose: Purpose, feedback: &Feedback) -> Html {
    let (look, label, meaning) = match purpose {
        Purpose::Routed => ("primary", "Review it now", "The unit waits for a review that you can do."),
        Purpose::Decision => {
            ("primary", "Decide it yourself", "What you submit becomes gold, on the record as your decision.")
        }
        Purpose::Correction => (
            "",
            "Correct the gold",
            "Your correction replaces the gold. Earlier decisions stay on the record.",
        ),
    };
    feedback.form("take").post("card stack", (note(meaning), submit(look, "take", label)))
}

fn reassign(unit: &Unit, feedback: &Feedback) -> Option<Html> {
    let is_review = matches!(
        unit.history.summary.status,
        UnitStatus::CrossCheck | UnitStatus::Adjudication | UnitStatus::SetAside
    );
    let people =
        unit.members.iter().filter(|member| member.roles.annotator || (is_review && member.roles.judge));
    let people: Vec<_> = people.map(|member| (member.name.clone(), member.name.clone())).collect();
    let form = feedback.form("reassign");
    (!people.is_empty()).then(|| {
        form.post(
            "card stack",
            (form.select(Input::new("to", "Give it to"), people), submit("", "reassign", "Reassign")),
        )
    })
}

fn return_to_pool(holders: &[String], feedback: &Feedback) -> Html {
    let meaning = match holders {
        [] => "Anyone who has not skipped it can then take it.".into(),
        _ => format!("Held by {}. Their drafts are kept.", holders.join(", ")),
    };
    feedback.form("return").post("card stack", (note(&meaning), submit("", "return", "Return to the pool")))
}

fn reopen(feedback: &Feedback) -> Html {
    let form = feedback.form("reopen");
    let warning = "Reopen this unit? It leaves the gold until it has been annotated again, by people who have not seen its gold.";
    let button =
        view! { <button class="button" name="do" value="reopen" data-confirm=warning>"Reopen"</button> };
    form.post("card stack", (form.input(Input::optional("note", "Why it needs a new round", "")), button))
}

fn report(feedback: &Feedback) -> Html {
    let form = feedback.form("report");
    form.post(
        "card stack",
        (
            form.input(Input::new("text", "What is wrong with the gold")),
            submit("", "report", "Report an error"),
        ),
    )
}

fn test_choice(is_test: bool, feedback: &Feedback) -> Html {
    let (action, label, meaning) = match is_test {
        true => (
            "untest",
            "Stop testing with it",
            "A hidden test unit: annotators get it as ordinary work, and cannot see its gold.",
        ),
        false => (
            "test",
            "Use it as a test unit",
            "A test unit goes out unmarked to annotators who have not seen it, to measure them.",
        ),
    };
    feedback.form("test").post("card stack", (note(meaning), submit("", action, label)))
}

fn mending(history: &UnitHistory, feedback: &Feedback) -> Html {
    let (joining, splitting) = (feedback.form("join"), feedback.form("split"));
    let joins = (
        (!history.context.before.trim().is_empty())
            .then(|| submit("", "join-previous", "Join with the one before")),
        (!history.context.after.trim().is_empty()).then(|| submit("", "join-next", "Join with the next")),
    );
    let is_open = joining.typed().or(splitting.typed()).is_some();
    let split = (
        splitting.input(Input::new("opening", "Split it before these words")),
        row(submit("", "split", "Split")),
    );
    let body = view! {
        <div class="stack">
            {note("New units take its place. Work that covers all of a new unit carries over. Gold that covers only a part \
                   becomes its suggestions, and such a version goes back to its author.")}
            {note("Sentences are shared: where this layer goes by sentence, the same units are joined or split in every \
                   other layer that does, and their gold is treated in the same way.")}
            {joining.post("row", joins)}
            {splitting.post("stack", split)}
        </div>
    };
    view! { <div class="card mending">{tucked_away("Mend a wrong break", is_open, body)}</div> }.rendered()
}
