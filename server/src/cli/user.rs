//! `user`.

use std::io::Write;

use anyhow::Result;
use goldlens_workbench::{Actor, Workbench};

use crate::http::{self, BaseUrl};

#[derive(clap::Subcommand)]
pub enum UserCommand {
    /// Create an account. Without --password-stdin, print its invitation link
    Add {
        name: String,
        #[arg(long)]
        admin: bool,
        /// Read the password from the first line of standard input
        #[arg(long)]
        password_stdin: bool,
        #[command(flatten)]
        site: SiteUrl,
    },
    /// Print a new API token, and nothing else
    Token {
        name: String,
        /// What the token is for
        #[arg(long, value_name = "TEXT", default_value = "made by command")]
        label: String,
    },
    /// List an account's tokens: id, label, when made, when last used
    Tokens { name: String },
    /// List an account's sessions: id, browser, address, when made, when last used
    Sessions { name: String },
    /// Revoke an account's tokens, or end its sessions
    Revoke {
        name: String,
        #[command(flatten)]
        what: Revocation,
    },
    /// Stop the OpenID Connect provider from opening an account
    Disconnect { name: String },
    /// Print a one-time link with which someone chooses a new password
    Reset {
        name: String,
        #[command(flatten)]
        site: SiteUrl,
    },
    /// End an account's sign-ins, tokens and roles. Its work stays
    Disable { name: String },
    /// Let a disabled account sign in again
    Enable { name: String },
    /// List the accounts
    List,
}

#[derive(clap::Args)]
#[group(required = true)]
pub struct Revocation {
    /// A token's id, from `user tokens`
    #[arg(long, value_name = "ID")]
    token: Vec<i64>,
    /// A session's id, from `user sessions`
    #[arg(long, value_name = "ID")]
    session: Vec<String>,
    /// Every token and every session
    #[arg(long)]
    all: bool,
}

#[derive(clap::Args)]
pub struct SiteUrl {
    /// The site's address, for the link
    #[arg(long, value_name = "URL", env = "GOLDLENS_PUBLIC_URL", default_value = "http://127.0.0.1:3000", value_parser = http::public_origin)]
    public_url: String,
}

impl UserCommand {
    pub fn creates(&self) -> bool {
        matches!(self, UserCommand::Add { .. })
    }

    pub async fn run(self, workbench: &Workbench) -> Result<()> {
        let operator = Actor::command_line();
        match self {
            UserCommand::Add { name, admin, password_stdin: true, .. } => {
                let password = std::io::stdin().lines().next().transpose()?.unwrap_or_default();
                workbench.add_account(&operator, &name, admin, Some(&password)).await?;
            }
            UserCommand::Add { name, admin, site, .. } => {
                workbench.add_account(&operator, &name, admin, None).await?;
                print_link(workbench, &name, site).await?;
            }
            UserCommand::Reset { name, site } => print_link(workbench, &name, site).await?,
            UserCommand::Token { name, label } => {
                let owner = workbench.act_as(&operator, &name).await?;
                writeln!(std::io::stdout(), "{}", workbench.create_token(&owner, &label).await?)?;
            }
            UserCommand::Tokens { name } => print_tokens(workbench, &name).await?,
            UserCommand::Sessions { name } => print_sessions(workbench, &name).await?,
            UserCommand::Revoke { name, what } => revoke(workbench, &name, what).await?,
            UserCommand::Disconnect { name } => workbench.disconnect_provider(&operator, &name).await?,
            UserCommand::Disable { name } => workbench.set_disabled(&operator, &name, true).await?,
            UserCommand::Enable { name } => workbench.set_disabled(&operator, &name, false).await?,
            UserCommand::List => {
                for account in workbench.accounts(&operator).await? {
                    let notes = [
                        (account.admin, "administrator"),
                        (account.disabled, "disabled"),
                        (account.is_invited(), "invited"),
                        (account.has_provider, "single sign-on"),
                    ];
                    let notes: Vec<&str> =
                        notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)).collect();
                    writeln!(std::io::stdout(), "{}\t{}", account.name, notes.join(", "))?;
                }
            }
        }
        Ok(())
    }
}

async fn print_tokens(workbench: &Workbench, name: &str) -> Result<()> {
    for token in workbench.tokens(&Actor::command_line(), name).await? {
        let label = token.name.replace(char::is_control, " ");
        writeln!(
            std::io::stdout(),
            "{}\t{label}\t{}\t{}",
            token.id,
            token.created_at,
            or_dash(token.used_at)
        )?;
    }
    Ok(())
}

async fn print_sessions(workbench: &Workbench, name: &str) -> Result<()> {
    for session in workbench.sessions(&Actor::command_line(), name, None).await? {
        let (browser, address, used_at) =
            (or_dash(session.browser), or_dash(session.address), or_dash(session.used_at));
        writeln!(
            std::io::stdout(),
            "{}\t{browser}\t{address}\t{}\t{used_at}",
            session.id,
            session.created_at
        )?;
    }
    Ok(())
}

fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or("-".into(), |value| value.to_string())
}

async fn revoke(workbench: &Workbench, name: &str, what: Revocation) -> Result<()> {
    let operator = Actor::command_line();
    for id in what.token {
        workbench.revoke_token(&operator, name, id).await?;
    }
    for id in what.session {
        workbench.revoke_session(&operator, name, &id).await?;
    }
    if what.all {
        workbench.revoke_tokens(&operator, name).await?;
        workbench.revoke_sessions(&operator, name, None).await?;
    }
    Ok(())
}

async fn print_link(workbench: &Workbench, name: &str, site: SiteUrl) -> Result<()> {
    let secret = workbench.password_link(&Actor::command_line(), name).await?;
    eprintln!("{name} chooses a password with this link, which works once, within seven days:");
    Ok(writeln!(std::io::stdout(), "{}", BaseUrl(site.public_url).join_link(&secret))?)
}
