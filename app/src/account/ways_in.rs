//! The ways into one account: its provider, its browsers and its tokens.

use goldlens_workbench::{Account, ApiToken, BrowserSession, ProviderIdentity, SignInProvider, Timestamp};

use crate::Feedback;
use crate::blocks::{Column, badge, note, row, table, words};
use crate::form::{hidden, submit};
use crate::view::*;
use crate::wording::time;

pub struct WaysIn<'a> {
    pub account: Account,
    pub provider: Option<&'a SignInProvider>,
    pub identities: Vec<ProviderIdentity>,
    pub sessions: Vec<BrowserSession>,
    pub tokens: Vec<ApiToken>,
}

impl WaysIn<'_> {
    /// Whether the site's present provider opens the account.
    pub(super) fn is_connected(&self) -> bool {
        self.identities.iter().any(|identity| self.provider_name(identity).is_some())
    }

    fn provider_name(&self, identity: &ProviderIdentity) -> Option<&str> {
        self.provider.filter(|provider| provider.issuer() == identity.issuer).map(SignInProvider::name)
    }

    pub(super) fn connections(&self, can_disconnect: bool, feedback: &Feedback) -> Option<Html> {
        let rows = self.identities.iter().map(|identity| {
            let provider = self.provider_name(identity).unwrap_or(&identity.issuer);
            [words(&identity.label), words(provider), time(identity.created_at)]
        });
        let columns = [Column::Wide("Known as"), Column::Text("At"), Column::Text("Connected")];
        let disconnect =
            || feedback.form("disconnect").post("row", submit("danger", "disconnect", "Disconnect"));
        (!self.identities.is_empty())
            .then(|| stack((table("Connections", columns, rows), can_disconnect.then(disconnect))))
    }

    /// `end_all` is what the button says that ends every session but the one in use.
    pub(super) fn browsers(&self, end_all: &str, feedback: &Feedback) -> Html {
        if self.sessions.is_empty() {
            return note("No browser is signed in.");
        }
        let rows = self.sessions.iter().map(|session| {
            let end = (hidden("session", &session.id), submit("quiet danger", "end-session", "End session"));
            let browser = words(session.browser.as_deref().unwrap_or("Unknown browser"));
            [
                row((
                    browser,
                    session.address.clone().map(|address| view! { <span class="muted">{address}</span> }),
                )),
                time(session.created_at),
                last_use(session.used_at),
                match session.current {
                    true => badge("gold", "this browser"),
                    false => feedback.form(format!("session-{}", session.id)).post("", end),
                },
            ]
        });
        let columns =
            [Column::Wide("Browser"), Column::Text("Signed in"), Column::Text("Last used"), Column::Actions];
        let has_others = self.sessions.iter().any(|session| !session.current);
        let end_others = || feedback.form("sessions").post("row", submit("", "end-sessions", end_all));
        stack((table("Sessions", columns, rows), has_others.then(end_others)))
    }

    pub(super) fn token_table(&self, feedback: &Feedback) -> Option<Html> {
        let rows = self.tokens.iter().map(|token| {
            let revoke = (hidden("token", token.id), submit("quiet danger", "revoke", "Revoke"));
            [
                words(&token.name),
                time(token.created_at),
                last_use(token.used_at),
                feedback.form(format!("token-{}", token.id)).post("", revoke),
            ]
        });
        let columns =
            [Column::Wide("Name"), Column::Text("Made"), Column::Text("Last used"), Column::Actions];
        (!self.tokens.is_empty()).then(|| table("API tokens", columns, rows))
    }
}

fn last_use(at: Option<Timestamp>) -> Html {
    at.map_or_else(|| view! { <span class="muted">"None recorded"</span> }.rendered(), time)
}

fn stack(parts: impl Rendered) -> Html {
    view! { <div class="stack">{parts.rendered()}</div> }.rendered()
}
