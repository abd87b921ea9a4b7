//! `project archive` and `project open`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use goldlens_workbench::{Actor, OpeningOptions, OpeningProgress, Workbench};

use super::backup::{open_input, save};
use super::output::progress;

#[derive(clap::Args)]
pub struct Archive {
    /// The project
    name: String,
    /// The file to write; - is standard output
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
}

#[derive(clap::Args)]
pub struct Open {
    /// What `project archive` wrote; - is standard input
    #[arg(value_name = "IN")]
    pub input: PathBuf,
    /// The project's name here [default: the one that it had]
    #[arg(long, value_name = "NEW")]
    name: Option<String>,
    /// Give each account here the work and the roles of its namesake in the archive [default: everyone gets a new
    /// account, with no password]
    #[arg(long)]
    match_names: bool,
}

impl Archive {
    pub async fn run(self, workbench: &Workbench) -> Result<()> {
        let archive = workbench.archive_project(&Actor::command_line(), &self.name).await?;
        eprintln!("Archived {}.", save(archive, &self.output).await?);
        Ok(())
    }
}

impl Open {
    pub async fn run(self, workbench: &Workbench) -> Result<()> {
        let options = OpeningOptions { name: self.name, match_names: self.match_names };
        let (unpacked, mut copied) = (progress("rows unpacked", None), None);
        let show = move |told| match told {
            OpeningProgress::Unpacking { rows } => unpacked.set_position(rows),
            OpeningProgress::Copying { rows, of } => {
                let start = || {
                    unpacked.finish_and_clear();
                    progress("rows", Some(of))
                };
                copied.get_or_insert_with(start).set_position(rows);
            }
        };
        let opened =
            workbench.open_project(&Actor::command_line(), open_input(&self.input)?, options, show).await?;
        eprintln!("Opened the project \"{}\".", opened.name);
        for person in &opened.people {
            let standing = match (person.is_matched, person.is_disabled) {
                (_, true) => "disabled",
                (true, _) => "matched",
                (false, _) => "new",
            };
            writeln!(std::io::stdout(), "{}\t{}\t{standing}", person.name, person.account)?;
        }
        if opened.people.iter().any(|person| !person.is_matched && !person.is_disabled) {
            eprintln!("A new account cannot sign in yet. `goldlens user reset NAME` prints a link for it.");
        }
        Ok(())
    }
}
