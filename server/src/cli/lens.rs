use anyhow::Result;
use goldlens_workbench::Workbench;

#[derive(clap::Subcommand)]
pub enum LensCommand {
    List,
}

impl LensCommand {
    pub async fn run(self, _workbench: &Workbench) -> Result<()> {
        Ok(())
    }
}
