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
    Token { name: String },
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
            UserCommand::Token { name } => {
                let owner = workbench.act_as(&operator, &name).await?;
                writeln!(std::io::stdout(), "{}", workbench.create_token(&owner, "made by command").await?)?;
            }
            UserCommand::Disable { name } => workbench.set_disabled(&operator, &name, true).await?,
            UserCommand::Enable { name } => workbench.set_disabled(&operator, &name, false).await?,
            UserCommand::List => {
                for account in workbench.accounts(&operator).await? {
                    let notes = [
                        (account.admin, "administrator"),
                        (account.disabled, "disabled"),
                        (!account.has_password, "invited"),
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

async fn print_link(workbench: &Workbench, name: &str, site: SiteUrl) -> Result<()> {
    let secret = workbench.password_link(&Actor::command_line(), name).await?;
    eprintln!("{name} chooses a password with this link, which works once, within seven days:");
    Ok(writeln!(std::io::stdout(), "{}", BaseUrl(site.public_url).join_link(&secret))?)
}
