use anyhow::Result;
use goldlens_workbench::Workbench;

#[derive(clap::Subcommand)]
pub enum ReleaseCommand {
    List,
}

impl ReleaseCommand {
    pub async fn run(self, _workbench: &Workbench) -> Result<()> {
        Ok(())
    }
}
