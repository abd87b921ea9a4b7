//! What a page says about the form that was just sent.

use std::sync::atomic::{AtomicBool, Ordering};

use goldlens_workbench::{Error, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::view::*;

#[derive(Default)]
pub struct Feedback {
    pub done: Option<Done>,
    pub refusal: Option<Refusal>,
    pub secret: Option<Secret>,
}

/// A form's fields in the order in which they were sent. A name may repeat.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct Fields(pub Vec<(String, String)>);

pub struct Refusal {
    pub message: String,
    pub problems: Vec<String>,
    pub typed: Fields,
    /// A form may be gone by the time that it is refused, and then the page itself must show the message.
    is_shown: AtomicBool,
}

/// Shown once.
pub enum Secret {
    PasswordLink { name: String, link: String },
    Token(String),
    Webhook(String),
}

/// A success. It travels in the address as a code, so that a link cannot put words on a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Done {
    Saved,
    Created,
    Added,
    Removed,
    PasswordChanged,
    Revoked,
    SessionEnded,
    Connected,
    Disconnected,
    Answered,
    Reported,
    Reassigned,
    Returned,
    Reopened,
    Revealed,
    Accepted,
    Rejected,
    Withdrawn,
    Published,
    ExampleAdded,
    ExampleRemoved,
    LabelRequested,
    LabelAdded,
    LabelDeclined,
    Fixed,
    Undone,
    Mended,
    Cancelled,
    Deleted,
    SetMade,
    Released,
    DocumentWithdrawn,
    DocumentRestored,
    DocumentPurged,
    TestDelivered,
    Sending,
    Skipped,
}

impl Done {
    fn message(self) -> &'static str {
        match self {
            Done::Saved => "Saved.",
            Done::Created => "The project is ready.",
            Done::Added => "Added.",
            Done::Removed => "Removed. Their work stays, and the tasks that they held are back in the pool.",
            Done::PasswordChanged => "Your password is changed, and other browsers are signed out.",
            Done::Revoked => "The token is revoked.",
            Done::SessionEnded => "Signed out there.",
            Done::Connected => "Connected. You can now sign in with it.",
            Done::Disconnected => "Disconnected. It no longer opens this account.",
            Done::Answered => "Your answer is sent.",
            Done::Reported => "Thank you. A judge will look at it.",
            Done::Reassigned => "Reassigned. It is among that person's next tasks.",
            Done::Returned => "The unit is back in the pool.",
            Done::Reopened => "Reopened for a new round.",
            Done::Revealed => "The answers are shown. This unit will not come to you for annotating.",
            Done::Accepted => "Accepted.",
            Done::Rejected => "Rejected: the mention stays whole.",
            Done::Withdrawn => "The ruling is withdrawn.",
            Done::Published => "Published. Everyone is shown the change once.",
            Done::ExampleAdded => "It is now an example in the guideline.",
            Done::ExampleRemoved => "The example is removed.",
            Done::LabelRequested => "Your request is sent.",
            Done::LabelAdded => "The label is added.",
            Done::LabelDeclined => "Declined.",
            Done::Fixed => "Changed. You can undo it here.",
            Done::Undone => "Undone.",
            Done::Cancelled => "Cancelled.",
            Done::Deleted => "Deleted.",
            Done::SetMade => "The documents are chosen.",
            Done::Released => "The release is frozen.",
            Done::Mended => "The break is mended. Work that it did not touch has carried over.",
            Done::DocumentWithdrawn => "The document is withdrawn. You can restore it here.",
            Done::DocumentRestored => "The document is back, with all its work.",
            Done::DocumentPurged => "The document is purged.",
            Done::TestDelivered => "The receiver accepted the test.",
            Done::Sending => "Messages that wait are sent in a moment.",
            Done::Skipped => "The message is skipped.",
        }
    }
}

impl Fields {
    /// Empty when the field is absent.
    pub fn get(&self, name: &str) -> &str {
        self.0.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value)
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn has(&self, name: &str) -> bool {
        !self.get(name).is_empty()
    }

    pub fn number<T: std::str::FromStr>(&self, name: &str) -> Result<T> {
        let value = self.get(name).trim();
        value.parse().map_err(|_| {
            Error::invalid(format!("\"{value}\" does not fit as the {name}: give a whole number."))
        })
    }

    /// One of an enum's variants, if the field names one.
    pub fn choice<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_value(self.get(name).into()).ok()
    }

    /// The entries of a field that is a list with commas.
    pub fn list(&self, name: &str) -> Vec<String> {
        self.get(name).split(',').map(str::trim).filter(|entry| !entry.is_empty()).map(String::from).collect()
    }
}

impl Refusal {
    pub fn new(message: String, problems: Vec<String>, typed: Fields) -> Refusal {
        Refusal { message, problems, typed, is_shown: AtomicBool::new(false) }
    }

    /// Takes the focus, which also brings it into view.
    pub(crate) fn notice(&self) -> Option<Html> {
        let problems = self.problems.iter().map(|problem| view! { <li dir="auto">{problem.clone()}</li> });
        let problems = (!self.problems.is_empty()).then(|| view! { <ul>{problems.collect_view()}</ul> });
        let notice = view! {
            <div class="notice error" role="alert" tabindex="-1" autofocus>
                <p>{self.message.clone()}</p>
                {problems}
            </div>
        };
        (!self.is_shown.swap(true, Ordering::Relaxed)).then(|| notice.rendered())
    }
}

impl Feedback {
    /// What belongs at the top of the page. Call it after the forms have been drawn.
    pub(crate) fn notices(&self) -> Html {
        let done =
            self.done.map(|done| view! { <p class="notice success" role="status">{done.message()}</p> });
        (done, self.secret.as_ref().map(Secret::notice), self.refusal.as_ref().and_then(Refusal::notice))
            .rendered()
    }
}

impl Secret {
    fn notice(&self) -> Html {
        let (label, value, advice) = match self {
            Secret::PasswordLink { name, link } => (
                format!("Link for {name}"),
                link,
                "Send it to them: with it they choose a password. \
                 It works once, for seven days, and is not shown again.",
            ),
            Secret::Token(token) => ("Your new token".into(), token, "Copy it now: it is not shown again."),
            Secret::Webhook(secret) => (
                "The webhook's secret".into(),
                secret,
                "The receiver checks each message's signature with it. Copy it now: it is not shown again.",
            ),
        };
        view! {
            <div class="notice success secret" role="status">
                <label for="secret">{label}</label>
                <div class="row">
                    <input id="secret" readonly autofocus value=value.clone() />
                    <button class="button" type="button" data-copy="secret" hidden>"Copy"</button>
                </div>
                <p>{advice}</p>
            </div>
        }
        .rendered()
    }
}
