//! One's own account, and the administrator's list of them all.

mod ways_in;

use goldlens_workbench::{Account, Actor};

pub use ways_in::WaysIn;

use crate::address::escaped;
use crate::blocks::{Column, badge, button_link, heading, link, note, row, section, table};
use crate::form::{Input, hidden, submit};
use crate::sign_in::password_rule;
use crate::view::*;
use crate::wording::time;
use crate::{Feedback, Page};

pub fn page(ways_in: &WaysIn, feedback: &Feedback) -> Page {
    let password = match ways_in.account.has_password {
        true => password_form(feedback),
        false => note("You have none. If you need one, an administrator can give you a link."),
    };
    let body = (
        heading("Your account", &format!("Signed in as {}.", ways_in.account.name), None),
        section("Password", password),
        single_sign_on(ways_in, feedback),
        section("Where you are signed in", ways_in.browsers("Sign out everywhere else", feedback)),
        section("API tokens", api_tokens(ways_in, feedback)),
    );
    Page::column("Your account", body.rendered())
}

fn password_form(feedback: &Feedback) -> Html {
    let form = feedback.form("password");
    let controls = (
        form.input(Input::password("current", "Current password", "current-password")),
        form.input(Input {
            hint: &password_rule(),
            ..Input::password("new", "New password", "new-password")
        }),
        submit("", "password", "Change password"),
    );
    form.post("card stack", controls)
}

fn single_sign_on(ways_in: &WaysIn, feedback: &Feedback) -> Option<Html> {
    let connections = ways_in.connections(ways_in.account.has_password, feedback);
    let offer = ways_in.provider.filter(|_| !ways_in.is_connected()).map(|provider| {
        let connect = submit("", "connect", &format!("Connect {}", provider.name()));
        let lead = note("Sign in there once, and from then on it opens this account too.");
        feedback.form("connect").post("card stack", (lead, connect))
    });
    (connections.is_some() || offer.is_some()).then(|| section("Single sign-on", (connections, offer)))
}

fn api_tokens(ways_in: &WaysIn, feedback: &Feedback) -> Html {
    let form = feedback.form("token");
    let make = (form.input(Input::new("name", "What the token is for")), submit("", "token", "Make a token"));
    view! {
        <p class="muted note">
            "With a token, a script acts as you: send it as " <code>"Authorization: Bearer TOKEN"</code> ". "
            <a href="/api/v1/openapi.json">"OpenAPI"</a> " describes the calls."
        </p>
        {ways_in.token_table(feedback)}
        {form.post("card row", make)}
    }
    .rendered()
}

/// Anyone's account, as an administrator sees it.
pub fn administered_page(ways_in: &WaysIn, feedback: &Feedback) -> Page {
    let Account { name, disabled, .. } = &ways_in.account;
    let lead = match disabled {
        true => "This account is disabled, so nobody can use it.",
        false => "Ending a session or revoking a token takes effect at once.",
    };
    let body = (
        heading(name, lead, Some(button_link("", "/accounts".into(), "All accounts"))),
        ways_in.connections(true, feedback).map(|connections| section("Single sign-on", connections)),
        section("Where they are signed in", ways_in.browsers("Sign out everywhere", feedback)),
        section("API tokens", ways_in.token_table(feedback).unwrap_or_else(|| note("They have none."))),
    );
    Page::column(&format!("Account of {name}"), body.rendered())
}

pub fn list_page(user: &Actor, accounts: &[Account], feedback: &Feedback) -> Page {
    let rows = accounts.iter().map(|account| {
        let states = [
            account.admin.then(|| badge("gold", "administrator")),
            account.disabled.then(|| badge("error", "disabled")),
            (account.is_invited() && !account.disabled).then(|| badge("", "invited")),
            account.has_provider.then(|| badge("", "single sign-on")),
        ];
        let actions = match account.name == user.name() {
            true => view! { <a class="button quiet" href="/account">"Your account"</a> }.rendered(),
            false => actions(account, feedback),
        };
        let name = link(format!("/accounts/{}", escaped(&account.name)), &account.name);
        [row((name, Vec::from(states))), time(account.created_at), actions]
    });
    let form = feedback.form("add");
    let password = Input::password("password", "Password", "new-password");
    let add = (
        form.input(Input { hint: "Letters, digits and . _ - @ +", ..Input::new("name", "Name") }),
        form.input(Input {
            optional: true,
            hint: "Leave it empty to get an invitation link to send.",
            ..password
        }),
    );
    let add = (
        crate::blocks::columns(add),
        form.checkbox(
            "admin",
            ("on", "Administrator", "Creates projects and accounts, and manages every layer."),
            false,
        ),
        submit("primary", "add", "Add account"),
    );
    let body = (
        heading(
            "Accounts",
            "Open a name for its sessions and tokens. Roles are given in each layer, under People.",
            None,
        ),
        table("Accounts", [Column::Wide("Name"), Column::Text("Added"), Column::Actions], rows),
        section("Add an account", form.post("card stack", add)),
    );
    Page::wide("Accounts", body.rendered())
}

fn actions(account: &Account, feedback: &Feedback) -> Html {
    let warning = format!("Disable {}? They lose their roles and tokens. Their work stays.", account.name);
    let (change, change_label) =
        if account.admin { ("demote", "Remove as administrator") } else { ("promote", "Make administrator") };
    let buttons = match account.disabled {
        true => submit("quiet", "enable", "Enable"),
        false => view! {
            {submit("quiet", "link", if account.is_invited() { "New invitation link" } else { "Reset link" })}
            {submit("quiet", change, change_label)}
            <button class="button quiet danger" name="do" value="disable" data-confirm=warning>
                "Disable"
            </button>
        }
        .rendered(),
    };
    feedback.form(format!("account-{}", account.name)).post("row", (hidden("name", &account.name), buttons))
}
