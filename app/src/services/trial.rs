//! "Try it", and what came back.

use goldlens_workbench::{SAMPLE_SENTENCE, Service, ServiceProtocol, ServiceTrial};

use crate::blocks::{Column, table, tucked_away, words};
use crate::form::{Input, submit};
use crate::view::*;
use crate::wording::{amount, number};
use crate::{Feedback, Fields};

pub fn form(service: &Service, tried: Option<(&Fields, &ServiceTrial)>, feedback: &Feedback) -> Html {
    let form = feedback.form("try").filled_with(tried.map(|(typed, _)| typed));
    let mut languages = service.settings.all_languages();
    if languages.is_empty() && !service.settings.language_urls.is_empty() {
        languages =
            [String::new()].into_iter().chain(service.settings.language_urls.keys().cloned()).collect();
    }
    let named =
        |code: &String| (code.clone(), if code.is_empty() { "any other".into() } else { code.clone() });
    let language = (languages.len() > 1).then(|| {
        form.select(
            Input { value: "en", ..Input::new("language", "Language") },
            languages.iter().map(named).collect(),
        )
    });
    let hint = match service.settings.protocol {
        ServiceProtocol::Transformer => "The first use downloads the model, which can take some minutes.",
        _ => "",
    };
    let text = form.input(Input { value: SAMPLE_SENTENCE, hint, ..Input::new("text", "Sentence") });
    form.post(
        "card stack",
        (text, language, submit("", "try", "Try it"), tried.map(|(_, trial)| outcome(trial))),
    )
}

fn outcome(trial: &ServiceTrial) -> Html {
    let rows = trial.spans.iter().map(|span| {
        let label = if span.label.is_empty() { "none" } else { &span.label };
        [
            words(span.text.as_deref().unwrap_or_default()),
            span.range().to_string().rendered(),
            words(label),
            words(span.link.as_ref().map_or("unlinked", |link| link.as_str())),
        ]
    });
    let columns = [Column::Text("Mention"), Column::Text("At"), Column::Text("Label"), Column::Wide("Link")];
    let found = amount(trial.spans.len() as u64, "mention");
    let success = format!("It answered in {} ms, with {found}.", number(trial.milliseconds));
    let mentions = (!trial.spans.is_empty()).then(|| table("Mentions", columns, rows));
    trial_outcome(trial.fault.clone().map_or(Ok(success), Err), mentions, trial.reply.clone())
}

pub(crate) fn trial_outcome(
    headline: Result<String, String>,
    found: Option<Html>,
    reply: Option<String>,
) -> Html {
    let reply = reply.map(|reply| {
        tucked_away("What came back", headline.is_err(), view! { <pre class="service-reply">{reply}</pre> })
    });
    let (tone, role, headline) = match headline {
        Ok(success) => ("notice success", "status", success),
        Err(fault) => ("notice error", "alert", fault),
    };
    view! {
        <div class=tone role=role tabindex="-1" autofocus><p>{headline}</p></div>
        {found}
        {reply}
    }
    .rendered()
}
