//! Signing in, and choosing a password by a one-time link.

use goldlens_workbench::{Invitation, MIN_PASSWORD_CHARS};

use crate::blocks::button_link;
use crate::form::{Input, hidden, submit};
use crate::view::*;
use crate::{Feedback, Page, Refusal};

/// What the demo offers: each account's name, with what it does.
pub struct Demo<'a> {
    pub password: &'a str,
    pub accounts: &'a [(&'static str, &'static str)],
}

pub fn page(
    next: &str,
    needs_setup: bool,
    demo: Option<Demo>,
    provider: Option<&str>,
    feedback: &Feedback,
) -> Page {
    let form = feedback.form("sign-in");
    let controls = (
        hidden("next", next),
        form.input(Input {
            autocomplete: Some("username"),
            focus: demo.is_none() && provider.is_none(),
            ..Input::new("name", "Name")
        }),
        form.input(Input::password("password", "Password", "current-password")),
        submit(if provider.is_some() { "" } else { "primary" }, "sign-in", "Sign in"),
    );
    let advice = match needs_setup {
        true => view! {
            <p class="notice">
                "This site has no administrator yet. Open the one-time link that " <code>"goldlens serve"</code>
                " printed when it started. If the link is lost, start the server again for a new one."
            </p>
        }
        .rendered(),
        false => view! {
            <p class="muted aside">"Lost your password? An administrator can give you a link."</p>
        }.rendered(),
    };
    let body = view! {
        <h1>"Sign in"</h1>
        {demo.map(|demo| demo_accounts(demo, next))}
        {provider.map(|provider| provider_form("Sign in", provider, next, feedback))}
        {form.post("card stack", controls)}
        {advice}
    };
    Page::narrow("Sign in", body.rendered())
}

/// Stands above the form that takes a password.
fn provider_form(verb: &str, provider: &str, next: &str, feedback: &Feedback) -> Html {
    let controls = (hidden("next", next), submit("primary", "provider", &format!("{verb} with {provider}")));
    view! {
        {feedback.form("provider").post("card stack", controls)}
        <p class="muted aside">"Or with a password:"</p>
    }
    .rendered()
}

/// Seen only for a moment, unless the browser does not move on by itself.
pub fn leaving_page(provider: &str, address: &str) -> Page {
    let title = format!("Going to {provider}");
    let onward = button_link("primary", address.into(), "Continue");
    Page::narrow(&title, view! { <div class="empty"><h1>{title.clone()}</h1>{onward}</div> }.rendered())
}

pub fn refused_page(provider: &str, back: String, feedback: &Feedback) -> Page {
    let title = format!("Not signed in with {provider}");
    let reason = feedback.refusal.as_ref().and_then(Refusal::notice);
    let body = view! { <h1>{title.clone()}</h1>{reason}{button_link("", back, "Go back")} };
    Page::narrow(&title, body.rendered())
}

fn demo_accounts(demo: Demo, next: &str) -> Html {
    let buttons = demo.accounts.iter().map(|&(name, role)| {
        view! {
            <button name="name" value=name>
                <strong>{name}</strong>
                " "
                <span class="muted">{role}</span>
            </button>
        }
    });
    view! {
        <p class="muted">"This is the demo, with work waiting at every stage. Choose who to be."</p>
        <form method="post" class="demo-accounts">
            {hidden("next", next)}
            {hidden("password", demo.password)}
            {buttons.collect_view()}
        </form>
    }
    .rendered()
}

pub fn join_page(invitation: &Invitation, provider: Option<&str>, feedback: &Feedback) -> Page {
    let (title, lead, action, name) = match invitation {
        Invitation::FirstAdministrator => (
            "Set up Goldlens",
            "Create the first administrator, who makes projects and invites people.",
            "Create the administrator",
            None,
        ),
        Invitation::Welcome { name } => {
            let lead = provider
                .map_or("Choose a password, and you are in.", |_| "Choose how to sign in, and you are in.");
            ("Welcome to Goldlens", lead, "Join", Some(name))
        }
        Invitation::Reset { name } => (
            "Choose a new password",
            "This signs you out of every other browser.",
            "Set the password",
            Some(name),
        ),
    };
    let form = feedback.form("join");
    let who = match name {
        Some(name) => view! {
            <div class="field">
                <label for="name">"Name"</label>
                <input id="name" readonly autocomplete="username" value=name.clone() />
            </div>
        }
        .rendered(),
        None => form.input(Input {
            autocomplete: Some("username"),
            focus: provider.is_none(),
            ..Input::new("name", "Name")
        }),
    };
    let password = Input::password("password", "Password", "new-password");
    let controls = (
        who,
        form.input(Input { hint: &password_rule(), focus: name.is_some() && provider.is_none(), ..password }),
        submit(if provider.is_some() { "" } else { "primary" }, "join", action),
    );
    let provider = provider.map(|provider| provider_form("Continue", provider, "", feedback));
    Page::narrow(
        title,
        view! { <h1>{title}</h1><p class="muted">{lead}</p>{provider}{form.post("card stack", controls)} }
            .rendered(),
    )
}

pub(crate) fn password_rule() -> String {
    format!("At least {MIN_PASSWORD_CHARS} characters.")
}
