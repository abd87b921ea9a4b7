//! One's own account, and the administrator's list of them all.

use goldlens_workbench::{Account, Actor, ApiToken};

use crate::blocks::{Column, badge, heading, row, section, table, words};
use crate::form::{Input, hidden, submit};
use crate::sign_in::password_rule;
use crate::view::*;
use crate::wording::time;
use crate::{Feedback, Page};

pub fn page(user: &Actor, tokens: &[ApiToken], feedback: &Feedback) -> Page {
    let form = feedback.form("password");
    let password = (
        form.input(Input::password("current", "Current password", "current-password")),
        form.input(Input {
            hint: &password_rule(),
            ..Input::password("new", "New password", "new-password")
        }),
        submit("", "password", "Change password"),
    );
    let body = (
        heading("Your account", &format!("Signed in as {}.", user.name()), None),
        section("Password", form.post("card stack", password)),
        section("API tokens", api_tokens(tokens, feedback)),
    );
    Page::column("Your account", body.rendered())
}

fn api_tokens(tokens: &[ApiToken], feedback: &Feedback) -> Html {
    let rows = tokens.iter().map(|token| {
        let revoke = (hidden("token", token.id), submit("quiet danger", "revoke", "Revoke"));
        [
            words(&token.name),
            time(token.created_at),
            feedback.form(format!("token-{}", token.id)).post("", revoke),
        ]
    });
    let columns = [Column::Wide("Name"), Column::Text("Made"), Column::Actions];
    let form = feedback.form("token");
    let make = (form.input(Input::new("name", "What the token is for")), submit("", "token", "Make a token"));
    view! {
        <p class="muted note">
            "With a token, a script acts as you: send it as " <code>"Authorization: Bearer TOKEN"</code> ". "
            <a href="/api/v1/openapi.json">"OpenAPI"</a> " describes the calls."
        </p>
        {(!tokens.is_empty()).then(|| table("API tokens", columns, rows))}
        {form.post("card row", make)}
    }
    .rendered()
}

pub fn list_page(user: &Actor, accounts: &[Account], feedback: &Feedback) -> Page {
    let rows = accounts.iter().map(|account| {
        let states = [
            account.admin.then(|| badge("gold", "administrator")),
            account.disabled.then(|| badge("error", "disabled")),
            (!account.has_password && !account.disabled).then(|| badge("", "invited")),
        ];
        let actions = match account.name == user.name() {
            true => view! { <a class="button quiet" href="/account">"Your account"</a> }.rendered(),
            false => actions(account, feedback),
        };
        [row((words(&account.name), Vec::from(states))), time(account.created_at), actions]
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
        heading("Accounts", "Everyone who can sign in. Roles are given in each layer, under People.", None),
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
            {submit("quiet", "link", if account.has_password { "Reset link" } else { "New invitation link" })}
            {submit("quiet", change, change_label)}
            <button class="button quiet danger" name="do" value="disable" data-confirm=warning>
                "Disable"
            </button>
        }
        .rendered(),
    };
    feedback.form(format!("account-{}", account.name)).post("row", (hidden("name", &account.name), buttons))
}
