//! "Try it", and what came back.

use goldlens_workbench::{RemoteBaseSettings, RemoteTrial, SAMPLE_ENTITY_NAME};

use crate::blocks::{Column, columns, table, words};
use crate::form::{Input, submit};
use crate::services::trial_outcome;
use crate::view::*;
use crate::wording::{amount, number};
use crate::{Feedback, Fields};

pub fn form(
    settings: &RemoteBaseSettings,
    tried: Option<(&Fields, &RemoteTrial)>,
    feedback: &Feedback,
) -> Html {
    let form = feedback.form("try").filled_with(tried.map(|(typed, _)| typed));
    let language = (settings.languages.len() > 1).then(|| {
        let editions = settings.languages.iter().map(|code| (code.clone(), code.clone()));
        form.select(Input { value: "en", ..Input::new("language", "Language") }, editions.collect())
    });
    let words = form.input(Input { value: SAMPLE_ENTITY_NAME, ..Input::new("words", "Search for") });
    form.post(
        "card stack",
        (columns((words, language)), submit("", "try", "Try it"), tried.map(|(_, trial)| outcome(trial))),
    )
}

fn outcome(trial: &RemoteTrial) -> Html {
    let rows = trial.entities.iter().map(|one| {
        let link = view! { <code>{one.link.clone()}</code> }.rendered();
        [words(&one.name), words(&one.kind), words(&one.description), link]
    });
    let headings =
        [Column::Text("Name"), Column::Text("Type"), Column::Wide("Description"), Column::Text("Link")];
    let found = amount(trial.entities.len() as u64, "candidate");
    trial_outcome(
        trial
            .fault
            .clone()
            .map_or(Ok(format!("It answered in {} ms, with {found}.", number(trial.milliseconds))), Err),
        (!trial.entities.is_empty()).then(|| table("Candidates", headings, rows)),
        trial.reply.clone(),
    )
}
