//! `export`.

use std::io::Write;

use anyhow::Result;
use goldlens_workbench::{Actor, ExportOptions, Workbench};

use super::output::{Destination, Target, progress, spinner};

#[derive(clap::Args)]
pub struct Export {
    project: String,
    #[command(flatten)]
    pub target: Target,
    /// Only this layer [default: all, as one corpus]
    #[arg(long)]
    layer: Option<String>,
    /// Only the documents in this set
    #[arg(long)]
    set: Option<String>,
    /// From this release, and not from the gold as it is now
    #[arg(long, value_name = "NAME")]
    release: Option<String>,
}

impl Export {
    pub async fn run(self, workbench: &Workbench) -> Result<()> {
        let Target { to: format, lens, verified_only, output } = self.target;
        let mut output = Destination::create(&output, format)?;
        let options = ExportOptions {
            layer: self.layer,
            set: self.set,
            verified_only,
            release: self.release,
            zipped: output.is_zipped(),
            ..ExportOptions::new(format, None).through(lens)
        };
        let waiting = spinner("Bringing the lenses up to date");
        let mut export = workbench.export(&Actor::command_line(), &self.project, options).await?;
        drop(waiting);
        let bar = progress("units", Some(export.summary.units));
        while let Some(chunk) = export.next_chunk().await? {
            output.write_all(&chunk)?;
            bar.set_position(export.written);
        }
        output.finish()?;
        drop(bar);
        export.losses.iter().chain(&export.notes).for_each(|note| eprintln!("note: {note}"));
        eprintln!("Exported {}.", export.summary);
        Ok(())
    }
}
