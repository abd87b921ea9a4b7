//! The administrator's webhooks, and what became of their messages.

use goldlens_workbench::{Project, Webhook, WebhookEvent, WebhookMessage, WebhookMessageState};

use crate::blocks::{
    Column, badge, button_link, empty, heading, link, note, row, section, table, tucked_away, words,
};
use crate::form::{Form, Input, group, hidden, submit};
use crate::view::*;
use crate::wording::{amount, number, time};
use crate::{Feedback, Fields, Page};

pub const HOME: &str = "/webhooks";
const LEAD: &str = "Signed messages to your own systems when gold or a release is made. They name the project, the \
    layer and the document, and hold no text, annotation or person's name.";

pub fn list_page(webhooks: &[Webhook], projects: &[Project], feedback: &Feedback) -> Page {
    let rows = webhooks.iter().map(|webhook| {
        let events: Vec<_> = webhook.events.iter().map(|event| event.name()).collect();
        [
            link(format!("{HOME}/{}", webhook.id), &webhook.url),
            words(&webhook.project),
            events.join(", ").rendered(),
            condition(webhook),
            number(webhook.waiting).rendered(),
        ]
    });
    let columns = [
        Column::Wide("Address"),
        Column::Text("Project"),
        Column::Text("Events"),
        Column::Text("State"),
        Column::Number("Waiting"),
    ];
    let list = match webhooks {
        [] => {
            empty("No webhook is set up", "Add one to start a training or an export as the gold grows.", None)
        }
        _ => table("Webhooks", columns, rows),
    };
    let form = feedback.form("add");
    let names = projects.iter().map(|project| (project.name.clone(), project.name.clone()));
    let adding = (
        crate::blocks::columns((
            form.select(Input::new("project", "Project"), names.collect()),
            address(&form, ""),
        )),
        event_choice(&form, &WebhookEvent::ALL),
        submit("primary", "add", "Add webhook"),
    );
    let adding = match projects {
        [] => note("A webhook belongs to a project. Create one first."),
        _ => form.post("card stack", adding),
    };
    let back = button_link("", "/services".into(), "Services");
    Page::wide(
        "Webhooks",
        (heading("Webhooks", LEAD, Some(back)), list, section("Add a webhook", adding)).rendered(),
    )
}

pub fn page(webhook: &Webhook, messages: &[WebhookMessage], feedback: &Feedback) -> Page {
    let title = format!("Webhook {}", webhook.id);
    let back = button_link("", HOME.into(), "All webhooks");
    let body = (
        heading(&title, &format!("For the project {}.", webhook.project), Some(back)),
        standing(webhook, feedback),
        section("Messages", message_table(messages, feedback)),
        section("Settings", settings(webhook, &feedback.form("settings"))),
    );
    Page::wide(&title, body.rendered())
}

pub fn ticked_events(fields: &Fields) -> Vec<WebhookEvent> {
    WebhookEvent::ALL
        .into_iter()
        .filter(|event| fields.all("events").any(|name| name == event.name()))
        .collect()
}

fn condition(webhook: &Webhook) -> Html {
    let tone = match webhook.failures {
        1.. => "error",
        _ if webhook.paused => "",
        _ => "success",
    };
    badge(tone, webhook.condition())
}

fn standing(webhook: &Webhook, feedback: &Feedback) -> Html {
    let waiting = match webhook.waiting {
        0 => "Nothing is waiting.".into(),
        count => format!("{} waiting.", amount(count, "message")),
    };
    let failures =
        (webhook.failures > 0).then(|| format!(" {} failed.", amount(webhook.failures.into(), "attempt")));
    let retry = webhook.retry_at.map(|at| (" The next is due on ", time(at), "."));
    let buttons = (
        submit("primary", "test", "Send a test"),
        retry.is_some().then(|| submit("", "resume", "Try again now")),
        if webhook.paused { submit("", "resume", "Resume") } else { submit("", "pause", "Pause") },
    );
    let summary = view! { <p>{condition(webhook)}" "{waiting}{failures}{retry}</p> };
    feedback.form("standing").post("card stack", (summary, row(buttons)))
}

fn message_table(messages: &[WebhookMessage], feedback: &Feedback) -> Html {
    if messages.is_empty() {
        return empty("No message yet", "Send a test to see whether the receiver accepts it.", None);
    }
    let rows = messages.iter().enumerate().map(|(place, message)| {
        let tone = match message.state {
            WebhookMessageState::Delivered => "success",
            WebhookMessageState::Failed => "error",
            WebhookMessageState::Waiting | WebhookMessageState::Skipped => "",
        };
        let content = format!("webhook-id: {}\n\n{}", message.id, message.body);
        let content = view! { <pre class="service-reply">{content}</pre> };
        let is_in_the_way =
            place == 0 && message.state == WebhookMessageState::Waiting && message.attempts > 0;
        let skip = || {
            feedback.form("skip").post("", (hidden("message", &message.id), submit("quiet", "skip", "Skip")))
        };
        let outcome = message.outcome.as_deref().unwrap_or("Not sent yet.");
        [
            time(message.created_at),
            message.event.clone().rendered(),
            badge(tone, message.state.name()),
            tucked_away(outcome, false, content),
            number(message.attempts.into()).rendered(),
            is_in_the_way.then(skip).rendered(),
        ]
    });
    let columns = [
        Column::Text("Happened"),
        Column::Text("Event"),
        Column::Text("State"),
        Column::Wide("Outcome"),
        Column::Number("Attempts"),
        Column::Actions,
    ];
    table("Messages", columns, rows)
}

fn settings(webhook: &Webhook, form: &Form) -> Html {
    let renewing = "Replace the secret? The receiver will refuse messages until it has the new one.";
    let removing = "Remove the webhook? Messages that wait are not sent.";
    let buttons = view! {
        {submit("", "save", "Save")}
        <button class="button quiet" name="do" value="secret" data-confirm=renewing>"Replace the secret"</button>
        <button class="button quiet danger" name="do" value="remove" data-confirm=removing>"Remove"</button>
    };
    form.post("card stack", (address(form, &webhook.url), event_choice(form, &webhook.events), row(buttons)))
}

fn address(form: &Form, value: &str) -> Html {
    let hint = "Messages are posted here. A redirect is not followed.";
    form.input(Input { value, hint, kind: Some("url"), ..Input::new("url", "Address") })
}

fn event_choice(form: &Form, chosen: &[WebhookEvent]) -> Html {
    let tick = |event: WebhookEvent| {
        let (label, meaning) = match event {
            WebhookEvent::UnitGold => ("A unit is gold", "unit.gold: also when its gold is corrected."),
            WebhookEvent::GoldImported => {
                ("Gold is imported", "gold.imported: one message for the whole import.")
            }
            WebhookEvent::ReleaseMade => ("A release is made", "release.made: it can then be downloaded."),
        };
        form.checkbox("events", (event.name(), label, meaning), chosen.contains(&event))
    };
    group("Events", WebhookEvent::ALL.map(tick).into())
}
