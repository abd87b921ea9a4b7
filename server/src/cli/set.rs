use anyhow::Result;
use goldlens_workbench::Workbench;

#[derive(clap::Subcommand)]
pub enum SetCommand {
    List,
}

impl SetCommand {
    pub async fn run(self, _workbench: &Workbench) -> Result<()> {
        Ok(())
    }
}
